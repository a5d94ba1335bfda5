#include "frontend/database.h"

#include <clang/Tooling/JSONCompilationDatabase.h>
#include <fmt/format.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/Triple.h>

#include <filesystem>
#include <set>

#include "frontend/clang_versions.h"
#include "support/diagnostic.h"
#include "support/files.h"

namespace lw::frontend {
namespace {

namespace fs = std::filesystem;
namespace options = driver_options;
using Words = std::vector<std::string>;

/// These load code, read or write other files, or are spelled differently by GCC and Clang, and
/// none changes what a function computes.
constexpr std::string_view kDroppedPrefixes[] = {
    "-fauto-profile", "-fcf-protection", "-fcolor",   "-fcoverage", "-fcrash",
    "-fdebug",        "-fdiagnostics",   "-ffile-",   "-flto",      "-fmodule",
    "-fno-sanitize",  "-fpass-plugin",   "-fpch",     "-fplugin",   "-fproc-stat",
    "-fprofile",      "-fsanitize",      "-fsave",    "-fstack",    "-fsyntax-only",
    "-ftest-",        "-ftime",          "-ftrivial", "-fuse-",     "-mllvm",
    "-mtune"};

constexpr unsigned kPathOptions[] = {
    options::OPT_I,       options::OPT_isystem, options::OPT_iquote,   options::OPT_idirafter,
    options::OPT_include, options::OPT_imacros, options::OPT_isysroot, options::OPT__sysroot_EQ};

constexpr unsigned kPlainOptions[] = {
    options::OPT_D,       options::OPT_U,          options::OPT_std_EQ,  options::OPT_ansi,
    options::OPT_pthread, options::OPT_nostdinc,   options::OPT_target,  options::OPT_stdlib_EQ,
    options::OPT_O_Group, options::OPT_nostdincxx, options::OPT_f_Group, options::OPT_m_Group};

bool is_source(const fs::path& file) {
  return llvm::is_contained(std::array{".c", ".cc", ".cpp", ".cxx", ".c++", ".C"},
                            file.extension());
}

/// The machine that a cross compiler's name gives, as in "aarch64-linux-gnu-gcc"; else empty.
std::string machine_of(const std::string& compiler) {
  llvm::StringRef prefix = compiler;
  prefix = prefix.rtrim("0123456789.").rtrim('-').rsplit('-').first;
  const llvm::Triple::ArchType architecture = llvm::Triple(prefix).getArch();
  const bool is_foreign = architecture != llvm::Triple::UnknownArch &&
                          architecture != llvm::Triple(llvm::sys::getProcessTriple()).getArch();
  return is_foreign ? prefix.str() : "";
}

void add_flag(const llvm::opt::Arg& argument, const llvm::opt::ArgList& all, const fs::path& folder,
              Words& flags) {
  const llvm::opt::Option& option = argument.getOption();
  const auto matches = [&](unsigned id) { return option.matches(id); };
  const auto starts = [&](std::string_view prefix) {
    return argument.getSpelling().starts_with(prefix);
  };
  if (llvm::any_of(kPathOptions, matches)) {
    const fs::path path = folder / argument.getValue();
    std::error_code ignored;
    // A file to include may also be found on the include path.
    const bool is_searched = (matches(options::OPT_include) || matches(options::OPT_imacros)) &&
                             !fs::exists(path, ignored);
    flags.push_back(option.getPrefixedName().str() +
                    (is_searched ? argument.getValue() : path.string()));
  } else if (matches(options::OPT_Wp_COMMA)) {
    for (const llvm::StringRef value : argument.getValues()) {
      if (value.starts_with("-D") || value.starts_with("-U")) flags.push_back(value.str());
    }
  } else if (llvm::any_of(kPlainOptions, matches) && !option.hasFlag(options::Unsupported) &&
             llvm::none_of(kDroppedPrefixes, starts)) {
    llvm::opt::ArgStringList words;
    argument.render(all, words);
    flags.insert(flags.end(), words.begin(), words.end());
  }
}

Words usable_flags(const clang::tooling::CompileCommand& command) {
  std::vector<const char*> words;
  for (const std::string& word : llvm::drop_begin(command.CommandLine))
    words.push_back(word.c_str());
  unsigned missing_index = 0;
  unsigned missing_count = 0;
  const llvm::opt::InputArgList parsed = getDriverOptTable().ParseArgs(
      words, missing_index, missing_count, llvm::opt::Visibility(options::ClangOption));

  const std::string compiler = fs::path(command.CommandLine.front()).filename();
  const fs::path file = command.Filename;
  const llvm::StringRef language = parsed.getLastArgValue(options::OPT_x);
  const bool is_c = !language.empty() ? language == "c" || language == "c-header"
                                      : (file.extension() == ".c" || file.extension() == ".h") &&
                                            compiler.find("++") == std::string::npos;
  // The compilers' own default dialects, unless a later flag says otherwise.
  Words flags = {is_c ? "-xc" : "-xc++", is_c ? "-std=gnu17" : "-std=gnu++17"};
  if (const std::string machine = machine_of(compiler); !machine.empty())
    flags.push_back("--target=" + machine);
  for (const llvm::opt::Arg* argument : parsed)
    add_flag(*argument, parsed, command.Directory, flags);
  return flags;
}

/// The database's text, with each relative "directory" taken from the database's own.
std::string with_absolute_folders(const fs::path& file) {
  const std::shared_ptr<const SourceFile> source = read_file(file);
  llvm::StringRef text = source->text;
  text.consume_front("\xEF\xBB\xBF");
  llvm::Expected<llvm::json::Value> json = llvm::json::parse(text);
  if (!json) {
    fail(Problem::BadInput,
         fmt::format("cannot read '{}': {}", file.string(), llvm::toString(json.takeError())));
  }
  if (llvm::json::Array* entries = json->getAsArray()) {
    for (llvm::json::Value& entry : *entries) {
      llvm::json::Object* fields = entry.getAsObject();
      const auto folder = fields != nullptr ? fields->getString("directory") : std::nullopt;
      if (!folder) continue;
      (*fields)["directory"] =
          (fs::absolute(file).parent_path() / folder->str()).lexically_normal().string();
    }
  }
  return llvm::formatv("{0}", *json).str();
}

}  // namespace

struct Database::State {
  std::unique_ptr<clang::tooling::CompilationDatabase> commands;
};

Database::Database(const std::string& path) : state_(std::make_unique<State>()) {
  std::error_code ignored;
  const fs::path file =
      fs::is_directory(path, ignored) ? fs::path(path) / "compile_commands.json" : fs::path(path);
  if (!fs::exists(file, ignored)) {
    throw Failure({.problem = Problem::BadInput,
                   .message = fmt::format("there is no '{}'", file.string()),
                   .help = "CMake writes one with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON, and "
                           "'bear -- make' for other builds"});
  }
  std::string error;
  const std::string text = with_absolute_folders(file);
  std::unique_ptr<clang::tooling::CompilationDatabase> commands =
      clang::tooling::JSONCompilationDatabase::loadFromBuffer(
          text, error, clang::tooling::JSONCommandLineSyntax::AutoDetect);
  if (!commands) fail(Problem::BadInput, fmt::format("cannot read '{}': {}", file.string(), error));
  if (commands->getAllFiles().empty())
    fail(Problem::BadInput, fmt::format("'{}' lists no files", file.string()));
  state_->commands = clang::tooling::inferMissingCompileCommands(
      clang::tooling::expandResponseFiles(std::move(commands), llvm::vfs::getRealFileSystem()));
}

Database::~Database() = default;

Words Database::files() const {
  std::set<std::string> found;
  for (const std::string& file : state_->commands->getAllFiles()) {
    if (is_source(file)) found.insert(file);
  }
  return {found.begin(), found.end()};
}

Words Database::flags_for(const std::string& file) const {
  const auto commands =
      state_->commands->getCompileCommands(fs::absolute(file).lexically_normal().string());
  if (commands.empty() || commands.front().CommandLine.empty())
    fail(Problem::BadInput, fmt::format("the build has no command that suits '{}'", file));
  return usable_flags(commands.front());
}

}  // namespace lw::frontend
