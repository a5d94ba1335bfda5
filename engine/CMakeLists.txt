lw_component(engine USES lw_rewrites lw_backends PRIVATE lw_frontend PkgConfig::Lua)
set_source_files_properties(home.cpp PROPERTIES COMPILE_DEFINITIONS LW_HOME="${PROJECT_SOURCE_DIR}")
