lw_component(checker USES lw_ir PRIVATE PkgConfig::Z3)
# Its thread-local variable goes into the shared library too.
set_source_files_properties(ledger.cpp PROPERTIES COMPILE_OPTIONS -fPIC SKIP_PRECOMPILE_HEADERS ON)
