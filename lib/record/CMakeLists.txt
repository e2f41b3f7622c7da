# Only the host's own emulator can be compiled. unsupported.c stands in where there is none.
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  hearth_sources(sources x86)
  set_source_files_properties(${sources} TARGET_DIRECTORY hearth-record
                              PROPERTIES HEADER_FILE_ONLY ON)
endif()
