"""A shipped profile with the user's answers in it, and its comments kept."""

import os
import re
import shutil
import tomllib
from collections.abc import Collection, Iterable, Mapping
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

import bot
from bot.config import Config, load_config
from bot.home import replacing
from bot.secrets import SECRETS_FILE, find_secret
from bot.setup.offers import TABLES, Offer
from models.errors import UserError
from models.text import decoded

CONFIG_FILE = "fairline.toml"
HEADER = "# Written by `fairline init`. `fairline doctor` checks it. Keys and passwords go in {secrets}, never here.\n"


def profile(mode: str) -> str:
    package = Path(bot.__file__).parent
    folder = package / "profiles" if (package / "profiles").is_dir() else package.with_name("config")  # in a checkout
    return (folder / f"{mode}.toml").read_text(encoding="utf-8")


def filled(text: str, settings: Mapping[str, object], chosen: Collection[str]) -> str:
    """`settings` go by dotted name, such as `betting.books`."""
    for name in chosen:  # a paragraph that shows how to add the table would only mislead
        text = re.sub(rf"\n\n(#.*\n)*# \[{re.escape(TABLES[name].table)}\].*\n(#.*\n)*", "\n", text)
    tables = _tables(text)
    tables[""] = HEADER.format(secrets=SECRETS_FILE) + re.sub(r"(?m)^# Copy this .*\n", "", tables[""])
    tables |= {own.table: _new_table(own) for name, own in TABLES.items() if name in chosen and own.table not in tables}
    for name, value in settings.items():
        table, _, key = name.rpartition(".")
        tables[table] = _with(tables.get(table, f"\n[{table}]\n"), key, value)
    return "".join(tables.values())


def parsed(text: str) -> Config:
    """As the bot would read it."""
    with TemporaryDirectory() as folder:
        (path := Path(folder, CONFIG_FILE)).write_text(text, encoding="utf-8")
        try:
            return load_config(path.parent, as_written=True)
        except UserError as error:
            raise UserError(str(error).removeprefix(f"{path}: ")) from None


def write_config(home: Path, text: str) -> Path | None:
    """Returns where the config that it replaced is kept."""
    path, kept = home / CONFIG_FILE, None
    if path.exists():
        kept = next(own for number in count(1) if not (own := home / f"fairline.{number}.old.toml").exists())
        shutil.copy2(path, kept)
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")
    return kept


def leave_room_for(home: Path, secrets: Iterable[str]) -> list[str]:
    """Returns those that are not set. Each gets a line to fill in, in a file that only its owner can read."""
    missing, path = [name for name in secrets if not find_secret(home, name)], home / SECRETS_FILE
    text = (decoded(path.read_bytes()) or "") if path.exists() else ""
    if new := [f"{name}=" for name in missing if not re.search(rf"\b{name}\s*=", text)]:
        with replacing(path.resolve()) as draft:
            os.close(os.open(draft, os.O_CREAT, 0o600))
            draft.write_text("\n".join([*text.splitlines(), *new, ""]), encoding="utf-8")
    return missing


def _tables(text: str) -> dict[str, str]:
    """Each with the comments just above its header. The top level is under ""."""
    top, *rest = re.split(r"(?m)^(\n?(?:#.*\n)*\[([\w.]+)\])", text)
    return {"": top} | {name: head + body for head, name, body in zip(rest[::3], rest[1::3], rest[2::3], strict=True)}


def _new_table(offer: Offer) -> str:
    needs = f" It needs {', '.join(offer.secrets)}." * bool(offer.secrets)
    lines = [f"{key} = {_toml(getattr(offer.settings(), key))}  # {note}\n" for key, note in offer.notes.items()]
    return f"\n# {offer.about}.{needs}\n[{offer.table}]\n{''.join(lines)}"


def _with(table: str, key: str, value: object) -> str:
    line = f"{key} = {_toml(value)}"
    if not (found := re.search(rf"(?m)^({key} *=.*?)(?: +(# .*))?$", table)):
        return f"{table}{line}\n"
    if tomllib.loads(found[1]) == tomllib.loads(line):
        return table
    if found[2]:
        line = f"{line}  ".ljust(found.start(2) - found.start()) + found[2]
    return table[: found.start()] + line + table[found.end() :]


def _toml(value: object) -> str:
    """For text, numbers and lists of them, JSON is TOML."""
    return msgspec.json.format(msgspec.json.encode(value).decode(), indent=0)
