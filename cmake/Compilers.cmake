# Prefers Clang, with which the project is tested, unless the user has chosen.
if(NOT CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX} AND NOT CMAKE_TOOLCHAIN_FILE)
  find_program(LOOPWRIGHT_CLANG NAMES clang++-19 clang++-22 clang++-21 clang++-20)
  if(LOOPWRIGHT_CLANG)
    set(CMAKE_CXX_COMPILER ${LOOPWRIGHT_CLANG} CACHE FILEPATH "The C++ compiler")
  endif()
endif()
# LLVM's CMake files need C.
enable_language(C CXX)
