#include "ir/target_archive.h"

#include <cstring>
#include <type_traits>
#include <unordered_map>

#include "ir/target.h"

namespace lw::ir {
namespace {

/// Writes values, or reads them in the same order. Every struct is taken apart by a structured
/// binding, so that a field which is added to one and not here does not compile.
class Archive {
 public:
  Archive() = default;
  explicit Archive(std::string_view bytes) : is_reading_(true), unread_(bytes) {}

  template <class... Values>
  void all(Values&... values) {
    (one(values), ...);
  }

  std::optional<std::string> written() && {
    return is_whole_ ? std::optional(std::move(written_)) : std::nullopt;
  }

 private:
  void raw(void* place, std::size_t size) {
    if (is_reading_) {
      std::memcpy(place, unread_.data(), size);
      unread_.remove_prefix(size);
    } else {
      written_.append(static_cast<const char*>(place), size);
    }
  }

  std::size_t number(std::size_t value) {
    auto small = static_cast<std::uint32_t>(value);
    one(small);
    return small;
  }

  /// For what only kernels, matrix units and GPUs have.
  void left_out(bool is_there) { is_whole_ = is_whole_ && !is_there; }

  template <class T>
    requires(std::is_arithmetic_v<T> || std::is_enum_v<T>)
  void one(T& value) {
    raw(&value, sizeof value);
  }

  void one(std::string& text) {
    text.resize(number(text.size()));
    raw(text.data(), text.size());
  }

  template <class T>
  void one(std::vector<T>& items) {
    items.resize(number(items.size()));
    for (T& item : items) one(item);
  }

  template <class... Kinds>
  void one(std::variant<Kinds...>& choice) {
    const std::size_t chosen = number(choice.index());
    std::size_t index = 0;
    if (is_reading_) ((index++ == chosen ? void(choice.template emplace<Kinds>()) : void()), ...);
    std::visit([this](auto& kind) { this->one(kind); }, choice);
  }

  /// Objects are numbered from 1 as they are met, and their contents follow the first mention.
  template <class T>
  void one(std::shared_ptr<const T>& pointer) {
    if (!is_reading_) return write_shared(pointer.get());
    const std::size_t which = number(0);
    if (which == objects_.size()) {
      const auto object = std::make_shared<T>();
      objects_.push_back(object);
      one(*object);
    }
    pointer = std::static_pointer_cast<const T>(objects_.at(which));
  }

  template <class T>
  void write_shared(const T* object) {
    const auto [entry, is_new] = numbers_.try_emplace(object, numbers_.size());
    number(entry->second);
    if (!is_new) return;
    T copy = *object;
    one(copy);
  }

  void one(Expr& expr) {
    if (!is_reading_) return write_shared(expr.get());
    std::shared_ptr<const ExprNode> node;
    one(node);
    expr = Expr(std::move(node));
  }

  void one(SourceFile& file) {
    auto& [path, text] = file;
    all(path, text);
  }
  void one(SourceRange& range) {
    auto& [file, begin, end] = range;
    all(file, begin, end);
  }

  void one(Symbol& symbol) {
    auto& [name, role, type, spelling, where, shape, memory, written_rank, is_restrict, read_only,
           rows_may_overlap, is_scratch, access] = symbol;
    all(name, role, type, spelling, where, shape, memory, written_rank, is_restrict, read_only,
        rows_may_overlap, is_scratch);
    left_out(access != nullptr);
  }
  void one(ExprNode& expr) {
    auto& [type, node] = expr;
    all(type, node);
  }
  template <class T>
    requires(std::is_same_v<T, Int> || std::is_same_v<T, Real> || std::is_same_v<T, Var> ||
             std::is_same_v<T, Alloc>)
  void one(T& node) {
    auto& [only] = node;
    one(only);
  }
  void one(Load& element) {
    auto& [buffer, index] = element;
    all(buffer, index);
  }
  void one(Op& operation) {
    auto& [kind, operands] = operation;
    all(kind, operands);
  }
  template <class T>
    requires(std::is_same_v<T, Unspecified> || std::is_same_v<T, Call> ||
             std::is_same_v<T, Return> || std::is_same_v<T, Opaque>)
  void one(T& /*node*/) {
    left_out(true);
  }

  void one(StmtNode& stmt) {
    auto& [id, origin, node] = stmt;
    auto& [where, comments, step, expanded_from] = origin;
    auto& [before, beside, after] = comments;
    all(id, where, before, beside, after, step, expanded_from, node);
  }
  void one(For& loop) {
    auto& [counter, lower, upper, body, level, label, unroll_hint, function, pragma] = loop;
    all(counter, lower, upper, body, level, label, unroll_hint, function);
    left_out(pragma != nullptr);
  }
  void one(If& branch) {
    auto& [condition, then, otherwise] = branch;
    all(condition, then, otherwise);
  }
  void one(Assign& assign) {
    auto& [buffer, index, value, is_atomic] = assign;
    all(buffer, index, value, is_atomic);
  }

  void one(RegisterType& row) {
    auto& [element, lanes, spelling, initial] = row;
    all(element, lanes, spelling, initial);
  }
  void one(Memory& memory) {
    auto& [name, registers, types, unit, rows, is_numbered, address, is_sizeless, has_tuples, owner,
           is_plain, swizzle] = memory;
    all(name, registers, types, rows, is_numbered, address, is_sizeless, has_tuples, owner,
        is_plain, swizzle);
    left_out(unit != nullptr);
  }
  void one(Instruction& instruction) {
    auto& [name, where, parameters, returns, body, preconditions, form, helper, features, cost,
           ulps, immediates, own_rounding, needs, sets, unit, team, synchronizes, alignments, queue,
           queueing, queue_rules, fences, prepared_type, prepare] = instruction;
    all(name, where, parameters, returns, body, preconditions, form, helper, features, cost, ulps,
        immediates, own_rounding, team, synchronizes, alignments, fences, prepared_type, prepare);
    left_out(queueing != Queueing::None);
    left_out(!needs.empty() || !sets.empty() || unit != nullptr);
  }
  void one(Packing& packing) {
    auto& [memory, element, pack, unpack, helper] = packing;
    all(memory, element, pack, unpack, helper);
  }
  void one(Target& target) {
    auto& [name, includes, flags, memories, instructions, packings, unit, where, folder,
           architecture, features, extras, lengths, length, compiler, emulator, sources, stand_ins,
           enable, present, present_includes, gpu, chosen_extras, vector_bits] = target;
    all(name, includes, flags, memories, instructions, packings, where, folder, architecture,
        features, extras, lengths, length, compiler, emulator, sources, stand_ins, enable, present,
        present_includes, chosen_extras, vector_bits);
    left_out(unit != nullptr || gpu);
  }

  bool is_reading_ = false;
  bool is_whole_ = true;
  std::string written_;
  std::unordered_map<const void*, std::size_t> numbers_ = {{nullptr, 0}};
  std::string_view unread_;
  std::vector<std::shared_ptr<const void>> objects_ = {nullptr};
};

}  // namespace

std::optional<std::string> archived(const Target& target) {
  Target copy = target;
  Archive archive;
  archive.all(copy);
  return std::move(archive).written();
}

Target unarchived(std::string_view bytes) {
  Target target;
  Archive(bytes).all(target);
  return target;
}

}  // namespace lw::ir
