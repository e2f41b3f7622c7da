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

# libiberty, the demangler, has an xmalloc too. It must follow Hearth's on the link line.
hearth_library(support deps::md deps::xxhash deps::iberty Threads::Threads m)
hearth_library(input hearth-support deps::zstd deps::csv)
hearth_library(binary hearth-support deps::dw deps::elf deps::Zydis deps::zstd deps::z)
hearth_library(tally hearth-input hearth-binary)
hearth_library(profile hearth-support deps::z)
hearth_library(convert hearth-tally hearth-profile)
hearth_library(layout hearth-profile)
hearth_library(record hearth-input hearth-binary)
hearth_library(report hearth-convert hearth-layout deps::json-c)

add_library(hearth-all INTERFACE)
target_link_libraries(hearth-all INTERFACE hearth-report hearth-record)
