#include "checker/equiv/circuit.h"

#include <algorithm>
#include <bit>

#include "ir/math_function.h"
#include "ir/scalar.h"

namespace lw::checker::equiv {
namespace {

Wide polynomial_value(const Node& node, const Wide* factor) {
  if (!node.is_float()) {
    std::uint64_t sum = 0;
    for (auto [product, degree] : node.products) {
      while (degree-- > 0) product *= static_cast<std::uint64_t>(*factor++);
      sum += product;
    }
    return node.width.wrapped(sum);
  }
  double sum = -0.0;
  for (auto [coefficient, degree] : node.products) {
    auto product = std::bit_cast<double>(coefficient);
    while (degree-- > 0)
      product = ir::rounded(product * real_value(*factor++, node.type), node.type);
    sum = ir::rounded(sum + product, node.type);
  }
  return real_bits(sum, node.type);
}

Wide converted(const Node& node, Wide value) {
  const Term from = node.operands[0];
  const ir::Scalar source{value, from->is_float() ? real_value(value, from->type) : 0};
  if (node.is_float())
    return real_bits(ir::convert(source, from->type, node.type)->real, node.type);
  if (!(std::abs(source.real) < 0x1p64)) return 0;
  const auto whole = static_cast<Wide>(source.real);
  return node.width.wrapped(whole) == whole ? whole : 0;
}

Wide real_result(const Node& node, const Wide* x) {
  const Type type = node.operands[0]->type;
  const std::size_t count = node.operands.size();
  const auto at = [&](std::size_t i) { return i < count ? real_value(x[i], type) : 0; };
  const Wide sign = Wide{1} << (8 * ir::bytes(type) - 1);
  if (ir::is_comparison(node.kind)) return ir::compare(node.kind, at(0), at(1)) ? 1 : 0;
  if (node.kind == OpKind::Neg) return x[0] ^ sign;
  if (node.kind == OpKind::Abs) return x[0] & ~sign;
  if (node.kind != OpKind::Min && node.kind != OpKind::Max)
    return real_bits(ir::real_operation(node.kind, type, at(0), at(1), at(2)), type);
  std::size_t best = 0;
  for (std::size_t i = 1; i < count; ++i) {
    if (node.kind == OpKind::Min ? at(i) < at(best) : at(best) < at(i)) best = i;
  }
  return x[best];
}

}  // namespace

Wide evaluate(const Node& node, const Wide* x) {
  if (node.form == Form::Constant) return node.value;
  if (node.form == Form::Polynomial) return polynomial_value(node, x);
  if (node.form == Form::Overflow) {
    const Wide exact = node.kind == OpKind::Mul
                           ? x[0] * x[1]
                           : (node.kind == OpKind::Add ? x[0] + x[1] : x[0] - x[1]);
    return node.width.wrapped(exact) != exact ? 1 : 0;
  }
  if (node.kind == OpKind::Select) return x[0] != 0 ? x[1] : x[2];
  if (node.kind == OpKind::Bitcast) return x[0];
  if (node.kind == OpKind::Cast) return converted(node, x[0]);
  if (node.operands[0]->is_float()) return real_result(node, x);
  switch (node.kind) {
    case OpKind::Not: return x[0] == 0 ? 1 : 0;
    case OpKind::And:
    case OpKind::BitAnd: return x[0] & x[1];
    case OpKind::BitOr: return x[0] | x[1];
    case OpKind::BitXor: return x[0] ^ x[1];
    case OpKind::Div: return x[1] == 0 ? 0 : x[0] / x[1];
    case OpKind::Rem: return x[1] == 0 ? 0 : x[0] % x[1];
    case OpKind::Min: return *std::min_element(x, x + node.operands.size());
    case OpKind::Max: return *std::max_element(x, x + node.operands.size());
    case OpKind::Abs: return x[0] < 0 ? -x[0] : x[0];
    case OpKind::Shl: return node.width.wrapped(static_cast<std::uint64_t>(x[0]) << (x[1] & 63));
    case OpKind::Shr: return x[0] >> (x[1] & 127);
    default: return ir::compare(node.kind, x[0], x[1]) ? 1 : 0;
  }
}

Wide plainest(Term input) {
  return input->is_float() ? 0 : std::clamp<Wide>(0, input->range.low, input->range.high);
}

Circuit::Circuit(const std::vector<Term>& roots, const TermSet& cuts) {
  std::unordered_map<Term, std::uint32_t> positions;
  const auto visit = [&](const auto& self, Term term) -> void {
    if (positions.contains(term)) return;
    const bool is_input = term->is_leaf() || cuts.contains(term);
    if (is_input) {
      inputs_.push_back(term);
    } else {
      for (const Term operand : term->operands) self(self, operand);
      for (const Term operand : term->operands) wires_.push_back(positions.at(operand));
    }
    positions.emplace(term, nodes_.size());
    nodes_.push_back(term);
    is_input_.push_back(is_input);
  };
  for (const Term root : roots) visit(visit, root);
}

bool Circuit::is_exact() const {
  for (std::size_t i = 0; i < nodes_.size(); ++i) {
    if (!is_input_[i] && nodes_[i]->form == Form::Operation && ir::is_inexact(nodes_[i]->kind))
      return false;
  }
  return true;
}

std::string Circuit::shape() const {
  std::string bytes;
  const auto put = [&](auto word) {
    bytes.append(reinterpret_cast<const char*>(&word), sizeof word);
  };
  for (std::size_t i = 0; i < nodes_.size(); ++i) {
    const Node& node = *nodes_[i];
    put(is_input_[i] ? Form::Unknown : node.form);
    put(node.type);
    put(node.is_special);
    put(node.is_inherited);
    put(node.range.low);
    put(node.range.high);
    if (is_input_[i]) {
      put(node.is_leaf());
      continue;
    }
    put(node.kind);
    put(node.width.is_signed ? -node.width.bits : node.width.bits);
    put(node.value);
    put(node.operands.size());
    put(node.products.size());
    for (const auto& [coefficient, degree] : node.products) {
      put(coefficient);
      put(degree);
    }
  }
  for (const std::uint32_t wire : wires_) put(wire);
  return bytes;
}

Wide Circuit::run(const std::vector<Wide>& inputs) {
  values_.resize(nodes_.size());
  auto input = inputs.begin();
  auto wire = wires_.begin();
  for (std::size_t i = 0; i < nodes_.size(); ++i) {
    if (is_input_[i]) {
      values_[i] = *input++;
      continue;
    }
    const std::size_t count = nodes_[i]->operands.size();
    if (operands_.size() < count) operands_.resize(count);
    for (std::size_t k = 0; k < count; ++k) operands_[k] = values_[*wire++];
    values_[i] = evaluate(*nodes_[i], operands_.data());
  }
  return values_.back();
}

}  // namespace lw::checker::equiv
