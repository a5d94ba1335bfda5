lw_component(ir USES lw_support)
