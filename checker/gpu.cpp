#include "checker/gpu.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <unordered_map>

#include "ir/gpu.h"
#include "ir/math_function.h"
#include "ir/print.h"
#include "ir/simplify.h"

namespace lw::checker {
namespace {

using ir::Expr;
using ir::Team;

constexpr std::int64_t kRegisterBytes = std::int64_t{255} * 4;
constexpr std::int64_t kPrivateBytes = std::int64_t{64} * 1024;

Verdict refusal(const char* rule, const ir::Stmt& stmt, std::string message,
                std::string help = "") {
  return refuted({rule, std::move(message), stmt->origin.where}, std::move(help));
}

class Checker {
 public:
  Checker(const Context& entry, const ir::Target& target) : entry_(entry), target_(target) {}

  Verdict check(const ir::Block& block) {
    for (const ir::Stmt& stmt : block) {
      if (Verdict verdict = check(stmt); !verdict) return verdict;
    }
    return {};
  }

 private:
  /// A local that is declared on the GPU.
  struct Declaration {
    Team team;
    std::size_t depth;  ///< Of the path around it.
    /// The teams that its first subscripts number, once a use has been seen.
    std::optional<std::vector<Team>> owners;
  };

  Team team() const { return ir::team_at(path_); }

  Verdict check(const ir::Stmt& stmt) {
    Verdict verdict;
    if (ir::as<ir::For>(stmt) != nullptr) verdict = nests(stmt);
    if (ir::as<ir::Alloc>(stmt) != nullptr) verdict = declare(stmt);
    if (ir::as<ir::Call>(stmt) != nullptr) verdict = has_its_team(stmt);
    if (const auto* assign = ir::as<ir::Assign>(stmt)) verdict = may_write(stmt, assign->buffer);
    for (const Expr& expr : ir::expressions(stmt)) {
      ir::contains(expr, [&](const Expr& part) {
        if (verdict && team() != Team::None) verdict = may_evaluate(stmt, part);
        return !verdict;
      });
    }
    bool in_else = false;
    for (const ir::Block* inner : ir::blocks(stmt)) {
      path_.push_back({stmt, std::exchange(in_else, true)});
      if (verdict) verdict = check(*inner);
      path_.pop_back();
    }
    const bool is_launch = ir::team_of(stmt) == Team::Block && team() == Team::None;
    return verdict && is_launch ? shared_memory_suffices(stmt) : verdict;
  }

  Verdict nests(const ir::Stmt& stmt) const {
    const ir::For& loop = *ir::as<ir::For>(stmt);
    const std::string& counter = loop.counter->name;
    const Team own = ir::team_of(stmt);
    if (loop.level == ir::Level::Threads && (team() != Team::None || ir::uses_gpu(loop.body)))
      return refusal("launch", stmt,
                     fmt::format("'{}' mixes OpenMP threads with a GPU's", counter));
    if (own == Team::None || (own == Team::Block && team() == Team::None)) return {};
    if (own == Team::Block) {
      const ir::Stmt& parent = path_.back().owner;
      if (ir::team_of(parent) == Team::Block && ir::as<ir::For>(parent)->body.size() == 1)
        return {};
      return refusal(
          "launch", stmt,
          fmt::format("'{}' runs on blocks, but is not all that a loop over blocks holds",
                      counter));
    }
    if (team() <= own) {
      return refusal(
          "launch", stmt,
          fmt::format("'{}' runs on {}s, but stands {}", counter, ir::name(own), place()),
          "loops nest as blocks, warp groups, warps and lanes");
    }
    const std::int64_t most = most_teams(*target_.gpu, own, team());
    const std::int64_t count = ir::constant(loop.upper).value_or(0);
    if (ir::constant(loop.lower) == 0 && count >= 1 && count <= most) return {};
    return refusal(
        "launch", stmt,
        fmt::format(
            "'{}' runs over [{}, {}), and must count from 0 to a constant: a {} has at most {} {}s",
            counter, ir::to_string(loop.lower), ir::to_string(loop.upper), ir::name(team()), most,
            ir::name(own)));
  }

  std::string place() const {
    return team() == Team::None ? "outside any loop over blocks"
                                : fmt::format("in code for one {}", ir::name(team()));
  }

  Verdict declare(const ir::Stmt& stmt) {
    const ir::Sym& local = ir::as<ir::Alloc>(stmt)->buffer;
    const Team owner = local->memory ? local->memory->owner : Team::None;
    if (team() < owner) {
      return refusal("memory", stmt,
                     fmt::format("'{}' is in '{}', which a {} owns, but is declared {}",
                                 local->name, local->memory->name, ir::name(owner), place()),
                     "k:move and k:expand move a declaration");
    }
    if (team() == Team::None) return {};
    locals_[local.get()] = {team(), path_.size(), std::nullopt};
    if (local->memory) return fits_memory(target_, *local, stmt->origin.where);
    if (ir::constant_bytes(*local) <= kPrivateBytes) return {};
    return refusal(
        "capacity", stmt,
        fmt::format(
            "each thread would have its own '{}', which needs a constant size of at most {} bytes",
            local->name, kPrivateBytes),
        "k:expand moves it out of the launch");
  }

  /// Null unless each thread of the declaring team has a copy of its own.
  const Declaration* as_private(const ir::Sym& buffer) const {
    const auto found = locals_.find(buffer.get());
    return found != locals_.end() && !buffer->memory ? &found->second : nullptr;
  }

  Verdict may_write(const ir::Stmt& stmt, const ir::Sym& buffer) const {
    const Declaration* local = as_private(buffer);
    if (local == nullptr || local->team == team()) return {};
    return refusal(
        "memory", stmt,
        fmt::format("each thread of a {} has its own '{}', so what one {} writes would be lost",
                    ir::name(local->team), buffer->name, ir::name(team())),
        "k:set_memory puts it in \"shared\" or in \"registers\"");
  }

  Verdict has_its_team(const ir::Stmt& stmt) const {
    const auto& [instruction, arguments] = *ir::as<ir::Call>(stmt);
    const Team needed = std::max(instruction->team, Team::Thread);
    if (team() != needed) {
      return refusal("launch", stmt,
                     fmt::format("one {} must run {}, which stands {}", ir::name(needed),
                                 instruction->name, place()));
    }
    const std::vector<ir::Sym> outputs = ir::written_buffers(instruction->body);
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const ir::Sym& parameter = instruction->parameters[i];
      if (parameter->role != ir::Role::Array) continue;
      const ir::Sym& buffer = arguments[i].as<ir::Load>()->buffer;
      if (std::ranges::count(outputs, parameter) > 0) {
        if (Verdict verdict = may_write(stmt, buffer); !verdict) return verdict;
      }
      // A team's instruction returns a value to each thread, and shares every other operand.
      if (needed != Team::Thread && (parameter->rank() == 0) != (as_private(buffer) != nullptr)) {
        return refusal("memory", stmt,
                       fmt::format("{} needs '{}' to be {}", instruction->name, buffer->name,
                                   parameter->rank() == 0 ? "a local of each thread"
                                                          : "in a memory that its threads share"));
      }
    }
    return {};
  }

  Verdict may_evaluate(const ir::Stmt& stmt, const Expr& expr) {
    const auto* operation = expr.as<ir::Op>();
    if (operation != nullptr && ir::is_inexact(operation->kind) &&
        !entry_.kernel().allows(ir::OptIn::Approximate)) {
      return refusal("rounding", stmt,
                     fmt::format("a GPU's '{}' may differ from the C library's in its last bits",
                                 ir::spelling(operation->kind)),
                     "k:allow(\"approximate\") permits this");
    }
    const auto* element = expr.as<ir::Load>();
    if (element == nullptr || !element->buffer->memory || ir::is_shared(*element->buffer))
      return {};
    return reaches_own_part(stmt, expr);
  }

  /// The instruction's parameter of which `expr` is the first element, or null.
  static ir::Sym operand_for(const ir::Stmt& stmt, const Expr& expr) {
    const auto* call = ir::as<ir::Call>(stmt);
    ir::Sym found;
    for (std::size_t i = 0; call != nullptr && i < call->arguments.size(); ++i) {
      const ir::Sym& parameter = call->instruction->parameters[i];
      if (parameter->role == ir::Role::Array && ir::same(call->arguments[i], expr) &&
          (!found || parameter->rank() > found->rank()))
        found = parameter;
    }
    return found;
  }

  /// Proves that the first subscripts are the numbers of the owner that runs the statement.
  Verdict reaches_own_part(const ir::Stmt& stmt, const Expr& expr) {
    const ir::Load& element = *expr.as<ir::Load>();
    const ir::Symbol& buffer = *element.buffer;
    const Team owner = buffer.memory->owner;
    const Concern concern{
        "memory",
        fmt::format(
            "'{}' is in '{}', where each {} reaches only the part that its own numbers select",
            ir::to_string(expr), buffer.memory->name, ir::name(owner)),
        stmt->origin.where};
    const std::string help =
        "its first subscripts must be the counters of the same teams' loops at every use";
    if (!locals_.contains(&buffer)) return refuted(concern, help);
    Declaration& local = locals_.at(&buffer);
    std::vector<Team> owners;
    std::vector<Expr> numbers;
    for (std::size_t depth = local.depth; depth < path_.size(); ++depth) {
      const ir::Stmt& loop = path_[depth].owner;
      if (ir::team_of(loop) == Team::None) continue;
      owners.push_back(ir::team_of(loop));
      numbers.push_back(ir::var(ir::as<ir::For>(loop)->counter));
    }
    const ir::Sym operand = operand_for(stmt, expr);
    std::size_t spanned = operand ? operand->rank() : 0;
    const bool spans_lanes = owner == Team::Thread && team() == Team::Warp && operand &&
                             operand->memory && spanned == 1 && buffer.rank() == owners.size() + 1;
    if (spans_lanes) {
      owners.push_back(Team::Thread);
      numbers.emplace_back(0);
      spanned = 0;
    }
    if ((team() != owner && !spans_lanes) || owners.size() + spanned > buffer.rank() ||
        local.owners.value_or(owners) != owners)
      return refuted(concern, help);
    local.owners = owners;
    if (ir::constant_bytes(buffer, owners.size()) > kRegisterBytes * ir::threads_of(owner)) {
      return refusal("capacity", stmt,
                     fmt::format("'{}' needs more than the {} bytes of registers that a thread has",
                                 buffer.name, kRegisterBytes));
    }
    for (std::size_t d = 0; d < numbers.size(); ++d) {
      if (ir::same(element.index[d], numbers[d])) continue;
      Verdict verdict = holds(entry_.inside(path_), ir::eq(element.index[d], numbers[d]), concern);
      verdict.help = help;
      if (!verdict) return verdict;
    }
    return {};
  }

  Verdict shared_memory_suffices(const ir::Stmt& launch) const {
    const ir::SharedLayout layout = ir::shared_layout(ir::launch_of(launch));
    if (layout.bytes <= target_.gpu->block_shared_bytes) return {};
    Verdict verdict =
        refusal("capacity", launch,
                fmt::format("a block would need {} bytes of shared memory, and {} has {}",
                            layout.bytes, target_.name, target_.gpu->block_shared_bytes));
    for (const auto& [buffer, offset, bytes] : layout.entries) {
      verdict.note.details.push_back(
          fmt::format("'{}' takes {} bytes from {} on", buffer->name, bytes, offset));
    }
    return verdict;
  }

  const Context& entry_;
  const ir::Target& target_;
  ir::Path path_;
  std::unordered_map<const ir::Symbol*, Declaration> locals_;
};

}  // namespace

Verdict fits_gpu(const Context& entry, const ir::Target& target, const ir::Block& body) {
  return target.gpu ? Checker(entry, target).check(body) : Verdict();
}

Verdict fits_memory(const ir::Target& target, const ir::Symbol& local, const SourceRange& where) {
  const std::int64_t bytes = ir::constant_bytes(local);
  if (!target.gpu) return refuted({"memory", fmt::format("{} is no GPU", target.name), where});
  if (bytes == INT64_MAX) {
    return refuted(
        {"capacity",
         fmt::format("'{}' has no constant size, and is in '{}'", local.name, local.memory->name),
         where});
  }
  if (!ir::is_shared(local) || bytes <= target.gpu->block_shared_bytes) return {};
  std::vector<std::string> extents;
  for (const Expr& extent : local.shape) extents.push_back("[" + ir::to_string(extent) + "]");
  return refuted({"capacity",
                  fmt::format("'{} {}{}' takes {} bytes, and a block of {} has {} of shared memory",
                              ir::name(local.type), local.name, fmt::join(extents, ""), bytes,
                              target.name, target.gpu->block_shared_bytes),
                  where});
}

std::int64_t most_teams(const ir::Gpu& gpu, Team team, Team around) {
  const bool is_narrow = around == Team::Warp || around == Team::WarpGroup;
  return (is_narrow ? ir::threads_of(around) : gpu.block_threads) / ir::threads_of(team);
}

}  // namespace lw::checker
