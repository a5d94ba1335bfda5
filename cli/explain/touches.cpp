#include "cli/explain/touches.h"

#include <algorithm>

namespace lw::cli {
namespace {

using Node = Nest::Node;

constexpr std::int64_t kMostVisits = 10'000'000;
constexpr std::size_t kMostStretches = 2'200'000;
/// Beyond this a subscript is taken as unknown, so that sums and differences of them fit.
constexpr std::int64_t kFarthest = std::int64_t{1} << 40;
constexpr std::int64_t kMostRows = 1 << 20;
constexpr std::int64_t kMostLines = std::int64_t{1} << 28;

bool is_near(std::int64_t number) { return number > -kFarthest && number < kFarthest; }

class Walk {
 public:
  Walk(std::size_t buffer, Nest::Counters counters)
      : bit_(Nest::Buffers{1} << buffer), counters_(std::move(counters)) {}

  void run(const std::vector<Node>& nodes) {
    for (const Node& node : nodes) {
      if ((node.touched & bit_) == 0) continue;
      if (++visits_ > kMostVisits || touches.stretches.size() > kMostStretches)
        touches.extent = std::max(touches.extent, Touches::Extent::Some);
      if (touches.extent != Touches::Extent::All) return;
      if (node.form == Node::Form::Branch) {
        const bool may_hold = node.terms[0].at(counters_) != 0;
        if (may_hold) run(node.body);
        if (!may_hold || node.depends_on_data) run(node.otherwise);
      } else if (node.depends_on_data) {
        touches.extent = Touches::Extent::Unknown;
      } else if (node.form == Node::Form::Loop) {
        run_loop(node);
      } else {
        touch(node, 1);
      }
    }
  }

  Touches touches;

 private:
  void run_loop(const Node& loop) {
    const std::int64_t lower = loop.terms[0].at(counters_);
    const std::int64_t upper = loop.terms[1].at(counters_);
    if (lower >= upper) return;
    if (!is_near(lower) || !is_near(upper)) {
      touches.extent = Touches::Extent::Unknown;
      return;
    }
    std::int64_t& counter = counters_[loop.counter];
    counter = lower;
    if (is_one_stretch(loop, upper - lower)) {
      for (const Node& node : loop.body) {
        if ((node.touched & bit_) != 0) touch(node, upper - lower);
      }
    } else if ((loop.moves & bit_) != 0) {
      for (; counter < upper && touches.extent == Touches::Extent::All; ++counter) run(loop.body);
    } else {
      run(loop.body);
      counter = upper - 1;
      if (counter != lower && (loop.limits & bit_) != 0) run(loop.body);
    }
  }

  /// Whether all its accesses run along rows, and at most one row has elements that are new.
  bool is_one_stretch(const Node& loop, std::int64_t length) const {
    std::optional<std::int64_t> row;
    return std::ranges::all_of(loop.body, [&](const Node& node) {
      if ((node.touched & bit_) == 0) return true;
      if (!node.is_consecutive) return false;
      const Stretch own = stretch_of(node, length);
      return is_seen(own) || std::exchange(row, own.row).value_or(own.row) == own.row;
    });
  }

  Stretch stretch_of(const Node& node, std::int64_t length) const {
    return {node.terms[0].at(counters_), node.terms[1].at(counters_), length};
  }

  bool is_seen(const Stretch& next) const {
    if (next.row < 0 || next.row >= std::ssize(seen_)) return false;
    const auto [first, end] = seen_[next.row];
    return first <= next.column && next.column <= end - next.length;
  }

  void remember(const Stretch& next) {
    if (next.row < 0 || next.row >= kMostRows) return;
    if (next.row >= std::ssize(seen_)) seen_.resize(next.row + 1);
    auto& [first, end] = seen_[next.row];
    const bool joins = next.column <= end && next.column + next.length >= first;
    first = joins ? std::min(first, next.column) : next.column;
    end = std::max(joins ? end : next.column, next.column + next.length);
  }

  void touch(const Node& node, std::int64_t length) {
    const Stretch next = stretch_of(node, length);
    if (!is_near(next.row) || !is_near(next.column)) {
      touches.extent = Touches::Extent::Unknown;
      return;
    }
    if (is_seen(next)) return;
    remember(next);
    if (!touches.stretches.empty()) {
      Stretch& last = touches.stretches.back();
      if (last.row == next.row && last.column <= next.column &&
          next.column <= last.column + last.length) {
        last.length = std::max(last.length, next.column + length - last.column);
        return;
      }
    }
    touches.stretches.push_back(next);
  }

  Nest::Buffers bit_;
  Nest::Counters counters_;
  std::int64_t visits_ = 0;
  /// For each row, the columns [first, end) around its latest touch that are all touched.
  std::vector<std::pair<std::int64_t, std::int64_t>> seen_;
};

}  // namespace

Touches find_touches(const std::vector<Node>& nodes, std::size_t buffer, Nest::Counters counters) {
  Walk walk(buffer, std::move(counters));
  walk.run(nodes);
  return std::move(walk.touches);
}

Box box_around(const std::vector<Stretch>& stretches) {
  if (stretches.empty()) return {};
  Box box{stretches[0].row, stretches[0].column};
  std::int64_t bottom = box.top;
  std::int64_t right = box.left;
  for (const auto& [row, column, length] : stretches) {
    box.top = std::min(box.top, row);
    box.left = std::min(box.left, column);
    bottom = std::max(bottom, row + 1);
    right = std::max(right, column + length);
  }
  box.rows = bottom - box.top;
  box.columns = right - box.left;
  return box;
}

std::optional<std::int64_t> bytes_touched(const std::vector<Stretch>& stretches,
                                          const Nest::Buffer& buffer) {
  if (stretches.empty()) return 0;
  const Box box = box_around(stretches);
  const std::int64_t per_line = kLineBytes / buffer.element_bytes;
  // Rows of unknown length share no line.
  const std::int64_t width = buffer.columns.value_or((box.columns / per_line + 2) * per_line);
  const ir::Wide span = (ir::Wide{box.rows} * width + box.columns) / per_line + 2;
  if (width < 0 || span > kMostLines) return std::nullopt;
  const auto start = static_cast<std::int64_t>(
      ((ir::Wide{box.top} * width + box.left) % per_line + per_line) % per_line);
  std::vector<bool> is_touched(static_cast<std::size_t>(span));
  std::int64_t lines = 0;
  for (const auto& [row, column, length] : stretches) {
    const std::int64_t first = start + (row - box.top) * width + column - box.left;
    for (std::int64_t line = first / per_line; line <= (first + length - 1) / per_line; ++line) {
      lines += is_touched[line] ? 0 : 1;
      is_touched[line] = true;
    }
  }
  return lines * kLineBytes;
}

}  // namespace lw::cli
