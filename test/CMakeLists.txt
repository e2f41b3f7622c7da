configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
add_subdirectory(fuzz)

find_library(cmocka_LIBRARY cmocka)
if(NOT cmocka_LIBRARY)
  message(STATUS "Not building the test programs: install libcmocka-dev for them")
  return()
endif()

# Each C file in unit/ is a cmocka program, and each in tools/ a helper for the lit tests.
foreach(folder unit tools)
  hearth_sources(sources ${folder})
  foreach(source ${sources})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${folder}-${name} ${source})
    target_link_libraries(${folder}-${name} PRIVATE hearth-tools-common ${cmocka_LIBRARY})
    target_include_directories(${folder}-${name} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
    set_target_properties(${folder}-${name} PROPERTIES OUTPUT_NAME ${name}
                          RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/bin/${folder})
  endforeach()
endforeach()
