# REQUIRES: plugin
# RUN: python3 %s %t
"""The manual's recipe for any project works with a configure script that only passes flags on."""
import os

from harness import save
from recipes import code_blocks, enter_project, is_optimised, shell

enter_project("app")
os.chmod(save("configure", '#!/bin/sh\nprintf "%s\\n" "$@" >config.mk\n'), 0o755)
save("Makefile", """include config.mk
app: main.o core.o
\t$(CC) $(CFLAGS) $(LDFLAGS) $^ -o $@
clean:
\trm -f *.o app
""")
session, = code_blocks("build-systems", "Any project, through CFLAGS")
shell(session)
assert is_optimised("app")
