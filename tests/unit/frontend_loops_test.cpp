// Each loop is run as C++, and must count as its IR does wherever its obligations hold.
#include <cstdint>

#include "ir/traverse.h"
#include "tests/unit/frontend_source.h"

namespace lw::frontend::testing {
namespace {

using Counts = std::vector<std::int64_t>;
constexpr std::size_t kLongestRun = 600;

ir::Wide evaluate(const ir::Expr& expr, const std::function<ir::Wide(const ir::Sym&)>& value_of) {
  if (const auto* scalar = expr.as<ir::Var>()) return value_of(scalar->symbol);
  if (const auto* number = expr.as<ir::Int>()) {
    if (expr.type() == ir::Type::U64) return static_cast<std::uint64_t>(number->value);
    return number->value;
  }
  std::vector<ir::Wide> x;
  for (const ir::Expr& operand : ir::children(expr)) x.push_back(evaluate(operand, value_of));
  const auto exact = [&]() -> ir::Wide {
    using enum ir::OpKind;
    switch (expr.as<ir::Op>()->kind) {
      case Cast:
      case Narrow: return x[0];
      case Neg: return -x[0];
      case Add: return x[0] + x[1];
      case Sub: return x[0] - x[1];
      case Mul: return x[0] * x[1];
      case Div: return x[0] / x[1];
      case Rem: return x[0] % x[1];
      case Lt: return x[0] < x[1];
      case Le: return x[0] <= x[1];
      case Gt: return x[0] > x[1];
      case Ge: return x[0] >= x[1];
      case Eq: return x[0] == x[1];
      case And: return x[0] != 0 && x[1] != 0;
      default: throw std::logic_error("cannot evaluate " + ir::to_string(expr));
    }
  }();
  if (expr.type() == ir::Type::Index || ir::as_op(expr, ir::OpKind::Narrow)) return exact;
  const ir::Wide low = ir::lowest(expr.type());
  const ir::Wide size = ir::highest(expr.type()) - low + 1;
  return low + ((exact - low) % size + size) % size;
}

/// The values that the body sees, or nothing if an obligation fails.
std::optional<Counts> run(const ir::Kernel& kernel, int a, int b) {
  ir::Wide counter = 0;
  const auto value = [&](const ir::Expr& expr) {
    return evaluate(expr, [&](const ir::Sym& symbol) -> ir::Wide {
      return symbol->role == ir::Role::Counter ? counter : symbol->name == "a" ? a : b;
    });
  };
  for (const ir::Obligation& obligation : kernel.obligations) {
    if (value(obligation.condition) == 0) return {};
  }
  const ir::For& loop = *ir::as<ir::For>(kernel.body.at(0));
  Counts counts;
  for (counter = value(loop.lower); counter < value(loop.upper) && counts.size() < kLongestRun;
       ++counter) {
    counts.push_back(static_cast<std::int64_t>(value(ir::as<ir::Assign>(loop.body[0])->value)));
  }
  return counts;
}

void check_loop(const std::string& head, Counts (*native)(int, int)) {
  const ir::Kernel kernel =
      Source{"void f(int a, int b, long* out) { for (" + head + ") *out = long(i); }"}.read();
  const int edges[] = {-129, -128, -127, -3, -1, 0, 1, 2, 6, 7, 126, 127, 128, 252, 254, 255, 256};
  int nonempty = 0;
  for (const int a : edges) {
    for (const int b : edges) {
      const std::optional<Counts> counts = run(kernel, a, b);
      if (!counts) continue;
      INFO("for (" << head << ") with a = " << a << ", b = " << b);
      REQUIRE(*counts == native(a, b));
      nonempty += counts->empty() ? 0 : 1;
    }
  }
  INFO(head);
  CHECK(nonempty > 10);
}

#pragma GCC diagnostic ignored "-Wsign-compare"
#define CHECK_LOOP(head)                       \
  check_loop(#head, [](int a, int b) {         \
    Counts counts;                             \
    for (head) {                               \
      if (counts.size() == kLongestRun) break; \
      counts.push_back(static_cast<long>(i));  \
    }                                          \
    return counts;                             \
  })

TEST_CASE("loops count as they do in C") {
  // clang-format off
  CHECK_LOOP(int i = a; i < b; ++i);
  CHECK_LOOP(int i = a; b >= i; i += 3);
  CHECK_LOOP(int i = a; i > b; i = i - 2);
  CHECK_LOOP(int i = a; i >= b; i--);
  CHECK_LOOP(int i = a; i + 4 <= b; i -= -4);
  CHECK_LOOP(int i = a; i < unsigned(b); ++i);
  CHECK_LOOP(int i = a; i >= 1UL * b; --i);
  CHECK_LOOP(int i = a; (signed char)i < b; i += 2U);
  CHECK_LOOP(unsigned i = a; i <= b; ++i);
  CHECK_LOOP(unsigned i = a; i - 1 < b; i += 5);
  CHECK_LOOP(unsigned i = a; i != b; ++i);
  CHECK_LOOP(unsigned i = a; int(i) >= b; --i);
  CHECK_LOOP(unsigned long i = a; i > b; i -= 3);
  CHECK_LOOP(unsigned long i = a; i + 2 < b; ++i);
  // NOLINTBEGIN(bugprone-too-small-loop-variable): counters that may wrap are the subject
  CHECK_LOOP(unsigned char i = a; i < b; ++i);
  CHECK_LOOP(unsigned char i = a; i != b; i -= 2);
  CHECK_LOOP(signed char i = a; i <= b; i += 4);
  CHECK_LOOP(signed char i = a; i >= b; --i);
  // NOLINTEND(bugprone-too-small-loop-variable)
  // clang-format on
}

TEST_CASE("ordinary loops leave no obligation") {
  const std::string loop = GENERATE(
      "for (int i = 0; i <= n; i += 8);", "for (int i = 0; i != n; ++i);",
      "for (int i = 0; i < long(n) * n; ++i);", "for (unsigned long i = size; i > 0; --i);",
      "for (unsigned long i = 0; i < size; ++i) for (unsigned long j = 0; j <= i; ++j);",
      "for (unsigned char i = 0; i < 250; i += 10);", "for (int i = 0; i < size; ++i);");
  INFO(loop);
  CHECK(Source{"void f(int n, unsigned long size) {" + loop + "}"}.read().obligations.empty());
}

TEST_CASE("an obligation is on its own loop") {
  const ir::Kernel kernel =
      Source{
          "void f(unsigned n) { for (int t = 0; t < 2; ++t) for (unsigned i = 0; i <= n; ++i); }"}
          .read();
  REQUIRE(kernel.obligations.size() == 1);
  CHECK(kernel.obligations[0].before == 2);
  CHECK(kernel.obligations[0].otherwise == "the counter 'i' may wrap around");
}

}  // namespace
}  // namespace lw::frontend::testing
