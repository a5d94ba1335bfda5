#include <fmt/core.h>

#include <algorithm>

#include "checker/bounds.h"
#include "checker/coverage.h"
#include "checker/dependence.h"
#include "checker/simplify.h"
#include "ir/access.h"
#include "ir/gpu.h"
#include "ir/print.h"
#include "ir/simplify.h"
#include "ir/verify.h"
#include "rewrites/primitives/all.h"
#include "rewrites/rewrite.h"
#include "rewrites/storage.h"
#include "rewrites/tokens.h"

namespace lw::rewrites {
namespace {

using checker::Access;
using ir::Expr;

/// What a statement touches of one dimension: `size` elements from `start`.
struct Span {
  Expr start;
  Expr size;
  bool is_kept = true;  ///< A dimension with one element is left out of the copy.
};

ir::Sym buffer_named(const Rewrite& rw, const ir::Site& site, const Value& name) {
  std::vector<ir::Sym> visible = rw.kernel().parameters;
  for (const ir::Sym& local : ir::locals_in_scope(site)) visible.push_back(local);
  const auto* text = name.as<std::string>();
  const ir::Sym given = text != nullptr ? nullptr : ir::as<ir::Alloc>(rw.site(name).stmt())->buffer;
  for (auto buffer = visible.rbegin(); buffer != visible.rend(); ++buffer) {
    const bool is_named =
        text != nullptr ? ir::is_named(*buffer, *text, visible) : *buffer == given;
    if (is_named && (*buffer)->role != ir::Role::Parameter &&
        !checker::accesses_to({site.stmt()}, *buffer).empty())
      return *buffer;
  }
  fail(Problem::BadInput, fmt::format("{} uses no buffer '{}' that is declared outside it",
                                      quoted(site.stmt()), text != nullptr ? *text : given->name));
}

class Stager {
 public:
  Stager(Rewrite& rw, const ir::Site& site, ir::Sym buffer, std::string name, bool in_registers)
      : rw_(rw),
        site_(site),
        context_(rw.context(site)),
        buffer_(std::move(buffer)),
        uses_(checker::accesses_to({site.stmt()}, buffer_)) {
    ir::Symbol copy{.name = std::move(name),
                    .role = ir::Role::Local,
                    .type = buffer_->type,
                    .spelling = buffer_->spelling,
                    .where = site.stmt()->origin.where,
                    .is_scratch = true};
    for (std::size_t d = 0; d < buffer_->rank(); ++d) {
      spans_.push_back(span_of(d));
      // Registers and instructions need a last dimension, however short.
      if (d + 1 == buffer_->rank() && (in_registers || is_operand({site.stmt()}, buffer_)))
        spans_.back().is_kept = true;
      if (spans_.back().is_kept) copy.shape.push_back(extent_for(rw_, site_, spans_.back().size));
    }
    copy_ = ir::make_symbol(std::move(copy));
  }

  const ir::Sym& copy() const { return copy_; }

  ir::Stmt redirected() const {
    return ir::redirect({site_.stmt()}, buffer_, copy_,
                        [&](const std::vector<Expr>& index) { return in_copy(index); })
        .front();
  }

  /// Null if the statement writes each element before it reads it.
  ir::Stmt copy_in() {
    std::vector<Access> reads;
    std::ranges::copy_if(uses_, std::back_inserter(reads),
                         [&](const Access& use) { return !use.is_write && !is_own_value(use); });
    return reads.empty() ? nullptr : copy_loops(reads, true);
  }

  /// Null if the statement writes nothing.
  ir::Stmt copy_out() {
    std::vector<Access> writes;
    std::ranges::copy_if(uses_, std::back_inserter(writes), &Access::is_write);
    return writes.empty() ? nullptr : copy_loops(writes, false);
  }

 private:
  Span span_of(std::size_t d) const {
    checker::Bounds all;
    for (const Access& use : uses_) {
      const checker::Bounds one = checker::bounds_over(context_, use.path, use.index[d]);
      if (!one.low || !one.high)
        rw_.unsupported("the loop bounds set no limit to this subscript", use.stmt);
      all = {ir::simplify(all.low ? ir::min(all.low, one.low) : one.low),
             ir::simplify(all.high ? ir::max(all.high, one.high) : one.high)};
    }
    const Expr start = checker::simplify(context_, all.low);
    const Expr size = checker::simplify(context_, all.high - start + 1);
    return {start, size, ir::constant(size) != 1};
  }

  std::vector<Expr> in_copy(const std::vector<Expr>& index) const {
    std::vector<Expr> result;
    for (std::size_t d = 0; d < index.size(); ++d) {
      if (spans_[d].is_kept) result.push_back(index[d] - spans_[d].start);
    }
    return result;
  }

  bool is_own_value(const Access& read) const {
    const bool follows_write = std::ranges::any_of(
        uses_, [&](const Access& use) { return use.is_write && use.order < read.order; });
    return follows_write && checker::initialised(context_, read, uses_, {});
  }

  /// Whether the buffer is a local that is read at loaded subscripts, and all of whose spans have
  /// values before the statement.
  bool is_set_throughout(const std::vector<ir::Sym>& element) const {
    const auto is_loaded = [](const Access& use) {
      return std::ranges::any_of(use.index, ir::reads_memory);
    };
    if (buffer_->role != ir::Role::Local || std::ranges::none_of(uses_, is_loaded)) return false;
    const ir::Stmt& near = site_.stmt();
    std::vector<Expr> index;
    std::ranges::transform(element, std::back_inserter(index), ir::var);
    const ir::Sym sink =
        ir::make_symbol({.name = "t", .role = ir::Role::Local, .type = buffer_->type});
    const ir::Stmt read = rw_.make(ir::Assign{sink, {}, ir::load(buffer_, index)}, near);
    ir::Stmt sweep = read;
    for (std::size_t d = 0; d < element.size(); ++d) {
      const Span& span = spans_[d];
      sweep = rw_.make(ir::For{element[d], span.start, span.start + span.size, {sweep}}, near);
    }
    const auto all = checker::accesses_to(ir::splice(site_, 1, {sweep}), buffer_);
    return static_cast<bool>(
        checker::initialised(rw_.entry(), *std::ranges::find(all, read, &Access::stmt), all, {}));
  }

  /// Which elements to copy: all that `needed` may touch, and only those that may be touched.
  Expr copy_condition(const std::vector<Access>& needed, const std::vector<ir::Sym>& element,
                      bool is_read) const {
    std::vector<Expr> index;
    std::vector<Expr> in_spans;
    for (std::size_t d = 0; d < element.size(); ++d) {
      index.push_back(ir::var(element[d]));
      in_spans.push_back(
          ir::all_of({index[d] >= spans_[d].start, index[d] < spans_[d].start + spans_[d].size}));
    }
    std::vector<Expr> candidates = {checker::touched(needed, index, false),
                                    checker::touched(needed, index, true)};
    if (is_read && buffer_->role == ir::Role::Array)
      candidates.push_back(
          ir::any_of({checker::in_shape(buffer_, index), checker::touched(uses_, index, true)}));
    if (is_read && is_set_throughout(element)) candidates.push_back(ir::boolean(true));
    const std::string message =
        fmt::format("the copy would have to {} elements of '{}' that the original may not",
                    is_read ? "read" : "write", buffer_->name);
    checker::Verdict verdict;
    for (const Expr& candidate : candidates) {
      for (const Access& use : needed) {
        ir::Substitution at;
        for (std::size_t d = 0; d < element.size(); ++d) at.emplace_back(element[d], use.index[d]);
        const Expr is_copied =
            ir::simplify(ir::substitute(ir::all_of({candidate, ir::all_of(in_spans)}), at));
        verdict = checker::holds_at(context_, use, is_copied,
                                    {"bounds", message, use.stmt->origin.where});
        if (!verdict) break;
      }
      if (verdict) return candidate;
    }
    rw_.require(verdict);
    return {};
  }

  /// What the statement reads must have a value by then, but need not have one when it is copied.
  /// So no write in the statement may be the first access to a copied element of a local.
  void require_set(const Expr& is_copied, const std::vector<ir::Sym>& element) const {
    std::vector<Access> earlier;
    for (Access access : checker::accesses_to(site_.root, buffer_)) {
      const std::size_t depth = site_.path.size();
      const ir::Stmt& around = depth < access.path.size() ? access.path[depth].owner : access.stmt;
      if (access.is_write && around->id == site_.stmt()->id) {
        ir::Substitution at;
        for (std::size_t d = 0; d < element.size(); ++d)
          at.emplace_back(element[d], access.index[d]);
        const checker::Concern concern{"initialisation",
                                       "the copy would read this element before it is set",
                                       access.stmt->origin.where};
        if (!checker::initialised(rw_.entry(), access, earlier, concern))
          rw_.require(checker::holds_at(rw_.entry(), access,
                                        ir::negation(ir::substitute(is_copied, at)), concern));
      }
      access.is_write = true;
      earlier.push_back(std::move(access));
    }
  }

  ir::Stmt copy_loops(const std::vector<Access>& needed, bool is_read) {
    const ir::Stmt& near = site_.stmt();
    std::vector<ir::Sym> element;
    std::vector<Expr> index;
    ir::Substitution at;
    ir::Path loops;
    for (const Span& span : spans_) {
      const ir::Sym counter = ir::make_counter(fmt::format("i{}", loops.size()));
      if (span.is_kept) loops.push_back({rw_.make(ir::For{counter, 0, span.size}, near)});
      index.push_back(span.is_kept ? span.start + ir::var(counter) : span.start);
      element.push_back(ir::make_symbol(*counter));
      at.emplace_back(element.back(), index.back());
    }
    const Expr is_copied = copy_condition(needed, element, is_read);
    if (is_read && buffer_->role == ir::Role::Local) require_set(is_copied, element);
    const Expr condition = ir::substitute(is_copied, at);
    std::vector<Expr> tests = ir::conjuncts(checker::simplify(context_.inside(loops), condition));

    const ir::Assign assign = is_read ? ir::Assign{copy_, in_copy(index), ir::load(buffer_, index)}
                                      : ir::Assign{buffer_, index, ir::load(copy_, in_copy(index))};
    ir::Stmt stmt = rw_.make(assign, near);
    // Each test goes as far out as the counters that it mentions allow.
    const auto guard = [&](const std::function<bool(const Expr&)>& belongs) {
      std::vector<Expr> here;
      std::ranges::copy_if(tests, std::back_inserter(here), belongs);
      std::erase_if(tests, belongs);
      if (!here.empty()) stmt = rw_.make(ir::If{ir::all_of(here), {stmt}}, near);
    };
    for (auto loop = loops.rbegin(); loop != loops.rend(); ++loop) {
      guard([&](const Expr& test) {
        return ir::mentions(test, ir::as<ir::For>(loop->owner)->counter);
      });
      stmt = ir::with_body(loop->owner, {stmt});
    }
    guard([](const Expr& test) { return ir::constant(test) != 1; });
    return stmt;
  }

  Rewrite& rw_;
  const ir::Site& site_;
  checker::Context context_;
  ir::Sym buffer_;
  std::vector<Access> uses_;
  std::vector<Span> spans_;
  ir::Sym copy_;
};

using Choice = std::function<bool(const ir::Sym& buffer, const std::vector<Expr>& index)>;

/// Makes some accesses to an array those of a twin, once it is proved that no value passes between
/// them and the others in the statement at `site`. Returns the twin.
ir::Sym single_out(const Rewrite& rw, ir::Site& site, const ir::Sym& array, const Choice& choice) {
  const ir::Stmt stmt = site.stmt();
  if (array->role != ir::Role::Array || is_operand({stmt}, array))
    rw.unsupported("only the caller's arrays can be staged in part, before instructions use them",
                   stmt);
  const auto is_chosen = [&](const Access& use) {
    return use.buffer == array && choice(use.buffer, use.index);
  };
  const std::vector<Access> before = checker::accesses({stmt});
  if (std::ranges::none_of(before, is_chosen))
    fail(Problem::BadInput,
         fmt::format("{} has no such access to '{}'", quoted(stmt), array->name));
  rw.require(checker::no_conflict(
      rw.context(site), {stmt}, {stmt},
      [&](const checker::Instance& copied, const checker::Instance& other) {
        return ir::boolean(is_chosen(copied.access()) && !is_chosen(other.access()));
      },
      "the copy and the array would disagree on this element"));

  ir::Sym twin = ir::make_symbol(*array);
  const ir::Block changed = ir::transform({stmt}, [&](const Expr& part) {
    const auto* element = part.as<ir::Load>();
    return element != nullptr && element->buffer == array && choice(array, element->index)
               ? ir::load(twin, element->index)
               : part;
  });
  const auto is_twin = [&](const Access& use) { return use.buffer == twin; };
  if (!std::ranges::equal(before, checker::accesses(changed), {}, is_chosen, is_twin))
    rw.unsupported("those accesses cannot be told from the others", stmt);
  site.siblings[site.position] = changed.front();
  return twin;
}

/// The buffer itself, or a twin for the accesses that the options pick.
ir::Sym source_of(const Rewrite& rw, ir::Site& site, const ir::Sym& buffer, const Arguments& args) {
  if (args.has("along") && args.has("only")) fail(Problem::BadInput, "'along' excludes 'only'");
  if (args.has("only")) {
    const std::string text = args.text("only");
    const Choice is_written_so = [&](const ir::Sym& array, const std::vector<Expr>& index) {
      return matches(tokenize(text), tokenize(ir::to_string(ir::load(array, index))));
    };
    const bool is_all = std::ranges::all_of(
        checker::accesses_to({site.stmt()}, buffer),
        [&](const Access& use) { return is_written_so(use.buffer, use.index); });
    return is_all ? buffer : single_out(rw, site, buffer, is_written_so);
  }
  if (!args.has("along")) return buffer;
  const ir::Sym counter = ir::as<ir::For>(rw.site(args["along"]).stmt())->counter;
  return single_out(rw, site, buffer, [&](const ir::Sym&, const std::vector<Expr>& index) {
    return std::ranges::any_of(index,
                               [&](const Expr& each) { return ir::mentions(each, counter); });
  });
}

List stage(Rewrite& rw, const Arguments& args) {
  const ir::Site site = rw.site(args["statement"]);
  const ir::Stmt& stmt = site.stmt();
  const ir::Sym buffer = buffer_named(rw, site, args["buffer"]);
  rw.intend(fmt::format("stage '{}' around {}", buffer->name, quoted(stmt)));
  if (!ir::is_plain(*buffer)) rw.unsupported("it is in registers already", stmt);
  if (is_used_by_rows({stmt}, buffer)) rw.unsupported("instructions rely on its stride", stmt);
  if (ir::as<ir::Return>(stmt) != nullptr) rw.unsupported("nothing can follow a return", stmt);

  ir::Site view = site;
  const ir::Sym source = source_of(rw, view, buffer, args);
  Stager stager(rw, view, source, args.text("name", buffer->name + "_local"), args.has("memory"));
  const ir::Stmt alloc = rw.make(ir::Alloc{stager.copy()}, stmt);
  const ir::Stmt copy_in = stager.copy_in();
  const ir::Stmt copy_out = stager.copy_out();
  Scoped staged{stager.copy(), {alloc, copy_in, stager.redirected(), copy_out}};
  std::erase(staged.block, nullptr);
  if (source != buffer) staged.block = ir::redirect(staged.block, source, buffer, std::identity());
  staged = with_layout(rw, staged, args.text("layout"), args.integers("pad"));
  if (args.has("memory")) staged = in_memory(rw, staged, args.text("memory"));
  rw.replace(site, staged.block);
  return {handle(alloc), handle(copy_in), handle(copy_out)};
}

}  // namespace

Primitive stage_primitive() {
  return Primitive{"stage", stage,
                   "Work on a local copy of the part of a buffer that a statement touches. The "
                   "part is inferred, and dimensions in which it has one element are dropped. The "
                   "copying loops are `i0`, `i1` and so on."}
      .param("statement", Kind::Statement, "usually a loop; the copies go before and after it")
      .param("buffer", Kind::Buffer, "an array, or a local declared outside the statement")
      .option("name", Kind::Name, "of the copy; the buffer's name and `_local` by default")
      .option("layout", Kind::Text, "as in `layout`")
      .option("pad", Kind::Integers, "as in `layout`")
      .option("memory", Kind::Name, "as in `set_memory`")
      .option("along", Kind::Loop,
              "copy only for the accesses whose subscripts mention this loop's counter, as one "
              "factor of `A * A`; the statement may write other elements")
      .option("only", Kind::Text,
              "the same for the accesses that match a pattern, such as `\"A[k][_]\"`")
      .returns(
          "the copy's declaration, the statement that copies in and the one that copies out; nil "
          "for one that is not needed");
}

}  // namespace lw::rewrites
