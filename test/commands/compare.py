# RUN: python3 %s %t
"""`hearth compare` runs commands in pairs, and its verdict is said of the second."""
import json

from harness import hearth, load, same


def compare(*arguments):
    return json.loads(hearth("compare", "--json", *arguments)[0])


faster = compare("sleep 0.2", "echo noise")
assert faster["verdict"] == "faster" and 1 < faster["low"] <= faster["speedup"] <= faster["high"]
slower = compare("true", "sleep 0.2")
assert slower["verdict"] == "slower" and slower["high"] < 1
same(compare("sleep 0.2", "true", "--pairs", "2")["verdict"], "unclear")
same(compare("sleep 0.05", "true", "--time", "0.01")["pairs"], 1)

compare("printf a >>log", "printf b >>log", "--pairs", "60")
log = load("log").decode()
same(({log[at:at + 2] for at in range(0, len(log), 2)}, len(log)), ({"ab", "ba"}, 120))

output, messages = hearth("compare", "true", "echo oh no | tr a-z A-Z >&2; exit 3", status=1)
assert not output and "command B" in messages and "OH NO" in messages, messages
hearth("compare", "true", status=2)
