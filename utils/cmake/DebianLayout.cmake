# Run by cpack on the staged files, where Debian's conventions differ from a plain prefix's.
set(share ${CPACK_TEMPORARY_DIRECTORY}/usr/share)
if(NOT CPACK_GENERATOR STREQUAL "DEB" OR NOT EXISTS ${share}/man)
  return()
endif()

file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
file(RENAME ${share}/doc/hearth/LICENSE ${share}/doc/hearth/copyright)
execute_process(COMMAND gzip -9 --no-name --recursive ${share}/man COMMAND_ERROR_IS_FATAL ANY)
