#include "runner/bytecode.h"

#include <map>

#include "ir/target.h"
#include "runner/extents.h"
#include "support/diagnostic.h"
#include "support/overloaded.h"

namespace lw::runner {
namespace {

class Translator {
 public:
  Bytecode translate(const ir::Kernel& kernel) {
    for (const ir::Sym& parameter : kernel.parameters) {
      slots_[parameter] = variable({});
      code_.buffers.push_back(parameter);
    }
    code_.steps = steps(kernel.body);
    return std::move(code_);
  }

 private:
  std::size_t variable(const Scalar& initial) {
    code_.variables.push_back(initial);
    return code_.variables.size() - 1;
  }

  Term term(const ir::Expr& expr) {
    Term result{.type = expr.type()};
    std::visit(Overloaded{
                   [&](const ir::Int&) { result.slot = variable(literal(expr)); },
                   [&](const ir::Real&) { result.slot = variable(literal(expr)); },
                   [&](const ir::Unspecified&) { result.slot = variable({}); },
                   [&](const ir::Var& var) { result.slot = slots_.at(var.symbol); },
                   [&](const ir::Load& load) {
                     result.form = Term::Form::Load;
                     result.slot = slots_.at(load.buffer);
                     result.operands = terms({flat_offset(load.buffer, load.index)});
                   },
                   [&](const ir::Op& op) {
                     result.form = Term::Form::Operation;
                     result.kind = op.kind;
                     result.operands = terms(op.operands);
                   },
               },
               expr->node);
    // Most subscripts widen a parameter, which changes no value.
    const bool widens = expr.type() == ir::Type::Index &&
                        ir::as_op(expr, ir::OpKind::Cast) != nullptr &&
                        !ir::is_float(result.operands[0].type);
    return widens ? std::move(result.operands[0]) : std::move(result);
  }

  std::vector<Term> terms(const std::vector<ir::Expr>& exprs) {
    std::vector<Term> all;
    all.reserve(exprs.size());
    for (const ir::Expr& expr : exprs) all.push_back(term(expr));
    return all;
  }

  Step step(const ir::Stmt& stmt) {
    using enum Step::Form;
    return std::visit(
        Overloaded{
            [&](const ir::For& loop) {
              const std::size_t slot = slots_[loop.counter] = variable({});
              return Step{For, slot, terms({loop.lower, loop.upper}), steps(loop.body)};
            },
            [&](const ir::If& branch) {
              return Step{If, 0, terms({branch.condition}), steps(branch.then),
                          steps(branch.otherwise)};
            },
            [&](const ir::Assign& assign) {
              return Step{Assign, slots_.at(assign.buffer),
                          terms({flat_offset(assign.buffer, assign.index), assign.value})};
            },
            [&](const ir::Alloc& alloc) {
              const std::size_t slot = slots_[alloc.buffer] = code_.buffers.size();
              code_.buffers.push_back(alloc.buffer);
              return Step{Alloc, slot, terms(alloc.buffer->shape)};
            },
            [&](const ir::Call&) {
              return Step{If, 0, terms({ir::boolean(true)}), steps(ir::meaning(stmt))};
            },
            [&](const ir::Return& result) {
              return Step{Return, 0, result.value ? terms({result.value}) : terms({})};
            },
            [&](const ir::Opaque&) -> Step {
              fail(Problem::Internal, "an opaque statement cannot be run", stmt->origin.where);
            },
        },
        stmt->node);
  }

  std::vector<Step> steps(const ir::Block& block) {
    std::vector<Step> all;
    for (const ir::Stmt& stmt : block) all.push_back(step(stmt));
    return all;
  }

  Bytecode code_;
  std::map<ir::Sym, std::size_t> slots_;
};

}  // namespace

Bytecode to_bytecode(const ir::Kernel& kernel) { return Translator().translate(kernel); }

}  // namespace lw::runner
