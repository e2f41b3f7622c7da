# What `hearth flags --huge-pages` links into a user's program.
add_library(hearth-huge-pages OBJECT huge_pages.c)
target_compile_options(hearth-huge-pages PRIVATE -g0 -fno-sanitize=all -fno-lto)
set(object ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/huge-pages.o)
add_custom_command(OUTPUT ${object} DEPENDS hearth-huge-pages $<TARGET_OBJECTS:hearth-huge-pages>
                   COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_OBJECTS:hearth-huge-pages> ${object})
add_custom_target(hearth-runtime ALL DEPENDS ${object})
install(FILES ${object} DESTINATION lib/hearth)
