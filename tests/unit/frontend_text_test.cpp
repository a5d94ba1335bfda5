// Comments, source ranges, and the text around a kernel.
#include <algorithm>

#include "ir/kernel_source.h"
#include "ir/traverse.h"
#include "tests/unit/frontend_source.h"

namespace lw::frontend::testing {
namespace {

using Strings = std::vector<std::string>;

/// A line for each statement: the comments before, beside and after it, parted by bars.
std::string comments_of(const ir::Kernel& kernel) {
  std::string text;
  ir::walk(kernel.body, [&](const ir::Stmt& stmt) {
    const ir::Comments& comments = stmt->origin.comments;
    for (const std::string& comment : comments.before) text += comment;
    text += "|" + comments.beside + "|";
    for (const std::string& comment : comments.after) text += comment;
    text += "\n";
  });
  return text;
}

/// The text with an @ at the preamble.
std::string with_preamble(std::string text) {
  std::erase(text, '@');
  return text.insert(Source{text}.read().source->preamble, "@");
}

TEST_CASE("each comment is kept once") {
  CHECK(comments_of(Source{R"(// outside
    void f(int n, float* x) {
      // a
      for (int i = 0; /*b*/ i < n; ++i) {  // c
        const int j = i + 1;  // d
        x[j] = /*e*/ 1;  // f
        if (i) /*g*/ x[0] = 2;
        else  // h
          x[1] = 3;
        // i
      }
      for (int i = 0; i < n; ++i) { /*j*/ }
      // k
    })"}
                        .read()) == R"(// a/*b*/|// c|
// d/*e*/|// f|
||// i
/*g*/||
// h||
/*j*/||// k
)");
}

TEST_CASE("top-level statements have their text and names") {
  const ir::Kernel kernel = Source{R"(
    #define EACH(i, n) for (int i = 0; i < (n); ++i)
    #define AT(i) x[i]
    void f(int n, float* x) {
      using real = float;
      const int half = n / 2;
      real t = 0, u;
      outer: EACH(i, half) t += AT(i) /* c */ ;  // d
      ;
    })"}
                                .read();
  const std::vector<ir::SourceStatement>& statements = kernel.source->statements;
  REQUIRE(statements.size() == 5);
  CHECK(statements[1].ids.empty());
  CHECK(statements[2].where.text() == "real t = 0, u;");
  CHECK(statements[2].ids == std::vector<ir::StmtId>{1, 2, 3});
  CHECK(statements[2].declares == Strings{"t", "u"});
  CHECK(statements[2].mentions == Strings{"real"});
  CHECK(statements[3].where.text() == "outer: EACH(i, half) t += AT(i) /* c */ ;");
  CHECK(statements[3].mentions == Strings{"x", "real", "half", "t"});  // A macro may name a type.
  CHECK(std::ranges::count(kernel.source->macros, "EACH") == 1);
}

TEST_CASE("a byte order mark and CRLF leave offsets right") {
  const ir::Kernel kernel =
      Source{
          "\xEF\xBB\xBF// Sets.\r\nvoid f(int* x) {\r\n  /* a\r\n  b */\r\n  *x = 1;  // "
          "c\r\n}\r\n"}
          .read();
  CHECK(kernel.source->preamble == 3);
  CHECK(kernel.body[0]->origin.where.text() == "*x = 1;");
  CHECK(comments_of(kernel) == "/* a\n  b */|// c|\n");
}

TEST_CASE("the preamble is at file scope and compiled whenever the function is") {
  const std::string text =
      GENERATE("#include <stddef.h>  /* a\n b */\n@\nint g;\nvoid f() {}\n#include <limits.h>\n",
               "#ifndef G\n#define G\n#include <stddef.h>\n@void f() {}\n#endif\n",
               "#include <stddef.h>\n#if 1\n#include <limits.h>\n#endif\n\n@// Why.\nvoid f() {}\n",
               "#if 0\n#include <stddef.h>\n#else\n@void f() {}\n#endif\n",
               "// File.\n\n@/* Why. */\nnamespace a {\nint g;\nvoid f() {}\n}\n",
               "#pragma once\n@#pragma omp declare simd\n[[gnu::hot]]\nvoid f() {}\n",
               "int g;\n@#ifdef __cplusplus\nextern \"C\" {\n#endif\nvoid f() {}\n}\n",
               "int g;\n@#if 0\nstatic\n#endif\nvoid f() {}\n", "int g;\n@int h; void f() {}");
  CHECK(with_preamble(text) == text);
}

TEST_CASE("only includes and macros that hold at the function are listed") {
  const ir::Kernel kernel = Source{R"(#include <stddef.h>
    #if 1
    #include <limits.h>
    #endif
    #include "loopwright.h"
    #define GONE
    #undef GONE
    void f() {}
    #define LATER
  )"}
                                .read();
  CHECK(kernel.source->includes == Strings{"<stddef.h>", "\"loopwright.h\""});
  CHECK(std::ranges::count(kernel.source->macros, "INT_MAX") == 1);
  CHECK(std::ranges::count(kernel.source->macros, "GONE") == 0);
  CHECK(std::ranges::count(kernel.source->macros, "LATER") == 0);
}

}  // namespace
}  // namespace lw::frontend::testing
