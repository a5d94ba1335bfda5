// What is known of a script's decisions. A script is deterministic, so they form a tree, which
// shows itself one path at a time. A path that ends in a refusal stands for all that begin so.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "tuner/measurement.h"

namespace lw::tuner {

class Space {
 public:
  /// `is_whole` says that the script ran to its end.
  void learn(const Path& path, bool is_whole);

  /// Gives the position of the option to take. `open` has those that may lead somewhere new.
  using Pick = std::function<std::size_t(const Decision&, const std::vector<std::size_t>& open)>;

  struct Walk {
    Path path;              ///< Beyond the known tree, a guess from other paths.
    bool is_tried = false;  ///< It ends where a learned path did.
  };
  Walk walk(const Pick& pick) const;
  /// What the script would do with these choices.
  Walk follow(const Choices& choices) const;

  /// Another script's choices, for this one. A decision that they lack takes after one whose name
  /// has the same last word, so "nest1.rows7" serves for "nest2.rows", and a number that is not on
  /// offer gives the nearest.
  Choices adapt(const Choices& foreign) const;

  /// Whether a learned path goes on beyond this one.
  bool continues(const Path& path) const;
  bool is_exhausted() const { return root_.is_exhausted; }

 private:
  struct Node {
    std::optional<Decision> asked;  ///< Nothing at the end of a path.
    std::map<std::string, std::unique_ptr<Node>> children;
    bool is_exhausted = false;
  };

  std::optional<Decision> guess_after(const Decision& last) const;

  Node root_;
  /// What has followed a decision, by its name and option, and by its name and "".
  std::map<std::pair<std::string, std::string>, std::optional<Decision>> successors_;
};

/// The numbers in a literal, outside strings and names.
std::vector<double> numbers_in(const std::string& literal);
bool is_number(const std::string& literal);
/// How unlike two options are: in octaves for numbers, and else in the fields that differ.
double distance(const std::string& a, const std::string& b);

}  // namespace lw::tuner
