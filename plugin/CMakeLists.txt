# The LLVM pass plugin. It is left out where LLVM's development files are missing.
option(HEARTH_PLUGIN "Build the pass plugin, where LLVM's development files are installed" ON)
set(HEARTH_LLVM_VERSION "" CACHE STRING "The LLVM to build the plugin for: 22, or 19")

configure_file(hearth.ld ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/hearth.ld COPYONLY)
configure_file(lld.flags ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/lld.flags COPYONLY)
if(NOT HEARTH_PLUGIN)
  return()
endif()

set(versions 22 19)
if(HEARTH_LLVM_VERSION)
  set(versions ${HEARTH_LLVM_VERSION})
endif()
foreach(version ${versions})
  find_program(llvm_config_${version} NAMES llvm-config-${version} llvm-config)
  execute_process(COMMAND ${llvm_config_${version}} --version --includedir
                  OUTPUT_VARIABLE answer ERROR_QUIET OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(answer MATCHES "^${version}\\.[^\n]*\n(.*)$")
    if(EXISTS ${CMAKE_MATCH_1}/llvm/Passes/PassBuilder.h)
      set(llvm_version ${version})
      set(llvm_include_dir ${CMAKE_MATCH_1})
      break()
    endif()
  endif()
endforeach()
if(NOT llvm_version AND HEARTH_LLVM_VERSION)
  message(FATAL_ERROR "LLVM ${versions} not found: install llvm-${versions}-dev")
elseif(NOT llvm_version)
  message(STATUS "Not building the plugin: install llvm-22-dev for it")
  return()
endif()
message(STATUS "Building the plugin for LLVM ${llvm_version}")

enable_language(CXX)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.cpp)
add_library(HearthPlugin MODULE ${sources})
set_target_properties(HearthPlugin PROPERTIES PREFIX "" CXX_STANDARD 17 CXX_VISIBILITY_PRESET hidden
                      VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(HearthPlugin PRIVATE .)
target_include_directories(HearthPlugin SYSTEM PRIVATE ${llvm_include_dir})
target_compile_options(HearthPlugin PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-fno-rtti;-fno-exceptions;-g1>")
# LLVM's symbols come from the compiler that loads the plugin. Binding them late lets the wrong
# compiler get as far as the version check.
target_link_options(HearthPlugin PRIVATE LINKER:-z,lazy LINKER:--exclude-libs,ALL)
target_compile_definitions(hearth-tools-common INTERFACE HEARTH_PLUGIN_LLVM=${llvm_version})

if(HEARTH_SANITIZE)
  # The compiler has no sanitizer runtime, so the plugin needs plain copies of the libraries.
  set(lib ${PROJECT_SOURCE_DIR}/lib)
  file(GLOB_RECURSE plain_sources CONFIGURE_DEPENDS
       ${lib}/support/*.c ${lib}/profile/*.c ${lib}/analysis/*.c ${lib}/layout/*.c)
  add_library(hearth-layout-plain STATIC ${plain_sources})
  target_include_directories(hearth-layout-plain PUBLIC ${lib})
  target_compile_options(hearth-layout-plain PUBLIC -fno-sanitize=all)
  target_link_options(hearth-layout-plain PUBLIC -fno-sanitize=all)
  target_link_libraries(hearth-layout-plain PUBLIC deps::md deps::xxhash deps::z m)
  target_link_libraries(HearthPlugin PRIVATE hearth-layout-plain)
else()
  target_link_libraries(HearthPlugin PRIVATE hearth-layout)
endif()

install(TARGETS HearthPlugin DESTINATION lib/hearth)
install(FILES hearth.ld lld.flags DESTINATION lib/hearth)
