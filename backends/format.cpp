#include "backends/format.h"

#include <clang/Format/Format.h>

#include <algorithm>
#include <filesystem>

#include "support/read_log.h"

namespace lw::backends {
namespace {

using clang::format::FormatStyle;

constexpr unsigned kColumns = 100;
constexpr unsigned kFewestColumns = 40;

FormatStyle default_style(const Layout& layout) {
  FormatStyle style = clang::format::getGoogleStyle(FormatStyle::LK_Cpp);
  style.ColumnLimit = kColumns;
  style.DerivePointerAlignment = false;
  style.IndentWidth = static_cast<unsigned>(layout.step.size());
  if (layout.step.starts_with('\t')) {
    style.IndentWidth = style.TabWidth = 4;
    style.UseTab = FormatStyle::UT_AlignWithSpaces;
  }
  return style;
}

/// All that clang-format may consult, since one can inherit from another.
void note_style_files(const std::string& path) {
  std::error_code ignored;
  auto folder = std::filesystem::absolute(path, ignored).lexically_normal();
  while (folder.has_relative_path()) {
    folder = folder.parent_path();
    for (const char* name : {".clang-format", "_clang-format"}) {
      if (std::filesystem::is_regular_file(folder / name, ignored)) ReadLog::note(folder / name);
    }
  }
}

FormatStyle style_for(const std::string& path, const Layout& layout) {
  note_style_files(path);
  // The extension chooses the language.
  const std::string as_cpp = std::filesystem::path(path).replace_extension(".cpp").string();
  auto found = clang::format::getStyle("file", as_cpp, "none", "", nullptr,
                                       /*AllowUnknownOptions=*/true, [](const auto&, void*) {});
  if (!found) llvm::consumeError(found.takeError());
  FormatStyle style = found && !found->DisableFormat ? *found : default_style(layout);
  style.LineEnding = FormatStyle::LE_LF;
  // Off. Their types differ between versions of Clang.
  style.SortIncludes = {};
  style.ReflowComments = {};
  // These change tokens, in ways that C may not accept or that may change the meaning.
  style.RemoveBracesLLVM = false;
  style.RemoveParentheses = FormatStyle::RPS_Leave;
  style.IntegerLiteralSeparator = {};
  style.DerivePointerAlignment = false;
  return style;
}

std::string reformat(const FormatStyle& style, const std::string& code) {
  const clang::tooling::Range all(0, static_cast<unsigned>(code.size()));
  auto result =
      clang::tooling::applyAllReplacements(code, clang::format::reformat(style, code, {all}));
  if (result) return *result;
  llvm::consumeError(result.takeError());
  return code;
}

/// What is left of a line after the margin.
unsigned columns_left(const FormatStyle& style, const Layout& layout) {
  unsigned used = 0;
  for (const char c : layout.margin) used += c == '\t' ? style.TabWidth : 1;
  const unsigned limit = style.ColumnLimit == 0 ? kColumns : style.ColumnLimit;
  return std::max(limit, used + kFewestColumns) - used;
}

}  // namespace

struct Formatter::Style {
  FormatStyle options;
};

Formatter::Formatter(const std::string& path, Layout layout)
    : style_(new Style{style_for(path, layout)}), layout_(std::move(layout)) {}

Formatter::~Formatter() = default;

std::size_t Formatter::width() const { return columns_left(style_->options, layout_); }

std::string Formatter::definitions(const std::string& code) const {
  return reformat(style_->options, code);
}

std::string Formatter::statements(const std::string& code) const {
  FormatStyle style = style_->options;
  if (style.ColumnLimit != 0) style.ColumnLimit = columns_left(style, layout_) + style.IndentWidth;
  // Statements are told from declarations only inside a function. Two marks find them again.
  constexpr std::string_view kFirst = "lw_first_statement;\n";
  constexpr std::string_view kLast = "lw_last_statement;\n";
  const std::string text =
      reformat(style, "void f() {\n" + std::string(kFirst) + code + std::string(kLast) + "}\n");
  const std::size_t first = text.find(kFirst);
  const std::size_t begin = first + kFirst.size();
  const std::size_t end = line_start(text, text.rfind(kLast));
  const std::string_view all = text;
  return reindent(all.substr(begin, end - begin), leading_space(all.substr(line_start(all, first))),
                  layout_.margin);
}

}  // namespace lw::backends
