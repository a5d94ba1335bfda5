#include "backends/region.h"

#include <fmt/format.h>

#include <algorithm>

#include "backends/lifted.h"
#include "backends/paths.h"
#include "backends/source_statement.h"
#include "backends/uses.h"
#include "ir/kernel_source.h"
#include "ir/moved_pointer.h"
#include "ir/traverse.h"
#include "support/diagnostic.h"

namespace lw::backends {
namespace {

using namespace ir;

bool has(const auto& items, const auto& item) { return std::ranges::count(items, item) > 0; }

bool any_named(const std::vector<Sym>& symbols, Role role, const std::string& name) {
  return std::ranges::any_of(
      symbols, [&](const Sym& symbol) { return symbol->role == role && symbol->name == name; });
}

Block slice(const Block& block, std::size_t begin, std::size_t end) {
  return {block.begin() + static_cast<std::ptrdiff_t>(begin),
          block.begin() + static_cast<std::ptrdiff_t>(end)};
}

/// Grows a run of source statements until it can be replaced.
class Search {
 public:
  explicit Search(const Scheduled& kernel)
      : kernel_(kernel.before),
        scheduled_(kernel.after),
        new_body_(kernel.after.body),
        source_(*kernel.before.source),
        owners_(find_owners()) {}

  /// Starts from the statements [begin, end) of the old body, and those within `least`.
  Region grow(std::size_t begin, std::size_t end, const SourceRange& least) {
    first_ = owners_[begin];
    last_ = owners_[end - 1];
    for (std::size_t number = 0; number < source_.statements.size(); ++number) {
      const std::size_t start = source_.statements[number].where.begin;
      if (start < least.begin || start >= least.end) continue;
      first_ = std::min(first_, number);
      last_ = std::max(last_, number);
    }
    while (true) {
      Region region = current();
      std::size_t first = earliest_needed(region);
      std::size_t last = latest_needed(region);
      if (touches_vectors(region)) {
        const auto does_work = [](const SourceStatement& statement) {
          return !statement.ids.empty() || !statement.declares.empty() ||
                 !statement.changes.empty();
        };
        const auto start = std::ranges::find_if(source_.statements, does_work);
        first = std::min(first, static_cast<std::size_t>(start - source_.statements.begin()));
        last = source_.statements.size() - 1;
      }
      if (first == first_ && last == last_) return region;
      first_ = first;
      last_ = last;
    }
  }

 private:
  /// For each statement of the old body, its source statement. One that has none, such as the
  /// copy of a parameter that is assigned to, goes with the next.
  std::vector<std::size_t> find_owners() const {
    std::vector<std::size_t> owners(kernel_.body.size());
    std::size_t next = source_.statements.size() - 1;
    for (std::size_t i = owners.size(); i-- > 0;) {
      for (std::size_t candidate = 0; candidate <= next; ++candidate) {
        if (has(source_.statements[candidate].ids, kernel_.body[i]->id)) next = candidate;
      }
      owners[i] = next;
    }
    return owners;
  }

  /// Where the old body reaches source statement `number`.
  std::size_t position_of(std::size_t number) const {
    return static_cast<std::size_t>(std::ranges::lower_bound(owners_, number) - owners_.begin());
  }

  Block meaning_of(std::size_t number) const {
    return slice(kernel_.body, position_of(number), position_of(number + 1));
  }

  Region current() const {
    const std::span all(source_.statements);
    const std::size_t begin = position_of(first_);
    const std::size_t end = position_of(last_ + 1);
    return {.preceding = all.first(first_),
            .statements = all.subspan(first_, last_ + 1 - first_),
            .following = all.subspan(last_ + 1),
            .earlier = slice(kernel_.body, 0, begin),
            .before = slice(kernel_.body, begin, end),
            .after = slice(new_body_, begin, new_body_.size() - (kernel_.body.size() - end))};
  }

  /// Arrays of lanes exist only in the IR, so vector code is replaced as a whole.
  bool touches_vectors(const Region& region) const {
    for (std::size_t number = 0; number < first_; ++number) {
      if (!uses_vectors(kernel_, source_.statements[number])) continue;
      for (const Sym& local : symbols_declared_in(meaning_of(number))) {
        if (local->rank() > 0 && mentions(region.after, local)) return true;
      }
    }
    return lifted_vectors(kernel_, region) != nullptr;
  }

  std::size_t earliest_needed(const Region& region) const {
    for (std::size_t number = 0; number < first_; ++number) {
      if (changes_a_parameter(number) || holds_nameless_local(number, region) ||
          may_be_substituted_past_a_store(number, region) || may_break_a_range(number) ||
          may_change_a_path(scheduled_, meaning_of(number))) {
        return number;
      }
    }
    const bool takes_previous =
        first_ > 0 && (shares_a_macro(first_ - 1) || only_serves(first_ - 1, region));
    return takes_previous ? first_ - 1 : first_;
  }

  /// Whether one macro makes both this statement and the next.
  bool shares_a_macro(std::size_t number) const {
    return number + 1 < source_.statements.size() &&
           source_.statements[number].where.end > source_.statements[number + 1].where.begin;
  }

  /// New code reads parameters as they were on entry.
  bool changes_a_parameter(std::size_t number) const {
    const Block meaning = meaning_of(number);
    if (meaning.size() == 1 && as<Opaque>(meaning[0]) != nullptr) return false;
    return std::ranges::any_of(kernel_.parameters, [&](const Sym& parameter) {
      return may_modify(source_.statements[number], parameter->name, source_);
    });
  }

  bool holds_nameless_local(std::size_t number, const Region& region) const {
    return std::ranges::any_of(meaning_of(number), [&](const Stmt& stmt) {
      const auto* alloc = as<Alloc>(stmt);
      return alloc != nullptr &&
             (alloc->buffer->access ||
              !has(source_.statements[number].declares, alloc->buffer->name)) &&
             mentions(region.after, alloc->buffer);
    });
  }

  /// A read that moved into the region past a store relies on their arrays being apart, and only
  /// the region's guard tests that.
  bool may_be_substituted_past_a_store(std::size_t number, const Region& region) const {
    for (const Stmt& stmt : meaning_of(number)) {
      const auto* definition = as<Assign>(stmt);
      if (definition == nullptr || !mentions(region.before, definition->buffer)) continue;
      const Block between = slice(kernel_.body, position_of(number), position_of(first_));
      for (const Sym& read : buffers_in(definition->value)) {
        if (read->role != Role::Array || !mentions(region.after, read)) continue;
        for (const Sym& written : written_buffers(between)) {
          if (written != read && written->role == Role::Array && kernel_.may_overlap(read, written))
            return true;
        }
      }
    }
    return false;
  }

  /// A declared range holds on entry. It lasts only if what is stored lies apart from its array,
  /// and only the region's guard tests that.
  bool may_break_a_range(std::size_t number) const {
    const std::vector<Sym> written = written_buffers(meaning_of(number));
    const Block since = slice(kernel_.body, position_of(number), position_of(last_ + 1));
    return std::ranges::any_of(scheduled_.ranges, [&](const ValueRange& range) {
      return range.array->read_only && mentions(since, range.array) &&
             std::ranges::any_of(written, [&](const Sym& array) {
               return scheduled_.may_overlap(array, range.array);
             });
    });
  }

  /// Whether it is a declaration such as `int i, j;`, which would be left unused, and would keep
  /// the new loops from taking those names.
  bool only_serves(std::size_t number, const Region& region) const {
    const SourceStatement& declaration = source_.statements[number];
    const SourceRange gap{declaration.where.file, declaration.where.begin, region.where().begin};
    const bool is_idle = std::ranges::all_of(meaning_of(number), [&](const Stmt& stmt) {
      const auto* alloc = as<Alloc>(stmt);
      return alloc != nullptr && !mentions(region.after, alloc->buffer);
    });
    const auto used_in = [&](std::span<const SourceStatement> run) {
      return std::ranges::any_of(declaration.declares,
                                 [&](const std::string& name) { return any_mentions(run, name); });
    };
    return is_idle && !has(gap.text(), '#') && used_in(region.statements) &&
           !used_in(region.following);
  }

  std::size_t latest_needed(const Region& region) const {
    const std::vector<Sym> declared = symbols_declared_in(region.before);
    const std::vector<Sym> written = written_buffers(region.before);
    std::size_t last = shares_a_macro(last_) ? last_ + 1 : last_;
    for (const SourceStatement& statement : region.statements) {
      for (const std::string& name : statement.declares) last = std::max(last, last_use(name));
      for (const std::string& name : statement.mentions) {
        const bool is_counter = any_named(declared, Role::Counter, name);
        const bool stays_a_variable = any_named(written, Role::Local, name) && !is_counter &&
                                      !any_named(declared, Role::Local, name);
        if (!stays_a_variable && (is_counter || may_modify(statement, name, source_)))
          last = std::max(last, next_reader(name));
      }
    }
    // Proofs about an outer local take the paths in its later uses to be unchanged.
    const bool shares_an_array = std::ranges::any_of(written, [&](const Sym& local) {
      return local->role == Role::Local && local->rank() > 0 && !has(declared, local);
    });
    for (std::size_t number = last + 1; shares_an_array && number < source_.statements.size();
         ++number) {
      if (may_change_a_path(scheduled_, meaning_of(number))) last = number;
    }
    for (const Sym& parameter : kernel_.parameters) {
      // The last statement stores how far a pointer has moved.
      const std::optional<std::string> pointer = moved_pointer(*parameter);
      for (const SourceStatement& statement : region.statements) {
        if (pointer && may_modify(statement, *pointer, source_)) last = owners_.back();
      }
    }
    for (const Stmt& stmt : region.after) {
      const auto* alloc = as<Alloc>(stmt);
      for (std::size_t i = position_of(last + 1); alloc != nullptr && i < owners_.size(); ++i) {
        if (mentions(Block{kernel_.body[i]}, alloc->buffer)) last = owners_[i];
      }
    }
    return last;
  }

  std::size_t last_use(const std::string& name) const {
    std::size_t number = source_.statements.size() - 1;
    while (number > last_ && !has(source_.statements[number].mentions, name)) --number;
    return number;
  }

  /// The statement that next sees what the region leaves in `name`, or else the region's last.
  std::size_t next_reader(const std::string& name) const {
    for (std::size_t number = last_ + 1; number < source_.statements.size(); ++number) {
      const SourceStatement& statement = source_.statements[number];
      if (has(statement.mentions, name) && may_read_first(statement, name)) return number;
    }
    return last_;
  }

  const Kernel& kernel_;
  const Kernel& scheduled_;
  const Block& new_body_;
  const KernelSource& source_;
  std::vector<std::size_t> owners_;
  std::size_t first_ = 0;
  std::size_t last_ = 0;
};

void refuse_opaque(const Block& block) {
  walk(block, [](const Stmt& stmt) {
    if (const auto* opaque = as<Opaque>(stmt)) {
      throw Failure({.problem = Problem::Unsupported,
                     .message = "the scheduled region would have to include this statement",
                     .where = stmt->origin.where,
                     .details = {opaque->reason},
                     .help = "move the scheduled loops into a function of their own"});
    }
  });
}

}  // namespace

SourceRange Region::where() const {
  const SourceRange& first = statements.front().where;
  return {first.file, first.begin, statements.back().where.end};
}

std::optional<Region> find_region(const Scheduled& kernel, const SourceRange& least) {
  const Block& before = kernel.before.body;
  const Block& after = kernel.after.body;
  if (before == after) return std::nullopt;
  if (before.empty() || !kernel.before.source || kernel.before.source->statements.empty())
    fail(Problem::Internal, fmt::format("'{}' has no source to replace", kernel.before.name));

  const std::size_t shorter = std::min(before.size(), after.size());
  std::size_t begin = 0;
  while (begin < shorter && before[begin] == after[begin]) ++begin;
  std::size_t kept = 0;
  while (begin + kept < shorter &&
         before[before.size() - 1 - kept] == after[after.size() - 1 - kept])
    ++kept;
  std::size_t end = before.size() - kept;

  // Statements that were only inserted go with a neighbour.
  if (begin == end) {
    const bool next_will_do = end < before.size() && as<Opaque>(before[end]) == nullptr;
    if (next_will_do || begin == 0) {
      ++end;
    } else {
      --begin;
    }
  }
  Region region = Search(kernel).grow(begin, end, least);
  region.reordered_within = kernel.reordered_within;
  refuse_opaque(region.before);
  refuse_opaque(region.after);
  return region;
}

}  // namespace lw::backends
