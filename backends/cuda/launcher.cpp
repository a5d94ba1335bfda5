#include "backends/cuda/launcher.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "backends/call.h"
#include "backends/cuda/kernel_printer.h"
#include "backends/uses.h"
#include "ir/simplify.h"
#include "ir/traverse.h"

namespace lw::backends::cuda {
namespace {

using namespace ir;

constexpr std::int64_t kMostBlocksInX = INT32_MAX;
constexpr std::int64_t kMostBlocksInYAndZ = 65535;
/// A kernel must ask for more shared memory than this.
constexpr std::int64_t kDefaultSharedBytes = 48 << 10;

Expr trip_count(const For& loop) {
  return constant(loop.lower) == 0 ? loop.upper : loop.upper - loop.lower;
}

std::string scratch_type(const Dialect& dialect) {
  dialect.include("stddef");
  dialect.include("stdint");
  dialect.prelude().define(
      R"(// Device memory for the work that a stream is given while this lives.
template <class $T>
struct $lw_scratch {
  $lw_scratch(std::ptrdiff_t $count, cudaStream_t $owner) : $stream($owner) {
    if ($count >= PTRDIFF_MAX / 16) return;
    $error = cudaMallocAsync(&$memory, static_cast<std::size_t>($count > 0 ? $count : 1) * sizeof($T), $stream);
  }
  ~$lw_scratch() {
    if ($error == cudaSuccess) cudaFreeAsync($memory, $stream);
  }
  $lw_scratch(const $lw_scratch&) = delete;
  $lw_scratch& operator=(const $lw_scratch&) = delete;

  cudaStream_t $stream;
  void* $memory = nullptr;
  cudaError_t $error = cudaErrorMemoryAllocation;
};)");
  return dialect.prelude().spelling("lw_scratch");
}

/// In bytes, for each of the caller's arrays of which an instruction needs any.
std::vector<std::pair<Sym, int>> alignments_in(const Stmt& launch) {
  std::vector<std::pair<Sym, int>> needs;
  walk({launch}, [&](const Stmt& stmt) {
    const auto* call = as<Call>(stmt);
    for (std::size_t i = 0; call != nullptr && i < call->instruction->alignments.size(); ++i) {
      const auto* first = call->arguments[i].as<Load>();
      const int needed = call->instruction->alignments[i];
      if (first == nullptr || first->buffer->role != Role::Array ||
          needed <= bytes(first->buffer->type)) {
        continue;
      }
      const auto known = std::ranges::find(needs, first->buffer, &std::pair<Sym, int>::first);
      int& most = (known != needs.end() ? *known : needs.emplace_back(first->buffer, 0)).second;
      most = std::max(most, needed);
    }
  });
  return needs;
}

}  // namespace

Variable as_variable(const Printer& printer, const Program& program, const Sym& parameter) {
  const std::string type = printer.dialect.type(parameter->type);
  const std::string& name = printer.names.of(parameter);
  if (parameter->role == Role::Parameter) return {name, type + " " + name};
  const bool is_written = std::ranges::count(written_buffers(program.kernel.body), parameter) > 0;
  return {name, fmt::format("{}{}* {}", is_written ? "" : "const ", type, name)};
}

Launcher::Launcher(Printer& printer, const Excerpt& excerpt, const Program& program,
                   checker::Solver& solver, std::string stem, std::string stream)
    : StatementPrinter(printer, program.kernel.body, excerpt, {}),
      program_(program),
      solver_(solver),
      stem_(std::move(stem)),
      stream_(std::move(stream)) {
  outlines_ = false;
}

void Launcher::print_body() {
  print_alignment_test();
  print_block(program_.kernel.body);
}

void Launcher::print_alignment_test() {
  std::vector<std::string> tests;
  for_each_launch(program_.kernel.body, [&](const Stmt& launch, const Path& path) {
    std::vector<std::string> faults;
    for (const auto& [array, needed] : alignments_in(launch)) {
      faults.push_back(fmt::format("reinterpret_cast<{}>({}) % {} != 0",
                                   printer_.dialect.library("uintptr_t", "stdint"), array->name,
                                   needed));
    }
    if (faults.empty()) return;
    // Another version of the kernel may take what this one cannot.
    std::vector<Expr> choices;
    for (const Enclosure& enclosure : path) {
      const Expr condition = checker::condition_inside(enclosure);
      if (is_invariant(condition) && !can_trap(condition)) choices.push_back(condition);
    }
    std::string test = fmt::format("{}", fmt::join(faults, " || "));
    if (!choices.empty()) {
      test = fmt::format("{} && ({})", printer_.expressions.print(all_of(choices)).at(Binding::And),
                         test);
    }
    if (std::ranges::count(tests, test) == 0) tests.push_back(test);
  });
  for (const std::string& test : tests)
    printer_.out.add("if ({}) return cudaErrorInvalidValue;", test);
}

void Launcher::print_statement(const Stmt& stmt) {
  if (team_of(stmt) == Team::Block) return print_launch(stmt);
  if (const auto* alloc = as<Alloc>(stmt); alloc && program_.scratch.contains(alloc->buffer))
    return print_scratch(stmt, alloc->buffer);
  if (const auto* assign = as<Assign>(stmt))
    return print_assign(stmt, {assign->buffer, assign->index, assign->value});
  StatementPrinter::print_statement(stmt);
}

void Launcher::print_check(const std::string& call) {
  const BlockScope scope(printer_);
  printer_.out.add("if (const cudaError_t {0} = {1}) return {0};", printer_.names.invent("error"),
                   call);
}

void Launcher::print_scratch(const Stmt& stmt, const Sym& local) {
  const Prelude& prelude = printer_.dialect.prelude();
  const std::string type = printer_.dialect.type(local->type);
  const std::string name = printer_.names.declare(local);
  const std::string owner = printer_.names.invent(name + "_scratch");
  std::vector<Expr> extents;
  for (const Expr& extent : local->shape) extents.push_back(simplify(extent));
  printer_.expressions.set_written_rank(local, 1);
  printer_.out.add("const {}<{}> {}({}, {});{}", scratch_type(printer_.dialect), type, owner,
                   print_size(printer_, extents), stream_, beside(stmt));
  printer_.out.add("if ({0}.{1} != cudaSuccess) return {0}.{1};", owner, prelude.spelling("error"));
  printer_.out.add("{0}* const {1} = static_cast<{0}*>({2}.{3});", type, name, owner,
                   prelude.spelling("memory"));
}

bool Launcher::open_axis(Axis& axis) {
  const For& loop = *axis.loop;
  const ExpressionPrinter& expressions = printer_.expressions;
  const Interval range = printer_.ranges.of(trip_count(loop));
  const std::int64_t most = axis.name == 'x' ? kMostBlocksInX : kMostBlocksInYAndZ;
  if (range.high <= most) {
    axis.blocks = expressions.print_signed(trip_count(loop)).text;
    if (range.low <= 0)
      printer_.out.add("if ({}) {{", expressions.print(loop.upper > loop.lower).text);
    return range.low <= 0;
  }
  const Code upper = expressions.print_signed(loop.upper);
  axis.first = printer_.names.invent(loop.counter->name + "_first");
  printer_.out.add("for ({0} {1} = {2}; {1} < {3}; {1} += {4}) {{",
                   printer_.dialect.type(Type::Index), axis.first,
                   expressions.print_signed(loop.lower).text, upper.at(Binding::Sum), most);
  axis.blocks =
      printer_.dialect
          .extreme(OpKind::Min, Type::Index, infix(upper, OpKind::Sub, {axis.first}, Type::Index),
                   printer_.dialect.integer(Type::I32, most))
          .text;
  return true;
}

std::vector<Variable> Launcher::print_preparations(const Stmt& outermost) {
  std::vector<Variable> objects;
  std::map<std::string, std::string> names;  // By the expression that makes each.
  walk({outermost}, [&](const Stmt& stmt) {
    const auto* call = as<Call>(stmt);
    if (call == nullptr || call->instruction->prepare.empty()) return;
    std::string& name = names[print_preparation(printer_, *call, "_")];
    if (name.empty()) {
      const std::string& type = call->instruction->prepared_type;
      name = printer_.dialect.prelude().new_function_name("lw_prepared");
      printer_.out.add("{} {};", type, name);
      print_check(print_preparation(printer_, *call, name));
      objects.push_back({name, fmt::format("const __grid_constant__ {} {}", type, name)});
    }
    printer_.prepared[call] = name;
  });
  return objects;
}

void Launcher::print_launch(const Stmt& outermost) {
  const Launch launch = launch_of(outermost);
  const BlockScope scope(printer_);
  const std::string kernel = printer_.dialect.prelude().new_function_name(stem_ + "_kernel");
  kernel_names_.push_back(kernel);

  std::vector<Axis> axes;
  int open_blocks = 0;
  for (const Stmt& loop : launch.grid) {
    axes.push_back({as<For>(loop), static_cast<char>('x' + launch.grid.size() - 1 - axes.size())});
    open_blocks += open_axis(axes.back()) ? 1 : 0;
  }
  // With an empty grid, an array that they describe may be null.
  const std::vector<Variable> objects = print_preparations(outermost);
  std::vector<std::string> extents;
  for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis) extents.push_back(axis->blocks);
  const std::int64_t shared_bytes = shared_layout(launch).bytes;
  if (shared_bytes > kDefaultSharedBytes) {
    print_check(
        fmt::format("cudaFuncSetAttribute({}, cudaFuncAttributeMaxDynamicSharedMemorySize, {})",
                    kernel, shared_bytes));
  }
  const std::vector<std::string> arguments = define_kernel(outermost, axes, objects);
  printer_.out.add("{}<<<dim3({}), {}, {}, {}>>>({});", kernel, fmt::join(extents, ", "),
                   block_threads(launch), shared_bytes, stream_, fmt::join(arguments, ", "));
  print_check("cudaGetLastError()");
  for (; open_blocks > 0; --open_blocks) printer_.out.add("}}");
}

std::vector<std::string> Launcher::define_kernel(const Stmt& outermost,
                                                 const std::vector<Axis>& axes,
                                                 const std::vector<Variable>& objects) {
  const Dialect& dialect = printer_.dialect;
  const checker::Context context = checker::Context(program_.kernel, solver_)
                                       .inside(locate(program_.kernel.body, outermost->id)->path);
  KernelPrinter block(printer_, excerpt_, context, outermost);
  std::string host = std::exchange(printer_.out.text, "");
  // Nothing on a device is computed by the C library.
  Folding folding = std::exchange(printer_.expressions.folding, {});
  std::vector<Variable> firsts;
  Lines counters;
  {
    const BlockScope scope(printer_);
    for (const Axis& axis : axes) printer_.declare_counter(*axis.loop);
    block.print_body();
    for (const auto& [loop, name, first, blocks] : axes) {
      const std::string& counter = printer_.names.of(loop->counter);
      if (!uses_variable(printer_.out.text, counter)) continue;
      const std::string type = dialect.type(printer_.counter_type(*loop));
      std::string value = fmt::format("blockIdx.{}", name);
      if (!first.empty() || constant(loop->lower) != 0) {
        const Code start =
            first.empty() ? printer_.expressions.print_signed(loop->lower) : Code{first};
        value = start.at(Binding::Sum) + " + " + dialect.cast(type, {value});
      }
      counters.add("const {} {} = {};", type, counter, value);
      if (!first.empty()) firsts.push_back({first, type + " " + first});
    }
  }
  printer_.expressions.folding = std::move(folding);
  const std::string body = counters.text + std::exchange(printer_.out.text, std::move(host));

  std::vector<Variable> visible = visible_to(outermost, block.synchronizes());
  visible.insert(visible.end(), firsts.begin(), firsts.end());
  visible.insert(visible.end(), objects.begin(), objects.end());
  std::vector<std::string> parameters;
  std::vector<std::string> arguments;
  for (const Variable& variable : visible) {
    if (!uses_variable(body, variable.name) || std::ranges::count(arguments, variable.name) > 0)
      continue;
    parameters.push_back(variable.declaration);
    arguments.push_back(variable.name);
  }
  dialect.prelude().define_function(
      fmt::format("static __global__ void __launch_bounds__({}) {}({}) {{\n{}}}",
                  block_threads(launch_of(outermost)), kernel_names_.back(),
                  fmt::join(parameters, ", "), body));
  return arguments;
}

std::vector<Variable> Launcher::visible_to(const Stmt& outermost, bool synchronizes) const {
  const std::vector<Sym> own = symbols_declared_in({outermost});
  const std::vector<Sym> written = written_buffers({outermost});
  std::vector<Sym> symbols = program_.kernel.parameters;
  for (const Sym& buffer : buffers_in(Block{outermost})) {
    if (buffer->role == Role::Local && std::ranges::count(own, buffer) == 0)
      symbols.push_back(buffer);
  }
  std::vector<Variable> visible;
  const auto add = [&](const std::string& type, const std::string& name) {
    visible.push_back({name, type + " " + name});
  };
  for (const Sym& symbol : symbols) {
    if (symbol->role == Role::Array && !mentions(Block{outermost}, symbol)) continue;
    std::string type = printer_.dialect.type(symbol->type);
    if (symbol->role == Role::Array || program_.scratch.contains(symbol)) {
      const bool is_written = std::ranges::count(written, symbol) > 0;
      // A compiler may move an access through a restricted pointer past a barrier.
      const bool is_restricted =
          std::ranges::count(printer_.in_place, symbol) == 0 && !(is_written && synchronizes);
      type = fmt::format("{}{}*{}", is_written ? "" : "const ", type,
                         is_restricted ? " __restrict__" : "");
    }
    add(type, printer_.names.of(symbol));
  }
  for (const auto& [index, name] : printer_.expressions.named)
    add(printer_.dialect.type(name.type), name.text);
  for (const Sym& counter : counters_)
    add(printer_.dialect.type(Type::Index), printer_.names.of(counter));
  return visible;
}

}  // namespace lw::backends::cuda
