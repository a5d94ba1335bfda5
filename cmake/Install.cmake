# The installed tree. It holds no absolute path of its own, so it can be moved.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# The tool finds these from its own path (support/installation.h), in a build folder too.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/loopwright/emulator)
foreach(folder docs emulator/include examples hwlib include scripts)
  set(place share/loopwright/${folder})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${PROJECT_BINARY_DIR}/${place} SYMBOLIC)
  install(DIRECTORY ${folder}/ DESTINATION ${place})
endforeach()
install(TARGETS lw_emulator ARCHIVE DESTINATION lib/loopwright)
install(TARGETS loopwright RUNTIME DESTINATION bin)
install(TARGETS lw_api LIBRARY)
# The tool and the CMake package use the copy above: naming /usr/include would break #include_next.
install(DIRECTORY include/ api/include/ TYPE INCLUDE)
install(DIRECTORY api/include/ DESTINATION share/loopwright/include)
install(FILES README.md DESTINATION share/doc/loopwright)
install(FILES LICENSE DESTINATION share/doc/loopwright RENAME copyright)

# Installs at `place` what `loopwright reference ARGN` prints.
function(lw_install_reference place)
  set(file ${PROJECT_BINARY_DIR}/${place})
  cmake_path(GET place PARENT_PATH folder)
  add_custom_command(OUTPUT ${file}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${PROJECT_BINARY_DIR}/${folder}
    COMMAND loopwright reference ${ARGN} > ${file}.new
    COMMAND ${CMAKE_COMMAND} -E rename ${file}.new ${file}
    DEPENDS loopwright VERBATIM)
  target_sources(lw_installable PRIVATE ${file})
  install(FILES ${file} DESTINATION ${folder})
endfunction()

add_custom_target(lw_installable ALL)
add_dependencies(lw_installable loopwright lw_api)
lw_install_reference(share/man/man1/loopwright.1 --man)
lw_install_reference(share/bash-completion/completions/loopwright --completion bash)
lw_install_reference(share/zsh/vendor-completions/_loopwright --completion zsh)

# Under share/, a cross build finds it too.
set(package ${PROJECT_BINARY_DIR}/package)
configure_package_config_file(cmake/package/LoopwrightConfig.cmake.in
  ${package}/LoopwrightConfig.cmake
  INSTALL_DESTINATION share/cmake/Loopwright PATH_VARS CMAKE_INSTALL_LIBDIR)
write_basic_package_version_file(${package}/LoopwrightConfigVersion.cmake
  COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(DIRECTORY ${package}/ cmake/package/ DESTINATION share/cmake/Loopwright
  FILES_MATCHING PATTERN *.cmake)
