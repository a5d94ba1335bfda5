#include "checker/ledger.h"

#include <algorithm>
#include <utility>

namespace lw::checker {
namespace {

Ledger*& current() {
  thread_local Ledger* ledger = nullptr;
  return ledger;
}

}  // namespace

Ledger::Ledger() : outer_(std::exchange(current(), this)) {}
Ledger::~Ledger() { current() = outer_; }

std::vector<RuledOut> Ledger::ruled_out() const {
  std::vector<RuledOut> settled = ruled_out_;
  std::erase_if(settled, [&](const RuledOut& entry) {
    return std::ranges::count(left_open_, entry.hazard) > 0;
  });
  return settled;
}

void Ledger::note_ruled_out(const std::string& rule, const std::string& hazard) {
  if (current() != nullptr && !hazard.empty()) merge_into(current()->ruled_out_, {rule, hazard, 1});
}

void Ledger::note_left_open(const std::string& hazard) {
  if (current() != nullptr && std::ranges::count(current()->left_open_, hazard) == 0)
    current()->left_open_.push_back(hazard);
}

void merge_into(std::vector<RuledOut>& all, const RuledOut& more) {
  const auto same = std::ranges::find(all, more.hazard, &RuledOut::hazard);
  if (same == all.end()) {
    all.push_back(more);
  } else {
    same->times += more.times;
  }
}

}  // namespace lw::checker
