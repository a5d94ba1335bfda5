#include "backends/leftovers.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "backends/enclosure.h"
#include "backends/layout.h"
#include "backends/lifted.h"
#include "backends/machine.h"
#include "ir/gpu.h"
#include "ir/premises.h"
#include "ir/target.h"

namespace lw::backends {
namespace {

using namespace ir;

/// Declarations that share their text, or a macro.
struct Item {
  Words names;
  std::size_t begin = 0;
  std::size_t end = 0;
  bool is_private = false;
  bool is_macro = false;
  bool is_live = false;
};

std::size_t offset_of(std::string_view text, std::string_view part) {
  return static_cast<std::size_t>(part.data() - text.data());
}

bool is_blank(std::string_view text) { return text.find_first_not_of(" \t\r\n") == text.npos; }

/// With its semicolon, the comments just above it, and the rest of its lines if that is blank.
void take_surroundings(std::string_view text, const std::vector<Token>& tokens, Item& item) {
  const auto first_from = [&](std::size_t offset) {
    return std::ranges::lower_bound(
        tokens, offset, {}, [&](const Token& token) { return offset_of(text, token.text); });
  };
  auto first = first_from(item.begin);
  // The declaration's own text may start after attributes or macros.
  while (first != tokens.begin() && first[-1].kind != Token::Kind::Directive &&
         first[-1].kind != Token::Kind::Comment && first[-1].text != ";" && first[-1].text != "{" &&
         first[-1].text != "}") {
    item.begin = offset_of(text, (--first)->text);
  }
  for (; first != tokens.begin() && first[-1].kind == Token::Kind::Comment; --first) {
    const std::size_t begin = offset_of(text, first[-1].text);
    const std::size_t end = begin + first[-1].text.size();
    const std::size_t start = line_start(text, begin);
    if (std::ranges::count(text.substr(end, item.begin - end), '\n') > 1 ||
        !is_blank(text.substr(start, begin - start))) {
      break;
    }
    item.begin = begin;
  }
  if (const auto next = first_from(item.end); next != tokens.end() && next->text == ";")
    item.end = offset_of(text, next->text) + 1;
  const std::size_t start = line_start(text, item.begin);
  if (is_blank(text.substr(start, item.begin - start))) item.begin = start;
  const std::size_t stop = std::min(text.find('\n', item.end), text.size() - 1) + 1;
  if (is_blank(text.substr(item.end, stop - item.end))) item.end = stop;
}

std::vector<Item> items_of(std::string_view text, const VectorUse& use) {
  const std::vector<Token> tokens = scan(text);
  std::vector<Item> items;
  for (const auto& [name, where, is_private, is_exported] : use.declarations) {
    Item item{{name}, where.begin, where.end, is_private, false, is_exported};
    take_surroundings(text, tokens, item);
    for (; !items.empty() && items.back().end > item.begin; items.pop_back()) {
      item.names.merge(items.back().names);
      item = {item.names,
              std::min(item.begin, items.back().begin),
              std::max(item.end, items.back().end),
              item.is_private && items.back().is_private,
              false,
              item.is_live || items.back().is_live};
    }
    items.push_back(std::move(item));
  }
  for (const Token& token : tokens) {
    if (token.kind != Token::Kind::Directive) continue;
    const std::vector<Token> words = scan_code(token.text.substr(1));
    if (words.size() < 2 || words[0].text != "define") continue;
    const std::size_t begin = offset_of(text, token.text) + 1;
    items.push_back(
        {{std::string(words[1].text)}, begin, begin + token.text.size() - 1, false, true});
  }
  return items;
}

void find_live(std::string text, const std::vector<SourceRange>& lifted, std::vector<Item>& items) {
  const auto erase = [&](std::size_t begin, std::size_t end) {
    text.replace(begin, end - begin, end - begin, ' ');
  };
  for (const SourceRange& where : lifted) {
    erase(where.begin, where.end);
    for (Item& item : items)
      item.is_live = item.is_live || (item.begin <= where.begin && where.begin < item.end);
  }
  const std::string rest = text;
  for (const Item& item : items) {
    if (!item.is_live && !item.is_macro) erase(item.begin, item.end);
  }
  Words used = words_in(text);
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (Item& item : items) {
      const auto is_used = [&](const std::string& name) { return used.contains(name); };
      if (item.is_live || std::ranges::none_of(item.names, is_used)) continue;
      used.merge(words_in(std::string_view(rest).substr(item.begin, item.end - item.begin)));
      has_grown = item.is_live = true;
    }
  }
}

/// The standard names that the file may have had only through the intrinsics' header.
std::string replacements_for_header(std::string_view text, const VectorUse& use) {
  const Words words = words_in(text);
  std::string lines;
  const auto include = [&](const std::string& stem, bool is_needed) {
    if (is_needed && text.find("<" + stem + ".h>") == text.npos &&
        text.find("<c" + stem + ">") == text.npos)
      lines += fmt::format("#include <{}.h>\n", stem);
  };
  include("stddef",
          words.contains("size_t") || words.contains("ptrdiff_t") || words.contains("NULL"));
  include("stdint", std::ranges::any_of(words, [](const std::string& word) {
            return (word.starts_with("int") || word.starts_with("uint")) && word.ends_with("_t") &&
                   word.find('x') == word.npos;
          }));
  for (const std::string& alias : use.aliases) lines += alias + "\n";
  return lines;
}

void guard_includes(std::string_view text, const VectorUse& use, std::vector<TextEdit>& edits) {
  std::string otherwise = replacements_for_header(text, use);
  for (const Token& token : scan(text)) {
    if (token.kind != Token::Kind::Directive) continue;
    const std::vector<Token> words = scan_code(token.text.substr(1));
    const std::size_t open = token.text.find_first_of("<\"");
    const std::size_t close = token.text.find_first_of(">\"", open + 1);
    if (words.empty() || words[0].text != "include" || open == text.npos || close == text.npos ||
        !is_header_of_intrinsics(token.text.substr(open + 1, close - open - 1))) {
      continue;
    }
    const std::size_t begin = offset_of(text, token.text);
    const std::size_t end = begin + token.text.size();
    edits.push_back({begin, begin, fmt::format("#if {}\n", architecture_test(use.architecture))});
    edits.push_back(
        {end, end, fmt::format("\n{}{}#endif", otherwise.empty() ? "" : "#else\n", otherwise)});
  }
}

/// The macro that compilers define for a feature.
std::string macro_for(const std::string& architecture, std::string feature) {
  if (architecture == "riscv64") return "__riscv_" + feature;
  if (feature == "neon") return "__ARM_NEON";
  if (feature == "fp16") feature += "_vector_arithmetic";
  for (char& c : feature) c = c == '.' || c == '-' ? '_' : static_cast<char>(std::toupper(c));
  return architecture == "aarch64" ? "__ARM_FEATURE_" + feature : "__" + feature + "__";
}

std::vector<std::string> feature_tests(const Target& target, const Words& except = {}) {
  std::vector<std::string> tests;
  for (const std::string& feature : target.features) {
    if (!except.contains(feature))
      tests.push_back(fmt::format("defined({})", macro_for(target.architecture, feature)));
  }
  return tests;
}

int widest_row(const Target& target) {
  int most = 0;
  for (const auto& memory : target.memories) {
    for (const RegisterType& row : memory->types)
      most = std::max(most, memory->has_tuples ? 0 : row.lanes * bytes(row.element));
  }
  return most;
}

}  // namespace

std::vector<TextEdit> retire_vector_code(const std::vector<Change>& changes,
                                         const PrintOptions& options) {
  const VectorUse* use = nullptr;
  std::vector<SourceRange> lifted;
  Words replaced;
  bool is_portable = options.placement == Placement::Plain;
  bool keeps_text = false;
  std::string beside;
  for (const Change& change : changes) {
    const Kernel& kernel = change.front().kernel->after;
    const VectorUse* own = lifted_vectors(kernel, change.front().region);
    if (own == nullptr || uses_gpu(kernel.body)) continue;
    use = own;
    lifted.push_back(change.front().region.where());
    replaced.merge(words_in(lifted.back().text()));
    replaced.insert(use->helpers.begin(), use->helpers.end());
    for (const Alternative& each : change)
      is_portable = is_portable || each.version->target->architecture != use->architecture;
    const KernelSource& source = *kernel.source;
    keeps_text = keeps_text || source.is_in_header || source.is_constexpr ||
                 spares_instances(source) || !branches_of(change).empty();
    beside = beside_condition(change, options);
  }
  if (use == nullptr) return {};

  const std::string& text = lifted.front().file->text;
  std::vector<Item> items = items_of(text, *use);
  find_live(text, lifted, items);
  std::vector<TextEdit> edits;
  if (is_portable) guard_includes(text, *use, edits);
  for (const Item& item : items) {
    if (item.is_live || item.is_macro) continue;
    const bool is_orphan =
        item.is_private &&
        std::ranges::any_of(item.names, [&](const auto& name) { return replaced.contains(name); });
    if (is_orphan && !keeps_text && beside.empty()) {
      const std::size_t next = std::min(text.find('\n', item.end), text.size() - 1) + 1;
      const bool takes_gap =
          text[item.end - 1] == '\n' && is_blank(text.substr(item.end, next - item.end));
      edits.push_back({item.begin, takes_gap ? next : item.end, ""});
    } else if (is_portable || (is_orphan && !beside.empty())) {
      const std::string condition = is_orphan && !beside.empty()
                                        ? fmt::format("!({})", beside)
                                        : architecture_test(use->architecture);
      const char* opening = item.begin == line_start(text, item.begin) ? "" : "\n";
      edits.push_back({item.begin, item.begin, fmt::format("{}#if {}\n", opening, condition)});
      edits.push_back({item.end, item.end, text[item.end - 1] == '\n' ? "#endif\n" : "\n#endif\n"});
    }
  }
  return edits;
}

std::vector<std::string> branches_of(const Change& change) {
  const Kernel& kernel = change.front().kernel->after;
  const VectorUse* use = lifted_vectors(kernel, change.front().region);
  return use != nullptr ? use->branches : kernel.source->branches;
}

std::string beside_condition(const Change& change, const PrintOptions& options) {
  const Kernel& kernel = change.front().kernel->after;
  const Version& first = *change.front().version;
  const bool is_asked_for = options.placement == Placement::Beside;
  const bool spares_branches = options.placement == Placement::Instead &&
                               branches_of(change) != kernel.source->branches &&
                               !first.is_one_of_several && !first.target->architecture.empty();
  if (!is_asked_for && !spares_branches) return "";
  const VectorUse* use = premises_of(kernel).vectors.get();
  const Target* source =
      use != nullptr && !use->libraries.empty() ? use->libraries.back().get() : nullptr;
  std::vector<std::string> alternatives;
  for (const Alternative& each : change) {
    const Target& target = *each.version->target;
    std::vector<std::string> tests;
    if (!each.version->is_one_of_several) tests = feature_tests(target);
    if (!target.architecture.empty() &&
        (source == nullptr || source->architecture != target.architecture || tests.empty()))
      tests.insert(tests.begin(), architecture_test(target.architecture));
    // The original stays wherever the machine has its wider vectors.
    if (source != nullptr && target.architecture.empty()) {
      tests.push_back(fmt::format("!({})", architecture_test(source->architecture)));
    } else if (is_asked_for && source != nullptr && source->architecture == target.architecture &&
               widest_row(*source) > widest_row(target)) {
      const auto more = feature_tests(*source, {target.features.begin(), target.features.end()});
      if (!more.empty()) tests.push_back("!" + more.front());
    }
    const std::string all = tests.empty() ? "1" : fmt::format("{}", fmt::join(tests, " && "));
    if (std::ranges::count(alternatives, all) == 0) alternatives.push_back(all);
  }
  return alternatives.size() == 1 ? alternatives[0]
                                  : fmt::format("({})", fmt::join(alternatives, ") || ("));
}

}  // namespace lw::backends
