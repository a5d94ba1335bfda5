// What one block of a launch runs, as the body of a `__global__` function.
#pragma once

#include "backends/statement_printer.h"
#include "checker/barriers.h"
#include "ir/gpu.h"

namespace lw::backends::cuda {

/// Whether `code` names the variable, as against a member of that name.
bool uses_variable(std::string_view code, std::string_view name);

class KernelPrinter : public StatementPrinter {
 public:
  /// `outermost` is the launch's first loop over blocks, which stands at `context`.
  KernelPrinter(Printer& printer, const Excerpt& excerpt, const checker::Context& context,
                const ir::Stmt& outermost);

  /// The counters of the grid must be declared.
  void print_body();

  /// Whether what one thread stores may be meant for another.
  bool synchronizes() const { return synchronizes_; }

 private:
  void print_statement(const ir::Stmt& stmt) override;
  void print_loop_body(const ir::For& loop) override;
  void print_pragma(const ir::Stmt& stmt, const ir::For& loop) override;

  /// Prints the body of `loops`, with what they imply of the parameters' signs. An index such as
  /// `n - 32 * io` fits 32 bits only where `n` is not negative.
  void print_inside(const ir::Block& loops);
  void print_barrier(ir::Team team);
  void print_team_loop(const ir::Stmt& stmt, const ir::For& loop);
  void print_store(const ir::Stmt& stmt, const ir::Assign& assign);
  void print_shared(const ir::Stmt& stmt, const ir::Sym& local);
  void print_registers(const ir::Stmt& stmt, const ir::Sym& local);
  /// This thread's number in its team of that size.
  std::string rank_in(std::int64_t team_threads) const;
  /// The counters of team loops never change in a thread, so each is declared once, at the top.
  void name_members(const ir::Block& block, std::int64_t around);

  struct Member {
    std::string counter;  ///< As the IR names it.
    std::string number;   ///< Of this thread's team, in the one around it.
    std::string name;
  };

  checker::Context context_;  ///< Inside the loops that are being printed.
  ir::Launch launch_;
  ir::SharedLayout layout_;
  checker::Barriers barriers_;
  std::unordered_map<const ir::For*, ir::Stmt> loops_;
  std::vector<Member> members_;
  std::unordered_map<ir::Stmt, std::string> member_names_;
  std::vector<ir::Sym> own_;
  std::int64_t block_threads_;
  ir::Team team_ = ir::Team::Block;
  std::int64_t team_threads_;
  bool synchronizes_ = false;
};

}  // namespace lw::backends::cuda
