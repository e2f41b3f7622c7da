#!/usr/bin/env python3
"""Whether CPython's tests of sockets, signals and processes end differently under the recorder."""
import argparse
import re
import subprocess
import sys
from pathlib import Path

from measure import BUILD, HEARTH, Command, prepare, print_row

SUITES = ["test_socket", "test_signal", "test_subprocess", "test_asyncio"]

# Few kernels have UDP-Lite, and VSOCK is not confined to a network namespace.
SKIPPED = ["-i", "*UDPLITE*", "-i", "*VSOCK*", "--timeout", "600"]

# A network of their own, with only the loopback address.
OFFLINE = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "-"]


def run_suite(prefix: Command, suite: str, folder: Path) -> tuple[int, set[str], str]:
    """Gives the number of tests, those that failed, and the output."""
    output = subprocess.run(
        [*OFFLINE, *prefix, "/usr/bin/python3.11", "-m", "test", "-v", *SKIPPED, suite],
        cwd=folder, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
        text=True, errors="replace").stdout
    count = sum(map(int, re.findall(r"(?m)^Ran (\d+) tests", output)))
    if not count:
        sys.exit(f"error: {suite} ran no tests:\n{output}")
    return count, set(re.findall(r"(?m)^(?:FAIL|ERROR): \w+ \(([\w.]+)\)", output)), output


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--overhead", default="50")
    args = parser.parse_args()
    prepare("iproute2", "libpython3.11-testsuite", "python3.11")
    folder = BUILD / "harm"
    folder.mkdir(exist_ok=True)
    print_row("Suite", "Tests", "Fail alone", "Bursts", "Fail only when recorded")
    print_row(*["---"] * 5)
    harmed = False
    for suite in SUITES:
        count, alone, _ = run_suite([], suite, folder)
        recorded_count, recorded, output = run_suite(
            [HEARTH, "record", "--overhead", args.overhead], suite, folder)
        harmed |= bool(recorded - alone) or recorded_count != count
        print_row(suite, f"{recorded_count} of {count}", str(len(alone)),
                  re.findall(r"in (\d+) bursts", output)[-1],
                  ", ".join(sorted(recorded - alone)) or "none")
    sys.exit(harmed)


if __name__ == "__main__":
    main()
