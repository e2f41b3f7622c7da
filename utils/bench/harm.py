#!/usr/bin/env python3
"""Whether CPython's tests of sockets, signals and processes end differently under the recorder."""
import argparse
import re
import subprocess
from pathlib import Path
from xml.etree import ElementTree

from measure import BUILD, HEARTH, Command, prepare, print_row

SUITES = ["test_socket", "test_signal", "test_subprocess", "test_asyncio"]

# A network of their own, with only the loopback address.
OFFLINE = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "-"]


def outcomes(prefix: Command, suite: str, folder: Path) -> tuple[dict[str, str], str]:
    results = folder / f"{suite}.xml"
    results.unlink(missing_ok=True)
    done = subprocess.run([*OFFLINE, *prefix, "/usr/bin/python3.11", "-m", "test", "--junit-xml",
                           results, suite], cwd=folder, stdin=subprocess.DEVNULL,
                          capture_output=True, text=True)
    return {case.attrib["name"]: next((part.tag for part in case
                                       if part.tag in ("failure", "error", "skipped")), "passed")
            for case in ElementTree.parse(results).iter("testcase")
            if "name" in case.attrib}, done.stderr


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--overhead", default="50")
    args = parser.parse_args()
    prepare("iproute2", "libpython3.11-testsuite", "python3.11")
    folder = BUILD / "harm"
    folder.mkdir(exist_ok=True)
    print_row("Suite", "Tests", "Pass alone", "Bursts", "Differences")
    print_row(*["---"] * 5)
    for suite in SUITES:
        alone, _ = outcomes([], suite, folder)
        recorded, report = outcomes([HEARTH, "record", "--overhead", args.overhead], suite, folder)
        differences = [f"{name}: {alone.get(name)}, then {recorded.get(name)}"
                       for name in sorted(alone | recorded)
                       if alone.get(name) != recorded.get(name)]
        print_row(suite, str(len(alone)), str(list(alone.values()).count("passed")),
                  re.findall(r"in (\d+) bursts", report)[-1], "; ".join(differences) or "none")


if __name__ == "__main__":
    main()
