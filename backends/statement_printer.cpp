#include "backends/statement_printer.h"

#include <algorithm>

#include "backends/atomic.h"
#include "backends/named_indices.h"
#include "backends/openmp.h"
#include "backends/uses.h"
#include "ir/gpu.h"
#include "ir/pragma.h"
#include "ir/simplify.h"
#include "ir/target.h"
#include "ir/traverse.h"
#include "support/diagnostic.h"
#include "support/overloaded.h"

namespace lw::backends {
namespace {

using namespace ir;

/// Zeroing more than this would take time, only to quiet a warning.
constexpr std::int64_t kMostZeroedBytes = 256;
constexpr int kLargestUnrollHint = 65534;
/// A longer call gets a variable. As an argument it would be hard to read, and slow to lay out.
constexpr std::size_t kLongestFold = 100;

std::string without_carriage_returns(std::string text) {
  std::erase(text, '\r');
  return text;
}

}  // namespace

void StatementPrinter::print(const Block& block, const Heap* heap) {
  heap_ = heap;
  printer_.needs_enabling&& uses_instructions(block) ? print_enabled(block) : print_block(block);
  heap_ = nullptr;
}

void StatementPrinter::print_block(const Block& flagged) {
  const Block block = exits_.opened(flagged);
  const BlockScope scope(printer_);
  auto outer_comments = std::exchange(comments_, {});
  for (std::size_t position = 0; position < block.size(); ++position) {
    const Block row = outlines_ ? row_of_tiles(block, position) : Block{};
    if (!row.empty() && try_outlining(row)) {
      position += row.size() - 1;
      continue;
    }
    if (const std::size_t visited = print_visit(block, position)) {
      position += visited - 1;
      continue;
    }
    print_commented(block[position], block);
  }
  comments_ = std::move(outer_comments);
}

void StatementPrinter::print_commented(const Stmt& stmt, const Block& block) {
  print_comments(stmt, stmt->origin.comments.before);
  if (const auto* call = as<Call>(stmt)) name_arguments(printer_, *call, block);
  print_statement(stmt);
  print_comments(stmt, stmt->origin.comments.after);
}

bool StatementPrinter::try_outlining(const Block& run) {
  const auto visible = variables_for(run);
  if (!visible || unit_in(run) != nullptr) return false;
  std::string caller = std::exchange(printer_.out.text, "");
  outlines_ = false;
  const bool was_at_file_scope = std::exchange(is_at_file_scope_, true);
  print_block(run);
  is_at_file_scope_ = was_at_file_scope;
  outlines_ = true;
  print_outlined(printer_, function_stem(printer_.kernel) + "_tiles",
                 std::exchange(printer_.out.text, std::move(caller)), *visible);
  return true;
}

void StatementPrinter::print_function(const Stmt& stmt, const For& loop) {
  const auto visible = variables_for({stmt});
  if (!visible) {
    throw Failure(
        {.problem = Problem::Unsupported,
         .message = fmt::format("cannot outline '{}'", loop.counter->name),
         .where = stmt->origin.where,
         .details = {"it writes an outer scalar or register, declares heap scratch, or uses a "
                     "variable whose name or type cannot be spelled in a list of parameters",
                     "or it reads a local that may have no value, or an OpenMP clause in it names "
                     "a macro or a global"}});
  }
  std::string caller = std::exchange(printer_.out.text, "");
  {
    const BlockScope scope(printer_);
    const bool was_at_file_scope = std::exchange(is_at_file_scope_, true);
    print_loop(stmt, loop);
    is_at_file_scope_ = was_at_file_scope;
  }
  print_outlined(printer_, loop.function, std::exchange(printer_.out.text, std::move(caller)),
                 *visible);
}

std::optional<std::vector<Variable>> StatementPrinter::variables_for(
    const Block& run, const std::vector<Sym>& except) const {
  std::vector<Sym> inner = symbols_declared_in(run);
  inner.insert(inner.end(), except.begin(), except.end());
  bool takes_from_heap = false;
  walk(run, [&](const Stmt& stmt) {
    takes_from_heap = takes_from_heap || (heap_ && heap_->storage().block_of.contains(stmt));
    if (target_of(stmt) && locals_.treatment(stmt) != Treatment::Plain)
      inner.push_back(target_of(stmt).as<Load>()->buffer);
  });
  if (takes_from_heap) return std::nullopt;

  std::vector<Variable> visible;
  const auto add_scalar = [&](Type type, const std::string& name) {
    visible.push_back({name, printer_.dialect.type(type) + " " + name});
  };
  for (const Sym& parameter : printer_.kernel.parameters) {
    if (parameter->role != Role::Parameter) continue;
    // Each path that the new code uses has a plain name by now.
    const std::string& name = printer_.names.of(parameter);
    if (std::ranges::all_of(name, is_word_character)) add_scalar(parameter->type, name);
  }
  const std::vector<Sym> written = written_buffers(run);
  // Arrays come in the kernel's order, and locals after them.
  std::vector<Sym> buffers = printer_.kernel.parameters;
  std::erase_if(buffers, [&](const Sym& array) {
    return array->role != Role::Array || !mentions(run, array) ||
           std::ranges::count(except, array) > 0;
  });
  for (const Sym& buffer : buffers_in(run)) {
    if (std::ranges::count(buffers, buffer) + std::ranges::count(inner, buffer) == 0)
      buffers.push_back(buffer);
  }
  for (const Sym& buffer : buffers) {
    if (folded_.contains(buffer)) return std::nullopt;
    const auto variable = as_parameter(printer_, buffer, printer_.expressions.written_rank(*buffer),
                                       std::ranges::count(written, buffer) > 0);
    if (!variable) return std::nullopt;
    visible.push_back(*variable);
  }
  for (const Sym& counter : counters_) add_scalar(Type::Index, printer_.names.of(counter));
  for (const auto& [index, name] : printer_.expressions.named) add_scalar(name.type, name.text);
  return has_foreign_clause(run, visible) ? std::nullopt : std::optional(std::move(visible));
}

void StatementPrinter::print_statement(const Stmt& stmt) {
  if (printer_.as_typed.contains(stmt->id))
    return printer_.out.add("{}{}", printer_.as_typed.at(stmt->id), beside(stmt));
  std::visit(Overloaded{
                 [&](const For& loop) {
                   loop.function.empty() ? print_loop(stmt, loop) : print_function(stmt, loop);
                 },
                 [&](const If&) {
                   print_chain(
                       stmt, [&](const Block& branch) { print_block(branch); },
                       [](const Stmt&) { return true; });
                 },
                 [&](const Assign& assign) { print_assign(stmt, assign); },
                 [&](const Alloc& alloc) { print_alloc(stmt, alloc.buffer); },
                 [&](const Call& call) { print_instruction(stmt, call); },
                 [&](const Return& result) { print_return(stmt, result.value); },
                 [&](const Opaque& opaque) {
                   fail(Problem::Unsupported, opaque.reason, stmt->origin.where);
                 },
             },
             stmt->node);
}

void StatementPrinter::print_if(const Stmt& stmt, const BranchPrinter& print_branch,
                                const std::function<bool(const Stmt&)>& chains) {
  print_comments(stmt, stmt->origin.comments.before);
  print_chain(stmt, print_branch, chains);
  print_comments(stmt, stmt->origin.comments.after);
}

void StatementPrinter::print_chain(const Stmt& stmt, const BranchPrinter& print_branch,
                                   const std::function<bool(const Stmt&)>& chains) {
  const auto continues = [&](const Block& block) {
    if (block.size() != 1 || as<If>(block[0]) == nullptr || exits_.opened(block) != block)
      return false;
    const Comments& comments = block[0]->origin.comments;
    return comments.before.empty() && comments.after.empty() && chains(block[0]);
  };
  for (Stmt link = stmt;;) {
    const If& branch = *as<If>(link);
    printer_.out.add("{}if ({}) {{{}", link == stmt ? "" : "} else ",
                     printer_.expressions.print(branch.condition).text, beside(link));
    print_branch(branch.then);
    if (continues(branch.otherwise)) {
      link = branch.otherwise[0];
      continue;
    }
    if (!branch.otherwise.empty()) {
      printer_.out.add("}} else {{");
      print_branch(branch.otherwise);
    }
    break;
  }
  printer_.out.add("}}");
}

void StatementPrinter::print_loop(const Stmt& stmt, const For& loop) {
  // Nothing may stand between the loops of one directive.
  if (!loop.pragma || !loop.pragma->is_collapsed) name_bounds(printer_, stmt);
  const std::string index_type = printer_.dialect.type(printer_.counter_type(loop));
  const std::string lower = printer_.expressions.print_signed(loop.lower).text;
  Code upper = printer_.expressions.print_signed(loop.upper);
  // A compiler must reload a bound after each store, and g++ drops the hint of a loop whose
  // condition branches, as a sanitizer's checks do.
  const bool is_simple = upper.is_literal || std::ranges::all_of(upper.text, is_word_character);
  if (!is_simple && (reads_memory(loop.upper) || loop.unroll_hint > 1)) {
    const std::string name = printer_.names.invent(loop.counter->name + "_end");
    printer_.out.add("const {} {} = {};", index_type, name, upper.text);
    upper = {name};
  }
  if (!loop.label.empty()) printer_.out.add("// {}:", loop.label);
  if (loop.level != Level::Threads) {
    print_pragma(stmt, loop);
    return print_for(stmt, lower, upper);
  }
  // The directive names what the body uses, so it is written second.
  std::string before = std::exchange(printer_.out.text, "");
  print_for(stmt, lower, upper);
  const std::string code = std::exchange(printer_.out.text, std::move(before));
  print_threads_pragma(stmt, std::string_view(code).substr(code.find('\n')));
  printer_.out.text += code;
}

void StatementPrinter::print_for(const Stmt& stmt, const std::string& lower, const Code& upper) {
  const For& loop = *as<For>(stmt);
  const std::string index_type = printer_.dialect.type(printer_.counter_type(loop));
  const BlockScope scope(printer_);
  printer_.out.add("for ({0} {1} = {2}; {1} < {3}; ++{1}) {{{4}", index_type,
                   printer_.declare_counter(loop), lower, upper.at(Binding::Sum), beside(stmt));
  if (const Sym flag = exits_.stopping_flag(loop))
    printer_.out.add("if ({}) break;", printer_.names.of(flag));
  counters_.push_back(loop.counter);
  has_directive_ = has_directive_ || loop.level == Level::Threads;
  if (collapsed_nest(stmt).size() > 1) {
    print_comments(loop.body[0], loop.body[0]->origin.comments.before);
    print_loop(loop.body[0], *as<For>(loop.body[0]));
    print_comments(loop.body[0], loop.body[0]->origin.comments.after);
  } else {
    print_loop_body(loop);
  }
  counters_.pop_back();
  printer_.out.add("}}");
}

void StatementPrinter::print_pragma(const Stmt& stmt, const For& loop) {
  if (loop.level != Level::Serial && loop.level != Level::Threads)
    fail(Problem::Unsupported, "a loop bound to a GPU has no C or C++ form", stmt->origin.where);
  if (!print_directive(printer_, stmt, false, "", {}) && loop.unroll_hint > 1)
    printer_.out.add("#pragma GCC unroll {}", std::min(loop.unroll_hint, kLargestUnrollHint));
}

void StatementPrinter::print_threads_pragma(const Stmt& stmt, std::string_view body) {
  if (heap_ != nullptr && heap_->storage().serial_loops.contains(stmt))
    return print_pragma(stmt, *as<For>(stmt));
  std::vector<Sym> declared = counters_;
  const std::vector<Sym> inner = symbols_declared_in({stmt});
  for (const Sym& buffer : buffers_in(Block{stmt})) {
    if (pointers_.contains(buffer) && std::ranges::count(inner, buffer) == 0)
      declared.push_back(buffer);
  }
  const bool is_sliced = heap_ != nullptr && heap_->storage().sliced_loops.contains(stmt);
  print_directive(printer_, stmt, true, is_sliced ? heap_->thread_count() : "",
                  steady_variables(printer_, stmt, declared, body));
}

std::string StatementPrinter::element_type(const Sym& local) const {
  if (!is_plain(*local)) {
    const RegisterType* row = local->memory->type_for(local->type);
    if (row == nullptr || local->rank() == 0 ||
        constant(simplify(local->shape.back())) != row->lanes || !element_count(*local)) {
      fail(Problem::Unsupported,
           fmt::format("'{}' is not a fixed number of whole registers of the memory '{}'",
                       local->name, local->memory->name),
           local->where);
    }
    return row->spelling;
  }
  if (local->rank() > 0 && has_built_in_spelling(*local)) return local->spelling;
  const bool is_as_written = std::ranges::count(original_, local) > 0 && !local->spelling.empty() &&
                             excerpt_.outlives(local->spelling) && !is_at_file_scope_;
  return is_as_written ? local->spelling : printer_.dialect.type(local->type);
}

void StatementPrinter::print_alloc(const Stmt& stmt, const Sym& local) {
  if (is_addressed(*local)) return print_placement(stmt, local);
  const Treatment treatment = locals_.treatment(stmt);
  if (treatment == Treatment::Omitted) return print_comments(stmt, {stmt->origin.comments.beside});
  const std::string type = element_type(local);
  const std::string name = printer_.names.declare(local);
  if (heap_ != nullptr && heap_->storage().block_of.contains(stmt)) {
    pointers_.insert(local);
    printer_.expressions.set_written_rank(local, 1);
    printer_.out.add("{}* __restrict {} = {};{}", type, name, heap_->pointer(stmt, type),
                     beside(stmt));
    return;
  }

  const Dialect& dialect = printer_.dialect;
  pointers_.erase(local);
  printer_.expressions.set_written_rank(local, local->rank());
  std::string extents;
  for (std::size_t d = 0; d + (local->memory ? 1 : 0) < local->rank(); ++d)
    extents += fmt::format("[{}]", std::max<std::int64_t>(*constant(simplify(local->shape[d])), 1));
  std::string value;
  if (treatment == Treatment::Zeroed && local->rank() == 0) {
    value = " = " + dialect.zero(local->type).text;
  } else if (treatment == Treatment::Zeroed && local->memory && local->memory->is_sizeless) {
    const std::string& initial = local->memory->type_for(local->type)->initial;
    if (!initial.empty()) value = " = " + initial;
  } else if (treatment == Treatment::Zeroed &&
             (local->memory || *element_count(*local) * bytes(local->type) <= kMostZeroedBytes)) {
    value = dialect.is_c() ? " = {0}" : " = {}";
  }
  const bool is_aligned = local->rank() > 0 && locals_.is_passed_by_address(local);
  const char* alignment = !is_aligned ? "" : dialect.is_c() ? "_Alignas(64) " : "alignas(64) ";
  printer_.out.add("{}{} {}{}{};{}", alignment, type, name, extents, value, beside(stmt));
}

std::string StatementPrinter::destination(const Stmt& stmt) {
  const Expr target = target_of(stmt);
  const Load& element = *target.as<Load>();
  const Treatment treatment = locals_.treatment(stmt);
  if (treatment != Treatment::Plain) {
    const bool is_constant =
        treatment != Treatment::Declares && !locals_.is_passed_by_address(element.buffer);
    return fmt::format("{}{} {}", is_constant ? "const " : "", element_type(element.buffer),
                       printer_.names.declare(element.buffer));
  }
  return element.buffer->memory && as<Call>(stmt) != nullptr
             ? printer_.expressions.row(element)
             : printer_.expressions.print(target).text;
}

void StatementPrinter::print_assign(const Stmt& stmt, const Assign& assign) {
  if (exits_.is_break(assign)) return printer_.out.add("break;{}", beside(stmt));
  if (!is_plain(*assign.buffer)) {
    fail(Problem::Unsupported,
         fmt::format("'{}' is in the memory '{}', which only instructions can reach",
                     assign.buffer->name, assign.buffer->memory->name),
         stmt->origin.where);
  }
  const std::string value =
      assign.is_atomic ? begin_atomic(printer_, assign) : printer_.expressions.assignment(assign);
  printer_.out.add("{} {};{}", destination(stmt), value, beside(stmt));
}

void StatementPrinter::print_instruction(const Stmt& stmt, const Call& call) {
  const Code code = print_call(printer_, call, folded_);
  for (const Sym& buffer : buffers_in(Block{stmt})) folded_.erase(buffer);
  if (locals_.treatment(stmt) == Treatment::Folded && code.text.size() <= kLongestFold) {
    folded_[target_of(stmt).as<Load>()->buffer] = code;
    print_comments(stmt, {stmt->origin.comments.beside});
  } else if (call.instruction->returns) {
    printer_.out.add("{} = {};{}", destination(stmt), code.text, beside(stmt));
  } else {
    printer_.out.add("{};{}", code.text, beside(stmt));
  }
}

void StatementPrinter::print_return(const Stmt& stmt, const Expr& value) {
  if (!value) return print_return(stmt, "");
  // The function's result type may be deduced from this.
  const Code code = printer_.expressions.print(value);
  print_return(
      stmt, (printer_.dialect.is_c() ? code : printer_.dialect.convert(value.type(), code)).text);
}

void StatementPrinter::print_return(const Stmt& stmt, std::string value) {
  if (heap_ != nullptr && printer_.dialect.is_c() && !is_enabled_) {
    if (!value.empty()) {
      const std::string name = printer_.names.invent("result");
      printer_.out.add("const {} {} = {};", printer_.dialect.type(as<Return>(stmt)->value.type()),
                       name, value);
      value = name;
    }
    heap_->release();
  }
  printer_.out.add("return{}{};{}", value.empty() ? "" : " ", value, beside(stmt));
}

bool StatementPrinter::is_wanted(const Stmt& stmt, const std::string& comment) {
  return !comment.empty() && !excerpt_.is_outside(comment) &&
         comments_.emplace(stmt->origin.where.begin, comment).second;
}

void StatementPrinter::print_comment(const std::string& comment) {
  printer_.out.add("{}", without_carriage_returns(comment));
}

void StatementPrinter::print_comments(const Stmt& stmt, const std::vector<std::string>& comments) {
  // Decided for all at once, since one paragraph may repeat a line.
  const std::set<std::string> distinct(comments.begin(), comments.end());
  std::set<std::string> wanted;
  std::ranges::copy_if(distinct, std::inserter(wanted, wanted.end()),
                       [&](const std::string& comment) { return is_wanted(stmt, comment); });
  for (const std::string& comment : comments) {
    if (wanted.contains(comment)) print_comment(comment);
  }
}

std::string StatementPrinter::beside(const Stmt& stmt) {
  const std::string& comment = stmt->origin.comments.beside;
  return is_wanted(stmt, comment) ? "  " + without_carriage_returns(comment) : "";
}

}  // namespace lw::backends
