// Writing a new file as `-o`, `-i`, `--diff` and `--check` say.
#pragma once

#include <set>

#include "cli/output.h"

namespace lw::cli {

struct Delivery {
  std::string text;
  std::string script;  ///< For the path `Options::trace`, if that is given.
  std::string note;    ///< Printed last.
  Json data = Json::object();
  std::set<std::string> inputs;  ///< For `Options::depfile`.
};

/// `option` is the one that gave `Options::trace`.
void require_distinct_files(const Options& options, std::string_view option);
/// Bad input if `path`, a field of `options`, is the file that another of them names.
void require_own_file(const Options& options, std::string_view option, const std::string& path);
/// If it fails, every file is as it was.
void deliver(const Options& options, const engine::Outcome& outcome, const Delivery& delivery);

}  // namespace lw::cli
