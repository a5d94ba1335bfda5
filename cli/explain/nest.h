// A kernel at fixed sizes, reduced to the loops and conditions around its accesses to memory.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ir/kernel.h"

namespace lw::cli {

/// Values of the integer parameters, by name.
using Sizes = std::map<std::string, std::int64_t>;

struct Nest {
  /// A bit for each of `buffers`.
  using Buffers = std::uint64_t;
  /// A value for each loop's counter.
  using Counters = std::vector<std::int64_t>;

  /// An integer expression of the counters.
  struct Term {
    enum class Form : std::uint8_t { Constant, Counter, Operation };
    Form form = Form::Constant;
    ir::OpKind kind = ir::OpKind::Add;
    ir::Type type = ir::Type::Index;
    std::int64_t number = 0;  ///< The constant, or the counter's place.
    std::vector<Term> operands;

    /// 0 where it is undefined.
    std::int64_t at(const Counters& values) const;
    bool operator==(const Term&) const = default;
  };

  struct Node {
    enum class Form : std::uint8_t { Loop, Branch, Touch };
    Form form = Form::Touch;
    /// The bounds; what is known of the condition; or the row and the column.
    std::vector<Term> terms;
    bool depends_on_data = false;  ///< Only a branch then has terms.
    Buffers touched = 0;
    std::vector<Node> body;
    std::vector<Node> otherwise;

    // For a loop.
    std::string name;  ///< Empty for one over an instruction's lanes.
    std::size_t counter = 0;
    Buffers moves = 0;   ///< Those of which each iteration may touch another part.
    Buffers limits = 0;  ///< Those around whose accesses a bound or a condition reads the counter.

    /// For a touch: it advances by one column in each iteration of the loop directly around it.
    bool is_consecutive = false;

    bool operator==(const Node&) const = default;
  };

  /// Its last dimension counts as columns, and all others together as rows.
  struct Buffer {
    std::string name;
    int element_bytes = 0;
    bool is_local = false;
    std::optional<std::int64_t> columns;

    bool operator==(const Buffer&) const = default;
  };

  /// Scalars and registers are left out, and so are any buffers after the first 64.
  Nest(const ir::Kernel& kernel, const Sizes& sizes);
  bool operator==(const Nest&) const = default;

  std::vector<Node> nodes;
  std::vector<Buffer> buffers;
  std::size_t counters = 0;
};

}  // namespace lw::cli
