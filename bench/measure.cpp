#include "measure.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace bench {
namespace {

// Long enough for the clock, and short enough to fit between disturbances.
constexpr double kTurnSeconds = 2e-3;
// Long calls may overrun the budget by this factor to collect this many samples.
constexpr double kOverrun = 4;
constexpr std::size_t kWantedSamples = 12;

// The part of `shape` that a contender is timed on.
Shape workload(const Worker& worker, Shape shape) {
  if (worker.name() == "peak") return {512, 512, 512};
  if (worker.name() == "plain") {
    // It walks all of B once for each row, so a few rows give its rate.
    const double rows = 1e7 / (double(shape.n) * shape.k);
    shape.m = std::min(shape.m, std::max(1, static_cast<int>(rows)));
  }
  if (worker.name() == "polly-omp" && shape.flops() > 1e9) {
    // Likewise for each band of 32 rows, its unit of parallel work.
    shape.m = std::min(shape.m, 32 * worker.threads());
  }
  return shape;
}

// One contender's samples on one shape.
class Series {
 public:
  // Checks the result, with a call that also sizes the first turn.
  Series(Worker& worker, Operands& operands, Shape shape)
      : worker_(worker), shape_(workload(worker, shape)) {
    const bool multiplies = worker.name() != "peak";
    if (multiplies) operands.reset(shape_);
    call_seconds_ = worker.time(shape_, 0, 1);
    if (multiplies && !operands.holds_product(shape_)) {
      throw std::runtime_error(worker.name() + " gives a wrong result on " + shape_.name());
    }
  }

  bool wants_turn(double budget) const {
    return spent_ < (rates_.size() < kWantedSamples ? kOverrun * budget : budget);
  }

  void take_turn() {
    const int calls = static_cast<int>(std::ceil(kTurnSeconds / std::max(call_seconds_, 1e-8)));
    // Refills the caches and wakes the threads; a long call does not need it.
    const int warm_ups = call_seconds_ < 5 * kTurnSeconds ? 1 + calls / 8 : 0;
    call_seconds_ = worker_.time(shape_, warm_ups, calls) / calls;
    spent_ += call_seconds_ * (warm_ups + calls);
    rates_.push_back(shape_.flops() / call_seconds_ / 1e9);
  }

  double rate(double quantile) {
    std::ranges::sort(rates_);
    return rates_[std::lround(quantile * double(rates_.size() - 1))];
  }

 private:
  Worker& worker_;
  Shape shape_;
  double call_seconds_;
  double spent_ = 0;
  std::vector<double> rates_;
};

}  // namespace

std::vector<double> measure(std::deque<Worker>& workers, Operands& operands, Shape shape,
                            const Options& options) {
  std::vector<Series> all;
  for (Worker& worker : workers) all.emplace_back(worker, operands, shape);

  operands.reset(shape);
  for (bool active = true; active;) {
    active = false;
    for (Series& series : all) {
      if (!series.wants_turn(options.seconds)) continue;
      series.take_turn();
      active = true;
    }
  }

  std::vector<double> rates;
  for (Series& series : all) rates.push_back(series.rate(options.quantile));
  return rates;
}

}  // namespace bench
