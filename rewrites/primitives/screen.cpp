#include <algorithm>

#include "rewrites/loops.h"
#include "rewrites/primitives/all.h"
#include "rewrites/rewrite.h"

namespace lw::rewrites {
namespace {

using ir::Expr;

/// Whether it is defined whatever the `changing` buffers hold, and reads the same elements.
bool is_defined_regardless(const Expr& expr, const std::vector<ir::Sym>& changing) {
  const auto is_changing = [&](const ir::Sym& buffer) { return ir::mentions(expr, buffer); };
  if (std::ranges::none_of(changing, is_changing)) return true;
  if (const auto* element = expr.as<ir::Load>()) return element->index.empty();
  const ir::Op& operation = *expr.as<ir::Op>();
  const bool is_harmless = ir::is_comparison(operation.kind) || ir::is_float(expr.type());
  return is_harmless && !ir::is_lazy(expr) &&
         std::ranges::all_of(operation.operands, [&](const Expr& operand) {
           return is_defined_regardless(operand, changing);
         });
}

List screen(Rewrite& rw, const Arguments& args) {
  const ir::Site site = rw.site(args["loop"]);
  const ir::Stmt& stmt = site.stmt();
  const ir::For& loop = loop_of(stmt);
  rw.intend("screen " + quoted(stmt));
  const auto* branch = loop.body.size() == 1 ? ir::as<ir::If>(loop.body[0]) : nullptr;
  if (branch == nullptr || !branch->otherwise.empty() || loop.level != ir::Level::Serial ||
      loop.pragma)
    rw.unsupported("it must be a serial loop that holds only an 'if' without an 'else'", stmt);
  if (!is_defined_regardless(branch->condition, ir::written_buffers(loop.body))) {
    rw.unsupported(
        "the condition may use what the loop writes only as scalars, in comparisons and "
        "floating-point arithmetic",
        loop.body[0]);
  }

  // If the condition never holds of the values on entry, they stay, and the loop does nothing.
  const ir::Sym hits = ir::make_symbol({.name = args.text("name", "hits"),
                                        .role = ir::Role::Local,
                                        .type = ir::Type::I32,
                                        .where = stmt->origin.where,
                                        .is_scratch = true});
  const Expr so_far = ir::load(hits, {});
  const Expr zero = ir::integer(ir::Type::I32, 0);
  const Expr hit = ir::select(branch->condition, ir::integer(ir::Type::I32, 1), zero);
  const ir::Stmt note =
      rw.make(ir::Assign{hits, {}, ir::op(ir::OpKind::BitOr, {so_far, hit})}, stmt);
  const ir::Stmt search = plain_copy(rw, ir::with_body(stmt, {note}));
  rw.replace(site, {rw.make(ir::Alloc{hits}, stmt), rw.make(ir::Assign{hits, {}, zero}, stmt),
                    search, rw.make(ir::If{ir::ne(so_far, zero), {stmt}}, stmt)});
  return {handle(search)};
}

}  // namespace

Primitive screen_primitive() {
  return Primitive{
      "screen", screen,
      "Run a loop that seldom does anything only if a first pass finds an iteration "
      "whose condition holds. That pass carries nothing from one iteration to the next, "
      "so a search such as `if (x[i] > best) { best = x[i]; at = i; }` can use vectors."}
      .param("loop", Kind::Loop, "holds only an `if`; best a tile of the whole loop")
      .option("name", Kind::Name, "of the local for what the pass finds; `hits` by default")
      .returns("the loop of the first pass");
}

}  // namespace lw::rewrites
