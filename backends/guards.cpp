#include "backends/guards.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "backends/heap.h"
#include "backends/index_limits.h"
#include "ir/print.h"
#include "ir/simplify.h"
#include "ir/traverse.h"
#include "support/diagnostic.h"

namespace lw::backends {
namespace {

using namespace ir;

Ranges declared_ranges(const Kernel& kernel) {
  Ranges ranges;
  for (const Fact& fact : kernel.declared) ranges.assume(fact.condition);
  return ranges;
}

/// The guarded facts, less those that follow from the declared facts and the ones before them.
std::vector<Expr> facts_to_test(const Kernel& kernel, checker::Solver& solver) {
  Kernel unguarded = kernel;
  unguarded.guarded.clear();
  checker::Context known(unguarded, solver);
  std::vector<Expr> facts;
  for (const Fact& fact : kernel.guarded) {
    for (const Expr& condition : conjuncts(simplify(fact.condition))) {
      if (known.surely(condition)) continue;
      if (can_trap(condition) || !is_invariant(condition)) {
        fail(Problem::Unsupported,
             fmt::format("cannot test '{}' on entry, where it may be undefined",
                         to_string(condition)),
             fact.where);
      }
      facts.push_back(condition);
      known = known.assuming(condition);
    }
  }
  return facts;
}

/// Addresses wrap around as unsigned integers do, so the test is right even for null pointers and
/// for spans that reach beyond their arrays.
void define_spans(const Dialect& dialect) {
  const std::string address = dialect.library("uintptr_t", "stdint");
  const auto convert = [&](const char* name) { return dialect.cast(address, {name}); };
  dialect.prelude().define(fmt::format(
      R"(// A range of bytes.
struct $lw_span {{
  {0} $start, $size;
}};

// The bytes of the elements [$first, $end) of an array.
static inline {1} $lw_elements(const void* $array, {0} $size, {2} $first, {2} $end) {{
  const {0} $count = $first < $end ? {3} - {4} : 0;
  const {1} $span = {{{5} + {4} * $size, $count > UINTPTR_MAX / $size ? UINTPTR_MAX : $count * $size}};
  return $span;
}}

static inline {6} $lw_apart({1} $a, {1} $b) {{
  return $b.$start - $a.$start >= $a.$size && $a.$start - $b.$start >= $b.$size;
}})",
      address, dialect.is_c() ? "struct $lw_span" : "$lw_span", dialect.type(Type::Index),
      convert("$end"), convert("$first"),
      dialect.is_c() ? convert("$array") : fmt::format("reinterpret_cast<{}>($array)", address),
      dialect.type(Type::Bool)));
}

std::string print_span(const Printer& printer, const Span& span) {
  const Symbol& array = *span.array;
  return fmt::format(
      "{}({}{}, sizeof({}), {}, {})", printer.dialect.prelude().spelling("lw_elements"),
      array.written_rank == 0 ? "&" : "", array.name, printer.dialect.type(array.type),
      printer.expressions.print_signed(span.first).text, print_size(printer, span.end));
}

std::vector<std::string> print_overlaps(Printer& printer, const Guards& guards) {
  const auto& [spans, pairs, in_place] = guards.overlaps;
  if (pairs.empty()) return {};
  define_spans(printer.dialect);
  const Prelude& prelude = printer.dialect.prelude();
  std::vector<std::string> texts;
  for (const Span& span : spans) {
    texts.push_back(print_span(printer, span));
    // Where there are limits, a span may be computed only after their test.
    if (pairs.size() == 1 || !guards.limits.empty()) continue;
    const std::string name = printer.names.invent(span.array->name + "_span");
    printer.out.add("const {}{} {} = {};", printer.dialect.is_c() ? "struct " : "",
                    prelude.spelling("lw_span"), name, std::exchange(texts.back(), name));
  }
  std::vector<std::string> tests;
  if (!guards.machine.empty()) tests.push_back(guards.machine);
  const bool is_only_test = pairs.size() == 1 && guards.limits.empty() && guards.facts.empty();
  for (const auto& [a, b] : pairs) {
    tests.push_back(fmt::format("{}({}, {})", prelude.spelling("lw_apart"), texts[a], texts[b]));
    if (std::ranges::count(in_place, std::pair(a, b)) == 0) continue;
    const std::string either =
        fmt::format("{} == {} || {}", spans[a].array->name, spans[b].array->name, tests.back());
    tests.back() = is_only_test ? either : "(" + either + ")";
    printer.in_place.insert(printer.in_place.end(), {spans[a].array, spans[b].array});
  }
  return tests;
}

}  // namespace

Guards find_guards(const Kernel& kernel, const Region& region, const Block& body,
                   checker::Solver& solver) {
  Guards guards{.facts = facts_to_test(kernel, solver),
                .overlaps = find_overlaps(checker::Context(kernel, solver), region)};
  std::vector<Expr> on_entry = guards.facts;
  for (const Span& span : guards.overlaps.spans) {
    on_entry.push_back(span.first);
    on_entry.insert(on_entry.end(), span.end.begin(), span.end.end());
  }
  Ranges ranges = declared_ranges(kernel);
  guards.limits = find_limits(kernel, ranges, body, on_entry);
  for (const Limit& limit : guards.limits) ranges.assume(limit);
  std::erase_if(guards.facts, [&](const Expr& fact) { return constant(ranges.settle(fact)) == 1; });
  return guards;
}

std::string print_guards(Printer& printer, const Guards& guards) {
  printer.ranges = declared_ranges(printer.kernel);
  std::vector<std::string> tests;
  const auto add = [&](const Expr& condition) {
    const Code code = printer.expressions.print(condition);
    tests.push_back(code.at(Binding::And));
  };
  for (const Limit& limit : guards.limits) {
    add(limit.condition());
    printer.ranges.assume(limit);
  }
  std::ranges::for_each(guards.facts, add);
  std::ranges::move(print_overlaps(printer, guards), std::back_inserter(tests));
  return fmt::format("{}", fmt::join(tests, " && "));
}

void print_fact_checks(Printer& printer) {
  const Kernel& kernel = printer.kernel;
  if (kernel.declared.empty()) return;
  printer.dialect.include("assert", "LW_CHECK_FACTS");
  printer.out.add("#ifdef LW_CHECK_FACTS");
  for (const Fact& fact : kernel.declared) {
    // Beyond its limits the condition cannot be computed.
    printer.ranges = {};
    std::vector<Expr> alternatives;
    for (const Limit& limit : find_limits(kernel, {}, {}, {fact.condition})) {
      alternatives.push_back(negation(limit.condition()));
      printer.ranges.assume(limit);
    }
    alternatives.push_back(fact.condition);
    printer.out.add("assert({});", printer.expressions.print(any_of(alternatives)).text);
  }
  printer.out.add("#endif");
}

}  // namespace lw::backends
