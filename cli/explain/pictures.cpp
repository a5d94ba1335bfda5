#include "cli/explain/pictures.h"

#include <algorithm>

namespace lw::cli {
namespace {

using Node = Nest::Node;

constexpr std::int64_t kMostCells = 64;  ///< Along each side of a whole buffer's grid.
constexpr std::int64_t kCloseRows = 24;
constexpr std::int64_t kCloseColumns = 72;
constexpr std::size_t kMostBuffers = 8;
constexpr std::size_t kMostLoops = 16;
constexpr double kLeastShare = 0.04;
constexpr double kUnknownTrips = 8;

std::int64_t parts(std::int64_t whole, std::int64_t part) { return (whole + part - 1) / part; }

Traversal traverse(const std::vector<Stretch>& stretches, const Box& box, std::int64_t cell_rows,
                   std::int64_t cell_columns) {
  Traversal grid{box, cell_rows, cell_columns, static_cast<int>(parts(box.rows, cell_rows)),
                 static_cast<int>(parts(box.columns, cell_columns))};
  std::vector<bool> is_seen(static_cast<std::size_t>(grid.rows) * grid.columns);
  for (const auto& [row, column, length] : stretches) {
    const std::int64_t first = std::max<std::int64_t>(column - box.left, 0);
    const std::int64_t end = std::min(column + length - box.left, box.columns);
    if (row < box.top || row >= box.top + box.rows || first >= end) continue;
    for (std::int64_t across = first / cell_columns; across * cell_columns < end; ++across) {
      const auto cell = static_cast<int>((row - box.top) / cell_rows * grid.columns + across);
      if (!is_seen[cell]) grid.order.push_back(cell);
      is_seen[cell] = true;
    }
  }
  return grid;
}

std::vector<Traversal> traversals(const Touches& touches) {
  if (touches.extent == Touches::Extent::Unknown || touches.stretches.empty()) return {};
  const Box all = box_around(touches.stretches);
  Box close{.rows = std::min(all.rows, kCloseRows),
            .columns = std::min(all.columns, kCloseColumns)};
  close.top = std::min(touches.stretches[0].row, all.top + all.rows - close.rows);
  close.left = std::min(touches.stretches[0].column, all.left + all.columns - close.columns);
  const Traversal start = traverse(touches.stretches, close, 1, 1);
  if (close.rows == all.rows && close.columns == all.columns) return {start};
  return {
      traverse(touches.stretches, all, parts(all.rows, kMostCells), parts(all.columns, kMostCells)),
      start};
}

Amount amount_of(const Touches& touches, const Nest::Buffer& buffer) {
  const std::optional<std::int64_t> bytes = bytes_touched(touches.stretches, buffer);
  if (!bytes || touches.extent == Touches::Extent::Unknown) return {0, Touches::Extent::Unknown};
  return {*bytes, touches.extent};
}

/// Finds the loops that do much of the work, by following the middle iteration of each.
class Survey {
 public:
  explicit Survey(const Nest& nest)
      : nest_(nest), counters_(nest.counters), least_(kLeastShare * work(nest.nodes)) {
    visit(nest.nodes, 1, 1);
  }

  std::vector<WorkingSet> loops;

 private:
  /// Moves the counter to the middle iteration, and gives the number of iterations.
  double enter(const Node& loop) {
    if (loop.depends_on_data) return kUnknownTrips;
    const ir::Wide lower = loop.terms[0].at(counters_);
    const ir::Wide upper = loop.terms[1].at(counters_);
    counters_[loop.counter] = static_cast<std::int64_t>(lower + (upper - lower - 1) / 2);
    return static_cast<double>(std::max<ir::Wide>(upper - lower, 0));
  }

  const std::vector<Node>& arm(const Node& branch) const {
    const bool takes_first = branch.terms[0].at(counters_) != 0;
    return takes_first && !(branch.depends_on_data && branch.body.empty()) ? branch.body
                                                                           : branch.otherwise;
  }

  double work(const std::vector<Node>& nodes) {
    double total = 0;
    for (const Node& node : nodes) {
      if (node.form == Node::Form::Loop) {
        const double trips = enter(node);
        total += trips == 0 ? 0 : trips * work(node.body);
      } else {
        total += node.form == Node::Form::Branch ? work(arm(node)) : 1;
      }
    }
    return total;
  }

  void visit(const std::vector<Node>& nodes, double runs, int depth) {
    for (const Node& node : nodes) {
      if (node.form == Node::Form::Branch) visit(arm(node), runs, depth);
      if (node.name.empty() || node.depends_on_data || loops.size() == kMostLoops) continue;
      const double trips = enter(node);
      if (trips == 0 || runs * trips * work(node.body) < least_) continue;
      WorkingSet& set = loops.emplace_back(
          WorkingSet{node.name, depth, static_cast<std::int64_t>(std::min(trips, 0x1p62))});
      for (std::size_t b = 0; b < nest_.buffers.size(); ++b)
        set.amounts.push_back(amount_of(find_touches(node.body, b, counters_), nest_.buffers[b]));
      visit(node.body, runs * trips, depth + 1);
    }
  }

  const Nest& nest_;
  Nest::Counters counters_;
  double least_;
};

/// The places of the buffers to show: the largest, with the caller's first, by name.
std::vector<std::size_t> choose_buffers(const Nest& nest, const std::vector<Amount>& amounts) {
  std::vector<std::size_t> shown;
  for (std::size_t b = 0; b < amounts.size(); ++b) {
    if (amounts[b].bytes > 0 || amounts[b].extent != Touches::Extent::All) shown.push_back(b);
  }
  std::ranges::sort(shown, {}, [&](std::size_t b) { return std::pair(-amounts[b].bytes, b); });
  shown.resize(std::min(shown.size(), kMostBuffers));
  std::ranges::sort(shown, {}, [&](std::size_t b) {
    return std::tuple(nest.buffers[b].is_local, nest.buffers[b].name, b);
  });
  return shown;
}

}  // namespace

Pictures draw(const Nest& nest) {
  WorkingSet whole;
  std::vector<std::vector<Traversal>> grids;
  for (std::size_t b = 0; b < nest.buffers.size(); ++b) {
    const Touches touches = find_touches(nest.nodes, b, Nest::Counters(nest.counters));
    whole.amounts.push_back(amount_of(touches, nest.buffers[b]));
    grids.push_back(traversals(touches));
  }
  Pictures pictures{.working_sets = Survey(nest).loops};
  pictures.working_sets.insert(pictures.working_sets.begin(), whole);

  const std::vector<std::size_t> shown = choose_buffers(nest, whole.amounts);
  for (const std::size_t b : shown)
    pictures.buffers.push_back({nest.buffers[b].name, nest.buffers[b].is_local, grids[b]});
  for (WorkingSet& set : pictures.working_sets) {
    const std::vector<Amount> all = std::exchange(set.amounts, {});
    for (const Amount& amount : all) {
      set.total.bytes += amount.bytes;
      if (amount.extent != Touches::Extent::All) set.total.extent = Touches::Extent::Some;
    }
    for (const std::size_t b : shown) set.amounts.push_back(all[b]);
  }
  return pictures;
}

}  // namespace lw::cli
