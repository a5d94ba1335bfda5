find_package(Catch2 REQUIRED)
if(Catch2_VERSION VERSION_LESS 3)
  add_library(lw_catch STATIC unit/catch_main.cpp)
  target_link_libraries(lw_catch PUBLIC Catch2::Catch2 PRIVATE lw_options)
  target_compile_options(lw_catch PRIVATE -O0)
else()
  add_library(lw_catch ALIAS Catch2::Catch2WithMain)
endif()

# One executable for each component, from unit/<component>_*_test.cpp.
foreach(component support ir frontend checker rewrites backends engine runner tuner cli)
  file(GLOB sources CONFIGURE_DEPENDS unit/${component}_*_test.cpp)
  if(NOT sources OR NOT TARGET lw_${component})
    continue()
  endif()
  set(tests lw_${component}_tests)
  add_executable(${tests} ${sources})
  target_link_libraries(${tests} PRIVATE lw_${component} $<TARGET_NAME_IF_EXISTS:lw_frontend> lw_catch)
  target_compile_definitions(${tests} PRIVATE LW_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_precompile_headers(${tests} PRIVATE unit/catch.h)
  # Optimizing Catch's macros takes longer than running them.
  target_compile_options(${tests} PRIVATE -O0)
  add_test(NAME unit/${component} COMMAND ${tests})
  set_tests_properties(unit/${component} PROPERTIES TIMEOUT 900)
endforeach()

add_subdirectory(fuzz)

add_executable(lw_replay_search replay_search.cpp)
target_link_libraries(lw_replay_search PRIVATE lw_tuner)

# Found when the tests run, since building alone does not need it.
set(python python3 -B)
add_test(NAME include-graph COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/include_graph_test.py)

function(lw_tool_test name script)
  add_test(NAME ${name} COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT LOOPWRIGHT=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/loopwright
    SKIP_RETURN_CODE 77
    TIMEOUT 900)
endfunction()

lw_tool_test(accelerator accelerator_test.py Accelerator)
lw_tool_test(sme-routines accelerator_test.py SmeRoutines)
lw_tool_test(examples examples_test.py --quick)
lw_tool_test(ported/blur ported_test.py --quick Blur)
lw_tool_test(ported/gemm ported_test.py --quick Gemm)
lw_tool_test(ported/dot ported_test.py --quick Dot)
lw_tool_test(cli/Porting port_test.py Porting)
lw_tool_test(elementary elementary_test.py)
lw_tool_test(mca/avx512 ../bench/mca avx512 skylake-avx512)
lw_tool_test(mca/neon ../bench/mca neon neoverse-n1)

# What moves lanes or predicates about, on vectors whose length is no power of two.
add_test(NAME hwcheck/sve-384
  COMMAND loopwright hwcheck sve@256 --only "zip|window|reverse|look_up|upper|lanes_|by64|^sv(ld|st)"
    --launcher "qemu-aarch64 -cpu max,sve-default-vector-length=48")

# One test for each class of these scripts.
foreach(script cli_test.py project_test.py)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${script})
  file(STRINGS ${script} classes REGEX "^class .*\\(ToolTest\\):")
  foreach(class IN LISTS classes)
    string(REGEX REPLACE "^class (.*)\\(.*" "\\1" class "${class}")
    lw_tool_test(cli/${class} ${script} ${class})
  endforeach()
endforeach()

foreach(class Planted Mistakes Cache Elsewhere Driver Guide)
  lw_tool_test(targets/${class} hwcheck_test.py ${class})
endforeach()

foreach(class Edits Bounded Differences Needles Usage Intrinsics Demands Planted)
  lw_tool_test(equiv/${class} equiv_test.py ${class})
endforeach()

foreach(class Rules Advice Usage)
  lw_tool_test(auto/${class} auto_test.py ${class})
endforeach()

foreach(class Faults Limits TwoRuns)
  lw_tool_test(files/${class} files_test.py ${class})
endforeach()

foreach(class Deb Manual)
  lw_tool_test(package/${class} package_test.py ${class})
endforeach()

foreach(class Search Faults Resuming Elsewhere Usage)
  lw_tool_test(tune/${class} tune_test.py ${class})
endforeach()

foreach(class Session Promises Confinement Protocol)
  lw_tool_test(mcp/${class} mcp_test.py ${class})
endforeach()

foreach(class Edits Sarif Watch)
  lw_tool_test(replay/${class} replay_test.py ${class})
endforeach()

foreach(class Steps Pictures Page)
  lw_tool_test(explain/${class} explain_test.py ${class})
endforeach()

lw_tool_test(docs docs_test.py)
file(GLOB lessons CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/tutorial/[0-9]*.md)
foreach(lesson IN LISTS lessons)
  get_filename_component(name ${lesson} NAME_WE)
  lw_tool_test(tutorial/${name} tutorial_test.py ${lesson})
endforeach()

lw_tool_test(targets/Several several_targets_test.py)

foreach(class Programs Edited Elsewhere Planted Harness)
  lw_tool_test(emulation/${class} emulator_test.py ${class})
endforeach()

foreach(class Entries Report)
  lw_tool_test(cuda/${class} cuda_output_test.py ${class})
endforeach()
lw_tool_test(cuda/examples gpu_examples_test.py --quick)
lw_tool_test(cuda/fuzz fuzz/gpu.py --count 6)

file(GLOB libraries CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/hwlib
  ${PROJECT_SOURCE_DIR}/hwlib/*/library.h)
list(TRANSFORM libraries REPLACE "/library.h" "")
list(REMOVE_ITEM libraries scalar)
foreach(library IN LISTS libraries)
  lw_tool_test(hwcheck/${library} hwcheck_test.py --bundled ${library})
endforeach()

file(GLOB_RECURSE cases CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} cases/*.case)
foreach(case IN LISTS cases)
  string(REGEX REPLACE "\\.case$" "" name ${case})
  lw_tool_test(${name} run_case.py ${CMAKE_CURRENT_SOURCE_DIR}/${case})
endforeach()
