// Normal forms, by which terms are compared.
#pragma once

#include <map>
#include <memory>

#include "checker/unrolled/terms.h"

namespace lw::checker::unrolled {

/// Equal forms mean equal values, up to what the kernel's `reassociate` and `contract` permit.
class Forms {
 public:
  /// For a float, a negative form is the negation of the positive one.
  using Form = std::int64_t;

  explicit Forms(Terms& terms);

  /// Of two terms of one type.
  bool equal(Term a, Term b);
  /// Shared by the nodes that trap on the same values.
  Form of_trap(Term node);
  /// Those of the products that these terms add without rounding them.
  std::vector<Form> fused_products(const std::vector<Term>& values);

 private:
  using Key = std::vector<std::int64_t>;
  /// The coefficient of each form, modulo a power of two. The constant is that of form 0.
  using Residue = std::map<Form, std::uint64_t>;

  Form named(const Key& key);
  Form stored(Term term);
  Form of(Term term);
  Form of_operation(Term term);
  Form of_float(Term term);
  Form of_sum(Term term);
  Form of_product(Term term);
  Form of_residue(Term term, int bits);
  /// False, with nothing added, unless those bits come from other terms.
  bool add_fields(Term term, int bits, std::uint64_t scale, Residue& residue);
  void add_residue(Term term, int bits, std::uint64_t scale, Residue& residue);
  void add_summands(Term term, Form sign, std::vector<Form>& summands, bool& has_zero);
  void add_operands(Term term, ir::OpKind op, std::vector<Form>& operands);
  void spend();

  Terms& terms_;
  bool may_regroup_;
  bool may_fuse_;
  /// Whether shifts and masks count as moving bits, not as arithmetic. Each proves other things.
  bool traces_bits_ = false;
  std::unique_ptr<Forms> by_bits_;
  std::size_t work_ = 0;
  std::map<Key, Form> names_;
  std::unordered_map<Term, Form> forms_;
};

/// Whether each value of this local is a sum that started from +0. Regrouping can add any further
/// +0 to that one, which changes nothing.
bool starts_from_zero(const ir::Kernel& kernel, const ir::Sym& local);

}  // namespace lw::checker::unrolled
