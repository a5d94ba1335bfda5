#include "table.h"

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace bench {
namespace {

constexpr int kWidth = 14;

std::string fixed(double value, int decimals) {
  char text[64];
  std::snprintf(text, sizeof text, "%.*f", decimals, value);
  return text;
}

std::string ratio_text(double ratio) { return fixed(ratio, 2) + "x"; }

void print_line(const std::string& label, const std::vector<std::string>& cells) {
  std::printf("| %-*s |", kWidth, label.c_str());
  for (const auto& cell : cells) std::printf(" %*s |", kWidth, cell.c_str());
  std::printf("\n");
  std::fflush(stdout);
}

double geometric_mean(const std::vector<double>& values) {
  double sum = 0;
  for (const double value : values) sum += std::log(value);
  return std::exp(sum / double(values.size()));
}

}  // namespace

Table::Table(const std::vector<std::string>& contenders) : ratios_(contenders.size()) {
  const auto baseline = std::ranges::find(contenders, "openblas");
  if (baseline != contenders.end()) baseline_ = baseline - contenders.begin();
  print_line("MxNxK", contenders);
  print_line(std::string(kWidth, '-'),
             std::vector(contenders.size(), std::string(kWidth - 1, '-') + ":"));
}

void Table::print_row(const std::string& label, const std::vector<double>& rates) {
  std::vector<std::string> cells;
  for (std::size_t column = 0; column < rates.size(); ++column) {
    cells.push_back(fixed(rates[column], 1));
    if (!baseline_) continue;
    ratios_[column].push_back(rates[column] / rates[*baseline_]);
    if (column != *baseline_) cells.back() += " (" + ratio_text(ratios_[column].back()) + ")";
  }
  print_line(label, cells);
}

void Table::print_summary() const {
  if (!baseline_) return;
  std::vector<std::string> means, minima;
  for (const auto& ratios : ratios_) {
    means.push_back(ratio_text(geometric_mean(ratios)));
    minima.push_back(ratio_text(std::ranges::min(ratios)));
  }
  print_line("**geomean**", means);
  print_line("**minimum**", minima);
}

}  // namespace bench
