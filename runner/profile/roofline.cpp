#include <fmt/core.h>

#include <sstream>

#include "ir/traverse.h"
#include "runner/profile/profile.h"
#include "runner/programs.h"
#include "runner/timed_call.h"
#include "runner/worker_text.h"

namespace lw::runner {
namespace {

struct Count {
  double operations = 0;
  double in_floats = 0;  ///< A double counts twice, since a vector holds half as many.
};

void count(const ir::Expr& expr, double times, Count& total) {
  const auto* op = expr.as<ir::Op>();
  if (op == nullptr) return;
  for (const ir::Expr& operand : op->operands) count(operand, times, total);
  const bool is_move = op->kind == ir::OpKind::Select || op->kind == ir::OpKind::Cast ||
                       op->kind == ir::OpKind::Bitcast || op->kind == ir::OpKind::Neg;
  if (!ir::is_float(expr.type()) || is_move) return;
  const double operations = op->kind == ir::OpKind::Fma ? 2 * times : times;
  total.operations += operations;
  total.in_floats += expr.type() == ir::Type::F64 ? 2 * operations : operations;
}

/// A loop counts as its trips times the mean of its quartile iterations, which is near enough for
/// triangles. One whose bounds are loaded counts once, and each arm of an unknown test a half.
void count(const ir::Block& block, Scope& scope, double times, Count& total) {
  for (const ir::Stmt& stmt : block) {
    if (const auto* assign = ir::as<ir::Assign>(stmt)) count(assign->value, times, total);
    if (const auto* branch = ir::as<ir::If>(stmt)) {
      const double then = !scope.value(branch->condition)  ? 0.5
                          : scope.holds(branch->condition) ? 1
                                                           : 0;
      count(branch->then, scope, times * then, total);
      count(branch->otherwise, scope, times * (1 - then), total);
    }
    const auto* loop = ir::as<ir::For>(stmt);
    if (loop == nullptr) continue;
    const std::optional<ir::Wide> lower = scope.integer(loop->lower);
    const std::optional<ir::Wide> upper = scope.integer(loop->upper);
    if (!lower || !upper) count(loop->body, scope, times, total);
    if (!lower || !upper || *upper <= *lower) continue;
    const auto trips = static_cast<double>(*upper - *lower);
    for (const int quarters : {1, 3}) {
      const ir::Wide at = *lower + (*upper - *lower) * quarters / 4;
      scope.set(loop->counter, as_scalar(static_cast<double>(at), ir::Type::Index));
      count(loop->body, scope, times * trips / 2, total);
    }
  }
}

}  // namespace

Roofline measure_roofline(const Subject& subject, const GivenSizes& given, int threads) {
  const ir::Kernel& kernel = subject.kernels.front().before;
  const TimedCall call = timed_call(subject, given);
  Scope scope(kernel, call.arguments);
  Count total;
  count(kernel.body, scope, 1, total);
  std::size_t bytes = 0;
  for (const Region& region : call.request.regions) bytes += region.bytes.size();

  const Workspace workspace;
  const Toolchain toolchain = toolchain_for(subject, Purpose::Timing);
  const Build build{"roofs",
                    workspace.write("roofs.c", roofs_text()),
                    {"-O2", "-march=native", "-ffp-contract=fast", "-fopenmp"}};
  require_built(toolchain.build(workspace, {&build, 1}).front(), Problem::Unsupported,
                "cannot build the program that measures the roofline");
  const Exit exit = Child(workspace, "run",
                          {.words = {workspace.path(build.name), std::to_string(bytes)},
                           .environment = {fmt::format("OMP_NUM_THREADS={}", threads)},
                           .output = "rates"})
                        .wait();
  double each_operation = 0;
  double reading = 0;
  if (!(std::istringstream(workspace.read("rates")) >> each_operation >> reading)) {
    throw Failure({.problem = Problem::Unsupported,
                   .message = "cannot measure the roofline",
                   .details = gist(exit.log)});
  }
  return {total.operations, static_cast<double>(bytes), total.in_floats * each_operation, reading};
}

}  // namespace lw::runner
