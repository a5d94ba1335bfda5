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

/// The scalars from outside `block` that it cannot be given by value.
std::vector<Sym> shared_scalars(const Kernel& kernel, const Block& block) {
  const std::vector<Sym> inner = symbols_declared_in(block);
  const std::vector<Sym> written = written_buffers(block);
  std::vector<Sym> scalars = buffers_in(block);
  std::erase_if(scalars, [&](const Sym& buffer) {
    return buffer->rank() > 0 || std::ranges::count(inner, buffer) > 0 ||
           (buffer->role == Role::Local && std::ranges::count(written, buffer) == 0 &&
            is_set_before_reads(kernel, buffer));
  });
  return scalars;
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
  const BlockScope scope(printer_);
  const std::vector<Sym> scalars = shared_scalars(printer_.kernel, block);
  const Heap* heap = std::exchange(heap_, nullptr);
  std::optional<std::vector<Variable>> visible = variables_for(block, scalars);
  heap_ = heap;
  if (!visible) refuse(block);
  if (heap_ != nullptr) std::ranges::copy(heap_->variables(), std::back_inserter(*visible));

  ExpressionPrinter& expressions = printer_.expressions;
  std::vector<std::pair<std::string, std::size_t>> outside;
  for (const Sym& scalar : scalars) {
    const std::optional<std::string> type = pointee(printer_.dialect, *scalar);
    if (!type || may_be_register(*printer_.kernel.source, *scalar)) refuse(block);
    const std::string name = printer_.names.invent(scalar->name + "_at");
    visible->push_back({name,
                        fmt::format("{}{}* {}", scalar->read_only ? "const " : "", *type, name),
                        "&" + expressions.print(load(scalar, {})).text});
    outside.emplace_back(printer_.names.of(scalar), expressions.written_rank(*scalar));
    printer_.names.respell(scalar, "(*" + name + ")");
    expressions.set_written_rank(scalar, 0);
  }

  std::string caller = std::exchange(printer_.out.text, "");
  is_at_file_scope_ = is_enabled_ = true;
  print_block(block);
  is_at_file_scope_ = is_enabled_ = false;
  const std::string body = std::exchange(printer_.out.text, std::move(caller));
  for (std::size_t i = 0; i < scalars.size(); ++i) {
    printer_.names.respell(scalars[i], outside[i].first);
    expressions.set_written_rank(scalars[i], outside[i].second);
  }

  const auto* exit = as<Return>(block.back());
  const bool has_result = exit != nullptr && exit->value;
  const std::string call =
      define_outlined(printer_, function_stem(printer_.kernel), body, *visible,
                      has_result ? printer_.dialect.type(exit->value.type()) : "void");
  if (!has_result) printer_.out.add("{};", call);
  if (exit != nullptr) print_return(block.back(), has_result ? call : "");
}

}  // namespace lw::backends
