#include "backends/cuda/entries.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "backends/banner.h"
#include "backends/cuda/kernel_printer.h"
#include "backends/cuda/launcher.h"
#include "backends/cuda/signature.h"
#include "backends/cuda/transfers.h"
#include "backends/dispatch.h"
#include "backends/premises.h"
#include "backends/uses.h"
#include "ir/access.h"
#include "ir/traverse.h"
#include "support/diagnostic.h"

namespace lw::backends::cuda {
namespace {

using namespace ir;

/// What kernels and their launches take from CUDA.
constexpr std::string_view kCudaNames = R"(
  threadIdx blockIdx dim3 atomicAdd atomicAnd atomicOr atomicXor atomicMin atomicMax cudaError_t
  cudaStream_t cudaSuccess cudaGetLastError cudaErrorInvalidValue)";

/// A function at file scope, which takes those of the program's parameters that it uses.
struct Helper {
  std::string name;
  std::vector<Sym> parameters;
};

std::string call_of(const Helper& helper, const std::function<std::string(const Sym&)>& argument,
                    const std::string& last = "") {
  std::vector<std::string> arguments;
  std::ranges::transform(helper.parameters, std::back_inserter(arguments), argument);
  if (!last.empty()) arguments.push_back(last);
  return fmt::format("{}({})", helper.name, fmt::join(arguments, ", "));
}

/// The guards of the program. They also bound the indices of the code that copies its arrays.
Guards guards_of(const Program& program, Region region, const std::vector<Footprint>& footprints,
                 checker::Solver& solver) {
  region.before = program.original;
  region.after = program.kernel.body;
  Block copies;
  for (const Footprint& footprint : footprints) {
    copies = concat(concat(copies, footprint.accessed), footprint.written.value_or(Block()));
    if (footprint.has_shape) copies.push_back(make_stmt(0, {}, Alloc{footprint.array}));
  }
  Guards guards = find_guards(program.kernel, region, concat(region.after, copies), solver);
  const std::vector<Span>& spans = guards.overlaps.spans;
  for (const Span& span : spans) {
    if (!reads_memory(span.first) && std::ranges::none_of(span.end, reads_memory)) continue;
    throw Failure({.problem = Problem::Unsupported,
                   .message = fmt::format(
                       "the extent of '{}' is in memory, which the device entry cannot read",
                       span.array->name),
                   .where = region.where().first_line(),
                   .help = "pass sizes by value"});
  }
  // Storing a result in place would change which elements are stored next.
  std::vector<Sym> kept_apart = deciding_arrays(copies);
  // Nothing proves that a store waits for an asynchronous copy from another array.
  walk(region.after, [&](const Stmt& stmt) {
    if (const auto* call = as<Call>(stmt); call && call->instruction->queueing == Queueing::Issues)
      std::ranges::copy(buffers_in(Block{stmt}), std::back_inserter(kept_apart));
  });
  std::erase_if(guards.overlaps.in_place, [&](const auto& pair) {
    return std::ranges::count(kept_apart, spans[pair.first].array) > 0 ||
           std::ranges::count(kept_apart, spans[pair.second].array) > 0;
  });
  return guards;
}

class EntryPrinter {
 public:
  EntryPrinter(const Alternative& alternative, const Excerpt& excerpt, checker::Solver& solver,
               Prelude& prelude)
      : source_(alternative.kernel->after),
        target_(*alternative.version->target),
        region_(alternative.region),
        excerpt_(excerpt),
        solver_(solver),
        prelude_(prelude),
        signature_(read_signature(source_)),
        program_(lower(*alternative.kernel, region_, solver)),
        footprints_(find_footprints(program_, solver)),
        guards_(guards_of(program_, region_, footprints_, solver)),
        printer_(program_.kernel, region_, prelude),
        user_(source_, region_, prelude) {
    printer_.dialect.use_cuda();
    printer_.names.reserve(words_in(kCudaNames));
    stream_ = printer_.names.invent("stream");
    for (const Sym& parameter : program_.kernel.parameters) {
      if (parameter->access) printer_.names.stand_in_for(parameter);
    }
  }

  void define_helpers() {
    prelude_.include("<cuda_runtime.h>");
    for (const std::string& header : target_.includes) prelude_.include(header);
    define_guard();
    Launcher(printer_, excerpt_, program_, solver_, stem(), stream_).print_body();
    printer_.out.add("return cudaSuccess;");
    launch_ = define("Queues the work on a stream. The arrays are on the device.", "cudaError_t",
                     "launch", stream_);
    // What only the host entry needs comes after the kernels.
    prelude_.finish_version("");
    define_host_run();
  }

  std::string function_body(std::string probe) {
    print_premises(user_, region_);
    print_fact_checks(user_, region_);
    const Sym& result = program_.result;
    const std::string call = call_of(on_gpu_, [&](const Sym& parameter) {
      return parameter == result ? "&" + result->name : from_user(parameter);
    });
    Lines& out = user_.out;
    if (!result && probe.empty()) {
      out.add("if (!{}) {{", call);
    } else {
      const std::string declaration =
          result ? fmt::format("{} {}{{}}; ", printer_.dialect.type(result->type), result->name)
                 : "";
      out.add("if ({}{}) {{", declaration, call);
      if (!probe.empty()) out.add("{}{}", probe, probe.ends_with(';') ? "" : ";");
      if (result) {
        const Code value{result->name, result->type};
        const Code exact = is_half(value.type) ? printer_.dialect.convert(Type::F32, value) : value;
        out.add("return {};", user_.dialect.convert(value.type, exact).text);
      }
      out.add("}} else {{");
    }
    out.add("{}", kFallbackMark);
    out.add("}}");
    return out.text;
  }

  std::string functions_beside() {
    const auto argument = [&](const Sym& parameter) { return from_user(parameter); };
    Lines body;
    if (guard_) body.add("if (!{}) return cudaErrorInvalidValue;", call_of(*guard_, argument));
    body.add("return {};", call_of(launch_, argument, stream_));
    std::vector<std::string> parameters;
    for (const std::string& declaration : signature_.parameters) {
      const bool is_used = std::ranges::any_of(source_.parameters, [&](const Sym& parameter) {
        const std::vector<Token> tokens = scan_code(declaration);
        // A name in brackets is another parameter's.
        const auto end = std::ranges::find(tokens, "[", &Token::text);
        return uses_variable(body.text, parameter->name) &&
               std::ranges::count(tokens.begin(), end, parameter->name, &Token::text) > 0;
      });
      parameters.push_back(is_used ? declaration : "[[maybe_unused]] " + declaration);
    }
    if (const Sym& result = program_.result)
      parameters.push_back(user_.dialect.type(result->type) + "* " + result->name);
    parameters.push_back("cudaStream_t " + stream_);
    return fmt::format(
        "// Queues the work of {0} on a stream, for arrays that are on the device.\n"
        "{1}cudaError_t {0}_device({2}) {{\n{3}}}\n\n"
        "// Whether this thread's last call of {0} ran on a GPU.\n"
        "{1}bool {0}_used_gpu() {{ return {4}; }}\n",
        signature_.name, signature_.specifiers, fmt::join(parameters, ", "), body.text, used_gpu_);
  }

  const Guards& guards() const { return guards_; }

 private:
  std::string stem() const { return "lw_" + signature_.name; }

  /// Functions of one name in several namespaces have their helpers in one.
  std::string new_name(const std::string& role) const {
    const std::string numbered = prelude_.new_function_name(stem() + "_" + role);
    return numbered == stem() + "_" + role + "1" ? prelude_.spelling(stem() + "_" + role)
                                                 : numbered;
  }

  /// Makes a function of what has been printed.
  Helper define(std::string_view comment, std::string_view result, const std::string& role,
                const std::string& stream = "") {
    const std::string body = std::exchange(printer_.out.text, "");
    Helper helper{new_name(role)};
    std::vector<std::string> declarations;
    for (const Sym& parameter : program_.kernel.parameters) {
      if (!uses_variable(body, printer_.names.of(parameter))) continue;
      helper.parameters.push_back(parameter);
      declarations.push_back(as_variable(printer_, program_, parameter).declaration);
    }
    if (!stream.empty())
      declarations.push_back("cudaStream_t " + (uses_variable(body, stream) ? stream : ""));
    prelude_.define_function(fmt::format("// {}\nstatic {} {}({}) {{\n{}}}", comment, result,
                                         helper.name, fmt::join(declarations, ", "), body));
    return helper;
  }

  void define_guard() {
    const BlockScope scope(printer_);
    const std::string test = print_guards(printer_, guards_);
    if (test.empty()) return;
    printer_.out.add("return {};", test);
    guard_ = define("Whether the scheduled code is right for these arguments.", "bool", "applies");
  }

  void define_host_run() {
    used_gpu_ = new_name("used_gpu");
    prelude_.define_function(fmt::format("{} thread_local bool {} = false;",
                                         source_.source->is_in_header ? "inline" : "static",
                                         used_gpu_));
    Lines& out = printer_.out;
    out.add("{} = false;", used_gpu_);
    if (guard_) {
      out.add("if (!{}) return false;",
              call_of(*guard_, [&](const Sym& each) { return printer_.names.of(each); }));
    }
    const BlockScope scope(printer_);
    const Transfers transfers(printer_, excerpt_, footprints_);
    std::vector<std::string> steps = {gpu_test(printer_.dialect, target_.gpu->capability)};
    steps.insert(steps.end(), transfers.uploads().begin(), transfers.uploads().end());
    const auto on_device = [&](const Sym& parameter) {
      return transfers.on_device(printer_.names.of(parameter));
    };
    steps.push_back(call_of(launch_, on_device, "nullptr") + " == cudaSuccess");
    steps.emplace_back("cudaStreamSynchronize(nullptr) == cudaSuccess");
    steps.insert(steps.end(), transfers.downloads().begin(), transfers.downloads().end());
    out.add("{} = {};", used_gpu_, fmt::join(steps, " && "));
    out.add("if (!{}) {{", used_gpu_);
    out.add("cudaGetLastError();  // The failure is no concern of the caller's.");
    out.add("return false;");
    out.add("}}");
    transfers.print_stores();
    out.add("return true;");
    on_gpu_ = define("Does the work on a GPU, or else changes nothing and gives false.", "bool",
                     "on_gpu");
  }

  /// The argument for a helper, whose types are those of device code.
  std::string from_user(const Sym& parameter) const {
    const Dialect& dialect = printer_.dialect;
    if (parameter->access) {
      const Code value{parameter->access->text, parameter->type};
      if (!is_half(value.type)) return value.text;
      return dialect.cast(dialect.type(value.type), {dialect.cast("float", value)});
    }
    const auto found = std::ranges::find_if(source_.parameters, [&](const Sym& each) {
      return each->name == parameter->name && !(each->access && each->access->is_stand_in);
    });
    const Symbol& written = found != source_.parameters.end() ? **found : *parameter;
    const std::string type = dialect.type(written.type);
    if (written.role == Role::Parameter) {
      const bool may_be_enumeration = is_integer(written.type) && !written.spelling.empty() &&
                                      !has_built_in_spelling(written) &&
                                      !written.spelling.ends_with("size_t");
      if (is_half(written.type)) return dialect.cast(type, {dialect.cast("float", {written.name})});
      return may_be_enumeration ? dialect.cast(type, {written.name}) : written.name;
    }
    const std::string pointer = (written.written_rank == 0 ? "&" : "") + written.name;
    const bool has_the_type = is_float(written.type) || parameter == program_.result
                                  ? !is_half(written.type)
                                  : written.spelling == type || "std::" + written.spelling == type;
    if (has_the_type && written.written_rank <= 1) return pointer;
    const std::string declaration = as_variable(printer_, program_, parameter).declaration;
    return fmt::format("reinterpret_cast<{}>({})", declaration.substr(0, declaration.rfind(' ')),
                       pointer);
  }

  const Kernel& source_;
  const Target& target_;
  const Region& region_;
  const Excerpt& excerpt_;
  checker::Solver& solver_;
  Prelude& prelude_;
  Signature signature_;
  Program program_;
  std::vector<Footprint> footprints_;
  Guards guards_;
  Printer printer_;  ///< For file scope.
  Printer user_;     ///< For the function's own body.
  std::string stream_;
  std::string used_gpu_;
  std::optional<Helper> guard_;
  Helper launch_;
  Helper on_gpu_;
};

}  // namespace

Entries print_entries(const Change& change, const Excerpt& excerpt, const Formatter& formatter,
                      checker::Solver& solver, const PrintOptions& options, Prelude& prelude) {
  const Alternative& alternative = change.front();
  const Kernel& kernel = alternative.kernel->after;
  const Target& target = *alternative.version->target;
  if (change.size() > 1 || alternative.version->is_one_of_several || !target.gpu) {
    fail(Problem::Unsupported, "code for a GPU needs a GPU as its only target",
         alternative.region.where().first_line());
  }
  prelude.start(*kernel.source);
  prelude.start_version("", "");
  EntryPrinter printer(alternative, excerpt, solver, prelude);
  printer.define_helpers();
  const std::string code = prelude.finish_version(printer.function_body(options.fast_path_probe));
  return {banner({&kernel}, guarded_facts(printer.guards()), {target.label()},
                 nvcc_flags(target, false), formatter.width()),
          formatter.statements(prelude.localized(code)),
          formatter.definitions(prelude.localized(printer.functions_beside()))};
}

std::vector<std::string> nvcc_flags(const Target& target, bool has_threads) {
  std::vector<std::string> flags = target.flags;
  flags.insert(flags.end(), {"-fmad=false", "-Xcompiler=-ffp-contract=off"});
  if (has_threads) flags.emplace_back("-Xcompiler=-fopenmp");
  return flags;
}

}  // namespace lw::backends::cuda
