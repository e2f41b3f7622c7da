# REQUIRES: plugin, meson, expensive
# RUN: python3 %s %t
"""Each of the manual's recipes for `hearth optimize` leaves an optimised program in place."""
import os

from harness import save
from recipes import code_blocks, enter_project, is_optimised, shell

RULES = """app: main.o core.o
\t$(CC) $(CFLAGS) $(LDFLAGS) $^ -o $@
check:
\t./app briefly
clean:
\trm -f *.o app
"""
CONFIGURE = """#!/bin/sh
printf '%s\\n' "CC = $CC" "CFLAGS = $CFLAGS" "LDFLAGS = $LDFLAGS" >config.mk
"""

top = os.getcwd()
for number, (heading, block, program, files) in enumerate([
        ("make", 1, "app", {"Makefile": "CC = false\nCFLAGS = -O0\n" + RULES}),
        ("CMake", 0, "tuned/app", {"CMakeLists.txt": "cmake_minimum_required(VERSION 3.20)\n"
                                   "project(app C)\nadd_executable(app main.c core.c)\n"}),
        ("Meson", 0, "tuned/app",
         {"meson.build": "project('app', 'c')\nexecutable('app', 'main.c', 'core.c')\n"}),
        ("autotools", 0, "app", {"configure": CONFIGURE,
                                 "Makefile": "include config.mk\n" + RULES})]):
    os.chdir(top)
    enter_project(f"project-{number}")
    for name, text in files.items():
        os.chmod(save(name, text), 0o755)
    output = shell(code_blocks("optimize", heading)[block].rstrip() + " --time 0.01")
    assert "times as fast as the plain one" in output, output
    assert is_optimised(program), heading
