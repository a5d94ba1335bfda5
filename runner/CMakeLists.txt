lw_component(runner USES lw_ir)

# The worker is compiled on the user's machine, so the tool carries its text.
file(READ worker.c LW_WORKER_TEXT)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS worker.c)
configure_file(worker_text.cpp.in worker_text.cpp @ONLY)
target_sources(lw_runner PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/worker_text.cpp)
