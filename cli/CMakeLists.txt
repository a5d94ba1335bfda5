lw_component(cli USES lw_engine lw_runner nlohmann_json::nlohmann_json PRIVATE CLI11::CLI11)
target_compile_definitions(lw_cli PRIVATE LW_VERSION="${PROJECT_VERSION}")

find_package(Threads REQUIRED)
add_executable(loopwright main.cpp)
target_link_libraries(loopwright PRIVATE lw_cli Threads::Threads)
