#include "emulator/shadow.h"

namespace lw::emulator {
namespace {

bool is_ordered(const Access& earlier, const Access& later, const Knowledge& knowledge) {
  if (earlier.block != later.block) return false;
  const bool changes_proxy = earlier.use != Use::Read && earlier.event.role < Role::Products &&
                             later.event.role >= Role::Products;
  return changes_proxy ? knowledge.knows_through_fence(earlier.event)
                       : knowledge.knows(earlier.event);
}

}  // namespace

void Shadow::begin_era() {
  ++era_;
  entries_.resize(1);
  free_ = 0;
}

void Shadow::unlink(std::uint32_t& link) {
  const std::uint32_t entry = link;
  link = entries_[entry].next;
  entries_[entry].next = free_;
  free_ = entry;
}

void Shadow::forget(std::uint32_t& list, std::uint16_t mask) {
  for (std::uint32_t* link = &list; *link != 0;) {
    Entry& entry = entries_[*link];
    entry.mask &= static_cast<std::uint16_t>(~mask);
    if (entry.mask == 0) {
      unlink(*link);
    } else {
      link = &entry.next;
    }
  }
}

/// Keeps lists short. Whatever conflicts with a dropped entry conflicts with one that stays.
void Shadow::drop_implied(std::uint32_t& list, std::uint16_t mask, const Access& access,
                          const Knowledge& knowledge) {
  if (list != 0 && entries_[list].access.block != access.block) {
    // Nothing is ordered after a block that has ended, so one witness for each byte will do.
    std::uint16_t covered = 0;
    for (std::uint32_t* link = &list; *link != 0;) {
      Entry& entry = entries_[*link];
      if ((entry.mask & ~covered) == 0) {
        unlink(*link);
      } else {
        covered |= entry.mask;
        link = &entry.next;
      }
    }
  }
  while (list != 0 && (entries_[list].mask & ~mask) == 0 &&
         is_ordered(entries_[list].access, access, knowledge))
    unlink(list);
}

const Access* Shadow::touch(Cell& cell, std::uint16_t mask, const Access& access,
                            const Knowledge& knowledge) {
  if (cell.era != era_) cell = {.era = era_};
  const auto own = static_cast<std::size_t>(access.use);
  for (std::size_t use = 0; use < cell.lists.size(); ++use) {
    if (use == own && access.use != Use::Write) continue;
    for (std::uint32_t at = cell.lists[use]; at != 0; at = entries_[at].next) {
      const Entry& entry = entries_[at];
      if ((entry.mask & mask) != 0 && !is_ordered(entry.access, access, knowledge))
        return &entry.access;
    }
  }
  if (access.use == Use::Write) {
    for (std::uint32_t& list : cell.lists) forget(list, mask);
  } else {
    drop_implied(cell.lists[own], mask, access, knowledge);
  }
  std::uint32_t fresh = free_;
  if (fresh == 0) {
    fresh = static_cast<std::uint32_t>(entries_.size());
    entries_.emplace_back();
  }
  free_ = entries_[fresh].next;
  entries_[fresh] = {access, cell.lists[own], mask};
  cell.lists[own] = fresh;
  return nullptr;
}

}  // namespace lw::emulator
