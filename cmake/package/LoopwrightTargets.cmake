# Defines Loopwright::loopwright, Loopwright::annotations and, given a `library`, Loopwright::library.
function(_loopwright_import tool library annotation_headers library_headers)
  if(TARGET Loopwright::loopwright)
    return()
  endif()
  add_executable(Loopwright::loopwright IMPORTED GLOBAL)
  set_target_properties(Loopwright::loopwright PROPERTIES IMPORTED_LOCATION "${tool}")
  add_library(Loopwright::annotations INTERFACE IMPORTED GLOBAL)
  set_target_properties(Loopwright::annotations PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${annotation_headers}")
  if(library)
    add_library(Loopwright::library SHARED IMPORTED GLOBAL)
    set_target_properties(Loopwright::library PROPERTIES
      IMPORTED_LOCATION "${library}"
      INTERFACE_INCLUDE_DIRECTORIES "${library_headers}"
      INTERFACE_COMPILE_FEATURES cxx_std_14)
  endif()
endfunction()
