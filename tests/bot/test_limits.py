"""Small files that claim to be huge are refused by a process whose memory and time are capped."""

import bz2
import gzip
import io
import json
import os
import subprocess
import sys
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from openpyxl import Workbook

from tests.bot.betfair.streams import line, match

MB = 2**20
CAPPED = """
import asyncio, json, resource, sys
from contextlib import ExitStack
from pathlib import Path

resource.setrlimit(resource.RLIMIT_DATA, (768 * 2**20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))

import aiohttp
from aiohttp import test_utils, web

from bot.betfair.recordings import Shelf, in_time_order
from bot.config import load_config
from bot.feeds.live.adapter import FeedError
from bot.feeds.live.http import read_reply
from bot.history.importer import import_paths
from models.errors import UserError

async def fetch(path):
    async def answer(_):
        return web.Response(body=path.read_bytes(), headers={"Content-Encoding": "gzip"})

    async with test_utils.RawTestServer(answer) as server, aiohttp.request("GET", server.make_url("/")) as reply:
        return len(await read_reply(reply))

READERS = {
    "reply": lambda path: asyncio.run(fetch(path)),
    "history": lambda path: import_paths(path.with_name("home"), [path]),
    "stream": lambda path: sum(1 for _ in in_time_order(Shelf([path], ExitStack()).recordings)),
    "config": lambda path: load_config(path.rename(path.with_name("fairline.toml")).parent),
}
said = {}
for path in Path(sys.argv[1]).glob("* *"):
    try:
        said[path.name] = repr(READERS[path.name.split()[0]](path))
    except (UserError, FeedError) as error:
        said[path.name] = str(error)
print(json.dumps(said))
"""


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(data := io.BytesIO(), "w", method) as archive:
        for name, own in files.items():
            archive.writestr(name, own)
    return data.getvalue()


def workbook(rows):
    """Its sheet says that it has one cell."""
    Workbook().save(data := io.BytesIO())
    parts = {name: zipfile.ZipFile(data).read(name) for name in zipfile.ZipFile(data).namelist()}
    sheet = f'<worksheet><dimension ref="A1"/><sheetData>{rows}</sheetData></worksheet>'
    strings = f"<sst><si><t>{'x' * MB}</t></si></sst>"
    return zipped(parts | {"xl/worksheets/sheet1.xml": sheet, "xl/sharedStrings.xml": strings})


def parquet(column):
    pq.write_table(pa.table({"date": column}), data := io.BytesIO(), compression="zstd", store_schema=False)
    return data.getvalue()


FAR_CELL = '<row r="1"><c r="A1"><v>1</v></c></row><row r="50000"><c r="ZZ50000"><v>1</v></c></row>'
PLAIN = b"date,league,home,away,home_goals,away_goals"
BOMBS = {
    "history of many rows": (lambda: PLAIN + b"\n1,2" * 2_000_001, "limit of 2,000,000 rows"),
    "history of one long row": (lambda: PLAIN + b"," * 20_000_001 + b"x", "20,000,000 cells"),
    "history of short rows": (lambda: PLAIN + b",x" * 990 + b"\n1" * 25_000 + b"\n" + b"1," * 990, "20,000,000 cells"),
    "history with a far cell": (lambda: workbook(FAR_CELL), "the limit of"),
    "history of one text repeated": (lambda: workbook('<row><c t="s"><v>0</v></c></row>' * 5000), "the limit of"),
    "history in a long parquet": (lambda: parquet(pa.nulls(3_000_000, pa.int8())), "limit of 2,000,000 rows"),
    "history in a wide parquet": (lambda: parquet(pa.DictionaryArray.from_arrays([0] * 5000, ["x" * 4 * MB])), "limit"),
    "history in a zip": (lambda: zipped({"a.csv": b"," * 32 * MB}), "limit of 200 times its size"),
    "history in deep zips": (lambda: zipped({"a": zipped({"b": zipped({"c": PLAIN})})}), "nested deeper"),
    "history in a full zip": (lambda: zipped(dict.fromkeys(map(str, range(10_001)), ""), 0), "10,000 files"),
    "history in a bzip2 zip": (lambda: zipped({"a": PLAIN}, zipfile.ZIP_BZIP2), "deflate"),
    "history in deep JSON": (lambda: b'{"team1":' + b"[" * MB, "not sound"),
    "stream in bz2": (lambda: bz2.compress(match()) + bz2.compress(line(1, pad="x" * 9999) * 99) * 1000, "200 times"),
    "stream of blank lines": (lambda: bz2.compress(match()) + bz2.compress(b"\n" * MB) * 1000, "10,000 blank lines"),
    "stream in a tar.gz": (lambda: gzip.compress(b"\0" * 257 + b"ustar") + gzip.compress(b"\0" * MB) * 99, "200 times"),
    "stream in a bzip2 zip": (lambda: zipped({"a": match()}, zipfile.ZIP_BZIP2), "deflate"),
    "stream in deep JSON": (lambda: match(b'{"op":"mcm","x":' + b"[" * MB + b"\n"), "line 2 is not a Betfair"),
    "reply too large": (lambda: gzip.compress(b" " * MB) * 1000, "limit of 32 MB"),
    "reply of empty lists": (lambda: gzip.compress(b"[]," * 2 * MB), "2,000,000 lists"),
    "config too large": (lambda: b"#\n" * MB, "limit of 64 KB"),
    "config with a deep key": (lambda: b"a." * 30_000 + b"a = 1", "limit of 2,000 characters"),
    "config with a deep list": (lambda: b"a = " + b"[\n" * 30_000, "nested too deep"),
}


@pytest.fixture(scope="module")
def said(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bombs")
    for name, (make, _) in BOMBS.items():
        (folder / name).write_bytes(make())
    variables = os.environ | {"OPENBLAS_NUM_THREADS": "1", "ARROW_DEFAULT_MEMORY_POOL": "system"}  # they reserve memory
    done = subprocess.run([sys.executable, "-c", CAPPED, folder], env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("name", BOMBS)
def test_a_file_past_a_limit_is_refused(said, name):
    assert BOMBS[name][1] in said[name]
