"""Where Fairline keeps its state, and how a file there is replaced."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_data_path

DRAFT = ".draft-"


def find_home() -> Path:
    """`$FAIRLINE_HOME`, or the platform's data folder. It need not exist yet."""
    return Path(os.environ.get("FAIRLINE_HOME") or user_data_path("fairline", appauthor=False)).expanduser().absolute()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write, which takes the place of `path` whole or not at all."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=DRAFT) as folder:
            draft = Path(folder, path.name)
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            draft.replace(path)
    except OSError as error:
        if error.filename is None or DRAFT in str(error.filename):  # a failed write names no file
            error.filename = str(path)
        raise
