lw_component(runner USES lw_ir)

# These are compiled on the user's machine, so the tool carries their text.
file(READ worker.c LW_WORKER_TEXT)
file(READ hwcheck/worker.c LW_HWCHECK_WORKER_TEXT)
file(READ driver_probe.c LW_DRIVER_PROBE_TEXT)
file(READ gpu/compare.c LW_COMPARE_TEXT)
file(READ gpu/timer.cuh LW_TIMER_TEXT)
file(READ profile/roofs.c LW_ROOFS_TEXT)
file(READ profile/sampler.c LW_SAMPLER_TEXT)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
  worker.c hwcheck/worker.c driver_probe.c gpu/compare.c gpu/timer.cuh profile/roofs.c
  profile/sampler.c)
configure_file(worker_text.cpp.in worker_text.cpp @ONLY)
target_sources(lw_runner PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/worker_text.cpp)

add_dependencies(lw_runner lw_emulator)
target_link_libraries(lw_runner PRIVATE ${CMAKE_DL_LIBS})
