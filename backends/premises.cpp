#include "backends/premises.h"

#include <algorithm>

#include "backends/source_statement.h"
#include "ir/premises.h"
#include "support/diagnostic.h"

namespace lw::backends {
namespace {

void print_entry_assert(Printer& printer, const Region& region, const ir::SourceStatement& check) {
  for (const ir::SourceStatement& statement : region.statements) {
    for (const std::string& name : statement.declares) {
      if (std::ranges::count(check.mentions, name) == 0) continue;
      throw Failure({.problem = Problem::Unsupported,
                     .message = fmt::format("this must run before the new code, but uses '{}', "
                                            "which the scheduled region declares",
                                            name),
                     .where = check.where,
                     .help = "put both at the very top of the function"});
    }
  }
  std::string text(check.where.text());
  std::erase(text, '\r');
  printer.out.add("{}", text);
}

}  // namespace

void print_premises(Printer& printer, const Region& region) {
  const ir::Premises& premises = ir::premises_of(printer.kernel);
  for (const ir::StaticFact& fact : premises.static_facts) {
    if (fact.offset >= region.where().end) continue;
    if (fact.needs_type_traits) printer.dialect.prelude().include("<type_traits>");
    printer.out.add("{}({}, \"run loopwright again\");",
                    printer.dialect.is_c() ? "_Static_assert" : "static_assert", fact.condition);
  }
  for (const ir::SourceStatement& statement : region.statements) {
    if (std::ranges::count(premises.entry_asserts, statement.where.begin, &SourceRange::begin) > 0)
      print_entry_assert(printer, region, statement);
  }
}

}  // namespace lw::backends
