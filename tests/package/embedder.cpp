#include <loopwright/api.h>

#include <cstdio>

int main(int argc, char** argv) {
  const auto source = loopwright::Source::load(argv[1], {argv + 2, argv + argc});
  const loopwright::Function& function = source.functions().at(0);
  const std::string kernel = "kernel('" + function.name + "')";
  const auto scheduled =
      source.schedule(kernel + ":split('" + function.nests.at(0).name + "', 4)", "scalar");
  std::fputs(scheduled.print().c_str(), stdout);
  try {
    source.schedule("\n" + kernel + ":unroll('nowhere')", "scalar");
  } catch (const loopwright::Error& error) {
    std::fprintf(stderr, "%s:%d: %s\n", error.file.c_str(), error.line, error.message.c_str());
    return error.kind == loopwright::Error::Kind::BadInput ? 0 : 1;
  }
  return 1;
}
