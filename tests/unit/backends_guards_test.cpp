#include "tests/unit/backends_printing.h"

namespace lw::backends::testing {
namespace {

std::string printed(const std::string& parameters, const std::string& body) {
  return Subject("#include <loopwright.h>\n#include <cstddef>\nvoid f(" + parameters + ") {\n" +
                 body + "\n}\n")
      .touch()
      .print();
}

}  // namespace

TEST_CASE("a kernel of ints and restrict pointers needs no guard") {
  const std::string text =
      printed("int m, int n, const float* __restrict a, float* __restrict b", R"(
  for (int i = 0; i < m; ++i)
    for (int j = 0; j < n - 1; ++j) b[i * n + j] = a[i * n + j + 1];)");
  CHECK(!has(text, "else"));
  CHECK_HAS(text, "j < std::ptrdiff_t{n} - 1");
  CHECK_HAS(text, "b[i * n + j] = a[i * n + j + 1];");
}

TEST_CASE("only pairs with a written array are tested for overlap") {
  const std::string text = printed("int n, const float* a, const float* b, float* y",
                                   "  for (int i = 0; i < n; ++i) y[i] = a[i] + b[i + 2];");
  CHECK_HAS(text,
            "if ((y == a || lw_apart(y_span, a_span)) && (y == b || lw_apart(y_span, b_span)))");
  CHECK_HAS(text, "lw_elements(b, sizeof(float), 2, std::ptrdiff_t{n} + 2)");
  CHECK_HAS(text, "} else { for (int i = 0; i < n; ++i) y[i] = a[i] + b[i + 2]; }");
}

TEST_CASE("the span of a large shape cannot overflow") {
  CHECK_HAS(printed("int n, const float* x, float* y", R"(
  lw::shape(x, n, n, n);
  for (int i = 0; i < n; ++i) y[i] = x[i];)"),
            "0, lw_product(lw_product(n, n), n))");
}

TEST_CASE("an array that loaded values index needs a shape") {
  const std::string loop = "for (int i = 0; i < n; ++i) y[i] = x[at[i]];";
  const std::string parameters = "int n, const int* at, const float* x, float* y";
  Subject subject("void f(" + parameters + ") {" + loop + "}");
  CHECK_HAS(subject.touch().refusal().help, "lw::shape");
  CHECK_HAS(printed(parameters, "lw::shape(x, 64);\n" + loop),
            "lw_elements(x, sizeof(float), 0, 64)");
}

TEST_CASE("wide parameters are limited first, and no more than needed") {
  const std::string loop = "for (std::size_t i = 0; i < n; ++i) y[i] = x[i] + unused;";
  CHECK_HAS(printed("std::size_t n, long unused, const long* x, long* y", loop),
            "if (n <= (1ULL << 62) && (y == x || lw_apart(");
  CHECK(!has(printed("std::size_t n, long unused, const long* __restrict x, long* y",
                     "lw::assume(n <= 1000);\n" + loop),
             "else"));
}

TEST_CASE("a product of parameters is limited") {
  Subject subject("void f(long n, int* y) {\n  for (long i = 0; i < n; ++i) y[i] = 0;\n}\n");
  For loop = *as<For>(subject.loop());
  loop.upper = subject.index("n") * subject.index("n");
  subject.loop() = with_node(subject.loop(), loop);
  CHECK_HAS(subject.print(), "n >= -(1LL << 31) && n <= (1LL << 31)");
}

TEST_CASE("a guarded fact is tested unless it is declared") {
  const std::string nest = R"(
  for (int i = 0; i < m; ++i)
    for (int j = 0; j < n; ++j) c[i * ld + j] = 0;)";
  CHECK_HAS(printed("int m, int n, int ld, int* c", nest), "} else {");
  const std::string text = printed("int m, int n, int ld, int* c", "lw::assume(ld >= n);" + nest);
  CHECK(!has(text, "else"));
  CHECK_HAS(text, "#ifdef LW_CHECK_FACTS assert(ld >= n); #endif");
}

TEST_CASE("a guard that could divide by zero is refused") {
  Subject subject("void f(int n, int* y) {\n  for (int i = 0; i < n; ++i) y[i] = 0;\n}\n");
  subject.kernel().guarded.push_back({eq(Expr(8) % subject.index("n"), 0), subject.kernel().where});
  CHECK_HAS(subject.touch().refusal().message, "may be undefined");
}

}  // namespace lw::backends::testing
