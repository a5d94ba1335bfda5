file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(lw_fuzz ${sources})
target_link_libraries(lw_fuzz PRIVATE lw_engine lw_frontend lw_runner PkgConfig::Lua)
target_compile_definitions(lw_fuzz PRIVATE LW_FUZZ_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
set_source_files_properties(compiled.cpp
  PROPERTIES COMPILE_DEFINITIONS LW_ARCHER="${LLVM_LIBRARY_DIR}/libarcher.so")

add_test(NAME fuzz COMMAND lw_fuzz --schedules 2500 --each 1 --compile 16)
# Its tails and reductions are made of other instructions than those of x86.
add_test(NAME fuzz/neon COMMAND lw_fuzz --target neon --seed 5000 --schedules 800 --compile 0)
set_tests_properties(fuzz fuzz/neon PROPERTIES TIMEOUT 900)
