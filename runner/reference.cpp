#include "runner/reference.h"

#include <algorithm>
#include <cmath>

#include "runner/tracked.h"

namespace lw::runner {
namespace {

using ir::OpKind;
using ir::Type;
using ir::Wide;

constexpr std::int64_t kMostElements = 1 << 23;
constexpr std::int64_t kMostIterations = 1 << 27;

/// Holds `reals` or `integers`, according to its type.
struct Buffer {
  Extent stored;
  std::vector<Tracked> reals;
  std::vector<Wide> integers;
  std::vector<bool> initialized;  ///< Only of a local.
  Extent touched;
  std::optional<Extent> declared;
  bool is_local = false;
};

/// Once `rejected_` is set, values are arbitrary and the run winds down.
class Machine {
 public:
  Machine(const Bytecode& code, const std::vector<Contents>& contents, bool tracks,
          float factor_unit)
      : code_(code),
        contents_(contents),
        tracks_(tracks),
        factor_unit_(factor_unit),
        variables_(code.variables),
        buffers_(code.buffers.size()) {}

  std::optional<Reference> run(const ir::Kernel& kernel, const Arguments& arguments) {
    const Scope scope(kernel, arguments);
    for (std::size_t p = 0; p < arguments.size(); ++p) {
      const ir::Sym& parameter = kernel.parameters[p];
      variables_[p] = as_scalar(arguments[p], parameter->type);
      if (parameter->role != ir::Role::Array) continue;
      buffers_[p].declared = declared_extent(parameter, scope);
      if (buffers_[p].declared) store(p, *buffers_[p].declared);
    }
    execute(code_.steps);
    if (rejected_) return std::nullopt;

    Reference reference{.result = {result_.precise, result_.bound()},
                        .did_work = iterations_ > 0 || kernel.result.has_value()};
    for (std::size_t p = 0; p < arguments.size(); ++p) {
      const Buffer& buffer = buffers_[p];
      if (buffer.touched.size() > 0 && contents_[p].is_impossible()) return std::nullopt;
      reference.did_work = reference.did_work || buffer.touched.size() > 0;
      reference.extents.push_back(buffer.declared.value_or(buffer.touched));
      reference.tolerances.push_back(tolerances(p, reference.extents.back()));
    }
    return reference;
  }

 private:
  std::vector<Tolerance> tolerances(std::size_t slot, const Extent& extent) const {
    const Buffer& buffer = buffers_[slot];
    std::vector<Tolerance> all;
    if (!tracks_ || buffer.reals.empty() || code_.buffers[slot]->read_only) return all;
    for (std::int64_t offset = extent.first; offset < extent.end; ++offset) {
      const Tracked& value = buffer.reals[offset - buffer.stored.first];
      all.push_back({value.precise, value.bound()});
    }
    return all;
  }

  Wide reject() {
    rejected_ = true;
    return 0;
  }

  bool reserve(Buffer& buffer, const Extent& extent) {
    elements_ += extent.size() - buffer.stored.size();
    if (elements_ > kMostElements) reject();
    return !rejected_;
  }

  /// Widens an array's storage to `extent`, filling what is new from its contents.
  void store(std::size_t slot, const Extent& extent) {
    Buffer& buffer = buffers_[slot];
    if (!reserve(buffer, extent)) return;
    const auto refill = [&]<class T>(std::vector<T>& cells, const auto& from_scalar) {
      std::vector<T> wider;
      wider.reserve(extent.size());
      for (std::int64_t offset = extent.first; offset < extent.end; ++offset) {
        wider.push_back(buffer.stored.holds(offset) ? cells[offset - buffer.stored.first]
                                                    : from_scalar(contents_[slot].at(offset)));
      }
      cells = std::move(wider);
    };
    if (ir::is_float(code_.buffers[slot]->type)) {
      refill(buffer.reals, [](const Scalar& value) { return Tracked::given(value.real); });
    } else {
      refill(buffer.integers, [](const Scalar& value) { return value.integer; });
    }
    buffer.stored = extent;
  }

  void grow(std::size_t slot, std::int64_t offset) {
    const Buffer& buffer = buffers_[slot];
    if (buffer.is_local || buffer.declared || std::abs(offset) > 2 * kMostElements) {
      reject();
      return;
    }
    const std::int64_t spare = buffer.stored.size() / 2 + 16;
    store(slot,
          buffer.stored.joined(offset < buffer.stored.first ? Extent{offset - spare, offset + 1}
                                                            : Extent{offset, offset + spare}));
  }

  /// The element's place in the buffer's storage, unless the input is rejected.
  std::size_t locate(std::size_t slot, const Term& where) {
    const auto offset = static_cast<std::int64_t>(integer(where));
    Buffer& buffer = buffers_[slot];
    if (!buffer.touched.holds(offset)) {
      if (!buffer.stored.holds(offset)) grow(slot, offset);
      if (rejected_) return 0;
      buffer.touched = buffer.touched.joined({offset, offset + 1});
    }
    return offset - buffer.stored.first;
  }

  template <class T>
  T load(const Term& term, std::vector<T> Buffer::* cells) {
    const std::size_t place = locate(term.slot, term.operands[0]);
    const Buffer& buffer = buffers_[term.slot];
    if (!rejected_ && buffer.is_local && !buffer.initialized[place]) reject();
    return rejected_ ? T{} : (buffer.*cells)[place];
  }

  template <class T>
  void assign(const Step& step, std::vector<T> Buffer::* cells, const T& value) {
    const std::size_t place = locate(step.slot, step.terms[0]);
    if (rejected_) return;
    Buffer& buffer = buffers_[step.slot];
    (buffer.*cells)[place] = value;
    if (buffer.is_local) buffer.initialized[place] = true;
  }

  void allocate(const Step& step) {
    Wide count = 1;
    for (const Term& length : step.terms) {
      count = std::min<Wide>(count * integer(length), kMostElements + 1);
      if (count < 0) count = reject();
    }
    Buffer& buffer = buffers_[step.slot];
    const Extent extent{0, static_cast<std::int64_t>(count)};
    if (!reserve(buffer, extent)) return;
    buffer.is_local = true;
    buffer.stored = buffer.touched = extent;
    buffer.initialized.assign(extent.end, false);
    if (ir::is_float(code_.buffers[step.slot]->type)) {
      buffer.reals.resize(extent.end);
    } else {
      buffer.integers.resize(extent.end);
    }
  }

  Wide integer(const Term& term) {
    if (term.form == Term::Form::Variable) return variables_[term.slot].integer;
    return term.form == Term::Form::Load ? load(term, &Buffer::integers) : integer_result(term);
  }

  Wide integer_result(const Term& term) {
    const Term* x = term.operands.data();
    if (ir::is_float(x[0].type)) return integer_from_reals(term);
    const Wide a = integer(x[0]);
    switch (term.kind) {
      case OpKind::And: return a != 0 ? integer(x[1]) : 0;
      case OpKind::Or: return a != 0 ? 1 : integer(x[1]);
      case OpKind::Select: return integer(x[a != 0 ? 1 : 2]);
      case OpKind::Cast:
      case OpKind::Narrow: return convert({a}, x[0].type, term.type).value_or(Scalar{}).integer;
      default: break;
    }
    const Wide b = term.operands.size() > 1 ? integer(x[1]) : 0;
    // Most of a run goes on subscripts.
    if (term.type == Type::Index && (term.kind == OpKind::Add || term.kind == OpKind::Mul) &&
        a == static_cast<std::int32_t>(a) && b == static_cast<std::int32_t>(b)) {
      return term.kind == OpKind::Add ? a + b : a * b;
    }
    if (term.type == Type::Bool && ir::is_comparison(term.kind)) return compare(term.kind, a, b);
    const std::optional<Wide> result = integer_operation(term.kind, term.type, a, b);
    return result ? *result : reject();
  }

  /// False where the two versions may rightly differ: in rounding, or in a NaN that they compute.
  static bool has_fixed_bits(const Term& term, const Tracked& value) {
    return value.bound() == 0 && (!std::isnan(value.rounded) || term.form != Term::Form::Operation);
  }

  /// A comparison or a conversion: the places where a rounding error could become a large one.
  Wide integer_from_reals(const Term& term) {
    const Tracked a = real(term.operands[0]);
    if (term.kind == OpKind::Bitcast) {
      if (!has_fixed_bits(term.operands[0], a)) return reject();
      return ir::from_bits(ir::to_bits({.real = a.rounded}, term.operands[0].type), term.type)
          .integer;
    }
    if (ir::is_comparison(term.kind)) {
      const Tracked b = real(term.operands[1]);
      return is_clear_cut(a, b) ? compare(term.kind, a.rounded, b.rounded) : reject();
    }
    const double nearest_step = term.type == Type::Bool ? 0 : std::round(a.rounded);
    const auto result = convert({.real = a.rounded}, term.operands[0].type, term.type);
    return result && is_clear_cut(a, Tracked::given(nearest_step)) ? result->integer : reject();
  }

  Tracked real(const Term& term) {
    if (term.form == Term::Form::Variable) return Tracked::given(variables_[term.slot].real);
    if (term.form == Term::Form::Load) return load(term, &Buffer::reals);
    const Term* x = term.operands.data();
    if (term.kind == OpKind::Select) return real(x[integer(x[0]) != 0 ? 1 : 2]);
    if (term.kind == OpKind::Bitcast) {
      return Tracked::given(
          ir::from_bits(static_cast<std::int64_t>(integer(x[0])), term.type).real);
    }
    if (!ir::is_float(x[0].type)) {
      return Tracked::given(convert({integer(x[0])}, x[0].type, term.type).value_or(Scalar{}).real);
    }
    const Tracked a = real(x[0]);
    const Tracked b = term.operands.size() > 1 ? real(x[1]) : a;
    const Tracked c = term.operands.size() > 2 ? real(x[2]) : a;
    // C leaves open which of two zeros is the lesser.
    if ((term.kind == OpKind::Fmin || term.kind == OpKind::Fmax) && a.rounded == b.rounded &&
        std::signbit(a.rounded) != std::signbit(b.rounded)) {
      reject();
    }
    if (term.kind == OpKind::Copysign && std::isnan(b.rounded) && !has_fixed_bits(x[1], b))
      reject();
    if (factor_unit_ != 0 && term.type == Type::F32 &&
        (term.kind == OpKind::Mul || term.kind == OpKind::Fma))
      return tracked_operation(term.kind, term.type, shortened(a, factor_unit_),
                               shortened(b, factor_unit_), c);
    if (tracks_) return tracked_operation(term.kind, term.type, a, b, c);
    if (term.kind == OpKind::Cast) return {.rounded = as_scalar(a.rounded, term.type).real};
    return {.rounded = real_operation(term.kind, term.type, a.rounded, b.rounded, c.rounded)};
  }

  void loop(const Step& step) {
    const Wide upper = integer(step.terms[1]);
    for (Wide counter = integer(step.terms[0]); counter < upper && !rejected_; ++counter) {
      if (++iterations_ > kMostIterations) reject();
      variables_[step.slot].integer = counter;
      execute(step.body);
    }
  }

  void execute(const std::vector<Step>& steps) {
    for (const Step& step : steps) {
      switch (step.form) {
        case Step::Form::For: loop(step); break;
        case Step::Form::If:
          execute(integer(step.terms[0]) != 0 ? step.body : step.otherwise);
          break;
        case Step::Form::Alloc: allocate(step); break;
        case Step::Form::Assign:
          if (ir::is_float(step.terms[1].type)) {
            assign(step, &Buffer::reals, real(step.terms[1]));
          } else {
            assign(step, &Buffer::integers, integer(step.terms[1]));
          }
          break;
        case Step::Form::Return:
          for (const Term& value : step.terms) {
            if (ir::is_float(value.type)) {
              result_ = real(value);
            } else {
              integer(value);
            }
          }
          break;
      }
    }
  }

  const Bytecode& code_;
  const std::vector<Contents>& contents_;
  bool tracks_;
  float factor_unit_;
  std::vector<Scalar> variables_;
  std::vector<Buffer> buffers_;
  Tracked result_;
  std::int64_t elements_ = 0;
  std::int64_t iterations_ = 0;
  bool rejected_ = false;
};

}  // namespace

std::optional<Reference> run_reference(const ir::Kernel& kernel, const Bytecode& code,
                                       const Arguments& arguments,
                                       const std::vector<Contents>& contents,
                                       bool rounding_may_change, float factor_unit) {
  return Machine(code, contents, rounding_may_change, factor_unit).run(kernel, arguments);
}

}  // namespace lw::runner
