#include "ir/kernel_source.h"
#include "ir/traverse.h"
#include "tests/unit/frontend_source.h"

namespace lw::frontend::testing {
namespace {

TEST_CASE("annotations give shapes and facts") {
  const std::string code = R"(#include <loopwright.h>
    void f(int m, int n, const unsigned char* __restrict a, float* b, float c[][4]) {
      LW_SHAPE(a, m, n + 2);
      LW_ASSUME(n % 8 == 0);
      LW_RANGE(a, 1, n);
      LW_DISJOINT(a, b, c);
      for (int i = 0; i < m; ++i) b[i] = a[i * n];
      LW_SHAPE(c, m, 4);
    })";
  const ir::Kernel kernel = Source{code, GENERATE("kernel.c", "kernel.cpp")}.read();
  CHECK(ir::to_string(kernel.body) == "for i in [0, m)\n  b[i] = f32(a[0][i * n])\n");
  const ir::Symbol& a = *kernel.parameters[2];
  CHECK(ir::to_string(a.shape.at(1)) == "n + 2");
  CHECK((a.is_restrict && a.read_only && a.written_rank == 1));
  CHECK_FALSE(kernel.parameters[3]->read_only);
  CHECK_FALSE(kernel.parameters[3]->shape.at(0));
  CHECK(kernel.parameters[4]->written_rank == 2);
  CHECK(ir::to_string(kernel.parameters[4]->shape.at(0)) == "m");
  CHECK(ir::to_string(kernel.declared.at(0).condition) == "n % 8 == 0");
  CHECK(ir::to_string(kernel.ranges.at(0).low) == "1");
  CHECK(ir::to_string(kernel.ranges.at(0).high) == "u8(min(max(n, 0), 255))");
  CHECK(kernel.disjoint.size() == 3);
}

TEST_CASE("every conversion is explicit") {
  const std::string code = R"(void f(short* s, float* x, long n) {
    s[0] += s[1];
    s[0]++;
    s[0] <<= n;
    x[0] *= 0.1;
    x[1] = 16777217;
    x[2] = -0.0f;
    s[1] = (unsigned char)300 + (int)-2.9;
    x[3] = n && !x[0] ? 1 : x[1];
  })";
  CHECK(Source{code, GENERATE("kernel.c", "kernel.cpp")}.body() ==
        R"(s[0] = i16(i32(s[0]) + i32(s[1]))
s[0] = i16(i32(s[0]) + 1)
s[0] = i16(i32(s[0]) << n)
x[0] = f32(f64(x[0]) * 0.1)
x[1] = 16777216.0f
x[2] = -0.0f
s[1] = 42
x[3] = n != 0 && !(x[0] != 0.0f) ? 1.0f : x[1]
)");
}

TEST_CASE("constants are evaluated") {
  CHECK(Source{R"(
    #define TWICE(x) (2 * (x))
    enum { kRows = 3 };
    constexpr int square(int x) { return x * x; }
    constexpr float kWeights[] = {0.5f, 0.25f};
    struct Limits { static constexpr int most = 1 << 10; };
    void f(float* y) {
      static const float scale = 3;
      constexpr int cells = square(kRows);
      y[TWICE(cells) + sizeof(double)] = kWeights[1] * scale;
      y[Limits::most] = __builtin_inff();
    })"}
            .body() == "y[26] = 0.25f * 3.0f\ny[1024] = inf\n");
}

TEST_CASE("the standard library's functions become operations") {
  CHECK(Source{R"(
    #include <algorithm>
    #include <cmath>
    #include <limits>
    void f(int n, float* x, double* d) {
      x[0] = std::max(std::min(x[1], 1.0f), -INFINITY);
      d[0] = std::sqrt(n) + sqrtf(x[0]) + std::abs(n);
      d[1] = std::fma(x[0], d[0], 1);
      x[1] = std::exp(std::log(std::tanh(std::fabs(x[0]))));
      x[2] = std::numeric_limits<float>::infinity();
    })"}
            .body() == R"(x[0] = max(min(x[1], 1.0f), -inf)
d[0] = sqrt(f64(n)) + f64(sqrt(x[0])) + f64(abs(n))
d[1] = fma(f64(x[0]), d[0], 1.0)
x[1] = exp(log(tanh(abs(x[0]))))
x[2] = inf
)");
  CHECK(Source{"#include <math.h>\nvoid f(float* x) { *x = sqrt(*x); }", "kernel.c"}.body() ==
        "x[0] = f32(sqrt(f64(x[0])))\n");
}

TEST_CASE("unchanging pointers, references and integers are folded") {
  CHECK(Source{R"(void f(int n, const int* key, const float* a, float* y) {
    const int half = n / 2;
    for (int i = 0; i < half; ++i) {
      const float* row = a + i * n;
      const float* next = &row[1];
      float& out = y[i];
      int j = key[i];
      out = *next + *(row - 1 + 3) + a[j];
    }
  })"}
            .body() == R"(for i in [0, n / 2)
  i32 j
  j = key[i]
  y[i] = a[i * n + 1] + a[i * n + 2] + a[j]
)");
}

TEST_CASE("a pointer keeps the offset that was loaded when it was set") {
  CHECK(Source{R"(void f(int n, int* key, float* y) {
    for (int i = 0; i < n; ++i) {
      float* row = y + key[0];
      key[0] = 0;
      row[i] = 1;
    }
  })"}
            .body() == R"(for i in [0, n)
  i64 row_offset
  row_offset = key[0]
  key[0] = 0
  y[row_offset + i] = 1.0f
)");
}

TEST_CASE("a pointer into a row must stay in it") {
  const ir::Kernel kernel =
      Source{"void f(int n, float a[][4]) { float* p = a[0]; p[3] = a[1][n]; p[n] = 0; }"}.read();
  REQUIRE(kernel.obligations.size() == 1);
  CHECK(kernel.obligations[0].before == kernel.body.at(1)->id);
}

TEST_CASE("C's rows may vary in length") {
  const ir::Kernel kernel =
      Source{"void f(int n, int m, double a[restrict n][m]) { a[1][2] = 0; }", "kernel.c"}.read();
  CHECK(kernel.parameters[2]->is_restrict);
  CHECK_FALSE(kernel.parameters[2]->shape.at(0));
  CHECK(ir::to_string(kernel.parameters[2]->shape.at(1)) == "m");
}

TEST_CASE("locals, branches, blocks and results") {
  const ir::Kernel kernel = Source{R"(float f(int n, const float* x) {
    float t[2][3] = {{x[0], 0, 0}}, sum{};
    int i;
    rows: for (i = 0; i < n; i++) {
      if (i > 1) { float sum = x[i]; t[1][1] = sum; } else { { sum -= 1; } }
    }
    (void)n;
    return sum;
  })"}
                                .read();
  CHECK(kernel.result == ir::Type::F32);
  CHECK(ir::to_string(kernel.body) == R"(f32 t[2][3]
t[0][0] = x[0]
for t_1 in [1, 3)
  t[0][t_1] = 0.0f
for t_0 in [1, 2)
  for t_1 in [0, 3)
    t[t_0][t_1] = 0.0f
f32 sum
sum = 0.0f
rows: for i in [0, n)
  if (i > 1)
    f32 sum
    sum = x[i]
    t[1][1] = sum
  else
    sum -= 1.0f
return sum
)");
  ir::StmtId expected = 0;
  ir::walk(kernel.body, [&](const ir::Stmt& stmt) { CHECK(stmt->id == ++expected); });
}

TEST_CASE("locals that double at each step stop being folded") {
  std::string code = "int f(int v0) {";
  for (int i = 1; i <= 60; ++i) {
    const std::string last = "v" + std::to_string(i - 1);
    code += "int v" + std::to_string(i) + " = " + last + " ^ " + last + ";";
  }
  CHECK(Source{code + "return v60; }"}.body().size() < 10000);
}

TEST_CASE("types keep their spelling where that is valid everywhere") {
  const ir::Kernel kernel = Source{R"(namespace dsp { using sample = short; }
    void f(const dsp::sample* x, char c) { using real = float; real r = c; auto s = x[0]; })"}
                                .read();
  CHECK(kernel.parameters[0]->spelling == "dsp::sample");
  CHECK(kernel.parameters[1]->spelling == "char");
  CHECK(ir::as<ir::Alloc>(kernel.body[0])->buffer->spelling == "float");
  CHECK(ir::as<ir::Alloc>(kernel.body[2])->buffer->spelling == "short");
}

TEST_CASE("flags are honoured") {
  const auto read_with = [](const char* flag) {
    return Source{"void f(char c) {}", "kernel.cpp", {flag, "-Wall", "-Wextra", "-Werror"}}.read();
  };
  CHECK(read_with("-funsigned-char").parameters[0]->type == ir::Type::U8);
  CHECK(read_with("-fsigned-char").parameters[0]->type == ir::Type::I8);
  CHECK(read_with("-O0").strict_aliasing);
  CHECK_FALSE(read_with("-fno-strict-aliasing").strict_aliasing);
}

TEST_CASE("functions are found by name") {
  const Source source{R"(
    namespace a { inline namespace v1 { void f() { for (int i = 0; i < 2; ++i); } } }
    namespace { void g() { while (true); } }
    namespace b { static void f() {} }
    extern "C" { void h() {} })"};
  const TranslationUnit unit(std::make_shared<SourceFile>(SourceFile{"k.h", source.text}), {});
  CHECK(unit.kernel_names() == std::vector<std::string>{"a::f", "g"});
  CHECK(unit.read("::a::f").name == "a::f");
  CHECK(unit.read("h").source->is_linkable);
  CHECK_FALSE(unit.read("b::f").source->is_linkable);

  const Diagnostic ambiguous = failure_of([&] { unit.read("f"); });
  CHECK(ambiguous.problem == Problem::BadInput);
  CHECK(ambiguous.notes.size() == 2);
  const Diagnostic unknown = failure_of([&] { unit.read("e"); });
  CHECK(unknown.problem == Problem::BadInput);
  CHECK(unknown.help == "it defines 'a::f', 'g', 'b::f', 'h'");
}

}  // namespace
}  // namespace lw::frontend::testing
