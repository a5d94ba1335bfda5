#include "frontend/instruction.h"

#include "frontend/annotations.h"
#include "frontend/declarations.h"
#include "frontend/expressions.h"
#include "frontend/statements.h"
#include "frontend/syntax.h"
#include "frontend/types.h"
#include "ir/simplify.h"
#include "ir/target.h"
#include "ir/traverse.h"

namespace lw::frontend {
namespace {

bool is_lw_index(clang::QualType type) {
  while (const auto* alias = type->getAs<clang::TypedefType>()) {
    if (loopwright_name(alias->getDecl()) == "index") return true;
    type = alias->desugar();
  }
  return false;
}

ir::Sym add_parameter(Reading& reading, const clang::VarDecl* variable, ir::Symbol symbol) {
  symbol.name = variable->getNameAsString();
  symbol.where = reading.parsed.where(variable);
  return reading.parameters.emplace_back(std::make_shared<ir::Symbol>(std::move(symbol)));
}

void require_stride(const Reading& reading, const clang::ParmVarDecl* window) {
  const unsigned next = window->getFunctionScopeIndex() + 1;
  if (next == reading.function.getNumParams() ||
      !is_lw_index(reading.function.getParamDecl(next)->getType())) {
    reading.parsed.refuse(window, "a window without its stride",
                          "put an 'lw::index' parameter right after it");
  }
}

/// The call, if the statement is one of `lw::set`, `lw::need` or `lw::aligned`.
const clang::CallExpr* marker_call(const clang::Stmt* statement) {
  const auto* expr = dyn_cast<clang::Expr>(statement);
  const auto* call = expr != nullptr ? dyn_cast<clang::CallExpr>(expr->IgnoreImplicit()) : nullptr;
  const std::string name = call != nullptr ? loopwright_name(call->getDirectCallee()) : "";
  return name == "set" || name == "need" || name == "aligned" ? call : nullptr;
}

void read_alignment(Reading& reading, const clang::CallExpr* call, ir::Instruction& instruction) {
  const clang::Expr* given = call->getArg(0)->IgnoreImplicit();
  if (const auto* copy = dyn_cast<clang::CXXConstructExpr>(given); copy && copy->getNumArgs() == 1)
    given = copy->getArg(0);
  const auto* parameter = dyn_cast_or_null<clang::ParmVarDecl>(named_variable(given));
  const ir::Sym operand = parameter != nullptr
                              ? instruction.parameters.at(parameter->getFunctionScopeIndex())
                              : nullptr;
  if (!operand || !(ir::is_pointer(*operand) || ir::is_window(*operand)))
    reading.parsed.refuse(call, "an alignment of anything but a pointer or window parameter");
  // Buffers themselves start at multiples of these.
  const int most =
      operand->memory && operand->memory->swizzle != 0 && operand->rank() == 2 ? 1024 : 128;
  const auto bytes = call->getArg(1)->getIntegerConstantExpr(reading.parsed.ast());
  if (!bytes || !bytes->isPowerOf2() || *bytes < 1 || *bytes > most)
    reading.parsed.refuse(
        call, fmt::format("an alignment that is no constant power of two up to {}", most));
  instruction.alignments.resize(instruction.parameters.size());
  instruction.alignments[parameter->getFunctionScopeIndex()] =
      static_cast<int>(bytes->getExtValue());
}

void read_setting(Reading& reading, const clang::CallExpr* call, const Settings& settings,
                  ir::Instruction& instruction) {
  const clang::VarDecl* variable = named_variable(call->getArg(0));
  const auto found = settings.find(variable != nullptr ? variable->getCanonicalDecl() : nullptr);
  if (found == settings.end())
    reading.parsed.refuse(call, "a setting that is not a constant of the library");
  const clang::Expr* given = call->getArg(1);
  const ir::Expr value =
      given->getType()->isFloatingType() ? read_value(reading, given) : read_index(reading, given);
  if (ir::reads_memory(value))
    reading.parsed.refuse(given, "a setting whose value depends on more than scalar parameters");
  auto& list =
      loopwright_name(call->getDirectCallee()) == "set" ? instruction.sets : instruction.needs;
  if (std::ranges::count(list, found->second, &ir::SettingValue::setting) > 0)
    reading.parsed.refuse(call, fmt::format("a second value for '{}'", found->second->name));
  list.push_back({found->second, ir::simplify(value)});
}

void read_operand(Reading& reading, const clang::ParmVarDecl* parameter,
                  const RegisterOf& register_of) {
  if (const std::optional<ir::Symbol> row = register_of(parameter->getType())) {
    reading.bindings[parameter] = Place{add_parameter(reading, parameter, *row)};
    if (ir::is_window(*row)) require_stride(reading, parameter);
  } else if (is_lw_index(parameter->getType())) {
    const ir::Sym count = add_parameter(reading, parameter, {.type = ir::Type::Index});
    reading.bindings[parameter] = Folded{ir::narrow(ir::Type::I64, ir::var(count))};
  } else {
    read_parameter(reading, parameter);
    if (reading.parameters.back()->rank() > 1) {
      reading.parsed.refuse(parameter, "an instruction that takes a pointer to arrays");
    }
  }
}

/// The local register that `exit` returns, which must have been declared without a value.
const clang::VarDecl* returned_register(const Reading& reading, const clang::ReturnStmt* exit) {
  const auto* copy = dyn_cast<clang::CXXConstructExpr>(exit->getRetValue()->IgnoreImplicit());
  const clang::VarDecl* variable =
      copy != nullptr && copy->getNumArgs() == 1 ? named_variable(copy->getArg(0)) : nullptr;
  if (variable != nullptr && variable->isLocalVarDecl() && variable->hasLocalStorage()) {
    const auto* start = dyn_cast_or_null<clang::CXXConstructExpr>(variable->getInit());
    if (start != nullptr && start->getNumArgs() == 0 && !start->requiresZeroInitialization()) {
      return variable;
    }
  }
  reading.parsed.refuse(exit, "an instruction that returns anything but a new register",
                        "declare 'V r;', set each of its lanes, and end with 'return r;'");
}

bool only_declares(const clang::Stmt* statement, const clang::VarDecl* variable) {
  const auto* declaration = dyn_cast<clang::DeclStmt>(statement);
  return declaration != nullptr && declaration->isSingleDecl() &&
         declaration->getSingleDecl() == variable;
}

/// The body, with the returned value stored to a new last parameter.
ir::Block read_body(Reading& reading, const RegisterOf& register_of) {
  const clang::QualType type = reading.function.getReturnType();
  const clang::ReturnStmt* exit = nullptr;
  const clang::VarDecl* result = nullptr;
  if (!type->isVoidType()) {
    exit = dyn_cast_or_null<clang::ReturnStmt>(reading.body.body_back());
    if (exit == nullptr) {
      reading.parsed.refuse(&reading.function,
                            "a function with a result that does not end in 'return'");
    }
    if (const std::optional<ir::Symbol> row = register_of(type)) {
      if (row->rank() == 2 || ir::is_pointer(*row)) {
        reading.parsed.refuse(exit, "an instruction that returns a tile",
                              "take it as a parameter, and write it in place");
      }
      result = returned_register(reading, exit);
      reading.bindings[result] = Place{add_parameter(reading, result, *row)};
    }
  }
  ir::Block body;
  for (const clang::Stmt* statement : reading.body.body()) {
    if (statement == exit || only_declares(statement, result) || marker_call(statement)) continue;
    read_statement(reading, statement, body);
  }
  if (exit != nullptr && result == nullptr) {
    const ir::Expr value = read_value(reading, exit->getRetValue());
    reading.parameters.push_back(std::make_shared<ir::Symbol>(ir::Symbol{
        .name = "result", .role = ir::Role::Array, .type = value.type(), .written_rank = 0}));
    reading.emit(body, reading.parsed.where(exit),
                 ir::Assign{reading.parameters.back(), {}, value});
  }
  return body;
}

}  // namespace

ir::Instruction read_instruction(const Parsed& parsed, const clang::FunctionDecl& function,
                                 const RegisterOf& register_of, const Settings& settings) {
  Reading reading(parsed, function);
  for (const clang::ParmVarDecl* parameter : function.parameters()) {
    read_operand(reading, parameter, register_of);
  }
  for (const clang::Stmt* statement : reading.body.body()) {
    const clang::CallExpr* call = annotation_call(statement);
    if (call != nullptr && loopwright_name(call->getDirectCallee()) != "assume") {
      parsed.refuse(call, "an instruction with any annotation but 'lw::assume'");
    }
  }
  ir::Kernel facts;
  read_annotations(reading, facts);

  ir::Instruction instruction{.returns = !function.getReturnType()->isVoidType(),
                              .body = read_body(reading, register_of)};
  instruction.parameters = finish_parameters(reading, instruction.body);
  for (const clang::Stmt* statement : reading.body.body()) {
    const clang::CallExpr* call = marker_call(statement);
    if (call == nullptr) continue;
    if (loopwright_name(call->getDirectCallee()) == "aligned") {
      read_alignment(reading, call, instruction);
    } else {
      read_setting(reading, call, settings, instruction);
    }
  }
  const auto is_array = [](const ir::Sym& operand) { return operand->role == ir::Role::Array; };
  if (!instruction.sets.empty() && (!instruction.body.empty() || !instruction.needs.empty() ||
                                    llvm::any_of(instruction.parameters, is_array))) {
    parsed.refuse(&function, "an instruction that writes a setting and does something else too");
  }
  for (const ir::Fact& fact : facts.declared) {
    llvm::append_range(instruction.preconditions, ir::conjuncts(fact.condition));
  }
  for (const ir::Sym& operand :
       llvm::ArrayRef(instruction.parameters).take_front(function.getNumParams())) {
    if (operand->memory && operand->rank() == 1 && !ir::is_pointer(*operand) &&
        !operand->read_only) {
      parsed.refuse(operand->where,
                    fmt::format("an instruction that changes its operand '{}'", operand->name));
    }
  }
  if (!reading.obligations.empty()) {
    parsed.refuse(&function, "an instruction in which " + reading.obligations.front().otherwise,
                  "count with 'lw::index'");
  }
  return instruction;
}

}  // namespace lw::frontend
