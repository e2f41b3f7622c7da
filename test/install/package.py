# REQUIRES: dpkg-shlibdeps, plugin
# UNSUPPORTED: sanitized
# RUN: python3 %s %t %build
"""The Debian package names every library that it needs, and its contents do the main job."""
import glob
import os
import re
import subprocess
import sys

from harness import save
from recipes import code_blocks, enter_project, is_optimised, shell, use_prefix

subprocess.run(["cpack", "-G", "DEB", "--config", f"{sys.argv[2]}/CPackConfig.cmake", "-B",
                os.getcwd()], check=True)
shell("dpkg-deb --extract hearth_*.deb root")
depends = shell("dpkg-deb --field hearth_*.deb Depends")
libraries = set(re.findall(r"NEEDED +(\S+)",
                           shell("llvm-objdump -p root/usr/bin/* root/usr/lib/hearth/*.so")))
files = shell("dpkg-query --listfiles " + re.sub(r"\(.*?\)|[,\n]", "", depends))
assert "libdw.so.1" in libraries and "llvm" not in depends, depends
assert not [name for name in libraries if f"/{name}\n" not in files], depends
assert re.search(r"clang-\d+, lld-\d+", shell("dpkg-deb --field hearth_*.deb Recommends"))
for path in "man/man1/hearth-convert.1.gz", "zsh/vendor-completions/_hearth", "doc/*/copyright":
    assert glob.glob(f"root/usr/share/{path}"), path

use_prefix("root/usr")
enter_project()
makefile, session = code_blocks("build-systems", "make")
save("Makefile", makefile)
shell(session)
assert "root/usr/lib/hearth/hearth.ld" in shell("cat link.flags")
assert is_optimised("app")
