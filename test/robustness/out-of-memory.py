# UNSUPPORTED: sanitized
# RUN: python3 %s %t
"""Wherever memory runs out, the result is whole or there is one message."""
import resource
import subprocess

from harness import load, same, save

save("app.prof", "".join(f"f{i}:{i + 9}:1\n 1: {i + 9} f{i + 1}:1\n" for i in range(10000)))
for command in ["report", "app.prof", "-o", "-"], ["show", "app.prof", "--json"]:
    whole, statuses = subprocess.check_output(["hearth", *command]), []
    for limit in range(16 << 20, 128 << 20, 1 << 20):
        with open("out", "wb") as out:
            done = subprocess.run(
                ["hearth", *command], stdout=out, stderr=subprocess.PIPE,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (limit, limit)))
        statuses.append(done.returncode)
        if done.returncode == 0:
            assert load("out") == whole
            break
        same((done.returncode, done.stderr), (1, b"error: out of memory\n"))
    same((statuses[0], statuses[-1]), (1, 0))
