"""The README and the docs, taken apart."""

import re
import shlex
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
ANY_BACKTEST = "--sport soccer --from 2021-07-01 --to 2022-06-30"  # where a page has dots


def blocks(page, *languages):
    return [text for language, text in BLOCK.findall(page.read_text("utf-8")) if language in languages]


def prose(page):
    return BLOCK.sub("", page.read_text("utf-8"))


def commands(page):
    """Each example, without `fairline` or a comment."""
    lines = [line.replace("...", ANY_BACKTEST) for text in blocks(page, "", "sh") for line in text.splitlines()]
    return [shlex.join(shlex.split(line, comments=True)[1:]) for line in lines if line.startswith("fairline ")]
