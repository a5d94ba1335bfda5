#include <cmath>

#include "tests/unit/backends_printing.h"

namespace lw::backends::testing {
namespace {

constexpr const char* kCopy = R"(void f(int n, const float* __restrict x, float* __restrict y) {
  for (int i = 0; i < n; ++i) y[i] = x[i];
}
)";

/// The copy loop, with its body built by hand.
struct Copy : Subject {
  explicit Copy(const std::string& path = "/nowhere/kernel.cpp") : Subject(kCopy, path) {}

  void set_body(Block body) { loop() = with_body(loop(), std::move(body)); }

  /// Copies `x[i]` to `y[i]` by way of a buffer.
  Block through(const Sym& buffer) {
    const std::vector<Expr> first(buffer->rank(), 0);
    return {make(Alloc{buffer}), make(Assign{buffer, first, load(x, {i})}),
            make(Assign{y, {i}, load(buffer, first)})};
  }

  void edit_loop(const std::function<void(For&)>& edit) {
    For node = *as<For>(loop());
    edit(node);
    loop() = with_node(loop(), node);
  }

  Sym x = parameter("x");
  Sym y = parameter("y");
  Expr i = var(as<For>(loop())->counter);
};

/// A machine with four registers of four floats.
struct Vectors : Copy {
  Sym row(const std::string& name) { return scratch(name, {4}, memory); }

  Stmt call(const std::string& form, const std::vector<Expr>& arguments, bool returns = true) {
    Instruction instruction{.name = form, .returns = returns, .form = form};
    for (const Expr& argument : arguments) {
      const auto* element = argument.as<Load>();
      instruction.parameters.push_back(
          make_symbol(element == nullptr ? Symbol{.name = "count", .type = Type::I32}
                                         : Symbol{.role = Role::Array,
                                                  .type = Type::F32,
                                                  .shape = {4},
                                                  .memory = element->buffer->memory}));
    }
    const Sym& output = returns ? instruction.parameters.back() : instruction.parameters.front();
    instruction.body = {make(Assign{output, {0}, real(Type::F32, 0)})};
    return make(Call{std::make_shared<Instruction>(instruction), arguments});
  }

  std::shared_ptr<const Memory> memory =
      std::make_shared<Memory>(Memory{"v", 4, {{Type::F32, 4, "vec"}}});
};

std::string statement(const std::string& code, const std::string& path = "/nowhere/kernel.cpp") {
  return Subject(
             "#include <math.h>\nvoid f(int n, int k, unsigned u, unsigned char* __restrict b, "
             "float* __restrict y, double d) {\n  for (int i = 0; i < n; ++i) " +
                 code + "\n}\n",
             path)
      .touch()
      .print();
}

}  // namespace

TEST_CASE("code as a person writes it prints as itself") {
  const std::string code = GENERATE(
      "b[i] += b[i + 1] * 2;", "y[i] *= d;", "y[i] = y[1] - (y[0] - 1.5f);", "y[i] = -(-y[i]);",
      "b[i] ^= (b[0] & 3) | (b[1] << 2);", "y[i] = (i < k && k < 9) || u > 3 ? 0.1f : 1e+20f;",
      "y[i] = static_cast<float>(d * k);", "y[2 * i] /= static_cast<float>(u);",
      "if (i < k) { b[i] = 1; } else if (i > k) { b[i] = 2; } else { b[i] = 3; }");
  CHECK_HAS(statement(code), "++i) {" + code + "}");
}

TEST_CASE("index arithmetic is widened only where int could overflow") {
  CHECK_HAS(statement("y[k + 15] += 1;"), "y[std::ptrdiff_t{k} + 15]");
  CHECK_HAS(statement("y[k + 15] += 1;", "/nowhere/kernel.c"), "y[(ptrdiff_t)k + 15]");
  CHECK_HAS(statement("y[k / 2 + 15] += 1;"), "y[k / 2 + 15]");
}

TEST_CASE("library functions are called at their type") {
  CHECK_HAS(statement("y[i] = sqrtf(y[i]);", "/nowhere/kernel.c"), "y[i] = sqrtf(y[i]);");
  CHECK_HAS(statement("y[i] = sqrt(y[i]);", "/nowhere/kernel.c"), "(float)sqrt((double)y[i]);");
}

TEST_CASE("literals read back exactly") {
  Copy copy;
  const auto assigned = [&](const Expr& value) {
    copy.set_body({copy.make(Assign{copy.y, {copy.i}, cast(Type::F32, value)})});
    return copy.print();
  };
  CHECK_HAS(assigned(real(Type::F32, -0.0)), "= -0.0f;");
  CHECK_HAS(assigned(real(Type::F32, 0.1F)), "= 0.1f;");
  CHECK_HAS(assigned(real(Type::F32, -INFINITY)), "= -INFINITY;");
  CHECK_HAS(assigned(real(Type::F32, NAN)), "= NAN;");
  CHECK_HAS(assigned(integer(Type::I32, INT32_MIN)), "(-2147483647 - 1);");
  CHECK_HAS(assigned(unspecified(Type::F32)), "= 0.0f;");
}

TEST_CASE("a bound with a minimum is named, and C gets a helper for it") {
  Copy copy("/nowhere/kernel.c");
  copy.edit_loop([&](For& loop) { loop.upper = min(loop.upper, 8); });
  CHECK_HAS(copy.print(), "const ptrdiff_t i_end = lw_min_index(n, 8);");
  CHECK_HAS(copy.print(), "{ return b < a ? b : a; }");
}

TEST_CASE("locals are declared where first written, or not at all") {
  Copy copy;
  Block body = copy.through(scratch("t", {}));
  const Sym unread = scratch("unread", {});
  body.push_back(copy.make(Alloc{unread}));
  body.push_back(copy.make(Assign{unread, {}, real(Type::F32, 1)}));
  copy.set_body(body);
  CHECK_HAS(copy.print(), "{ const float t = x[i]; y[i] = t; }");
}

TEST_CASE("loops get their pragmas") {
  Copy copy;
  copy.edit_loop([](For& loop) { loop.unroll_hint = 4; });
  CHECK_HAS(copy.print(), "#pragma GCC unroll 4 for (");
  copy.edit_loop([](For& loop) { loop.level = Level::Threads; });
  CHECK_HAS(copy.print(), "#ifdef _OPENMP #pragma omp parallel for ");
  CHECK_HAS(copy.print(), " #endif for (");
  CHECK(compiler_flags(sole_version(copy.target, copy.kernels)) ==
        std::vector<std::string>{"-ffp-contract=off", "-fopenmp"});
  copy.edit_loop([](For& loop) { loop.level = Level::GpuLanes; });
  CHECK_HAS(copy.refusal().message, "GPU");
}

TEST_CASE("a register used once is folded into its use, unless a store intervenes") {
  Vectors v;
  const Sym t = v.row("t");
  const Stmt fetch = v.call("get({0})", {load(v.y, {v.i}), load(t, {0})});
  const Stmt put = v.call("put({0}, {1} * 2, {2})", {load(v.y, {0}), v.i - 1, load(t, {0})}, false);
  v.set_body({v.make(Alloc{t}), fetch, put});
  CHECK_HAS(v.print(), "{ put(&y[0], static_cast<int>(i - 1) * 2, get(&y[i])); }");
  CHECK_HAS(v.print(), "#include <vectors.h>");
  v.set_body({v.make(Alloc{t}), fetch, v.make(Assign{v.y, {v.i}, real(Type::F32, 0)}), put});
  CHECK_HAS(v.print(), "const vec t = get(&y[i]); y[i] = 0.0f;");
}

TEST_CASE("a repeated count is named") {
  Vectors v;
  const auto clear = [&] {
    return v.call("clear({0}, {1})", {load(v.y, {v.i}), min(v.i, 4)}, false);
  };
  v.set_body({clear(), clear()});
  CHECK_HAS(
      v.print(),
      "const int count = static_cast<int>(std::min<std::ptrdiff_t>(i, 4)); clear(&y[i], count);");
}

TEST_CASE("a loop over large register tiles becomes a function") {
  Vectors v;
  const Sym tile = scratch("tile", {2, 4}, v.memory);
  const Sym k = make_counter("k");
  v.set_body(
      {v.make(Alloc{tile}),
       v.make(For{k, 0, 2, {v.call("get({0})", {load(v.x, {v.i}), load(tile, {var(k), 0})})}}),
       v.call("put({0}, {1})", {load(v.y, {v.i}), load(tile, {1, 0})}, false)});
  const std::string text = v.print();
  CHECK_HAS(text, "static void lw_f_tiles1(int n, const float* __restrict x, float* __restrict y)");
  CHECK_HAS(text, "vec tile[2];");
  CHECK_HAS(text, "lw_f_tiles1(n, x, y); // loopwright: end");
}

TEST_CASE("small scratch is on the stack, and the rest is allocated first") {
  Copy copy;
  copy.set_body(copy.through(scratch("t", {4, 8})));
  CHECK_HAS(copy.print(), "float t[4][8]; t[0][0] = x[i];");
  copy.set_body(copy.through(scratch("t", {copy.index("n"), 8})));
  CHECK_HAS(copy.print(),
            "t_memory(lw_allocate(lw_product(n, 8), sizeof(float)), std::free);"
            "if (t_memory != nullptr) { for (");
  CHECK_HAS(copy.print(), "float* __restrict t = static_cast<float*>(t_memory.get());");
}

TEST_CASE("each thread has its own slice of scratch") {
  Copy copy("/nowhere/kernel.c");
  copy.set_body(copy.through(scratch("t", {5000})));
  copy.edit_loop([](For& loop) { loop.level = Level::Threads; });
  const std::string text = copy.print();
  CHECK_HAS(text, "lw_allocate(lw_product(threads, 5008), sizeof(float))");
  CHECK_HAS(text, "parallel for num_threads(threads)");
  CHECK_HAS(text, "(float*)t_memory + (ptrdiff_t)lw_thread() * 5008;");
  CHECK_HAS(text, "free(t_memory); // loopwright: end");
}

TEST_CASE("only the version that needs scratch allocates it") {
  Copy copy;
  const Stmt plain = copy.loop();
  const Stmt staged = with_body(plain, copy.through(scratch("t", {5000})));
  copy.loop() = copy.make(If{copy.index("n") < 64, {plain}, {staged}});
  const std::string text = copy.print({.fast_path_probe = "probe();"});
  CHECK_HAS(text, "} else { const std::unique_ptr");
  CHECK_HAS(text, "if (scheduled) { probe(); } if (!scheduled) { for (int i");
  CHECK(count(text, "for (int i") == 1);
}

}  // namespace lw::backends::testing
