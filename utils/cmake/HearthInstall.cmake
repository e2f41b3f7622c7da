# What `cmake --install` and `cpack` deliver. The folders are fixed, since each part finds the
# others relative to itself. The build folder has the same shape, so it serves as a prefix too.

set(programs hearth hearth-profgen)
install(TARGETS ${programs} DESTINATION bin)
install(FILES README.md LICENSE DESTINATION share/doc/hearth)
install(DIRECTORY docs DESTINATION share/doc/hearth)

# The package for find_package(Hearth).
include(CMakePackageConfigHelpers)
set(package ${PROJECT_BINARY_DIR}/lib/cmake/Hearth)
get_directory_property(plugin_llvm_version DIRECTORY plugin DEFINITION newest)
configure_file(${CMAKE_CURRENT_LIST_DIR}/HearthConfig.cmake.in ${package}/HearthConfig.cmake @ONLY)
write_basic_package_version_file(${package}/HearthConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(DIRECTORY ${package} DESTINATION lib/cmake)

# Manual pages and completions come from the programs' own --help.
find_package(Python3 3.9 QUIET COMPONENTS Interpreter)
if(Python3_FOUND AND NOT CMAKE_CROSSCOMPILING)
  file(GLOB generators CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/utils/manuals/*.py)
  add_custom_command(
    OUTPUT share/man/man1/hearth.1
    COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/utils/manuals/generate.py
            ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} share ${PROJECT_VERSION}
    DEPENDS ${programs} ${generators}
    COMMENT "Generating manual pages and completions"
    VERBATIM)
  add_custom_target(manuals ALL DEPENDS share/man/man1/hearth.1)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/share/ DESTINATION share)
else()
  message(STATUS "Not generating manual pages or completions: they need python3 and a native build")
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_FILE_NAME hearth-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_NAME hearth)
set(CPACK_PACKAGE_CONTACT "The Hearth project")
set(CPACK_PACKAGE_DESCRIPTION "\
Hearth turns samples of a running program into an LLVM sample profile. Its
plugin for clang uses the profile to lay out code and to place hot data.")
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/DebianLayout.cmake
                            ${CMAKE_CURRENT_LIST_DIR}/BundleLibraries.cmake)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS linux-perf)
# A machine that only records or converts needs no compiler.
if(plugin_llvm_version)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "clang-${plugin_llvm_version}, lld-${plugin_llvm_version}")
endif()
include(CPack)
