# REQUIRES: meson, plugin
# RUN: python3 %s %t
"""The manual's Meson project follows the profile."""
from harness import save
from recipes import check_rebuilds, code_blocks, enter_project, is_optimised, shell

enter_project()
options, project, session = code_blocks("build-systems", "Meson")
save("meson_options.txt", options)
save("meson.build", project)
shell(session)
assert is_optimised("build/app")
check_rebuilds("ninja -C build", "build/app")
