#include "checker/equiv/pair.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "checker/effects.h"
#include "ir/globals.h"
#include "ir/scalar.h"
#include "ir/traverse.h"
#include "support/diagnostic.h"

namespace lw::checker::equiv {
namespace {

using ir::Expr;

constexpr std::size_t kMostPlacements = 64;

std::string type_of(const ir::Symbol& parameter) {
  return fmt::format("{}{}", parameter.role == ir::Role::Array ? "an array of " : "",
                     ir::name(parameter.type));
}

void require_one_signature(const ir::Kernel& first, const ir::Kernel& second) {
  for (const ir::Kernel* kernel : {&first, &second}) {
    for (const ir::Sym& parameter : kernel->parameters) {
      if (!parameter->access && !ir::is_global(*kernel, parameter)) continue;
      throw Failure(
          {.problem = Problem::Unsupported,
           .message = fmt::format("cannot compare '{}': it uses '{}', which is no plain parameter",
                                  kernel->name, parameter->name),
           .where = parameter->where,
           .help = "compare functions that take numbers and pointers to numbers"});
    }
  }
  const auto differ = [&](const std::string& how, const SourceRange& where) {
    fail(Problem::BadInput,
         fmt::format("'{}' and '{}' have different signatures: {}", first.name, second.name, how),
         where);
  };
  if (first.parameters.size() != second.parameters.size())
    differ(fmt::format("{} and {} parameters", first.parameters.size(), second.parameters.size()),
           second.where);
  for (std::size_t p = 0; p < first.parameters.size(); ++p) {
    const std::string ours = type_of(*first.parameters[p]);
    const std::string theirs = type_of(*second.parameters[p]);
    if (ours != theirs)
      differ(fmt::format("parameter {} is {} and {}", p + 1, ours, theirs),
             second.parameters[p]->where);
  }
  const auto result = [](const ir::Kernel& kernel) {
    return kernel.result ? ir::name(*kernel.result) : "nothing";
  };
  if (first.result != second.result)
    differ(fmt::format("they return {} and {}", result(first), result(second)), second.where);
}

void share_facts(const ir::Kernel& from, ir::Kernel& to) {
  ir::Substitution names;
  for (std::size_t p = 0; p < from.parameters.size(); ++p) {
    if (from.parameters[p]->role == ir::Role::Parameter)
      names.emplace_back(from.parameters[p], ir::var(to.parameters[p]));
  }
  const auto twin = [&](const ir::Sym& array) {
    return to.parameters.at(position_of(from, array));
  };
  for (const auto& [condition, where] : from.declared)
    to.declared.push_back({ir::substitute(condition, names), where});
  for (const auto& [array, low, high] : from.ranges)
    to.ranges.push_back({twin(array), ir::substitute(low, names), ir::substitute(high, names)});
  for (const auto& [a, b] : from.disjoint) to.disjoint.emplace_back(twin(a), twin(b));
}

/// The parameters that an integer is computed from, through locals but not through arrays.
class Sources {
 public:
  explicit Sources(const ir::Kernel& kernel) : kernel_(kernel) {
    ir::walk(kernel.body, [&](const ir::Stmt& stmt) {
      const auto* assign = ir::as<ir::Assign>(stmt);
      if (assign != nullptr && assign->buffer->role == ir::Role::Local)
        values_.emplace(assign->buffer.get(), assign->value);
    });
  }

  enum class Which : std::uint8_t {
    All,
    Scaled,    ///< In a product.
    Stepping,  ///< In a product with a counter or an element.
    Growing,   ///< Not behind a mask, a remainder or the like, as a key is.
  };

  std::set<std::size_t> of(const Expr& expr, Which which = Which::All) {
    std::set<std::size_t> found;
    seen_.clear();
    collect(expr, which, which == Which::All || which == Which::Growing, found);
    return found;
  }

 private:
  static bool grows_with_operands(const Expr& expr) {
    constexpr std::int64_t kLongestShift = 16;
    const auto* operation = expr.as<ir::Op>();
    if (operation == nullptr) return true;
    const ir::Interval values = ir::interval(expr);
    if (std::max(values.high, -values.low) <= Wide{1} << kSizeBits) return false;
    const Expr& last = operation->operands.back();
    switch (operation->kind) {
      case OpKind::Rem:
      case OpKind::BitXor: return false;
      case OpKind::Shr: return ir::constant(last).value_or(kLongestShift) < kLongestShift;
      default: return true;
    }
  }

  bool varies(const Expr& expr, std::set<const ir::Symbol*>& visited) const {
    return ir::contains(expr, [&](const Expr& part) {
      if (const auto* scalar = part.as<ir::Var>()) return scalar->symbol->role == ir::Role::Counter;
      const auto* element = part.as<ir::Load>();
      if (element == nullptr || !visited.insert(element->buffer.get()).second) return false;
      const auto [begin, end] = values_.equal_range(element->buffer.get());
      return values_.count(element->buffer.get()) != 1 ||
             std::any_of(begin, end,
                         [&](const auto& each) { return varies(each.second, visited); });
    });
  }

  void collect(const Expr& expr, Which which, bool counts, std::set<std::size_t>& found) {
    if (ir::is_float(expr.type())) return;
    if (const auto* scalar = expr.as<ir::Var>()) {
      if (counts && scalar->symbol->role == ir::Role::Parameter)
        found.insert(position_of(kernel_, scalar->symbol));
    } else if (const auto* element = expr.as<ir::Load>()) {
      if (!seen_.emplace(element->buffer.get(), counts).second) return;
      const auto [begin, end] = values_.equal_range(element->buffer.get());
      for (auto entry = begin; entry != end; ++entry) collect(entry->second, which, counts, found);
    } else if (which != Which::Growing || grows_with_operands(expr)) {
      const std::vector<Expr>& parts = ir::children(expr);
      for (std::size_t i = 0; i < parts.size(); ++i) {
        std::set<const ir::Symbol*> visited;
        const bool is_scaled = ir::as_op(expr, OpKind::Mul) != nullptr &&
                               (which != Which::Stepping || varies(parts[1 - i], visited));
        collect(parts[i], which, counts || is_scaled, found);
      }
    }
  }

  const ir::Kernel& kernel_;
  std::multimap<const ir::Symbol*, Expr> values_;
  std::set<std::pair<const ir::Symbol*, bool>> seen_;
};

/// Null unless it is a parameter, perhaps widened.
ir::Sym bare_parameter(const Expr& expr) {
  if (const auto* scalar = expr.as<ir::Var>())
    return ir::is_float(expr.type()) ? nullptr : scalar->symbol;
  const ir::Op* conversion = ir::as_op(expr, OpKind::Cast);
  if (conversion == nullptr || !ir::is_integer(expr.type()) ||
      ir::is_float(conversion->operands[0].type()))
    return nullptr;
  const bool keeps_value =
      expr.type() == Type::Index || ir::interval(conversion->operands[0]).fits(expr.type());
  return keeps_value ? bare_parameter(conversion->operands[0]) : nullptr;
}

/// Narrows the ranges by a comparison of a parameter with a constant. Returns a parameter that is
/// said to equal something else.
ir::Sym learn(const Expr& fact, Pair& pair) {
  const auto* test = fact.as<ir::Op>();
  if (test == nullptr || !ir::is_comparison(test->kind) || test->kind == OpKind::Ne) return nullptr;
  for (const std::size_t side : {0U, 1U}) {
    const ir::Sym parameter = bare_parameter(test->operands[side]);
    const Expr& other = test->operands[1 - side];
    if (!parameter) continue;
    if (other.as<ir::Int>() == nullptr) {
      if (test->kind == OpKind::Eq && pair.uses[position_of(pair.first, parameter)] == Use::Stride)
        return parameter;
      continue;
    }
    const Wide bound = ir::literal(other).integer;
    const Wide margin = test->kind == OpKind::Lt || test->kind == OpKind::Gt ? 1 : 0;
    const bool is_below = (test->kind == OpKind::Lt || test->kind == OpKind::Le) == (side == 0);
    ir::Interval& range = pair.ranges[position_of(pair.first, parameter)];
    if (is_below || test->kind == OpKind::Eq) range.high = std::min(range.high, bound - margin);
    if (!is_below || test->kind == OpKind::Eq) range.low = std::max(range.low, bound + margin);
  }
  return nullptr;
}

using Parameters = std::set<std::size_t>;

/// The parameters that the subscripts of one array are computed from.
struct Subscripts {
  Parameters all;
  Parameters scaled;
  std::vector<Parameters> stepping;  ///< Of each access.
};

/// Proofs take addresses that differ by multiples of strides to be different elements. In a written
/// array that is fair only to the distances between rows, and not to an offset such as `2 * d` or
/// the number of a row: one access must step by all of them.
void demote_offsets(Pair& pair, const Subscripts& written) {
  Parameters rows;
  for (Parameters steps : written.stepping) {
    std::erase_if(steps, [&](std::size_t p) { return pair.uses[p] != Use::Stride; });
    if (steps.size() > rows.size()) rows = std::move(steps);
  }
  const bool are_nested = std::ranges::all_of(written.stepping, [&](const Parameters& steps) {
    return std::ranges::all_of(
        steps, [&](std::size_t p) { return pair.uses[p] != Use::Stride || rows.contains(p); });
  });
  for (const std::size_t p : written.all) {
    if (!are_nested || !rows.contains(p)) pair.uses[p] = Use::Size;
  }
}

/// Gives the parameters with which some bound or subscript grows.
Parameters classify(Pair& pair) {
  using Which = Sources::Which;
  Parameters bounds;
  Parameters growing;
  std::vector<Subscripts> arrays(pair.size());
  for (const ir::Kernel* kernel : {&pair.first, &pair.second}) {
    Sources sources(*kernel);
    const auto add = [&](const Expr& expr, Parameters& into) {
      into.merge(sources.of(expr));
      growing.merge(sources.of(expr, Which::Growing));
    };
    ir::walk(kernel->body, [&](const ir::Stmt& stmt) {
      const auto* alloc = ir::as<ir::Alloc>(stmt);
      if (alloc == nullptr && ir::as<ir::For>(stmt) == nullptr) return;
      for (const Expr& bound : alloc != nullptr ? alloc->buffer->shape : ir::expressions(stmt))
        add(bound, bounds);
    });
    for (const Access& access : accesses(kernel->body)) {
      if (access.buffer->role != ir::Role::Array) continue;
      const std::size_t array = position_of(*kernel, access.buffer);
      pair.is_written[array] = pair.is_written[array] || access.is_write;
      Parameters& steps = arrays[array].stepping.emplace_back();
      for (const Expr& index : access.index) {
        add(index, arrays[array].all);
        arrays[array].scaled.merge(sources.of(index, Which::Scaled));
        steps.merge(sources.of(index, Which::Stepping));
      }
      for (std::size_t d = 1; d < access.buffer->written_rank; ++d)
        add(access.buffer->shape[d], bounds);
    }
  }
  for (const Subscripts& array : arrays) {
    for (const std::size_t p : array.all) pair.uses[p] = Use::Size;
  }
  for (const Subscripts& array : arrays) {
    for (const std::size_t p : array.scaled) pair.uses[p] = Use::Stride;
  }
  for (const std::size_t p : bounds) pair.uses[p] = Use::Size;
  for (const ir::Fact& fact : pair.first.declared) {
    for (const Expr& part : ir::conjuncts(fact.condition)) {
      if (const ir::Sym tied = learn(part, pair))
        pair.uses[position_of(pair.first, tied)] = Use::Size;
    }
  }
  for (std::size_t array = 0; array < pair.size(); ++array) {
    if (pair.is_written[array]) demote_offsets(pair, arrays[array]);
  }
  for (std::size_t array = 0; array < pair.size(); ++array) {
    std::ranges::copy_if(arrays[array].all, std::back_inserter(pair.strides[array]),
                         [&](std::size_t p) { return pair.uses[p] == Use::Stride; });
  }
  return growing;
}

}  // namespace

std::size_t position_of(const ir::Kernel& kernel, const ir::Sym& symbol) {
  return static_cast<std::size_t>(std::ranges::find(kernel.parameters, symbol) -
                                  kernel.parameters.begin());
}

Pair::Pair(ir::Kernel reference, ir::Kernel replacement)
    : first(std::move(reference)), second(std::move(replacement)) {
  require_one_signature(first, second);
  const ir::Kernel before = first;
  share_facts(second, first);
  share_facts(before, second);
  for (const ir::Sym& each : first.parameters) {
    uses.push_back(each->role == ir::Role::Array ? Use::Array : Use::Value);
    ranges.push_back(Width::of(each->type).range());
  }
  is_written.resize(size());
  strides.resize(size());
  const Parameters growing = classify(*this);
  for (std::size_t p = 0; p < size(); ++p) {
    const Wide limit = Wide{1} << kSizeBits;
    if (uses[p] == Use::Size && growing.contains(p) &&
        (ranges[p].low < -limit || ranges[p].high > limit)) {
      ranges[p] = {std::max(ranges[p].low, -limit), std::min(ranges[p].high, limit)};
      limited.push_back(p);
    }
    if (ranges[p].low > ranges[p].high)
      fail(Problem::BadInput, fmt::format("the facts leave no value for '{}'", parameter(p).name),
           parameter(p).where);
  }
}

std::vector<std::pair<std::size_t, std::size_t>> Pair::overlaps() const {
  std::vector<std::pair<std::size_t, std::size_t>> found;
  // Intrinsics may reach any memory, but a caller of plain code has to mind the types.
  const auto may_meet = [](const ir::Kernel& kernel, std::size_t a, std::size_t b) {
    return kernel.may_overlap(kernel.parameters[a], kernel.parameters[b]);
  };
  for (std::size_t b = 0; b < size(); ++b) {
    for (std::size_t a = 0; a < b; ++a) {
      if ((is_written[a] || is_written[b]) && may_meet(first, a, b) && may_meet(second, a, b))
        found.emplace_back(a, b);
    }
  }
  return found;
}

bool Pair::fit_in_place(std::size_t a, std::size_t b) const {
  if (parameter(a).type != parameter(b).type) return false;
  return strides[a] == strides[b] ||
         (strides[a].size() == 1 && strides[b].size() == 1 &&
          parameter(strides[a][0]).type == parameter(strides[b][0]).type);
}

std::vector<Placement> Pair::placements() const {
  Placement apart(size());
  std::iota(apart.begin(), apart.end(), 0);
  std::vector<Placement> all = {apart};
  const auto join = [](Placement& placement, std::size_t a, std::size_t b) {
    const std::size_t kept = std::min(placement[a], placement[b]);
    const std::size_t gone = std::max(placement[a], placement[b]);
    std::ranges::replace(placement, gone, kept);
  };
  const auto possible = overlaps();
  const auto is_legal = [&](const Placement& placement) {
    for (std::size_t b = 0; b < size(); ++b) {
      for (std::size_t a = 0; a < b; ++a) {
        if (uses[a] == Use::Array && placement[a] == placement[b] &&
            (is_written[a] || is_written[b]) && std::ranges::count(possible, std::pair(a, b)) == 0)
          return false;
      }
    }
    return true;
  };
  for (std::size_t next = 0; next < all.size(); ++next) {
    for (const auto& [a, b] : possible) {
      if (!fit_in_place(a, b)) continue;
      Placement placement = all[next];
      join(placement, a, b);
      if (strides[a].size() == 1) join(placement, strides[a][0], strides[b][0]);
      if (is_legal(placement) && std::ranges::count(all, placement) == 0) all.push_back(placement);
    }
    if (all.size() > kMostPlacements) {
      throw Failure({.problem = Problem::Undecided,
                     .message = "there are too many ways in which the arrays could be the same",
                     .where = first.where,
                     .help = "declare them apart with restrict or --disjoint"});
    }
  }
  return all;
}

}  // namespace lw::checker::equiv
