# Every build compiles the fuzz targets, so that they keep up with the libraries. Only the build
# that utils/fuzz makes links them.
hearth_sources(targets targets)
add_library(fuzz-support OBJECT fuzz.c)
target_include_directories(fuzz-support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(fuzz-support PUBLIC hearth-all)

foreach(source ${targets})
  get_filename_component(name ${source} NAME_WE)
  if(HEARTH_SANITIZE MATCHES fuzzer)
    add_executable(fuzz-${name} ${source})
    target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz-${name} OBJECT ${source})
  endif()
  target_link_libraries(fuzz-${name} PRIVATE fuzz-support)
endforeach()
