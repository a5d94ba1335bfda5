lw_component(cli USES lw_mcp nlohmann_json::nlohmann_json PRIVATE CLI11::CLI11)

add_executable(loopwright main.cpp)
target_link_libraries(loopwright PRIVATE lw_cli)

# A quarter of a replay's time would go to the C library's malloc. A sanitizer brings its own.
find_library(LW_MIMALLOC mimalloc)
if(LW_MIMALLOC AND NOT "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_RELEASE}" MATCHES "-fsanitize")
  target_link_options(loopwright PRIVATE LINKER:--push-state,--no-as-needed,${LW_MIMALLOC},--pop-state)
endif()

# The tool carries the page that `explain` fills in.
set(page ${CMAKE_CURRENT_SOURCE_DIR}/explain/page)
file(READ ${page}/page.css LW_PAGE_STYLE)
set(LW_PAGE_SCRIPT "")
foreach(script elements.js pictures.js page.js)
  file(READ ${page}/${script} text)
  string(APPEND LW_PAGE_SCRIPT "${text}\n")
endforeach()
file(READ ${page}/page.html LW_PAGE)
string(CONFIGURE "${LW_PAGE}" LW_PAGE @ONLY)
file(GLOB parts ${page}/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${parts})
configure_file(explain/page_text.cpp.in page_text.cpp @ONLY)
target_sources(lw_cli PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/page_text.cpp)
