// One kernel, open in Lua, under moves that can be taken back.
#pragma once

#include <string>
#include <vector>

#include "engine/binding.h"
#include "tests/fuzz/finding.h"

namespace lw::fuzz {

/// A call of a primitive or of a library operator.
struct Move {
  std::string name;
  rewrites::List arguments;
  ir::Block body;  ///< The kernel before it, in which its handles have their meaning.

  /// As a line of a script.
  std::string text() const;
};

/// The source of a random function for each seed from the first.
std::vector<std::string> draw_kernels(std::int64_t first_seed, std::size_t count);
std::string kernel_name(std::int64_t seed);
/// A file that holds these functions.
std::shared_ptr<const SourceFile> source_file(const std::string& functions);

class Workbench {
 public:
  /// The arguments must outlive it. Throws if the kernel is refused.
  Workbench(const frontend::TranslationUnit& unit, const std::string& name,
            const ir::Target& target, checker::Solver& solver);

  rewrites::Schedule& schedule() { return binding_.schedule(0); }
  void seed(std::int64_t seed);
  /// `previous` names the last accepted move, if any. Nothing if the move finds nothing to act on.
  std::optional<Move> draw(const std::string& previous, bool has_changed);
  /// These throw `Failure`, and may then have applied some of an operator's steps.
  void play(const Move& move);
  void play(const std::string& line);

 private:
  rewrites::List call(const char* function, const rewrites::List& arguments);

  engine::Sandbox sandbox_;
  engine::Binding binding_;
};

}  // namespace lw::fuzz
