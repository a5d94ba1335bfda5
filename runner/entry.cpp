#include "runner/entry.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "ir/gpu.h"
#include "ir/kernel_source.h"
#include "ir/target.h"
#include "runner/includes.h"

namespace lw::runner {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

/// The compiler deduces each parameter's type, so that the IR need not know how it was spelled.
constexpr std::string_view kUnpacking = R"(
template <class lw_type> struct lw_argument {
  static lw_type get(void* lw_at) { return *static_cast<lw_type*>(lw_at); }
};
template <class lw_type> struct lw_argument<lw_type*> {
  static lw_type* get(void* lw_at) { return static_cast<lw_type*>(lw_at); }
};
template <class lw_type> struct lw_argument<lw_type&> {
  static lw_type& get(void* lw_at) { return *static_cast<lw_type*>(lw_at); }
};
)";

constexpr std::string_view kAudit = R"(
#ifdef LW_EMULATED_CUDA
#define lw_audited ::lw::emulator::audit_use
#else
#define lw_audited
#endif
)";

/// Spelled without headers, which the user's macros could break.
std::string_view builtin_name(ir::Type type, bool in_c) {
  switch (type) {
    case ir::Type::Bool: return in_c ? "_Bool" : "bool";
    case ir::Type::I8: return "signed char";
    case ir::Type::I16: return "short";
    case ir::Type::I32: return "int";
    case ir::Type::U8: return "unsigned char";
    case ir::Type::U16: return "unsigned short";
    case ir::Type::U32: return "unsigned";
    case ir::Type::U64: return "unsigned long long";
    case ir::Type::F32: return "float";
    case ir::Type::F64: return "double";
    case ir::Type::F16: return "_Float16";
    case ir::Type::BF16: return "__bf16";
    case ir::Type::I64:
    case ir::Type::Index: break;
  }
  return "long long";
}

struct Invocation {
  std::string declaration;
  std::string call;
};

Invocation invoke_in_c(const ir::Kernel& kernel) {
  std::vector<std::string> arguments;
  for (const ir::Sym& parameter : kernel.parameters) {
    const std::string slot = fmt::format("lw_arguments[{}]", arguments.size());
    arguments.push_back(parameter->role == ir::Role::Array
                            ? slot
                            : fmt::format("*({}*){}", builtin_name(parameter->type, true), slot));
  }
  // The declaration makes an `inline` definition an external one.
  return {fmt::format("extern __typeof__({0}) {0};\n", kernel.name),
          fmt::format("{}({})", kernel.name, fmt::join(arguments, ", "))};
}

Invocation invoke_in_cpp(const ir::Kernel& kernel, std::size_t number) {
  std::string classes;
  std::vector<std::string> types;
  std::vector<std::string> arguments;
  for (std::size_t p = 0; p < kernel.parameters.size(); ++p) {
    classes += fmt::format(", class lw_type{}", p);
    types.push_back(fmt::format("lw_type{}", p));
    arguments.push_back(fmt::format("lw_argument<lw_type{0}>::get(lw_arguments[{0}])", p));
  }
  return {fmt::format("template <class lw_result{}>\n"
                      "lw_result lw_invoke{}(lw_result (*lw_kernel)({}), void** lw_arguments) {{\n"
                      "  return lw_kernel({});\n}}\n",
                      classes, number, fmt::join(types, ", "), fmt::join(arguments, ", ")),
          fmt::format("lw_invoke{}(&{}, lw_arguments)", number, kernel.name)};
}

std::string escaped(std::string_view name) {
  std::string text;
  for (const char c : name) {
    if (c == '"' || c == '\\') text += '\\';
    text += c == '\n' ? ' ' : c;
  }
  return text;
}

}  // namespace

bool is_c(const Subject& subject) {
  if (subject.kernels.empty() || !subject.kernels.front().before.source)
    return subject.original->path.ends_with(".c");
  return subject.kernels.front().before.source->language == ir::Language::C;
}

bool uses_gpu(const Subject& subject) {
  return std::ranges::any_of(
      subject.kernels, [](const KernelPair& kernel) { return ir::uses_gpu(kernel.after.body); });
}

std::string companion_of(const ir::Kernel& kernel, std::string_view suffix) {
  std::string name = kernel.name;
  return name.insert(std::min(name.find('<'), name.size()), suffix);
}

std::string with_entry(const Subject& subject, std::string_view text, std::string_view name,
                       bool is_cuda) {
  const bool in_c = is_c(subject) && !is_cuda;
  std::string declarations(in_c ? "" : kUnpacking);
  if (is_cuda) declarations += kAudit;
  std::string calls;
  for (std::size_t number = 0; number < subject.kernels.size(); ++number) {
    const ir::Kernel& kernel = subject.kernels[number].before;
    const Invocation invocation = in_c ? invoke_in_c(kernel) : invoke_in_cpp(kernel, number);
    const std::string store =
        kernel.result ? fmt::format("*({}*)lw_arguments[{}] = ", builtin_name(*kernel.result, in_c),
                                    kernel.parameters.size())
                      : "";
    declarations += invocation.declaration;
    calls += fmt::format("  if (lw_number == {}) {}{};\n", number, store, invocation.call);
    if (is_cuda && ir::uses_gpu(subject.kernels[number].after.body)) {
      calls += fmt::format("  if (lw_number == {}) lw_took_fast_path = lw_audited({}());\n", number,
                           companion_of(kernel, "_used_gpu"));
    }
  }
  // A GPU's program may be exported to another machine.
  const std::string code =
      uses_gpu(subject)
          ? std::string(text)
          : with_pinned_includes(text,
                                 std::filesystem::absolute(subject.original->path).parent_path());
  return fmt::format(
      "static int lw_took_fast_path;\n"
      "#define main lw_users_main\n"
      "{}\n\n"
      "#line 1 \"<call from loopwright>\"\n{}"
      "{}int lw_call_kernel(int lw_number, void** lw_arguments) {{\n"
      "  lw_took_fast_path = 0;\n{}"
      "  return lw_took_fast_path;\n}}\n",
      located(code, name), declarations, in_c ? "" : "extern \"C\" ", calls);
}

std::string length_function(const Subject& subject, const ir::Target* target) {
  std::string text;
  for (const std::string& header : target != nullptr ? target->includes : Words{})
    text += fmt::format("#include {}\n", header);
  return text + fmt::format("{}long lw_vector_bits(void) {{ return (long)({}); }}\n",
                            is_c(subject) ? "" : "extern \"C\" ",
                            target != nullptr ? target->length : "0");
}

std::string located(std::string_view text, std::string_view name) {
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  return fmt::format("#line 1 \"{}\"\n{}", escaped(name), text);
}

}  // namespace lw::runner
