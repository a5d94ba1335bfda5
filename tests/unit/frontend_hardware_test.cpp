#include <cstdlib>
#include <filesystem>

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
  check_meaning("void f() { while (true); }", "a loop whose condition tests no integer");
  check_meaning("float f() {}", "does not end in 'return'");
  check_meaning("pair f(pair a) { return a; }", "anything but a new register");
  check_meaning("void f(pair a) { a[0] = 0; }", "changes its operand 'a'");
  check_meaning("void f(float a[][2]) {}", "a pointer to arrays");
  check_meaning("void f(float* p) { lw::shape(p, 2); }", "any annotation but");
  check_meaning("void f(unsigned n) { for (unsigned l = 0; l <= n; ++l); }", "may wrap around");
}

}  // namespace
}  // namespace lw::frontend::testing
