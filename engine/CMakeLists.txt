lw_component(engine USES lw_rewrites lw_backends PRIVATE lw_frontend PkgConfig::Lua)
set_property(SOURCE version.cpp PROPERTY COMPILE_DEFINITIONS LW_VERSION="${PROJECT_VERSION}")
