# REQUIRES: plugin
# RUN: python3 %s %t %build
"""A moved prefix serves the manual's CMake project and its CI job."""
import os
import sys

from harness import save
from recipes import check_rebuilds, code_blocks, enter_project, is_optimised, move_prefix, shell

move_prefix(sys.argv[2], "moved prefix")
enter_project("my [app], v2")
project, session = code_blocks("build-systems", "CMake")
save("CMakeLists.txt", project)
output = shell(session)
assert output.index("building app, core for recording") < output.index("optimising app, core")
assert "unused" not in output and "Warning" not in output, output
assert is_optimised("build/app")
assert "moved prefix/lib/hearth/HearthPlugin.so" in shell("cat build/CMakeFiles/*.dir/flags.make")
check_rebuilds("cmake --build build", "build/app")

for mode in "record", "off":
    shell(f"cmake build -DHEARTH_MODE={mode}; cmake --build build")
    assert not is_optimised("build/app")
    assert (".debug_info" in shell("llvm-readelf -S build/app")) == (mode == "record")
assert "not 'fast'" in shell("cmake build -DHEARTH_MODE=fast", succeeds=False)
os.remove("app.prof")
refusal = shell("cmake build -DHEARTH_MODE=optimize", succeeds=False)
assert "cannot open" in " ".join(refusal.split())
assert "Hearth needs clang" in shell("CC=gcc cmake -S . -B with-gcc", succeeds=False)

job, = code_blocks("build-systems", "A CI job that refreshes the profile")
shell("git init -q; git config user.name CI; git config user.email ci@example.invalid")
shell(job)
assert is_optimised("build-optimize/app")
assert shell("git show --format=%s --name-only").split("\n\n") == ["Refresh the profile",
                                                                   "app.prof\n"]
