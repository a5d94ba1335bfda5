#include "backends/file.h"

#include <algorithm>
#include <map>

#include "backends/banner.h"
#include "backends/cuda/entries.h"
#include "backends/dispatch.h"
#include "backends/enclosure.h"
#include "backends/leftovers.h"
#include "backends/region_code.h"
#include "backends/uses.h"
#include "ir/gpu.h"
#include "ir/kernel_source.h"
#include "ir/pragma.h"
#include "ir/target.h"
#include "ir/traverse.h"
#include "support/diagnostic.h"

namespace lw::backends {
namespace {

using namespace ir;

using Edit = TextEdit;

/// The source's own directives are the user's to turn on.
bool is_threaded(const Stmt& stmt) {
  const auto* loop = as<For>(stmt);
  return loop != nullptr && loop->level == Level::Threads &&
         (!loop->pragma || loop->pragma->is_required);
}

/// Comments are copied into new code, where this one would be taken for the mark.
void refuse_fallback_mark(const std::shared_ptr<const SourceFile>& file) {
  const std::size_t at = file->text.find(kFallbackMark);
  if (at == std::string::npos) return;
  fail(Problem::Unsupported, "Loopwright uses this comment itself; reword it",
       {file, at, at + kFallbackMark.size()});
}

/// `text` from where its first line starts, as whole lines at the margin.
std::string at_margin(const std::string& text, const Layout& layout) {
  return reindent(text.starts_with('#') ? text : layout.margin + text, layout.margin,
                  layout.margin);
}

/// Puts `lines` where the last mark is, at the mark's indentation.
std::string with_fallback(std::string code, const std::string& lines, const Layout& layout) {
  const std::size_t mark = code.rfind(kFallbackMark);
  const std::size_t begin = line_start(code, mark);
  const std::string text = reindent(lines, layout.margin, code.substr(begin, mark - begin));
  return code.replace(begin, code.find('\n', mark) + 1 - begin, text);
}

const KernelSource& source_of(const Change& change) { return *change.front().kernel->after.source; }
SourceRange place_of(const Change& change) { return change.front().region.where(); }

/// Regions share their headers and helpers, so those are conditional only if all agree.
std::string common_condition(const std::vector<Change>& changes) {
  std::set<std::string> conditions;
  for (const Change& change : changes) {
    KernelSource source = source_of(change);
    source.branches = branches_of(change);
    conditions.insert(condition_for_prelude(source, place_of(change).begin));
  }
  return conditions.size() == 1 ? *conditions.begin() : "";
}

/// Replaces `where` with whole `lines`, breaking the lines that it shares with other code.
Edit replacement(const SourceRange& where, std::string lines, const Layout& layout) {
  const std::string_view text = where.file->text;
  Edit edit{where.begin, where.end};
  while (edit.begin > 0 && (text[edit.begin - 1] == ' ' || text[edit.begin - 1] == '\t'))
    --edit.begin;
  if (edit.begin != line_start(text, where.begin)) lines.insert(0, "\n");

  const std::size_t next = where.end + leading_space(text.substr(where.end)).size();
  if (text[next] == '\n' || text[next] == '\r') {
    lines.pop_back();
  } else {
    edit.end = next;
    lines += text[next] == '}'
                 ? layout.margin.substr(std::min(layout.step.size(), layout.margin.size()))
                 : layout.margin;
  }
  edit.text = layout.with_line_ends(lines);
  return edit;
}

/// Inserts whole `lines` at file scope, with blank lines around them where code is adjacent.
Edit insertion(std::string_view text, std::size_t offset, std::string lines, const Layout& layout) {
  const std::size_t start = text.starts_with("\xEF\xBB\xBF") ? 3 : 0;
  offset = std::max(offset, start);
  if (lines.empty()) return {offset, offset};
  const auto is_blank = [&](std::size_t at) { return text[at] == '\n' || text[at] == '\r'; };
  if (offset > start && !is_blank(line_start(text, offset - 1)) && !lines.starts_with('#'))
    lines.insert(0, "\n");
  if (!is_blank(offset)) lines += '\n';
  return {offset, offset, layout.with_line_ends(lines)};
}

/// Inserts whole `lines` after a function, and after the comment beside its last brace.
Edit after_function(const SourceRange& body, const std::string& lines, const Layout& layout) {
  const std::string_view text = body.file->text;
  const std::size_t line_end = std::min(text.find_first_of("\r\n", body.end), text.size());
  const std::string_view rest = text.substr(body.end, line_end - body.end);
  const std::string_view beside = rest.substr(leading_space(rest).size());
  const bool ends_line = beside.empty() || (beside.starts_with("//") && !beside.ends_with('\\'));
  std::string added =
      "\n\n" + reindent(lines, "", leading_space(text.substr(line_start(text, body.end))));
  if (ends_line) added.pop_back();
  const std::size_t offset = ends_line ? line_end : body.end;
  return {offset, offset, layout.with_line_ends(added)};
}

class FilePrinter {
 public:
  FilePrinter(const SourceFile& file, const std::vector<Version>& versions, checker::Solver& solver,
              const PrintOptions& options)
      : file_(file),
        solver_(solver),
        options_(options),
        regions_(file, versions, solver, options) {}

  /// Changes come in file order. Those that come together are instances of one piece of a template.
  void add(std::span<const Change> instances, const std::string& prelude_condition) {
    const KernelSource& source = source_of(instances.front());
    const Excerpt excerpt(instances.front().front().region, source);
    const Layout layout = Layout::of(source.body, excerpt.where().begin);
    const Formatter formatter(file_.path, layout);
    std::string lines = at_margin(excerpt.fallback(), layout);
    for (auto change = instances.rbegin(); change != instances.rend(); ++change)
      lines = print_marked(*change, excerpt, layout, formatter, lines);
    std::vector<std::string> branches = branches_of(instances.front());
    if (std::string beside = beside_condition(instances.front(), options_); !beside.empty())
      branches.insert(branches.begin(), std::move(beside));
    lines = under_branches(branches, lines, at_margin(std::string(excerpt.where().text()), layout));
    std::string needs = regions_.finish(formatter);
    if (!needs.empty() && !prelude_condition.empty())
      needs = fmt::format("#if {}\n{}#endif\n", prelude_condition, needs);

    for (const Edit& edit : {insertion(file_.text, source.preamble, needs, layout),
                             replacement(excerpt.where(), lines, layout)}) {
      edits_.emplace(edit.begin, edit);
    }
  }

  void retire(const std::vector<Change>& changes) {
    for (Edit& edit : retire_vector_code(changes, options_)) {
      const KernelSource& source = source_of(changes.front());
      edit.text =
          Layout::of(source.body, place_of(changes.front()).begin).with_line_ends(edit.text);
      edits_.emplace(edit.begin, edit);
    }
  }

  std::string text() {
    std::string result;
    std::size_t copied = 0;
    for (const auto& [begin, edit] : edits_) {
      // Helpers may be inserted where text has been removed.
      result.append(file_.text, copied, std::max(begin, copied) - copied).append(edit.text);
      copied = std::max(edit.end, copied);
    }
    return result.append(file_.text, copied);
  }

 private:
  /// The new lines, between the comments that mark them. Other instances run `otherwise`.
  std::string print_marked(const Change& change, const Excerpt& excerpt, const Layout& layout,
                           const Formatter& formatter, const std::string& otherwise) {
    const auto is_on_gpu = [](const Alternative& each) { return uses_gpu(each.region.after); };
    auto [opening, code] = std::ranges::any_of(change, is_on_gpu)
                               ? print_for_gpu(change, excerpt, layout, formatter)
                               : regions_.print(change, excerpt, formatter);
    if (code.find(kFallbackMark) == std::string::npos) code += excerpt.markers();
    if (spares_instances(source_of(change))) code = with_fallback(code, otherwise, layout);
    while (code.find(kFallbackMark) != std::string::npos)
      code = with_fallback(code, at_margin(excerpt.fallback(), layout), layout);
    if (options_.placement == Placement::Plain) return reindent(opening, "", layout.margin) + code;
    return reindent(opening, "", layout.margin) + code + reindent(kEndMark, "", layout.margin);
  }

  RegionPrinter::Printed print_for_gpu(const Change& change, const Excerpt& excerpt,
                                       const Layout& layout, const Formatter& formatter) {
    const cuda::Entries entries =
        cuda::print_entries(change, excerpt, formatter, solver_, options_, regions_.prelude());
    const Edit edit = after_function(source_of(change).body, entries.beside, layout);
    edits_.emplace(edit.begin, edit);
    return {entries.banner, entries.code};
  }

  const SourceFile& file_;
  checker::Solver& solver_;
  const PrintOptions& options_;
  RegionPrinter regions_;
  std::multimap<std::size_t, Edit> edits_;  ///< By where they begin.
};

}  // namespace

std::vector<Version> sole_version(const Target& target, std::vector<Scheduled> kernels) {
  return {{{std::shared_ptr<void>(), &target}, std::move(kernels)}};
}

std::string print_file(const SourceFile& file, const std::vector<Version>& versions,
                       checker::Solver& solver, const PrintOptions& options) {
  std::vector<Change> changes = find_changes(versions);
  std::ranges::sort(changes, {}, [](const Change& change) {
    const bool takes_the_rest = !spares_instances(source_of(change));
    return std::tuple(place_of(change).begin, takes_the_rest, change.front().version,
                      change.front().kernel);
  });

  if (!changes.empty()) refuse_fallback_mark(place_of(changes.front()).file);
  std::string condition = common_condition(changes);
  std::set<std::string> besides;
  for (const Change& change : changes) besides.insert(beside_condition(change, options));
  if (besides.size() == 1 && !besides.begin()->empty()) {
    const std::string& beside = *besides.begin();
    condition = condition.empty() ? beside : fmt::format("({}) && ({})", condition, beside);
  }
  FilePrinter printer(file, versions, solver, options);
  printer.retire(changes);
  for (auto first = changes.begin(), last = first; first != changes.end(); first = last) {
    const SourceRange where = place_of(*first);
    for (++last; last != changes.end() && place_of(*last).begin < where.end; ++last) {
      const SourceRange other = place_of(*last);
      const KernelSource& source = source_of(*last);
      if (other.begin != where.begin || other.end != where.end || source.instance.empty() ||
          source.branches != source_of(*first).branches) {
        fail(Problem::Unsupported, "two schedules change parts of this function that overlap",
             other.first_line());
      }
    }
    printer.add({first, last}, condition);
  }
  return printer.text();
}

std::vector<std::string> compiler_flags(const std::vector<Version>& versions) {
  std::vector<std::string> flags = {"-ffp-contract=off"};
  bool has_threads = false;
  for (const Version& version : versions) {
    for (const Scheduled& kernel : version.kernels) {
      if (flags.size() == 1 && !version.is_one_of_several && uses_instructions(kernel.after.body))
        flags.insert(flags.end(), version.target->flags.begin(), version.target->flags.end());
      walk(kernel.after.body,
           [&](const Stmt& stmt) { has_threads = has_threads || is_threaded(stmt); });
    }
  }
  if (has_threads) flags.emplace_back("-fopenmp");
  for (const Version& version : versions) {
    const auto is_on_gpu = [](const Scheduled& kernel) { return uses_gpu(kernel.after.body); };
    if (std::ranges::any_of(version.kernels, is_on_gpu))
      return cuda::nvcc_flags(*version.target, has_threads);
  }
  return flags;
}

}  // namespace lw::backends
