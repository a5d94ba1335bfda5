#include "engine/equiv.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "cli/commands.h"
#include "cli/equiv_example.h"
#include "cli/output.h"
#include "ir/premises.h"
#include "ir/vector_use.h"

namespace lw::cli {
namespace {

using checker::equiv::Pair;
using checker::equiv::Use;
using engine::Finding;
using Lines = std::vector<std::string>;

Lines names_of(const std::vector<ir::OptIn>& opt_ins) {
  Lines names;
  for (const ir::OptIn opt_in : opt_ins) names.emplace_back(ir::name(opt_in));
  return names;
}

Lines names_of(const Pair& pair, Use use) {
  Lines names;
  for (std::size_t p = 0; p < pair.size(); ++p) {
    if (pair.uses[p] == use) names.push_back(pair.parameter(p).name);
  }
  return names;
}

std::string extent_of(const Finding& finding) {
  return finding.kind == Finding::Kind::Equal
             ? "for all sizes"
             : fmt::format("for sizes up to {}", finding.coverage.limit);
}

Lines covered(const Pair& pair, const Finding& finding) {
  Lines lines;
  const checker::equiv::Coverage& coverage = finding.coverage;
  if (finding.kind != Finding::Kind::Equal) {
    const std::string negative = coverage.floor ? fmt::format("from {} ", -*coverage.floor) : "";
    lines.push_back(fmt::format("every {} {}up to {}{}", fmt::join(names_of(pair, Use::Size), ", "),
                                negative, coverage.limit,
                                coverage.floor ? "" : ", zero and all negative values included"));
  }
  Lines free = names_of(pair, Use::Stride);
  std::ranges::copy(names_of(pair, Use::Value), std::back_inserter(free));
  std::ranges::copy(names_of(pair, Use::Array), std::back_inserter(free));
  if (!free.empty()) lines.push_back(fmt::format("all values of {}", fmt::join(free, ", ")));
  for (const auto& [a, b] : pair.overlaps()) {
    if (!pair.fit_in_place(a, b)) continue;
    lines.push_back(fmt::format("{} and {} as one array{}", pair.parameter(a).name,
                                pair.parameter(b).name,
                                pair.strides[a] == pair.strides[b] ? "" : ", with one stride"));
  }
  return lines;
}

/// The moves that need an array to be aligned, by the position of its parameter.
std::multimap<std::size_t, ir::AlignedArray> aligned_moves(const ir::Kernel& kernel) {
  std::multimap<std::size_t, ir::AlignedArray> moves;
  const ir::VectorUse* use = ir::premises_of(kernel).vectors.get();
  if (use == nullptr) return moves;
  for (const ir::AlignedArray& move : use->aligned_arrays) {
    const auto array = std::ranges::find(kernel.parameters, move.name, &ir::Symbol::name);
    moves.emplace(array - kernel.parameters.begin(), move);
  }
  return moves;
}

/// A move of the second kernel's that needs more alignment than the first needs of that array.
std::optional<ir::AlignedArray> new_aligned_move(const Pair& pair) {
  const auto needed = aligned_moves(pair.first);
  for (const auto& [array, move] : aligned_moves(pair.second)) {
    const auto [begin, end] = needed.equal_range(array);
    const auto covers = [bytes = move.bytes](const auto& own) { return own.second.bytes >= bytes; };
    if (array == pair.size() || std::none_of(begin, end, covers)) return move;
  }
  return std::nullopt;
}

/// What the answer rests on, though nobody declared it.
Lines assumed(const Pair& pair, const Finding& finding, bool are_aligned) {
  Lines lines = finding.guards;
  for (const auto& [array, move] : aligned_moves(pair.second)) {
    const std::string line = fmt::format("{} is aligned to {} bytes, as '{}' needs too", move.name,
                                         move.bytes, pair.first.name);
    if (!are_aligned && std::ranges::count(lines, line) == 0) lines.push_back(line);
  }
  for (const auto& [a, b] : pair.overlaps()) {
    lines.push_back(fmt::format("{} and {} do not overlap{}", pair.parameter(a).name,
                                pair.parameter(b).name, pair.fit_in_place(a, b) ? " in part" : ""));
  }
  for (std::size_t p = 0; p < pair.size(); ++p) {
    Lines strides;
    for (const std::size_t stride : pair.strides[p]) strides.push_back(pair.parameter(stride).name);
    if (pair.is_written[p] && !strides.empty())
      lines.push_back(fmt::format("the rows of {} (by {}) do not overlap", pair.parameter(p).name,
                                  fmt::join(strides, ", ")));
  }
  for (const std::size_t p : pair.limited)
    lines.push_back(
        fmt::format("{} is not beyond 2^{}", pair.parameter(p).name, checker::equiv::kSizeBits));
  lines.emplace_back("signed counters and subscripts do not overflow");
  return lines;
}

class Report {
 public:
  Report(const engine::EquivQuestion& question, std::string_view verdict,
         const std::string& headline)
      : question_(question),
        text_(headline + "\n"),
        data_{{"verdict", verdict},
              {"first", question.pair.first.name},
              {"second", question.pair.second.name}} {}

  void add(const std::string& key, const Lines& lines) {
    data_[key] = lines;
    for (const std::string& line : lines)
      text_ += fmt::format("  {:9}{}\n", &line == &lines.front() ? key + ":" : "", line);
  }

  void add_run(const Confirmation& run) {
    add("input", run.input);
    add("outcome", run.outcome);
    data_["arguments"] = run.arguments;
  }

  void add_facts() {
    Lines facts;
    for (const auto& [text, source] : question_.facts)
      facts.push_back(fmt::format("{} (from {})", text, source));
    add("given", facts);
  }

  void add_equality(const Finding& finding, bool are_aligned) {
    data_["up_to"] = finding.kind == Finding::Kind::Equal ? Json() : Json(finding.coverage.limit);
    if (finding.kind == Finding::Kind::Equal) add("proved", {finding.method});
    add("needs", names_of(finding.needs));
    add("covered", covered(question_.pair, finding));
    add_facts();
    add("assumed", assumed(question_.pair, finding, are_aligned));
    Lines idle;
    for (const SourceRange& where : finding.coverage.idle_loops) {
      const std::string line = where ? fmt::format("no size so far runs the loop at {}:{}",
                                                   where.file->path, where.line())
                                     : "";
      if (where && finding.kind != Finding::Kind::Equal && std::ranges::count(idle, line) == 0)
        idle.push_back(line);
    }
    if (finding.coverage.undefined) idle.push_back(*finding.coverage.undefined);
    add("warning", idle);
  }

  Json& data() { return data_; }
  void print(const Options& options) const { print_result(options, text_, data_); }

 private:
  const engine::EquivQuestion& question_;
  std::string text_;
  Json data_;
};

/// Fails if a run shows that only the second kernel's move at `where` is misaligned.
void try_alignments(const Options& options, const engine::EquivQuestion& question,
                    const SourceRange& where) {
  const auto run = find_misalignment(question, options.tools, options.equiv.are_aligned);
  if (!run) return;
  const std::string message =
      fmt::format("'{}' and '{}' differ", question.pair.first.name, question.pair.second.name);
  Report report(question, "different", message);
  report.add_run(*run);
  report.add_facts();
  report.print(options);
  throw Failure({.problem = Problem::Unsafe,
                 .message = message,
                 .where = where,
                 .rule = "different",
                 .help = options.equiv.are_aligned
                             ? ""
                             : "if callers align their arrays, say so with --aligned"});
}

void report_equality(const Options& options, const engine::EquivQuestion& question,
                     const Finding& finding) {
  const Pair& pair = question.pair;
  const bool is_for_all = finding.kind == Finding::Kind::Equal;
  Pair swapped = pair;
  std::swap(swapped.first, swapped.second);
  const std::optional<checker::equiv::Example> converse =
      checker::equiv::test(swapped, finding.needs).example;
  Report report(
      question, is_for_all ? "equal" : "equal-up-to",
      fmt::format("'{}' {} '{}' {}", pair.second.name, converse ? "can replace" : "equals",
                  pair.first.name, extent_of(finding)));
  report.add_equality(finding, options.equiv.are_aligned);
  report.add("one-way", converse ? Lines{expectation(swapped, *converse)} : Lines{});
  report.print(options);
  if (is_for_all || options.up_to) return;
  throw Failure({.problem = Problem::Undecided,
                 .message = "found no proof for all sizes",
                 .help = fmt::format("--up-to {} accepts this answer", finding.coverage.limit)});
}

}  // namespace

void equiv(const Options& options) {
  engine::EquivJob inputs = options.equiv;
  inputs.build = options.build;
  inputs.source_libraries = options.job.source_libraries;
  inputs.compiler_flags = options.job.compiler_flags;
  const engine::EquivQuestion question = engine::read_question(inputs);
  const Pair& pair = question.pair;
  auto [finding, with_more] = engine::judge(question, options.up_to);
  if (const auto move = options.equiv.are_aligned ? std::nullopt : new_aligned_move(pair)) {
    with_more.reset();
    const Note doubt{
        fmt::format("{} {} bytes, unless --aligned is given", ir::kMisaligned, move->bytes),
        move->where};
    if (finding.kind >= Finding::Kind::EqualUpTo) finding = {.coverage = {.obstacle = doubt}};
  }
  if (finding.kind >= Finding::Kind::EqualUpTo) return report_equality(options, question, finding);

  const checker::equiv::Coverage& coverage = finding.coverage;
  if (!coverage.example && coverage.obstacle &&
      coverage.obstacle->message.find(ir::kMisaligned) != std::string::npos)
    try_alignments(options, question, coverage.obstacle->where);
  const Confirmation run =
      coverage.example ? confirm(question, *coverage.example, options.tools) : Confirmation();
  const std::string names = fmt::format("'{}' and '{}'", pair.first.name, pair.second.name);
  Diagnostic failure{.problem = Problem::Undecided,
                     .message = "cannot tell whether " + names + " are equal"};
  if (run.is_confirmed)
    failure = {.problem = Problem::Unsafe, .message = names + " differ", .rule = "different"};
  Report report(question, run.is_confirmed ? "different" : "undecided", failure.message);
  if (coverage.example) {
    failure.where = coverage.example->where;
    report.add_run(run);
    if (coverage.example->placement != pair.placements().front())
      failure.help = "if no caller passes one array twice, say so with restrict or --disjoint";
  } else {
    if (coverage.obstacle) failure.where = coverage.obstacle->where;
    report.add("reason",
               {coverage.obstacle
                    ? coverage.obstacle->message
                    : fmt::format("for no size that the facts allow, up to {}, is '{}' defined",
                                  coverage.limit, pair.first.name)});
    if (coverage.limit > 0 && coverage.points > 0)
      report.add("covered", {covered(pair, finding).front()});
    if (coverage.is_out_of_work && coverage.limit > 0)
      failure.help = fmt::format("--up-to {} is within reach", coverage.limit);
  }
  report.add_facts();
  if (with_more) {
    report.data()["needs"] = names_of(with_more->needs);
    failure.help = fmt::format("with --allow {} they are equal {}",
                               fmt::join(names_of(with_more->needs), ","), extent_of(*with_more));
  }
  report.print(options);
  throw Failure(failure);
}

}  // namespace lw::cli
