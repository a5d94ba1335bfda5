#include "frontend/ranges.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SaveAndRestore.h>

#include "frontend/calls.h"
#include "frontend/objects.h"
#include "frontend/places.h"
#include "frontend/syntax.h"
#include "frontend/types.h"
#include "ir/simplify.h"
#include "ir/traverse.h"

namespace lw::frontend {
namespace {

ir::Block& prefix_for(const Reading& reading, const clang::CallExpr* call) {
  if (reading.prefix == nullptr) {
    reading.parsed.refuse(call, describe(call) + " in a loop's head or under '?:', '&&' or '||'",
                          "call it in a statement of its own, and keep the result in a local");
  }
  return *reading.prefix;
}

/// The last name in a path such as "layer->weight".
std::string last_name(llvm::StringRef path) {
  const auto is_in_name = [](char c) { return llvm::isAlnum(c) || c == '_'; };
  path = path.take_until([](char c) { return c == '[' || c == '('; });
  std::size_t length = 0;
  while (length < path.size() && is_in_name(path[path.size() - 1 - length])) ++length;
  return length > 0 ? path.take_back(length).str() : "element";
}

}  // namespace

CallLoop::CallLoop(Reading& reading, const clang::CallExpr* call)
    : reading_(reading),
      call_(call),
      where_(reading.parsed.where(call)),
      block_(prefix_for(reading, call)) {}

void CallLoop::refuse(const std::string& reason, std::string help) const {
  reading_.parsed.refuse(call_, describe(call_) + " " + reason, std::move(help));
}

ir::Expr CallLoop::distance(const Pointer& first, const Pointer& last) const {
  const std::vector<ir::Expr>& a = first.target.index;
  const std::vector<ir::Expr>& b = last.target.index;
  if (first.target.buffer != last.target.buffer || a.size() != b.size() ||
      !ir::same({a.begin(), a.end() - 1}, {b.begin(), b.end() - 1})) {
    refuse("on a range whose ends are not in one row of one array");
  }
  return ir::simplify(b.back() - a.back());
}

ir::Expr CallLoop::element(const Place& place) const {
  return load_of(reading_, settled(reading_, place, call_), call_);
}

void CallLoop::loop(ir::Block& block, const ir::Sym& array, const ir::Expr& first,
                    const ir::Expr& end, const Body& body) {
  const ir::StmtId id = reading_.next_id();
  ir::Origin origin = reading_.origin(where_);
  ir::For node{.counter = ir::make_counter(fmt::format("{}_{}", last_name(array->name), depth_)),
               .lower = first,
               .upper = ir::simplify(end),
               .label = depth_ == 0 ? standard_name(call_) : ""};
  const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
  const llvm::SaveAndRestore<ir::Block*> repeated(reading_.prefix, nullptr);
  const llvm::SaveAndRestore nesting(reading_.nesting, reading_.nesting + 1);
  body(ir::var(node.counter), node.body);
  block.push_back(ir::make_stmt(id, std::move(origin), std::move(node)));
}

void CallLoop::assign(ir::Block& block, const ir::Expr& target, const ir::Expr& value) const {
  const ir::Load& element = *target.as<ir::Load>();
  reading_.emit(block, where_,
                ir::Assign{element.buffer, element.index, convert(target.type(), value)});
}

ir::Expr CallLoop::local(const std::string& role, const ir::Expr& value) const {
  const ir::Sym symbol = ir::make_symbol({.name = role,
                                          .role = ir::Role::Local,
                                          .type = value.type(),
                                          .where = where_,
                                          .written_rank = 0});
  reading_.emit(block_, where_, ir::Alloc{symbol});
  assign(block_, ir::load(symbol, {}), value);
  return ir::load(symbol, {});
}

void CallLoop::require_steady(const std::vector<ir::Expr>& arguments,
                              const ir::Sym& written) const {
  if (llvm::any_of(arguments, [&](const ir::Expr& each) { return ir::mentions(each, written); })) {
    refuse(fmt::format("whose arguments read '{}', which it writes", written->name),
           "keep them in locals");
  }
}

Place advanced(const Pointer& pointer, const ir::Expr& offset) {
  Place place = pointer.target;
  place.index.back() = ir::simplify(place.index.back() + offset);
  place.may_leave_row = true;
  return place;
}

void move_elements(CallLoop& call, const Pointer& to, const Pointer& from, const ir::Expr& count,
                   const CallLoop::Body& copy_one) {
  const ir::Sym& array = to.target.buffer;
  const auto forward = [&](ir::Block& block) { call.loop(block, array, 0, count, copy_one); };
  const auto backward = [&](ir::Block& block) {
    call.loop(block, array, 0, count,
              [&](const ir::Expr& i, ir::Block& body) { copy_one(count - 1 - i, body); });
  };
  if (array != from.target.buffer) return forward(call.block());
  if (to.target.index.size() != from.target.index.size())
    call.refuse("between a row and its array");
  ir::If branch{ir::simplify(to.target.index.back() <= from.target.index.back())};
  if (const auto goes_down = ir::constant(branch.condition))
    return *goes_down != 0 ? forward(call.block()) : backward(call.block());
  const ir::StmtId id = call.reading().next_id();
  forward(branch.then);
  backward(branch.otherwise);
  call.block().push_back(ir::make_stmt(id, call.reading().origin(call.where()), std::move(branch)));
}

}  // namespace lw::frontend
