#include "cli/diff.h"
#include "tests/unit/catch.h"

namespace lw::cli {
namespace {

std::string hunks(std::string_view before, std::string_view after) {
  const std::string text = unified_diff("f", before, after);
  return text.substr(text.find("@@"));
}

TEST_CASE("equal texts have no diff") { CHECK(unified_diff("f", "a\n", "a\n").empty()); }

TEST_CASE("distant changes get a hunk each") {
  CHECK(hunks("a\n1\n2\n3\n4\n5\n6\n7\nb\n", "1\n2\n3\n4\n5\n6\n7\nc\nb\n") ==
        "@@ -1,4 +1,3 @@\n-a\n 1\n 2\n 3\n@@ -6,4 +5,5 @@\n 5\n 6\n 7\n+c\n b\n");
}

TEST_CASE("a diff marks a missing line end and an empty side") {
  CHECK(hunks("", "a") == "@@ -0,0 +1,1 @@\n+a\n\\ No newline at end of file\n");
}

}  // namespace
}  // namespace lw::cli
