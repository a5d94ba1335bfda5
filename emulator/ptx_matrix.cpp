// The matrix instructions of one warp: mma, ldmatrix and stmatrix.
#include <cstring>

#include "emulator/products.h"
#include "emulator/ptx.h"
#include "emulator/teams.h"

namespace lw::emulator {
namespace {

constexpr unsigned kRows = 16;
constexpr unsigned kColumns = 8;

/// A matrix as each lane's registers hold it.
struct Fragment {
  Format format = Format::F32;
  Slots slots;
  std::vector<std::uint16_t> places;  ///< Lane by lane, where each element is in the matrix.

  void gather(const Parts& frames, double* matrix) const {
    const unsigned bits = 8 * bytes_of(format);
    const std::uint16_t* place = places.data();
    for (void* frame : frames) {
      for (const Slot slot : slots) {
        const std::uint32_t word = static_cast<Frame*>(frame)->word(slot);
        for (unsigned shift = 0; shift < 32; shift += bits)
          matrix[*place++] = decode(format, word >> shift);
      }
    }
  }

  void scatter(const double* matrix, const Parts& frames) const {
    const unsigned bits = 8 * bytes_of(format);
    const std::uint16_t* place = places.data();
    for (void* frame : frames) {
      for (const Slot slot : slots) {
        std::uint32_t word = 0;
        for (unsigned shift = 0; shift < 32; shift += bits)
          word |= encode(format, matrix[*place++]) << shift;
        (*static_cast<Frame*>(frame))[slot] = word;
      }
    }
  }
};

Format take_format(Syntax& syntax) {
  const auto format =
      format_named(syntax.take_any({"f16", "bf16", "tf32", "f32", "s8", "u8", "s32"}));
  if (!format) syntax.reject_unknown();
  return *format;
}

/// The operands of mma are d, a, b and c.
Fragment fragment_of(Syntax& syntax, std::size_t position, unsigned depth) {
  const Format format = take_format(syntax);
  const unsigned packed = 4 / bytes_of(format);
  const unsigned columns = position == 1 ? depth : kColumns;
  const unsigned elements = (position == 2 ? depth : kRows) * columns / kLanes;
  Fragment fragment{format, syntax.registers(position, elements / packed), {}};
  for (unsigned lane = 0; lane < kLanes; ++lane) {
    for (unsigned e = 0; e < elements; ++e) {
      const Position at = position == 2 ? right_position(lane, e, packed)
                                        : left_position(lane, e, position == 1 ? packed : 2);
      fragment.places.push_back(static_cast<std::uint16_t>(at.row * columns + at.column));
    }
  }
  return fragment;
}

Action decode_product(Syntax& syntax) {
  syntax.need({"sync", "aligned", "row", "col"});
  syntax.need_operands(4, 4);
  const std::string shape = syntax.take_any({"m16n8k4", "m16n8k8", "m16n8k16", "m16n8k32"});
  if (shape.empty()) syntax.reject_unknown();
  const auto depth = static_cast<unsigned>(std::atoi(shape.c_str() + shape.find('k') + 1));
  const std::array all = {fragment_of(syntax, 0, depth), fragment_of(syntax, 1, depth),
                          fragment_of(syntax, 2, depth), fragment_of(syntax, 3, depth)};
  const unsigned row_bytes = depth * bytes_of(all[1].format);
  if (row_bytes != 16 && row_bytes != 32) syntax.reject("there is no such shape for these types");
  return [all, depth](Frame& frame) {
    require_whole_warp(frame.thread);
    frame.thread.block->meet(~0U, &all, &frame, [&](const Parts& frames) {
      double a[kRows * 32], b[32 * kColumns], sums[kRows * kColumns];
      all[1].gather(frames, a);
      all[2].gather(frames, b);
      all[3].gather(frames, sums);
      multiply(kRows, kColumns, depth, a, b, sums, all[0].format == Format::S32);
      all[0].scatter(sums, frames);
    });
  };
}

/// Up to four matrices of 8 by 8 halfwords. Each lane gives the address of one row, and accesses
/// it.
struct MatrixMove {
  bool is_load;
  bool transposes;
  bool is_generic;
  Slots slots;
  Operand place;

  struct Part {
    Frame& frame;
    char* row;
  };

  void exchange(const Parts& parts) const {
    const auto part = [&](std::size_t lane) -> Part& { return *static_cast<Part*>(parts[lane]); };
    for (std::size_t matrix = 0; matrix < slots.size(); ++matrix) {
      for (std::size_t lane = 0; lane < kLanes; ++lane) {
        char* held = reinterpret_cast<char*>(&part(lane).frame[slots[matrix]]);
        for (std::size_t half = 0; half < 2; ++half) {
          const std::size_t along = lane % 4 * 2 + half;
          char* stored = part(8 * matrix + (transposes ? along : lane / 4)).row +
                         2 * (transposes ? lane / 4 : along);
          std::memcpy(is_load ? held + 2 * half : stored, is_load ? stored : held + 2 * half, 2);
        }
      }
    }
  }

  void operator()(Frame& frame) const {
    Thread& thread = frame.thread;
    require_whole_warp(thread);
    Part own{frame, nullptr};
    if (thread.lane() < 8 * slots.size()) {
      std::uint64_t address = place.address(frame);
      if (is_generic) address = thread.block->shared.address_of(reinterpret_cast<void*>(address));
      frame.require_aligned(address, 16, "a row of a matrix");
      own.row = thread.shared(address, 16, thread.access(is_load ? Use::Read : Use::Write));
    }
    thread.block->meet(~0U, this, &own, [&](const Parts& parts) { exchange(parts); });
  }
};

Action decode_matrix_move(Syntax& syntax) {
  const bool is_load = syntax.name == "ldmatrix";
  if (!is_load) syntax.need_capability(90);
  syntax.need({"sync", "aligned", "m8n8", "b16"});
  const std::string count = syntax.take_any({"x1", "x2", "x4"});
  if (count.empty()) syntax.reject_unknown();
  return MatrixMove{is_load, syntax.take("trans"),
                    syntax.take_any({"shared", "shared::cta"}).empty(),
                    syntax.registers(is_load ? 0 : 1, static_cast<std::size_t>(count[1] - '0')),
                    syntax.address(is_load ? 1 : 0)};
}

}  // namespace

Action decode_matrix(Syntax& syntax) {
  if (syntax.name == "mma") return decode_product(syntax);
  if (syntax.name == "ldmatrix" || syntax.name == "stmatrix") return decode_matrix_move(syntax);
  return {};
}

}  // namespace lw::emulator
