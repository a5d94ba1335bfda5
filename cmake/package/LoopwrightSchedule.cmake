# loopwright_schedule(<target> SOURCE <file> SCRIPT <file> [TARGETS <name>...] [DEPENDS <file>...]
#                     [VERIFY [DRIVER <file>...] [TEST_NAME <name>]])
#
# docs/cmake.md describes it. The source must be read with exactly the flags that compile its
# output, and only compile_commands.json has those. So the build takes that one entry from it
# (CompileCommand.cmake), runs the tool (Apply.cmake), and hands the flags that the output turns out
# to need to the compiler and the linker in response files.
include_guard(GLOBAL)
cmake_policy(PUSH)
cmake_policy(VERSION 3.25)

function(_loopwright_default_targets result)
  if(LOOPWRIGHT_TARGETS)
    set(${result} "${LOOPWRIGHT_TARGETS}" PARENT_SCOPE)
  elseif(NOT CMAKE_CROSSCOMPILING)
    set(${result} host PARENT_SCOPE)
  elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64|ARM64)$")
    set(${result} neon PARENT_SCOPE)
  else()
    set(${result} scalar PARENT_SCOPE)
  endif()
endfunction()

# Gives the value of -t, with the paths of libraries made absolute.
function(_loopwright_target_list result names)
  string(REPLACE "," ";" names "${names}")
  set(all)
  foreach(name IN LISTS names)
    if(name STREQUAL "host" AND CMAKE_CROSSCOMPILING)
      message(FATAL_ERROR "loopwright_schedule: 'host' is not the machine of a cross build")
    endif()
    string(REGEX REPLACE "[+@].*" "" plain "${name}")
    if(name MATCHES "/" OR EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${plain}/library.h")
      cmake_path(ABSOLUTE_PATH name NORMALIZE)
    endif()
    list(APPEND all "${name}")
  endforeach()
  list(JOIN all "," all)
  set(${result} "${all}" PARENT_SCOPE)
endfunction()

function(_loopwright_language result source targets)
  if(targets MATCHES "(^|,)sm[0-9]+")
    set(language CUDA)
  elseif(source MATCHES "\\.c$")
    set(language C)
  elseif(source MATCHES "\\.(cpp|cc|cxx|c\\+\\+|C)$")
    set(language CXX)
  else()
    message(FATAL_ERROR "loopwright_schedule: '${source}' is not a C or C++ source file. "
      "For a header, commit what 'loopwright apply' makes of it.")
  endif()
  if(NOT CMAKE_${language}_COMPILER_LOADED)
    message(FATAL_ERROR "loopwright_schedule: '${source}' needs enable_language(${language})")
  endif()
  set(${result} ${language} PARENT_SCOPE)
endfunction()

# Runs last in the top folder, when the target's sources and their properties are final.
function(_loopwright_replace_source target source output)
  get_target_property(folder ${target} SOURCE_DIR)
  get_target_property(listed ${target} SOURCES)
  set(kept)
  foreach(entry IN LISTS listed)
    cmake_path(ABSOLUTE_PATH entry BASE_DIRECTORY "${folder}" NORMALIZE OUTPUT_VARIABLE path)
    if(NOT path STREQUAL source)
      list(APPEND kept "${entry}")
    endif()
  endforeach()
  set_property(TARGET ${target} PROPERTY SOURCES "${kept}")

  foreach(property COMPILE_DEFINITIONS COMPILE_FLAGS COMPILE_OPTIONS INCLUDE_DIRECTORIES)
    get_property(theirs SOURCE "${source}" TARGET_DIRECTORY ${target} PROPERTY ${property})
    get_property(ours SOURCE "${output}" TARGET_DIRECTORY ${target} PROPERTY ${property})
    if(NOT "${theirs}" STREQUAL "")
      set_property(SOURCE "${output}" TARGET_DIRECTORY ${target}
        PROPERTY ${property} ${theirs} ${ours})
    endif()
  endforeach()
endfunction()

# The next four functions see the variables of loopwright_schedule.

# Lists the target's precompiled headers, from which CompileCommand.cmake makes a plain one.
function(_loopwright_list_precompiled folder wanted)
  set(owner "$<TARGET_PROPERTY:${target},PRECOMPILE_HEADERS_REUSE_FROM>")
  file(GENERATE OUTPUT "${folder}/precompiled.txt"
    CONTENT "$<TARGET_PROPERTY:$<IF:$<BOOL:${owner}>,${owner},${target}>,PRECOMPILE_HEADERS>"
    CONDITION "$<AND:${wanted},$<COMPILE_LANGUAGE:${language}>>")
endfunction()

function(_loopwright_add_rules)
  set(output "${folder}/${file}")
  set(scripts "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
  set(database "${CMAKE_BINARY_DIR}/compile_commands.json")
  # Make repeats this cheap step for as long as it leaves its output untouched.
  set(comment "")
  if(CMAKE_GENERATOR MATCHES "Ninja")
    set(comment "Reading the flags of ${relative}")
  endif()
  add_custom_command(OUTPUT "${folder}/compile_commands.json"
    BYPRODUCTS "${folder}/loopwright_prefix.h"
    COMMAND "${CMAKE_COMMAND}" "-DDATABASE=${database}" "-DSOURCE=${source}" "-DOUTPUT=${output}"
      -P "${scripts}/CompileCommand.cmake"
    DEPENDS "${database}" "${folder}/precompiled.txt"
    COMMENT "${comment}" VERBATIM)
  add_custom_command(OUTPUT "${output}"
    BYPRODUCTS "${folder}/compile.rsp" "${folder}/link.rsp" "${folder}/summary.json"
    COMMAND "${CMAKE_COMMAND}" ${job} "-DOUTPUT=${output}"
      "-DNOTED_INPUTS=${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${runner}.dir/compiler_depend.internal"
      -P "${scripts}/Apply.cmake"
    DEPENDS "${source}" "${script}" "${folder}/compile_commands.json" "${tool}" ${ARG_DEPENDS}
    DEPFILE "${folder}/inputs.d"
    COMMENT "Scheduling ${relative} for ${targets}" VERBATIM)
endfunction()

# `wanted` is a generator expression for whether the folder's configuration is being built.
function(_loopwright_compile_output folder wanted)
  set(output "${folder}/${file}")
  target_sources(${target} PRIVATE "$<${wanted}:${output}>")
  if(NOT runner STREQUAL target)
    target_sources(${runner} PRIVATE "$<${wanted}:${output}>")
  endif()

  _loopwright_list_precompiled("${folder}" "${wanted}")
  if(language STREQUAL "CUDA")
    set(options "--options-file=${folder}/compile.rsp")
  else()
    # Link-time inlining into a caller that has contraction on could fuse the arithmetic.
    set(options "-include${folder}/loopwright_prefix.h" -ffp-contract=off -fno-lto
      "@${folder}/compile.rsp")
  endif()
  set_source_files_properties("${output}" TARGET_DIRECTORY ${target} PROPERTIES
    GENERATED ON COMPILE_OPTIONS "${options}"
    SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON SKIP_AUTOGEN ON)

  set(link "$<${wanted}:$<HOST_LINK:@${folder}/link.rsp>>")
  get_target_property(type ${target} TYPE)
  if(type MATCHES "^(STATIC|OBJECT)_LIBRARY$")
    set_property(TARGET ${target} APPEND PROPERTY
      INTERFACE_LINK_OPTIONS "$<BUILD_INTERFACE:${link}>")
  else()
    target_link_options(${target} PRIVATE "${link}")
  endif()

  cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [==[${CMAKE_SOURCE_DIR}]==]
    CALL _loopwright_replace_source ${target} [==[${source}]==] [==[${output}]==])")
endfunction()

function(_loopwright_add_test)
  cmake_path(GET source STEM name)
  set(name "loopwright/${target}/${name}")
  if(ARG_TEST_NAME)
    set(name "${ARG_TEST_NAME}")
  elseif(TEST "${name}")
    string(APPEND name "-${hash}")
  endif()
  set(drivers)
  foreach(driver IN LISTS ARG_DRIVER)
    cmake_path(ABSOLUTE_PATH driver NORMALIZE)
    list(APPEND drivers "${driver}")
  endforeach()
  if(language STREQUAL "CUDA")
    set(language CXX)
  endif()
  add_test(NAME "${name}"
    COMMAND "${CMAKE_COMMAND}" ${job} "-DFOLDER=${folder}"
      "-DDRIVERS=${drivers}" "-DCOMPILER=${CMAKE_${language}_COMPILER}"
      "-DCOMPILER_TARGET=${CMAKE_${language}_COMPILER_TARGET}" "-DSYSROOT=${CMAKE_SYSROOT}"
      "-DIS_CROSS=${CMAKE_CROSSCOMPILING}" "-DLAUNCHER=${CMAKE_CROSSCOMPILING_EMULATOR}"
      -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/Verify.cmake")
  set_tests_properties("${name}" PROPERTIES LABELS loopwright)
endfunction()

function(loopwright_schedule target)
  cmake_parse_arguments(PARSE_ARGV 1 ARG VERIFY "SOURCE;SCRIPT;TEST_NAME" "TARGETS;DRIVER;DEPENDS")
  if(ARG_UNPARSED_ARGUMENTS OR ARG_KEYWORDS_MISSING_VALUES OR NOT ARG_SOURCE OR NOT ARG_SCRIPT)
    message(FATAL_ERROR "usage: loopwright_schedule(<target> SOURCE <file> SCRIPT <file> "
      "[TARGETS <name>...] [DEPENDS <file>...] [VERIFY [DRIVER <file>...] [TEST_NAME <name>]])")
  endif()
  if(TARGET "${target}")
    get_target_property(type ${target} TYPE)
  endif()
  if(NOT TARGET "${target}" OR type MATCHES "^(INTERFACE_LIBRARY|UTILITY)$")
    message(FATAL_ERROR "loopwright_schedule: '${target}' is not a target that compiles sources")
  endif()
  if(NOT CMAKE_GENERATOR MATCHES "Ninja|Makefiles")
    message(FATAL_ERROR "loopwright_schedule needs a Ninja or Makefile generator")
  endif()
  cmake_path(ABSOLUTE_PATH ARG_SOURCE NORMALIZE OUTPUT_VARIABLE source)
  cmake_path(ABSOLUTE_PATH ARG_SCRIPT NORMALIZE OUTPUT_VARIABLE script)
  get_property(scheduled TARGET ${target} PROPERTY LOOPWRIGHT_SOURCES)
  if(source IN_LIST scheduled)
    message(FATAL_ERROR "loopwright_schedule: '${target}' has a schedule for '${source}' already. "
      "One script can open several kernels.")
  endif()
  set_property(TARGET ${target} APPEND PROPERTY LOOPWRIGHT_SOURCES "${source}")
  if(NOT ARG_TARGETS)
    _loopwright_default_targets(ARG_TARGETS)
  endif()
  _loopwright_target_list(targets "${ARG_TARGETS}")
  _loopwright_language(language "${source}" "${targets}")

  get_target_property(headers Loopwright::annotations INTERFACE_INCLUDE_DIRECTORIES)
  target_include_directories(${target} SYSTEM PRIVATE "${headers}")
  set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS ON)
  get_target_property(tool Loopwright::loopwright IMPORTED_LOCATION)
  if(TARGET loopwright_host)
    list(APPEND ARG_DEPENDS loopwright_host)
  endif()
  set(job "-DTOOL=${tool}" "-DSOURCE=${source}" "-DSCRIPT=${script}" "-DTARGETS=${targets}"
    "-DPROCESSOR=${CMAKE_SYSTEM_PROCESSOR}")

  cmake_path(GET source FILENAME file)
  if(language STREQUAL "CUDA")
    cmake_path(REPLACE_EXTENSION file LAST_ONLY .cu)
  endif()
  cmake_path(RELATIVE_PATH source BASE_DIRECTORY "${CMAKE_SOURCE_DIR}" OUTPUT_VARIABLE relative)
  string(MD5 hash "${relative}")
  string(SUBSTRING ${hash} 0 8 hash)
  set(base "${CMAKE_CURRENT_BINARY_DIR}/loopwright/${target}/${hash}")
  # A custom command serves only the targets of its own folder.
  set(runner ${target})
  get_target_property(home ${target} BINARY_DIR)
  if(NOT home STREQUAL CMAKE_CURRENT_BINARY_DIR)
    set(runner loopwright_${target}_${hash})
    add_custom_target(${runner})
    add_dependencies(${target} ${runner})
  endif()
  get_property(is_multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  if(is_multi_config)
    set(folder "${base}/$<CONFIG>")
    foreach(config IN LISTS CMAKE_CONFIGURATION_TYPES)
      _loopwright_compile_output("${base}/${config}" "$<CONFIG:${config}>")
    endforeach()
  else()
    set(folder "${base}")
    _loopwright_compile_output("${base}" 1)
  endif()
  _loopwright_add_rules()
  if(ARG_VERIFY OR ARG_DRIVER OR ARG_TEST_NAME)
    _loopwright_add_test()
  endif()
endfunction()

cmake_policy(POP)
