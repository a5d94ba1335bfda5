#include "tuner/space.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstdlib>

namespace lw::tuner {

void Space::learn(const Path& path, bool is_whole) {
  std::vector<Node*> nodes = {&root_};
  for (const Decision& decision : path) {
    Node& node = *nodes.back();
    // What a script requires may have changed since older records were made.
    if (!node.asked || node.asked->name != decision.name || node.asked->options != decision.options)
      node = {.asked = decision};
    std::unique_ptr<Node>& child = node.children[decision.taken];
    if (!child) child = std::make_unique<Node>();
    nodes.push_back(child.get());
  }
  // A path that was cut short by chance does not hide the longer ones that are known.
  if (!nodes.back()->asked) nodes.back()->is_exhausted = true;
  for (auto node = nodes.rbegin() + 1; node != nodes.rend(); ++node) {
    (*node)->is_exhausted = std::ranges::all_of((*node)->asked->options, [&](const auto& option) {
      const auto child = (*node)->children.find(option);
      return child != (*node)->children.end() && child->second->is_exhausted;
    });
  }

  for (std::size_t d = 0; d < path.size(); ++d) {
    const bool is_last = d + 1 == path.size();
    if (is_last && !is_whole) break;
    successors_[{path[d].name, path[d].taken}] = successors_[{path[d].name, ""}] =
        is_last ? std::nullopt : std::optional(path[d + 1]);
  }
}

std::optional<Decision> Space::guess_after(const Decision& last) const {
  for (const std::string& option : {last.taken, std::string()}) {
    const auto found = successors_.find({last.name, option});
    if (found != successors_.end()) return found->second;
  }
  return std::nullopt;
}

Space::Walk Space::walk(const Pick& pick) const {
  Path path;
  const Node* node = &root_;
  const auto child_of = [&](const std::string& option) -> const Node* {
    if (node == nullptr) return nullptr;
    const auto found = node->children.find(option);
    return found == node->children.end() ? nullptr : found->second.get();
  };
  for (std::optional<Decision> next = node->asked; next;) {
    if (std::ranges::count(path, next->name, &Decision::name) > 0) break;
    std::vector<std::size_t> open;
    for (std::size_t o = 0; o < next->options.size(); ++o) {
      const Node* child = child_of(next->options[o]);
      if (child == nullptr || !child->is_exhausted) open.push_back(o);
    }
    next->taken = next->options[pick(*next, open)];
    node = child_of(next->taken);
    path.push_back(std::move(*next));
    next = node != nullptr ? node->asked : guess_after(path.back());
  }
  return {std::move(path), node != nullptr && node->is_exhausted};
}

Space::Walk Space::follow(const Choices& choices) const {
  return walk([&](const Decision& decision, const std::vector<std::size_t>& /*open*/) {
    const auto chosen = choices.find(decision.name);
    if (chosen == choices.end()) return std::size_t{0};
    const auto position = static_cast<std::size_t>(
        std::ranges::find(decision.options, chosen->second) - decision.options.begin());
    return position < decision.options.size() ? position : 0;
  });
}

bool Space::continues(const Path& path) const {
  const Node* node = &root_;
  for (const Decision& decision : path) {
    const auto child = node->children.find(decision.taken);
    if (child == node->children.end()) return false;
    node = child->second.get();
  }
  return node->asked.has_value();
}

Choices Space::adapt(const Choices& foreign) const {
  const auto last_word = [](const std::string& name) {
    const std::string last = name.substr(name.rfind('.') + 1);
    return last.substr(0, last.find_last_not_of("0123456789") + 1);
  };
  Choices unused = foreign;
  const auto pick = [&](const Decision& decision, const std::vector<std::size_t>& /*open*/) {
    auto like = unused.find(decision.name);
    if (like == unused.end()) {
      like = std::ranges::find(unused, last_word(decision.name),
                               [&](const auto& choice) { return last_word(choice.first); });
    }
    if (like == unused.end()) return std::size_t{0};
    const std::string wanted = unused.extract(like).mapped();
    const auto nearest =
        std::ranges::min_element(decision.options, {}, [&](const std::string& option) {
          return option == wanted                         ? -1
                 : is_number(option) && is_number(wanted) ? distance(option, wanted)
                                                          : HUGE_VAL;
        });
    return static_cast<std::size_t>(nearest - decision.options.begin());
  };
  Choices adapted = choices_of(walk(pick).path);
  // They may name decisions that have not shown yet.
  adapted.merge(unused);
  return adapted;
}

std::vector<double> numbers_in(const std::string& literal) {
  std::vector<double> numbers;
  bool is_in_string = false;
  bool is_in_name = false;
  for (const char* at = literal.c_str(); *at != '\0'; ++at) {
    const auto byte = static_cast<unsigned char>(*at);
    if (is_in_string && byte == '\\' && at[1] != '\0') ++at;
    if (byte == '"') is_in_string = !is_in_string;
    is_in_name = std::isalpha(byte) != 0 || byte == '_' || (is_in_name && std::isdigit(byte) != 0);
    if (is_in_string || is_in_name || (std::isdigit(byte) == 0 && byte != '-')) continue;
    char* end = nullptr;
    numbers.push_back(std::strtod(at, &end));
    at = std::max<const char*>(at, end - 1);
  }
  return numbers;
}

bool is_number(const std::string& literal) { return literal.find_first_of("-0123456789") == 0; }

double distance(const std::string& a, const std::string& b) {
  const std::vector<double> these = numbers_in(a);
  const std::vector<double> those = numbers_in(b);
  double octaves = 0;
  for (std::size_t n = 0; n < std::min(these.size(), those.size()); ++n)
    octaves += std::abs(std::asinh(these[n]) - std::asinh(those[n])) / std::log(2.0);
  if (octaves > 0) return octaves;

  const std::vector<std::string> fields = split(a, ',');
  const std::vector<std::string> others = split(b, ',');
  auto differing = static_cast<double>(std::max(fields.size(), others.size()));
  for (std::size_t f = 0; f < std::min(fields.size(), others.size()); ++f)
    differing -= fields[f] == others[f] ? 1 : 0;
  return differing;
}

}  // namespace lw::tuner
