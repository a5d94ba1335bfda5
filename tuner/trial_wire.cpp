#include "tuner/trial_wire.h"

#include <nlohmann/json.hpp>

namespace lw {

void to_json(nlohmann::json& data, const SourceRange& range) {
  if (range)
    data = nlohmann::json::array({range.file->path, range.file->text, range.begin, range.end});
}

void from_json(const nlohmann::json& data, SourceRange& range) {
  if (data.is_null()) return;
  range = {std::make_shared<const SourceFile>(SourceFile{data.at(0), data.at(1)}), data.at(2),
           data.at(3)};
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Note, message, where, details)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Diagnostic, problem, message, where, whole_line, rule, details,
                                   notes, help)

namespace engine {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Job, source, script, target, compiler_flags, source_libraries,
                                   script_text)
}

namespace runner {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tools, compiler, launcher)
}

namespace tuner {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Order, action, job, kernel, tools, drivers, sizes, limit, memory,
                                   flags, known, code)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Envelope, order, folder)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Answer, verdict, error, is_blameless, code, is_unchanged,
                                   arguments, seconds, results, took_fast_path)

namespace {

/// CBOR, because a source file need not be UTF-8.
std::string bytes_of(const nlohmann::json& data) {
  std::string bytes;
  nlohmann::json::to_cbor(data, bytes);
  return bytes;
}

template <class Message>
std::optional<Message> decode(const std::string& bytes) {
  try {
    return nlohmann::json::from_cbor(bytes).get<Message>();
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

}  // namespace

std::string encode(const Envelope& envelope) { return bytes_of(envelope); }
std::string encode(const Answer& answer) { return bytes_of(answer); }

std::optional<Envelope> decode_envelope(const std::string& bytes) {
  return decode<Envelope>(bytes);
}

std::optional<Answer> decode_answer(const std::string& bytes) { return decode<Answer>(bytes); }

}  // namespace tuner
}  // namespace lw
