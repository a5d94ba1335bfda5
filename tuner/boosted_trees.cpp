#include "tuner/boosted_trees.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <xgboost/c_api.h>

#include <cmath>
#include <numeric>

#include "support/diagnostic.h"

namespace lw::tuner {
namespace {

constexpr int kTrees = 40;

void* open_library() {
  for (const char* name : {"libxgboost.so.0", "libxgboost.so"}) {
    if (void* library = ::dlopen(name, RTLD_LAZY | RTLD_LOCAL)) return library;
  }
  throw Failure({.problem = Problem::BadInput,
                 .message = "found no XGBoost library, which the guided search needs",
                 .help = "install libxgboost0, or give '--search random'"});
}

template <class Function>
Function* look_up(const char* name) {
  static void* const library = open_library();
  void* address = ::dlsym(library, name);
  if (address == nullptr)
    fail(Problem::Unsupported, fmt::format("the installed XGBoost has no function {}", name));
  return reinterpret_cast<Function*>(address);
}

#define LW_XGBOOST(function) look_up<decltype(function)>(#function)

void check(int status) {
  if (status != 0)
    fail(Problem::Internal, fmt::format("XGBoost failed: {}", LW_XGBOOST(XGBGetLastError)()));
}

std::shared_ptr<void> matrix_of(const Table& table) {
  DMatrixHandle matrix = nullptr;
  check(LW_XGBOOST(XGDMatrixCreateFromMat_omp)(
      table.cells.data(), table.cells.size() / table.columns, table.columns, NAN, &matrix, 1));
  return {matrix, LW_XGBOOST(XGDMatrixFree)};
}

}  // namespace

void BoostedTrees::require_library() { LW_XGBOOST(XGBoosterCreate); }

BoostedTrees::BoostedTrees(const Table& features, const std::vector<float>& labels,
                           std::uint32_t seed) {
  const std::shared_ptr<void> matrix = matrix_of(features);
  DMatrixHandle rows = matrix.get();
  check(LW_XGBOOST(XGDMatrixSetFloatInfo)(rows, "label", labels.data(), labels.size()));
  BoosterHandle booster = nullptr;
  check(LW_XGBOOST(XGBoosterCreate)(&rows, 1, &booster));
  booster_ = {booster, LW_XGBOOST(XGBoosterFree)};

  const double mean =
      std::accumulate(labels.begin(), labels.end(), 0.0) / static_cast<double>(labels.size());
  // One thread, since idle ones would spin while a candidate is timed.
  const std::vector<std::pair<const char*, std::string>> settings = {
      {"nthread", "1"},
      {"verbosity", "0"},
      {"objective", "reg:squarederror"},
      {"tree_method", "exact"},
      {"max_depth", "4"},
      {"eta", "0.2"},
      {"subsample", "0.8"},
      {"colsample_bynode", "0.5"},
      {"base_score", std::to_string(mean)},
      {"seed", std::to_string(seed)}};
  for (const auto& [name, value] : settings)
    check(LW_XGBOOST(XGBoosterSetParam)(booster, name, value.c_str()));
  for (int tree = 0; tree < kTrees; ++tree)
    check(LW_XGBOOST(XGBoosterUpdateOneIter)(booster, tree, rows));
}

std::vector<float> BoostedTrees::predict(const Table& features) const {
  if (features.cells.empty()) return {};
  const std::shared_ptr<void> matrix = matrix_of(features);
  bst_ulong count = 0;
  const float* values = nullptr;
  check(LW_XGBOOST(XGBoosterPredict)(booster_.get(), matrix.get(), 0, 0, 0, &count, &values));
  return {values, values + count};
}

}  // namespace lw::tuner
