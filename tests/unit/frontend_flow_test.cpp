#include "tests/unit/frontend_source.h"

namespace lw::frontend::testing {
namespace {

Source kernel_of(const std::string& statements) {
  return {"#include <loopwright.h>\nvoid f(int n, int m, float* x, int* key) {" + statements + "}"};
}

TEST_CASE("moving pointers become subscripts") {
  CHECK(kernel_of(R"(
    for (int i = 0; i < m; ++i)
      for (int left = n; left > 0; --left) *x++ = *key++;)")
            .body() == R"(for i in [0, m)
  for left in [0, n)
    x[n * i + left] = f32(key[n * i + left])
)");
}

TEST_CASE("a counter goes on from loop to loop") {
  CHECK(kernel_of(R"(
    int i = 0;
    for (; i + 8 <= n; i += 8) x[i] = 1;
    while (i < n) x[i++] = 2;
    *key = i;)")
            .body() == R"(for i in [0, n / 8)
  x[8 * i] = 1.0f
for i in [8 * max(n / 8, 0), n)
  x[i] = 2.0f
key[0] = max(n, 8 * max(n / 8, 0))
)");
}

TEST_CASE("a counter does not take a parameter's name") {
  CHECK(kernel_of("while (n--) *x++ = 0;").body() == "for i in [0, n)\n  x[i] = 0.0f\n");
}

TEST_CASE("a variable with no closed form is stored, and a loop may still step it") {
  CHECK(kernel_of(R"(
    int k = 0;
    for (int i = 0; i < n; ++i) {
      if (key[i] == 0) continue;
      for (int j = 0; j < 4; ++j) x[k++] = 0;
    })")
            .body() == R"(i32 k
k = 0
for i in [0, n)
  if (!(key[i] == 0))
    for j in [0, 4)
      x[k + j] = 0.0f
    k = i32(k + 4)
)");
}

TEST_CASE("a deep nest of stepping loops is read quickly") {
  std::string loops;
  for (int depth = 0; depth < 22; ++depth) loops += "for (int i = 0; i < 2; ++i) ";
  CHECK(holds(kernel_of(loops + "*x++ = 0;").body(), "2097152 * i"));
}

TEST_CASE("control flow that is not read") {
  const auto [code, words] = GENERATE(table<std::string, std::string>({
      {"for (;;) {}", "a loop without a condition"},
      {"while (int k = n--) {}", "declares a variable"},
      {"while (n) {}", "tests no integer or pointer that moves"},
      {"while (*key) ++key;", "does not compare 'key' with an integer bound"},
      {"for (float t = 0; t < 1; ++t) {}", "tests no integer or pointer that moves"},
      {"for (int i = 0; i < n; i += key[i]) {}", "tests no integer or pointer that moves"},
      {"for (int i = 0; i < 2.5; ++i) {}", "does not compare 'i' with an integer bound"},
      {"for (int i = 0; i * i < n; ++i) {}", "does not compare 'i' with an integer bound"},
      {"for (int i = 1; i < n; i *= 2) {}", "does not step 'i' by the same amount"},
      {"for (int i = 0; i < 9; i += 1.5) {}", "does not step 'i' by the same amount"},
      {"for (int i = 0; i < n; ++i) if (*key) ++i;", "tests no integer or pointer that moves"},
      {"for (int i = 0; i < n; i += n / m) {}", "does not step 'i' by the same amount"},
      {"for (int i = 0; i < n; --i) {}", "steps 'i' away from its bound"},
      {"for (unsigned i = 9; i >= 0; --i) {}", "the counter 'i' may wrap around"},
      {"for (int i = -1; i < 9U; ++i) {}", "may change its value when it is compared"},
      {"for (unsigned i = 0; i != 9; i += 2) {}", "may miss its bound"},
      {"for (int i = 0; i != -1; ++i) if (*key) break;", "may miss its bound"},
      {"unsigned i = n - 1U; do {} while (i-- < 1U * n);", "whose counter wraps around"},
      {"for (int i = 0; i < *key; ++i) key[i] = 0;", "writes 'key', which its bounds read"},
      {"for (int i = 0; m && i < *key; ++i) {}", "loaded only if it has not ended"},
      {"int i = 0; do { if (m) break; } while (++i < *key);", "loaded only if it has not ended"},
      {"n -= 1; lw::assume(n > 0);", "an annotation on 'n', which has been changed"},
      {"if (n < 1) return; lw::assume(n > 0);", "an annotation inside"},
      {"for (int i = 0; i < --*key; ++i) {}", "whose condition stores"},
      {"for (int i = 0; i < n && m--; ++i) {}", "may skip"},
      {"*x = n ? m++ : 0;", "may skip"},
      {"x[n] = n++;", "changes a variable and also uses it"},
      {"key[key[0]++] = key[0];", "the order of its stores"},
      {"*x = key[0] << key[1]++;", "the order of its stores"},
      {"float t[2]; *key = x < t;", "pointers into different arrays"},
      {"float t[2], *p = t; if (*key) p = x; *p = 0;", "does not always point into the same"},
      {"float* p = 0; if (*key) p = x; *p = 0;", "does not always point into the same"},
      {"float* p; *p = 0;", "not known to have been set"},
      {"float t, *p = &t; p[n] = 0;", "arithmetic on the address of 't'"},
      {"switch (n) { case 0: if (m) { case 1: *x = 0; } }", "inside another statement"},
      {"switch (n) { case 0: int t; case 1: t = 0; }", "jumps past a declaration"},
      {"if (n) { return; again: *x = 0; }", "a label"},
  }));
  INFO(code);
  const Diagnostic refusal = failure_of([&source = code] { kernel_of(source).read(); });
  INFO(render(refusal));
  CHECK(refusal.problem == Problem::Unsupported);
  CHECK(holds(refusal.message, words));
}

}  // namespace
}  // namespace lw::frontend::testing
