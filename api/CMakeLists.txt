add_library(lw_api SHARED api.cpp)
target_include_directories(lw_api PUBLIC include)
target_link_libraries(lw_api PRIVATE lw_engine)
# Only the public header's names are exported.
target_link_options(lw_api PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(lw_api PROPERTIES
  OUTPUT_NAME loopwright
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  LIBRARY_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/lib>)
