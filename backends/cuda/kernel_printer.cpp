#include "backends/cuda/kernel_printer.h"

#include <algorithm>

#include "backends/cuda/atomics.h"
#include "backends/cuda/program.h"
#include "backends/uses.h"
#include "ir/simplify.h"
#include "ir/traverse.h"

namespace lw::backends::cuda {
namespace {

using namespace ir;

/// As in "[4][8]", for the dimensions [first, end).
std::string extents_of(const Symbol& local, std::size_t first, std::size_t end) {
  std::string text;
  for (std::size_t d = first; d < end; ++d)
    text += fmt::format("[{}]", std::max<std::int64_t>(*constant(simplify(local.shape[d])), 1));
  return text;
}

/// The pattern that the tensor memory accelerator writes and that warp groups' matrices read.
std::string swizzled_type(const Dialect& dialect) {
  dialect.prelude().define(
      R"(// An array in shared memory whose 16-byte pieces are permuted within rows of `$kRowBytes`.
template <class $T, unsigned $kRowBytes>
struct $lw_swizzled {
  unsigned char* $bytes;

  __device__ __forceinline__ $T& operator[](int $element) const {
    const unsigned $offset = static_cast<unsigned>($element) * unsigned{sizeof($T)};
    return *reinterpret_cast<$T*>($bytes + ($offset ^ (($offset >> 3) & ($kRowBytes - 16))));
  }
};)");
  return dialect.prelude().spelling("lw_swizzled");
}

/// The launch as it is when each pair of the arrays is one. It needs every barrier that any call
/// does.
Stmt in_place(const Stmt& launch, std::vector<Sym> pairs) {
  Block code = {launch};
  for (std::size_t i = 0; i < pairs.size(); i += 2) {
    const Sym input = pairs[pairs[i]->read_only ? i : i + 1];
    const Sym output = pairs[pairs[i]->read_only ? i + 1 : i];
    code = redirect(code, input, output, [](const auto& index) { return index; });
    std::ranges::replace(pairs, input, output);
  }
  return code[0];
}

/// Whether a statement outside all braces declares a constant.
bool declares_constant(std::string_view code) {
  int depth = 0;
  return std::ranges::any_of(scan_code(code), [&](const Token& token) {
    depth += token.text == "{" || token.text == "(" ? 1 : 0;
    depth -= token.text == "}" || token.text == ")" ? 1 : 0;
    return depth == 0 && token.text == "const";
  });
}

}  // namespace

bool uses_variable(std::string_view code, std::string_view name) {
  std::string_view previous;
  return std::ranges::any_of(scan_code(code), [&](const Token& token) {
    return std::exchange(previous, token.text) != "." && token.text == name;
  });
}

KernelPrinter::KernelPrinter(Printer& printer, const Excerpt& excerpt,
                             const checker::Context& context, const Stmt& outermost)
    : StatementPrinter(printer, launch_of(outermost).body, excerpt, {}),
      context_(context),
      launch_(launch_of(outermost)),
      layout_(shared_layout(launch_)),
      barriers_(checker::place_barriers(context, in_place(outermost, printer.in_place))),
      own_(symbols_declared_in(launch_.body)),
      block_threads_(block_threads(launch_)),
      team_threads_(block_threads_) {
  outlines_ = false;
  Block thread_loops;
  walk(launch_.body, [&](const Stmt& stmt) {
    if (team_of(stmt) == Team::Thread) thread_loops.push_back(stmt);
    if (const auto* loop = as<For>(stmt)) loops_[loop] = stmt;
    const auto* call = as<Call>(stmt);
    synchronizes_ = synchronizes_ || (call != nullptr && call->instruction->synchronizes);
  });
  // Elsewhere a `break` could skip a barrier.
  exits_ = Exits(thread_loops);
}

void KernelPrinter::print_body() {
  if (layout_.bytes > 0)
    printer_.out.add("extern __shared__ __align__(1024) unsigned char lw_shared[];");
  for (auto [setup, offset] : layout_.setups) {
    if (const std::size_t hole = setup.find("{0}"); hole != std::string::npos)
      setup.replace(hole, 3, fmt::format("lw_shared + {}", offset));
    printer_.out.add("{};", setup);
  }
  name_members(launch_.body, block_threads_);
  std::string outer = std::exchange(printer_.out.text, "");
  print_inside(launch_.grid);
  const std::string body = std::exchange(printer_.out.text, std::move(outer));
  for (const auto& [counter, number, name] : members_) {
    if (uses_variable(body, name)) printer_.out.add("const int {} = {};", name, number);
  }
  printer_.out.text += body;
}

void KernelPrinter::name_members(const Block& block, std::int64_t around) {
  for (const Stmt& stmt : block) {
    const std::int64_t threads = team_of(stmt) == Team::None ? around : threads_of(team_of(stmt));
    if (team_of(stmt) != Team::None) {
      const Sym& counter = as<For>(stmt)->counter;
      const std::string number =
          rank_in(around) + (threads > 1 ? fmt::format(" / {}", threads) : "");
      auto member = std::ranges::find_if(members_, [&](const Member& known) {
        return known.counter == counter->name && known.number == number;
      });
      if (member == members_.end())
        member = members_.insert(member, {counter->name, number, printer_.names.declare(counter)});
      member_names_[stmt] = member->name;
    }
    for (const Block* inner : blocks(stmt)) name_members(*inner, threads);
  }
}

void KernelPrinter::print_inside(const Block& loops) {
  const checker::Context outside = context_;
  const Ranges ranges = printer_.ranges;
  for (const Stmt& loop : loops) {
    context_ = context_.inside(Enclosure{loop});
    for (const Sym& parameter : printer_.kernel.parameters) {
      if (parameter->role != Role::Parameter || !is_signed(parameter->type) ||
          !mentions(as<For>(loop)->upper, parameter) ||
          printer_.ranges.of(var(parameter)).low >= 0) {
        continue;
      }
      const Expr is_size = cast(Type::Index, var(parameter)) >= 0;
      if (context_.surely(is_size)) printer_.ranges.assume(is_size);
    }
  }
  print_block(as<For>(loops.back())->body);
  context_ = outside;
  printer_.ranges = ranges;
}

void KernelPrinter::print_statement(const Stmt& stmt) {
  if (barriers_.before.contains(stmt->id)) print_barrier(barriers_.before[stmt->id]);
  if (team_of(stmt) != Team::None) return print_team_loop(stmt, *as<For>(stmt));
  if (const auto* assign = as<Assign>(stmt)) return print_store(stmt, *assign);
  if (const auto* alloc = as<Alloc>(stmt); alloc != nullptr && alloc->buffer->memory) {
    return is_shared(*alloc->buffer) ? print_shared(stmt, alloc->buffer)
                                     : print_registers(stmt, alloc->buffer);
  }
  if (as<If>(stmt) == nullptr) return StatementPrinter::print_statement(stmt);
  print_chain(
      stmt, [&](const Block& branch) { print_block(branch); },
      [&](const Stmt& link) { return !barriers_.before.contains(link->id); });
}

void KernelPrinter::print_loop_body(const For& loop) {
  const Stmt& stmt = loops_.at(&loop);
  print_inside({stmt});
  if (barriers_.ending.contains(stmt->id)) print_barrier(barriers_.ending[stmt->id]);
}

void KernelPrinter::print_pragma(const Stmt&, const For& loop) {
  if (is_unrolled(loop, launch_.body)) {
    printer_.out.add("#pragma unroll");
  } else if (loop.unroll_hint > 1) {
    printer_.out.add("#pragma unroll {}", loop.unroll_hint);
  }
}

void KernelPrinter::print_barrier(Team team) {
  synchronizes_ = true;
  if (team == Team::Block) printer_.out.add("__syncthreads();");
  if (team == Team::Warp) printer_.out.add("__syncwarp();");
  // Barrier 0 is the block's.
  if (team == Team::WarpGroup) {
    printer_.out.add(
        R"(asm volatile("bar.sync %0, {0};" ::"r"(threadIdx.x / {0} + 1) : "memory");)",
        kWarpGroupThreads);
  }
}

std::string KernelPrinter::rank_in(std::int64_t team_threads) const {
  return team_threads == block_threads_ ? "threadIdx.x"
                                        : fmt::format("threadIdx.x % {}", team_threads);
}

void KernelPrinter::print_team_loop(const Stmt& stmt, const For& loop) {
  const std::int64_t threads = threads_of(team_of(stmt));
  const std::int64_t count = *constant(loop.upper);
  const bool leaves_some_idle = count * threads < team_threads_;
  const std::string& counter = member_names_.at(stmt);

  const BlockScope scope(printer_);
  printer_.ranges.enter(loop);
  printer_.expressions.named.emplace_back(var(loop.counter), Code{counter, Type::I32});
  print_comments(stmt, {stmt->origin.comments.beside});
  std::string outer = std::exchange(printer_.out.text, "");
  const Team outer_team = std::exchange(team_, team_of(stmt));
  const std::int64_t outer_threads = std::exchange(team_threads_, threads);
  print_loop_body(loop);
  team_ = outer_team;
  team_threads_ = outer_threads;
  const std::string body = std::exchange(printer_.out.text, std::move(outer));

  const bool needs_braces =
      leaves_some_idle || declares_constant(body) ||
      std::ranges::any_of(loop.body, [](const Stmt& inner) { return as<Alloc>(inner) != nullptr; });
  if (needs_braces)
    printer_.out.add("{}{{", leaves_some_idle ? fmt::format("if ({} < {}) ", counter, count) : "");
  printer_.out.text += body;
  if (needs_braces) printer_.out.add("}}");
}

void KernelPrinter::print_store(const Stmt& stmt, const Assign& assign) {
  const bool is_private = std::ranges::count(own_, assign.buffer) > 0 && !is_shared(*assign.buffer);
  const bool is_for_first = team_ != Team::Thread && !is_private;
  if (is_for_first) printer_.out.add("if ({} == 0) {{", rank_in(team_threads_));
  const std::optional<std::string> atomic =
      assign.is_atomic && !is_private ? print_atomic(printer_, stmt) : std::nullopt;
  if (atomic) {
    printer_.out.add("{};{}", *atomic, beside(stmt));
  } else {
    print_assign(stmt, {assign.buffer, assign.index, assign.value});
  }
  if (is_for_first) printer_.out.add("}}");
}

void KernelPrinter::print_shared(const Stmt& stmt, const Sym& local) {
  const std::int64_t offset =
      std::ranges::find(layout_.entries, local, &SharedLayout::Entry::buffer)->offset;
  const std::string start = offset == 0 ? "lw_shared" : fmt::format("lw_shared + {}", offset);
  const std::string type = printer_.dialect.type(local->type);
  const std::string name = printer_.names.declare(local);
  const bool is_swizzled = local->memory->swizzle != 0 && local->rank() > 0;
  printer_.expressions.set_written_rank(local, is_swizzled ? 1 : local->rank());
  if (is_swizzled) {
    printer_.out.add("const {}<{}, {}> {}{{{}}};{}", swizzled_type(printer_.dialect), type,
                     local->memory->swizzle, name, start, beside(stmt));
  } else {
    const std::string extents = extents_of(*local, 0, local->rank());
    printer_.out.add("auto& {} = *reinterpret_cast<{}{}{}>({});{}", name, type,
                     extents.empty() ? "*" : "(*)", extents, start, beside(stmt));
  }
}

void KernelPrinter::print_registers(const Stmt& stmt, const Sym& local) {
  const std::size_t owners = owner_rank(launch_, local);
  printer_.expressions.set_written_rank(local, local->rank());
  printer_.expressions.set_owner_rank(local, owners);
  const std::string type = element_type(local);
  const std::string extents = extents_of(*local, owners, local->rank() - register_rank(*local));
  // An instruction may move several elements at once.
  const bool is_aligned = is_plain(*local) && !extents.empty();
  printer_.out.add("{}{} {}{}{};{}", is_aligned ? "alignas(16) " : "", type,
                   printer_.names.declare(local), extents,
                   locals_.treatment(stmt) == Treatment::Zeroed ? " = {}" : "", beside(stmt));
}

}  // namespace lw::backends::cuda
