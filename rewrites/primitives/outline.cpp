#include "rewrites/primitives/all.h"
#include "rewrites/rewrite.h"

namespace lw::rewrites {
namespace {

List outline(Rewrite& rw, const Arguments& args) {
  const ir::Site site = rw.site(args["loop"]);
  rw.intend("outline " + quoted(site.stmt()));
  ir::For loop = *ir::as<ir::For>(site.stmt());
  loop.function = args.text("name");
  rw.replace(site, {ir::with_node(site.stmt(), std::move(loop))});
  return {};
}

}  // namespace

Primitive outline_primitive() {
  return Primitive{"outline", outline,
                   "Print a loop as a `static` function that the compiler may not inline. By the "
                   "end of the schedule, the loop may write no scalar or register that is declared "
                   "outside it, and declare no heap scratch."}
      .param("loop", Kind::Loop, "best outlined last: a loop that replaces it stays in the kernel")
      .param("name", Kind::Name, "the function is `lw_`, this and a number");
}

}  // namespace lw::rewrites
