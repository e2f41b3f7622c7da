# REQUIRES: plugin
# UNSUPPORTED: sanitized
# RUN: python3 %s %t %build %root
"""The tarball needs only glibc, and does the main job. So does the conda package made from it."""
import glob
import os
import re
import shutil
import subprocess
import sys

from harness import save
from recipes import code_blocks, enter_project, is_optimised, shell, use_prefix

top = os.getcwd()
subprocess.run(["cpack", "-G", "TGZ", "--config", f"{sys.argv[2]}/CPackConfig.cmake", "-B", top],
               check=True)
tarball, = glob.glob(f"{top}/hearth-*.tar.gz")
shell(f"mkdir unpacked && tar -xf {tarball} -C unpacked --strip-components=1")
prefixes = ["unpacked"]
if shutil.which("rattler-build"):
    shell(f"HEARTH_TARBALL={tarball} rattler-build build --recipe {sys.argv[3]}/utils/conda")
    shell("micromamba create -y -p ./environment --offline output/linux-64/hearth-*.conda")
    prefixes.append("environment")

for prefix in prefixes:
    os.chdir(top)
    outside = re.findall(r"(\S+) => (?!\S*/lib/hearth/)", shell(f"ldd {prefix}/bin/hearth*"))
    assert set(outside) == {"libc.so.6", "libm.so.6"}, outside
    assert glob.glob(f"{prefix}/share/doc/hearth/licences/libdw*")
    use_prefix(prefix)
    enter_project(f"app of {prefix}")
    makefile, session = code_blocks("build-systems", "make")
    save("Makefile", makefile)
    shell(session)
    assert f"{prefix}/lib/hearth/HearthPlugin.so" in shell("cat compile.flags")
    assert is_optimised("app")
