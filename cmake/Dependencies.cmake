find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

# Clang is looked for beside the LLVM that was found: a bare search may pick another version.
find_package(LLVM REQUIRED CONFIG HINTS /usr/lib/llvm-19 /usr/lib/llvm-22)
if(LLVM_VERSION_MAJOR LESS 19)
  message(FATAL_ERROR "Loopwright needs LLVM 19 or 22, and ${LLVM_DIR} has ${LLVM_VERSION}. "
    "Install one, and name its lib/cmake/llvm with -DLLVM_DIR.")
endif()
find_package(Clang REQUIRED CONFIG PATHS ${LLVM_LIBRARY_DIR}/cmake/clang NO_DEFAULT_PATH)
add_library(lw_clang INTERFACE)
target_include_directories(lw_clang SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS} ${CLANG_INCLUDE_DIRS})
target_link_libraries(lw_clang INTERFACE clang-cpp LLVM)

# The Z3 that libLLVM links, so that the process holds one copy.
pkg_check_modules(Z3 REQUIRED IMPORTED_TARGET z3)
# The C build of Lua raises errors with longjmp, which skips destructors.
pkg_check_modules(Lua REQUIRED IMPORTED_TARGET lua5.4-c++)
