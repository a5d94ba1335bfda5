#include "backends/names.h"

#include <fmt/format.h>

#include <algorithm>

#include "backends/lifted.h"
#include "backends/uses.h"
#include "ir/access.h"
#include "ir/kernel_source.h"
#include "ir/target.h"
#include "ir/traverse.h"

namespace lw::backends {
namespace {

using namespace ir;

constexpr std::string_view kKeywords = R"(
  alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t
  char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr
  constinit continue decltype default delete do double dynamic_cast else enum explicit export extern
  false float for friend goto if inline int long mutable namespace new noexcept not not_eq nullptr
  operator or or_eq private protected public register reinterpret_cast requires restrict return
  short signed sizeof static static_assert static_cast struct switch template this thread_local
  throw true try typedef typeid typename typeof union unsigned using virtual void volatile wchar_t
  while xor xor_eq)";

/// What new code may take from the headers that are added for it.
constexpr std::string_view kLibraryNames = R"(
  std ptrdiff_t size_t uintptr_t int8_t int16_t int64_t uint8_t uint16_t uint64_t assert errno free
  abs llabs fabs fabsf sqrt sqrtf exp expf log logf tanh tanhf fma fmaf INFINITY NAN NULL)";

/// A script may choose any string as a name.
std::string as_identifier(std::string name) {
  if (!std::ranges::all_of(name, is_word_character)) {
    std::string words;
    for (const char c : name) {
      if (is_word_character(c) && !(c == '_' && words.ends_with('_'))) {
        words += c;
      } else if (!words.empty() && !words.ends_with('_')) {
        words += '_';
      }
    }
    name = words.substr(0, words.find_last_not_of('_') + 1);
  }
  const bool is_the_compilers =
      name.size() > 1 && name[0] == '_' && (name[1] == '_' || (name[1] >= 'A' && name[1] <= 'Z'));
  const bool is_usable = !name.empty() && (name[0] < '0' || name[0] > '9') &&
                         !name.starts_with("lw_") && !is_the_compilers;
  return is_usable ? name : "v" + name;
}

/// The words of a path that a new variable could hide: not those of members.
Words roots_of(const std::string& path) {
  Words roots;
  std::string_view previous;
  for (const Token& token : scan_code(path)) {
    if (token.kind == Token::Kind::Word && previous != "." && previous != "->")
      roots.emplace(token.text);
    previous = token.text;
  }
  return roots;
}

Words names_around(const Kernel& kernel, const Region& region) {
  Words names(kernel.source->outer_names.begin(), kernel.source->outer_names.end());
  for (const Sym& parameter : kernel.parameters) names.merge(roots_of(parameter->name));
  for (const auto run : {region.preceding, region.following}) {
    for (const SourceStatement& statement : run)
      names.insert(statement.declares.begin(), statement.declares.end());
  }
  const std::vector<Sym> inner = symbols_declared_in(region.after);
  for (const Sym& buffer : buffers_in(region.after)) {
    if (std::ranges::count(inner, buffer) == 0) names.merge(roots_of(buffer->name));
  }
  return names;
}

/// `x` for `(float*)data` after `float* x = (float*)data;`, and likewise for a number that is read
/// through a cast. Empty if no statement of the region declares such a name.
std::string name_given_to(const Symbol& path, const Region& region) {
  if (!path.access || !path.name.starts_with('(')) return "";
  for (const SourceStatement& statement : region.statements) {
    if (statement.declares.size() != 1 || statement.mentions.size() != 1 ||
        !words_in(path.name).contains(statement.mentions[0]))
      continue;
    const std::string_view text = statement.where.text();
    const bool is_pointer = text.find('*') < text.find('=');
    if (text.find_first_of("+-/&[") == text.npos && is_pointer == (path.role == Role::Array))
      return statement.declares[0];
  }
  return "";
}

}  // namespace

std::string numbered(const std::string& base, int number) {
  return fmt::format("{}{}{}", base, base.back() >= '0' && base.back() <= '9' ? "_" : "", number);
}

Names::Names(const Kernel& kernel, const Region& region)
    : surrounding_(names_around(kernel, region)),
      spoken_for_(words_in(kernel.source->body.text())) {
  const KernelSource& source = *kernel.source;
  reserved_ = outer_words_in(source.body.file->text);
  // A name that the user declared here hides nothing that it did not hide before.
  for (const Sym& symbol : symbols_declared_in(region.before)) reserved_.erase(symbol->name);

  reserved_.insert(surrounding_.begin(), surrounding_.end());
  reserved_.insert(source.macros.begin(), source.macros.end());
  reserved_.merge(words_in(kKeywords));
  reserved_.merge(words_in(kLibraryNames));
  walk(region.after, [&](const Stmt& stmt) {
    if (const auto* call = as<Call>(stmt)) reserved_.merge(words_in(call->instruction->form));
    if (const auto* alloc = as<Alloc>(stmt); alloc && is_addressed(*alloc->buffer))
      reserved_.merge(words_in(alloc->buffer->memory->address));
    if (const Unit* unit = blocks(stmt).empty() ? unit_in({stmt}) : nullptr)
      reserved_.merge(words_in(unit->enter + " " + unit->leave));
  });
  for (const Sym& symbol : symbols_declared_in(region.after)) {
    spoken_for_.insert(symbol->name);
    reserved_.merge(words_in(symbol->spelling));
  }
  if (lifted_vectors(kernel, region) == nullptr) return;
  for (const Sym& parameter : kernel.parameters) {
    if (std::string name = name_given_to(*parameter, region); !name.empty())
      own_names_[parameter.get()] = std::move(name);
  }
}

bool Names::is_free(const std::string& name) const {
  return !reserved_.contains(name) && std::ranges::count(live_, name) == 0;
}

std::string Names::take(const std::string& wanted, bool may_repeat_source) {
  const std::string base = as_identifier(wanted);
  std::string name = base;
  for (int number = 2; !is_free(name) || (!may_repeat_source && spoken_for_.contains(name));
       ++number) {
    name = numbered(base, number);
    may_repeat_source = false;
  }
  live_.push_back(name);
  return name;
}

std::string Names::declare(const Sym& symbol) {
  return spellings_[symbol.get()] = take(symbol->name, true);
}

std::string Names::invent(const std::string& wanted) { return take(wanted, false); }

std::string Names::stand_in_for(const Sym& path) {
  if (const auto own = own_names_.find(path.get()); own != own_names_.end())
    return spellings_[path.get()] = take(own->second, true);
  const bool is_word = std::ranges::all_of(path->name, is_word_character);
  const char* suffix = !is_word ? "" : path->role == Role::Array ? "_data" : "_value";
  return spellings_[path.get()] = invent(path->name + suffix);
}

const std::string& Names::of(const Sym& symbol) const {
  const auto found = spellings_.find(symbol.get());
  if (found != spellings_.end()) return found->second;
  return symbol->access && symbol->role != Role::Local ? symbol->access->text : symbol->name;
}

}  // namespace lw::backends
