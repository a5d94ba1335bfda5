#include "backends/openmp.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "backends/paths.h"
#include "backends/uses.h"
#include "checker/carried.h"
#include "checker/dependence.h"
#include "checker/openmp.h"
#include "ir/pragma.h"
#include "ir/print.h"

namespace lw::backends {
namespace {

using namespace ir;

bool holds_pragma(const Block& block, bool or_instruction = false) {
  bool found = false;
  walk(block, [&](const Stmt& stmt) {
    const auto* loop = as<For>(stmt);
    const auto* assign = as<Assign>(stmt);
    found = found || (loop != nullptr && (loop->pragma || loop->level != Level::Serial)) ||
            (or_instruction && (as<Call>(stmt) != nullptr || (assign && assign->is_atomic)));
  });
  return found;
}

/// An array may be put on the heap, where each thread has its own but its lanes do not.
bool declares_array(const Block& block) {
  bool found = false;
  walk(block, [&](const Stmt& stmt) {
    found = found || (as<Alloc>(stmt) != nullptr && as<Alloc>(stmt)->buffer->rank() > 0);
  });
  return found;
}

/// Whether its iterations share nothing but the scalars of `reduction` clauses.
bool is_independent(const checker::Context& context, const Stmt& loop) {
  const checker::Carried carried = checker::carried_by(context, loop);
  const auto has_clause = [&](const Sym& buffer) {
    return checker::clause_reduction(context.kernel(), loop, buffer).has_value();
  };
  return carried.dependences.empty() && carried.temporaries.empty() &&
         std::ranges::all_of(carried.reductions, has_clause);
}

/// OpenMP works out all the trip counts first, and multiplies them.
bool can_collapse(const For& loop, const std::vector<Sym>& outer) {
  const auto is_plain = [&](const Expr& bound) {
    return !can_trap(bound) && std::ranges::none_of(outer, [&](const Sym& counter) {
      return mentions(bound, counter);
    });
  };
  return !outer.empty() && loop.level == Level::Serial && loop.unroll_hint <= 1 &&
         loop.function.empty() && is_plain(loop.lower) && is_plain(loop.upper);
}

/// The scalars that the loop must combine, as the permissions of its settled pragma.
std::vector<Permission> reductions_of(const Kernel& kernel, const Stmt& loop) {
  std::vector<Permission> reductions;
  for (const Sym& buffer : written_buffers({loop})) {
    const auto is_declared_inside = [&] {
      bool found = false;
      walk({loop}, [&](const Stmt& stmt) {
        found = found || (as<Alloc>(stmt) != nullptr && as<Alloc>(stmt)->buffer == buffer);
      });
      return found;
    };
    const std::optional<OpKind> combiner = checker::clause_reduction(kernel, loop, buffer);
    if (combiner && !is_declared_inside()) reductions.push_back({buffer, *combiner});
  }
  return reductions;
}

Block settled(const checker::Context& context, const Block& block, const std::vector<Sym>& open);

/// `open` holds the counters of the directive that it may join.
Stmt settled(const checker::Context& context, const Stmt& stmt, std::vector<Sym> open) {
  const auto* loop = as<For>(stmt);
  if (loop == nullptr) {
    const auto* branch = as<If>(stmt);
    return map_blocks(stmt, [&](const Block& inner) {
      return settled(context.inside(Enclosure{stmt, &inner == &branch->otherwise}), inner, {});
    });
  }
  For next = *loop;
  Pragma pragma = loop->pragma ? *loop->pragma : Pragma{};
  const bool is_threaded = loop->level != Level::Serial;
  pragma.is_collapsed =
      pragma.is_collapsed && can_collapse(*loop, open) && is_independent(context, stmt);
  if (!pragma.is_collapsed) open.clear();
  if (is_threaded || pragma.is_collapsed) open.push_back(loop->counter);
  next.body = settled(context.inside(Enclosure{stmt}), loop->body,
                      loop->body.size() == 1 ? open : std::vector<Sym>());

  pragma.has_simd = pragma.has_simd && !pragma.is_collapsed && loop->unroll_hint <= 1 &&
                    !holds_pragma(next.body, true) && !declares_array(next.body) &&
                    is_independent(context, stmt);
  pragma.permissions = reductions_of(context.kernel(), stmt);
  const bool says_something = is_threaded || pragma.has_simd || pragma.is_collapsed;
  next.pragma =
      loop->pragma && says_something ? std::make_shared<const Pragma>(std::move(pragma)) : nullptr;
  return with_node(stmt, std::move(next));
}

Block settled(const checker::Context& context, const Block& block, const std::vector<Sym>& open) {
  Block result;
  for (const Stmt& stmt : block)
    result.push_back(holds_pragma({stmt}) ? settled(context, stmt, open) : stmt);
  return result;
}

/// A function that was given a scalar's address calls it `(*sum_at)`, which no clause accepts.
std::string as_list_item(const std::string& name) {
  return name.starts_with("(*") ? name.substr(2, name.size() - 3) + "[0 : 1]" : name;
}

std::string argument_of(const Printer& printer, const Clause& clause) {
  std::string text;
  for (const Clause::Piece& piece : clause.argument)
    text += piece.value ? printer.expressions.print(piece.value).at(Binding::Postfix) : piece.text;
  return text;
}

/// Whether the source has it as a number or a pointer. A copy of an array would take the stores.
bool is_value(const Kernel& kernel, const Symbol& parameter) {
  if (parameter.access) return false;
  if (parameter.role == Role::Parameter) return true;
  const SourceRange& where = parameter.where;
  return kernel.source && parameter.rank() > 0 && where.file == kernel.where.file &&
         kernel.where.begin < where.begin && where.begin < kernel.source->body.begin;
}

}  // namespace

std::vector<std::string> steady_variables(const Printer& printer, const Stmt& loop,
                                          const std::vector<Sym>& declared, std::string_view body) {
  Words used = words_in(body);
  // A parameter that the source assigns lives on as a local of its name.
  for (const Sym& buffer : buffers_in(Block{loop})) {
    if (buffer->rank() == 0) used.erase(printer.names.of(buffer));
  }
  std::vector<std::string> steady;
  const auto add = [&](const std::string& name) {
    if (used.erase(name) > 0) steady.push_back(name);
  };
  const std::vector<Sym> paths = paths_to_name(printer.kernel, {loop});
  for (const Sym& parameter : printer.kernel.parameters) {
    if (is_value(printer.kernel, *parameter) || std::ranges::count(paths, parameter) > 0)
      add(printer.names.of(parameter));
  }
  for (const Sym& symbol : declared) add(printer.names.of(symbol));
  for (const auto& [index, name] : printer.expressions.named) add(name.text);
  return steady;
}

Block with_settled_pragmas(const checker::Context& entry, const Block& block) {
  bool has_pragma = false;
  walk(block, [&](const Stmt& stmt) {
    has_pragma = has_pragma || (as<For>(stmt) != nullptr && as<For>(stmt)->pragma);
  });
  return has_pragma ? settled(entry, block, {}) : block;
}

Block collapsed_nest(const Stmt& loop) {
  Block nest = {loop};
  while (true) {
    const Block& body = as<For>(nest.back())->body;
    const auto* inner = body.size() == 1 ? as<For>(body[0]) : nullptr;
    if (inner == nullptr || !inner->pragma || !inner->pragma->is_collapsed) return nest;
    nest.push_back(body[0]);
  }
}

bool print_directive(Printer& printer, const Stmt& loop, bool starts_threads,
                     const std::string& thread_limit, const std::vector<std::string>& copied) {
  const Pragma pragma = as<For>(loop)->pragma ? *as<For>(loop)->pragma : Pragma{};
  if (!starts_threads && !pragma.has_simd) return false;
  std::string text = fmt::format("#pragma omp{}{}", starts_threads ? " parallel for" : "",
                                 pragma.has_simd ? " simd" : "");
  if (const std::size_t depth = collapsed_nest(loop).size(); depth > 1)
    text += fmt::format(" collapse({})", depth);
  for (const Permission& reduction : pragma.permissions) {
    text += fmt::format(" reduction({} : {})", spelling(reduction.combiner),
                        as_list_item(printer.names.of(reduction.buffer)));
  }
  std::string threads = thread_limit;
  for (const Clause& clause : starts_threads ? pragma.clauses : std::vector<Clause>()) {
    const std::string argument = argument_of(printer, clause);
    if (clause.name != "num_threads") {
      text += fmt::format(" {}({})", clause.name, argument);
    } else if (thread_limit.empty()) {
      threads = argument;
    } else {
      threads = fmt::format("(int)({0}) < {1} ? (int)({0}) : {1}", argument, thread_limit);
    }
  }
  if (!threads.empty()) text += fmt::format(" num_threads({})", threads);
  if (starts_threads && !copied.empty())
    text += fmt::format(" firstprivate({})", fmt::join(copied, ", "));
  printer.out.add("#ifdef _OPENMP");
  printer.out.add("{}", text);
  printer.out.add("#endif");
  return true;
}

}  // namespace lw::backends
