// With several targets, a version's code is a function that alone may use its instructions.
#include <algorithm>

#include "backends/statement_printer.h"
#include "backends/uses.h"
#include "ir/kernel_source.h"
#include "ir/traverse.h"
#include "support/diagnostic.h"

namespace lw::backends {
namespace {

using namespace ir;

/// The scalars and registers from outside `block` that it cannot be given by value.
std::vector<Sym> shared_variables(const Kernel& kernel, const Block& block) {
  const std::vector<Sym> inner = symbols_declared_in(block);
  const std::vector<Sym> written = written_buffers(block);
  std::vector<Sym> shared = buffers_in(block);
  std::erase_if(shared, [&](const Sym& buffer) {
    if (std::ranges::count(inner, buffer) > 0) return true;
    if (buffer->memory) return buffer->rank() > 1;
    return buffer->rank() > 0 ||
           (buffer->role == Role::Local && std::ranges::count(written, buffer) == 0 &&
            is_set_before_reads(kernel, buffer));
  });
  return shared;
}

/// C gives a `register` variable no address. Errs towards "yes".
bool may_be_register(const KernelSource& source, const Symbol& scalar) {
  bool is_declaring = false;
  return std::ranges::any_of(scan_code(source.body.text()), [&](const Token& token) {
    is_declaring = token.text == "register" || (is_declaring && token.text != ";");
    return is_declaring && token.text == scalar.name;
  });
}

[[noreturn]] void refuse(const Block& block) {
  throw Failure({.problem = Problem::Unsupported,
                 .message = "cannot give this code a function for each target",
                 .where = block.front()->origin.where,
                 .details = {"it uses an array of structs, row pointers, or a variable whose type "
                             "cannot be spelled in a list of parameters",
                             "or it changes a 'register' variable, or an OpenMP clause in it names "
                             "a macro or a global"},
                 .help = "give one target to each run"});
}

}  // namespace

void StatementPrinter::print_enabled(const Block& block) {
  if (!try_enabling(block)) refuse(block);
}

// Clang makes a parallel loop into a function that lacks the attribute of the one around it.
void StatementPrinter::print_loop_body(const For& loop) {
  const bool needs_function =
      std::exchange(has_directive_, false) && is_enabled_ && uses_instructions(loop.body);
  if (!needs_function || !try_enabling(loop.body)) print_block(loop.body);
}

bool StatementPrinter::try_enabling(const Block& block) {
  const BlockScope scope(printer_);
  const std::vector<Sym> shared = shared_variables(printer_.kernel, block);
  const Heap* heap = std::exchange(heap_, nullptr);
  std::optional<std::vector<Variable>> visible = variables_for(block, shared);
  heap_ = heap;
  const auto type_of = [&](const Sym& variable) {
    return variable->memory ? element_type(variable) : pointee(printer_.dialect, *variable);
  };
  const auto has_address = [&](const Sym& variable) {
    return type_of(variable) && !folded_.contains(variable) &&
           !may_be_register(*printer_.kernel.source, *variable);
  };
  if (!visible || !std::ranges::all_of(shared, has_address)) return false;
  if (heap_ != nullptr) std::ranges::copy(heap_->variables(), std::back_inserter(*visible));

  ExpressionPrinter& expressions = printer_.expressions;
  const std::vector<Sym> written = written_buffers(block);
  std::vector<std::pair<std::string, std::size_t>> outside;
  for (const Sym& variable : shared) {
    const std::string name = printer_.names.invent(variable->name + "_at");
    const char* qualifier = std::ranges::count(written, variable) == 0 ? "const " : "";
    outside.emplace_back(printer_.names.of(variable), expressions.written_rank(*variable));
    visible->push_back({name, fmt::format("{}{}* {}", qualifier, type_of(variable).value(), name),
                        "&" + (variable->memory ? outside.back().first
                                                : expressions.print(load(variable, {})).text)});
    printer_.names.respell(variable, "(*" + name + ")");
    if (!variable->memory) expressions.set_written_rank(variable, 0);
  }

  std::string caller = std::exchange(printer_.out.text, "");
  const bool was_enabled = std::exchange(is_enabled_, true);
  is_at_file_scope_ = true;
  print_block(block);
  is_at_file_scope_ = is_enabled_ = was_enabled;
  const std::string body = std::exchange(printer_.out.text, std::move(caller));
  for (std::size_t i = 0; i < shared.size(); ++i) {
    printer_.names.respell(shared[i], outside[i].first);
    expressions.set_written_rank(shared[i], outside[i].second);
  }

  const auto* exit = as<Return>(block.back());
  const bool has_result = exit != nullptr && exit->value;
  const std::string call = define_outlined(
      printer_, function_stem(printer_.kernel), body, *visible,
      has_result ? printer_.dialect.type(exit->value.type()) : "void", "", was_enabled);
  if (!has_result) printer_.out.add("{};", call);
  if (exit != nullptr) print_return(block.back(), has_result ? call : "");
  return true;
}

}  // namespace lw::backends
