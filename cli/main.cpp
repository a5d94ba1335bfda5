#include "cli/commands.h"
#include "support/deep_stack.h"

int main(int argc, char** argv) {
  int exit_code = 0;
  lw::on_deep_stack([&] { exit_code = lw::cli::run({argv + 1, argv + argc}); });
  return exit_code;
}
