// The host code that allocates scratch and launches kernels, and those kernels.
#pragma once

#include "backends/cuda/program.h"
#include "backends/statement_printer.h"
#include "ir/gpu.h"

namespace lw::backends::cuda {

/// How the generated functions receive a parameter of the program.
Variable as_variable(const Printer& printer, const Program& program, const ir::Sym& parameter);

class Launcher : public StatementPrinter {
 public:
  /// The name of each kernel starts with `stem`. `stream` is a variable.
  Launcher(Printer& printer, const Excerpt& excerpt, const Program& program,
           checker::Solver& solver, std::string stem, std::string stream);

  /// Prints statements that return an error or fall through, and defines the kernels.
  void print_body();

  /// One for each launch, in source order.
  const std::vector<std::string>& kernel_names() const { return kernel_names_; }

 private:
  /// How the host covers one loop over blocks.
  struct Axis {
    const ir::For* loop = nullptr;
    char name = 'x';
    std::string first;  ///< The counter of a loop over several grids; empty if one will do.
    std::string blocks;
  };

  void print_statement(const ir::Stmt& stmt) override;
  void print_alignment_test();
  void print_scratch(const ir::Stmt& stmt, const ir::Sym& local);
  void print_launch(const ir::Stmt& outermost);
  /// Opens a C block that runs only if the axis has blocks, unless it always has. Says if it did.
  bool open_axis(Axis& axis);
  /// Defines the kernel, and gives its arguments.
  std::vector<std::string> define_kernel(const ir::Stmt& outermost, const std::vector<Axis>& axes,
                                         const std::vector<Variable>& objects);
  /// Makes what the launch's instructions need of the host.
  std::vector<Variable> print_preparations(const ir::Stmt& outermost);
  std::vector<Variable> visible_to(const ir::Stmt& outermost, bool synchronizes) const;
  void print_check(const std::string& call);

  const Program& program_;
  checker::Solver& solver_;
  std::string stem_;
  std::string stream_;
  std::vector<std::string> kernel_names_;
};

}  // namespace lw::backends::cuda
