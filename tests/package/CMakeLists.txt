# An outside project, for package_test.py.
cmake_minimum_required(VERSION 3.25)
project(Outside C)

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(Loopwright GIT_REPOSITORY ${REPOSITORY} GIT_TAG main)
  FetchContent_MakeAvailable(Loopwright)
else()
  find_package(Loopwright 0.1 REQUIRED)
endif()
enable_testing()

add_library(settings INTERFACE)
target_include_directories(settings INTERFACE config units)
target_precompile_headers(settings INTERFACE <stddef.h> config/prefix.h)
target_compile_definitions(settings INTERFACE "$<$<COMPILE_LANGUAGE:C>:GAIN=(1 + 2)>")

add_library(kernels STATIC kernels/scale.c)
loopwright_schedule(kernels SOURCE kernels/scale.c SCRIPT kernels/scale.lua VERIFY)
target_link_libraries(kernels PUBLIC settings)
set_source_files_properties(kernels/scale.c PROPERTIES COMPILE_DEFINITIONS SIGN=1)

add_executable(main main.c)
target_link_libraries(main PRIVATE kernels)

if(WITH_LIBRARY)
  enable_language(CXX)
  add_executable(embedder embedder.cpp)
  target_link_libraries(embedder PRIVATE Loopwright::library)
endif()
