#include "rewrites/trace.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "ir/traverse.h"
#include "rewrites/selector.h"
#include "support/diagnostic.h"
#include "support/overloaded.h"

namespace lw::rewrites {
namespace {

std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') literal += '\\';
    literal += static_cast<unsigned char>(c) < ' ' ? fmt::format("\\{:03}", static_cast<int>(c))
                                                   : std::string(1, c);
  }
  return literal + '"';
}

std::string number_literal(double number) {
  if (std::isnan(number)) return "0 / 0";
  if (std::isinf(number)) return number > 0 ? "math.huge" : "-math.huge";
  return number == 0 && std::signbit(number) ? "-0.0" : fmt::format("{}", number);
}

std::string literal(const Value& value, Kind kind, const ir::Block& body, const ir::Block& scope) {
  return std::visit(Overloaded{
                        [](std::int64_t number) { return std::to_string(number); },
                        [](double number) { return number_literal(number); },
                        [](const std::string& text) { return string_literal(text); },
                        [&](Handle handle) {
                          ir::Stmt stmt;
                          ir::walk(body, [&](const ir::Stmt& other) {
                            if (other->id == handle.id) stmt = other;
                          });
                          if (kind == Kind::Buffer)
                            return fmt::format("k:declaration({})", string_literal(selector_for(
                                                                        scope, stmt, Kind::Local)));
                          return string_literal(selector_for(scope, stmt, kind));
                        },
                        [&](const List& items) {
                          std::vector<std::string> parts;
                          parts.reserve(items.size());
                          for (const Value& item : items)
                            parts.push_back(literal(item, kind, body, scope));
                          const std::string joined = fmt::format("{}", fmt::join(parts, ", "));
                          return kind == Kind::Integers ? "{" + joined + "}" : joined;
                        },
                        [](const auto&) { return std::string("nil"); },
                    },
                    value.data);
}

std::string call(const Step& step, const ir::Block& scope) {
  std::vector<std::string> parts;
  std::vector<std::string> options;
  for (const Parameter& parameter : step.primitive->parameters) {
    if (!step.arguments.has(parameter.name)) continue;
    std::string text = literal(step.arguments[parameter.name], parameter.kind, step.body, scope);
    if (parameter.passing == Parameter::Passing::Option) {
      options.push_back(parameter.name + " = " + text);
    } else {
      parts.push_back(std::move(text));
    }
  }
  if (!options.empty()) parts.push_back(fmt::format("{{{}}}", fmt::join(options, ", ")));
  return fmt::format("k:{}({})", step.primitive->name, fmt::join(parts, ", "));
}

}  // namespace

bool is_trace(const std::shared_ptr<const SourceFile>& script) {
  const std::string_view header = kTraceHeader.substr(0, kTraceHeader.size() - 1);
  const std::string_view words = header.substr(0, header.rfind(' ') + 1);
  if (!script->text.starts_with(words)) return false;
  const SourceRange line = line_of(script, 1);
  const std::string_view format =
      line.text().substr(0, line.text().find_first_not_of("0123456789", words.size()));
  if (format == header) return true;
  throw Failure({.problem = Problem::BadInput,
                 .message = "this version of Loopwright does not know this format of trace",
                 .where = line,
                 .whole_line = true,
                 .help = "update Loopwright, or write the trace again with --trace"});
}

std::string call_text(const TracedStep& traced) {
  return call(*traced.step, traced.outline.empty() ? traced.step->body : traced.outline);
}

std::string trace(const std::string& kernel_name, const std::vector<TracedStep>& steps) {
  std::string script = fmt::format("local k = kernel({})\n", string_literal(kernel_name));
  for (const TracedStep& traced : steps) script += call_text(traced) + "\n";
  return script;
}

std::string trace(const std::string& kernel_name, const std::shared_ptr<const Step>& last) {
  return trace(kernel_name, steps_up_to(last));
}

std::vector<TracedStep> steps_up_to(const std::shared_ptr<const Step>& last) {
  std::vector<TracedStep> steps;
  for (std::shared_ptr<const Step> step = last; step; step = step->previous)
    steps.push_back({step});
  return {steps.rbegin(), steps.rend()};
}

}  // namespace lw::rewrites
