"""Finds the programs that tests start. Run by itself, it prints the packages that are missing."""

import os
import shutil
from pathlib import Path

PACKAGES = {
    "mosquitto": ("mosquitto", "mosquitto_passwd"),
    "postgresql": ("initdb", "postgres"),
    "openssl": ("openssl",),
    "chromium": ("chromium",),
}


def find(program):
    """Debian and conda-forge keep servers off the PATH."""
    own = Path(__file__).parents[1] / ".servers"
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    folders = [os.environ.get("PATH", ""), "/usr/sbin", "/usr/local/sbin", *debian, own / "bin", own / "sbin"]
    return shutil.which(program, path=os.pathsep.join(map(str, folders)))


def missing():
    return [package for package, programs in PACKAGES.items() if not all(map(find, programs))]


if __name__ == "__main__":
    print(*missing())
