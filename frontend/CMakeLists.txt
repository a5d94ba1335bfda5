lw_component(frontend USES lw_ir PRIVATE lw_clang)
target_precompile_headers(lw_frontend PRIVATE clang.h)
# A library, unlike the clang program, cannot find <stddef.h> and its kin from its own path.
target_compile_definitions(lw_frontend
  PRIVATE LW_CLANG_RESOURCE_DIR="${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}")
