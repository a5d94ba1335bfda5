// JSON-RPC, one message a line. Revisions up to 2025-11-25 start with `initialize`; later ones name
// themselves in each request.
#include "mcp/server.h"

#include <iostream>

#include "engine/version.h"
#include "mcp/toolbox.h"
#include "support/diagnostic.h"

namespace lw::mcp {
namespace {

constexpr std::array kHandshakeRevisions = {"2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"};
constexpr const char* kRevision = "2026-07-28";
constexpr const char* kRevisionKey = "io.modelcontextprotocol/protocolVersion";
constexpr int kDeepestMessage = 32;

constexpr int kParseError = -32700;
constexpr int kInvalidRequest = -32600;
constexpr int kNoSuchMethod = -32601;
constexpr int kInvalidParameters = -32602;
constexpr int kUnsupportedRevision = -32022;

constexpr const char* kInstructions =
    "Loopwright makes the loops of a C or C++ function faster by steps, and proves each one, so "
    "no sequence of steps can make it wrong. 'scan' a file, 'open' a kernel, and read 'examples' "
    "and the 'manual'. Then repeat: take steps, 'time' or 'profile', and 'undo' what did not pay. "
    "A refused step changes nothing and says why. 'allow' and declared facts are promises that "
    "only the user can make, and are refused unless granted. End with 'verify' and 'save'.";

Json error(int code, const std::string& message) {
  return {{"error", {{"code", code}, {"message", message}}}};
}

/// Null if there is none.
Json member(const Json& object, const char* key) {
  return object.is_object() && object.contains(key) ? object[key] : Json();
}

Json run_tool(const Tool& tool, const Json& arguments) {
  try {
    tool.check(arguments);
    return tool.run(arguments);
  } catch (const Failure& failure) {
    const Diagnostic& diagnostic = failure.diagnostic;
    const bool is_refused = is_refusal(diagnostic.problem);
    const bool is_internal = diagnostic.problem == Problem::Internal;
    return {{"error",
             {{"kind", is_refused    ? "unsupported"
                       : is_internal ? "internal"
                                     : "bad-input"},
              {"message", diagnostic.message},
              {"rendered", render(diagnostic)}}}};
  } catch (const std::exception& fault) {
    return {{"error", {{"kind", "internal"}, {"message", fault.what()}}}};
  }
}

Json call(const std::vector<Tool>& tools, const Json& parameters) {
  const Json name = member(parameters, "name");
  const auto tool =
      std::ranges::find_if(tools, [&](const Tool& each) { return name == each.name; });
  if (tool == tools.end()) return error(kInvalidParameters, "there is no tool " + one_line(name));
  const Json arguments = member(parameters, "arguments");
  if (!arguments.is_null() && !arguments.is_object())
    return error(kInvalidParameters, "the arguments must be an object");
  const Json data = run_tool(*tool, arguments.is_null() ? Json::object() : arguments);
  return {{"result",
           {{"content", Json::array({{{"type", "text"}, {"text", one_line(data)}}})},
            {"structuredContent", data},
            {"isError", data.contains("error")}}}};
}

/// An object with either `result` or `error`.
Json answer(const std::vector<Tool>& tools, const Json& method, const Json& parameters) {
  const Json server = {{"name", "loopwright"}, {"version", engine::own_version()}};
  const Json revision = member(member(parameters, "_meta"), kRevisionKey);
  if (!revision.is_null() && revision != kRevision) {
    Json refusal = error(kUnsupportedRevision, "this revision of the protocol is not supported");
    refusal["error"]["data"] = {{"supported", Json::array({kRevision})}, {"requested", revision}};
    return refusal;
  }
  Json reply = {{"result", Json::object()}};
  Json& result = reply["result"];
  if (method == "initialize" || method == "server/discover") {
    result = {{"capabilities", {{"tools", Json::object()}}}, {"instructions", kInstructions}};
    if (method == "initialize") {
      const Json wanted = member(parameters, "protocolVersion");
      const bool is_known = std::ranges::any_of(kHandshakeRevisions,
                                                [&](const char* known) { return wanted == known; });
      result["protocolVersion"] = is_known ? wanted : Json(kHandshakeRevisions.front());
      result["serverInfo"] = server;
    } else {
      result["supportedVersions"] = Json::array({kRevision});
    }
  } else if (method == "tools/list") {
    for (const Tool& tool : tools) result["tools"].push_back(tool.describe());
  } else if (method == "tools/call") {
    reply = call(tools, parameters);
  } else if (method != "ping") {
    return error(kNoSuchMethod, "there is no method " + one_line(method));
  }
  if (revision.is_null() || reply.contains("error")) return reply;
  reply["result"].update(
      {{"resultType", "complete"}, {"_meta", {{"io.modelcontextprotocol/serverInfo", server}}}});
  if (method != "tools/call") reply["result"].update({{"cacheScope", "private"}, {"ttlMs", 0}});
  return reply;
}

/// Null for a message that gets no response.
Json respond(const std::vector<Tool>& tools, const Json& message) {
  const Json id = member(message, "id");
  const Json method = member(message, "method");
  if (method.is_string() && !message.contains("id")) return nullptr;
  if (method.is_null() && (message.contains("result") || message.contains("error"))) return nullptr;
  const bool has_id = id.is_string() || id.is_number();
  Json response = {{"jsonrpc", "2.0"}, {"id", has_id ? id : Json()}};
  if (message.is_discarded()) {
    response.update(error(kParseError, "this line is not JSON, or nests too deeply"));
  } else if (!has_id || !method.is_string() || member(message, "jsonrpc") != "2.0") {
    response.update(error(kInvalidRequest, "this is not a JSON-RPC 2.0 request"));
  } else {
    response.update(answer(tools, method, member(message, "params")));
  }
  return response;
}

Json parse(const std::string& line) {
  bool is_too_deep = false;
  const auto watch = [&](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    is_too_deep = is_too_deep || depth > kDeepestMessage;
    return !is_too_deep;
  };
  Json message = Json::parse(line, watch, false);
  return is_too_deep ? Json(Json::value_t::discarded) : message;
}

/// The revision of 2025-03-26 has batches.
Json respond_to_all(const std::vector<Tool>& tools, const Json& message) {
  if (!message.is_array() || message.empty()) return respond(tools, message);
  Json responses;
  for (const Json& each : message) {
    if (Json response = respond(tools, each); !response.is_null()) responses.push_back(response);
  }
  return responses;
}

}  // namespace

void serve(const std::vector<std::string>& readable, const std::vector<std::string>& granted) {
  Draft draft{Grants(granted)};
  const Confinement folder(readable);
  std::vector<Tool> tools = session_tools(draft, folder);
  for (const std::vector<Tool>& more : {reading_tools(draft, folder), step_tools(draft)})
    tools.insert(tools.end(), more.begin(), more.end());

  for (std::string line; std::cout && std::getline(std::cin, line);) {
    if (line.find_first_not_of(" \t\r") == std::string::npos) continue;
    const Json response = respond_to_all(tools, parse(line));
    if (!response.is_null()) std::cout << one_line(response) << '\n' << std::flush;
  }
}

}  // namespace lw::mcp
