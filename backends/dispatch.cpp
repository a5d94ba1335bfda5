#include "backends/dispatch.h"

#include <algorithm>

#include "backends/named_indices.h"
#include "backends/paths.h"
#include "backends/uses.h"
#include "ir/target.h"
#include "ir/traverse.h"

namespace lw::backends {
namespace {

using namespace ir;

/// Whether it only chooses among versions, so that nothing is written before the choice is made.
bool is_choice(const Stmt& stmt) {
  return as<If>(stmt) != nullptr && is_invariant(as<If>(stmt)->condition);
}

bool is_choice(const Block& block) { return block.size() == 1 && is_choice(block[0]); }

bool is_declaration(const Stmt& stmt) { return as<Alloc>(stmt) != nullptr; }

class DispatchPrinter {
 public:
  DispatchPrinter(Printer& printer, const Region& region, const Excerpt& excerpt,
                  const Dispatch& dispatch)
      : printer_(printer),
        out_(printer.out),
        excerpt_(excerpt),
        dispatch_(dispatch),
        is_followed_(!region.following.empty()),
        original_(symbols_declared_in(region.before)),
        statements_(printer, dispatch.body, excerpt, original_) {}

  void print() {
    const Block& body = dispatch_.body;
    if (!needs_heap(body)) return dispatch_.guard.empty() ? print_alone() : print_guarded();
    if (as<Return>(body.back()) != nullptr) return print_returning();
    if (dispatch_.guard.empty() && !is_choice(body)) return print_allocating();
    print_with_flag();
  }

 private:
  bool needs_heap(const Block& block) const {
    return !plan_storage(block, original_).blocks.empty();
  }

  void print_probe() {
    if (!dispatch_.probe.empty()) out_.add("{};", dispatch_.probe);
  }

  void print_body(const Heap* heap) {
    const BlockScope scope(printer_);
    print_probe();
    name_signed_parameters(printer_, dispatch_.body);
    statements_.print(dispatch_.body, heap);
  }

  void print_fallback(std::string_view opening) {
    out_.add("{}", opening);
    out_.add("{}", kFallbackMark);
    out_.add("}}");
  }

  void print_alone() {
    for (const std::string& comment : excerpt_.comments_missing_from(dispatch_.body))
      statements_.print_comment(comment);
    // A local could hide an outer name from the statements that follow.
    const bool is_enclosed =
        is_followed_ && (std::ranges::any_of(dispatch_.body, is_declaration) ||
                         !paths_to_name(printer_.kernel, dispatch_.body).empty());
    if (is_enclosed) out_.add("{{");
    print_body(nullptr);
    if (is_enclosed) out_.add("}}");
  }

  void print_guarded() {
    out_.add("if ({}) {{", dispatch_.guard);
    print_body(nullptr);
    print_fallback("} else {");
  }

  void print_allocating() {
    const Heap heap(printer_, plan_storage(dispatch_.body, original_));
    out_.add("if ({}) {{", heap.is_available());
    print_body(&heap);
    print_fallback("} else {");
    heap.release();
  }

  /// The new code returns, so the original can simply follow it.
  void print_returning() {
    if (!dispatch_.guard.empty()) out_.add("if ({}) {{", dispatch_.guard);
    const Heap heap(printer_, plan_storage(dispatch_.body, original_));
    out_.add("if ({}) {{", heap.is_available());
    print_body(&heap);
    out_.add("}}");
    heap.release();
    if (!dispatch_.guard.empty()) out_.add("}}");
    print_fallback("{");
  }

  void print_with_flag() {
    const Dialect& dialect = printer_.dialect;
    const bool is_guarded = !dispatch_.guard.empty();
    flag_ = printer_.names.invent("scheduled");
    out_.add("{} {} = {};", dialect.type(Type::Bool), flag_,
             is_guarded ? dispatch_.guard : dialect.integer(Type::Bool, 1).text);
    if (is_guarded) out_.add("if ({}) {{", flag_);
    name_signed_parameters(printer_, dispatch_.body);
    print_version(dispatch_.body);
    if (is_guarded) out_.add("}}");
    if (!dispatch_.probe.empty()) out_.add("if ({}) {{\n{};\n}}", flag_, dispatch_.probe);
    print_fallback(fmt::format("if (!{}) {{", flag_));
  }

  /// Each version allocates only what it needs.
  void print_version(const Block& block) {
    if (!needs_heap(block)) return statements_.print(block, nullptr);
    if (is_choice(block)) {
      return statements_.print_if(
          block[0], [&](const Block& branch) { print_version(branch); },
          [](const Stmt& stmt) { return is_choice(stmt); });
    }
    const BlockScope scope(printer_);
    const Heap heap(printer_, plan_storage(block, original_));
    out_.add("{} = {};", flag_, heap.is_available());
    out_.add("if ({}) {{", flag_);
    statements_.print(block, &heap);
    out_.add("}}");
    heap.release();
  }

  Printer& printer_;
  Lines& out_;
  const Excerpt& excerpt_;
  const Dispatch& dispatch_;
  bool is_followed_;
  std::vector<Sym> original_;
  StatementPrinter statements_;
  std::string flag_;  ///< Whether the new code runs.
};

}  // namespace

void print_dispatch(Printer& printer, const Region& region, const Excerpt& excerpt,
                    const Dispatch& dispatch) {
  Dispatch guarded = dispatch;
  if (const Unit* unit = unit_in(dispatch.body)) {
    printer.dialect.prelude().define_helper_of({.helper = unit->helper});
    if (!unit->available.empty() && !guarded.guard.empty()) guarded.guard += " && ";
    const bool is_loose = unit->available.find_first_of("|?") != std::string::npos;
    guarded.guard += is_loose ? "(" + unit->available + ")" : unit->available;
  }
  DispatchPrinter(printer, region, excerpt, guarded).print();
}

}  // namespace lw::backends
