#include "rewrites/selector.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "ir/access.h"
#include "ir/print.h"
#include "ir/target.h"
#include "ir/traverse.h"
#include "rewrites/tokens.h"
#include "support/diagnostic.h"
#include "support/overloaded.h"

namespace lw::rewrites {
namespace {

constexpr std::size_t kMostListed = 24;

ir::Block filter(const ir::Block& scope, const std::function<bool(const ir::Stmt&)>& test) {
  ir::Block found;
  ir::walk(scope, [&](const ir::Stmt& stmt) {
    if (test(stmt)) found.push_back(stmt);
  });
  return found;
}

ir::Block named(const ir::Block& scope, std::string_view name, Kind kind) {
  ir::Block loops = filter(scope, [&](const ir::Stmt& stmt) {
    const auto* loop = ir::as<ir::For>(stmt);
    return kind != Kind::Local && loop != nullptr &&
           (loop->counter->name == name || loop->label == name);
  });
  if (!loops.empty() || kind == Kind::Loop) return loops;
  return filter(scope, [&](const ir::Stmt& stmt) {
    const auto* alloc = ir::as<ir::Alloc>(stmt);
    return alloc != nullptr && alloc->buffer->name == name;
  });
}

ir::Block matching(const ir::Block& scope, std::string_view text) {
  Tokens pattern = tokenize(text);
  if (!pattern.empty() && pattern.back() == ";") pattern.pop_back();
  ir::Block found = filter(scope, [&](const ir::Stmt& stmt) {
    if (matches(pattern, tokenize(ir::headline(stmt)))) return true;
    // "x = _" names "x += y" too.
    if (ir::as<ir::Assign>(stmt) == nullptr) return false;
    const std::vector<ir::Expr> sides = ir::expressions(stmt);
    return matches(pattern, tokenize(ir::to_string(sides[0]) + " = " + ir::to_string(sides[1])));
  });
  if (!found.empty()) return found;
  return filter(scope, [&](const ir::Stmt& stmt) {
    if (ir::as<ir::Assign>(stmt) == nullptr || stmt->origin.step != 0 || !stmt->origin.where)
      return false;
    Tokens typed = tokenize(stmt->origin.where.text());
    if (!typed.empty() && typed.back() == ";") typed.pop_back();
    return matches(pattern, typed);
  });
}

std::string target_pattern(const ir::Sym& buffer) {
  if (ir::has_parts(*buffer))
    return ir::interleave(buffer->access->labels, std::vector<std::string>(buffer->rank(), "[_]")) +
           " = ";
  return buffer->name + (buffer->rank() > 0 ? "[_] = " : " = ");
}

std::string general_selector(const ir::Stmt& stmt, Kind kind) {
  return std::visit(
      Overloaded{
          [&](const ir::For& loop) {
            const bool reads_as_a_pattern =
                kind == Kind::Statement && loop.counter->name == "return";
            return reads_as_a_pattern ? std::string("_") : loop.counter->name;
          },
          [](const ir::If&) { return std::string("if (_)"); },
          [](const ir::Assign& assign) { return target_pattern(assign.buffer) + "_"; },
          [&](const ir::Alloc& alloc) {
            return kind == Kind::Local ? alloc.buffer->name : ir::headline(stmt);
          },
          [](const ir::Call& call) {
            const std::string name = call.instruction->name;
            return call.instruction->returns
                       ? target_pattern(call.arguments.back().as<ir::Load>()->buffer) + "_"
                       : name + (call.arguments.empty() ? "()" : "(_)");
          },
          [](const ir::Return& result) {
            return std::string(result.value ? "return _" : "return");
          },
          [](const ir::Opaque&) { return std::string("opaque (_)"); },
      },
      stmt->node);
}

std::string listing(const ir::Block& scope, const ir::Block& stmts, Kind kind) {
  std::vector<std::string> items;
  for (const ir::Stmt& stmt : stmts) {
    if (items.size() == kMostListed) {
      items.emplace_back("...");
      break;
    }
    const SourceRange& where = stmt->origin.where;
    items.push_back(fmt::format("\"{}\"{}", selector_for(scope, stmt, kind),
                                where ? fmt::format(" (line {})", where.line()) : ""));
  }
  return fmt::format("{}", fmt::join(items, ", "));
}

}  // namespace

ir::Block select_all(const ir::Block& scope, std::string_view selector, Kind kind) {
  std::size_t ordinal = 0;
  const std::size_t mark = selector.rfind('#');
  if (mark != std::string_view::npos) {
    const char* const last = selector.data() + selector.size();
    const auto [end, error] = std::from_chars(selector.data() + mark + 1, last, ordinal);
    if (error != std::errc() || end != last || ordinal == 0)
      fail(Problem::BadInput,
           fmt::format("in \"{}\", a number from 1 up must follow '#'", selector));
    selector = selector.substr(0, mark);
  }
  const bool is_name = kind != Kind::Statement ||
                       (is_identifier(selector) && selector != "return" && selector != "_");
  ir::Block found = is_name ? named(scope, selector, kind) : matching(scope, selector);
  if (ordinal == 0) return found;
  return ordinal <= found.size() ? ir::Block{found[ordinal - 1]} : ir::Block{};
}

ir::Stmt select_one(const ir::Block& scope, std::string_view selector, Kind kind) {
  const ir::Block found = select_all(scope, selector, kind);
  if (found.size() == 1) return found.front();
  Diagnostic error{.problem = Problem::BadInput};
  if (found.empty()) {
    const ir::Block others = filter(scope, [&](const ir::Stmt& stmt) {
      if (kind == Kind::Local) return ir::as<ir::Alloc>(stmt) != nullptr;
      return kind == Kind::Loop ? ir::as<ir::For>(stmt) != nullptr
                                : ir::as<ir::Alloc>(stmt) == nullptr;
    });
    error.message = fmt::format("there is no {} \"{}\"", name(kind), selector);
    if (!others.empty())
      error.help = fmt::format("the {}s are {}", name(kind), listing(scope, others, kind));
  } else {
    error.message = fmt::format("\"{}\" names {} {}s", selector, found.size(), name(kind));
    error.help = "choose one of " + listing(scope, found, kind);
  }
  throw Failure(std::move(error));
}

std::string selector_for(const ir::Block& scope, const ir::Stmt& stmt, Kind kind) {
  std::string selector = general_selector(stmt, kind);
  const ir::Block found = select_all(scope, selector, kind);
  if (found.size() == 1) return selector;
  return fmt::format("{}#{}", selector, std::ranges::find(found, stmt) - found.begin() + 1);
}

}  // namespace lw::rewrites
