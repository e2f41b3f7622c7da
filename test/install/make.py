# REQUIRES: plugin
# RUN: python3 %s %t
"""The manual's Makefile switches between the two builds, and follows the profile."""
from harness import save
from recipes import check_rebuilds, code_blocks, enter_project, is_optimised, shell

enter_project("it's my app, v2")
makefile, session = code_blocks("build-systems", "make")
save("Makefile", makefile)
shell(session)
assert is_optimised("app")
check_rebuilds("make", "app")
shell("make HEARTH=--record")
assert not is_optimised("app")
save("app.prof", "")
assert "the file is empty" in shell("make", succeeds=False)
