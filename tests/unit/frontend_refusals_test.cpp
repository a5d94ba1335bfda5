#include "tests/unit/frontend_source.h"

namespace lw::frontend::testing {
namespace {

void check_unsupported(const Source& source, const std::string& words) {
  INFO(source.text);
  const Diagnostic refusal = failure_of([&] { source.read(); });
  INFO(render(refusal));
  CHECK(refusal.problem == Problem::Unsupported);
  CHECK(holds(refusal.message, words));
  CHECK(static_cast<bool>(refusal.where) == source.flags.empty());
}

struct Refusal {
  const char* code;
  const char* words;
};

constexpr Refusal kStatements[] = {
    {"goto end; end:;", "a 'goto'"},
    {"here: *x = 0;", "a label on anything but"},
    {"[[clang::nomerge]] hook();", "an attribute on a statement"},
    {"try {} catch (...) {}", "a 'try' block"},
    {"throw 1;", "a 'throw'"},
    {"asm(\"\");", "inline assembly"},
    {"delete x;", "a 'delete'"},
    {"n ? *x = 0 : *x = 1;", "used as a statement"},
    {"(void)*x;", "stores nothing"},
    {"*x = ({ 1; });", "a statement inside an expression"},
    {"*x = n ?: 1;", "without a middle operand"},
    {"*(n ? x : x + 1) = 0;", "chooses between pointers"},
    {"*x = \"ab\"[n];", "a string"},
    {"*x = sqrt(*x);", "a call to 'sqrt'"},
    {"*x = std::max(n, 1);", "a call to 'std::max'"},
    {"*x = __builtin_constant_p(n);", "a call to '__builtin_constant_p'"},
    {"hook();", "a call through a pointer"},
    {"*x = *x * 2.0L;", "a value of type 'long double'"},
    {"*(volatile float*)x = 1;", "a value of type 'volatile float'"},
    {"float* volatile p = x;", "the volatile pointer 'p'"},
    {"float* p = new float;", "a 'new'"},
    {"float* p = x + *key;", "declared outside loops at a loaded offset"},
    {"const float& r = 1.0f;", "a reference to a temporary"},
    {"float t = t + 1;", "'t' in its own initialiser"},
    {"float t[*key];", "the array 't', whose size is not"},
    {"volatile float t;", "the type 'volatile float'"},
    {"static int calls = 0;", "the static variable 'calls'"},
    {"__attribute__((cleanup(release))) int t = 0;", "an attribute on 't'"},
    {"struct Local {};", "a local class"},
    {"if (n) lw::assume(n > 0);", "an annotation inside"},
    {"lw::assume(*key > 0);", "an annotation that depends on 'key'"},
    {"lw::shape(x + 1, n);", "anything but a pointer parameter"},
    {"lw::shape(x);", "a shape without extents"},
    {"lw::shape(x, 1.5);", "a size that is not an integer"},
    {"lw::shape(x, n); lw::shape(x, 4);", "a second shape for 'x'"},
    {"lw::shape(grid, n, 5);", "differs from its type"},
    {"lw::range(key, 0, 1.5);", "a floating-point bound on integers"},
    {"\n/* */ #if 0\n#endif\n", "across a preprocessor branch"},
    {"for (int i = 0; i < n; ++i) {\n#define A\n}", "across this preprocessor directive"},
    {"_Pragma(\"vendor magic\") *x = 0;", "this pragma"},
    {"*x = 0 END", "shares a macro"},
};

constexpr Refusal kFunctions[] = {
    {"#include <assert.h>\nvoid f(int* p) { *p = 1; assert(*p); }", "an 'assert'"},
    {"template <class T> void f(T) {}", "a template without its arguments"},
    {"consteval void f() {}", "a consteval function"},
    {"void f() try {} catch (...) {}", "a 'try' block"},
    {"#define BODY {}\nvoid f() BODY", "braces come from a macro"},
    {"int* f(int* p) { return p; }", "returns 'int *'"},
    {"int f() {}", "does not end in 'return'"},
    {"void f(volatile int* p) {}", "the type 'volatile int *'"},
    {"typedef int __attribute__((may_alias)) Word; void f(Word* w) {}", "the type 'Word *'"},
    {"constexpr int g() { return __builtin_is_constant_evaluated(); } int f() { return g(); }",
     "a call to '__builtin_is_constant_evaluated'"},
    {"#pragma STDC FP_CONTRACT ON\nvoid f() {}", "whose arithmetic a pragma"},
    {"#pragma clang fp reassociate(on)\nvoid f() {}", "whose arithmetic a pragma"},
    {"#pragma GCC optimize(\"fast-math\")\nvoid f() {}", "whose arithmetic a pragma"},
    {"__attribute__((optimize(\"wrapv\"))) void f() {}", "or an attribute changes"},
};

TEST_CASE("statements that are not read") {
  const std::string before = R"(#include <loopwright.h>
    #define END ;
    void (*hook)();
    void release(int*);
    extern "C" double sqrt(double v) { return v; }
    namespace std { int max(int a, int) { return a; } }
    void f(int n, float* x, int* key, float grid[][4]) { )";
  for (const auto& [code, words] : kStatements) check_unsupported({before + code + " }"}, words);
}

TEST_CASE("functions that are not read") {
  for (const auto& [code, words] : kFunctions) check_unsupported({code}, words);
  check_unsupported({"float exp(float); void f(float* x) { *x = exp(*x); }", "kernel.c"}, "'exp'");
  check_unsupported({"void f(int n, int a[n++]) {}", "kernel.c"}, "inside an expression");
  check_unsupported({"void f(int n, int a[][n]) { **a = sizeof *a; }", "kernel.c"}, "'sizeof'");
  check_unsupported({"void f(int* a) { *a = (int[]){1}[0]; }", "kernel.c"}, "a compound literal");
}

TEST_CASE("deep nesting is refused, not followed") {
  std::string sum = "void f(float* x) { *x = *x";
  std::string branches = "void f(int n) { ";
  for (int i = 0; i < 5000; ++i) {
    sum += " + 1";
    branches += "if (n) ";
  }
  check_unsupported({sum + "; }"}, "nest more than");
  check_unsupported({branches + "; }"}, "nest more than");
}

TEST_CASE("flags that change arithmetic") {
  for (const auto& [flag, words] : {Refusal{"-fwrapv", "signed overflow defined"},
                                    {"-fno-strict-overflow", "signed overflow defined"},
                                    {"-ffast-math", "inexact floating point"},
                                    {"-fno-signed-zeros", "inexact floating point"},
                                    {"-frounding-math", "rounding modes"},
                                    {"-ffp-eval-method=double", "excess"},
                                    {"-fsingle-precision-constant", "single-precision"},
                                    {"-m32", "compiled"}}) {
    check_unsupported({"void f() {}", "kernel.cpp", {flag}}, words);
  }
}

TEST_CASE("compile errors are one diagnostic") {
  const Diagnostic error = failure_of([] { Source{"void f() {\n  a = 1;\n  b = 2;\n}"}.read(); });
  CHECK(error.problem == Problem::BadInput);
  CHECK(error.where.line() == 2);
  CHECK(error.where.text() == "a");
  CHECK(error.notes.at(0).where.line() == 3);
}

TEST_CASE("other bad input") {
  for (const auto& [source, words] : std::vector<std::pair<Source, std::string>>{
           {{"void f() {}", "kernel.cpp", {"-fno-such-thing"}}, "bad compiler flags"},
           {{"void f() {}", "kernel.cpp", {"-std=c++99"}}, "bad compiler flags"},
           {{"void f() {}", "kernel.cpp", {"-march=abacus"}}, "bad compiler flags"},
           {{"void f() {}", "kernel.cpp", {"other.cpp"}}, "bad compiler flags"},
           {{"#include \"missing.h\""}, "missing.h"},
           {{"void f() {\n  // loopwright: begin\n  while (1);\n}"}, "Loopwright generated"},
           {{"#include <loopwright.h>\nvoid f(int* a) { lw::disjoint(a, a); }"}, "from itself"}}) {
    const Diagnostic error = failure_of([&bad = source] { bad.read(); });
    INFO(render(error));
    CHECK(error.problem == Problem::BadInput);
    CHECK(holds(error.message, words));
  }
}

}  // namespace
}  // namespace lw::frontend::testing
