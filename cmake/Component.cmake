add_library(lw_options INTERFACE)
target_include_directories(lw_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(lw_options INTERFACE -Wall -Wextra -Wshadow -Wno-missing-field-initializers)
target_compile_definitions(lw_options INTERFACE _GLIBCXX_ASSERTIONS)

# Makes the library lw_<name> from every source under the current folder.
#   USES:    the components and libraries that its headers need
#   PRIVATE: those that only its sources need
function(lw_component name)
  cmake_parse_arguments(ARG "" "" "USES;PRIVATE" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(lw_${name} STATIC ${sources})
  target_link_libraries(lw_${name} PUBLIC lw_options ${ARG_USES} PRIVATE ${ARG_PRIVATE})
  target_precompile_headers(lw_${name} PRIVATE ${PROJECT_SOURCE_DIR}/cmake/standard.h)
endfunction()
