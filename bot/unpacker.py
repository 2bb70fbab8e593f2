"""A program that turns a workbook or parquet file on stdin into rows of text, or exits with the reason why not.

It is a process of its own because a few bytes of either can claim any amount of memory, and the libraries that read
them abort when that is refused.
"""

import io
import marshal
import os
import sys
import zipfile
from collections.abc import Iterable
from contextlib import suppress

MB = 2**20
MAX_UNPACKED = 256 * MB
MAX_CELLS = 20_000_000
MAX_ROWS = 2_000_000
MAX_MEMORY = 2048 * MB

Sheet = tuple[str, list[list[str]]]  # its title, and its rows


def excess(rows: int, cells: int, unpacked: int = 0) -> str:
    """Which limit a table is past, if any."""
    if rows > MAX_ROWS or cells > MAX_CELLS:
        return f"holds more than the limit of {MAX_ROWS:,} rows or {MAX_CELLS:,} cells"
    return f"unpacks to more than the limit of {MAX_UNPACKED // MB} MB" * (unpacked > MAX_UNPACKED)


class _Reader:
    def __init__(self) -> None:
        self._rows = self._cells = self._characters = 0

    def workbook(self, data: bytes) -> Iterable[Sheet]:
        from python_calamine import CalamineWorkbook

        if data.startswith(b"PK"):
            _refuse(excess(0, 0, sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist())))
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for place in range(len(book.sheet_names)):
            sheet = book.get_sheet_by_index(place, load_merged_cells=False)
            last_row, last_column = sheet.end or (0, 0)
            self._count(last_row + 1, last_column + 1)
            yield sheet.name, list(map(self._texts, sheet.to_python(skip_empty_area=False)))

    def parquet(self, data: bytes) -> Iterable[Sheet]:
        import pyarrow as pa
        import pyarrow.parquet as pq

        pa.set_memory_pool(pa.system_memory_pool())  # the others reserve more than the cap
        file = pq.ParquetFile(pa.BufferReader(data))
        self._count(file.metadata.num_rows, file.metadata.num_columns)
        rows = [file.schema_arrow.names]
        for batch in file.iter_batches(256, use_threads=False):
            rows += map(list, zip(*(self._texts(column.to_pylist()) for column in batch), strict=True))
        yield "", rows

    def _count(self, rows: int, columns: int) -> None:
        self._rows, self._cells = self._rows + rows, self._cells + rows * columns
        _refuse(excess(self._rows, self._cells))

    def _texts(self, cells: Iterable[object]) -> list[str]:
        texts = [str(c).removesuffix(".0") if isinstance(c, float) else "" if c is None else str(c) for c in cells]
        self._characters += sum(map(len, texts))
        _refuse(excess(0, 0, self._characters))
        return texts


def _refuse(cause: str) -> None:
    if cause:
        sys.exit(cause)


def main() -> None:
    # pyarrow loads numpy, whose BLAS would take 40 MB of the cap for each core.
    os.environ.update(dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1"))
    with suppress(ImportError, ValueError, OSError):  # Windows has no such cap, and a lower one may be in force
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
    data = sys.stdin.buffer.read()
    kind, read = ("parquet file", _Reader().parquet) if data.startswith(b"PAR1") else ("workbook", _Reader().workbook)
    try:
        sys.stdout.buffer.write(marshal.dumps(list(read(data))))
    except MemoryError:
        sys.exit(2)
    except Exception as error:  # of as many kinds as there are ways to damage a file
        sys.exit(f"a damaged {kind}, or none ({' '.join(str(error).split())[:200]})")


if __name__ == "__main__":
    main()
