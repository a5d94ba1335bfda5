#include "backends/file.h"

#include <algorithm>
#include <map>

#include "backends/as_typed.h"
#include "backends/banner.h"
#include "backends/dispatch.h"
#include "backends/enclosure.h"
#include "backends/openmp.h"
#include "backends/premises.h"
#include "backends/source_statement.h"
#include "backends/tidy.h"
#include "backends/visit.h"
#include "ir/kernel_source.h"
#include "ir/pragma.h"
#include "ir/target.h"
#include "ir/traverse.h"
#include "support/diagnostic.h"

namespace lw::backends {
namespace {

using namespace ir;

struct Edit {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::string text;
};

bool any_statement(const Block& block, const std::function<bool(const Stmt&)>& test) {
  bool found = false;
  walk(block, [&](const Stmt& stmt) { found = found || test(stmt); });
  return found;
}

/// A prefetch, which does nothing, needs no header and no flag.
bool is_instruction(const Stmt& stmt) {
  if (blocks(stmt).empty() && unit_in({stmt}) != nullptr) return true;
  return as<Call>(stmt) != nullptr && !as<Call>(stmt)->instruction->body.empty();
}

/// The source's own directives are the user's to turn on.
bool is_threaded(const Stmt& stmt) {
  const auto* loop = as<For>(stmt);
  return loop != nullptr && loop->level == Level::Threads &&
         (!loop->pragma || loop->pragma->is_required);
}

/// A statement that marks as used a name from before the region, if a compiler could ask for one.
std::string use_of(const std::string& name, const Region& region) {
  for (const SourceStatement& statement : region.preceding) {
    if (std::ranges::count(statement.declares, name) == 0) continue;
    const Words words = words_in(statement.where.text());
    const bool is_alias =
        words.contains("using") && std::ranges::count(statement.where.text(), '=') > 0;
    if (words.contains("typedef") || is_alias) return fmt::format("(void)sizeof({});\n", name);
    if (words.contains("using") || words.contains("enum") || words.contains("namespace")) return "";
  }
  return fmt::format("(void){};\n", name);
}

/// Statements that mark as used the outer names that only the original code used.
std::string keep_used(const Region& region, const Words& surrounding, std::string_view code) {
  const Words used = words_in(code);
  Words seen;
  std::string text;
  for (const SourceStatement& statement : region.statements) {
    seen.insert(statement.declares.begin(), statement.declares.end());
    for (const std::string& name : statement.mentions) {
      // What the function does not declare is a helper, and new code calls none.
      const bool is_unused =
          surrounding.contains(name) ? !used.contains(name) : !any_mentions(region.preceding, name);
      if (is_unused && !any_mentions(region.following, name) && seen.insert(name).second) {
        text += use_of(name, region);
      }
    }
  }
  return text;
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

/// A region that a schedule changed.
struct Change {
  const Scheduled* kernel;
  Region region;
};

/// Regions share their headers and helpers, so those are conditional only if all agree.
std::string common_condition(const std::vector<Change>& changes) {
  std::set<std::string> conditions;
  for (const auto& [kernel, region] : changes)
    conditions.insert(condition_for_prelude(*kernel->after.source, region.where().begin));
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

class FilePrinter {
 public:
  FilePrinter(const SourceFile& file, const Target& target, checker::Solver& solver,
              const PrintOptions& options)
      : file_(file), target_(target), solver_(solver), options_(options), prelude_(file) {}

  /// Changes come in file order. Those that come together are instances of one piece of a template.
  void add(std::span<const Change> instances, const std::string& prelude_condition) {
    const KernelSource& source = *instances.front().kernel->after.source;
    const Excerpt excerpt(instances.front().region, source);
    const Layout layout = Layout::of(source.body, excerpt.where().begin);
    const Formatter formatter(file_.path, layout);
    std::string lines = at_margin(excerpt.fallback(), layout);
    for (auto change = instances.rbegin(); change != instances.rend(); ++change)
      lines = print_marked(*change, excerpt, layout, formatter, lines);
    lines = under_branches(source.branches, lines,
                           at_margin(std::string(excerpt.where().text()), layout));
    std::string needs = prelude_.finish(formatter);
    if (!needs.empty() && !prelude_condition.empty())
      needs = fmt::format("#if {}\n{}#endif\n", prelude_condition, needs);

    for (const Edit& edit : {insertion(file_.text, source.preamble, needs, layout),
                             replacement(excerpt.where(), lines, layout)}) {
      edits_.emplace(edit.begin, edit);
    }
  }

  std::string text() {
    std::string result;
    std::size_t copied = 0;
    for (const auto& [begin, edit] : edits_) {
      result.append(file_.text, copied, begin - copied).append(edit.text);
      copied = edit.end;
    }
    return result.append(file_.text, copied);
  }

 private:
  /// The new lines, between the comments that mark them. Other instances run `otherwise`.
  std::string print_marked(const Change& change, const Excerpt& excerpt, const Layout& layout,
                           const Formatter& formatter, const std::string& otherwise) {
    const Region& region = change.region;
    const Kernel& kernel = change.kernel->after;
    const KernelSource& source = *kernel.source;
    const RowGuards rows = guard_rows(checker::Context(kernel, solver_), region);
    const Block body = with_settled_pragmas({kernel, solver_}, tidy(rows.body));
    require_sound_visits(kernel, body, solver_);
    Guards guards = find_guards(kernel, region, body, solver_, rows);

    prelude_.start(source);
    if (any_statement(body, is_instruction)) {
      for (const std::string& header : target_.includes) prelude_.include(header);
      if (!target_.lengths.empty() && target_.vector_bits > target_.lengths.front())
        guards.machine = fmt::format("({}) >= {}", target_.length, target_.vector_bits);
    }
    std::string code = formatter.statements(prelude_.localized(
        enclosed(print_code(kernel, region, excerpt, body, guards), source, prelude_)));
    if (code.find(kFallbackMark) == std::string::npos) code += excerpt.markers();
    if (spares_instances(source)) code = with_fallback(code, otherwise, layout);
    while (code.find(kFallbackMark) != std::string::npos)
      code = with_fallback(code, at_margin(excerpt.fallback(), layout), layout);
    const std::string opening =
        banner(kernel, guards, target_.label(), compiler_flags({*change.kernel}, target_),
               formatter.width());
    return reindent(opening, "", layout.margin) + code + reindent(kEndMark, "", layout.margin);
  }

  std::string print_code(const Kernel& kernel, const Region& region, const Excerpt& excerpt,
                         const Block& body, const Guards& guards) {
    Printer printer(kernel, region, prelude_);
    print_premises(printer, region);
    printer.as_typed = statements_as_typed(region, *kernel.source);
    print_fact_checks(printer, region);
    const std::string checks = std::exchange(printer.out.text, "");

    std::string probe = options_.fast_path_probe;
    if (probe.ends_with(';')) probe.pop_back();
    print_dispatch(printer, region, excerpt, {body, print_guards(printer, guards), probe});
    const std::string& code = printer.out.text;
    const bool has_fallback = code.find(kFallbackMark) != std::string::npos ||
                              kernel.source->is_constexpr || spares_instances(*kernel.source);
    return checks + (has_fallback ? "" : keep_used(region, printer.names.surrounding(), code)) +
           moving_pointers(code, kernel, body);
  }

  const SourceFile& file_;
  const Target& target_;
  checker::Solver& solver_;
  const PrintOptions& options_;
  Prelude prelude_;
  std::multimap<std::size_t, Edit> edits_;  ///< By where they begin.
};

}  // namespace

std::string print_file(const SourceFile& file, const std::vector<Scheduled>& kernels,
                       const Target& target, checker::Solver& solver, const PrintOptions& options) {
  std::vector<Change> changes;
  for (const Scheduled& kernel : kernels) {
    if (auto region = find_region(kernel)) changes.push_back({&kernel, std::move(*region)});
  }
  std::ranges::sort(changes, {}, [](const Change& change) {
    const bool takes_the_rest = !spares_instances(*change.kernel->after.source);
    return std::tuple(change.region.where().begin, takes_the_rest, change.kernel);
  });

  if (!changes.empty()) refuse_fallback_mark(changes.front().region.where().file);
  const std::string condition = common_condition(changes);
  FilePrinter printer(file, target, solver, options);
  for (auto first = changes.begin(), last = first; first != changes.end(); first = last) {
    const SourceRange where = first->region.where();
    for (++last; last != changes.end() && last->region.where().begin < where.end; ++last) {
      const SourceRange other = last->region.where();
      const KernelSource& source = *last->kernel->after.source;
      if (other.begin != where.begin || other.end != where.end || source.instance.empty() ||
          source.branches != first->kernel->after.source->branches) {
        fail(Problem::Unsupported, "two schedules change parts of this function that overlap",
             other.first_line());
      }
    }
    printer.add({first, last}, condition);
  }
  return printer.text();
}

std::vector<std::string> compiler_flags(const std::vector<Scheduled>& kernels,
                                        const Target& target) {
  const auto any_kernel_has = [&](const auto& test) {
    return std::ranges::any_of(
        kernels, [&](const Scheduled& kernel) { return any_statement(kernel.after.body, test); });
  };
  std::vector<std::string> flags = {"-ffp-contract=off"};
  if (any_kernel_has(is_instruction))
    flags.insert(flags.end(), target.flags.begin(), target.flags.end());
  if (any_kernel_has(is_threaded)) flags.emplace_back("-fopenmp");
  return flags;
}

}  // namespace lw::backends
