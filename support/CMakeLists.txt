lw_component(support USES fmt::fmt PRIVATE ${CMAKE_DL_LIBS} Threads::Threads)
# Its thread-local variable goes into the shared library too.
set_target_properties(lw_support PROPERTIES POSITION_INDEPENDENT_CODE ON)
