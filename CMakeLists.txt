cmake_minimum_required(VERSION 3.25)
project(Loopwright VERSION 0.1.0 LANGUAGES NONE)

if(NOT PROJECT_IS_TOP_LEVEL)
  include(cmake/Subproject.cmake)
  return()
endif()

include(cmake/Compilers.cmake)
option(BUILD_TESTING "Build the tests" ON)
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/bin>)
# Otherwise CMake pads the search path with an empty entry, which means the current folder.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
# The components also go into a shared library. It exports none of their symbols, so what Clang
# compiles by default is position-independent enough, but for thread_local; GCC's is not.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  set(CMAKE_POSITION_INDEPENDENT_CODE ON)
endif()

include(cmake/Dependencies.cmake)
include(cmake/Component.cmake)

foreach(folder support ir frontend checker rewrites backends engine emulator runner tuner mcp cli api)
  add_subdirectory(${folder})
endforeach()
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()

include(cmake/Install.cmake)
include(cmake/Deb.cmake)
