#include "frontend/openmp.h"

#include <llvm/Support/SaveAndRestore.h>

#include "frontend/jumps.h"
#include "frontend/leftovers.h"
#include "frontend/openmp_directive.h"
#include "frontend/syntax.h"
#include "ir/scalar_flow.h"
#include "ir/traverse.h"

namespace lw::frontend {
namespace {

/// The variables that a statement uses and does not declare, by name.
using Outsiders = std::map<std::string, const clang::VarDecl*>;

Outsiders outsiders_of(const clang::Stmt* statement) {
  std::set<const clang::Decl*> declared;
  std::set<const clang::VarDecl*> used;
  for_each_node(statement, [&](const clang::Stmt* node, int /*depth*/) {
    if (const auto* declarations = dyn_cast<clang::DeclStmt>(node))
      declared.insert(declarations->decl_begin(), declarations->decl_end());
    used.insert(named_variable(dyn_cast<clang::DeclRefExpr>(node)));
  });
  Outsiders found;
  for (const clang::VarDecl* variable : used) {
    if (variable != nullptr && !declared.contains(variable))
      found[variable->getNameAsString()] = variable;
  }
  return found;
}

/// Whether the statement does anything with the variable but read its value.
bool may_change(const clang::Stmt* statement, const clang::VarDecl* variable) {
  int uses = 0;
  for_each_node(statement, [&](const clang::Stmt* node, int /*depth*/) {
    if (named_variable(dyn_cast<clang::DeclRefExpr>(node)) == variable) ++uses;
    const auto* cast = dyn_cast<clang::ImplicitCastExpr>(node);
    if (cast != nullptr && cast->getCastKind() == clang::CK_LValueToRValue &&
        named_variable(cast) == variable) {
      --uses;
    }
  });
  return uses > 0 && !variable->getType().isConstant(variable->getASTContext());
}

/// Those that the first `depth` loops of the nest step, which OpenMP makes private.
std::vector<std::string> counters_of(const clang::Stmt* nest, int depth) {
  std::vector<std::string> names;
  for (; depth > 0; --depth) {
    const auto* loop = dyn_cast<clang::ForStmt>(nest->IgnoreContainers());
    if (loop == nullptr) break;
    for_each_node(loop->getInc(), [&](const clang::Stmt* node, int /*depth*/) {
      if (const clang::VarDecl* counter = named_variable(store_target(node)))
        names.push_back(counter->getNameAsString());
    });
    nest = loop->getBody();
  }
  return names;
}

/// The buffer of this name that the block writes and does not declare, or null.
ir::Sym shared_buffer(const ir::Block& block, const std::string& name) {
  std::vector<ir::Sym> written = ir::written_buffers(block);
  ir::walk(block, [&](const ir::Stmt& stmt) {
    if (const auto* alloc = ir::as<ir::Alloc>(stmt)) std::erase(written, alloc->buffer);
  });
  const auto found = std::ranges::find(written, name, &ir::Symbol::name);
  return found != written.end() ? *found : nullptr;
}

/// Applies `change` to the loop that is `depth` levels down a perfect nest, or to its innermost.
ir::For changed_at(ir::For loop, int depth, const std::function<void(ir::For&)>& change) {
  const auto* inner = loop.body.size() == 1 ? ir::as<ir::For>(loop.body[0]) : nullptr;
  if (depth > 0 && inner != nullptr) {
    loop.body = {ir::with_node(loop.body[0], changed_at(*inner, depth - 1, change))};
  } else {
    change(loop);
  }
  return loop;
}

/// One `for` under `parallel for` or `simd`.
class DirectedLoop {
 public:
  DirectedLoop(Reading& reading, const clang::Stmt* loop, OpenMp said)
      : reading_(reading), loop_(loop), said_(std::move(said)), outsiders_(outsiders_of(loop)) {}

  void read(ir::Block& block, const PlainReader& read_plain) {
    check_variables();
    ir::Pragma pragma{.has_threads = said_.shares_loop, .has_simd = said_.has_simd};
    for (const OpenMp::Clause& clause : said_.tuning) pragma.clauses.push_back(kept(clause));
    const std::size_t first = block.size();
    read_plain(loop_, block);

    const auto is_loop = [](const ir::Stmt& stmt) { return ir::as<ir::For>(stmt) != nullptr; };
    const auto made = llvm::drop_begin(block, first);
    if (llvm::count_if(made, is_loop) != 1) refuse("an OpenMP loop that does not simply count");
    ir::Stmt& stmt = *llvm::find_if(made, is_loop);
    ir::For loop = *ir::as<ir::For>(stmt);
    for (int depth = 1; depth < said_.collapse && said_.shares_loop; ++depth) {
      loop = changed_at(loop, depth, [](ir::For& inner) {
        if (!inner.pragma)
          inner.pragma = std::make_shared<const ir::Pragma>(ir::Pragma{.is_collapsed = true});
      });
    }
    for (const std::string& name : said_.privates)
      loop = changed_at(loop, said_.collapse - 1, [&](ir::For& inner) { privatize(inner, name); });
    for (const OpenMp::Reduction& reduction : said_.reductions) {
      if (ir::Sym buffer = shared_buffer(loop.body, reduction.name))
        pragma.permissions.push_back({std::move(buffer), reduction.combiner, stmt->origin.where});
    }
    if (said_.shares_loop) loop.level = ir::Level::Threads;
    loop.pragma = std::make_shared<const ir::Pragma>(std::move(pragma));
    stmt = ir::with_node(stmt, std::move(loop));
  }

 private:
  [[noreturn]] void refuse(const std::string& construct) const {
    reading_.parsed.refuse(said_.where, construct);
  }

  const clang::VarDecl* outsider(const std::string& name) const {
    const auto found = outsiders_.find(name);
    return found != outsiders_.end() ? found->second : nullptr;
  }

  void check_variables() const {
    std::vector<std::string> privates = said_.privates;
    if (said_.shares_loop) llvm::append_range(privates, counters_of(loop_, said_.collapse));
    for (const std::string& name : privates) {
      const clang::VarDecl* variable = outsider(name);
      if (variable == nullptr) continue;
      if (!variable->hasLocalStorage() || !variable->getType()->isScalarType())
        refuse(fmt::format("a private copy of '{}', which is not a local scalar or pointer", name));
      if (const clang::Expr* use = use_of_leftover(reading_.function, loop_, variable)) {
        reading_.parsed.refuse(
            use, fmt::format("this use of '{}', which an OpenMP loop makes private", name),
            "its value depends on whether OpenMP is on; declare it inside the loop");
      }
    }
    for (const std::string& name : said_.copies) {
      if (outsider(name) != nullptr && may_change(loop_, outsider(name)))
        refuse(fmt::format("a 'firstprivate' copy of '{}' that may change", name));
    }
    for (const OpenMp::Reduction& reduction : said_.reductions) {
      const clang::VarDecl* variable = outsider(reduction.name);
      if (variable != nullptr && !variable->getType()->isArithmeticType())
        refuse(fmt::format("an OpenMP reduction into '{}', which is not a plain number",
                           reduction.name));
    }
  }

  /// Declares the scalar anew in each iteration. Counters and pointers have no buffer to begin
  /// with.
  void privatize(ir::For& loop, const std::string& name) const {
    const clang::VarDecl* variable = outsider(name);
    const ir::Sym shared = variable != nullptr && variable->getType()->isArithmeticType()
                               ? shared_buffer(loop.body, name)
                               : shared_buffer(loop.body, name + "_offset");
    if (!shared) return;
    if (!ir::is_set_before_use(loop.body, shared))
      refuse(
          fmt::format("a private copy of '{}' that an iteration may read before it sets it", name));
    const ir::Sym own = ir::make_symbol({.name = shared->name,
                                         .role = ir::Role::Local,
                                         .type = shared->type,
                                         .spelling = shared->spelling,
                                         .where = shared->where,
                                         .written_rank = 0});
    ir::Block body = ir::redirect(loop.body, shared, own, [](const auto& index) { return index; });
    loop.body = {ir::make_stmt(reading_.next_id(), {body.front()->origin.where}, ir::Alloc{own})};
    llvm::append_range(loop.body, body);
  }

  /// The value of a variable that the kernel declares or changes; null for any other name.
  ir::Expr value_of(std::string_view name) const {
    const SourceRange start = reading_.parsed.where(reading_.body.body_front());
    ir::Expr value;
    for (const auto& [variable, binding] : reading_.bindings) {
      if (variable == nullptr || variable->getNameAsString() != name) continue;
      const SourceRange declared = reading_.parsed.where(variable);
      const bool is_inside = declared.file == start.file && declared.begin >= start.begin &&
                             variable->getDeclContext() == &reading_.function;
      if (!is_inside && !reading_.reassigned.contains(variable)) continue;
      const auto* folded = std::get_if<Folded>(&binding);
      if (value || folded == nullptr || !ir::is_invariant(folded->value))
        refuse(fmt::format("an OpenMP clause that depends on '{}', which varies", name));
      value = folded->value;
    }
    return value;
  }

  /// A loop that moves outwards takes its clauses to where the original may not evaluate them.
  void refuse_if_it_may_trap(const OpenMp::Clause& clause) const {
    const auto is_loop = [](const Frame* frame) { return frame->kind == Frame::Kind::Loop; };
    if (llvm::none_of(reading_.flow.frames, is_loop)) return;
    const std::vector<Token>& tokens = clause.argument;
    for (std::size_t i = 0; i + 1 < tokens.size(); ++i) {
      const bool divides = tokens[i].text == "/" || tokens[i].text == "%";
      const bool follows_operand = i > 0 && (tokens[i - 1].kind == clang::tok::raw_identifier ||
                                             tokens[i - 1].kind == clang::tok::numeric_constant ||
                                             tokens[i - 1].text == ")");
      if (tokens[i].text == "->" || (tokens[i].text == "*" && !follows_operand) ||
          (divides && tokens[i + 1].kind != clang::tok::numeric_constant)) {
        refuse(fmt::format("a division or a pointer in the OpenMP clause '{}' of an inner loop",
                           clause.name));
      }
    }
  }

  /// New code may evaluate a clause more often than the old, so it must have no effect.
  ir::Clause kept(const OpenMp::Clause& clause) const {
    refuse_if_it_may_trap(clause);
    ir::Clause result{clause.name};
    const std::vector<Token>& tokens = clause.argument;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      const llvm::StringRef text = tokens[i].text;
      const bool is_name = tokens[i].kind == clang::tok::raw_identifier;
      const bool is_call = is_name && i + 1 < tokens.size() && tokens[i + 1].text == "(" &&
                           !text.starts_with("omp_get_") && !text.equals_insensitive("min") &&
                           !text.equals_insensitive("max") && text != "size";
      const bool stores =
          text == "++" || text == "--" ||
          (text.ends_with("=") && !llvm::is_contained({"==", "!=", "<=", ">="}, text));
      if (is_call || stores || text == "[")
        refuse(
            fmt::format("a call, a store or a subscript in the OpenMP clause '{}'", clause.name));
      if (i > 0 && tokens[i - 1].end != tokens[i].begin) result.argument.push_back({" "});
      const bool is_member = i > 0 && (tokens[i - 1].text == "." || tokens[i - 1].text == "->");
      const bool is_keyword = i == 0 && (clause.name == "schedule" || clause.name == "proc_bind");
      result.argument.push_back(
          {text.str(), is_name && !is_member && !is_keyword ? value_of(text) : ir::Expr()});
    }
    return result;
  }

  Reading& reading_;
  const clang::Stmt* loop_;
  OpenMp said_;
  Outsiders outsiders_;
};

void read_atomic(Reading& reading, const clang::Stmt* statement, const OpenMp& said,
                 ir::Block& block, const PlainReader& read_plain) {
  const std::size_t first = block.size();
  read_plain(statement, block);
  const auto* assign = block.size() > first ? ir::as<ir::Assign>(block.back()) : nullptr;
  if (assign == nullptr || store_target(statement) == nullptr)
    reading.parsed.refuse(said.where, "an OpenMP 'atomic' on anything but a plain update");
  block.back() =
      ir::with_node(block.back(), ir::Assign{assign->buffer, assign->index, assign->value, true});
}

/// A team that does nothing but share loops is the same as a `parallel for` for each of them.
void read_team(Reading& reading, const clang::CompoundStmt* braces, const OpenMp& team,
               ir::Block& block, const PlainReader& read_plain) {
  const llvm::SaveAndRestore nesting(reading.nesting, reading.nesting + 1);
  for (const clang::Stmt* statement : braces->body()) {
    OpenMp said = team;
    add_directives(reading.parsed, reading.tokens, statement, said);
    if (!said.shares_loop || !isa<clang::ForStmt>(statement))
      reading.parsed.refuse(team.where, "an OpenMP team that does more than share loops");
    DirectedLoop(reading, statement, std::move(said)).read(block, read_plain);
  }
}

void collect_permissions(const Parsed& parsed, const ir::Block& block, bool is_threaded,
                         std::vector<ir::Permission>& found) {
  for (const ir::Stmt& stmt : block) {
    if (const auto* assign = ir::as<ir::Assign>(stmt); assign != nullptr && assign->is_atomic) {
      if (!is_threaded)
        parsed.refuse(stmt->origin.where, "an atomic update outside a 'parallel for'");
      found.push_back({.buffer = assign->buffer, .where = stmt->origin.where, .is_atomic = true});
    }
    const auto* loop = ir::as<ir::For>(stmt);
    if (loop != nullptr && loop->pragma) llvm::append_range(found, loop->pragma->permissions);
    for (const ir::Block* inner : ir::blocks(stmt))
      collect_permissions(parsed, *inner, is_threaded || (loop && loop->level != ir::Level::Serial),
                          found);
  }
}

}  // namespace

void read_with_directives(Reading& reading, const clang::Stmt* statement, ir::Block& block,
                          const PlainReader& read_plain) {
  OpenMp said;
  add_directives(reading.parsed, reading.tokens, statement, said);
  if (!said.where) return read_plain(statement, block);
  if (said.is_atomic && !said.starts_team)
    return read_atomic(reading, statement, said, block, read_plain);
  const auto* braces = dyn_cast<clang::CompoundStmt>(statement);
  if (braces != nullptr && !said.shares_loop && !said.has_simd)
    return read_team(reading, braces, said, block, read_plain);
  if (said.shares_loop && !said.starts_team)
    reading.parsed.refuse(said.where,
                          "an 'omp for' apart from the 'omp parallel' that starts its team");
  if (!isa<clang::ForStmt>(statement) || said.starts_team != said.shares_loop)
    reading.parsed.refuse(said.where, "an OpenMP team that does more than share loops");
  DirectedLoop(reading, statement, std::move(said)).read(block, read_plain);
}

std::vector<ir::Permission> permissions_in(const Parsed& parsed, const ir::Block& body) {
  std::vector<ir::Permission> found;
  collect_permissions(parsed, body, false, found);
  return found;
}

}  // namespace lw::frontend
