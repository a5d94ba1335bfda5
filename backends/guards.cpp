#include "backends/guards.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "backends/heap.h"
#include "backends/index_limits.h"
#include "backends/paths.h"
#include "ir/access.h"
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
  const std::string elements = printer.dialect.prelude().spelling("lw_elements");
  if (array.rank() == 0 && array.access)
    return fmt::format("{0}(&{1}, sizeof({1}), 0, 1)", elements, array.access->storage);
  const std::string& name = printer.names.of(span.array);
  return fmt::format("{}({}{}, sizeof({}), {}, {})", elements, array.written_rank == 0 ? "&" : "",
                     name, has_parts(array) ? "*" + name : printer.dialect.type(array.type),
                     printer.expressions.print_signed(span.first).text,
                     span.end.empty() ? printer.dialect.cast(printer.dialect.type(Type::Index),
                                                             {array.access->length})
                                      : print_size(printer, span.end));
}

/// Writes the test's text, with a gap for the subscript of each row.
void spell(const Printer& printer, const RowTest& test) {
  define_spans(printer.dialect);
  const Prelude& prelude = printer.dialect.prelude();
  std::vector<std::string> parts = {prelude.spelling("lw_apart") + "("};
  for (const Span* span : {&test.a, &test.b}) {
    const Symbol& array = *span->array;
    if (!has_rows(span->array)) {
      parts.back() += print_span(printer, *span);
    } else {
      parts.back() +=
          fmt::format("{}({}", prelude.spelling("lw_elements"), array.access->row_start[0]);
      parts.push_back(fmt::format(
          "{}, sizeof({}), {}, {})", array.access->row_start[1], printer.dialect.type(array.type),
          printer.expressions.print_signed(span->first).text, print_size(printer, span->end)));
    }
    parts.back() += span == &test.a ? ", " : ")";
  }
  test.spelling->parts = std::move(parts);
}

std::vector<std::string> print_overlaps(Printer& printer, const Guards& guards) {
  const auto& [spans, pairs, in_place, divisors] = guards.overlaps;
  if (pairs.empty()) return {};
  define_spans(printer.dialect);
  const Prelude& prelude = printer.dialect.prelude();
  std::vector<std::string> texts;
  std::map<std::string, std::string> named;
  for (const Span& span : spans) {
    texts.push_back(print_span(printer, span));
    // A span may be computed only after the tests of limits and prerequisites.
    if (pairs.size() == 1 || !guards.limits.empty() || !guards.prerequisites.empty()) continue;
    // The members of an array of structs share one.
    if (const auto known = named.find(texts.back()); known != named.end()) {
      texts.back() = known->second;
      continue;
    }
    const std::string& stem =
        has_parts(*span.array) ? span.array->access->home_name : span.array->name;
    const std::string name = named[texts.back()] = printer.names.invent(stem + "_span");
    printer.out.add("const {}{} {} = {};", printer.dialect.is_c() ? "struct " : "",
                    prelude.spelling("lw_span"), name, std::exchange(texts.back(), name));
  }
  std::vector<std::string> tests;
  const bool is_only_test = pairs.size() == 1 && guards.limits.empty() && guards.facts.empty() &&
                            guards.prerequisites.empty() && guards.machine.empty();
  for (const auto& [a, b] : pairs) {
    tests.push_back(fmt::format("{}({}, {})", prelude.spelling("lw_apart"), texts[a], texts[b]));
    if (std::ranges::count(tests, tests.back()) > 1 &&
        std::ranges::count(in_place, std::pair(a, b)) == 0) {
      tests.pop_back();
      continue;
    }
    if (std::ranges::count(in_place, std::pair(a, b)) == 0) continue;
    const std::string either = fmt::format("{} == {} || {}", printer.names.of(spans[a].array),
                                           printer.names.of(spans[b].array), tests.back());
    tests.back() = is_only_test ? either : "(" + either + ")";
    printer.in_place.insert(printer.in_place.end(), {spans[a].array, spans[b].array});
  }
  return tests;
}

}  // namespace

Guards find_guards(const Kernel& kernel, const Region& region, const Block& body,
                   checker::Solver& solver, const RowGuards& rows) {
  Guards guards{
      .facts = facts_to_test(kernel, solver),
      .overlaps = find_overlaps(checker::Context(kernel, solver), region, rows.cover_all_rows),
      .rows = rows.tests};
  for (const Expr& divisor : guards.overlaps.divisors) guards.facts.push_back(divisor > 0);
  std::vector<Span> spans = guards.overlaps.spans;
  for (const RowTest& test : rows.tests) spans.insert(spans.end(), {test.a, test.b});
  std::vector<Expr> on_entry = guards.facts;
  for (const Span& span : spans) {
    on_entry.push_back(span.first);
    on_entry.insert(on_entry.end(), span.end.begin(), span.end.end());
  }
  Ranges ranges = declared_ranges(kernel);
  std::vector<Sym> used = symbols_used_by(body, on_entry);
  for (const Span& span : spans) used.push_back(span.array);
  for (const Expr& condition : conditions_to_read(checker::Context(kernel, solver), region, used)) {
    guards.prerequisites.push_back({find_limits(kernel, ranges, {}, {condition}), condition});
    for (const Limit& limit : guards.prerequisites.back().limits) ranges.assume(limit);
  }
  guards.limits = find_limits(kernel, ranges, body, on_entry);
  for (const Limit& limit : guards.limits) ranges.assume(limit);
  std::erase_if(guards.facts, [&](const Expr& fact) { return constant(ranges.settle(fact)) == 1; });
  return guards;
}

std::string print_guards(Printer& printer, const Guards& guards) {
  printer.ranges = declared_ranges(printer.kernel);
  std::vector<std::string> tests;
  if (!guards.machine.empty()) tests.push_back(guards.machine);
  const auto add = [&](const Expr& condition) {
    const Code code = printer.expressions.print(condition);
    tests.push_back(code.at(Binding::And));
  };
  const auto add_limit = [&](const Limit& limit) {
    add(limit.condition());
    printer.ranges.assume(limit);
  };
  for (const auto& [limits, condition] : guards.prerequisites) {
    std::ranges::for_each(limits, add_limit);
    add(condition);
  }
  std::ranges::for_each(guards.limits, add_limit);
  std::ranges::for_each(guards.facts, add);
  for (const RowTest& test : guards.rows) spell(printer, test);
  std::ranges::move(print_overlaps(printer, guards), std::back_inserter(tests));
  return fmt::format("{}", fmt::join(tests, " && "));
}

void print_fact_checks(Printer& printer, const Region& region) {
  const Kernel& kernel = printer.kernel;
  if (kernel.declared.empty()) return;
  printer.dialect.include("assert", "LW_CHECK_FACTS");
  printer.out.add("#ifdef LW_CHECK_FACTS");
  for (const Fact& fact : kernel.declared) {
    // Beyond its limits, and where the original does not read its paths, the condition cannot be
    // computed.
    printer.ranges = {};
    std::vector<Expr> alternatives;
    auto steps = find_conditions_to_read(kernel, region, symbols_used_by({}, {fact.condition}));
    if (!steps) continue;
    for (Expr& step : *steps) step = simplify(negation(step));
    steps->push_back(fact.condition);
    for (const Expr& step : *steps) {
      for (const Limit& limit : find_limits(kernel, printer.ranges, {}, {step})) {
        alternatives.push_back(negation(limit.condition()));
        printer.ranges.assume(limit);
      }
      alternatives.push_back(step);
    }
    printer.out.add("assert({});", printer.expressions.print(any_of(alternatives)).text);
  }
  printer.out.add("#endif");
}

}  // namespace lw::backends
