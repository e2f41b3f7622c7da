"""Other people's programs, from Debian's source packages. They are kept in build/sources."""
import re
import shutil
import subprocess
from pathlib import Path

from measure import BUILD, run

STORE = BUILD / "sources"


def apt(*arguments: str) -> None:
    """Uses lists of its own, and leaves the system's alone."""
    subprocess.run(["apt-get", "-qq", "-o", f"Dir::Etc::sourceparts={STORE / 'parts'}",
                    "-o", "Dir::Etc::sourcelist=/dev/null", "-o", "APT::Sandbox::User=root",
                    "-o", f"Dir::State::lists={STORE / 'lists'}", "-o", "Dir::Cache::pkgcache=",
                    "-o", "Dir::Cache::srcpkgcache=", *arguments], cwd=STORE, check=True)


def list_packages() -> None:
    (STORE / "lists" / "partial").mkdir(parents=True, exist_ok=True)
    (STORE / "parts").mkdir(exist_ok=True)
    first = Path("/etc/apt/sources.list.d/debian.sources").read_text().split("\n\n")[0]
    (STORE / "parts" / "debian.sources").write_text(re.sub(r"Types: .*", "Types: deb-src", first))
    apt("update")


def unpack(package: str, folder: Path) -> Path:
    """Fills a fresh `folder` with the authors' own release, without Debian's patches."""
    def find() -> list[Path]:
        return [path for path in STORE.glob(f"{package}_*.orig.tar.*") if path.suffix != ".asc"]

    if not find():
        list_packages()
        apt("source", "--download-only", package)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    run("tar", "-xf", find()[0], "-C", folder, "--strip-components=1", "--no-same-owner")
    return folder
