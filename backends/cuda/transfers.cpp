#include "backends/cuda/transfers.h"

#include "ir/simplify.h"

namespace lw::backends::cuda {
namespace {

using namespace ir;

constexpr std::string_view kMirror =
    R"(// The device's copy of some elements of an array. A set of elements is a function that calls its
// argument with the start and length of each run. No other element is read or written.
template <class $T>
class $lw_mirror {
 public:
  explicit $lw_mirror(const $T* $array) : $array_($array) {}
  ~$lw_mirror() {
    if ($memory_ != nullptr) cudaFree($memory_);
    std::free($staged_);
    std::free($uploaded_);
  }
  $lw_mirror(const $lw_mirror&) = delete;
  $lw_mirror& operator=(const $lw_mirror&) = delete;

  template <class $Elements>
  bool $reserve($Elements $elements) {
    $elements([&](const $T* $run, std::ptrdiff_t $count) {
      if ($count <= 0) return;
      const std::ptrdiff_t $first = $run - $array_;
      if ($first_ == $end_) $first_ = $end_ = $first;
      $has_gaps_ = $has_gaps_ || $first > $end_ || $first + $count < $first_;
      if ($first < $first_) $first_ = $first;
      if ($first + $count > $end_) $end_ = $first + $count;
    });
    if ($end_ - $first_ >= PTRDIFF_MAX / 16) return false;
    return $bytes() == 0 || cudaMalloc(&$memory_, $lead() + $bytes()) == cudaSuccess;
  }

  template <class $Elements>
  bool $upload($Elements $elements) {
    if (!$reserve($elements)) return false;
    if ($bytes() == 0) return true;
    if ($has_gaps_) {
      if (!$stage()) return false;
      $elements([&](const $T* $run, std::ptrdiff_t $count) { $copy($staged($run), $run, $count); });
    }
    const $T* $from = $has_gaps_ ? $staged_ : $array_ + $first_;
    return cudaMemcpy($start(), $from, $bytes(), cudaMemcpyHostToDevice) == cudaSuccess;
  }

  // Keeps what it sends, for $store_changed. The array itself may change before then, where another
  // one shares its memory.
  template <class $Elements>
  bool $upload_and_keep($Elements $elements) {
    if (!$upload($elements)) return false;
    if ($bytes() == 0) return true;
    if (!$has_gaps_) {
      if (!$stage()) return false;
      $copy($staged_, $array_ + $first_, $end_ - $first_);
    }
    $uploaded_ = $staged_;
    $staged_ = nullptr;
    return true;
  }

  // Where element 0 would be, aligned to 256 bytes.
  $T* $data() const {
    return reinterpret_cast<$T*>(reinterpret_cast<std::uintptr_t>($start()) - $skipped());
  }

  bool $download() {
    return $bytes() == 0 || ($stage() && cudaMemcpy($staged_, $start(), $bytes(), cudaMemcpyDeviceToHost) == cudaSuccess);
  }

  template <class $Elements>
  void $store($Elements $elements) const {
    $elements([&]($T* $run, std::ptrdiff_t $count) {
      if ($count > 0) $copy($run, $staged($run), $count);
    });
  }

  template <class $Elements>
  void $store_changed($Elements $elements) const {
    $elements([&]($T* $run, std::ptrdiff_t $count) {
      for (; $count > 0; --$count, ++$run) {
        const $T* $old = $uploaded_ + ($staged($run) - $staged_);
        if (std::memcmp($old, $staged($run), sizeof($T)) != 0) $copy($run, $staged($run), 1);
      }
    });
  }

 private:
  static void $copy(void* $to, const void* $from, std::ptrdiff_t $count) {
    if ($count > 0) std::memcpy($to, $from, static_cast<std::size_t>($count) * sizeof($T));
  }
  std::size_t $bytes() const { return static_cast<std::size_t>($end_ - $first_) * sizeof($T); }
  std::size_t $skipped() const { return static_cast<std::size_t>($first_) * sizeof($T); }
  std::size_t $lead() const { return $skipped() % 256; }
  void* $start() const { return static_cast<char*>($memory_) + $lead(); }
  $T* $staged(const $T* $run) const { return $staged_ + ($run - $array_ - $first_); }
  bool $stage() {
    if ($staged_ == nullptr) $staged_ = static_cast<$T*>(std::calloc($bytes(), 1));
    return $staged_ != nullptr;
  }

  const $T* $array_;
  std::ptrdiff_t $first_ = 0;
  std::ptrdiff_t $end_ = 0;
  bool $has_gaps_ = false;
  void* $memory_ = nullptr;
  $T* $staged_ = nullptr;
  $T* $uploaded_ = nullptr;
};)";

}  // namespace

Transfers::Transfers(Printer& printer, const Excerpt& excerpt,
                     const std::vector<Footprint>& footprints)
    : printer_(printer), excerpt_(excerpt) {
  Prelude& prelude = printer.dialect.prelude();
  for (const Footprint& footprint : footprints) {
    for (const char* header : {"stddef", "stdint", "stdlib", "string"})
      printer.dialect.include(header);
    prelude.define(std::string(kMirror));
    const Sym& array = footprint.array;
    const std::string used = declare_runs(array->name + "_used",
                                          footprint.has_shape ? array : Sym(), footprint.accessed);
    const std::string mirror = mirrors_[array->name] = printer.names.invent(array->name + "_copy");
    const auto call = [&](const std::string& member, const std::string& argument) {
      return fmt::format("{}.{}({})", mirror, prelude.spelling(member), argument);
    };
    const bool is_compared = footprint.is_written && !footprint.written;
    const char* upload = is_compared ? "upload_and_keep" : "upload";
    uploads_.push_back(call(footprint.is_copied_in ? upload : "reserve", used));
    if (footprint.is_written) {
      downloads_.push_back(call("download", ""));
      stores_.push_back(footprint.written ? call("store", declare_runs(array->name + "_written",
                                                                       nullptr, *footprint.written))
                                          : call("store_changed", used));
    }
    printer.out.add("{}<{}> {}({});", prelude.spelling("lw_mirror"),
                    printer.dialect.type(array->type), mirror, array->name);
  }
}

std::string Transfers::declare_runs(const std::string& wanted, const Sym& shaped,
                                    const Block& runs) {
  std::string outer = std::exchange(printer_.out.text, "");
  if (shaped) {
    std::vector<Expr> extents;
    for (const Expr& extent : shaped->shape) extents.push_back(simplify(extent));
    printer_.out.add("{}({}, {});", kVisit, shaped->name,
                     extents.empty() ? "1" : print_size(printer_, extents));
  }
  StatementPrinter(printer_, runs, excerpt_, {}).print(runs, nullptr);
  const std::string code = std::exchange(printer_.out.text, std::move(outer));
  std::string& name = runs_[code];
  if (!name.empty()) return name;
  name = printer_.names.invent(wanted);
  printer_.out.add("const auto {} = [&](auto {}) {{\n{}}};", name, code.empty() ? "" : kVisit,
                   code);
  return name;
}

std::string Transfers::on_device(const std::string& name) const {
  if (!mirrors_.contains(name)) return name;
  return fmt::format("{}.{}()", mirrors_.at(name), printer_.dialect.prelude().spelling("data"));
}

void Transfers::print_stores() const {
  for (const std::string& store : stores_) printer_.out.add("{};", store);
}

std::string gpu_test(const Dialect& dialect, int capability) {
  dialect.prelude().define(
      R"(// Whether the current device has at least this compute capability: 80 for 8.0.
static inline bool $lw_has_gpu(int $capability) {
  int $device = 0;
  int $high = 0;
  int $low = 0;
  return cudaGetDevice(&$device) == cudaSuccess &&
         cudaDeviceGetAttribute(&$high, cudaDevAttrComputeCapabilityMajor, $device) == cudaSuccess &&
         cudaDeviceGetAttribute(&$low, cudaDevAttrComputeCapabilityMinor, $device) == cudaSuccess &&
         10 * $high + $low >= $capability;
})");
  return fmt::format("{}({})", dialect.prelude().spelling("lw_has_gpu"), capability);
}

}  // namespace lw::backends::cuda
