// The code that obtains and frees heap scratch.
#pragma once

#include <string>
#include <vector>

#include "backends/outline.h"
#include "backends/storage.h"

namespace lw::backends {

class Heap {
 public:
  /// Prints the allocations.
  Heap(Printer& printer, Storage storage);

  const Storage& storage() const { return storage_; }
  /// The condition that they all succeeded.
  std::string is_available() const;
  /// The variable that bounds the size of a sliced loop's team.
  const std::string& thread_count() const { return thread_count_; }
  /// This thread's memory for the local that `alloc` declares, as a pointer to `element`.
  std::string pointer(const ir::Stmt& alloc, const std::string& element) const;
  /// What another function needs in order to use them.
  std::vector<Variable> variables() const;
  /// Prints what frees them, if the language needs it.
  void release() const;

 private:
  struct Allocation {
    std::string memory;
    std::string slice;  ///< The elements for each thread; empty if the threads share it.
  };

  Allocation allocate(const HeapBlock& block);
  std::string slice_length(const ir::Symbol& local);

  Printer& printer_;
  Storage storage_;
  std::string thread_count_;
  std::vector<Allocation> allocations_;
};

/// The product of the extents, for any values: 0 if one is not positive, and never more than a
/// bound that exceeds every real array.
std::string print_size(const Printer& printer, const std::vector<ir::Expr>& extents);

}  // namespace lw::backends
