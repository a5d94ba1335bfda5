#include "backends/tokens.h"
#include "tests/unit/backends_printing.h"

namespace lw::backends::testing {

TEST_CASE("an unchanged kernel keeps every byte") {
  const std::string text = "void   f(int n,float*y){ /* odd */\n for(int i=0;i<n;i++) y[i]=1 ;}";
  CHECK(Subject(text).print() == text);
}

TEST_CASE("only the changed statements are replaced, and each comment stays once") {
  Subject subject(R"(void f(int n, float* y) {
    for (int i = 0; i < n; ++i)   y[i] = 0;  // first
    // above
    for (int j = 0; j < n; ++j) y[j] += 2;  // beside
    y[0]  =  1;
}
)");
  CHECK(subject.touch(1).print() == R"(#include <cstddef>

void f(int n, float* y) {
    for (int i = 0; i < n; ++i)   y[i] = 0;  // first
    // above
    // loopwright: begin, generated for test
    //   flags:    -ffp-contract=off
    for (std::ptrdiff_t j = 0; j < n; ++j) {
        y[j] += 2.0f;  // beside
    }
    // loopwright: end
    y[0]  =  1;
}
)");
}

TEST_CASE("a byte-order mark, CRLF and tabs are kept") {
  Subject subject(
      "\xEF\xBB\xBFvoid f(int n, float* x, float* y) {\r\n\tfor (int i = 0; i < n; ++i)\r\n"
      "\t\ty[i] = x[i];\r\n}\r\n");
  const std::string text = subject.touch().print();
  CHECK(text.starts_with("\xEF\xBB\xBF#include"));
  CHECK(count(text, "\n") == count(text, "\r\n"));
  CHECK(count(text, "\t\tfor (std::ptrdiff_t i") == 1);
  CHECK(count(text, "\t\tfor (int i = 0; i < n; ++i)\r\n\t\t\ty[i] = x[i];\r\n\t}") == 1);
}

TEST_CASE("a region that shares its line gets lines of its own") {
  const std::string text =
      Subject("void f(int n, int* y) { for (int i = 0; i < n; ++i) y[i] = 0; }").touch().print();
  CHECK(count(text, "{\n  // loopwright: begin") == 1);
  CHECK(text.ends_with("// loopwright: end\n}"));
}

TEST_CASE("a label does not set the indentation") {
  Subject subject("void f(int n, int* y) {\nall:\n    for (int i = 0; i < n; ++i) y[i] = 0;\n}\n");
  CHECK(count(subject.touch().print(), "\n    // all:\n    for (") == 1);
}

TEST_CASE("counters declared on top go with their only loops") {
  const std::string text = Subject(R"(void f(int n, int* y) {
  int i;
  for (i = 0; i < n; i++) y[i] = 0;
})",
                                   "/nowhere/kernel.c")
                               .touch()
                               .print();
  CHECK_HAS(text, "for (ptrdiff_t i = 0;");
  CHECK(!has(text, "int i;"));
}

TEST_CASE("a counter that another loop reuses is not shadowed") {
  Subject subject(R"(void f(int n, int* y) {
  int i;
  for (i = 0; i < n; i++) y[i] = 0;
  for (i = 0; i < n; i++) y[i] += 1;
})");
  const std::string text = subject.touch().print();
  CHECK_HAS(text, "y[i2] = 0; } // loopwright: end for (i = 0;");
}

TEST_CASE("the region grows to the last use of a name that it declares") {
  Subject subject(R"(float f(int n, float* y) {
  for (int i = 0; i < n; ++i) y[i] = 0;
  float last = y[0];
  for (int i = 0; i < n; ++i) y[i] += 1;
  return last;
})");
  CHECK_HAS(subject.touch(0).touch(1).print(), "return last; // loopwright: end");
}

TEST_CASE("a name that only the old code used is marked as used") {
  Subject subject(R"(void f(int n, float* y) {
  const int step = 2;
  y[0] = 0;
  for (int i = 0; i < n; ++i) y[step * i] = 1;
})");
  CHECK_HAS(subject.touch().print(), "(void)step;");
}

TEST_CASE("an inserted statement joins the next one") {
  Subject subject("void f(int n, int* y) {\n  for (int i = 0; i < n; ++i) y[i] = 0;\n}\n");
  Block& body = subject.kernel().body;
  body.insert(body.begin(),
              subject.make(Assign{subject.parameter("y"), {0}, integer(Type::I32, 7)}));
  CHECK_HAS(subject.print(), "y[0] = 7; for (std::ptrdiff_t i");
}

TEST_CASE("kernels of one file share includes and helpers") {
  Subject subject(R"(void f(int n, int* x, int* y) {
  for (int i = 0; i < n; ++i) y[i] = x[i];
}
void g(int n, int* x, int* y) {
  copy: for (int i = 0; i < n; ++i) x[i] = y[i];
})");
  std::swap(subject.kernels[0], subject.kernels[1]);
  const std::string text = subject.touch(0, 0).touch(0, 1).print();
  CHECK(count(text, "loopwright: begin") == 2);
  CHECK(count(text, "#include <cstddef>") == 1);
  CHECK(count(text, "bool lw_apart") == 1);
  CHECK_HAS(text, "/* copy: */ for (int i");
}

TEST_CASE("new names capture nothing") {
  Subject subject(
      "#define WIDE 1\nint total;\nvoid f(int n, int* y) {\n for (int i = 0; i < n; ++i) y[i] = "
      "0;\n}");
  Stmt nest = subject.loop();
  for (const char* name : {"i", "n", "WIDE", "total", "class", "2 d"})
    nest = subject.make(For{make_counter(name), 0, 2, {nest}});
  subject.loop() = nest;
  const std::string text = subject.print();
  for (const char* name : {"i", "i2", "n2", "WIDE2", "total2", "class2", "v2_d"})
    CHECK_HAS(text, std::string("std::ptrdiff_t ") + name + " = 0");
}

TEST_CASE("a comment ends where a compiler ends it") {
  CHECK(words_in("// a \\ \r\nhidden\r\nseen // b\ralso") == Words{"also", "seen"});
}

TEST_CASE("an opaque statement in the region is refused") {
  Subject subject("void f(int n, int* y) {\n  for (int i = 0; i < n; ++i) y[i] = 0;\n}\n");
  subject.loop() = with_body(subject.loop(), {with_node(subject.loop(), Opaque{"a call"})});
  CHECK_HAS(subject.refusal().message, "include this statement");
}

}  // namespace lw::backends::testing
