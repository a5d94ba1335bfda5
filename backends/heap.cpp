#include "backends/heap.h"

#include <fmt/ranges.h>

#include "ir/simplify.h"

namespace lw::backends {
namespace {

using namespace ir;

/// Of every allocation and slice, so that no two threads share a cache line.
constexpr int kAlignment = 64;

std::string product(const Dialect& dialect, const std::string& a, const std::string& b) {
  dialect.include("stdint");
  dialect.prelude().define(fmt::format(
      R"(// The product of two extents: 0 if either is empty, and capped at more than any array holds.
static inline {0} $lw_product({0} $a, {0} $b) {{
  if ($a <= 0 || $b <= 0) return 0;
  return $a > PTRDIFF_MAX / 16 / $b ? PTRDIFF_MAX / 16 : $a * $b;
}})",
      dialect.type(Type::Index)));
  return fmt::format("{}({}, {})", dialect.prelude().spelling("lw_product"), a, b);
}

std::string allocator(const Dialect& dialect) {
  dialect.include("stdint");
  const std::string size_type = dialect.library("size_t", "stddef");
  if (dialect.is_c99()) {
    dialect.prelude().define(R"(#if __STDC_VERSION__ < 201112L
void* aligned_alloc(size_t, size_t);
#endif)");
  }
  dialect.prelude().define(fmt::format(
      R"(// Memory for `$count` elements, aligned to {4} bytes, or null if it cannot be had.
static inline void* $lw_allocate({0} $count, {1} $size) {{
  if ($count >= PTRDIFF_MAX / 16) return {2};
  const {1} $bytes = $count > 0 ? {5} * $size : 1;
  return {3}({4}, ($bytes + {6}) / {4} * {4});
}})",
      dialect.type(Type::Index), size_type, dialect.is_c() ? "NULL" : "nullptr",
      dialect.library("aligned_alloc", "stdlib"), kAlignment, dialect.cast(size_type, {"$count"}),
      kAlignment - 1));
  return dialect.prelude().spelling("lw_allocate");
}

/// A call of the OpenMP function that also works without OpenMP.
std::string openmp(const Dialect& dialect, const std::string& name, std::string_view function,
                   int otherwise) {
  dialect.prelude().include("<omp.h>", "_OPENMP");
  dialect.prelude().define(fmt::format(R"(static inline int ${}({}) {{
#ifdef _OPENMP
  return {}();
#else
  return {};
#endif
}})",
                                       name, dialect.is_c() ? "void" : "", function, otherwise));
  return dialect.prelude().spelling(name) + "()";
}

/// Multiplied out if they are all constant.
std::vector<Expr> extents_of(const Symbol& local) {
  if (const auto count = element_count(local)) return {*count};
  std::vector<Expr> extents;
  for (const Expr& extent : local.shape) extents.push_back(simplify(extent));
  return extents;
}

}  // namespace

std::string print_size(const Printer& printer, const std::vector<Expr>& extents) {
  std::string text = printer.expressions.print_signed(extents[0]).text;
  for (std::size_t i = 1; i < extents.size(); ++i)
    text = product(printer.dialect, text, printer.expressions.print_signed(extents[i]).text);
  return text;
}

Heap::Heap(Printer& printer, Storage storage) : printer_(printer), storage_(std::move(storage)) {
  if (!storage_.sliced_loops.empty()) {
    thread_count_ = printer_.names.invent("threads");
    printer_.out.add("const int {} = {};", thread_count_,
                     openmp(printer_.dialect, "lw_thread_count", "omp_get_max_threads", 1));
  }
  for (const HeapBlock& block : storage_.blocks) allocations_.push_back(allocate(block));
}

std::string Heap::slice_length(const Symbol& local) {
  const int line = kAlignment / bytes(local.type);
  if (const auto count = element_count(local))
    return std::to_string((*count + line - 1) / line * line);
  std::vector<Expr> extents = extents_of(local);
  // The cap leaves room for rounding up.
  if (extents.size() == 1) extents.emplace_back(1);
  const std::string name = printer_.names.invent(local.name + "_slice");
  printer_.out.add("const {0} {1} = ({2} + {3}) / {4} * {4};", printer_.dialect.type(Type::Index),
                   name, print_size(printer_, extents), line - 1, line);
  return name;
}

Heap::Allocation Heap::allocate(const HeapBlock& block) {
  const Dialect& dialect = printer_.dialect;
  const Symbol& local = *block.first_user;
  const Allocation allocation{printer_.names.invent(local.name + "_memory"),
                              block.per_thread ? slice_length(local) : ""};
  const std::string count = block.per_thread ? product(dialect, thread_count_, allocation.slice)
                                             : print_size(printer_, extents_of(local));
  const std::string request =
      fmt::format("{}({}, sizeof({}))", allocator(dialect), count, dialect.type(local.type));
  if (dialect.is_c()) {
    printer_.out.add("void* const {} = {};", allocation.memory, request);
  } else {
    dialect.prelude().include("<memory>");
    printer_.out.add("const std::unique_ptr<void, void (*)(void*)> {}({}, {});", allocation.memory,
                     request, dialect.library("free", "stdlib"));
  }
  return allocation;
}

std::string Heap::is_available() const {
  std::vector<std::string> tests;
  for (const Allocation& allocation : allocations_)
    tests.push_back(allocation.memory + (printer_.dialect.is_c() ? " != NULL" : " != nullptr"));
  return fmt::format("{}", fmt::join(tests, " && "));
}

std::string Heap::pointer(const Stmt& alloc, const std::string& element) const {
  const Dialect& dialect = printer_.dialect;
  const auto& [memory, slice] = allocations_[storage_.block_of.at(alloc)];
  const std::string base =
      dialect.cast(element + "*", {dialect.is_c() ? memory : memory + ".get()"});
  if (slice.empty()) return base;
  const Code thread{openmp(dialect, "lw_thread", "omp_get_thread_num", 0), Type::I32};
  return fmt::format("{} + {} * {}", base, dialect.convert(Type::Index, thread).text, slice);
}

std::vector<Variable> Heap::variables() const {
  const Dialect& dialect = printer_.dialect;
  std::vector<Variable> all;
  if (!thread_count_.empty()) all.push_back({thread_count_, "int " + thread_count_});
  for (const auto& [memory, slice] : allocations_) {
    all.push_back(
        {memory,
         (dialect.is_c() ? "void* " : "const std::unique_ptr<void, void (*)(void*)>& ") + memory});
    if (!slice.empty()) all.push_back({slice, dialect.type(Type::Index) + " " + slice});
  }
  // A slice's length may be a number.
  std::erase_if(all, [](const Variable& variable) { return variable.name[0] <= '9'; });
  return all;
}

void Heap::release() const {
  if (!printer_.dialect.is_c()) return;
  for (const Allocation& allocation : allocations_)
    printer_.out.add("{}({});", printer_.dialect.library("free", "stdlib"), allocation.memory);
}

}  // namespace lw::backends
