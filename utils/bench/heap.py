#!/usr/bin/env python3
"""How many accesses get a type, and what the flags for the heap add to a profile's gain.

Reuses the recordings and builds of gain.py, and makes those that are missing.
"""
import argparse
import json
import os
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from gain import HEAP_WAYS, ONE_ROUND, Builds, print_heading, print_speed_ups
from measure import HEARTH, Command, compare, prepare, print_row, run
from yardstick import PACKAGES, choose


def facts_of(builds: Builds) -> Any:
    builds.folder(ONE_ROUND)
    return json.loads(run(HEARTH, "show", builds.home / f"{ONE_ROUND}.prof", "--json", "--top=1"))


def print_types(builds: Builds) -> None:
    """Text cannot hold types, so converting to text leaves them out."""
    convert: Command = [HEARTH, "convert", builds.record("recorded", *builds.recorder), "--binary",
                        builds.folder("recorded") / "app", "-o", builds.home / f"{ONE_ROUND}.prof"]
    run(*convert)
    typed = facts_of(builds)["totals"]["typed"]
    cost = compare(convert, [*convert[:-1], "/dev/null", "--format=text"], 3).speed_up
    print_row(builds.program.name, f"{typed['own_heap_share']:.0%}",
              f"{typed['own_heap_share_in_fields']:.0%}", f"{typed['share']:.0%}",
              f"{cost.median:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="PROGRAM", help="see yardstick.py")
    parser.add_argument("--pairs", type=int, default=41)
    args = parser.parse_args()
    prepare(*PACKAGES, "libmimalloc-dev")
    everything = [Builds(program, None) for program in choose(args.names)]

    print_heading("Typed", ["Own heap accesses", "In fields", "All accesses", "Time to convert"])
    for builds in everything:
        print_types(builds)
    advised = [builds for builds in everything if facts_of(builds)["heap"]["try_mimalloc"]]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(lambda builds: [builds.folder(way) for way in HEAP_WAYS], advised))
    print_speed_ups("Speed-up over hearth", advised, list(HEAP_WAYS), args.pairs, ONE_ROUND)


if __name__ == "__main__":
    main()
