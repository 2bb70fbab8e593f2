import shutil
from pathlib import Path

FOLDER = Path(__file__).parent
HOMES = sorted((path.name for path in FOLDER.iterdir() if path.name.isdigit()), key=int)


def copy_home(name, home):
    return shutil.copytree(FOLDER / name, home)
