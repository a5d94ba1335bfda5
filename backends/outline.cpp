#include "backends/outline.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "backends/storage.h"
#include "backends/uses.h"
#include "ir/access.h"
#include "ir/pragma.h"
#include "ir/simplify.h"
#include "ir/target.h"
#include "ir/traverse.h"

namespace lw::backends {
namespace {

using namespace ir;

/// The share of a register file that the block's own loops keep as accumulators.
double tile_size(const Block& block) {
  Block loops = block;
  std::erase_if(loops, [](const Stmt& stmt) { return as<For>(stmt) == nullptr; });
  double size = 0;
  for (const Stmt& stmt : block) {
    const auto* alloc = as<Alloc>(stmt);
    if (alloc == nullptr || !alloc->buffer->memory || is_addressed(*alloc->buffer)) continue;
    const Symbol& local = *alloc->buffer;
    const RegisterType* row = local.memory->type_for(local.type);
    if (row != nullptr && std::ranges::count(written_buffers(loops), alloc->buffer) > 0) {
      size += static_cast<double>(element_count(local).value_or(0)) / row->lanes /
              std::max(local.memory->registers, 1);
    }
  }
  return size;
}

/// Whether the block is a tile, or chooses among tiles.
bool is_tile(const Block& block) {
  return tile_size(block) > 0 || std::ranges::any_of(block, [](const Stmt& stmt) {
           const auto* branch = as<If>(stmt);
           return branch != nullptr && (is_tile(branch->then) || is_tile(branch->otherwise));
         });
}

bool is_tile_loop(const Stmt& stmt) { return as<For>(stmt) && is_tile(as<For>(stmt)->body); }

/// Whether it must stay in the kernel: it returns, starts threads, or holds rows of tiles itself.
bool is_outer(const Stmt& stmt) {
  bool found = false;
  walk({stmt}, [&](const Stmt& part) {
    const auto* loop = as<For>(part);
    found = found || as<Return>(part) != nullptr || (part != stmt && is_tile_loop(part)) ||
            (loop != nullptr && loop->level != Level::Serial);
  });
  return found;
}

/// Updates `is_set` to what is sure at the end of the block.
bool may_read_unset(const Block& block, const Sym& local, bool& is_set) {
  for (auto stmt = block.begin(); stmt != block.end() && !is_set; ++stmt) {
    const auto reads = [&](const Expr& expr) { return mentions(expr, local); };
    if (const Expr target = target_of(*stmt); target && target.as<Load>()->buffer == local) {
      is_set = true;
      break;
    }
    if (std::ranges::any_of(expressions(*stmt), reads)) return true;
    is_set = as<If>(*stmt) != nullptr;
    for (const Block* inner : blocks(*stmt)) {
      bool is_set_inside = false;
      if (may_read_unset(*inner, local, is_set_inside)) return true;
      is_set = is_set && is_set_inside;
    }
  }
  return false;
}

}  // namespace

bool is_set_before_reads(const Kernel& kernel, const Sym& local) {
  bool is_set = false;
  return !may_read_unset(kernel.body, local, is_set);
}

bool has_foreign_clause(const Block& block, const std::vector<Variable>& visible) {
  const Words keywords = words_in(
      "static dynamic guided auto runtime monotonic nonmonotonic simd parallel master primary "
      "close spread true false");
  const auto is_foreign = [&](const Clause::Piece& piece) {
    const std::string& text = piece.text;
    return !piece.value && is_word_character(text[0]) && (text[0] < '0' || text[0] > '9') &&
           !keywords.contains(text) && !text.starts_with("omp_get_") &&
           std::ranges::count(visible, text, &Variable::name) == 0;
  };
  bool found = false;
  walk(block, [&](const Stmt& stmt) {
    const auto* loop = as<For>(stmt);
    if (loop == nullptr || !loop->pragma || loop->level == Level::Serial) return;
    for (const Clause& clause : loop->pragma->clauses)
      found = found || std::ranges::any_of(clause.argument, is_foreign);
  });
  return found;
}

bool has_built_in_spelling(const Symbol& buffer) {
  const Words spelled = words_in(buffer.spelling);
  return !buffer.is_scratch && !spelled.empty() &&
         std::ranges::includes(words_in("bool char int long short signed unsigned"), spelled);
}

// The IR does not tell `long` from `long long` or an enumeration from its integer, but pointers do.
std::optional<std::string> pointee(const Dialect& dialect, const Symbol& buffer) {
  if (is_float(buffer.type) || buffer.is_scratch) return dialect.type(buffer.type);
  if (has_built_in_spelling(buffer)) return buffer.spelling;
  const std::string exact =
      fmt::format("{}int{}_t", is_unsigned(buffer.type) ? "u" : "", 8 * bytes(buffer.type));
  if (buffer.spelling == exact || buffer.spelling == "std::" + exact)
    return dialect.library(exact, "stdint");
  return std::nullopt;
}

std::string function_stem(const Kernel& kernel) {
  return kernel.name.substr(kernel.name.rfind(':') + 1);
}

bool has_large_tile(const Block& body) {
  bool found = false;
  walk(body, [&](const Stmt& stmt) {
    for (const Block* inner : blocks(stmt)) found = found || tile_size(*inner) >= 0.5;
  });
  return found;
}

Block row_of_tiles(const Block& block, std::size_t position) {
  const auto first = block.begin() + static_cast<std::ptrdiff_t>(position);
  if (!is_tile_loop(*first) || is_outer(*first)) return {};
  const auto last = std::find_if(first, block.end(), [](const Stmt& stmt) {
    return is_outer(stmt) || !(is_tile_loop(stmt) || is_tile({stmt}));
  });
  // A tail that is neither a loop nor a branch declares its registers in this very block.
  const Block rest(last, block.end());
  return {first, is_tile(rest) && std::ranges::none_of(rest, is_outer) ? block.end() : last};
}

std::optional<Variable> as_parameter(const Printer& printer, const Sym& buffer,
                                     std::size_t written_rank, bool is_written) {
  const std::string& name = printer.names.of(buffer);
  const bool is_by_value = buffer->memory || buffer->rank() == 0;
  if (is_by_value && !is_set_before_reads(printer.kernel, buffer)) return std::nullopt;
  if (buffer->memory) {
    if (is_written || buffer->rank() != 1 || !std::ranges::all_of(name, is_word_character))
      return std::nullopt;
    return Variable{name, buffer->memory->type_for(buffer->type)->spelling + " " + name};
  }
  if (buffer->rank() == 0) {
    if (is_written || buffer->role != Role::Local || !std::ranges::all_of(name, is_word_character))
      return std::nullopt;
    return Variable{name, printer.dialect.type(buffer->type) + " " + name};
  }
  const auto element = pointee(printer.dialect, *buffer);
  if (!element || has_parts(*buffer) || !std::ranges::all_of(name, is_word_character))
    return std::nullopt;
  // New code runs only when each array that it writes is apart from all others, or else
  // is used in place.
  const char* promise = std::ranges::count(printer.in_place, buffer) > 0 ? "" : "__restrict ";
  const char* qualifier = is_written ? "" : "const ";
  if (written_rank == 1)
    return Variable{name, fmt::format("{}{}* {}{}", qualifier, *element, promise, name)};
  std::string rows;
  for (std::size_t d = 1; d < buffer->rank(); ++d) {
    const auto extent = constant(simplify(buffer->shape[d]));
    if (!extent || *extent <= 0) return std::nullopt;
    rows += fmt::format("[{}]", *extent);
  }
  return Variable{name, fmt::format("{}{} (*{}{}){}", qualifier, *element, promise, name, rows)};
}

std::string define_outlined(Printer& printer, const std::string& stem, const std::string& body,
                            const std::vector<Variable>& visible, const std::string& result,
                            const std::string& attributes, bool may_be_inlined) {
  Words used = words_in(body);
  Words in_directives;
  for (const Token& token : scan(body)) {
    const std::size_t clauses = token.text.find('(');
    if (token.kind == Token::Kind::Directive && clauses != std::string_view::npos)
      in_directives.merge(words_in(token.text.substr(clauses)));
  }
  std::vector<std::string> parameters;
  std::vector<std::string> arguments;
  for (const auto& [name, declaration, argument] : visible) {
    const bool is_in_code = used.erase(name) > 0;
    const bool is_in_clause = in_directives.erase(name) > 0;
    if (!is_in_code && !is_in_clause) continue;
    // A directive counts only under OpenMP.
    parameters.push_back(is_in_code ? declaration : "__attribute__((unused)) " + declaration);
    arguments.push_back(argument.empty() ? name : argument);
  }
  Prelude& prelude = printer.dialect.prelude();
  const std::string name = prelude.new_function_name("lw_" + stem);
  prelude.define_function(fmt::format("{}{}static {} {}({}) {{\n{}}}",
                                      attributes.empty() ? "" : attributes + "\n",
                                      may_be_inlined ? "" : "__attribute__((noinline)) ", result,
                                      name, fmt::join(parameters, ", "), body));
  return fmt::format("{}({})", name, fmt::join(arguments, ", "));
}

void print_outlined(Printer& printer, const std::string& stem, const std::string& body,
                    const std::vector<Variable>& visible, const std::string& attributes) {
  printer.out.add("{};", define_outlined(printer, stem, body, visible, "void", attributes));
}

}  // namespace lw::backends
