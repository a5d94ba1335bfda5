#include "backends/atomic.h"

#include "checker/update.h"
#include "ir/print.h"

namespace lw::backends {

std::string begin_atomic(Printer& printer, const ir::Assign& assign) {
  const std::optional<checker::Update> update = checker::as_update(assign);
  // What a later step has made into something else is proved not to need the directive.
  if (!update || update->operation.kind == ir::OpKind::Fma)
    return printer.expressions.assignment(assign);

  // OpenMP has atomic minima and maxima only from version 5.1.
  const ir::OpKind kind = update->operation.kind;
  const bool needs_lock = kind == ir::OpKind::Min || kind == ir::OpKind::Max ||
                          kind == ir::OpKind::Fmin || kind == ir::OpKind::Fmax;
  printer.out.add("#ifdef _OPENMP");
  printer.out.add("#pragma omp {}", needs_lock ? "critical(lw_update)" : "atomic");
  printer.out.add("#endif");
  if (needs_lock) return printer.expressions.assignment(assign);
  const ir::Expr& operand = update->operation.operands[1 - update->position];
  // C would multiply two of these as `int`, which can overflow.
  const ir::Type type = operand.type() == ir::Type::U16 ? ir::Type::U32 : operand.type();
  const Code code = printer.dialect.convert(type, printer.expressions.print(operand));
  return fmt::format("{}= {}", ir::spelling(kind), code.text);
}

}  // namespace lw::backends
