// Folders that run on another machine, and need only nvcc there.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "ir/type.h"
#include "runner/trials.h"

namespace lw::runner::gpu {

/// Files by their relative paths. "run" is a shell script that builds and runs the rest.
using Folder = std::map<std::string, std::string>;

/// A worker's requests, and what its replies must be. compare.c describes the format.
class Recording {
 public:
  /// An element that differs may lie in this closed range instead, or be anything if `low` is NaN.
  struct Leeway {
    double low = 1;
    double high = 0;
  };

  void begin_case(std::string_view name);
  void add_request(std::string_view bytes) { requests_ += bytes; }
  void skip(std::size_t bytes);
  void expect_word(std::int64_t value, std::string_view otherwise);
  /// `leeways` is empty, or has one for each element.
  void expect_elements(std::string_view name, ir::Type type, std::string_view bytes,
                       const std::vector<Leeway>& leeways);

  /// `program` is CUDA, to be linked with `worker` and run with `arguments`.
  Folder to_folder(std::string_view title, std::string program, std::string_view worker,
                   const Words& flags, std::string_view arguments) const;

 private:
  void put_text(std::string_view text);

  std::string requests_;
  std::string expected_;
};

/// What `compare_replies` demands, for arrays that do not overlap.
void record_trial(const KernelPair& kernel, const Trial& trial, const Reply& original,
                  bool takes_fast_path, Recording& recording);

/// A script that builds program.cu and `sources` into "program", and then runs `commands`.
std::string run_script(std::string_view title, const Words& flags, std::string_view sources,
                       std::string_view commands);

/// Adds the headers that the subject's file includes and a compiler would not have.
void add_headers(const Subject& subject, Folder& folder);

/// `path` must be new, empty, or an earlier export.
void write_folder(const std::string& path, const Folder& folder);

}  // namespace lw::runner::gpu
