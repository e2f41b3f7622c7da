# One static library for each folder, which may use only the folders above it.
function(hearth_library folder)
  hearth_sources(sources ${folder})
  add_library(hearth-${folder} STATIC ${sources})
  target_include_directories(hearth-${folder} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(hearth-${folder} PUBLIC ${ARGN})
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endfunction()

# The code that protobuf-c generates for pprof's format, which is both read and written.
find_program(PROTOC_C protoc-c)
if(NOT PROTOC_C)
  message(FATAL_ERROR "protoc-c not found: install protobuf-c-compiler, or run utils/setup")
endif()
add_custom_command(OUTPUT pprof.pb-c.c pprof.pb-c.h DEPENDS perf/pprof/pprof.proto
                   COMMAND ${PROTOC_C} -I${CMAKE_CURRENT_SOURCE_DIR}/perf/pprof --c_out=. pprof.proto
                   VERBATIM)
add_library(hearth-pprof STATIC pprof.pb-c.c)
target_include_directories(hearth-pprof SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(hearth-pprof PUBLIC deps::protobuf-c deps::z)

# libiberty, the demangler, has an xmalloc too. It must follow Hearth's on the link line.
hearth_library(support deps::md deps::xxhash deps::iberty Threads::Threads m)
hearth_library(perf hearth-support hearth-pprof deps::zstd)
hearth_library(binary hearth-support deps::dw deps::elf deps::Zydis deps::zstd deps::z deps::deflate)
hearth_library(execution hearth-binary)
hearth_library(tally hearth-perf hearth-execution)
hearth_library(profile hearth-support deps::z)
hearth_library(generate hearth-execution hearth-profile)
hearth_library(import hearth-generate deps::csv)
hearth_library(analysis hearth-generate)
hearth_library(layout hearth-analysis)
hearth_library(record hearth-perf hearth-binary hearth-analysis)
hearth_library(report hearth-analysis hearth-pprof deps::json-c)

add_library(hearth-all INTERFACE)
target_link_libraries(hearth-all INTERFACE hearth-tally hearth-import hearth-layout hearth-report hearth-record)
