#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "ir/access.h"
#include "ir/simplify.h"
#include "rewrites/parse.h"
#include "rewrites/primitives/all.h"
#include "rewrites/rewrite.h"

namespace lw::rewrites {
namespace {

/// The kernel's arrays, and what their paths and those of its scalars read.
std::vector<ir::Sym> memory_of(const ir::Kernel& kernel, bool with_cells) {
  std::vector<ir::Sym> found;
  for (const ir::Sym& parameter : kernel.parameters) {
    if (!with_cells || !parameter->access) continue;
    for (const ir::Sym& cell : parameter->access->cells) {
      if (std::ranges::count(found, cell) == 0) found.push_back(cell);
    }
  }
  std::ranges::copy_if(kernel.parameters, std::back_inserter(found), [](const ir::Sym& parameter) {
    return parameter->role == ir::Role::Array &&
           !(parameter->access && parameter->access->is_stand_in);
  });
  return found;
}

ir::Sym array_named(const ir::Kernel& kernel, const std::string& name) {
  const std::vector<ir::Sym> arrays = memory_of(kernel, false);
  if (ir::Sym array = ir::find_named(arrays, name)) return array;
  std::string known;
  for (const ir::Sym& array : arrays) known += (known.empty() ? "" : ", ") + array->name;
  fail(Problem::BadInput, fmt::format("'{}' has no array parameter '{}'; it has {}", kernel.name,
                                      name, known.empty() ? "none" : known));
}

/// An array, a scalar that a path names, or else all the members of a struct or an array of them.
std::vector<ir::Sym> memory_named(const ir::Kernel& kernel, const std::string& name) {
  if (ir::Sym array = ir::find_named(memory_of(kernel, false), name)) return {array};
  std::vector<ir::Sym> found = memory_of(kernel, true);
  std::erase_if(found, [&](const ir::Sym& part) {
    const bool is_scalar = part->type != ir::Type::Index && ir::answers_to(*part, name);
    return !is_scalar && !(part->access && part->access->home_name == name);
  });
  return found.empty() ? std::vector{array_named(kernel, name)} : found;
}

ir::OptIn opt_in_named(const std::string& name) {
  std::string known;
  for (const ir::OptIn opt_in : ir::all_opt_ins()) {
    if (ir::name(opt_in) == name) return opt_in;
    known += fmt::format("{}{}", known.empty() ? "" : ", ", ir::name(opt_in));
  }
  fail(Problem::BadInput, fmt::format("there is no opt-in '{}'; there are {}", name, known));
}

List allow(Rewrite& rw, const Arguments& args) {
  rw.declare([&](ir::Kernel& kernel) {
    for (const std::string& name : args.texts("name")) {
      if (!kernel.allows(opt_in_named(name))) kernel.allowed.push_back(opt_in_named(name));
    }
    std::ranges::sort(kernel.allowed);
  });
  return {};
}

List assume(Rewrite& rw, const Arguments& args) {
  rw.declare([&](ir::Kernel& kernel) {
    kernel.declared.push_back({parse(args.text("condition"), kernel.parameters, ir::Type::Bool)});
  });
  return {};
}

List disjoint(Rewrite& rw, const Arguments& args) {
  rw.declare([&](ir::Kernel& kernel) {
    std::vector<ir::Sym> earlier;
    for (const std::string& name : args.texts("array")) {
      const std::vector<ir::Sym> arrays = memory_named(kernel, name);
      for (const ir::Sym& array : arrays) {
        for (const ir::Sym& other : earlier) {
          if (other == array)
            fail(Problem::BadInput, fmt::format("'{}' cannot be disjoint from itself", name));
          kernel.disjoint.emplace_back(other, array);
        }
        const bool names_rows = name.find("[]") != std::string::npos && ir::has_parts(*array);
        if (names_rows && ir::rows_may_meet(kernel, array))
          kernel.disjoint.emplace_back(array, array);
      }
      earlier.insert(earlier.end(), arrays.begin(), arrays.end());
    }
  });
  return {};
}

List range(Rewrite& rw, const Arguments& args) {
  const bool is_ordered = args.number("low") <= args.number("high");
  if (!is_ordered) fail(Problem::BadInput, "no value lies in this range");
  rw.declare([&](ir::Kernel& kernel) {
    const ir::Sym array = array_named(kernel, args.text("array"));
    kernel.ranges.push_back({array, ir::number(array->type, args.number("low")),
                             ir::number(array->type, args.number("high"))});
  });
  return {};
}

List shape(Rewrite& rw, const Arguments& args) {
  if (rw.has_edits()) fail(Problem::BadInput, "a shape must be declared before the first rewrite");
  rw.declare([&](ir::Kernel& kernel) {
    const ir::Sym array = array_named(kernel, args.text("array"));
    if (ir::has_parts(*array))
      fail(Problem::BadInput, fmt::format("'{}' is not a plain pointer", array->name));
    if (array->rank() != 1 || array->shape.front())
      fail(Problem::BadInput, fmt::format("'{}' has a shape already", array->name));
    ir::Symbol symbol = *array;
    symbol.shape.clear();
    for (const std::string& extent : args.texts("extent"))
      symbol.shape.push_back(parse(extent, kernel.parameters, ir::Type::Index));
    const ir::Sym shaped = ir::make_symbol(std::move(symbol));
    kernel.body = ir::redirect(kernel.body, array, shaped, [&](std::vector<ir::Expr> flat) {
      flat.insert(flat.begin(), shaped->rank() - 1, 0);
      return flat;
    });
    kernel.replace_parameter(array, shaped);
  });
  return {};
}

}  // namespace

Primitive allow_primitive() {
  return Primitive{"allow", allow,
                   "Grant opt-ins, which let later steps change the result in stated ways."}
      .rest(
          "name", Kind::Name,
          "`contract`, `reassociate`, `finite`, `approximate`, `precision` or `nondeterministic`");
}

Primitive assume_primitive() {
  return Primitive{"assume", assume, "Declare a precondition, as `lw::assume` does."}.param(
      "condition", Kind::Text, "on the integer parameters, such as `\"n % 8 == 0\"`");
}

Primitive disjoint_primitive() {
  return Primitive{"disjoint", disjoint,
                   "Declare that no two of these arrays overlap, as `lw::disjoint` does."}
      .rest("array", Kind::Text,
            "a parameter, a global or a path; `\"rows[]\"` also keeps those rows apart from each "
            "other");
}

Primitive range_primitive() {
  return Primitive{"range", range,
                   "Declare the range of an array's elements on entry, as `lw::range` does."}
      .param("array", Kind::Text, "a parameter, a global or a path")
      .param("low", Kind::Number, "the least value")
      .param("high", Kind::Number, "the greatest value");
}

Primitive shape_primitive() {
  return Primitive{
      "shape", shape,
      "Declare a pointer's row-major shape, as `lw::shape` does, before the first rewrite."}
      .param("array", Kind::Name, "a parameter or a path")
      .rest("extent", Kind::Text, "in the integer parameters, outermost first");
}

}  // namespace lw::rewrites
