// A Lua state that cannot reach files, processes or the clock, and always does the same.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "support/diagnostic.h"

struct lua_State;

namespace lw::engine {

class Sandbox {
 public:
  /// A function for scripts. It reads its arguments from the stack, returns the number of results
  /// that it pushed, and may throw `Failure`.
  using Binding = std::function<int(lua_State*)>;

  /// `require` looks in the library, then beside the script.
  Sandbox(std::string script_folder, std::string library_folder);
  ~Sandbox();
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;

  lua_State* state() const { return state_; }
  /// A failure in `binding` gets the script's line. `step` names it in messages from the library.
  void push(Binding binding, const std::string& step = "");

  /// Runs a file of the library, or the user's script. Any error is thrown as a located `Failure`.
  void run_library(const std::string& name);
  /// Gives the string that it returns, if any.
  std::string run_script(const std::shared_ptr<const SourceFile>& file);
  void run_script(const std::string& path);

  /// Calls the function under the top `arguments` values, leaving all its results in their place.
  /// Errors are thrown as `Failure`.
  void call(int arguments);

  /// The lines of the user's code that are running, outermost first.
  std::vector<SourceRange> user_lines() const;

 private:
  struct Chunk {
    std::shared_ptr<const SourceFile> file;
    bool is_library = false;
  };

  static Sandbox& of(lua_State* state);
  static void* allocate(void* self, void* block, std::size_t old_size, std::size_t size);
  static int invoke(lua_State* state);
  static int on_error(lua_State* state);

  void open_libraries();
  void load(const std::shared_ptr<const SourceFile>& file, bool is_library);
  int require(lua_State* state);
  /// Fills in the innermost line of the user's code, unless the diagnostic has a place already.
  void locate(Diagnostic& diagnostic, const std::string& step) const;

  std::string script_folder_;
  std::string library_folder_;
  std::map<std::string, Chunk> chunks_;  ///< By Lua's name for them.
  std::vector<std::unique_ptr<std::pair<Binding, std::string>>> bindings_;
  std::size_t bytes_ = 0;
  std::size_t ticks_ = 0;
  std::size_t calls_ = 0;
  lua_State* state_ = nullptr;
};

}  // namespace lw::engine
