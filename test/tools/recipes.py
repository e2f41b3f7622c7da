"""Runs the recipes of the manual as they are written, on a small project."""
import os
import re
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MAIN = """int run(int argc, char **argv);
int main(int argc, char **argv) { return run(argc, argv); }
"""


def code_blocks(page, heading):
    """The fenced blocks under a heading of docs/PAGE.md."""
    section = (ROOT / "docs" / f"{page}.md").read_text().split(f"\n## {heading}\n")[1]
    return re.findall(r"(?ms)^```\w+\n(.*?)^```$", section.split("\n## ")[0])


def shell(script, succeeds=True):
    done = subprocess.run(["sh", "-ec", script], text=True, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT)
    assert (done.returncode == 0) == succeeds, f"{script}\n{done.stdout}"
    return done.stdout


def enter_project(folder="my app, v2"):
    """Makes main.c and core.c, which has all the hot code and data."""
    os.mkdir(folder)
    os.chdir(folder)
    Path("main.c").write_text(MAIN)
    Path("core.c").write_text((ROOT / "test/Inputs/mixed.c").read_text().replace("main(", "run("))


def move_prefix(build, prefix):
    """Installs, moves the result to `prefix`, and makes its hearth the one that is found."""
    subprocess.run(["cmake", "--install", build, "--prefix", "first"], check=True)
    shutil.move("first", prefix)
    use_prefix(prefix)


def use_prefix(prefix):
    os.environ["PATH"] = f"{os.path.abspath(prefix)}/bin:{os.environ['PATH']}"


def is_optimised(program):
    """Whether the compiler and the plugin both had the profile, and the program still works."""
    subprocess.run([os.path.abspath(program), "briefly"], check=True)
    sections = shell(f"llvm-readelf --section-headers {program}")
    return ".text.hot" in sections and bool(re.search(r"\.(data|bss)\.hot", sections))


def check_rebuilds(command, program):
    """Nothing is built again until the profile changes, and then every object is."""
    def times():
        objects = [path for path in Path().rglob("*.o") if path.name.startswith(("main.", "core."))]
        assert len(objects) == 2, objects
        return {path.stat().st_mtime_ns for path in [*objects, Path(program)]}

    before = times()
    shell(command)
    assert times() == before
    shell(f"hearth merge app.prof app.prof -o app.prof; {command}")
    assert not times() & before
    assert is_optimised(program)
