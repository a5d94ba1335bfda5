lw_component(checker USES lw_ir PRIVATE PkgConfig::Z3)
