#include "ir/moved_pointer.h"

namespace lw::ir {
namespace {

constexpr std::string_view kPrefix = "lw_moved_";

}  // namespace

Symbol distance_moved(const std::string& pointer) {
  return {.name = std::string(kPrefix) + pointer,
          .role = Role::Array,
          .type = Type::I64,
          .written_rank = 0,
          .is_restrict = true};
}

std::optional<std::string> moved_pointer(const Symbol& parameter) {
  if (parameter.where || !parameter.name.starts_with(kPrefix)) return std::nullopt;
  return parameter.name.substr(kPrefix.size());
}

}  // namespace lw::ir
