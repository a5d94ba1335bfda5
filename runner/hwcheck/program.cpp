#include "runner/hwcheck/program.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>

#include "runner/hwcheck/moves.h"
#include "runner/words.h"

namespace lw::runner::hwcheck {
namespace {

using namespace ir;

/// Names each part's function and, for the compiler's messages, its file.
constexpr std::string_view kPart = "lw_part_";

/// A row's bytes: lanes may be wider than elements, or single bits.
constexpr std::string_view kPreamble = R"(#include <stddef.h>
#include <stdint.h>
#if defined(__aarch64__) && !defined(__clang__)
#define lw_half __fp16
#else
#define lw_half _Float16
#endif
enum lw_kind { lw_plain, lw_signed, lw_bool };
static void lw_spread(void* to, size_t size, const void* from, size_t lanes, size_t each, lw_kind kind) {
  unsigned char* bytes = (unsigned char*)to;
  __builtin_memset(to, 0, size);
  for (size_t l = 0, width = size / lanes; l < lanes; ++l) {
    const unsigned char* element = (const unsigned char*)from + l * each;
    if (kind == lw_bool && size <= 8 && width < 4 && (width == 0 || lanes < 8)) {
      bytes[l / 8] |= (unsigned char)(*element << l % 8);
      continue;
    }
    const bool is_full = kind == lw_bool ? *element : kind == lw_signed && element[each - 1] >> 7;
    __builtin_memset(bytes + l * width, is_full ? 0xFF : 0, width);
    if (kind != lw_bool && each <= width) __builtin_memcpy(bytes + l * width, element, each);
  }
}
static void lw_gather(void* to, size_t size, const void* from, size_t lanes, size_t each, lw_kind kind) {
  const unsigned char* bytes = (const unsigned char*)from;
  for (size_t l = 0, width = size / lanes; l < lanes; ++l) {
    unsigned char* element = (unsigned char*)to + l * each;
    if (kind == lw_bool && size <= 8 && width < 4 && (width == 0 || lanes < 8)) {
      *element = bytes[l / 8] >> l % 8 & 1;
    } else if (kind == lw_bool) {
      *element = bytes[l * width] & 1;
    } else if (each <= width) {
      __builtin_memcpy(element, bytes + l * width, each);
    }
  }
}
template <class T> static int lw_differs(T a, T b) { return __builtin_memcmp(&a, &b, sizeof a) != 0; }
// Where lanes are wider than elements, the bits that noise does not reach are specified.
template <class T>
static int lw_differs_where_specified(T r, T (*pack)(void*), void* p, size_t elements, size_t row) {
  alignas(64) static unsigned char got[8192], low[8192], high[8192];
  if (elements >= row) return 0;
  __builtin_memset((char*)p + elements, 0x00, 2048);
  *(T*)low = pack(p);
  if (__builtin_memcmp(low, p, elements) == 0) return 0;
  __builtin_memset((char*)p + elements, 0xFF, 2048);
  *(T*)high = pack(p);
  *(T*)got = r;
  int stray = 0;
  for (size_t i = 0; i < row; ++i) stray |= (got[i] ^ low[i]) & ~(high[i] ^ low[i]);
  return stray != 0;
}
)";

/// As the back end spells it.
std::string c_type(Type type) {
  switch (type) {
    case Type::Bool: return "bool";
    case Type::F32: return "float";
    case Type::F64: return "double";
    case Type::F16: return "lw_half";
    case Type::BF16: return "__bf16";
    case Type::Index: return "ptrdiff_t";
    default: return fmt::format("{}int{}_t", is_unsigned(type) ? "u" : "", 8 * bytes(type));
  }
}

/// No argument holds a hole, so they can be put in one after another.
std::string expand(std::string form, const Words& arguments) {
  for (std::size_t a = 0; a < arguments.size(); ++a)
    form = replace_all(std::move(form), fmt::format("{{{}}}", a), arguments[a]);
  return form;
}

std::string literal(std::int64_t value) {
  return value < 0 ? fmt::format("({})", value) : std::to_string(value);
}

std::string tile_address(const Symbol& tile, std::int64_t number) {
  const std::string& form = tile.memory->address;
  return form == "{0}" ? literal(number) : "(" + expand(form, {literal(number)}) + ")";
}

class Writer {
 public:
  explicit Writer(const Target& target) : target_(target) {}

  Program write(const std::vector<const Check*>& checks) {
    for (const std::string& header : target_.includes)
      program_.text += fmt::format("#include {}\n", header);
    program_.text += kPreamble;
    Words table;
    for (number_ = 0; number_ < checks.size(); ++number_) {
      table.push_back(checks[number_] != nullptr ? define_check(*checks[number_]) : "0");
    }
    program_.text += fmt::format(
        "#line 1 \"<target>\"\n"
        "extern \"C\" long lw_vector_bits() {{ return (long)({}); }}\n"
        "extern \"C\" int (*const lw_checks[])(void**, int) = {{{}}};\n",
        target_.length.empty() ? "0" : target_.length, fmt::join(table, ", "));
    return std::move(program_);
  }

 private:
  std::string define(const std::string& text) { return program_.define(text, number_); }

  std::string call(const Instruction& instruction, const Words& arguments) {
    define(instruction.helper);
    return expand(instruction.form, arguments);
  }

  const Moves& moves_of(const Symbol& row) {
    const auto [entry, is_new] = moves_.try_emplace({row.memory.get(), row.type});
    if (is_new) entry->second = find_moves(target_, row);
    return entry->second;
  }

  /// An expression that loads the row, or with a `value` stores it. Empty if the library has none.
  std::string move(const Symbol& row, const std::string& address, const std::string& value = "") {
    const std::string pointer = fmt::format("(({}*){})", c_type(row.type), address);
    if (const Packing* packing = packing_of(target_, row)) {
      define(packing->helper);
      return expand(value.empty() ? packing->pack : packing->unpack, {pointer, value});
    }
    const InstructionRef& instruction = value.empty() ? moves_of(row).load : moves_of(row).store;
    if (!instruction) return "";
    program_.moves[number_].insert(instruction->name);
    Words arguments;
    for (const Sym& parameter : instruction->parameters) {
      arguments.push_back(parameter->memory       ? value
                          : parameter->rank() > 0 ? pointer
                                                  : literal(*constant(row.shape.back())));
    }
    return call(*instruction, arguments);
  }

  static const std::string& spelling(const Symbol& row) {
    return row.memory->type_for(row.type)->spelling;
  }

  static std::string byte_layout(const Symbol& row) {
    return fmt::format("{}, {}, {}", *constant(row.shape.back()), bytes(row.type),
                       row.type == Type::Bool ? "lw_bool"
                       : is_signed(row.type)  ? "lw_signed"
                                              : "lw_plain");
  }

  /// The name of a function from the elements' address to the register.
  std::string packer(const Symbol& row) {
    const std::string load = move(row, "lw_p");
    return define(fmt::format(
        "static {0} lw_this(void* lw_p) {{ {1} }}", spelling(row),
        !load.empty()
            ? fmt::format("return {};", load)
            : fmt::format("{} lw_r; lw_spread(&lw_r, sizeof lw_r, lw_p, {}); return lw_r;",
                          spelling(row), byte_layout(row))));
  }

  /// The name of a function that stores the register's elements and says whether it had stray bits.
  std::string unpacker(const Symbol& row) {
    std::string store = move(row, "lw_p", "lw_r");
    if (store.empty())
      store = fmt::format("lw_gather(lw_p, sizeof lw_r, &lw_r, {})", byte_layout(row));
    return define(fmt::format("static int lw_this(void* lw_p, {} lw_r) {{ {}; return {}; }}",
                              spelling(row), store, has_stray_bits(row)));
  }

  /// An expression on the register `lw_r`, whose elements are at `lw_p`.
  std::string has_stray_bits(const Symbol& row) {
    // A NaN need not come back with the same bits.
    if (is_float(row.type)) return "0";
    if (!target_.lengths.empty()) {
      if (row.type == Type::Bool) return "0";
      return fmt::format("lw_differs_where_specified(lw_r, {}, lw_p, {}, {})", packer(row),
                         *constant(row.shape.back()) * bytes(row.type), target_.vector_bits / 8);
    }
    if (packing_of(target_, row) != nullptr || row.memory->is_sizeless) return "0";
    return fmt::format("lw_differs(lw_r, {}(lw_p))", packer(row));
  }

  /// A unit's functions may be unable to call others, so there the moves are written out.
  std::string row_in(const Check& check, const Symbol& row, const std::string& slot) {
    const std::string load = check.instruction->unit ? move(row, slot) : "";
    return load.empty() ? fmt::format("{}({})", packer(row), slot) : load;
  }

  std::string row_out(const Check& check, const Symbol& row, const std::string& slot) {
    const std::string store = check.instruction->unit ? move(row, slot, "lw_r") : "";
    return store.empty() ? fmt::format("lw_outcome = {}({}, lw_r)", unpacker(row), slot) : store;
  }

  static std::string slot(std::size_t operand) { return fmt::format("lw_slots[{}]", operand); }

  /// A statement for each register of each tile, or of each that is written.
  std::string move_tiles(const Check& check, const Variant& variant, bool is_out) {
    std::string text;
    for (std::size_t o = 0; o < check.operands.size(); ++o) {
      const Operand& tile = check.operands[o];
      if (tile.kind != Kind::Tile || (is_out && tile.declared->read_only)) continue;
      const Packing& packing = *packing_of(target_, *tile.declared);
      define(packing.helper);
      for (std::int64_t r = 0; r < tile.registers; ++r) {
        const std::string pointer = fmt::format("(({}*){} + {})", c_type(tile.declared->type),
                                                slot(o), r * tile.elements / tile.registers);
        text += expand(is_out ? packing.unpack : packing.pack,
                       {pointer, tile_address(*tile.declared, variant.literals[o] + r)}) +
                ";\n";
      }
    }
    return text;
  }

  /// Those that destroy the tiles, or the others.
  std::string run_setters(const Check& check, const Words& arguments, bool clearing) {
    std::string text;
    auto first = arguments.begin() + std::ssize(check.instruction->parameters);
    for (const InstructionRef& setter : check.setters) {
      const auto end = first + std::ssize(setter->parameters);
      const auto clears = [](const SettingValue& set) { return set.setting->clears; };
      if (std::ranges::any_of(setter->sets, clears) == clearing)
        text += call(*setter, {first, end}) + ";\n";
      first = end;
    }
    return text;
  }

  std::string run_variant(const Check& check, const Variant& variant) {
    Words arguments;
    for (std::size_t o = 0; o < check.operands.size(); ++o) {
      const Operand& operand = check.operands[o];
      const bool is_narrowed = operand.declared->type == Type::Index && !variant.is_wide;
      arguments.push_back(
          operand.is_immediate ? literal(variant.literals[o])
          : operand.kind == Kind::Tile
              ? tile_address(*operand.declared, variant.literals[o])
              : fmt::format(fmt::runtime(is_narrowed ? "((int)lw_a{})" : "lw_a{}"), o));
    }
    return run_setters(check, arguments, true) + move_tiles(check, variant, false) +
           run_setters(check, arguments, false) + (check.instruction->returns ? "lw_r = " : "") +
           call(*check.instruction, arguments) + ";\n" + move_tiles(check, variant, true);
  }

  std::string declare(const Check& check, std::size_t o) {
    const Operand& operand = check.operands[o];
    const Symbol& symbol = *operand.declared;
    const std::string type = c_type(symbol.type);
    switch (operand.kind) {
      case Kind::Number: return type + " lw_r;\n";
      case Kind::Tile: return "";
      case Kind::Pointer:
        return fmt::format("{0}{1}* lw_a{2} = ({1}*){3};\n", symbol.read_only ? "const " : "", type,
                           o, slot(o));
      case Kind::Row:
        if (operand.is_result) return spelling(symbol) + " lw_r;\n";
        return fmt::format("{} lw_a{} = {};\n", spelling(symbol), o,
                           row_in(check, symbol, slot(o)));
      case Kind::Scalar: break;
    }
    if (operand.is_immediate) return "";
    const std::string promoted = is_half(symbol.type)     ? "float"
                                 : bytes(symbol.type) < 4 ? "int"
                                                          : type;
    return fmt::format("{} lw_a{} = *({}*){};\n", promoted, o, type, slot(o));
  }

  std::string body(const Check& check) {
    std::string text;
    for (std::size_t o = 0; o < check.operands.size(); ++o) text += declare(check, o);
    if (check.variants.size() == 1) {
      text += run_variant(check, check.variants.front());
    } else {
      text += "switch (lw_variant) {\n";
      for (std::size_t v = 0; v < check.variants.size(); ++v)
        text += fmt::format("case {}: {}break;\n", v, run_variant(check, check.variants[v]));
      text += "}\n";
    }
    if (!check.instruction->returns) return text;
    const std::size_t last = check.instruction->parameters.size() - 1;
    const Symbol& result = *check.operands[last].declared;
    return text +
           (result.memory ? row_out(check, result, slot(last))
                          : fmt::format("*({}*){} = lw_r", c_type(result.type), slot(last))) +
           ";\n";
  }

  std::string define_check(const Check& check) {
    const Unit unit = check.instruction->unit ? *check.instruction->unit : Unit{};
    define(unit.helper);
    const std::string inner =
        define(fmt::format("{} static int lw_this(void** lw_slots, int lw_variant) {{\n"
                           "int lw_outcome = 0;\n{};\n{}{};\nreturn lw_outcome;\n}}",
                           unit.attributes, unit.enter, body(check), unit.leave));
    if (!check.instruction->unit) return inner;
    return define(
        fmt::format("static int lw_this(void** lw_slots, int lw_variant) {{\n"
                    "return ({}) ? {}(lw_slots, lw_variant) : {};\n}}",
                    unit.available.empty() ? "1" : unit.available, inner, int{kUnavailable}));
  }

  const Target& target_;
  Program program_;
  std::size_t number_ = 0;  ///< Of the check being written.
  std::map<std::pair<const Memory*, Type>, Moves> moves_;
};

}  // namespace

std::string Program::define(const std::string& part, std::size_t check) {
  if (part.empty()) return "";
  const auto [entry, is_new] = parts.try_emplace(part, parts.size());
  const std::string name = fmt::format("{}{}", kPart, entry->second);
  if (is_new) {
    users.emplace_back();
    text += fmt::format("#line 1 \"{}\"\n{}\n", name, replace_all(part, "lw_this", name));
  }
  users[entry->second].insert(check);
  return name;
}

Program write_program(const Target& target, const std::vector<const Check*>& checks) {
  return Writer(target).write(checks);
}

std::map<std::size_t, std::string> blame(const Program& program, const std::string& log) {
  std::map<std::size_t, std::string> blamed;
  // An error inside a header, or from the linker, follows a line that says which part it is in.
  std::size_t part = program.users.size();
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t name = line.find(kPart);
    if (name != std::string::npos && line.find("note:") == std::string::npos)
      part = std::strtoul(&line[name + kPart.size()], nullptr, 10);
    const std::size_t error = std::min(line.find("error: "), line.find("undefined reference"));
    if (error == std::string::npos || part >= program.users.size()) continue;
    for (const std::size_t check : program.users[part]) blamed.emplace(check, line.substr(error));
  }
  return blamed;
}

}  // namespace lw::runner::hwcheck
