# Run by cpack on the staged files of a tarball. It adds every library that they need but glibc, with
# each one's licence. The plugin gets its C++ runtime from the compiler that loads it.
if(NOT CPACK_GENERATOR STREQUAL "TGZ")
  return()
endif()

set(prefix ${CPACK_TEMPORARY_DIRECTORY})
file(GLOB programs ${prefix}/bin/*)
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${programs} RESOLVED_DEPENDENCIES_VAR libraries
     PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread)\\.so")
foreach(library ${libraries})
  cmake_path(GET library FILENAME name)
  file(REAL_PATH ${library} real)
  configure_file(${real} ${prefix}/lib/hearth/${name} COPYONLY)

  cmake_path(GET real FILENAME real_name)
  execute_process(COMMAND dpkg-query --search */${real_name} OUTPUT_VARIABLE owner ERROR_QUIET)
  string(REGEX MATCH "^[^:]+" owner "${owner}")
  if(EXISTS /usr/share/doc/${owner}/copyright)
    configure_file(/usr/share/doc/${owner}/copyright ${prefix}/share/doc/hearth/licences/${name}.txt
                   COPYONLY)
  else()
    message(WARNING "Add the licence of ${name} to the tarball before you pass it on")
  endif()
endforeach()
