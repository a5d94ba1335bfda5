#include "rewrites/function_schedule.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "ir/kernel_source.h"
#include "rewrites/concerned.h"
#include "rewrites/selector.h"

namespace lw::rewrites {
namespace {

constexpr std::size_t kMostNotes = 8;

template <class Visit>
void for_each_handle(Value& value, const Visit& visit) {
  if (auto* handle = std::get_if<Handle>(&value.data)) {
    visit(*handle);
  } else if (auto* items = std::get_if<List>(&value.data)) {
    for (Value& item : *items) for_each_handle(item, visit);
  } else if (auto* fields = std::get_if<Options>(&value.data)) {
    for (auto& field : *fields) for_each_handle(field.second, visit);
  }
}

}  // namespace

Diagnostic why_unread(const ir::UnreadLoop& loop) {
  Diagnostic reason = loop.obstacles.front();
  for (std::size_t i = 1; i < std::min(loop.obstacles.size(), kMostNotes); ++i)
    reason.notes.push_back({loop.obstacles[i].message, loop.obstacles[i].where});
  return reason;
}

Diagnostic why_unread(const ir::Function& function) {
  return function.unread.empty() ? function.obstacle.value() : why_unread(function.unread.front());
}

FunctionSchedule::FunctionSchedule(ir::Function function, std::vector<Schedule> regions)
    : function_(std::move(function)), regions_(std::move(regions)) {}

List FunctionSchedule::apply(const Primitive& primitive, List arguments) {
  if (is_plain()) return regions_.front().apply(primitive, std::move(arguments));
  ir::Outline before = outline();
  arguments = resolved(before, primitive, std::move(arguments));
  const std::optional<std::size_t> region = region_named(primitive, arguments);
  if (!region) {
    apply_everywhere(primitive, arguments);
    const Step step{&primitive, Arguments(primitive, std::move(arguments), {})};
    last_ = std::make_shared<const Record>(Record{{std::make_shared<const Step>(step)}, last_});
    return {};
  }
  Schedule& schedule = regions_[*region];
  List results = schedule.apply(primitive, std::get<List>(inward({std::move(arguments)}).data));
  last_ = std::make_shared<const Record>(
      Record{{schedule.state().last, std::move(before.statements)}, last_});
  return std::get<List>(outward(*region, {std::move(results)}).data);
}

List FunctionSchedule::ask(const Primitive& query, List arguments) {
  if (is_plain()) return regions_.front().ask(query, std::move(arguments));
  const ir::Outline now = outline();
  arguments = resolved(now, query, std::move(arguments));
  if (query.name == "loops") {
    List loops;
    for (std::size_t region = 0; region < regions_.size(); ++region) {
      const Value found = outward(region, regions_[region].ask(query, {}).front());
      loops.insert(loops.end(), found.as<List>()->begin(), found.as<List>()->end());
    }
    return {{std::move(loops)}};
  }
  const std::optional<std::size_t> region = region_named(query, arguments);
  if (!region && !arguments.empty() && query.parameters.front().kind == Kind::Pattern)
    return search(now, query, arguments.front());
  List results =
      regions_[region.value_or(0)].ask(query, std::get<List>(inward({std::move(arguments)}).data));
  return std::get<List>(outward(region.value_or(0), {std::move(results)}).data);
}

List FunctionSchedule::search(const ir::Outline& outline, const Primitive& query,
                              const Value& what) const {
  if (query.name == "find") return {{resolve(outline, what, Kind::Statement)}};
  List found;
  for (const ir::Stmt& stmt :
       select_all(outline.statements, *what.as<std::string>(), Kind::Statement)) {
    const ir::Outline::Entry entry = outline.entry_of(stmt);
    if (entry.is_read) found.push_back({outward(entry.index, stmt->id)});
  }
  return {query.name == "exists" ? Value{!found.empty()} : Value{std::move(found)}};
}

void FunctionSchedule::apply_everywhere(const Primitive& primitive, const List& arguments) {
  std::vector<const ir::Kernel*> kernels;
  kernels.reserve(regions_.size());
  for (const Schedule& region : regions_) kernels.push_back(&region.kernel());
  const std::vector<Delivery> deliveries = concerned_regions(kernels, primitive, arguments);
  const State before = state();
  try {
    for (const Delivery& each : deliveries) regions_[each.region].apply(primitive, each.arguments);
  } catch (...) {
    restore(before);
    throw;
  }
}

ir::Outline FunctionSchedule::outline() const {
  std::vector<const ir::Block*> bodies;
  bodies.reserve(regions_.size());
  for (const Schedule& region : regions_) bodies.push_back(&region.kernel().body);
  return {function_, bodies};
}

Handle FunctionSchedule::outward(std::size_t region, ir::StmtId id) const {
  const std::size_t both = id * regions_.size() + region;
  if (both > std::numeric_limits<ir::StmtId>::max())
    fail(Problem::BadInput, "the script has made too many statements");
  return {static_cast<ir::StmtId>(both)};
}

Value FunctionSchedule::outward(std::size_t region, Value value) const {
  for_each_handle(value, [&](Handle& handle) { handle = outward(region, handle.id); });
  return value;
}

Value FunctionSchedule::inward(Value value) const {
  for_each_handle(value,
                  [&](Handle& handle) { handle.id /= static_cast<ir::StmtId>(regions_.size()); });
  return value;
}

Handle FunctionSchedule::resolve(const ir::Outline& outline, const Value& name, Kind kind) const {
  if (const auto* handle = name.as<Handle>()) return *handle;
  const ir::Stmt stmt = select_one(outline.statements, *name.as<std::string>(), kind);
  const ir::Outline::Entry entry = outline.entry_of(stmt);
  if (!entry.is_read) throw Failure(why_unread(function_.unread[entry.index]));
  return outward(entry.index, stmt->id);
}

List FunctionSchedule::resolved(const ir::Outline& outline, const Primitive& primitive,
                                List arguments) const {
  const Arguments bound(primitive, std::move(arguments),
                        [&](const Value& name, Kind kind) { return resolve(outline, name, kind); });
  List ordered;
  Options options;
  for (const Parameter& parameter : primitive.parameters) {
    if (!bound.has(parameter.name)) continue;
    const Value& value = bound[parameter.name];
    switch (parameter.passing) {
      case Parameter::Passing::Position: ordered.push_back(value); break;
      case Parameter::Passing::Option: options[parameter.name] = value; break;
      case Parameter::Passing::Rest:
        ordered.insert(ordered.end(), value.as<List>()->begin(), value.as<List>()->end());
    }
  }
  if (!options.empty()) ordered.push_back({std::move(options)});
  return ordered;
}

std::optional<std::size_t> FunctionSchedule::region_named(const Primitive& primitive,
                                                          const List& arguments) const {
  std::optional<Handle> first;
  Value all{arguments};
  for_each_handle(all, [&](const Handle& handle) {
    if (!first) first = handle;
    if (region_of(handle) == region_of(*first)) return;
    const auto note = [&](Handle named, const char* text) {
      const Handle inner = *inward({named}).as<Handle>();
      return Note{text, regions_[region_of(named)].site(inner).stmt()->origin.where};
    };
    throw Failure({.problem = Problem::Unsupported,
                   .message = fmt::format("cannot use '{}' across two regions", primitive.name),
                   .notes = {note(*first, "this lies in one"),
                             note(handle, "this in another, past code that is not read with it")}});
  });
  return first ? std::optional(region_of(*first)) : std::nullopt;
}

void FunctionSchedule::prove() const {
  for (const Schedule& region : regions_) region.prove();
}

FunctionSchedule::State FunctionSchedule::state() const {
  State now{.last = last_};
  for (const Schedule& region : regions_) now.regions.push_back(region.state());
  return now;
}

FunctionSchedule::State FunctionSchedule::first_state() const {
  State first;
  for (const Schedule& region : regions_) first.regions.push_back(region.first_state());
  return first;
}

void FunctionSchedule::restore(const State& earlier) {
  for (std::size_t i = 0; i < regions_.size(); ++i) regions_[i].restore(earlier.regions[i]);
  last_ = earlier.last;
}

ir::Function FunctionSchedule::function() const {
  ir::Function now = function_;
  for (std::size_t i = 0; i < regions_.size(); ++i) now.regions[i] = regions_[i].kernel();
  return now;
}

std::vector<TracedStep> FunctionSchedule::steps() const {
  if (is_plain()) return steps_up_to(regions_.front().state().last);
  std::vector<TracedStep> steps;
  for (const Record* record = last_.get(); record != nullptr; record = record->previous.get())
    steps.push_back(record->traced);
  return {steps.rbegin(), steps.rend()};
}

}  // namespace lw::rewrites
