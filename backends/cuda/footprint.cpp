#include "backends/cuda/footprint.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "backends/uses.h"
#include "checker/coverage.h"
#include "checker/effects.h"
#include "ir/polynomial.h"
#include "ir/simplify.h"
#include "ir/target.h"
#include "ir/traverse.h"
#include "support/diagnostic.h"

namespace lw::backends::cuda {
namespace {

using namespace ir;

bool has(const std::vector<Sym>& symbols, const Sym& symbol) {
  return std::ranges::count(symbols, symbol) > 0;
}

Stmt made(StmtKind node) { return make_stmt(0, {}, std::move(node)); }

/// What the code evaluates: not the element whose address is visited, but its subscripts.
std::vector<Expr> evaluated(const Block& runs) {
  std::vector<Expr> all;
  walk(runs, [&](const Stmt& stmt) {
    const auto* call = as<Call>(stmt);
    if (call != nullptr) all.push_back(call->arguments[1]);
    const std::vector<Expr> own = call ? children(call->arguments[0]) : expressions(stmt);
    all.insert(all.end(), own.begin(), own.end());
  });
  return all;
}

Block under(const Expr& condition, Block body) {
  const auto known = constant(simplify(condition));
  if (known) return *known != 0 ? body : Block{};
  if (const auto* inner = body.size() == 1 ? as<If>(body[0]) : nullptr;
      inner != nullptr && inner->otherwise.empty()) {
    return {made(If{all_of({condition, inner->condition}), inner->then})};
  }
  return {made(If{condition, std::move(body)})};
}

/// The loop's body as one run, if it is a nest around one element that the counter steps along.
std::optional<Block> as_run(const For& loop, const Block& body) {
  if (body.size() != 1) return std::nullopt;
  const auto varies = [&](const Expr& expr) { return mentions(expr, loop.counter); };
  if (const auto* call = as<Call>(body[0])) {
    std::vector<Expr> index = children(call->arguments[0]);
    if (index.empty()) return std::nullopt;
    const auto step = Polynomial(index.back()).linear_in(loop.counter);
    if (constant(call->arguments[1]) != 1 || std::any_of(index.begin(), index.end() - 1, varies) ||
        !step || std::abs(step->slope.constant().value_or(0)) != 1) {
      return std::nullopt;
    }
    const Expr start = step->slope.constant() == 1 ? loop.lower : loop.upper - 1;
    index.back() = simplify(substitute(index.back(), {{loop.counter, start}}));
    return Block{made(Call{
        call->instruction,
        {load(call->arguments[0].as<Load>()->buffer, index), simplify(loop.upper - loop.lower)}})};
  }
  const std::vector<const Block*> inner = blocks(body[0]);
  if (inner.empty() || (inner.size() > 1 && !inner[1]->empty()) ||
      std::ranges::any_of(expressions(body[0]), varies)) {
    return std::nullopt;
  }
  const std::optional<Block> run = as_run(loop, *inner[0]);
  if (!run) return std::nullopt;
  return Block{map_blocks(body[0], [&](const Block& side) { return side.empty() ? side : *run; })};
}

/// Visits the same elements in fewer calls.
Block condensed(const Block& block) {
  Block result;
  for (const Stmt& original : block) {
    const Stmt stmt = map_blocks(original, condensed);
    const auto* loop = as<For>(stmt);
    std::optional<Block> once;
    if (loop != nullptr && written_buffers(loop->body).empty())
      once = mentions(loop->body, loop->counter) ? as_run(*loop, loop->body) : loop->body;
    result = concat(result, once ? under(loop->upper > loop->lower, *once) : Block{stmt});
  }
  return result;
}

bool is_same_code(const Block& a, const Block& b) {
  return std::ranges::equal(a, b, [](const Stmt& first, const Stmt& second) {
    if (first->node.index() != second->node.index() ||
        !same(expressions(first), expressions(second))) {
      return false;
    }
    if (const auto* loop = as<For>(first)) {
      const For& other = *as<For>(second);
      return is_same_code(loop->body,
                          substitute(other.body, {{other.counter, var(loop->counter)}}));
    }
    return std::ranges::equal(blocks(first), blocks(second),
                              [](const Block* x, const Block* y) { return is_same_code(*x, *y); });
  });
}

/// Whether it is a float that the code computes, as against one that it is given.
bool is_computed_float(const Expr& part) {
  const auto* element = part.as<Load>();
  return is_float(part.type()) &&
         (part.as<Op>() != nullptr || (element && element->buffer->role == Role::Local));
}

/// Whether such a float is compared, or becomes an integer.
bool decides_by_computed_float(const Block& code) {
  bool found = false;
  for_each_part(code, [&](const Expr& part) {
    found = found || (!is_float(part.type()) && part.as<Op>() != nullptr &&
                      std::ranges::any_of(children(part), is_computed_float));
  });
  return found;
}

class Slicer {
 public:
  explicit Slicer(const Program& program)
      : program_(program),
        written_(written_buffers(program.original)),
        may_round_inputs_(decides_by_computed_float(program.kernel.body) &&
                          std::ranges::any_of(
                              std::array{OptIn::Reassociate, OptIn::Approximate, OptIn::Precision},
                              [&](OptIn each) { return program.kernel.allows(each); })),
        visit_(std::make_shared<const Instruction>(
            Instruction{.parameters = {make_symbol({.name = "first", .role = Role::Array}),
                                       make_symbol({.name = "count"})},
                        .form = fmt::format("{}({{0}}, {{1}})", kVisit)})) {}

  /// Nothing if the elements depend on what the kernel computes.
  std::optional<Block> runs_of(const checker::Access& access) const {
    for (std::vector<Sym> scalars;;) {
      const Block slice = keep(program_.original, access, scalars);
      const std::size_t known = scalars.size();
      for (const Expr& expr : evaluated(slice)) {
        if (contains(expr, [&](const Expr& part) { return may_differ(part); })) return std::nullopt;
        for (const Sym& buffer : buffers_in(expr)) {
          const bool is_scalar = buffer->role == Role::Local && buffer->rank() == 0;
          if (!is_scalar && has(written_, buffer)) return std::nullopt;
          if (is_scalar && !has(scalars, buffer)) scalars.push_back(buffer);
        }
      }
      if (scalars.size() == known) return condensed(slice);
    }
  }

 private:
  /// Under an opt-in, the device may get another value than the original does.
  bool may_differ(const Expr& part) const {
    if (may_round_inputs_) return is_float(part.type());
    return !program_.kernel.allowed.empty() && is_computed_float(part);
  }

  Block keep(const Block& block, const checker::Access& access,
             const std::vector<Sym>& scalars) const {
    Block kept;
    for (const Stmt& stmt : block) {
      if (stmt == access.stmt) {
        const Stmt visit = made(Call{visit_, {load(access.buffer, access.index), 1}});
        kept = concat(kept, under(all_of(access.conditions), {visit}));
      }
      const Stmt rest =
          map_blocks(stmt, [&](const Block& inner) { return keep(inner, access, scalars); });
      if (const auto* assign = as<Assign>(stmt); assign && has(scalars, assign->buffer)) {
        kept.push_back(made(Assign{assign->buffer, {}, assign->value}));
      } else if (const auto* loop = as<For>(rest); loop && !loop->body.empty()) {
        kept.push_back(made(For{loop->counter, loop->lower, loop->upper, loop->body}));
      } else if (const auto* alloc = as<Alloc>(stmt); alloc && has(scalars, alloc->buffer)) {
        kept.push_back(made(*alloc));
      } else if (const auto* branch = as<If>(rest); branch && !branch->then.empty()) {
        kept.push_back(made(*branch));
      } else if (branch != nullptr && !branch->otherwise.empty()) {
        kept.push_back(made(If{negation(branch->condition), branch->otherwise}));
      }
    }
    return kept;
  }

  const Program& program_;
  std::vector<Sym> written_;
  /// The schedule may decide by a rounded copy where the original decides by an input itself.
  bool may_round_inputs_;
  std::shared_ptr<const Instruction> visit_;
};

/// The slices of one array's accesses, each once.
struct Runs {
  std::vector<Block> slices;

  void add(const Block& slice) {
    if (std::ranges::none_of(slices, [&](const Block& old) { return is_same_code(old, slice); }))
      slices.push_back(slice);
  }

  Block joined() const {
    Block all;
    for (const Block& slice : slices) all = concat(all, slice);
    return all;
  }
};

[[noreturn]] void refuse(const Sym& array, const SourceRange& where) {
  throw Failure(
      {.problem = Problem::Unsupported,
       .message = fmt::format("cannot tell which part of '{}' to copy to the GPU", array->name),
       .where = where,
       .details = {"whether or where this happens depends on what the kernel computes"},
       .help = fmt::format("give its extents with lw::shape({}, ...)", array->name)});
}

Footprint find_footprint(const Program& program, const Sym& array, checker::Solver& solver) {
  const std::vector<checker::Access> scheduled = checker::accesses_to(program.kernel.body, array);
  const std::vector<checker::Access> accesses = checker::accesses_to(program.original, array);
  const auto is_read = [](const checker::Access& access) { return !access.is_write; };
  Footprint footprint{.array = array,
                      .has_shape = array->rank() == 0 || array->shape[0],
                      .is_copied_in = std::ranges::any_of(scheduled, is_read) ||
                                      std::ranges::any_of(accesses, is_read),
                      .is_written = has(written_buffers(program.kernel.body), array)};
  if (footprint.has_shape && std::ranges::any_of(array->shape, can_trap)) {
    fail(Problem::Unsupported,
         fmt::format("cannot compute the shape of '{}' on entry", array->name), array->where);
  }
  const bool stays_in_shape = footprint.has_shape && !array->rows_may_overlap;

  const Slicer slicer(program);
  Runs accessed;
  Runs written;
  bool are_writes_known = true;
  std::vector<checker::Access> known;
  std::vector<checker::Access> unknown;
  for (const checker::Access& access : accesses) {
    if (stays_in_shape && !access.is_write) continue;
    const std::optional<Block> runs = slicer.runs_of(access);
    (runs ? known : unknown).push_back(access);
    if (runs && !stays_in_shape) accessed.add(*runs);
    if (runs && access.is_write) written.add(*runs);
    are_writes_known = are_writes_known && (runs || !access.is_write);
  }
  for (const checker::Access& access : stays_in_shape ? std::vector<checker::Access>() : unknown) {
    if (!checker::covered({program.kernel, solver}, access, known, {},
                          checker::in_shape(array, access.index))) {
      refuse(array, access.stmt->origin.where);
    }
  }
  footprint.accessed = accessed.joined();
  if (are_writes_known) footprint.written = written.joined();
  footprint.is_copied_in = footprint.is_copied_in || !are_writes_known;
  return footprint;
}

}  // namespace

std::vector<Footprint> find_footprints(const Program& program, checker::Solver& solver) {
  std::vector<Footprint> footprints;
  for (const Sym& array : program.kernel.parameters) {
    if (array->role == Role::Array && mentions(program.kernel.body, array))
      footprints.push_back(find_footprint(program, array, solver));
  }
  return footprints;
}

std::vector<Sym> deciding_arrays(const Block& runs) {
  std::vector<Sym> arrays;
  for (const Expr& expr : evaluated(runs)) {
    std::ranges::copy_if(buffers_in(expr), std::back_inserter(arrays),
                         [](const Sym& buffer) { return buffer->role == Role::Array; });
  }
  return arrays;
}

}  // namespace lw::backends::cuda
