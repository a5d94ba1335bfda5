# For FetchContent and add_subdirectory. The tool gets a build of its own: it must run on this
# machine even in a cross build, and the parent's flags, such as -ffast-math, would make it wrong.
include(ExternalProject)
include(${CMAKE_CURRENT_LIST_DIR}/package/LoopwrightTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/package/LoopwrightSchedule.cmake)

set(LOOPWRIGHT_EXECUTABLE "" CACHE FILEPATH "A loopwright to use, rather than building one")
set(LOOPWRIGHT_BUILD_DIR ${PROJECT_BINARY_DIR}/host CACHE PATH "Where Loopwright is built")
set(LOOPWRIGHT_CMAKE_ARGS "" CACHE STRING "More arguments for configuring Loopwright")

if(LOOPWRIGHT_EXECUTABLE)
  _loopwright_import(${LOOPWRIGHT_EXECUTABLE} "" ${PROJECT_SOURCE_DIR}/include "")
  return()
endif()

# The environment's compilers and flags are meant for the parent too.
set(cmake ${CMAKE_COMMAND} -E env --unset=CC --unset=CXX --unset=CFLAGS --unset=CXXFLAGS
  --unset=LDFLAGS --unset=CMAKE_TOOLCHAIN_FILE --unset=MAKEFLAGS ${CMAKE_COMMAND})
# The parent's -j does not reach a nested build.
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
if("$ENV{CMAKE_BUILD_PARALLEL_LEVEL}")
  set(cores $ENV{CMAKE_BUILD_PARALLEL_LEVEL})
endif()
set(tool ${LOOPWRIGHT_BUILD_DIR}/bin/loopwright)
set(library ${LOOPWRIGHT_BUILD_DIR}/lib/libloopwright.so)
ExternalProject_Add(loopwright_host
  SOURCE_DIR ${PROJECT_SOURCE_DIR}
  BINARY_DIR ${LOOPWRIGHT_BUILD_DIR}
  CONFIGURE_COMMAND ${cmake} -S ${PROJECT_SOURCE_DIR} -B . -G ${CMAKE_GENERATOR}
    -DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM} -DCMAKE_BUILD_TYPE=Release
    -DCMAKE_CXX_FLAGS_RELEASE=-O1 -DBUILD_TESTING=OFF ${LOOPWRIGHT_CMAKE_ARGS}
  BUILD_COMMAND ${cmake} --build . --config Release -j ${cores} --target loopwright lw_api
  # The nested build knows when a new commit needs work.
  BUILD_ALWAYS ON
  BUILD_BYPRODUCTS ${tool} ${library}
  INSTALL_COMMAND ""
  USES_TERMINAL_BUILD ON
  EXCLUDE_FROM_ALL ON)

_loopwright_import(${tool} ${library} ${PROJECT_SOURCE_DIR}/include
  ${PROJECT_SOURCE_DIR}/api/include)
add_dependencies(Loopwright::loopwright loopwright_host)
add_dependencies(Loopwright::library loopwright_host)
