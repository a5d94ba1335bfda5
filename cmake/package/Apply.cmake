# Runs TOOL on SOURCE and SCRIPT for TARGETS. Writes OUTPUT, and beside it the flags that it needs.
cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/Includes.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/Summary.cmake")

# OUTPUT appears last, so a build that is cut short runs this again.
cmake_path(GET OUTPUT PARENT_PATH folder)
file(REMOVE "${OUTPUT}")
set(unfinished "${OUTPUT}.new")
execute_process(
  COMMAND "${TOOL}" apply "${SOURCE}" -s "${SCRIPT}" -t "${TARGETS}" -p "${folder}" --json
    -o "${unfinished}" --depfile "${folder}/inputs.d"
  OUTPUT_VARIABLE summary ERROR_VARIABLE log RESULT_VARIABLE status)
# The last line is the diagnostic, and the rest is what the script printed.
if(log MATCHES "^(.*\n)?({\"error\":[^\n]*)\n$")
  set(log "${CMAKE_MATCH_1}")
  string(JSON diagnostic GET "${CMAKE_MATCH_2}" error rendered)
  string(APPEND log "${diagnostic}")
endif()
if(NOT log STREQUAL "")
  string(STRIP "${log}" log)
  message(NOTICE "${log}")
endif()
if(NOT status EQUAL 0)
  message(FATAL_ERROR "loopwright could not schedule ${SOURCE} (${status})")
endif()

libraries_for_processor(libraries "${summary}")
if(NOT libraries AND NOT TARGETS MATCHES ",")
  message(FATAL_ERROR "TARGETS ${TARGETS} does not suit this build, which is for ${PROCESSOR}")
endif()

json_list(flags "${summary}" flags)
set(link)
if("-fopenmp" IN_LIST flags OR "-Xcompiler=-fopenmp" IN_LIST flags)
  set(link -fopenmp)
endif()
list(JOIN flags "\n" compile)
pin_includes(needs_search "${unfinished}" "${SOURCE}")
cmake_path(GET SOURCE PARENT_PATH beside)
if(needs_search AND OUTPUT MATCHES "\\.cu$")
  string(APPEND compile "\n\"-I${beside}\"")
elseif(needs_search)
  string(APPEND compile "\n\"-iquote${beside}\"")
endif()
# A user's library may have headers that the output includes.
if(TARGETS MATCHES "/" AND NOT OUTPUT MATCHES "\\.cu$")
  foreach(library IN LISTS libraries)
    string(APPEND compile "\n\"-idirafter${library}\"")
  endforeach()
endif()
file(WRITE "${folder}/compile.rsp" "${compile}\n")
file(WRITE "${folder}/link.rsp" "${link}\n")
file(WRITE "${folder}/summary.json" "${summary}")

file(READ "${folder}/inputs.d" rule)
string(REPLACE ".new: \\\n" ": \\\n" rule "${rule}")
file(WRITE "${folder}/inputs.d" "${rule}")
# The Makefile generator would add the new inputs to those that it has noted here, and a deleted one
# would then cause a rerun in every build.
file(REMOVE "${NOTED_INPUTS}")
file(RENAME "${unfinished}" "${OUTPUT}")
