#include "backends/cuda/program.h"

#include <fmt/format.h>

#include <algorithm>

#include "backends/cuda/signature.h"
#include "backends/tidy.h"
#include "backends/tokens.h"
#include "backends/uses.h"
#include "checker/bounds.h"
#include "checker/queues.h"
#include "ir/access.h"
#include "ir/globals.h"
#include "ir/gpu.h"
#include "ir/interval.h"
#include "ir/math_function.h"
#include "ir/print.h"
#include "ir/simplify.h"
#include "ir/traverse.h"
#include "support/diagnostic.h"

namespace lw::backends::cuda {
namespace {

using namespace ir;

constexpr std::size_t kGridDimensions = 3;
/// A thread has 255 registers of four bytes.
constexpr std::int64_t kRegisterBytes = 1024;
constexpr std::int64_t kMostUnrolled = 256;
constexpr std::int64_t kMostPrivateBytes = 64 << 10;

[[noreturn]] void refuse(std::string message, const SourceRange& where, std::string help) {
  throw Failure({.problem = Problem::Unsupported,
                 .message = std::move(message),
                 .where = where,
                 .help = std::move(help)});
}

bool is_launch(const Stmt& stmt) { return team_of(stmt) == Team::Block; }

bool is_stand_in(const Sym& parameter) {
  return parameter->access && parameter->access->is_stand_in;
}

/// Whether a parameter is a reference to it. One to a constant number is left out, since callers
/// would not expect it to be on the device.
bool is_referred_to(const Kernel& kernel, const Sym& path) {
  return path->role == Role::Array && !has_parts(*path) && path->access->cells.empty() &&
         (path->rank() > 0 || !path->read_only) && path->access->text == path->name &&
         std::ranges::any_of(kernel.parameters, [&](const Sym& other) {
           return is_stand_in(other) && other->name == path->name;
         });
}

/// Whether it is a number that a parameter holds by value: an enumeration, a member of a struct, or
/// whether a pointer is null.
bool is_in_a_parameter(const Kernel& kernel, const Sym& path) {
  const Words words = words_in(path->access->text);
  const auto is_in_variable = [](const Sym& cell) {
    return cell->access->is_in_variable && cell->access->holder.empty();
  };
  const auto is_its_root = [&](const Sym& other) {
    return !is_global(kernel, other) && words.contains(other->name);
  };
  const auto could_change_it = [&](const Sym& array) {
    return array->role == Role::Array && !is_stand_in(array) && !array->read_only &&
           !cells_in_reach(kernel, array, path).empty();
  };
  return path->role == Role::Parameter && path->access->holder.empty() &&
         std::ranges::all_of(path->access->cells, is_in_variable) &&
         std::ranges::any_of(kernel.parameters, is_its_root) &&
         std::ranges::none_of(kernel.parameters, could_change_it);
}

void require_plain_parameters(const Kernel& kernel, const Block& code) {
  for (const Sym& parameter : kernel.parameters) {
    const bool is_out_of_reach =
        parameter->access ? !is_stand_in(parameter) && !is_referred_to(kernel, parameter) &&
                                !is_in_a_parameter(kernel, parameter)
                          : is_global(kernel, parameter) && parameter->role == Role::Array &&
                                mentions(code, parameter);
    if (is_out_of_reach) {
      refuse(fmt::format("code for a GPU cannot reach '{}'", parameter->name),
             parameter->where ? parameter->where : kernel.where.first_line(),
             "pass it to the function as a number or a pointer");
    }
  }
}

/// The checker has seen only the launches that the schedule made.
void require_printable(const Kernel& kernel, const Stmt& launch) {
  walk({launch}, [&](const Stmt& stmt) {
    const auto* alloc = as<Alloc>(stmt);
    if (alloc && !alloc->buffer->memory && constant_bytes(*alloc->buffer) > kMostPrivateBytes) {
      refuse(fmt::format("each thread would need its own '{}', which has no small, fixed size",
                         alloc->buffer->name),
             stmt->origin.where, "declare it outside the loop over blocks");
    }
    if (kernel.allows(OptIn::Approximate)) return;
    for (const Expr& expr : expressions(stmt)) {
      for_each_part(expr, [&](const Expr& part) {
        if (part.as<Op>() == nullptr || !is_inexact(part.as<Op>()->kind)) return;
        throw Failure({.problem = Problem::Unsafe,
                       .message = fmt::format("this must run on the GPU, whose '{}' may differ "
                                              "from the C library's in its last bits",
                                              spelling(part.as<Op>()->kind)),
                       .where = stmt->origin.where,
                       .rule = "rounding",
                       .help = "k:allow(\"approximate\") permits this"});
      });
    }
  });
}

/// Where a shared buffer lies depends on the others and on their last uses. Without its dead code a
/// launch may give one the place of another that an asynchronous operation still uses.
void require_awaited(const Kernel& kernel, checker::Solver& solver) {
  const checker::Verdict verdict = checker::awaited({kernel, solver}, kernel.body);
  if (verdict) return;
  const bool is_refuted = verdict.kind == checker::Verdict::Kind::Refuted;
  throw Failure({.problem = is_refuted ? Problem::Unsafe : Problem::Undecided,
                 .message = fmt::format("cannot accept '{}' without its dead code", kernel.name),
                 .rule = verdict.rule,
                 .notes = {verdict.note},
                 .help = verdict.help});
}

/// OpenMP and outlining mean nothing on a GPU, and every loop means what a serial one does.
Stmt without_cpu_hints(const Stmt& stmt) {
  if (as<For>(stmt) == nullptr) return stmt;
  For loop = *as<For>(stmt);
  if (loop.level == Level::Threads) loop.level = Level::Serial;
  loop.pragma = nullptr;
  loop.function.clear();
  return with_node(stmt, std::move(loop));
}

class Lowering {
 public:
  Lowering(const Scheduled& kernel, const Region& region, checker::Solver& solver)
      : program_{.kernel = kernel.after, .original = region.before}, solver_(solver) {
    body() = transform_stmts(tidy(region.after), without_cpu_hints);
    walk(body(), [&](const Stmt& stmt) { last_id_ = std::max(last_id_, stmt->id); });
  }

  Program run() {
    require_plain_parameters(program_.kernel, concat(program_.original, body()));
    require_awaited(program_.kernel, solver_);
    flatten_parameters();
    store_result();
    while (find_scratch(body())) continue;
    body() = on_host(body(), checker::Context(program_.kernel, solver_));
    for (const Sym& local : std::set(program_.scratch)) {
      if (local->rank() > 0) continue;
      Symbol array = *local;
      array.shape = {1};
      const Sym next = make_symbol(std::move(array));
      body() = redirect(body(), local, next, [](const auto&) { return std::vector{Expr(0)}; });
      program_.scratch.erase(local);
      program_.scratch.insert(next);
    }
    return std::move(program_);
  }

 private:
  Block& body() { return program_.kernel.body; }

  Stmt beside(const Stmt& stmt, StmtKind node) {
    return make_stmt(++last_id_, {.where = stmt->origin.where}, std::move(node));
  }

  void flatten_parameters() {
    std::erase_if(program_.kernel.parameters, is_stand_in);
    for (const Sym& array : std::vector(program_.kernel.parameters)) {
      if (array->role != Role::Array || (array->written_rank == 1 && !array->access)) continue;
      Symbol flat = *array;
      flat.written_rank = 1;
      flat.access = nullptr;
      const Sym next = make_symbol(std::move(flat));
      for (Block* code : {&body(), &program_.original})
        *code = redirect(*code, array, next, [](const auto& index) { return index; });
      program_.kernel.replace_parameter(array, next);
    }
  }

  void store_result() {
    Kernel& kernel = program_.kernel;
    if (kernel.result) {
      std::string name = "result";
      for (const Words taken = words_in(kernel.where.file->text); taken.contains(name);)
        name += '_';
      program_.result =
          make_symbol({.name = name, .role = Role::Array, .type = *kernel.result, .shape = {1}});
      for (const Sym& other : kernel.parameters)
        kernel.disjoint.emplace_back(other, program_.result);
      kernel.parameters.push_back(program_.result);
    }
    for (Block* code : {&body(), &program_.original}) {
      const auto* last = code->empty() ? nullptr : as<Return>(code->back());
      if (last != nullptr && last->value && program_.result) {
        code->back() = with_node(code->back(), Assign{program_.result, {0}, last->value});
      } else if (last != nullptr) {
        code->pop_back();
      }
    }
  }

  bool is_on_device(const Sym& buffer) const {
    return buffer->role == Role::Array || buffer->rank() > 0 || buffer->memory ||
           program_.scratch.contains(buffer);
  }

  bool needs_device(const Stmt& stmt) const {
    return std::ranges::any_of(buffers_in(Block{stmt}),
                               [&](const Sym& buffer) { return is_on_device(buffer); });
  }

  /// Whatever device code assigns lives there. Gives whether it found any more.
  bool find_scratch(const Block& block) {
    const std::size_t known = program_.scratch.size();
    for (const Stmt& stmt : block) {
      if (const auto* alloc = as<Alloc>(stmt); alloc && is_on_device(alloc->buffer)) {
        program_.scratch.insert(alloc->buffer);
      } else if (!is_launch(stmt) && uses_gpu({stmt})) {
        for (const Block* inner : blocks(stmt)) find_scratch(*inner);
      } else if (is_launch(stmt) || needs_device(stmt)) {
        const std::vector<Sym> inner = symbols_declared_in({stmt});
        for (const Sym& buffer : written_buffers({stmt})) {
          if (buffer->role == Role::Local && std::ranges::count(inner, buffer) == 0)
            program_.scratch.insert(buffer);
        }
      }
    }
    return program_.scratch.size() > known;
  }

  void require_known_on_host(const Stmt& stmt) const {
    for (const Expr& expr : expressions(stmt)) {
      for (const Sym& buffer : buffers_in(expr)) {
        if (!is_on_device(buffer)) continue;
        refuse(fmt::format("the host would decide on a launch by '{}', which is on the device",
                           buffer->name),
               stmt->origin.where.first_line(),
               "move this inside the loop over blocks, or pass the value as a parameter");
      }
    }
  }

  /// Statements that need the device but lie outside all launches get one with a single thread.
  Block on_host(const Block& block, const checker::Context& context) {
    Block result;
    Block serial;
    const auto launch_serial = [&] {
      if (serial.empty()) return;
      const Stmt first = serial.front();
      const Stmt thread = beside(
          first, For{make_counter("thread"), 0, 1, std::exchange(serial, {}), Level::GpuLanes});
      const Stmt grid = beside(first, For{make_counter("block"), 0, 1, {thread}, Level::GpuBlocks});
      result.push_back(as_launch(grid, context));
    };
    for (const Stmt& stmt : block) {
      if (const auto* alloc = as<Alloc>(stmt)) {
        if (alloc->buffer->memory) {
          refuse(fmt::format("'{}' is in the memory '{}', which lasts for only one launch",
                             alloc->buffer->name, alloc->buffer->memory->name),
                 stmt->origin.where, "declare it inside the loop over blocks");
        }
        result.push_back(stmt);
      } else if (!uses_gpu({stmt}) && needs_device(stmt)) {
        serial.push_back(stmt);
      } else {
        launch_serial();
        result.push_back(is_launch(stmt) ? as_launch(stmt, context) : around(stmt, context));
      }
    }
    launch_serial();
    return result;
  }

  Stmt around(const Stmt& stmt, const checker::Context& context) {
    if (!uses_gpu({stmt})) return stmt;
    require_known_on_host(stmt);
    bool in_else = false;
    return map_blocks(stmt, [&](const Block& inner) {
      return on_host(inner, context.inside({stmt, std::exchange(in_else, true)}));
    });
  }

  Stmt as_launch(const Stmt& outermost, const checker::Context& context) {
    Launch launch = launch_of(outermost);
    for (const Stmt& loop : launch.grid) require_known_on_host(loop);
    if (launch.grid.size() > kGridDimensions || !make_rectangular(launch, context)) {
      For loop = *as<For>(outermost);
      loop.level = Level::Serial;
      return around(with_node(outermost, std::move(loop)), context);
    }
    require_printable(program_.kernel, outermost);
    Block nest = transform_stmts(launch.body,
                                 [&](const Stmt& stmt) { return unrollable(stmt, {outermost}); });
    for (auto loop = launch.grid.rbegin(); loop != launch.grid.rend(); ++loop)
      nest = {with_body(*loop, std::move(nest))};
    return nest[0];
  }

  /// Where a bound depends on an outer loop over blocks, takes the widest, and idles the rest.
  bool make_rectangular(Launch& launch, const checker::Context& context) {
    Path path;
    std::vector<Expr> conditions;
    for (Stmt& stmt : launch.grid) {
      For loop = *as<For>(stmt);
      const Enclosure enclosure{stmt};
      const auto varies = [&](const Enclosure& outer) {
        const Sym& counter = as<For>(outer.owner)->counter;
        return mentions(loop.lower, counter) || mentions(loop.upper, counter);
      };
      if (std::ranges::any_of(path, varies)) {
        if (can_trap(loop.lower) || can_trap(loop.upper)) return false;
        conditions.push_back(checker::condition_inside(enclosure));
        loop.lower = checker::bounds_over(context, path, loop.lower).low;
        loop.upper = checker::bounds_over(context, path, loop.upper).high;
        if (!loop.lower || !loop.upper) return false;
        stmt = with_node(stmt, std::move(loop));
      }
      path.push_back(enclosure);
    }
    if (!conditions.empty())
      launch.body = {beside(launch.grid.back(), If{all_of(conditions), launch.body})};
    return true;
  }

  /// A loop over registers gets a constant trip count.
  Stmt unrollable(const Stmt& stmt, const Block& launch) {
    const auto* found = as<For>(stmt);
    if (found == nullptr || found->level != Level::Serial || constant(found->upper)) return stmt;
    const Wide most = interval(found->upper).high;
    if (most > INT32_MAX || most <= interval(found->lower).low) return stmt;
    For loop = *found;
    loop.upper = static_cast<std::int64_t>(most);
    if (!is_unrolled(loop, launch)) return stmt;
    loop.body = {beside(stmt, If{var(loop.counter) < found->upper, loop.body})};
    return with_node(stmt, std::move(loop));
  }

  Program program_;
  checker::Solver& solver_;
  StmtId last_id_ = 0;
};

}  // namespace

Region whole_function(const Scheduled& kernel) {
  require_entries(kernel.after);
  const KernelSource& source = *kernel.before.source;
  // Annotations and constants at the top may stay where they are.
  SourceRange least = source.body;
  const auto first = std::ranges::find_if(
      source.statements, [](const SourceStatement& statement) { return !statement.ids.empty(); });
  if (first != source.statements.end()) least.begin = first->where.begin;
  Region region = find_region(kernel, least).value();
  if (!region.earlier.empty()) region = find_region(kernel, source.body).value();
  walk(region.before, [](const Stmt& stmt) {
    if (as<Call>(stmt) == nullptr) return;
    refuse("code for a GPU cannot fall back on this intrinsic", stmt->origin.where,
           "schedule the plain loops that 'loopwright lift' writes");
  });
  // The device has its own copy of each array, so none may overlap another, whatever the order.
  region.reordered_within.reset();
  return region;
}

Program lower(const Scheduled& kernel, const Region& region, checker::Solver& solver) {
  return Lowering(kernel, region, solver).run();
}

void for_each_launch(const Block& block, const std::function<void(const Stmt&, const Path&)>& visit,
                     const Path& path) {
  for (const Stmt& stmt : block) {
    if (is_launch(stmt)) {
      visit(stmt, path);
      continue;
    }
    Path inside = path;
    inside.push_back({stmt});
    for (const Block* inner : blocks(stmt)) {
      for_each_launch(*inner, visit, inside);
      inside.back().in_else = true;
    }
  }
}

bool is_unrolled(const For& loop, const Block& launch) {
  const auto lower = constant(loop.lower);
  const auto upper = constant(loop.upper);
  if (!lower || !upper || Wide{*upper} - *lower > kMostUnrolled) return false;
  const std::vector<Sym> own = symbols_declared_in(launch);
  return std::ranges::any_of(buffers_in(loop.body), [&](const Sym& buffer) {
    const bool is_in_registers = buffer->memory ? buffer->memory->owner != Team::Block
                                                : std::ranges::count(own, buffer) > 0 &&
                                                      constant_bytes(*buffer) <= kRegisterBytes;
    bool is_chosen = false;
    if (!is_in_registers || buffer->rank() == 0) return false;
    for_each_part(loop.body, [&](const Expr& part) {
      const auto* element = part.as<Load>();
      is_chosen =
          is_chosen || (element && element->buffer == buffer && mentions(part, loop.counter));
    });
    return is_chosen;
  });
}

}  // namespace lw::backends::cuda
