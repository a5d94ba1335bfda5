lw_component(mcp USES lw_tuner PRIVATE nlohmann_json::nlohmann_json)
