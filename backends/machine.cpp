#include "backends/machine.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cctype>

#include "ir/target.h"
#include "support/diagnostic.h"

namespace lw::backends {
namespace {

std::string macro_for(const std::string& prefix, const ir::Target& target) {
  std::string name = prefix + target.name;
  for (const std::string& extra : target.chosen_extras) name += "_" + extra;
  for (char& c : name) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  return name;
}

}  // namespace

std::string architecture_test(const std::string& architecture) {
  return architecture == "riscv64" ? "defined(__riscv) && __riscv_xlen == 64"
                                   : fmt::format("defined(__{}__)", architecture);
}

std::string presence_macro(const ir::Target& target) { return macro_for("LW_HAS_", target); }

std::string enabling_attribute(const Version& version, Prelude& prelude) {
  const ir::Target& target = *version.target;
  if (!version.is_one_of_several) return "";
  if (target.enable.empty() && !target.flags.empty()) {
    throw Failure({.problem = Problem::Unsupported,
                   .message = fmt::format("'{}' cannot be one of several targets", target.label()),
                   .where = target.where,
                   .help = "a library with 'flags' needs 'enable' and 'present' for that"});
  }
  if (target.enable.empty()) return "";
  std::string macro = macro_for("LW_FOR_", target);
  prelude.define_once(
      fmt::format("#define {} __attribute__((target(\"{}\")))", macro, target.enable));
  return macro;
}

std::string machine_test(const Version& version, Prelude& prelude) {
  const ir::Target& target = *version.target;
  std::vector<std::string> tests;
  if (version.is_one_of_several && !target.present.empty()) {
    for (const std::string& header : target.present_includes) prelude.include(header);
    tests.push_back(presence_macro(target));
    prelude.define_once(
        fmt::format("#ifndef {0}\n#define {0} ({1})\n#endif", tests.back(), target.present));
  }
  if (!target.lengths.empty() && target.vector_bits > target.lengths.front()) {
    std::string length = "(" + target.length + ")";
    if (!enabling_attribute(version, prelude).empty()) {
      prelude.define_helper_of(
          {.helper =
               fmt::format("static inline long lw_length(void) {{ return (long){}; }}", length)});
      length = "lw_length()";
    }
    tests.push_back(fmt::format("{} >= {}", length, target.vector_bits));
  }
  return fmt::format("{}", fmt::join(tests, " && "));
}

}  // namespace lw::backends
