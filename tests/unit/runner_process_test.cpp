#include <thread>

#include "runner/process.h"
#include "tests/unit/catch.h"
#include "tests/unit/runner_kernels.h"

namespace lw::runner::testing {
namespace {

TEST_CASE("a child's output, environment and exit code come back") {
  const Workspace workspace;
  const Exit exit =
      Child(workspace, "sh", {{"sh", "-c", "echo $HOME; echo b >&2; exit 7"}, {"HOME=a"}}).wait();
  CHECK(exit.code == 7);
  CHECK(exit.log == "a\nb\n");
}

TEST_CASE("a program that does not exist is named") {
  const Workspace workspace;
  CHECK(failure_of([&] {
          Child(workspace, "none", {{workspace.path("absent")}}).wait();
        }).ends_with("absent': No such file or directory\n"));
}

TEST_CASE("a child that overruns its limit is killed with its descendants") {
  const Workspace workspace;
  const std::string script = "(sleep 0.5; echo late > \"$TMPDIR/late\") & sleep 60";
  const Exit exit =
      Child(workspace, "sh", {{"sh", "-c", script}, {}, std::chrono::milliseconds(50)}).wait();
  CHECK(exit.timed_out);
  std::this_thread::sleep_for(std::chrono::seconds(1));
  CHECK(workspace.read("late").empty());
}

TEST_CASE("a workspace is removed with its files") {
  std::string path;
  {
    const Workspace workspace;
    path = workspace.path();
    workspace.write("file", "text");
    CHECK(workspace.read("file") == "text");
  }
  CHECK_FALSE(std::filesystem::exists(path));
}

}  // namespace
}  // namespace lw::runner::testing
