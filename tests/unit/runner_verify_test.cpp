#include <regex>

#include "runner/verify.h"
#include "tests/unit/catch.h"
#include "tests/unit/runner_kernels.h"

namespace lw::runner::testing {
namespace {

using ir::Type;

std::string fast(std::string_view body) { return std::string(kFastPathProbe) + std::string(body); }

void check_fails(const Subject& subject, const std::string& pattern) {
  const std::string message = failure_of([&] { verify(subject); });
  INFO(message);
  CHECK(std::regex_search(message, std::regex(pattern)));
}

void check_caught(std::string_view body, const std::string& pattern,
                  const KernelPair& kernel = squares()) {
  check_fails(squares_subject(kernel, fast(body)), pattern);
}

KernelPair allowing(KernelPair kernel, ir::OptIn opt_in) {
  kernel.after.allowed = {opt_in};
  return kernel;
}

Subject subject_of(const ir::Kernel& kernel, const std::string& path, const std::string& original,
                   const std::string& scheduled) {
  ir::Kernel after = kernel;
  after.body.front() = ir::with_comments(after.body.front(), {.beside = "// scheduled"});
  return {.original = std::make_shared<SourceFile>(SourceFile{path, original}),
          .scheduled = scheduled,
          .kernels = {{kernel, after}}};
}

constexpr std::string_view kFused =
    "for (int i = 0; i < n; ++i) y[i] = __builtin_fmaf(x[i], x[i], y[i]);";

TEST_CASE("verify accepts an equal function, threads included") {
  Subject subject =
      squares_subject(squares(), fast("\n#pragma omp parallel for\n" + std::string(kSquaresLoop)));
  subject.output_flags = {"-fopenmp"};
  const Verified report = verify(subject).at(0);
  CHECK(report.inputs > 100);
  CHECK(report.fast_path == report.inputs);
  CHECK(report.branches_reached == report.branches);
  CHECK(report.elements.exact > 1000);
  CHECK(report.elements.bounded == 0);
}

TEST_CASE("verify finds a tail that is one short, just past a large tile") {
  check_caught("for (int i = 0; i < (n == 1001 ? 1000 : n); ++i) y[i] += x[i] * x[i];",
               R"(different result \[mismatch\][^]*n = 1001[^]*y\[1000\] is \S+, and \S+ in the)",
               squares(1000));
}

TEST_CASE("verify finds stray accesses, even those that sanitizers do not see") {
  const std::string loop(kSquaresLoop);
  SECTION("a write past the end") {
    check_caught(loop + "if (n == 9) y[n] = 0;", R"(n = 9[^]*at y\[9\]; .* y\[0\] to y\[8\])");
  }
  SECTION("a write to an input") {
    check_caught(loop + "if (n > 0) *(volatile float*)x = x[0];", "only reads 'x'");
  }
  const auto unseen = [&](const std::string& statement) {
    return loop + "[&]() __attribute__((no_sanitize(\"address\"))) { if (n > 0) " + statement +
           "}();";
  };
  SECTION("an unseen write before the start") {
    check_caught(unseen("y[-1] = 0;"), R"(writes outside[^]*at y\[-1\])");
  }
  SECTION("an unseen read before the start") {
    check_caught(unseen("{ volatile float v = x[-2]; }"), R"(at x\[-2\])");
  }
}

TEST_CASE("verify finds changes in rounding and in special values") {
  SECTION("fusing") { check_caught(kFused, "different result"); }
  SECTION("a padded lane that turns infinity into NaN") {
    check_caught("for (int i = 0; i < n; ++i) y[i] += x[i] * x[i] + 0 * x[i];", "is -?nan, and inf",
                 allowing(squares(), ir::OptIn::Contract));
  }
}

TEST_CASE("verify allows the rounding that an opt-in permits, and no more") {
  const KernelPair kernel = allowing(squares(), ir::OptIn::Contract);
  const Tally elements = verify(squares_subject(kernel, fast(kFused))).at(0).elements;
  CHECK(elements.exact > 1000);
  CHECK(elements.bounded > 500);
  CHECK(elements.unjudged == 0);
  CHECK(elements.worst_share > 0);

  // Exact on small whole numbers, but it loses ten bits of anything else.
  check_caught("for (int i = 0; i < n; ++i) y[i] += (x[i] * x[i] + 1024) - 1024;",
               "higher-precision run", kernel);
}

TEST_CASE("verify does not pass results that no bound can judge") {
  const ir::Sym n = scalar("n");
  const ir::Sym y = array("y");
  const ir::Kernel kernel{.name = "f",
                          .parameters = {n, y},
                          .body = {loop(index(n), [&](const ir::Expr& i) {
                            const ir::Expr third = ir::load(y, {i}) * ir::real(Type::F32, 0.3F);
                            const ir::Expr cancelled = ir::op(ir::OpKind::Sub, {third, third});
                            return stmt(ir::Assign{y, {i}, ir::real(Type::F32, 1) / cancelled});
                          })}};
  const auto text = [](const std::string& start, const std::string& value) {
    return "void f(int n, float* y) {" + start + "for (int i = 0; i < n; ++i) y[i] = " + value +
           ";}";
  };
  Subject subject =
      subject_of(kernel, "f.cpp", text("", "1 / (y[i] * 0.3f - y[i] * 0.3f)"), text(fast(""), "7"));
  subject.kernels[0] = allowing(subject.kernels[0], ir::OptIn::Reassociate);
  check_fails(subject, "cannot judge 'f'");
}

TEST_CASE("verify fails if the fast path never does any work") {
  check_fails(squares_subject(squares(), "if (n <= 0) {" + fast("}") + std::string(kSquaresLoop)),
              "fast path of 'f' never ran");
}

TEST_CASE("verify overlaps arrays only where they may overlap") {
  const std::string backwards = "for (int i = n - 1; i >= 0; --i) y[i] += x[i] * x[i];";
  CHECK(verify(squares_subject(squares(), fast(backwards))).at(0).overlapping == 0);
  check_caught(backwards, "'[xy]' overlapping '[xy]'", squares(8, false));
}

TEST_CASE("verify compares a returned sum, from a static C function beside main") {
  const ir::Sym n = scalar("n", Type::U32);
  const ir::Sym x = array("x");
  const ir::Sym sum = ir::make_symbol({.name = "sum", .role = ir::Role::Local, .type = Type::F32});
  const ir::Kernel kernel{
      .name = "total",
      .parameters = {n, x},
      .result = Type::F32,
      .body = {stmt(ir::Alloc{sum}), stmt(ir::Assign{sum, {}, ir::real(Type::F32, -0.0)}),
               loop(index(n),
                    [&](const ir::Expr& i) {
                      return stmt(ir::Assign{sum, {}, ir::load(sum, {}) + ir::load(x, {i})});
                    }),
               stmt(ir::Return{ir::load(sum, {})})}};
  const auto text = [](const std::string& body) {
    return "static float total(unsigned n, const float* x) { float class = -0.0f;" + body +
           " return class; } int elsewhere(void); int main(void) { return elsewhere(); }";
  };
  const std::string forwards = "for (unsigned i = 0; i < n; ++i) class += x[i];";
  Subject subject = subject_of(kernel, "total.c", text(forwards),
                               text(fast("for (unsigned i = n; i-- > 0;) class += x[i];")));
  SECTION("in another order") { check_fails(subject, "the returned value is"); }
  SECTION("in another order, when that is allowed") {
    subject.kernels[0].after.allowed = {ir::OptIn::Reassociate};
    CHECK(verify(subject).at(0).elements.bounded > 0);
  }
  SECTION("with an added +0") {
    subject.scheduled = text(fast(forwards + "if (n > 4) class += 0.0f;"));
    check_fails(subject, "is 0, and -0 in the original");
  }
}

TEST_CASE("verify needs a range for indirect subscripts") {
  const ir::Sym n = scalar("n");
  const ir::Sym key = array("key", Type::I32);
  const ir::Sym count = array("count", Type::I32);
  const ir::Kernel kernel{
      .name = "stats::tally",
      .parameters = {n, key, count},
      .body = {loop(index(n), [&](auto i) {
        const ir::Expr bin = ir::cast(Type::Index, ir::load(key, {i}));
        return stmt(ir::Assign{count, {bin}, ir::load(count, {bin}) + ir::integer(Type::I32, 1)});
      })}};
  const auto text = [](const std::string& start) {
    return "namespace stats { inline void tally(int n, const int* key, int* count) {" + start +
           "for (int i = 0; i < n; ++i) count[key[i]] += 1; } }";
  };
  Subject subject = subject_of(kernel, "tally.cpp", text(""), text(fast("")));
  check_fails(subject, R"(comes from 'key', which has no range \[unsupported\])");

  subject.kernels[0].after.ranges = {{key, ir::integer(Type::I32, 0), ir::integer(Type::I32, 99)}};
  CHECK(verify(subject).at(0).inputs > 100);
}

TEST_CASE("verify skips inputs on which the original is undefined, but not all of them") {
  Subject subject = squares_subject(squares(), fast(kSquaresLoop));
  const auto trapping_if = [](const std::string& condition) {
    return std::make_shared<SourceFile>(
        SourceFile{"f.cpp", "void f(int n, const float* x, float* y) { if (" + condition +
                                ") y[n] = 0;" + std::string(kSquaresLoop) + "}"});
  };
  subject.original = trapping_if("n == 5");
  CHECK(verify(subject).at(0).skipped == 4);

  subject.kernels[0].after.declared = {{index(subject.kernels[0].after.parameters[0]) < 3, {}}};
  subject.original = trapping_if("n > 0");
  check_fails(subject, "cannot invent inputs for 'f': only 0 of");
}

}  // namespace
}  // namespace lw::runner::testing
