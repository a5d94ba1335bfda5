// What the checker has ruled out, for explaining a step. Nothing here affects a verdict.
#pragma once

#include <string>
#include <vector>

namespace lw::checker {

/// Something that would have made a step wrong, in the words of its refusal.
struct RuledOut {
  std::string rule;
  std::string hazard;
  int times = 0;
};

/// While one lives, it takes all that its thread notes.
class Ledger {
 public:
  Ledger();
  ~Ledger();
  Ledger(const Ledger&) = delete;
  Ledger& operator=(const Ledger&) = delete;

  /// Leaves out a hazard that was also left open, as when a step tries one way and takes another.
  std::vector<RuledOut> ruled_out() const;

  static void note_ruled_out(const std::string& rule, const std::string& hazard);
  static void note_left_open(const std::string& hazard);

 private:
  std::vector<RuledOut> ruled_out_;
  std::vector<std::string> left_open_;
  Ledger* outer_;
};

/// Adds `more` to the entry for the same hazard, or as a new one.
void merge_into(std::vector<RuledOut>& all, const RuledOut& more);

}  // namespace lw::checker
