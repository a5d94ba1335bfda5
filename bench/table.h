#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace bench {

// A Markdown table of GFLOP/s, printed a row at a time as the results arrive. Ratios appear if
// one of the contenders is "openblas".
class Table {
 public:
  // Prints the header.
  explicit Table(const std::vector<std::string>& contenders);

  void print_row(const std::string& label, const std::vector<double>& rates);

  // The geometric mean and the minimum of each column's ratios.
  void print_summary() const;

 private:
  std::optional<std::size_t> baseline_;
  std::vector<std::vector<double>> ratios_;  // By column, then row.
};

}  // namespace bench
