// wgmma. Each warp of the group computes its own 16 rows.
#include <algorithm>
#include <cstdio>
#include <cstring>

#include "emulator/products.h"
#include "emulator/ptx.h"

namespace lw::emulator {
namespace {

constexpr unsigned kWarpRows = 16;
constexpr unsigned kPieceBytes = 16;

/// A matrix in shared memory. Its "outer" dimension is M or N, and the other is K.
struct Descriptor {
  std::uint64_t start;
  std::uint64_t leading;
  std::uint64_t stride;
  unsigned span;

  explicit Descriptor(std::uint64_t bits)
      : start((bits & 0x3FFF) << 4),
        leading((bits >> 16 & 0x3FFF) << 4),
        stride((bits >> 32 & 0x3FFF) << 4),
        span(bits >> 62 == 0 ? kPieceBytes : 256U >> (bits >> 62)) {}

  /// Where K is contiguous: the address of a row's first or second piece.
  std::uint64_t along_k(std::uint64_t outer, std::uint64_t piece) const {
    const std::uint64_t step = span == kPieceBytes ? leading : kPieceBytes;
    return swizzled(start + outer % 8 * span + outer / 8 * stride + piece * step, span);
  }

  /// Where the outer dimension is contiguous: the address of one of its pieces, at some k.
  std::uint64_t along_outer(std::uint64_t piece, std::uint64_t k) const {
    if (span == kPieceBytes) return start + piece * stride + k % 8 * kPieceBytes + k / 8 * leading;
    const std::uint64_t byte = piece * kPieceBytes;
    return swizzled(start + byte % span + byte / span * leading + k % 8 * span + k / 8 * stride,
                    span);
  }
};

struct GroupProduct {
  unsigned columns = 0;
  unsigned depth = 0;
  Format sum = Format::F32;
  std::array<Format, 2> formats{};
  Slots sums;
  Slots left;  ///< A descriptor, or four registers.
  Slot right = 0;
  Slot accumulates = 0;
  std::array<std::optional<Slot>, 2> scales;
  std::array<std::optional<Slot>, 2> transposes;

  /// Reads `count` outer indices from `first` on, of A (side 0) or B, into a row-major matrix.
  void read(const Frame& frame, std::size_t side, unsigned first, unsigned count,
            double* matrix) const {
    const std::uint64_t bits = frame[side == 0 ? left[0] : right];
    if ((bits >> 49 & 7) != 0) frame.fail("a base offset in a matrix descriptor is not emulated");
    const Descriptor descriptor(bits);
    const Access access = frame.thread.access(Use::Read, Role::Products);
    const unsigned bytes = bytes_of(formats[side]);
    const unsigned each = kPieceBytes / bytes;
    const bool is_transposed = transposes[side] && frame.word(*transposes[side]) != 0;
    for (unsigned outer = 0; outer < count; outer += is_transposed ? each : 1) {
      for (unsigned k = 0; k < depth; k += is_transposed ? 1 : each) {
        const std::uint64_t address = is_transposed
                                          ? descriptor.along_outer((first + outer) / each, k)
                                          : descriptor.along_k(first + outer, k / each);
        char piece[kPieceBytes + 3] = {};
        std::memcpy(piece, frame.thread.shared(address, kPieceBytes, access), kPieceBytes);
        for (unsigned e = 0; e < each; ++e) {
          std::uint32_t word;
          std::memcpy(&word, piece + e * bytes, sizeof word);
          const unsigned i = outer + (is_transposed ? e : 0);
          const unsigned j = k + (is_transposed ? 0 : e);
          matrix[side == 0 ? i * depth + j : j * columns + i] = decode(formats[side], word);
        }
      }
    }
  }

  static double element(const Frame& frame, const Slots& slots, Format format, unsigned e) {
    const unsigned packed = 4 / bytes_of(format);
    return decode(format, frame.word(slots[e / packed]) >> e % packed * 8 * bytes_of(format));
  }

  void gather_left(const Parts& frames, double* a) const {
    const unsigned packed = 4 / bytes_of(formats[0]);
    for (unsigned lane = 0; lane < kLanes; ++lane) {
      for (unsigned e = 0; e < 4 * packed; ++e) {
        const Position at = left_position(lane, e, packed);
        a[at.row * depth + at.column] =
            element(*static_cast<Frame*>(frames[lane]), left, formats[0], e);
      }
    }
  }

  void compute(const Parts& frames) const {
    const Frame& first = *static_cast<Frame*>(frames[0]);
    std::vector<double> a(kWarpRows * depth), b(depth * columns), c(kWarpRows * columns);
    if (left.size() == 1) {
      read(first, 0, first.thread.number / kLanes % 4 * kWarpRows, kWarpRows, a.data());
    } else {
      gather_left(frames, a.data());
    }
    read(first, 1, 0, columns, b.data());
    for (const std::optional<Slot>& scale : scales) {
      if (scale && first.word(*scale) != 1) std::ranges::transform(a, a.begin(), std::negate{});
    }
    const auto for_sums = [&](const auto& visit) {
      for (unsigned lane = 0; lane < kLanes; ++lane) {
        for (unsigned e = 0; e < columns / 2; ++e) {
          const Position at = left_position(lane, e, 2);
          visit(*static_cast<Frame*>(frames[lane]), e, c[at.row * columns + at.column]);
        }
      }
    };
    for (void* each : frames) {
      const Frame& frame = *static_cast<Frame*>(each);
      if (frame[right] != first[right] || (left.size() == 1 && frame[left[0]] != first[left[0]]))
        first.fail("the lanes of a warp disagree on a matrix descriptor");
    }
    if (first[accumulates] != 0)
      for_sums(
          [&](Frame& frame, unsigned e, double& value) { value = element(frame, sums, sum, e); });
    multiply(kWarpRows, columns, depth, a.data(), b.data(), c.data(), sum == Format::S32);
    for_sums([&](Frame& frame, unsigned e, double value) {
      if (sum != Format::F16) {
        frame[sums[e]] = encode(sum, value);
      } else {
        frame[sums[e / 2]] =
            e % 2 == 0 ? encode(sum, value) : frame[sums[e / 2]] | encode(sum, value) << 16;
      }
    });
  }

  /// Notes the variables that hold the sums, which the thread may not touch until it has waited.
  void hold_sums(Frame& frame) const {
    Thread& thread = frame.thread;
    for (std::size_t s = 0; s < sums.size();) {
      if (sums[s] >= frame.outputs)
        frame.fail("the sums of a wgmma must be outputs of its asm statement");
      HeldRegisters run{frame.variables[sums[s]], frame.variables[sums[s]],
                        thread.knowledge.now(Role::Products), thread.site};
      for (; s < sums.size() && sums[s] < frame.outputs && frame.variables[sums[s]] == run.end; ++s)
        run.end += 4;
      const auto known = std::ranges::find(thread.held, run.begin, &HeldRegisters::begin);
      if (!thread.has_fenced_registers || (known != thread.held.end() && known->needs_fence))
        frame.fail("no wgmma.fence lies between a wgmma and the last write to its registers");
      (known == thread.held.end() ? thread.held.emplace_back() : *known) = run;
    }
  }

  void operator()(Frame& frame) const {
    Thread& thread = frame.thread;
    if ((thread.number | (4 * kLanes - 1)) >= thread.block->size())
      frame.fail("a warp group of fewer than 128 threads runs a wgmma");
    hold_sums(frame);
    ++thread.products;
    thread.block->meet(~0U, this, &frame, [&](const Parts& frames) { compute(frames); });
  }
};

Action decode_group_product(Syntax& syntax) {
  GroupProduct product;
  const std::string shape = syntax.take_prefixed("m64n");
  const auto sum = format_named(syntax.take_any({"f32", "f16", "s32"}));
  if (std::sscanf(shape.c_str(), "m64n%uk%u", &product.columns, &product.depth) != 2 || !sum)
    syntax.reject_unknown();
  for (Format& format : product.formats) {
    const auto named = format_named(syntax.take_any({"f16", "bf16", "tf32", "s8", "u8"}));
    if (!named) syntax.reject_unknown();
    format = *named;
    if (product.depth * bytes_of(format) != 2 * kPieceBytes || product.columns % 8 != 0 ||
        product.columns > 256)
      syntax.reject("there is no such shape for these types");
  }
  product.sum = *sum;
  product.sums = syntax.registers(0, product.columns * bytes_of(*sum) / 8);
  const bool is_described = syntax.operands.size() > 1 && syntax.operands[1].slots.size() == 1;
  product.left = syntax.registers(1, is_described ? 1 : 4);
  product.right = syntax.scalar(2);
  product.accumulates = syntax.scalar(3);
  std::size_t next = 4;
  if (*sum != Format::S32) product.scales = {syntax.scalar(next++), syntax.scalar(next++)};
  if (bytes_of(product.formats[0]) == 2) {
    if (is_described) product.transposes[0] = syntax.scalar(next++);
    product.transposes[1] = syntax.scalar(next++);
  }
  syntax.need_operands(next, next);
  return product;
}

}  // namespace

Action decode_warp_group(Syntax& syntax) {
  if (syntax.name != "wgmma") return {};
  syntax.need_capability(90);
  syntax.need({"sync", "aligned"});
  if (syntax.take("mma_async")) return decode_group_product(syntax);
  if (syntax.take("commit_group"))
    return [](Frame& frame) { frame.thread.knowledge.commit(Role::Products); };
  if (syntax.take("wait_group")) {
    return [pending = syntax.scalar(0)](Frame& frame) {
      frame.thread.knowledge.wait(Role::Products, frame.word(pending));
    };
  }
  if (!syntax.take("fence")) syntax.reject_unknown();
  return [](Frame& frame) {
    frame.thread.has_fenced_registers = true;
    for (HeldRegisters& held : frame.thread.held) held.needs_fence = false;
  };
}

}  // namespace lw::emulator
