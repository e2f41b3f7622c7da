# REQUIRES: plugin, expensive
# RUN: python3 %s %t
"""What `hearth optimize` only tries is kept if it is faster, and dropped if not."""
import json
import os

from harness import hearth, save, show
from recipes import enter_project, is_optimised

enter_project("app")
# The program waits unless it has huge pages, so that no verdict depends on the machine's speed.
save("main.c", """#include <unistd.h>
int run(int argc, char **argv);
int main(int argc, char **argv) {
    usleep(WAIT);
    return run(argc, argv);
}
""")
os.chmod(save("build", """#!/bin/sh
case $CFLAGS in
*-lmimalloc*) wait=700000 ;;
*refined*) wait=700000 ;;
*huge-pages*) wait=0 ;;
*) wait=300000 ;;
esac
$CC $CFLAGS -DWAIT=$wait main.c core.c -o app
"""), 0o755)
output, messages = hearth("optimize", "--build", "./build", "--run", "./app", "--second-round",
                          "--heap", "--json", "--time", "20")
result = json.loads(output)
assert result["flags_command"].endswith("/hearth.prof --huge-pages"), (result, messages)
assert result["verdict"] == "faster" and messages.count("Kept.") == 1, messages
assert "Trying the second round's layout" in messages and "Dropped." in messages, messages
assert is_optimised("app") and show("hearth.prof")["functions"]
