# Linked into the programs that run CUDA source on the CPU, and not into the tool. It sees every
# access of those programs, so it is optimized as one unit whatever the build type.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(lw_emulator STATIC ${sources})
set_target_properties(lw_emulator PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
  ARCHIVE_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/lib/loopwright>)
target_link_libraries(lw_emulator PRIVATE lw_options)
target_compile_options(lw_emulator PRIVATE
  -O2 -g0 -fno-sanitize=all -fno-exceptions -ffp-contract=off -fcf-protection=none)
