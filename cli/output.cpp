#include "cli/output.h"

#include <fmt/core.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "runner/gpu/export.h"

namespace lw::cli {
namespace {

std::string one_line(const Json& data) {
  return data.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

bool write(std::FILE* stream, std::string_view text) {
  return text.empty() ||
         (std::fwrite(text.data(), text.size(), 1, stream) == 1 && std::fflush(stream) == 0);
}

std::string_view name(Problem problem) {
  switch (problem) {
    case Problem::Unsafe: return "unsafe";
    case Problem::Undecided: return "undecided";
    case Problem::Unsupported: return "unsupported";
    case Problem::BadInput: return "bad-input";
    case Problem::Internal: break;
  }
  return "internal";
}

Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

}  // namespace

Json to_json(const SourceRange& where, bool whole_line) {
  if (!where) return nullptr;
  return {{"file", where.file->path},
          {"line", where.line()},
          {"column", whole_line ? Json() : Json(where.column())}};
}

Json to_json(const Diagnostic& diagnostic) {
  Json notes = Json::array();
  for (const Note& note : diagnostic.notes) {
    notes.push_back(
        {{"message", note.message}, {"location", to_json(note.where)}, {"details", note.details}});
  }
  return {{"kind", name(diagnostic.problem)},
          {"rule", or_null(diagnostic.problem == Problem::Unsafe ? diagnostic.rule : "")},
          {"message", diagnostic.message},
          {"location", to_json(diagnostic.where, diagnostic.whole_line)},
          {"details", diagnostic.details},
          {"notes", notes},
          {"help", or_null(diagnostic.help)},
          {"rendered", render(diagnostic)}};
}

Json to_json(const std::vector<runner::Machine>& machines) {
  Json list = Json::array();
  for (const runner::Machine& machine : machines) {
    list.push_back(
        {{"kind", runner::name(machine.evidence)},
         {"means", or_null(machine.means)},
         {"vector_bits", machine.vector_bits == 0 ? Json() : Json(machine.vector_bits)}});
  }
  return list;
}

void print_result(const Options& options, std::string_view text, const Json& data) {
  if (!(options.json ? write(stdout, one_line(data)) : write(stdout, text))) {
    fail(Problem::BadInput,
         fmt::format("cannot write to standard output: {}", std::strerror(errno)));
  }
}

void print_diagnostic(const Diagnostic& diagnostic, bool as_json) {
  write(stderr, as_json ? one_line({{"error", to_json(diagnostic)}}) : render(diagnostic));
}

void export_folder(const Options& options, const std::map<std::string, std::string>& files,
                   std::string& text, Json& data) {
  runner::gpu::write_folder(options.export_folder, files);
  text += "on a machine with a GPU and nvcc: sh " + options.export_folder + "/run\n";
  data["exported"] = options.export_folder;
}

}  // namespace lw::cli
