# page.c includes the page's style and scripts by the assembler, which the build cannot see.
file(GLOB assets CONFIGURE_DEPENDS page/*)
set_source_files_properties(page.c TARGET_DIRECTORY hearth-report PROPERTIES
  OBJECT_DEPENDS "${assets}" COMPILE_DEFINITIONS "PAGE_FOLDER=\"${CMAKE_CURRENT_SOURCE_DIR}/page\"")
