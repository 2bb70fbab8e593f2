"""Messages within Slack's limits, in which a user's text stays text."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

Block = dict[str, Any]
Message = dict[str, Any]

MOST_BLOCKS = 50
LONGEST_SECTION = 3000  # characters, after escaping
LONGEST_TEXT = 4000
LARGEST_MESSAGE = 12_000  # characters of JSON. Slack publishes no limit on all the blocks together, so this is cautious
FENCE = "```"


def escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def plain(text: str) -> Block:
    """A text object in which nothing is markup."""
    return {"type": "plain_text", "text": escape(text), "emoji": False}


def section(text: str) -> Block:
    return {"type": "section", "text": plain(text)}


def split(text: str, blocks: Iterable[Block] = ()) -> list[Message]:
    """As many messages as it takes, with nothing left out. With `blocks`, `text` is only what a notification shows."""
    pages: list[list[Block]] = []
    size = 0
    for block in (part for whole in blocks for part in _fitted(whole)):
        weight = len(json.dumps(block, ensure_ascii=False))
        if not pages or len(pages[-1]) == MOST_BLOCKS or size + weight > LARGEST_MESSAGE:
            pages.append([])
            size = 0
        pages[-1].append(block)
        size += weight
    if not pages:
        return [_message(piece) for piece in _pieces(escape(text), LONGEST_TEXT)]
    notice = next(_pieces(escape(text), LONGEST_SECTION), "Fairline")
    return [
        _message(notice + f" ({number} of {len(pages)})" * (len(pages) > 1)) | {"blocks": page}
        for number, page in enumerate(pages, 1)
    ]


def _message(escaped: str) -> Message:
    return {"text": escaped, "mrkdwn": False, "unfurl_links": False, "unfurl_media": False}


def _fitted(block: Block) -> Iterator[Block]:
    """A long section becomes several. A code block that is cut is closed and opened again."""
    text = block["text"]["text"] if block["type"] == "section" and "text" in block else ""
    if len(text) <= LONGEST_SECTION:
        yield block
        return
    opening = ""
    for place, piece in enumerate(_pieces(text, LONGEST_SECTION - 2 * len(f"{FENCE}\n"))):
        piece = opening + piece
        opening = f"{FENCE}\n" * (block["text"]["type"] == "mrkdwn" and piece.count(FENCE) % 2)
        yield ({"type": "section"} if place else block) | {"text": block["text"] | {"text": piece + opening[::-1]}}


def _pieces(escaped: str, longest: int) -> Iterator[str]:
    """Cut at the end of a line if there is one, and never inside an entity such as `&amp;`."""
    start = 0
    while len(escaped) - start > longest:
        end = start + longest
        if (cut := escaped.rfind("\n", start, end + 1)) <= start:
            entity = escaped.rfind("&", end - len("&amp"), end)
            cut = entity if entity >= 0 else end
        if escaped[start:cut].strip():
            yield escaped[start:cut]
        start = cut + (escaped[cut] == "\n")
    if escaped[start:].strip():
        yield escaped[start:]
