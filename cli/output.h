// The two standard streams.
#pragma once

#include <nlohmann/json.hpp>
#include <string_view>

#include "cli/options.h"
#include "support/diagnostic.h"

namespace lw::cli {

using Json = nlohmann::ordered_json;

/// Writes `text`, or `data` if the user asked for JSON. A failure to write is bad input.
void print_result(const Options& options, std::string_view text, const Json& data);
void print_diagnostic(const Diagnostic& diagnostic, bool as_json);

/// Writes the folder that --export names, and says so in both forms of the result.
void export_folder(const Options& options, const std::map<std::string, std::string>& files,
                   std::string& text, Json& data);

Json to_json(const Diagnostic& diagnostic);
Json to_json(const std::vector<runner::Machine>& machines);
/// Null for nowhere.
Json to_json(const SourceRange& where, bool whole_line = false);

}  // namespace lw::cli
