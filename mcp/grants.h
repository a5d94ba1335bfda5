// What an agent's script may take on trust.
#pragma once

#include <string>
#include <vector>

#include "mcp/tool.h"

namespace lw::mcp {

/// `promises` are as `show --json` lists them.
class Grants {
 public:
  /// Of opt-ins, and of the primitives that declare facts. Any other name is bad input.
  explicit Grants(std::vector<std::string> names);

  /// Those of a script that the user had already.
  void inherit(Json promises) { inherited_ = std::move(promises); }
  /// Refuses any that the user has not made or granted.
  void check(const Json& promises) const;

 private:
  std::vector<std::string> names_;
  Json inherited_ = Json::array();
};

}  // namespace lw::mcp
