#include "runner/lowering.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>

namespace lw::runner {
namespace {

constexpr std::string_view kIntrinsic = "@llvm.x86.";

std::string without_processor(std::string line) {
  for (const char* key : {"target-features", "target-cpu", "tune-cpu", "min-legal-vector-width"}) {
    const std::string lead = fmt::format("\"{}\"=\"", key);
    const std::size_t at = line.find(lead);
    if (at != std::string::npos)
      line.replace(at, line.find('"', at + lead.size()) + 1 - at, "\"any\"");
  }
  return line;
}

/// The types in a declaration's parameter list, without attributes such as `immarg`.
Words parameter_types(const std::string& list) {
  Words types;
  std::istringstream stream(list);
  for (std::string parameter; std::getline(stream >> std::ws, parameter, ',');) {
    types.push_back(parameter.substr(
        0, parameter.starts_with('<') ? parameter.find('>') + 1 : parameter.find(' ')));
  }
  return types;
}

/// A function with the intrinsic's signature. It passes everything through memory, so that the
/// stand-in depends on no calling convention for vectors.
std::string bridge(const std::string& intrinsic, const std::string& stand_in,
                   const std::string& result, const Words& types) {
  const bool returns = result != "void";
  Words parameters;
  Words pointers;
  std::string body;
  if (returns) {
    body += fmt::format("  %result = alloca {}, align 64\n", result);
    pointers.emplace_back("ptr %result");
  }
  for (std::size_t p = 0; p < types.size(); ++p) {
    parameters.push_back(fmt::format("{} %a{}", types[p], p));
    pointers.push_back(fmt::format("ptr %p{}", p));
    body +=
        fmt::format("  %p{0} = alloca {1}, align 64\n  store {1} %a{0}, ptr %p{0}\n", p, types[p]);
  }
  const std::string message = fmt::format("{}{}", kNoStandIn, intrinsic);
  return fmt::format(
      "declare extern_weak void @{0}({1})\n"
      "@{0}.message = private constant [{2} x i8] c\"{3}\\0A\"\n"
      "define internal {4} @{0}.bridge({5}) {{\n{6}"
      "  %absent = icmp eq ptr @{0}, null\n"
      "  br i1 %absent, label %stop, label %go\n"
      "stop:\n"
      "  call i64 @write(i32 2, ptr @{0}.message, i64 {2})\n"
      "  call void @exit(i32 125)\n"
      "  unreachable\n"
      "go:\n"
      "  call void @{0}({7})\n{8}}}\n",
      stand_in, fmt::join(Words(pointers.size(), "ptr"), ", "), message.size() + 1, message, result,
      fmt::join(parameters, ", "), body, fmt::join(pointers, ", "),
      returns ? fmt::format("  %value = load {0}, ptr %result\n  ret {0} %value\n", result)
              : "  ret void\n");
}

class Lowering {
 public:
  Lowering(const Words& missing, const std::string& stand_ins)
      : missing_(missing), stand_ins_(stand_ins) {}

  void add(const std::string& line) {
    if (line.starts_with("attributes ")) {
      text_ += without_processor(line) + '\n';
      return;
    }
    if (line.starts_with("declare ") || line.starts_with("define ")) {
      has_write_ = has_write_ || line.find("@write(") != std::string::npos;
      has_exit_ = has_exit_ || line.find("@exit(") != std::string::npos;
    }
    const std::size_t at = line.find(kIntrinsic);
    const std::size_t open = line.find('(', at);
    const std::string intrinsic =
        open == std::string::npos ? "" : line.substr(at + 1, open - at - 1);
    const std::string stand_in = stand_in_for(intrinsic);
    if (stand_in.empty()) {
      text_ += line + '\n';
    } else if (line.starts_with("declare ")) {
      const std::size_t type = line.find(' ') + 1;
      text_ += bridge(intrinsic, stand_in, line.substr(type, at - 1 - type),
                      parameter_types(line.substr(open + 1, line.rfind(')') - open - 1)));
    } else {
      text_ += fmt::format("{}@{}.bridge{}\n", line.substr(0, at), stand_in, line.substr(open));
    }
  }

  std::string text() const {
    return text_ + (has_write_ ? "" : "declare i64 @write(i32, ptr, i64)\n") +
           (has_exit_ ? "" : "declare void @exit(i32)\n");
  }

 private:
  /// Empty if the intrinsic stays.
  std::string stand_in_for(const std::string& intrinsic) const {
    if (intrinsic.empty()) return "";
    const std::string path = intrinsic.substr(kIntrinsic.size() - 1);
    const std::string group = path.substr(0, path.find('.'));
    const std::string name = "lw_" + replace_all(path, ".", "_");
    // A short name, such as "avx", begins the names of other features without including them.
    const auto is_of_group = [&](const std::string& feature) {
      return replace_all(replace_all(feature, "_", ""), ".", "").starts_with(group) &&
             (feature == group || group.size() > 3);
    };
    const bool is_named = stand_ins_.find(name + "(") != std::string::npos;
    return is_named || std::ranges::any_of(missing_, is_of_group) ? name : "";
  }

  const Words& missing_;
  const std::string& stand_ins_;
  std::string text_;
  bool has_write_ = false;
  bool has_exit_ = false;
};

}  // namespace

std::string lower(const std::string& code, const Words& missing, const std::string& stand_ins) {
  Lowering lowering(missing, stand_ins);
  std::istringstream lines(code);
  for (std::string line; std::getline(lines, line);) lowering.add(line);
  return lowering.text();
}

std::string missing_stand_in(const std::string& log) {
  const std::size_t at = log.find(kNoStandIn);
  if (at == std::string::npos) return "";
  const std::size_t start = at + kNoStandIn.size();
  return log.substr(start, log.find('\n', start) - start);
}

}  // namespace lw::runner
