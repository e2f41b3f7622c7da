# REQUIRES: plugin
# RUN: python3 %s %t
"""`hearth optimize` does the whole job, or stops at the step that went wrong and says why."""
import json
import os

from harness import hearth, load, same, save
from recipes import enter_project, is_optimised, shell

enter_project("app")
save("Makefile", "app: main.o core.o\n\t$(CC) $(CFLAGS) $(LDFLAGS) $^ -o $@\n")
save("hearth.prof", "the user's own")
os.mkdir("../scratch")
os.environ["TMPDIR"] = os.path.abspath("../scratch")


def optimize(build, run, *options, status=0):
    return hearth("optimize", "--build", build, "--run", run, "--time", "0.01", *options,
                  status=status)


def stopped(build, run, *options):
    output, messages = optimize(build, run, *options, status=1)
    assert not output and "hint:" in messages, messages
    return messages


output, _ = optimize("make -B", "./app", "--test", "./app briefly && touch tested", "--json")
result = json.loads(output)
same(result["profile"], os.path.abspath("hearth-2.prof"))
assert result["low"] <= result["speedup"] <= result["high"] and result["verdict"] == "unclear"
assert os.path.exists("tested") and is_optimised("app")
same(load("hearth.prof"), b"the user's own")
shell(f"make -B CC=clang CFLAGS=\"-O2 $({result['flags_command']})\"")
assert is_optimised("app")

assert "SAID BY THE BUILD" in stopped("echo said by the build | tr a-z A-Z; false", "./app")
assert "SAID BY THE RUN" in stopped("make -B", "echo said by the run | tr a-z A-Z; false")
assert "SAID BY THE TEST" in stopped("make -B", "./app", "--test",
                                     "echo said by the test | tr a-z A-Z; false")
assert "did not rebuild any program" in stopped("make", "./app")
shell("rm app *.o")
assert f"did not rebuild {os.path.abspath('app')}" in stopped("make", "./app")
assert "ignored Hearth's flags" in stopped("clang -O2 main.c core.c -o app", "./app")
assert "built without the profile" in stopped("clang -O2 -g main.c core.c -o app", "./app")
assert "same as without the profile" in stopped("gcc -O2 -g main.c core.c -o app", "./app",
                                                "--compiler=gcc")
assert "put eval before" in stopped("$CC $CFLAGS main.c core.c -o app", "./app", "-o", "my profile")

for given, expected in [({"CC": "env gcc -B/usr/bin"}, "env gcc -B/usr/bin,env g++ -B/usr/bin"),
                        ({"CXX": "g++"}, "gcc,g++"), ({"CC": "gcc", "CXX": "clang++"}, "gcc,g++")]:
    os.environ |= {"CC": "", "CXX": ""} | given
    stopped('ls cargo || echo "$CC,$CXX" >compilers; false', "./app")
    same(load("compilers").decode().strip(), expected)
same(os.listdir("../scratch"), [])
