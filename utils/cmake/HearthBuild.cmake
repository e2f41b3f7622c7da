# Compiler settings, dependencies and helpers that every folder of the build shares.

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_compile_definitions(_GNU_SOURCE HEARTH_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra $<$<BOOL:${HEARTH_WERROR}>:-Werror>
                    "$<$<COMPILE_LANGUAGE:C>:-Wshadow;-Wmissing-prototypes;-Wvla>")
# Assertions stay on: stopping is better than writing a wrong profile.
add_compile_options(-UNDEBUG)
add_link_options(LINKER:--as-needed)
# The tarball has its libraries in lib/hearth. Unlike the newer kind of search path, this one also
# holds for the libraries that those need.
set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib/hearth")
add_link_options(LINKER:--disable-new-dtags)
if(HEARTH_SANITIZE)
  add_compile_options(-fsanitize=${HEARTH_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${HEARTH_SANITIZE})
endif()

find_package(Threads REQUIRED)

# Defines the target deps::NAME, or stops and names the Debian package that provides it.
function(hearth_require name header package)
  find_path(${name}_INCLUDE_DIR ${header})
  find_library(${name}_LIBRARY ${name})
  if(NOT ${name}_INCLUDE_DIR OR NOT ${name}_LIBRARY)
    message(FATAL_ERROR "lib${name} not found: install ${package}, or run utils/setup")
  endif()
  add_library(deps::${name} UNKNOWN IMPORTED GLOBAL)
  set_target_properties(deps::${name} PROPERTIES IMPORTED_LOCATION ${${name}_LIBRARY}
                        INTERFACE_INCLUDE_DIRECTORIES ${${name}_INCLUDE_DIR})
endfunction()

hearth_require(elf libelf.h libelf-dev)
hearth_require(dw elfutils/libdw.h libdw-dev)
hearth_require(Zydis Zydis/Zydis.h libzydis-dev)
hearth_require(zstd zstd.h libzstd-dev)
hearth_require(z zlib.h zlib1g-dev)
hearth_require(deflate libdeflate.h libdeflate-dev)
hearth_require(md md5.h libmd-dev)
hearth_require(xxhash xxhash.h libxxhash-dev)
hearth_require(json-c json-c/json.h libjson-c-dev)
hearth_require(protobuf-c protobuf-c/protobuf-c.h libprotobuf-c-dev)
hearth_require(csv csv.h libcsv-dev)
hearth_require(iberty libiberty/demangle.h libiberty-dev)

# Sets `out` to the C files in and below `folder`. A folder is a component, so nothing lists them.
function(hearth_sources out folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/*.c)
  set(${out} ${sources} PARENT_SCOPE)
endfunction()
