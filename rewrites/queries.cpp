#include "rewrites/queries.h"

#include <algorithm>

#include "checker/bounds.h"
#include "checker/effects.h"
#include "checker/operands.h"
#include "ir/print.h"
#include "ir/simplify.h"
#include "ir/target.h"
#include "rewrites/footprint.h"
#include "rewrites/matcher.h"
#include "rewrites/parse.h"
#include "rewrites/rewrite.h"
#include "rewrites/selector.h"
#include "rewrites/storage.h"

namespace lw::rewrites {
namespace {

using ir::Expr;

constexpr std::int64_t kLargestKnownExtent = 1 << 16;

Value handles(const ir::Block& stmts) {
  List list;
  std::ranges::transform(stmts, std::back_inserter(list), handle);
  return {std::move(list)};
}

Value number_or_text(const Expr& index) {
  const Expr simple = ir::simplify(index);
  const auto value = ir::constant(simple);
  return value ? Value{*value} : Value{ir::to_string(simple)};
}

ir::Stmt subject(const Rewrite& rw, const Arguments& args) {
  return rw.site(args["statement"]).stmt();
}

ir::Block search_scope(const Rewrite& rw, const Arguments& args) {
  return args.has("within") ? ir::Block{rw.site(args["within"]).stmt()} : rw.kernel().body;
}

ir::Block search(const Rewrite& rw, const Arguments& args) {
  const ir::Block scope = search_scope(rw, args);
  const auto* source = args["what"].as<Handle>();
  if (source == nullptr) return select_all(scope, args.text("what"), Kind::Statement);
  ir::Block copies;
  ir::walk(scope, [&](const ir::Stmt& stmt) {
    if (rw.schedule().descends_from(stmt->id, *source)) copies.push_back(stmt);
  });
  return copies;
}

List find_all(Rewrite& rw, const Arguments& args) { return {handles(search(rw, args))}; }

List find(Rewrite& rw, const Arguments& args) {
  if (args["what"].as<Handle>() == nullptr)
    return {handle(select_one(search_scope(rw, args), args.text("what"), Kind::Statement))};
  const ir::Block copies = search(rw, args);
  if (copies.size() != 1)
    fail(Problem::BadInput,
         "this handle has " + std::to_string(copies.size()) + " statements there, not one");
  return {handle(copies.front())};
}

List itself(Rewrite& /*rw*/, const Arguments& args) { return {args["statement"]}; }

List loops(Rewrite& rw, const Arguments& /*args*/) {
  ir::Block outermost;
  const std::function<void(const ir::Block&)> collect = [&](const ir::Block& block) {
    for (const ir::Stmt& stmt : block) {
      if (ir::as<ir::For>(stmt) != nullptr) outermost.push_back(stmt);
      for (const ir::Block* branch :
           ir::as<ir::If>(stmt) != nullptr ? ir::blocks(stmt) : std::vector<const ir::Block*>())
        collect(*branch);
    }
  };
  collect(rw.kernel().body);
  return {handles(outermost)};
}

List exists(Rewrite& rw, const Arguments& args) {
  const auto* given = args["what"].as<Handle>();
  return {{given != nullptr
               ? rw.schedule().find(*given).has_value()
               : !select_all(rw.kernel().body, args.text("what"), Kind::Statement).empty()}};
}

List kind(Rewrite& rw, const Arguments& args) {
  constexpr std::array kNames = {"loop",        "if",     "assignment", "declaration",
                                 "instruction", "return", "opaque"};
  static_assert(kNames.size() == std::variant_size_v<ir::StmtKind>);
  return {{std::string(kNames.at(subject(rw, args)->node.index()))}};
}

List name(Rewrite& rw, const Arguments& args) {
  const ir::Stmt stmt = subject(rw, args);
  if (const auto* loop = ir::as<ir::For>(stmt)) return {{loop->counter->name}};
  if (const auto* alloc = ir::as<ir::Alloc>(stmt)) return {{alloc->buffer->name}};
  if (const auto* call = ir::as<ir::Call>(stmt)) return {{call->instruction->name}};
  return {Value()};
}

List text(Rewrite& rw, const Arguments& args) {
  std::string lines = ir::to_string(ir::Block{subject(rw, args)});
  lines.pop_back();
  return {{std::move(lines)}};
}

List parent(Rewrite& rw, const Arguments& args) {
  return {handle(rw.site(args["statement"]).parent())};
}

template <std::size_t Branch>
List body(Rewrite& rw, const Arguments& args) {
  const ir::Stmt stmt = subject(rw, args);
  const std::vector<const ir::Block*> inner = ir::blocks(stmt);
  return {handles(Branch < inner.size() ? *inner[Branch] : ir::Block())};
}

List bounds(Rewrite& rw, const Arguments& args) {
  const std::vector<Expr> ends = ir::expressions(subject(rw, args));
  return {number_or_text(ends[0]), number_or_text(ends[1])};
}

List extent(Rewrite& rw, const Arguments& args) {
  const ir::Site site = rw.site(args["statement"]);
  const std::vector<Expr> ends = ir::expressions(site.stmt());
  const Expr count = ir::simplify(ends[1] - ends[0]);
  const auto most = checker::largest_value(rw.context(site), count, kLargestKnownExtent);
  return {number_or_text(count), most ? Value{*most} : Value{}};
}

List is_loaded(Rewrite& rw, const Arguments& args) {
  const std::vector<Expr> ends = ir::expressions(subject(rw, args));
  return {{ir::reads_memory(ir::simplify(ends[1] - ends[0]))}};
}

List shape(Rewrite& rw, const Arguments& args) {
  List extents;
  std::ranges::transform(ir::as<ir::Alloc>(subject(rw, args))->buffer->shape,
                         std::back_inserter(extents), number_or_text);
  return {{std::move(extents)}};
}

List used_part(Rewrite& rw, const Arguments& args) {
  const ir::Site site = rw.site(args["statement"]);
  const ir::Sym& buffer = ir::as<ir::Alloc>(site.stmt())->buffer;
  rw.intend("find the part of " + quoted(site.stmt()) + " that is used");
  const std::vector<checker::Access> uses = checker::accesses_to(scope_of(site).block, buffer);
  if (uses.empty()) rw.unsupported("nothing uses it", site.stmt());
  List starts;
  List sizes;
  for (std::size_t d = 0; d < buffer->rank(); ++d) {
    const checker::Bounds ends = footprint(rw, rw.context(site), uses, d);
    starts.push_back(number_or_text(ends.low));
    sizes.push_back(number_or_text(extent_for(rw, site, ends.high - ends.low + 1)));
  }
  return {{std::move(starts)}, {std::move(sizes)}};
}

List proves(Rewrite& rw, const Arguments& args) {
  const ir::Site site = rw.site(args["statement"]);
  return {{static_cast<bool>(checker::holds(
      rw.context(site), parse(args.text("condition"), rw.scope(site), ir::Type::Bool), {}))}};
}

Value describe(const Expr& expr, const ir::Path& path) {
  Options fields = {{"text", {ir::to_string(expr)}},
                    {"type", {std::string(ir::name(expr.type()))}}};
  if (const auto* element = expr.as<ir::Load>()) {
    fields["buffer"] = {element->buffer->name};
    if (element->buffer->memory) fields["memory"] = {element->buffer->memory->name};
    if (element->buffer->rank() > 1)
      fields["stride"] = number_or_text(element->buffer->shape.back());
  }
  if (const auto* operation = expr.as<ir::Op>())
    fields["op"] = {std::string(ir::spelling(operation->kind))};
  if (!ir::children(expr).empty()) {
    List parts;
    for (const Expr& part : ir::children(expr)) parts.push_back(describe(part, path));
    fields["parts"] = {std::move(parts)};
  }
  ir::Block varying;
  for (const ir::Enclosure& enclosure : path) {
    const auto* loop = ir::as<ir::For>(enclosure.owner);
    if (loop != nullptr && ir::mentions(expr, loop->counter)) varying.push_back(enclosure.owner);
  }
  fields["loops"] = handles(varying);
  return {std::move(fields)};
}

template <bool Writes>
List effects(Rewrite& rw, const Arguments& args) {
  const ir::Site site = rw.site(args["statement"]);
  List found;
  for (const checker::Access& access : checker::accesses({site.stmt()})) {
    ir::Path path = site.path;
    path.insert(path.end(), access.path.begin(), access.path.end());
    if (access.is_write == Writes)
      found.push_back(describe(ir::load(access.buffer, access.index), path));
  }
  return {{std::move(found)}};
}

std::vector<Expr> assignment_sides(const ir::Stmt& stmt) {
  if (ir::as<ir::Assign>(stmt) == nullptr)
    fail(Problem::BadInput, quoted(stmt) + " is not an assignment");
  return ir::expressions(stmt);
}

List sides(Rewrite& rw, const Arguments& args) {
  const ir::Site site = rw.site(args["statement"]);
  const std::vector<Expr> both = assignment_sides(site.stmt());
  return {describe(both[0], site.path), describe(both[1], site.path)};
}

List parts(Rewrite& rw, const Arguments& args) {
  const ir::Site site = rw.site(args["statement"]);
  List found;
  ir::contains(assignment_sides(site.stmt())[1], [&](const Expr& part) {
    if (!ir::children(part).empty() && part.type() != ir::Type::Index &&
        ir::as_op(part, ir::OpKind::Narrow) == nullptr)
      found.push_back(describe(part, site.path));
    return false;
  });
  return {{std::move(found)}};
}

List siblings(Rewrite& rw, const Arguments& args) {
  return {handles(rw.site(args["statement"]).siblings)};
}

List condition(Rewrite& rw, const Arguments& args) {
  const ir::Site site = rw.site(args["statement"]);
  const auto* branch = ir::as<ir::If>(site.stmt());
  if (branch == nullptr) fail(Problem::BadInput, quoted(site.stmt()) + " is not an 'if'");
  return {describe(branch->condition, site.path)};
}

List operands(Rewrite& rw, const Arguments& args) {
  const ir::Site site = rw.site(args["statement"]);
  const auto found = register_operands(rw.target(), assignment_sides(site.stmt())[1],
                                       args.integer("lanes"), rw.kernel());
  if (!found) return {Value()};
  List described;
  for (const Expr& operand : *found) described.push_back(describe(operand, site.path));
  return {{std::move(described)}};
}

List instructions(Rewrite& rw, const Arguments& args) {
  const ir::Stmt loop = subject(rw, args);
  const std::vector<ir::Sym> written = ir::written_buffers({loop});
  std::multimap<double, std::string> by_cost;
  for (const auto& instruction : rw.target().instructions) {
    const auto is_its_result = [&](const ir::Sym& buffer) {
      const ir::Symbol& result = *instruction->parameters.back();
      return buffer->memory == result.memory && buffer->type == result.type;
    };
    if (instruction->returns && std::ranges::none_of(written, is_its_result)) continue;
    if (is_optional_approximation(*instruction) && !rw.kernel().allows(ir::OptIn::Approximate))
      continue;
    const auto call = match(instruction, loop);
    bool fits = call && has_immediates(*instruction, call->arguments);
    for (std::size_t i = 0; fits && i < call->arguments.size(); ++i) {
      fits = instruction->parameters[i]->role != ir::Role::Array ||
             checker::takes_memory_of(*instruction, i, *call->arguments[i].as<ir::Load>()->buffer);
    }
    if (fits) by_cost.emplace(instruction->cost, instruction->name);
  }
  List names;
  for (const auto& [cost, called] : by_cost) names.push_back({called});
  return {{std::move(names)}};
}

Value describe_row(const ir::Symbol& row) {
  return {Options{{"name", {row.name}},
                  {"type", {std::string(ir::name(row.type))}},
                  {"memory", {row.memory->name}},
                  {"lanes", number_or_text(row.shape.back())}}};
}

List list_formulas(Rewrite& rw, const Arguments& args) {
  List found;
  for (auto type = ir::Type{}; type != ir::Type::Index;
       type = static_cast<ir::Type>(static_cast<int>(type) + 1)) {
    if (ir::name(type) != args.text("type")) continue;
    for (const auto& [instruction, value] : formulas(rw.target(), type)) {
      List rows;
      for (const ir::Sym& row : instruction->parameters) rows.push_back(describe_row(*row));
      const Value result = rows.back();
      rows.pop_back();
      found.push_back({Options{{"name", {instruction->name}},
                               {"cost", {instruction->cost}},
                               {"text", {ir::to_string(value)}},
                               {"result", result},
                               {"operands", {std::move(rows)}}}});
    }
  }
  return {{std::move(found)}};
}

List proofs(Rewrite& rw, const Arguments& /*args*/) {
  const checker::Solver::Statistics& asked = rw.entry().solver().statistics();
  return {{static_cast<std::int64_t>(asked.fast_path + asked.cache_hits)},
          {static_cast<std::int64_t>(asked.z3)}};
}

List refuse(Rewrite& rw, const Arguments& args) {
  rw.intend(args.text("goal"));
  rw.unsupported(args.text("reason"), subject(rw, args), args.text("help"));
}

Primitive about(Kind subject_kind, std::string called, List (*answer)(Rewrite&, const Arguments&),
                std::string summary) {
  return Primitive{std::move(called), answer, std::move(summary)}.param("statement", subject_kind,
                                                                        "");
}

Primitive searching(std::string called, List (*answer)(Rewrite&, const Arguments&),
                    std::string summary) {
  return Primitive{std::move(called), answer, std::move(summary)}
      .param("what", Kind::Pattern, "")
      .option("within", Kind::Statement, "");
}

}  // namespace

const std::vector<Primitive>& queries() {
  static const std::vector<Primitive> all = {
      Primitive{"loops", loops, "The outermost loops"},
      about(Kind::Loop, "loop", itself, "The handle of a loop"),
      about(Kind::Local, "declaration", itself, "The handle of a local's declaration"),
      searching(
          "find", find,
          "The one statement that a name or pattern selects, or that is a copy of a handle's"),
      searching("find_all", find_all, "All of those, in source order"),
      Primitive{"exists", exists, "Whether there is such a statement now"}.param("what",
                                                                                 Kind::Pattern, ""),
      about(Kind::Statement, "kind", kind,
            R"(`"loop"`, `"if"`, `"assignment"`, `"declaration"`, `"instruction"` or `"return"`)"),
      about(Kind::Statement, "name", name, "Its counter, local or instruction, if it has one"),
      about(Kind::Statement, "text", text, "The statement as `show` prints it"),
      about(Kind::Statement, "parent", parent, "The loop or `if` around it, or nil"),
      about(Kind::Statement, "body", body<0>,
            "The statements of a loop, or of an `if`'s first branch"),
      about(Kind::Statement, "siblings", siblings,
            "The statements of the block that holds it, itself included"),
      about(Kind::Statement, "otherwise", body<1>, "The statements of an `else`"),
      about(Kind::Loop, "bounds", bounds,
            "A loop's first counter value and the one after its last: integers, or else text"),
      about(Kind::Loop, "extent", extent,
            "A loop's trip count, and its constant limit if it has one"),
      about(Kind::Loop, "has_loaded_extent", is_loaded,
            "Whether a loop's trip count is read from an array or a local"),
      about(Kind::Local, "extents", shape, "A local's shape"),
      about(Kind::Local, "footprint", used_part,
            "Two lists: for each dimension of a local, the first subscript that is used, and a "
            "limit to how many are"),
      about(Kind::Statement, "proves", proves,
            "Whether a condition is proved to hold at the statement")
          .param("condition", Kind::Text, ""),
      about(Kind::Statement, "reads", effects<false>,
            "The expressions for the elements that it reads"),
      about(Kind::Statement, "writes", effects<true>,
            "The expressions for the elements that it writes"),
      about(Kind::Statement, "sides", sides,
            "The expressions for an assignment's target and value"),
      about(Kind::Statement, "parts", parts,
            "The expressions for each operation and element in an assignment's value, outermost "
            "first"),
      about(Kind::Statement, "condition", condition, "The expression that an `if` tests"),
      about(Kind::Statement, "operands", operands,
            "The expressions that the best instruction for an assignment's value needs in "
            "registers; nil if there is no instruction")
          .param("lanes", Kind::Integer, ""),
      about(Kind::Loop, "instructions", instructions,
            "The names of the instructions that have the loop's form, cheapest first"),
      Primitive{"formulas", list_formulas,
                "The instructions that make a row of a type from other rows: for each its `name`, "
                "`cost`, `result`, `operands`, and the `text` of one lane's value"}
          .param("type", Kind::Name, ""),
      Primitive{"proofs", proofs,
                "How many quick questions the checker has answered so far, and how many Z3 has: a "
                "measure of effort that is the same on every run"},
      about(Kind::Statement, "refuse", refuse,
            "Refuses as unsupported, with \"cannot `goal`\" and a note at the statement")
          .param("goal", Kind::Text, "")
          .param("reason", Kind::Text, "")
          .option("help", Kind::Text, ""),
  };
  return all;
}

}  // namespace lw::rewrites
