# `cpack` in the build folder makes a Debian package.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME loopwright)
set(CPACK_PACKAGE_CONTACT "The Loopwright authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "source-to-source loop optimizer for C and C++")
set(CPACK_PACKAGE_DESCRIPTION "Rewrites the loops of a function by a schedule in Lua, proves each step,
and prints readable C, C++ or CUDA. Includes a CMake package and a C++ library.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

# dpkg-shlibdeps adds the linked libraries. Reading a source also takes Clang's own headers and those
# of the standard libraries, and `verify` takes a compiler.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
  "libclang-common-${LLVM_VERSION_MAJOR}-dev, libllvm${LLVM_VERSION_MAJOR}, g++")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libxgboost0)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
  "cmake (>= 3.25), clang-${LLVM_VERSION_MAJOR}, llvm-${LLVM_VERSION_MAJOR}, qemu-user")

include(CPack)
