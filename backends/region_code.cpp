#include "backends/region_code.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "backends/as_typed.h"
#include "backends/banner.h"
#include "backends/dispatch.h"
#include "backends/enclosure.h"
#include "backends/machine.h"
#include "backends/openmp.h"
#include "backends/premises.h"
#include "backends/rows.h"
#include "backends/source_statement.h"
#include "backends/tidy.h"
#include "backends/uses.h"
#include "backends/visit.h"
#include "ir/kernel_source.h"
#include "ir/print.h"
#include "ir/target.h"
#include "ir/traverse.h"

namespace lw::backends {
namespace {

using namespace ir;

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

/// Whether a helper may not exist on another machine: it uses vectors, or a header declares it.
bool may_be_missing(const std::string& helper, const VectorUse& vectors, const SourceFile& file) {
  const Words words = words_in(helper);
  const Words own = outer_words_in(file.text);
  return std::ranges::any_of(vectors.helpers,
                             [&](const auto& name) { return words.contains(name); }) ||
         std::ranges::none_of(words, [&](const auto& word) { return own.contains(word); });
}

/// Statements that mark as used the outer names that only the original code used.
std::string keep_used(const Region& region, const Words& surrounding, std::string_view code,
                      const VectorUse* vectors = nullptr) {
  const Words used = words_in(code);
  Words seen;
  std::string text;
  for (const SourceStatement& statement : region.statements) {
    seen.insert(statement.declares.begin(), statement.declares.end());
    for (const std::string& name : statement.mentions) {
      if (vectors != nullptr && !surrounding.contains(name) &&
          may_be_missing(name, *vectors, *statement.where.file))
        continue;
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

/// The new code has them already.
Block without_comments(const Block& block) {
  return transform_stmts(block, [](const Stmt& stmt) { return with_comments(stmt, {}); });
}

void add_once(std::vector<std::string>& items, const std::string& item) {
  if (std::ranges::count(items, item) == 0) items.push_back(item);
}

/// As in "_sve256".
std::string suffix_of(const Target& target) {
  std::string suffix = "_" + target.name;
  for (const std::string& extra : target.chosen_extras) suffix += "_" + extra;
  return target.lengths.size() > 1 ? suffix + std::to_string(target.vector_bits) : suffix;
}

/// One `#if` with a branch for each architecture's text. The unnamed one comes last.
std::string by_architecture(const std::vector<std::pair<std::string, std::string>>& branches) {
  if (std::ranges::all_of(branches, [](const auto& branch) { return branch.second.empty(); }))
    return "";
  std::string text;
  for (const auto& [architecture, lines] : branches) {
    if (!architecture.empty()) {
      text += fmt::format("#{}if {}\n{}", text.empty() ? "" : "el", architecture_test(architecture),
                          lines);
    } else if (!lines.empty()) {
      text += "#else\n" + lines;
    }
  }
  return text + "#endif\n";
}

}  // namespace

/// Versions, each in the fallback of the one before.
struct RegionPrinter::Chain {
  Prelude& prelude;
  std::vector<std::string>& guarded;
  std::string code = fmt::format(" {}\n", kFallbackMark);
  Words names;  ///< That the versions so far have declared around their fallbacks.

  bool is_open() const { return code.find(kFallbackMark) != std::string::npos; }
  void append(const std::string& lines) {
    const std::size_t mark = code.find(kFallbackMark);
    const std::size_t begin = line_start(code, mark);
    code.replace(begin, code.find('\n', mark) + 1 - begin, lines);
  }
};

RegionPrinter::RegionPrinter(const SourceFile& file, const std::vector<Version>& versions,
                             checker::Solver& solver, const PrintOptions& options)
    : versions_(versions), solver_(solver), options_(options), prelude_(file) {
  std::vector<std::string> names;
  for (const Version& version : versions) {
    if (version.is_one_of_several && !version.target->architecture.empty())
      add_once(names, version.target->architecture);
  }
  if (!names.empty()) names.emplace_back();
  for (const std::string& name : names) architectures_.emplace_back(name, prelude_);
}

RegionPrinter::Printed RegionPrinter::print(const Change& change, const Excerpt& excerpt,
                                            const Formatter& formatter) {
  const Kernel& kernel = change.front().kernel->after;
  prelude_.start(*kernel.source);
  lifted_.reset();
  if (lifted_vectors(kernel, change.front().region) != nullptr)
    lifted_.emplace(change.front(), solver_);
  std::vector<std::string> guarded;
  std::vector<std::pair<std::string, std::string>> branches;
  for (auto& [name, prelude] : architectures_) {
    prelude.start(*kernel.source);
    branches.emplace_back(
        name, prelude.localized(print_architecture(change, excerpt, name, prelude, guarded)));
  }
  const std::string code = branches.empty()
                               ? print_architecture(change, excerpt, {}, prelude_, guarded)
                               : by_architecture(branches);

  std::vector<std::string> labels;
  std::vector<Version> printed;
  std::vector<const Kernel*> kernels;
  for (const auto& [version, scheduled, region] : change) {
    labels.push_back(version->target->label());
    printed.push_back({version->target, {*scheduled}, version->is_one_of_several});
    kernels.push_back(&scheduled->after);
  }
  std::string opening =
      banner(kernels, guarded, labels, compiler_flags(printed), formatter.width());
  if (lifted_)
    opening += requirements_entry(guarded_facts(lifted_->requirements()), formatter.width());
  if (options_.placement == Placement::Plain) {
    opening = guarded.empty()
                  ? ""
                  : fmt::format("// Callers must ensure: {}.\n", fmt::join(guarded, ", "));
    if (options_.unchecked != nullptr)
      std::ranges::copy(guarded, std::back_inserter(*options_.unchecked));
  }
  return {opening,
          formatter.statements(prelude_.localized(enclosed(code, *kernel.source, prelude_)))};
}

std::string RegionPrinter::print_architecture(const Change& change, const Excerpt& excerpt,
                                              const std::string& architecture, Prelude& prelude,
                                              std::vector<std::string>& guarded) {
  Chain chain{prelude, guarded};
  for (const Alternative& alternative : change) {
    const std::string& own = alternative.version->target->architecture;
    const bool belongs = architectures_.empty() || own.empty() || own == architecture;
    if (belongs && !add_version(alternative, excerpt, chain)) break;
  }
  if (lifted_) finish_lifted(change, excerpt, chain);
  return chain.code;
}

void RegionPrinter::finish_lifted(const Change& change, const Excerpt& excerpt, Chain& chain) {
  const bool is_plain = options_.placement == Placement::Plain;
  if (chain.is_open()) {
    const Kernel kernel = lifted_->knowing(lifted_->fallback());
    Printer printer(kernel, lifted_->region(), chain.prelude);
    printer.names.reserve(chain.names);
    printer.in_place = kernel.parameters;
    const Block body = with_settled_pragmas({kernel, solver_}, tidy(kernel.body));
    print_dispatch(printer, lifted_->region(), excerpt.without_comments(),
                   {without_comments(body), print_guards(printer, {})});
    chain.append(moving_pointers(printer.out.text, kernel, body));
    while (chain.is_open()) chain.append(fmt::format(" {}\n", kStop));
  }
  Printer printer(lifted_->original(), lifted_->region(), chain.prelude);
  print_premises(printer, lifted_->region());
  const Guards& required = lifted_->requirements();
  if (is_plain) {
    // Plain loops count as the source's own did.
    for (const Expr& fact : required.facts) {
      if (!is_beyond_memory(fact)) add_once(chain.guarded, to_string(fact));
    }
  } else {
    print_fact_checks(printer, lifted_->region());
    const std::string test = print_guards(printer, required);
    if (!test.empty()) printer.out.add("if (!({})) {}", test, kStop);
  }
  const Alternative& first = change.front();
  chain.code = printer.out.text +
               keep_used(first.region, printer.names.surrounding(), printer.out.text + chain.code,
                         lifted_vectors(first.kernel->after, first.region)) +
               chain.code;
}

bool RegionPrinter::add_version(const Alternative& alternative, const Excerpt& excerpt,
                                Chain& chain) {
  const auto& [version, scheduled, region] = alternative;
  const Kernel kernel = lifted_ ? lifted_->knowing(scheduled->after) : scheduled->after;
  const Target& target = *version->target;
  const RowGuards rows = guard_rows(checker::Context(kernel, solver_), region);
  const Block body = with_settled_pragmas({kernel, solver_}, tidy(rows.body));
  require_sound_visits(kernel, body, solver_);
  Guards guards = find_guards(kernel, region, body, solver_, rows);
  if (options_.placement == Placement::Plain) std::erase_if(guards.facts, is_beyond_memory);

  const bool has_instructions = uses_instructions(body);
  const std::string attribute = has_instructions ? enabling_attribute(*version, chain.prelude) : "";
  chain.prelude.start_version(versions_.size() > 1 ? suffix_of(target) : "", attribute);
  // Among several versions, the names in the banner say as much.
  for (const std::string& fact :
       versions_.size() > 1 ? guarded_facts(guards) : std::vector<std::string>())
    add_once(chain.guarded, fact);
  if (has_instructions) {
    for (const std::string& header : target.includes) chain.prelude.include(header);
    guards.machine = machine_test(*version, chain.prelude);
  }
  if (versions_.size() == 1) chain.guarded = guarded_facts(guards);
  if (options_.placement == Placement::Plain) guards = {.limits = guards.limits};

  Printer printer(kernel, region, chain.prelude);
  printer.needs_enabling = !attribute.empty();
  printer.names.reserve(chain.names);
  if (!lifted_) {
    print_premises(printer, region);
    // A function of its own goes before the macros and types that such text may use.
    if (!printer.needs_enabling) printer.as_typed = statements_as_typed(region, *kernel.source);
    print_fact_checks(printer, region);
  }
  const std::string checks = std::exchange(printer.out.text, "");

  const bool is_probed =
      options_.probed_target.empty() || options_.probed_target == presence_macro(target);
  std::string probe = is_probed ? options_.fast_path_probe : "";
  if (probe.ends_with(';')) probe.pop_back();
  std::string test = print_guards(printer, guards);
  if (options_.placement == Placement::Plain) test.clear();
  // The comments that lifting left without a statement were about vectors.
  print_dispatch(printer, region, lifted_ ? excerpt.without_comments() : excerpt,
                 {body, test, probe});
  chain.names.insert(printer.names.live().begin(), printer.names.live().end());
  const std::string& code = printer.out.text;
  const bool has_mark = code.find(kFallbackMark) != std::string::npos;
  const bool has_fallback =
      has_mark || lifted_ || kernel.source->is_constexpr || spares_instances(*kernel.source);

  chain.append(chain.prelude.finish_version(
      checks + (has_fallback ? "" : keep_used(region, printer.names.surrounding(), code)) +
      moving_pointers(code, kernel, body)));
  return has_mark && (!guards.machine.empty() || unit_in(body) != nullptr);
}

std::string RegionPrinter::finish(const Formatter& formatter) {
  std::vector<std::pair<std::string, std::string>> branches;
  branches.reserve(architectures_.size());
  for (auto& [name, prelude] : architectures_)
    branches.emplace_back(name, prelude.finish(formatter));
  return prelude_.finish(formatter) + by_architecture(branches);
}

}  // namespace lw::backends
