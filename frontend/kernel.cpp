#include "frontend/kernel.h"

#include "frontend/annotations.h"
#include "frontend/arithmetic_modes.h"
#include "frontend/declarations.h"
#include "frontend/jumps.h"
#include "frontend/lessons.h"
#include "frontend/memory_calls.h"
#include "frontend/outer_branches.h"
#include "frontend/premises.h"
#include "frontend/statements.h"
#include "frontend/surroundings.h"
#include "frontend/syntax.h"
#include "frontend/types.h"
#include "frontend/vectors/storage.h"
#include "frontend/vectors/use.h"
#include "ir/kernel_source.h"

namespace lw::frontend {
namespace {

/// What is read as one kernel.
struct Subject {
  const FunctionText& text;
  std::span<const Passage> passages;
  const clang::CompoundStmt& body;    ///< Their statements, and the annotations that hold for them.
  OuterVariables* outside = nullptr;  ///< Null for a whole function.
};

ir::KernelSource source_of(const Subject& subject) {
  const FunctionText& text = subject.text;
  const bool is_cpp = text.parsed.ast().getLangOpts().CPlusPlus;
  ir::KernelSource source{.language = is_cpp ? ir::Language::Cpp : ir::Language::C,
                          .body = text.body,
                          .extent = {text.body.file, text.body.begin + 1, text.body.end - 1}};
  const auto add = [&](const std::vector<std::string>& branches) {
    for (const std::string& branch : branches) {
      if (!llvm::is_contained(source.branches, branch)) source.branches.push_back(branch);
    }
  };
  for (const Passage& passage : subject.passages) add(text.branches(passage));
  if (subject.outside != nullptr) {
    source.part = ir::Part::Statements;
    source.extent.begin = subject.passages.front().where.begin;
    source.extent.end = subject.passages.back().room.end;
    subject.outside->describe(source);
    add(outer_branches(text, {source.extent.begin, subject.passages.back().where.end},
                       subject.body));
  }
  return source;
}

std::optional<ir::Type> result_type(const Parsed& parsed, const clang::FunctionDecl& function) {
  const clang::QualType type = function.getReturnType();
  if (type->isVoidType()) return {};
  const std::optional<ir::Type> result = arithmetic_type(parsed.ast(), type);
  if (!result || type->isEnumeralType()) {
    parsed.refuse(&function, fmt::format("a function that returns '{}'", type_name(type)));
  }
  // The IR has one name for `long` and `long long`, so new code could deduce the other.
  if (type->getContainedAutoType() != nullptr && !ir::is_float(*result) &&
      !type->isSpecificBuiltinType(clang::BuiltinType::Int)) {
    parsed.refuse(&function, fmt::format("a result that is deduced as '{}'", type_name(type)),
                  "write the type in place of 'auto'");
  }
  return result;
}

/// A statement that may return early is one with all that follow it, which it puts under a
/// condition.
std::vector<ir::SourceStatement> read_passages(Reading& reading, const Subject& subject,
                                               ir::Block& block) {
  std::vector<const clang::Stmt*> statements;
  std::vector<SourceRange> places;
  for (const Passage& passage : subject.passages) {
    llvm::append_range(statements, passage.statements);
    places.resize(statements.size(), passage.where);
  }
  std::vector<ir::SourceStatement> sources;
  for (std::size_t at = 0; at < statements.size();) {
    const std::size_t first = block.size();
    const bool takes_rest = subject.outside == nullptr && returns_early(reading, statements[at]);
    if (takes_rest) {
      read_rest_of_kernel(reading, Statements(statements).drop_front(at), block);
    } else {
      read_statement(reading, statements[at], block);
    }
    ir::SourceStatement source = source_statement(reading, statements[at], places[at]);
    while (++at < statements.size() && takes_rest) {
      const ir::SourceStatement next = source_statement(reading, statements[at], places[at]);
      source.where.end = next.where.end;
      llvm::append_range(source.declares, next.declares);
      llvm::append_range(source.mentions, next.mentions);
      llvm::append_range(source.changes, next.changes);
    }
    for (const ir::Stmt& made : llvm::drop_begin(block, first)) source.ids.push_back(made->id);
    sources.push_back(std::move(source));
  }
  return sources;
}

ir::Kernel read_once(Reading& reading, const Subject& subject) {
  const Parsed& parsed = reading.parsed;
  const clang::FunctionDecl& function = reading.function;
  const bool is_whole = subject.outside == nullptr;
  ir::KernelSource source = source_of(subject);
  reading.tokens = between(subject.text.tokens, source.extent.begin, source.body.end);
  reading.comments =
      CommentQueue(between(subject.text.compiled_tokens, source.extent.begin, source.body.end));

  ir::Kernel kernel{
      .where = parsed.where(&function),
      .strict_aliasing = parsed.strict_aliasing() && !reading.lessons.contains(kPunsMemory)};
  if (is_whole) {
    kernel.result = result_type(parsed, function);
    for (const clang::ParmVarDecl* parameter : function.parameters()) {
      read_parameter(reading, parameter);
      reading.flow.inputs.push_back(parameter);
    }
  } else {
    subject.outside->bind(reading, subject.passages.front().where, kernel.body);
  }
  reading.is_kernel = true;
  read_annotations(reading, kernel);
  follow_parameters(reading, kernel.body);
  source.statements = read_passages(reading, subject, kernel.body);
  if (is_whole) close_block(reading, source.body.end, kernel.body);
  if (!is_whole) subject.outside->leave(reading, subject.passages.back().where, kernel.body);
  if (kernel.result && (kernel.body.empty() || ir::as<ir::Return>(kernel.body.back()) == nullptr)) {
    parsed.refuse(&function, "a function with a result that does not end in 'return'");
  }

  kernel.parameters = finish_parameters(reading, kernel.body);
  kernel.obligations = std::move(reading.obligations);
  ir::Premises premises = read_premises(reading, kernel.body, source.branches);
  premises.vectors = find_vector_use(reading, source.branches);
  source.premises = std::make_shared<const ir::Premises>(std::move(premises));
  kernel.source = std::make_shared<const ir::KernelSource>(std::move(source));
  if (!is_whole) subject.outside->finish(kernel);
  return kernel;
}

ir::Kernel read_with(const StorageDemands& demands, const Subject& subject) {
  const FunctionText& text = subject.text;
  std::set<std::string> lessons;
  std::set<const clang::VarDecl*> unchanging;
  while (true) {
    Reading reading(text.parsed, text.function, subject.body);
    reading.flow.demands = &demands;
    reading.lessons = lessons;
    reading.unchanging = unchanging;
    ir::Kernel kernel;
    try {
      kernel = read_once(reading, subject);
    } catch (const LaneLesson& lesson) {
      lessons.insert(lesson.text);
      continue;
    }
    if (!is_settled(reading, kernel, lessons)) continue;
    // Only now is it known which outer variables can be sizes and strides, as parameters can.
    if (subject.outside != nullptr) unchanging.merge(subject.outside->unchanging(kernel));
    if (unchanging == reading.unchanging) return kernel;
  }
}

ir::Kernel read(const Subject& subject) {
  return read_until_settled(
      [&](const StorageDemands& demands) { return read_with(demands, subject); });
}

/// Gives the text of each `#if` group to all the statements that it meets, or else to a neighbour.
/// They are then kept or replaced together, like those of one macro.
void take_in_groups(const FunctionText& text, std::vector<Passage>& passages) {
  for (const SourceRange& group : text.directives.groups()) {
    auto passage = std::ranges::find_if(
        passages, [&](const Passage& each) { return each.where.end > group.begin; });
    if (passage == passages.end()) --passage;
    do {
      passage->where.begin = std::min(passage->where.begin, group.begin);
      passage->where.end = std::max(passage->where.end, group.end);
    } while (++passage != passages.end() && passage->where.begin < group.end);
  }
}

}  // namespace

void check_function(const FunctionText& text) {
  const clang::FunctionDecl& function = text.function;
  const clang::Stmt* body = function.getBody();
  const auto refuse_if = [&](bool condition, const char* construct, const char* help = "") {
    if (condition) text.parsed.refuse(&function, construct, help);
  };
  refuse_if(function.isDependentContext(), "a template without its arguments",
            "name one instance, as in kernel(\"fir<float, 5>\")");
  refuse_if(function.isConsteval(), "a consteval function");
  refuse_if(is_declared_constexpr(function) && !text.parsed.ast().getLangOpts().CPlusPlus20,
            "a constexpr function before C++20");
  refuse_if(isa<clang::CoroutineBodyStmt>(body), "a coroutine");
  refuse_if(body->getBeginLoc().isMacroID() || body->getEndLoc().isMacroID() || text.tokens.empty(),
            "a function whose braces come from a macro");
  text.directives.check_arithmetic();
  check_arithmetic_pragmas(text.parsed, function);
}

ir::Kernel read_whole(const FunctionText& text) {
  const auto* body = dyn_cast<clang::CompoundStmt>(text.function.getBody());
  if (body == nullptr) text.parsed.refuse(&text.function, describe(text.function.getBody()));
  // Its initialisers may keep a parameter's address, or make a member from a restrict pointer.
  if (isa<clang::CXXConstructorDecl>(text.function))
    text.parsed.refuse(&text.function, "a constructor's initialisers");
  std::vector<Passage> passages = text.passages(*body);
  // Vectors cannot pass from one region to another.
  if (mentions_vectors(body)) take_in_groups(text, passages);
  std::size_t gap = text.body.begin;
  const auto check_gap = [&](std::size_t end) {
    if (const Directive* found = text.directives.barrier(gap, end)) text.directives.refuse(*found);
  };
  for (const Passage& passage : passages) {
    check_gap(std::max(gap, passage.where.begin));
    gap = passage.where.end;
  }
  check_gap(text.body.end);
  return read({text, passages, *body});
}

ir::Kernel read_region(const FunctionText& text, std::span<const Passage> passages,
                       OuterVariables& outside) {
  std::vector<clang::Stmt*> statements;
  const auto add = [&](const std::vector<const clang::Stmt*>& more) {
    for (const clang::Stmt* each : more) statements.push_back(const_cast<clang::Stmt*>(each));
  };
  add(outside.annotations());
  for (const Passage& passage : passages) add(passage.statements);
  const clang::Stmt* body = text.function.getBody();
  return read({text, passages,
               *clang::CompoundStmt::Create(text.parsed.ast(), statements, {}, body->getBeginLoc(),
                                            body->getEndLoc()),
               &outside});
}

}  // namespace lw::frontend
