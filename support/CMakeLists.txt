lw_component(support USES fmt::fmt)
