#include "backends/premises.h"

#include <algorithm>

#include "backends/lifted.h"
#include "backends/source_statement.h"
#include "ir/premises.h"
#include "support/diagnostic.h"

namespace lw::backends {
namespace {

void print_entry_assert(Printer& printer, const Region& region, const SourceRange& check) {
  const Words words = words_in(check.text());
  for (const ir::SourceStatement& statement : region.statements) {
    for (const std::string& name : statement.declares) {
      if (!words.contains(name)) continue;
      throw Failure({.problem = Problem::Unsupported,
                     .message = fmt::format("this must run before the new code, but uses '{}', "
                                            "which the scheduled region declares",
                                            name),
                     .where = check,
                     .help = "put both at the very top of the function"});
    }
  }
  std::string text(check.text());
  std::erase(text, '\r');
  printer.out.add("{}{}", text, text.ends_with(';') ? "" : ";");
}

}  // namespace

void print_premises(Printer& printer, const Region& region) {
  const ir::Premises& premises = ir::premises_of(printer.kernel);
  const bool is_lifted = lifted_vectors(printer.kernel, region) != nullptr;
  for (const ir::StaticFact& fact : premises.static_facts) {
    if (fact.offset >= region.where().end || (is_lifted && fact.is_of_the_machine)) continue;
    if (fact.needs_type_traits) printer.dialect.prelude().include("<type_traits>");
    printer.out.add("{}({}, \"run loopwright again\");",
                    printer.dialect.is_c() ? "_Static_assert" : "static_assert", fact.condition);
  }
  for (const SourceRange& check : premises.entry_asserts) {
    const auto holder = std::ranges::find_if(region.statements, [&](const auto& statement) {
      return statement.where.begin <= check.begin && check.begin < statement.where.end;
    });
    if (holder == region.statements.end()) continue;
    // A statement inside an `#if` shares its text with the others there.
    const bool is_alone = holder->where.begin == check.begin && holder->where.text().ends_with(';');
    print_entry_assert(printer, region, is_alone ? holder->where : check);
  }
}

}  // namespace lw::backends
