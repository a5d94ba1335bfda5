#include <fmt/format.h>

#include <array>
#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "frontend/hardware_library.h"
#include "ir/traverse.h"
#include "support/files.h"
#include "tests/unit/frontend_source.h"

namespace lw::frontend::testing {
namespace {

using Strings = std::vector<std::string>;

class TemporaryFolder {
 public:
  TemporaryFolder() : path_(std::filesystem::temp_directory_path() / "loopwright-XXXXXX") {
    REQUIRE(mkdtemp(path_.data()) != nullptr);
  }
  ~TemporaryFolder() { std::filesystem::remove_all(path_); }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

ir::Target bundled(const std::string& name) {
  return read_hardware_library(LW_SOURCE_DIR "/hwlib/" + name, kIncludeFolder);
}

ir::Target library(const std::string& text) {
  const TemporaryFolder folder;
  write_atomically(folder.path() + "/library.h", "#include <loopwright/hardware.h>\n" + text);
  return read_hardware_library(folder.path(), kIncludeFolder);
}

/// The arguments of a `conformance::Domain` for the instruction.
std::string domain_of(const ir::Instruction& instruction, int lanes) {
  const std::string body = ir::to_string(instruction.body);
  if (instruction.preconditions.empty()) {
    if (holds(body, "<<") || holds(body, ">>")) return fmt::format("0, {}", 256 / lanes - 1);
    return fmt::format("-3, {}, {}", lanes + 3, holds(body, "[offsets["));
  }
  const std::int64_t most = *ir::constant(ir::children(instruction.preconditions.back())[1]);
  return fmt::format("1, {}, {}", most, holds(body, "[offsets["));
}

/// A statement that checks the instruction's printed form against its description.
std::string conformance_check(const ir::Instruction& instruction) {
  std::string parameters;
  std::string form = instruction.form;
  int lanes = 1;
  for (std::size_t i = 0; i < instruction.parameters.size(); ++i) {
    const ir::Symbol& parameter = *instruction.parameters[i];
    std::string argument = fmt::format("a{}", i);
    if (!instruction.returns || i + 1 < instruction.parameters.size()) {
      parameters += (i > 0 ? ", auto " : "auto ") + argument;
    }
    if (parameter.memory) {
      const ir::RegisterType& row = *parameter.memory->type_for(parameter.type);
      argument = fmt::format("conformance::held<{}>({})", row.spelling, argument);
      lanes = row.lanes;
    }
    const std::string hole = fmt::format("{{{}}}", i);
    for (std::size_t at = 0; (at = form.find(hole)) != std::string::npos;) {
      form.replace(at, hole.size(), argument);
    }
  }
  const std::string lead = fmt::format("(\"{0}\", described::{0}.meaning", instruction.name);
  const std::string real = fmt::format("[]({}) {{ return {}; }}", parameters, form);
  // An approximation is held to the bound that its helper's comment states.
  std::istringstream comment(instruction.helper);
  std::array<std::string, 5> words;
  for (std::string& word : words) comment >> word;
  if (words[3] == "within") {
    return fmt::format("ok &= conformance::approximates{}, std::{}, {}, 1021, {});\n", lead,
                       words[1], words[4], real);
  }
  return fmt::format("ok &= conformance::conforms{}, {{{}}}, {});\n", lead,
                     domain_of(instruction, lanes), real);
}

TEST_CASE("the bundled libraries are read into normal form") {
  CHECK(bundled("scalar").name == "scalar");
  const ir::Target avx2 = bundled("avx2");
  CHECK(avx2.includes == Strings{"<immintrin.h>"});
  CHECK(avx2.memory("ymm")->registers == 16);
  CHECK(avx2.memory("ymm")->type_for(ir::Type::F64)->spelling == "__m256d");
  for (const auto& instruction : avx2.instructions) {
    ir::verify(instruction->body, instruction->parameters);
  }

  const auto body = [&](const char* name) { return ir::to_string(avx2.instruction(name)->body); };
  CHECK(body("_mm256_fmadd_ps") == "for l in [0, 8)\n  r[l] = fma(a[l], b[l], c[l])\n");
  CHECK(body("_mm256_set1_pd") == "for l in [0, 4)\n  r[l] = x\n");
  CHECK(body("_mm256_setzero_ps") == "for l in [0, 8)\n  r[l] = 0.0f\n");
  CHECK(body("_mm256_add_epi32") == "for l in [0, 8)\n  r[l] = i32(u32(a[l]) + u32(b[l]))\n");
  CHECK(body("_mm256_maskload_ps") == "for l in [0, 8)\n  r[l] = l < count ? p[l] : 0.0f\n");
  CHECK(body("_mm256_maskstore_ps") == "for l in [0, count)\n  p[l] = a[l]\n");

  const ir::Instruction& load = *avx2.instruction("_mm256_maskload_ps");
  CHECK(load.returns);
  CHECK(load.parameters.at(0)->read_only);
  CHECK(load.parameters.at(1)->type == ir::Type::Index);
  CHECK(load.parameters.at(2)->memory == avx2.memory("ymm"));
  CHECK(load.preconditions.size() == 2);
  CHECK(avx2.instruction("_mm256_fmadd_ps")->form == "_mm256_fmadd_ps({0}, {1}, {2})");
  CHECK(avx2.instruction("_mm256_fmadd_ps")->features == Strings{"fma"});
}

#ifdef __x86_64__
TEST_CASE("each AVX2 instruction does what its description says") {
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) {
    WARN("skipped: this CPU lacks AVX2 or FMA");
    return;
  }
  const ir::Target avx2 = bundled("avx2");
  std::string program = R"(#include <immintrin.h>
    #include "tests/unit/frontend_conformance.h"
    namespace described {
    #include "hwlib/avx2/library.h"
#include "ir/target.h"
    }
  )";
  std::string checks;
  for (const auto& instruction : avx2.instructions) {
    if (!holds(program, instruction->helper)) program += instruction->helper + "\n";
    checks += conformance_check(*instruction);
  }
  const TemporaryFolder folder;
  write_atomically(folder.path() + "/check.cpp",
                   program + "int main() {\nbool ok = true;\n" + checks + "return !ok;\n}\n");
  std::string command = fmt::format(
      "cd '{0}' && c++ -std=c++20 -ffp-contract=off -Wno-ignored-attributes -I'{1}' "
      "-I'{1}/include' check.cpp -o check",
      folder.path(), LW_SOURCE_DIR);
  for (const std::string& flag : avx2.flags) command += " " + flag;
  CHECK(std::system((command + " && ./check").c_str()) == 0);
}
#endif

constexpr const char* kSmallLibrary = R"(
  constexpr lw::target small;
  constexpr lw::memory regs{.registers = 4};
  using pair = lw::row<regs, float, 2, "pair_t">;
)";

TEST_CASE("a scalar result becomes a parameter of rank 0") {
  const ir::Target target = library(std::string(kSmallLibrary) + R"(
    float add_lanes(pair a) { return a[0] + a[1]; }
    constexpr lw::instruction hadd{add_lanes};)");
  CHECK(ir::to_string(target.instruction("hadd")->body) == "result = a[0] + a[1]\n");
  CHECK(target.instruction("hadd")->parameters.back()->rank() == 0);
}

TEST_CASE("mistakes in a library are bad input") {
  const auto check = [](const std::string& text, const char* words) {
    const Diagnostic error = failure_of([&] { library(text); });
    INFO(render(error));
    CHECK(error.problem == Problem::BadInput);
    CHECK(holds(error.message, words));
    CHECK(error.where);
  };
  check("", "declares no 'lw::target'");
  const std::string start = kSmallLibrary;
  check(start + "constexpr lw::target other;", "only one 'lw::target'");
  check(start + "lw::memory more{1};", "must be constexpr");
  check(start + "constexpr lw::memory none;", "has no registers");
  check(start + "namespace again { constexpr lw::memory regs{1}; }", "declared twice");
  check(start + "using odd = lw::row<regs, void*, 2, \"p\">;", "a row needs");
  check(start + "using quad = lw::row<regs, float, 4, \"q\">;", "another kind of row");
  check(start + "void f() {} constexpr lw::instruction op{f, {.form = nullptr}};",
        "string literal");
  check(start + "void f() {} constexpr lw::instruction op{f, {.form = \"op({0})\"}};", "uses {0}");

  const auto check_meaning = [&](const char* function, const char* words) {
    check(start + function + " constexpr lw::instruction op{f};", words);
  };
  check_meaning("void f();", "needs a function with a body");
  check_meaning("void f() { while (true); }", "a 'while' loop");
  check_meaning("float f() {}", "does not end in 'return'");
  check_meaning("pair f(pair a) { return a; }", "anything but a new register");
  check_meaning("void f(pair a) { a[0] = 0; }", "changes its operand 'a'");
  check_meaning("void f(float a[][2]) {}", "a pointer to arrays");
  check_meaning("void f(float* p) { lw::shape(p, 2); }", "any annotation but");
  check_meaning("void f(unsigned n) { for (unsigned l = 0; l <= n; ++l); }", "may wrap around");
}

}  // namespace
}  // namespace lw::frontend::testing
