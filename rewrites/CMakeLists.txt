lw_component(rewrites USES lw_checker)
