// The instructions of one thread that helpers put around the special ones.
#include <bit>
#include <cmath>
#include <cstring>

#include "emulator/products.h"
#include "emulator/ptx.h"
#include "emulator/teams.h"

namespace lw::emulator {
namespace {

struct Word {
  char kind = 'b';  ///< The first letter of the type's name.
  unsigned bits = 0;

  std::uint64_t cut(std::uint64_t value) const { return value & (UINT64_MAX >> (64 - bits)); }
  std::uint64_t extended(std::uint64_t value) const {
    if (kind != 's') return cut(value);
    return static_cast<std::uint64_t>(static_cast<std::int64_t>(value << (64 - bits)) >>
                                      (64 - bits));
  }
};

Word take_word(Syntax& syntax, bool may_be_real) {
  const std::string name = syntax.take_any({"b8", "u8", "s8", "b16", "u16", "s16", "b32", "u32",
                                            "s32", "b64", "u64", "s64", "f32", "f64"});
  if (name.empty() || (name[0] == 'f' && !may_be_real)) syntax.reject_unknown();
  return {name[0], static_cast<unsigned>(std::atoi(name.c_str() + 1))};
}

float real_in(const Frame& frame, Slot slot) { return std::bit_cast<float>(frame.word(slot)); }

/// Also packs a list into one register, or unpacks it.
Action decode_move(Syntax& syntax) {
  const Word type = syntax.take("pred") ? Word{'b', 1} : take_word(syntax, true);
  syntax.need_operands(2, 2);
  return [type, to = syntax.operands[0].slots, from = syntax.operands[1].slots](Frame& frame) {
    const Word given{'b', type.bits / static_cast<unsigned>(from.size())};
    const Word taken{'b', type.bits / static_cast<unsigned>(to.size())};
    std::uint64_t whole = 0;
    for (std::size_t n = 0; n < from.size(); ++n)
      whole |= given.cut(frame[from[n]]) << n * given.bits;
    for (std::size_t n = 0; n < to.size(); ++n) frame[to[n]] = taken.cut(whole >> n * taken.bits);
  };
}

using Operation = std::uint64_t (*)(std::uint64_t, std::uint64_t);

Action decode_arithmetic(Syntax& syntax, Operation operation) {
  if (syntax.name == "mul") syntax.need({"lo"});
  const Word type = take_word(syntax, false);
  return [type, operation, to = syntax.scalar(0), a = syntax.scalar(1),
          b = syntax.scalar(2)](Frame& frame) {
    frame[to] = type.cut(operation(type.extended(frame[a]), type.extended(frame[b])));
  };
}

Action decode_comparison(Syntax& syntax) {
  const std::string how = syntax.take_any({"eq", "ne", "lt", "le", "gt", "ge"});
  if (how.empty()) syntax.reject_unknown();
  const bool if_less = how == "ne" || how[0] == 'l';
  const bool if_equal = how == "eq" || how == "le" || how == "ge";
  const bool if_greater = how == "ne" || how[0] == 'g';
  const Word type = take_word(syntax, false);
  return [=, to = syntax.scalar(0), a = syntax.scalar(1), b = syntax.scalar(2)](Frame& frame) {
    const std::uint64_t bias = type.kind == 's' ? std::uint64_t{1} << 63 : 0;
    const std::uint64_t x = type.extended(frame[a]) ^ bias;
    const std::uint64_t y = type.extended(frame[b]) ^ bias;
    frame[to] = (x < y ? if_less : x == y ? if_equal : if_greater) ? 1 : 0;
  };
}

Action decode_conversion(Syntax& syntax) {
  const std::string rounding = syntax.take_any({"rn", "rna"});
  const Slot to = syntax.scalar(0);
  const Slot from = syntax.scalar(1);
  const std::string target = syntax.take_any({"f16", "bf16", "tf32", "f32", "f16x2", "bf16x2"});
  if (target.empty()) {
    const Word wanted = take_word(syntax, false);
    const Word given = take_word(syntax, false);
    return [=](Frame& frame) { frame[to] = wanted.cut(given.extended(frame[from])); };
  }
  const auto given = format_named(syntax.take_any({"f16", "bf16", "f32"}));
  if (!given || (rounding == "rna" && target != "tf32")) syntax.reject_unknown();
  const Format wanted = *format_named(target.substr(0, target.find('x')));
  const auto converted = [=, goes_away = rounding == "rna"](std::uint32_t bits) {
    const double value = decode(*given, bits);
    return goes_away && !std::isnan(value) ? (bits + 0x1000) & ~0x1FFFU : encode(wanted, value);
  };
  if (!target.ends_with("x2"))
    return [=](Frame& frame) { frame[to] = converted(frame.word(from)); };
  return [=, low = syntax.scalar(2)](Frame& frame) {
    frame[to] = converted(frame.word(from)) << 16 | converted(frame.word(low));
  };
}

Action decode_address_conversion(Syntax& syntax) {
  const bool is_from_generic = syntax.take("to");
  const bool is_shared = !syntax.take_any({"shared", "shared::cta"}).empty();
  if (!is_shared) syntax.need({"global"});
  syntax.need({"u64"});
  return [=, to = syntax.scalar(0), from = syntax.scalar(1)](Frame& frame) {
    const auto base =
        is_shared ? reinterpret_cast<std::uint64_t>(frame.thread.block->shared.at(0)) : 0;
    frame[to] = is_from_generic ? frame[from] - base : frame[from] + base;
  };
}

Action decode_transfer(Syntax& syntax) {
  const bool is_load = syntax.name == "ld";
  const bool is_shared = !syntax.take_any({"shared", "shared::cta"}).empty();
  if (!is_shared) syntax.need({"global"});
  while (!syntax.take_any({"nc", "ca", "cg", "cs", "lu", "wb", "wt", "weak", "volatile"}).empty() ||
         !syntax.take_prefixed("L1::").empty() || !syntax.take_prefixed("L2::").empty()) {
  }
  const std::size_t count = syntax.take("v4") ? 4 : syntax.take("v2") ? 2 : 1;
  const Word type = take_word(syntax, true);
  return [=, slots = syntax.registers(is_load ? 0 : 1, count),
          place = syntax.address(is_load ? 1 : 0)](Frame& frame) {
    const std::size_t bytes = type.bits / 8;
    const std::uint64_t address = place.address(frame);
    frame.require_aligned(address, count * bytes, "an access");
    const Access access = frame.thread.access(is_load ? Use::Read : Use::Write);
    char* at = is_shared ? frame.thread.shared(address, count * bytes, access)
                         : frame.thread.global(address, count * bytes, access);
    for (const Slot slot : slots) {
      if (is_load) {
        std::memcpy(&frame[slot], at, bytes);
        frame[slot] = type.extended(frame[slot]);
      } else {
        std::memcpy(at, &frame[slot], bytes);
      }
      at += bytes;
    }
  };
}

/// Rounded correctly here, which a GPU's are not.
Action decode_approximation(Syntax& syntax, double (*function)(double)) {
  syntax.need({"approx", "f32"});
  return [function, flushes = syntax.take("ftz"), to = syntax.scalar(0),
          from = syntax.scalar(1)](Frame& frame) {
    const auto flushed = [&](float x) {
      return flushes && std::abs(x) < 0x1p-126F ? std::copysign(0.0F, x) : x;
    };
    frame[to] = std::bit_cast<std::uint32_t>(
        flushed(static_cast<float>(function(flushed(real_in(frame, from))))));
  };
}

Action decode_shuffle(Syntax& syntax) {
  syntax.need({"sync", "b32"});
  const std::string mode = syntax.take_any({"idx", "up", "down", "bfly"});
  if (mode.empty()) syntax.reject_unknown();
  const Shuffle kind = mode == "idx"    ? Shuffle::Index
                       : mode == "up"   ? Shuffle::Up
                       : mode == "down" ? Shuffle::Down
                                        : Shuffle::Butterfly;
  return [kind, to = syntax.scalar(0), from = syntax.scalar(1), operand = syntax.scalar(2),
          bounds = syntax.scalar(3), mask = syntax.scalar(4)](Frame& frame) {
    if ((frame.word(bounds) & 31) != (kind == Shuffle::Up ? 0 : 31))
      frame.fail("this clamp of shfl is not emulated");
    frame[to] = shuffle(frame.thread, frame.word(mask), frame[from], kind, frame.word(operand),
                        kLanes - (frame.word(bounds) >> 8 & 31));
  };
}

Action decode_election(Syntax& syntax) {
  syntax.need_capability(90);
  syntax.need({"sync"});
  return [to = syntax.registers(0, 2), mask = syntax.scalar(1)](Frame& frame) {
    frame.thread.block->meet(frame.word(mask), "an election", nullptr, [](const Parts&) {});
    frame[to[0]] = static_cast<unsigned>(std::countr_zero(frame.word(mask)));
    frame[to[1]] = frame[to[0]] == frame.thread.lane() ? 1 : 0;
  };
}

}  // namespace

Action decode_scalar(Syntax& syntax) {
  using U = std::uint64_t;
  const std::string& name = syntax.name;
  if (name == "mov") return decode_move(syntax);
  if (name == "add") return decode_arithmetic(syntax, [](U a, U b) { return a + b; });
  if (name == "sub") return decode_arithmetic(syntax, [](U a, U b) { return a - b; });
  if (name == "mul") return decode_arithmetic(syntax, [](U a, U b) { return a * b; });
  if (name == "and") return decode_arithmetic(syntax, [](U a, U b) { return a & b; });
  if (name == "or") return decode_arithmetic(syntax, [](U a, U b) { return a | b; });
  if (name == "xor") return decode_arithmetic(syntax, [](U a, U b) { return a ^ b; });
  if (name == "shl") return decode_arithmetic(syntax, [](U a, U b) { return b < 64 ? a << b : 0; });
  if (name == "setp") return decode_comparison(syntax);
  if (name == "cvt") return decode_conversion(syntax);
  if (name == "cvta") return decode_address_conversion(syntax);
  if (name == "ld" || name == "st") return decode_transfer(syntax);
  if (name == "ex2") return decode_approximation(syntax, [](double x) { return std::exp2(x); });
  if (name == "lg2") return decode_approximation(syntax, [](double x) { return std::log2(x); });
  if (name == "tanh") return decode_approximation(syntax, [](double x) { return std::tanh(x); });
  if (name == "sqrt") return decode_approximation(syntax, [](double x) { return std::sqrt(x); });
  if (name == "rsqrt")
    return decode_approximation(syntax, [](double x) { return 1 / std::sqrt(x); });
  if (name == "rcp") return decode_approximation(syntax, [](double x) { return 1 / x; });
  if (name == "shfl") return decode_shuffle(syntax);
  if (name == "elect") return decode_election(syntax);
  if (name == "selp") {
    take_word(syntax, true);
    return [to = syntax.scalar(0), a = syntax.scalar(1), b = syntax.scalar(2),
            choice = syntax.scalar(3)](Frame& frame) {
      frame[to] = frame[frame[choice] != 0 ? a : b];
    };
  }
  if (name == "prefetch" || name == "setmaxnreg" || name == "nanosleep") {
    syntax.modifiers.clear();
    return [](Frame&) {};
  }
  return {};
}

}  // namespace lw::emulator
