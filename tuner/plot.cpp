#include "tuner/plot.h"

#include <fmt/core.h>

#include "runner/words.h"

namespace lw::tuner {
namespace {

constexpr double kLeft = 60;
constexpr double kRight = 620;
constexpr double kTop = 40;
constexpr double kBottom = 300;
constexpr int kLevels = 5;
constexpr std::size_t kMostTicks = 10;

std::string label(double x, double y, std::string_view anchor, const std::string& text) {
  return fmt::format("<text x='{:.1f}' y='{:.1f}' text-anchor='{}'>{}</text>\n", x, y, anchor,
                     runner::replace_all(runner::replace_all(text, "&", "&amp;"), "<", "&lt;"));
}

/// 1, 2 or 5 times a power of ten.
std::size_t tick_step(std::size_t count) {
  for (std::size_t power = 1;; power *= 10) {
    for (const std::size_t step : {power, 2 * power, 5 * power}) {
      if (count <= step * kMostTicks) return step;
    }
  }
}

}  // namespace

std::string convergence_plot(const std::string& title,
                             const std::vector<Measurement>& measurements) {
  const double best = ranked(measurements).front()->seconds;
  const std::size_t count = measurements.size();
  const auto x = [&](std::size_t number) {
    return kLeft + (kRight - kLeft) * static_cast<double>(number) / static_cast<double>(count);
  };
  const auto y = [](double share) { return kBottom - (kBottom - kTop) * share; };

  std::string svg =
      "<svg xmlns='http://www.w3.org/2000/svg' width='640' height='350' font-family='sans-serif' "
      "font-size='12'>\n<rect width='640' height='350' fill='white'/>\n";
  svg +=
      label(kLeft, 22, "start", fmt::format("{}: speed, where 100% is {}", title, duration(best)));
  svg += label((kLeft + kRight) / 2, 338, "middle", "Candidates (red: refused or failed)");
  for (int level = 0; level <= kLevels; ++level) {
    const double height = y(static_cast<double>(level) / kLevels);
    svg += fmt::format("<path d='M{} {:.1f}H{}' stroke='#ddd'/>\n", kLeft, height, kRight);
    svg += label(kLeft - 8, height + 4, "end", fmt::format("{}%", 100 * level / kLevels));
  }
  for (std::size_t tick = 0; tick <= count; tick += tick_step(count))
    svg += label(x(tick), kBottom + 18, "middle", std::to_string(tick));

  std::string line = fmt::format("M{:.1f} {}", x(1), kBottom);
  double highest = 0;
  for (std::size_t m = 0; m < count; ++m) {
    const double share = measurements[m].is_measured() ? best / measurements[m].seconds : 0;
    svg += fmt::format("<circle cx='{:.1f}' cy='{:.1f}' r='2.5' fill='{}'/>\n", x(m + 1), y(share),
                       share > 0 ? "#888" : "#c33");
    if (share > highest) line += fmt::format("H{:.1f}V{:.1f}", x(m + 1), y(highest = share));
  }
  return fmt::format("{}<path d='{}H{}' fill='none' stroke='#16b' stroke-width='2'/>\n</svg>\n",
                     svg, line, kRight);
}

}  // namespace lw::tuner
