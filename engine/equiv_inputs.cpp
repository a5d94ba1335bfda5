#include "engine/equiv_inputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "checker/prepare.h"
#include "engine/home.h"
#include "frontend/database.h"
#include "ir/print.h"
#include "ir/scalar.h"
#include "ir/traverse.h"
#include "ir/vector_use.h"
#include "rewrites/parse.h"
#include "support/diagnostic.h"
#include "support/files.h"

namespace lw::engine {
namespace {

using Words = std::vector<std::string>;

Words split(const std::string& text, char separator) {
  Words parts(1);
  for (const char c : text) {
    if (c == separator) parts.emplace_back();
    if (c != separator && c != ' ') parts.back() += c;
  }
  return parts;
}

/// The path ends at the last colon that is not half of a `::`.
EquivSide open_side(const std::string& text, const EquivJob& inputs, const EquivSide& earlier) {
  std::size_t colon = std::min(text.find(":::"), text.size());
  for (std::size_t at = 1; at + 1 < text.size() && text.find(":::") == std::string::npos; ++at) {
    if (text[at] == ':' && text[at - 1] != ':' && text[at + 1] != ':') colon = at;
  }
  if (colon == text.size())
    fail(Problem::BadInput, fmt::format("expected FILE:NAME, not '{}'", text));
  const std::string path = text.substr(0, colon);
  EquivSide side = earlier;
  side.name = text.substr(colon + 1);
  if (earlier.file && earlier.file->path == path) return side;
  side.file = read_file(path);
  side.libraries = inputs.source_libraries;
  side.flags = inputs.build.empty() ? Words() : frontend::Database(inputs.build).flags_for(path);
  side.flags.insert(side.flags.end(), inputs.compiler_flags.begin(), inputs.compiler_flags.end());
  frontend::ParseOptions options = parse_options(side.flags, inputs.source_libraries);
  options.keeps_demands = true;
  side.unit = std::make_shared<const frontend::TranslationUnit>(side.file, options);
  return side;
}

ir::Sym parameter_named(const ir::Kernel& kernel, const std::string& name, bool is_array) {
  for (const ir::Sym& parameter : kernel.parameters) {
    if (parameter->name == name && (!is_array || parameter->role == ir::Role::Array))
      return parameter;
  }
  fail(Problem::BadInput,
       fmt::format("'{}' has no {}parameter '{}'", kernel.name, is_array ? "array " : "", name),
       kernel.where);
}

ir::Expr bound(const std::string& text, const ir::Symbol& parameter, const std::string& setting) {
  const char* end = text.data() + text.size();
  const auto parses = [&](auto& number) {
    const auto [stop, error] = std::from_chars(text.data(), end, number);
    return error == std::errc() && stop == end;
  };
  const ir::Type type = parameter.type;
  if (double real = 0; ir::is_float(type) && parses(real) && !std::isnan(real))
    return ir::real(type, ir::rounded(real, type));
  if (std::int64_t whole = 0; !ir::is_float(type) && parses(whole) && whole >= ir::lowest(type) &&
                              whole <= ir::highest(type))
    return ir::integer(type, whole);
  if (std::uint64_t large = 0; type == ir::Type::U64 && parses(large))
    return ir::integer(type, static_cast<std::int64_t>(large));
  fail(Problem::BadInput,
       fmt::format("in --range {}, '{}' is no value of type {}", setting, text, ir::name(type)));
}

void declare_range(ir::Kernel& kernel, const std::string& setting) {
  const Words halves = split(setting, '=');
  const Words ends = split(halves.back(), ':');
  if (halves.size() != 2 || ends.size() != 2)
    fail(Problem::BadInput, fmt::format("--range takes NAME=LOW:HIGH, not '{}'", setting));
  const ir::Sym parameter = parameter_named(kernel, halves[0], false);
  const ir::Expr low = bound(ends[0], *parameter, setting);
  const ir::Expr high = bound(ends[1], *parameter, setting);
  if (ir::literal(low).integer > ir::literal(high).integer ||
      ir::literal(low).real > ir::literal(high).real)
    fail(Problem::BadInput, fmt::format("no value lies in --range {}", setting));
  if (parameter->role == ir::Role::Array) return kernel.ranges.push_back({parameter, low, high});
  kernel.declared.push_back({ir::all_of({ir::var(parameter) >= low, ir::var(parameter) <= high})});
}

void declare_shape(ir::Kernel& kernel, const std::string& setting) {
  const std::size_t equals = setting.find('=');
  if (equals == std::string::npos)
    fail(Problem::BadInput, fmt::format("--shape takes NAME=EXTENT,..., not '{}'", setting));
  const ir::Sym array = parameter_named(kernel, setting.substr(0, equals), true);
  if (array->rank() != 1 || array->shape.front())
    fail(Problem::BadInput, fmt::format("'{}' has a shape already", array->name), array->where);
  ir::Symbol symbol = *array;
  symbol.shape =
      rewrites::parse_list(setting.substr(equals + 1), kernel.parameters, ir::Type::Index);
  const ir::Sym shaped = ir::make_symbol(std::move(symbol));
  kernel.body = ir::redirect(kernel.body, array, shaped, [&](std::vector<ir::Expr> flat) {
    flat.insert(flat.begin(), shaped->rank() - 1, 0);
    return flat;
  });
  kernel.replace_parameter(array, shaped);
}

void declare_disjoint(ir::Kernel& kernel, const std::string& list) {
  const Words names = split(list, ',');
  if (names.size() < 2)
    fail(Problem::BadInput,
         fmt::format("--disjoint takes two or more arrays, parted by commas, not '{}'", list));
  for (std::size_t b = 0; b < names.size(); ++b) {
    for (std::size_t a = 0; a < b; ++a) {
      if (names[a] == names[b])
        fail(Problem::BadInput, fmt::format("'{}' cannot be disjoint from itself", names[a]));
      kernel.disjoint.emplace_back(parameter_named(kernel, names[a], true),
                                   parameter_named(kernel, names[b], true));
    }
  }
}

Words facts_of(const ir::Kernel& kernel) {
  Words facts;
  for (const ir::Fact& fact : kernel.declared) facts.push_back(ir::to_string(fact.condition));
  for (const auto& [array, low, high] : kernel.ranges)
    facts.push_back(fmt::format("the elements of {} lie in [{}, {}]", array->name,
                                ir::to_string(low), ir::to_string(high)));
  for (const auto& [a, b] : kernel.disjoint)
    facts.push_back(fmt::format("{} and {} do not overlap", a->name, b->name));
  for (const ir::Sym& array : kernel.parameters) {
    if (array->is_restrict) facts.push_back(array->name + " is restrict");
    if (array->rank() == 0 || !array->shape.front()) continue;
    facts.push_back("all of " + array->name);
    for (const ir::Expr& extent : array->shape) facts.back() += "[" + ir::to_string(extent) + "]";
    facts.back() += " may be read";
  }
  return facts;
}

std::vector<ir::OptIn> opt_ins_named(const Words& names) {
  std::vector<ir::OptIn> allowed;
  Words known;
  for (const ir::OptIn opt_in : ir::all_opt_ins()) {
    if (std::ranges::count(names, known.emplace_back(ir::name(opt_in))) > 0)
      allowed.push_back(opt_in);
  }
  for (const std::string& name : names) {
    if (std::ranges::count(known, name) == 0)
      fail(Problem::BadInput,
           fmt::format("there is no opt-in '{}'; there are {}", name, fmt::join(known, ", ")));
  }
  return allowed;
}

}  // namespace

EquivQuestion read_question(const EquivJob& inputs) {
  const std::vector<ir::OptIn> allowed = opt_ins_named(inputs.allowed);
  const EquivSide left = open_side(inputs.kernels[0], inputs, {});
  const EquivSide right = open_side(inputs.kernels[1], inputs, left);
  ir::Kernel first = left.unit->read(left.name);
  ir::Kernel second = right.unit->read(right.name);
  // Where one of its own moves is misaligned, the first kernel is not defined.
  std::erase_if(first.obligations, [](const ir::Obligation& obligation) {
    return obligation.otherwise.starts_with(ir::kMisaligned);
  });
  if (first.name == second.name && left.file != right.file) {
    first.name = inputs.kernels[0];
    second.name = inputs.kernels[1];
  }

  std::vector<GivenFact> facts;
  const auto note = [&](const ir::Kernel& kernel, const std::string& source, bool is_kernel) {
    for (const std::string& text : facts_of(kernel)) {
      const auto known = std::ranges::find(facts, text, &GivenFact::text);
      if (known == facts.end()) {
        facts.push_back({text, source});
      } else if (is_kernel && known->source != source) {
        known->source = "both";
      }
    }
  };
  note(first, "'" + first.name + "'", true);
  note(second, "'" + second.name + "'", true);
  for (const std::string& shape : inputs.shapes) declare_shape(first, shape);
  for (const std::string& fact : inputs.assumptions)
    first.declared.push_back({rewrites::parse(fact, first.parameters, ir::Type::Bool)});
  for (const std::string& range : inputs.ranges) declare_range(first, range);
  for (const std::string& list : inputs.disjoint) declare_disjoint(first, list);
  note(first, "the command line", false);
  if (inputs.are_aligned)
    facts.push_back({"the arrays are aligned to 64 bytes", "the command line"});

  EquivQuestion question{{left, right}, {std::move(first), std::move(second)}, facts, allowed};
  checker::Solver solver;
  checker::require_consistent_facts(question.pair.first, solver);
  return question;
}

}  // namespace lw::engine
