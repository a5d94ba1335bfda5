// The state that the printers of one region share.
#pragma once

#include <fmt/format.h>

#include <map>
#include <string>
#include <unordered_map>

#include "backends/expression_printer.h"

namespace lw::backends {

/// Lines of code. The formatter indents them.
class Lines {
 public:
  template <class... Args>
  void add(fmt::format_string<Args...> format, Args&&... args) {
    // A comment in the first column would be aligned with a directive after it.
    const std::string line = fmt::format(format, std::forward<Args>(args)...);
    text += (line.starts_with('#') || line.empty() ? "" : " ") + line + '\n';
  }

  std::string text;
};

struct Printer {
  Printer(const ir::Kernel& scheduled, const Region& region, Prelude& prelude)
      : kernel(scheduled), names(kernel, region), dialect(kernel, names.surrounding(), prelude) {
    expressions.folding = {region.before, region.after};
  }
  Printer(const Printer&) = delete;
  Printer& operator=(const Printer&) = delete;

  /// Of a variable that holds the index. On a GPU, 64 bits take two registers and more time.
  ir::Type index_type(const ir::Expr& index) const {
    const bool is_narrow = dialect.is_cuda() && ranges.of(index).fits(ir::Type::I32);
    return is_narrow ? ir::Type::I32 : ir::Type::Index;
  }
  ir::Type counter_type(const ir::For& loop) const {
    return index_type(loop.lower) == ir::Type::I32 ? index_type(loop.upper) : ir::Type::Index;
  }
  /// Bounds and names the loop's counter for the current block.
  std::string declare_counter(const ir::For& loop) {
    ranges.enter(loop);
    std::string name = names.declare(loop.counter);
    if (counter_type(loop) == ir::Type::I32)
      expressions.named.emplace_back(ir::var(loop.counter), Code{name, ir::Type::I32});
    return name;
  }

  const ir::Kernel& kernel;
  Names names;
  Dialect dialect;
  Ranges ranges;
  ExpressionPrinter expressions{dialect, names, ranges};
  Lines out;
  /// Arrays that the guard lets share their memory, so that their accesses must stay in order.
  std::vector<ir::Sym> in_place;
  /// Statements to print as the source has them.
  std::map<ir::StmtId, std::string> as_typed;
  /// Whether instructions may be used only in a function of their own.
  bool needs_enabling = false;
  /// Where the locals of addressed memories start.
  std::unordered_map<ir::Sym, std::int64_t> first_registers;
  /// The variables that the host has made for instructions with a `prepare`.
  std::map<const ir::Call*, std::string> prepared;
};

/// A C block: the names and named indices declared while it lives end with it.
class BlockScope {
 public:
  explicit BlockScope(Printer& printer)
      : names_(printer.names), named_(printer.expressions.named), outer_(named_.size()) {}
  ~BlockScope() { named_.resize(outer_); }
  BlockScope(const BlockScope&) = delete;
  BlockScope& operator=(const BlockScope&) = delete;

 private:
  Names::Scope names_;
  std::vector<std::pair<ir::Expr, Code>>& named_;
  std::size_t outer_;
};

}  // namespace lw::backends
