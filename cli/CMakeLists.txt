lw_component(cli USES lw_mcp nlohmann_json::nlohmann_json PRIVATE CLI11::CLI11)

add_executable(loopwright main.cpp)
target_link_libraries(loopwright PRIVATE lw_cli)

# A quarter of a replay's time would go to the C library's malloc. A sanitizer brings its own.
find_library(LW_MIMALLOC mimalloc)
if(LW_MIMALLOC AND NOT "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_RELEASE}" MATCHES "-fsanitize")
  target_link_options(loopwright PRIVATE LINKER:--push-state,--no-as-needed,${LW_MIMALLOC},--pop-state)
endif()
