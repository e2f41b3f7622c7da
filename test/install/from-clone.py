# REQUIRES: expensive
# RUN: python3 %s %t
"""The last commit installs as the manual says, without LLVM's development files, and outlives its
source and its build."""
import os
import shlex
import shutil

from harness import save
from recipes import ROOT, code_blocks, enter_project, shell, use_prefix

shell(f"git clone {shlex.quote(ROOT.as_uri())} 'my clone'")
os.mkdir("no-llvm")
for name in "llvm-config", "llvm-config-19", "llvm-config-22":
    os.symlink(shutil.which("false"), f"no-llvm/{name}")
os.environ["PATH"] = f"{os.path.abspath('no-llvm')}:{os.environ['PATH']}"
install, = code_blocks("install", "From source")
assert "Not building the plugin" in shell(f"cd 'my clone'\n{install}")
shutil.rmtree("my clone")
os.rename(".local", "moved")
use_prefix("moved")

enter_project()
project, session = code_blocks("build-systems", "CMake")
save("CMakeLists.txt", project)
assert "no data will be placed" in " ".join(shell(session).split())
assert ".text.hot" in shell("build/app briefly; llvm-readelf --section-headers build/app")
