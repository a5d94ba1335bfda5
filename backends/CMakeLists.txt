lw_component(backends USES lw_checker PRIVATE lw_clang)
