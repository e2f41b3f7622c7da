cmake_minimum_required(VERSION 3.20)
project(Hearth VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Sample-based profile-guided optimisation of code and data")

option(HEARTH_WERROR "Treat warnings as errors" OFF)
option(HEARTH_TESTS "Build the test programs, where cmocka is installed" ON)
set(HEARTH_SANITIZE "" CACHE STRING "Sanitizers for the tools, as for -fsanitize=")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/utils/cmake)
include(HearthBuild)

add_subdirectory(lib)
add_subdirectory(tools)
add_subdirectory(plugin)
add_subdirectory(runtime)
if(HEARTH_TESTS)
  add_subdirectory(test)
endif()
include(HearthInstall)
