#include "frontend/translation_unit.h"

#include <llvm/Support/Path.h>

#include "frontend/arithmetic_modes.h"
#include "frontend/clang_versions.h"
#include "frontend/generic_constants.h"
#include "frontend/instances.h"
#include "frontend/kernel.h"
#include "frontend/loop_syntax.h"
#include "frontend/regions.h"
#include "frontend/surroundings.h"
#include "frontend/vectors/catalog.h"
#include "frontend/vectors/storage.h"
#include "ir/vector_use.h"
#include "support/processor.h"

namespace lw::frontend {
namespace {

bool is_header(const SourceFile& file) {
  return llvm::is_contained({".h", ".hh", ".hpp", ".hxx", ".h++", ".inl", ".ipp", ".tpp", ".tcc"},
                            llvm::sys::path::extension(file.path));
}

/// What `-x` or `-std` says, if either is given.
std::optional<ir::Language> language_in(const std::vector<std::string>& flags) {
  std::optional<ir::Language> language;
  for (std::size_t i = 0; i < flags.size(); ++i) {
    const std::string flag =
        flags[i] == "-x" && i + 1 < flags.size() ? "-x" + flags[++i] : flags[i];
    if (flag.starts_with("-xc") || flag.starts_with("-std=") || flag.starts_with("--std="))
      language = flag.find("++") != std::string::npos ? ir::Language::Cpp : ir::Language::C;
  }
  return language;
}

/// Defaults come first, so that the user's flags override them.
std::vector<std::string> all_flags(ir::Language language, const ParseOptions& options) {
  // Compilers default to GNU's C17, and the strict dialect hides names such as M_PI.
  std::vector<std::string> flags = language == ir::Language::C
                                       ? std::vector<std::string>{"-xc", "-std=gnu17"}
                                       : std::vector<std::string>{"-xc++", "-std=c++20"};
  llvm::append_range(flags, options.flags);
  flags.emplace_back("-ffp-contract=off");
  if (!options.include_folder.empty()) flags.push_back("-isystem" + options.include_folder);
  return flags;
}

/// A file whose intrinsics are macros takes a second parse, in which they are calls.
std::unique_ptr<const Parsed> parse_with_calls(const std::shared_ptr<const SourceFile>& file,
                                               const std::vector<std::string>& flags,
                                               const std::shared_ptr<const Catalog>& catalog) {
  auto parsed = std::make_unique<Parsed>(file, flags);
  if (std::vector<SourceFile> headers = catalog->headers_with_calls(*parsed); !headers.empty())
    parsed = std::make_unique<Parsed>(file, flags, std::move(headers));
  parsed->catalog = catalog;
  return parsed;
}

std::unique_ptr<const Parsed> parse(const std::shared_ptr<const SourceFile>& file,
                                    const ParseOptions& options) {
  const auto catalog = std::make_shared<const Catalog>(options);
  const auto as = [&](ir::Language language) {
    return parse_with_calls(file, all_flags(language, options), catalog);
  };
  if (const std::optional<ir::Language> language = language_in(options.flags);
      language && !file->path.ends_with(".c") &&
      (is_header(*file) || language == ir::Language::Cpp)) {
    return as(*language);
  }
  if (!file->path.ends_with(".h"))
    return as(file->path.ends_with(".c") ? ir::Language::C : ir::Language::Cpp);
  try {
    return as(ir::Language::C);
  } catch (const Failure& in_c) {
    try {
      return as(ir::Language::Cpp);
    } catch (const Failure& in_cpp) {
      // It is more likely written in the language in which it has fewer errors.
      if (in_c.diagnostic.notes.size() < in_cpp.diagnostic.notes.size()) throw Failure(in_c);
      throw;
    }
  }
}

/// Whether the error says that the file, or its flags, are meant for another machine.
bool suits_other_machine(const Diagnostic& error) {
  return error.problem == Problem::BadInput &&
         (!error.where || is_the_compilers(error.where.file->path));
}

/// Leaves in `options` the flags with which it compiled.
std::unique_ptr<const Parsed> parse_for_its_machine(const std::shared_ptr<const SourceFile>& file,
                                                    ParseOptions& options) {
  try {
    return parse(file, options);
  } catch (const Failure& failure) {
    const auto names_machine = [](const std::string& flag) {
      return flag.starts_with("--target") || flag == "-target";
    };
    if (!suits_other_machine(failure.diagnostic) || llvm::any_of(options.flags, names_machine))
      throw;
    std::set<std::string> tried = {"", this_processor().architecture};
    for (const SourceLibrary& library : options.libraries) {
      if (!tried.insert(library.architecture).second) continue;
      // The flags that choose instructions may be those of either machine.
      for (const bool keeps_choices : {true, false}) {
        ParseOptions other = options;
        if (!keeps_choices) {
          if (!failure.diagnostic.where) break;
          std::erase_if(other.flags,
                        [](const std::string& flag) { return flag.starts_with("-m"); });
        }
        other.flags.push_back(fmt::format("--target={}-linux-gnu", library.architecture));
        try {
          std::unique_ptr<const Parsed> parsed = parse(file, other);
          options = std::move(other);
          return parsed;
        } catch (const Failure& again) {
          if (!suits_other_machine(again.diagnostic) && failure.diagnostic.where) throw;
        }
      }
    }
    throw;
  }
}

/// One function of a parsed file.
class FunctionReader {
 public:
  FunctionReader(const Parsed& parsed, std::span<const Token> tokens, Definition definition,
                 const RegionOptions& options)
      : parsed_(parsed), tokens_(tokens), definition_(std::move(definition)), options_(options) {}

  ir::Kernel whole() {
    start();
    ir::Kernel kernel = read_whole(*text_);
    finish(kernel);
    return kernel;
  }

  ir::Function in_parts() {
    ir::Function function{definition_.unique_name, parsed_.where(definition_.function)};
    try {
      function.regions = {whole()};
      return function;
    } catch (const Failure& failure) {
      if (!is_refusal(failure.diagnostic.problem)) throw;
      if (!is_started_) return unread(failure.diagnostic);
      function.obstacle = failure.diagnostic;
    }
    find_regions(*text_, [&](ir::Kernel& region) { finish(region); }, function);
    for (ir::UnreadLoop& loop : function.unread) {
      const auto is_a_symptom = [](const Diagnostic& each) {
        return each.message.ends_with(kOuterVector);
      };
      if (std::erase_if(loop.obstacles, is_a_symptom) > 0 &&
          !llvm::is_contained(llvm::map_range(loop.obstacles, std::mem_fn(&Diagnostic::message)),
                              function.obstacle->message)) {
        loop.obstacles.insert(loop.obstacles.begin(), *function.obstacle);
      }
    }
    return function;
  }

  ir::Function unread(const Diagnostic& obstacle) const {
    ir::Function function{.name = definition_.unique_name,
                          .where = parsed_.where(definition_.function),
                          .obstacle = obstacle};
    leave_unread(parsed_, definition_.function->getBody(), obstacle, function);
    return function;
  }

 private:
  void start() {
    text_.emplace(parsed_, tokens_, *definition_.function);
    check_function(*text_);
    if (options_.is_for_printing) {
      surroundings_ = read_surroundings(*text_, tokens_);
      surroundings_.is_in_header = is_header(*parsed_.file());
      if (definition_.name != definition_.unique_name)
        surroundings_.why_not_callable = "it is overloaded";
    }
    surroundings_.instance = instance_condition(parsed_, *definition_.function);
    is_started_ = true;
  }

  void finish(ir::Kernel& kernel) const {
    ir::KernelSource source = *kernel.source;
    add_surroundings(surroundings_, source);
    kernel.name = definition_.name;
    kernel.source = std::make_shared<const ir::KernelSource>(std::move(source));
    if (options_.accept) options_.accept(kernel);
  }

  const Parsed& parsed_;
  std::span<const Token> tokens_;
  Definition definition_;
  const RegionOptions& options_;
  std::optional<FunctionText> text_;
  ir::KernelSource surroundings_;
  bool is_started_ = false;
};

Definition as_definition(const clang::FunctionDecl& instance) {
  const std::string name = qualified_name(instance);
  return {name, name, &instance};
}

}  // namespace

struct TranslationUnit::State {
  State(const std::shared_ptr<const SourceFile>& file, ParseOptions given)
      : options(std::move(given)),
        parsed(parse_for_its_machine(file, options)),
        tokens(tokenize(*parsed)),
        definitions(find_definitions(*parsed)) {}

  /// Calls `read` with a reader for the function. An instance takes another parse.
  template <class Read>
  auto with_reader(const std::string& name, const RegionOptions& how, const Read& read) const {
    const Definition& definition = look_up(*parsed, definitions, name);
    const GenericConstants constants(*parsed, *definition.function, name);
    const bool has_arguments = without_template_arguments(name) != name || !constants.empty();
    if (!definition.function->isDependentContext() || !has_arguments)
      return read(FunctionReader(*parsed, tokens, definition, how));
    const std::unique_ptr<const Parsed> longer = parse_with_instance(definition, constants, name);
    const std::vector<Token> its_tokens = tokenize(*longer);
    Definition instance = as_definition(requested_instance(*longer, name));
    instance.name = instance.unique_name = constants.reopened(instance.name);
    return read(FunctionReader(*longer, its_tokens, instance, how));
  }

  std::unique_ptr<const Parsed> parse_with_instance(const Definition& generic,
                                                    const GenericConstants& constants,
                                                    const std::string& name) const {
    const SourceFile& original = *parsed->file();
    const std::string text = original.text + request_for(*parsed, generic, constants.instance());
    const auto file = std::make_shared<SourceFile>(SourceFile{original.path, text});
    std::vector<std::string> flags = all_flags(ir::Language::Cpp, options);
    llvm::append_range(flags, constants.disguise(tokens, file->text));
    // Clang keeps its own copy of the disguised text; messages and the output use the real one.
    const auto undisguise = at_scope_exit([&] { file->text = text; });
    try {
      return parse_with_calls(file, flags, parsed->catalog);
    } catch (Failure& failure) {
      Diagnostic& error = failure.diagnostic;
      const auto is_added = [&](const SourceRange& where) {
        return where.file == file && where.begin >= original.text.size();
      };
      std::erase_if(error.notes, [&](const Note& note) { return is_added(note.where); });
      if (is_added(error.where)) error.where = {};
      if (constants.empty() || !error.where) {
        error.message = fmt::format("cannot make the instance '{}': {}", name, error.message);
        if (!constants.empty())
          error.help = "if a parameter's type needs a constant, give its value";
        throw;
      }
      parsed->refuse(error.where,
                     "a template for all values of a constant that this code must know",
                     "give every argument, as in kernel(\"fir<float, 5>\")");
    }
  }

  ParseOptions options;
  std::unique_ptr<const Parsed> parsed;
  std::vector<Token> tokens;
  std::vector<Definition> definitions;
};

TranslationUnit::TranslationUnit(std::shared_ptr<const SourceFile> file,
                                 const ParseOptions& options)
    : state_(std::make_unique<State>(file, options)) {
  check_arithmetic_flags(*state_->parsed, options.flags);
}

TranslationUnit::~TranslationUnit() = default;

std::string TranslationUnit::architecture() const {
  const clang::SourceManager& sources = state_->parsed->sources();
  const std::string own = architecture_of(*state_->parsed);
  for (auto file = sources.fileinfo_begin(); file != sources.fileinfo_end(); ++file) {
    const llvm::StringRef path = file->first.getName();
    if (is_the_compilers(path) && ir::is_header_of_intrinsics(llvm::sys::path::filename(path)))
      return own;
  }
  return {};
}

std::vector<std::string> TranslationUnit::kernel_names() const {
  std::vector<std::string> names;
  for (const Definition& definition : state_->definitions) {
    if (holds_loop(definition.function->getBody())) names.push_back(definition.unique_name);
  }
  return names;
}

ir::Kernel TranslationUnit::read(const std::string& name) const {
  return state_->with_reader(name, {}, [](FunctionReader reader) { return reader.whole(); });
}

ir::Function TranslationUnit::read_function(const std::string& name,
                                            const RegionOptions& options) const {
  return state_->with_reader(name, options,
                             [](FunctionReader reader) { return reader.in_parts(); });
}

std::vector<ir::Function> TranslationUnit::read_functions(const RegionOptions& options) const {
  std::vector<ir::Function> functions;
  for (const Definition& definition : state_->definitions) {
    if (!holds_loop(definition.function->getBody())) continue;
    const clang::FunctionDecl* instance = first_instance(*definition.function);
    FunctionReader reader(*state_->parsed, state_->tokens,
                          instance != nullptr ? as_definition(*instance) : definition, options);
    try {
      functions.push_back(reader.in_parts());
    } catch (const Failure& failure) {
      if (failure.diagnostic.problem == Problem::Internal) throw;
      functions.push_back(reader.unread(failure.diagnostic));
    }
  }
  return functions;
}

}  // namespace lw::frontend
