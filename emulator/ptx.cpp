#include "emulator/ptx.h"

#include <algorithm>
#include <cctype>
#include <cstdarg>
#include <cstring>
#include <optional>
#include <unordered_map>

namespace lw::emulator {
namespace {

constexpr std::size_t kMostSlots = 320;

struct Step {
  Action action;
  std::optional<Slot> predicate;
  bool is_negated = false;
  std::string label;  ///< Where a branch goes, if it is one.
};

struct Statement {
  std::string_view constraints;
  std::size_t outputs = 0;
  std::vector<std::uint64_t> initial;  ///< For the slots after the operands.
  std::optional<Slot> lane;
  std::vector<Step> steps;
  std::map<std::string, std::size_t> labels;

  std::size_t operands() const { return constraints.size() / 2; }
  std::size_t bytes_of(std::size_t operand) const {
    const char letter = constraints[2 * operand + 1];
    return letter == 'h' ? 2 : letter == 'r' || letter == 'f' ? 4 : 8;
  }
};

bool is_in_word(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '%' || c == '.' ||
         c == '$' || c == '=';
}

class Parser {
 public:
  Parser(std::string_view text, Thread& thread) : rest_(text.substr(text.find('|') + 1)) {
    syntax_.thread = &thread;
    statement_.constraints = text.substr(0, text.find('|'));
    for (std::size_t o = 0; o < statement_.operands(); ++o) {
      if (statement_.constraints[2 * o] != ' ') ++statement_.outputs;
      slots_["%" + std::to_string(o)] = static_cast<Slot>(o);
    }
  }

  Statement parse() {
    while (skip_space(), !rest_.empty()) {
      syntax_.text = rest_.substr(0, rest_.find(';'));
      if (!accept('{') && !accept('}') && !accept(';')) parse_step();
    }
    for (const Step& step : statement_.steps) {
      if (!step.label.empty() && !statement_.labels.contains(step.label))
        syntax_.reject("there is no label " + step.label);
    }
    if (statement_.operands() + statement_.initial.size() > kMostSlots)
      syntax_.reject("it has too many registers");
    return std::move(statement_);
  }

 private:
  void skip_space() {
    while (!rest_.empty()) {
      if (rest_.starts_with("//")) {
        rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
      } else if (std::isspace(static_cast<unsigned char>(rest_[0])) != 0) {
        rest_.remove_prefix(1);
      } else {
        return;
      }
    }
  }

  bool accept(char sign) {
    skip_space();
    if (!rest_.starts_with(sign)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void expect(char sign) {
    if (!accept(sign)) syntax_.reject(formatted("expected '%c'", sign));
  }

  std::string word() {
    skip_space();
    std::size_t end = 0;
    while (end < rest_.size() && (is_in_word(rest_[end]) || rest_.substr(end).starts_with("::")))
      end += rest_[end] == ':' ? 2 : 1;
    if (end == 0) syntax_.reject("expected a name or a number");
    const std::string taken(rest_.substr(0, end));
    rest_.remove_prefix(end);
    return taken;
  }

  Slot add_slot(std::uint64_t value) {
    statement_.initial.push_back(value);
    return static_cast<Slot>(statement_.operands() + statement_.initial.size() - 1);
  }

  std::uint64_t number(const std::string& digits) const {
    const bool is_real =
        digits.size() > 2 && digits[0] == '0' && std::strchr("fFdD", digits[1]) != nullptr;
    char* end = nullptr;
    const std::uint64_t value =
        std::strtoull(digits.c_str() + (is_real ? 2 : 0), &end, is_real ? 16 : 0);
    if (*end != '\0' && std::strcmp(end, "U") != 0) syntax_.reject("'" + digits + "' is not known");
    return value;
  }

  Slot value() {
    if (accept('-')) return add_slot(-number(word()));
    const std::string name = word();
    if (const auto found = slots_.find(name); found != slots_.end()) return found->second;
    if (name == "%%laneid" || name == "%laneid")
      return slots_[name] = statement_.lane.emplace(add_slot(0));
    return add_slot(name == "_" ? 0 : number(name));
  }

  void add_list(Slots& slots) {
    do {
      slots.push_back(value());
    } while (accept(','));
    expect('}');
  }

  Operand operand() {
    Operand result;
    if (accept('{')) {
      add_list(result.slots);
      return result;
    }
    result.is_address = accept('[');
    result.slots.push_back(value());
    if (!result.is_address) {
      if (accept('|')) result.slots.push_back(value());
      return result;
    }
    if (accept('+'))
      result.offset = static_cast<std::int64_t>(accept('-') ? -number(word()) : number(word()));
    if (accept(',')) {
      expect('{');
      add_list(result.slots);
    }
    expect(']');
    return result;
  }

  void parse_declaration(const std::string& directive) {
    if (directive == ".reg") word();
    do {
      const std::string name = word();
      slots_[name] = add_slot(0);
    } while (accept(','));
  }

  void parse_step() {
    Step step;
    if (accept('@')) {
      step.is_negated = accept('!');
      step.predicate = value();
    }
    const std::string opcode = word();
    if (accept(':')) {
      statement_.labels[opcode] = statement_.steps.size();
      return;
    }
    if (opcode.starts_with(".reg")) return parse_declaration(opcode);
    if (opcode == "bra" || opcode == "bra.uni") {
      step.label = word();
    } else {
      step.action = parse_instruction(opcode);
    }
    expect(';');
    statement_.steps.push_back(std::move(step));
  }

  Action parse_instruction(const std::string& opcode) {
    syntax_.name = opcode.substr(0, opcode.find('.'));
    syntax_.operands.clear();
    for (std::size_t dot = opcode.find('.'); dot != std::string::npos;) {
      const std::size_t next = opcode.find('.', dot + 1);
      syntax_.modifiers.push_back(opcode.substr(dot + 1, next - dot - 1));
      dot = next;
    }
    if (skip_space(), !rest_.empty() && !rest_.starts_with(';')) {
      do {
        syntax_.operands.push_back(operand());
      } while (accept(','));
    }
    for (const auto family :
         {decode_matrix, decode_warp_group, decode_copy, decode_barrier, decode_scalar}) {
      Action action = family(syntax_);
      if (!action) continue;
      if (!syntax_.modifiers.empty())
        syntax_.reject("." + syntax_.modifiers.front() + " is not emulated there");
      return action;
    }
    syntax_.reject_unknown();
  }

  std::string_view rest_;
  Syntax syntax_;
  Statement statement_;
  std::map<std::string, Slot> slots_;
};

const Statement& statement_of(const char* text, Thread& thread) {
  static std::unordered_map<const char*, Statement> decoded;
  const auto found = decoded.find(text);
  if (found != decoded.end()) return found->second;
  return decoded.emplace(text, Parser(text, thread).parse()).first->second;
}

template <class Word>
std::uint64_t load_as(const char* from) {
  Word word;
  std::memcpy(&word, from, sizeof word);
  return word;
}

}  // namespace

bool Syntax::take(std::string_view modifier) { return !take_any({modifier}).empty(); }

std::string Syntax::take_any(std::initializer_list<std::string_view> choices) {
  const auto found = std::ranges::find_first_of(modifiers, choices);
  if (found == modifiers.end()) return "";
  const std::string taken = *found;
  modifiers.erase(found);
  return taken;
}

std::string Syntax::take_prefixed(std::string_view prefix) {
  for (const std::string& modifier : modifiers) {
    if (modifier.starts_with(prefix)) return take_any({std::string(modifier)});
  }
  return "";
}

void Syntax::need(std::initializer_list<std::string_view> all) {
  for (const std::string_view modifier : all) {
    if (!take(modifier)) reject("it is emulated only with ." + std::string(modifier));
  }
}

void Syntax::need_operands(std::size_t least, std::size_t most) const {
  if (operands.size() < least || operands.size() > most)
    reject(formatted("it has %zu operands", operands.size()));
}

void Syntax::need_capability(int capability) const {
  if (thread->block->capability() < capability) reject(formatted("it needs sm_%d", capability));
}

const Slots& Syntax::registers(std::size_t position, std::size_t count) const {
  if (position >= operands.size() || operands[position].is_address ||
      operands[position].slots.size() != count)
    reject(formatted("operand %zu must be %zu register%s", position + 1, count,
                     count == 1 ? "" : "s"));
  return operands[position].slots;
}

const Operand& Syntax::address(std::size_t position, std::size_t coordinates) const {
  if (position >= operands.size() || !operands[position].is_address ||
      operands[position].slots.size() != coordinates + 1)
    reject(formatted("operand %zu must be in brackets, with %zu coordinates", position + 1,
                     coordinates));
  return operands[position];
}

void Syntax::reject(const std::string& why) const {
  std::string shown = text.substr(0, 100);
  std::ranges::replace(shown, '\n', ' ');
  fault("cannot run the PTX '" + shown + "': " + why, thread->site);
}

void run_ptx(const char* text, ...) {
  Thread& thread = enter(LW_CALLER);
  const Statement& statement = statement_of(text, thread);
  std::uint64_t values[kMostSlots];
  char* variables[kMostSlots];
  va_list arguments;
  va_start(arguments, text);
  for (std::size_t o = 0; o < statement.operands(); ++o) {
    const std::size_t bytes = statement.bytes_of(o);
    if (o >= statement.outputs) {
      values[o] = va_arg(arguments, std::uint64_t) & (UINT64_MAX >> (64 - 8 * bytes));
      continue;
    }
    const char* from = variables[o] = va_arg(arguments, char*);
    values[o] = statement.constraints[2 * o] == '=' ? UINT64_MAX
                : bytes == 4                        ? load_as<std::uint32_t>(from)
                : bytes == 2                        ? load_as<std::uint16_t>(from)
                                                    : load_as<std::uint64_t>(from);
  }
  va_end(arguments);
  std::ranges::copy(statement.initial, values + statement.operands());
  if (statement.lane) values[*statement.lane] = thread.lane();

  Frame frame{thread, values, variables, statement.outputs};
  for (std::size_t next = 0; next < statement.steps.size();) {
    const Step& step = statement.steps[next++];
    if (step.predicate && (values[*step.predicate] != 0) == step.is_negated) continue;
    if (step.action) {
      step.action(frame);
    } else {
      next = statement.labels.at(step.label);
    }
  }
  for (std::size_t o = 0; o < statement.outputs; ++o) {
    const std::size_t bytes = statement.bytes_of(o);
    if (!thread.fiber.holds(variables[o])) {
      copy_bytes(variables[o], &values[o], bytes);
    } else if (bytes == 4) {
      std::memcpy(variables[o], &values[o], 4);
    } else {
      std::memcpy(variables[o], &values[o], bytes);
    }
  }
}

}  // namespace lw::emulator
