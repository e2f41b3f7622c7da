#!/usr/bin/env python3
"""Times the report of a profile with 50,000 functions: writing it, and opening it in Chromium."""
import subprocess
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path

from measure import HEARTH, ROOT, cost, prepare

FUNCTIONS = 50000


def main() -> None:
    prepare("chromium")
    sys.path.append(str(ROOT / "test" / "tools"))
    text = "".join(f"_ZN7service15handler{i:08}ERKSt6vectorIiSaIiEE:{10 ** 9 // (i + 1)}:9\n"
                   f" 1: 9\n 2: _ZN7service6helperEi:{10 ** 8 // (i + 1)}\n  1: 9\n"
                   for i in range(FUNCTIONS))
    with tempfile.TemporaryDirectory() as folder, import_module("browser").Browser() as browser:
        profile, page = Path(folder, "large.prof"), Path(folder, "large.html")
        subprocess.run([HEARTH, "merge", "-", "-o", profile], input=text, text=True, check=True)
        writing = cost([HEARTH, "report", profile, "-o", page])
        print(f"writing {page.stat().st_size / 1e6:.0f} MB: {writing.seconds:.2f} s, "
              f"{writing.megabytes:.0f} MB of memory")
        for view in ("open", "flame", "tree", "functions"):
            start = time.perf_counter()
            browser.open(page) if view == "open" else browser.view(view)
            print(f"{view}: {time.perf_counter() - start:.2f} s")


if __name__ == "__main__":
    main()
