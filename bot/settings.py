"""Settings as people type them, and plain words for one that is wrong."""

import re
import tomllib
from contextlib import suppress
from difflib import get_close_matches
from functools import cache
from math import nan
from operator import ge, gt, le, lt
from pathlib import Path
from typing import Any

from msgspec import inspect

from models.errors import UserError
from models.text import decoded
from strategies.money import MINOR, read_amount, read_number
from strategies.rules import Amount

LARGEST_FILE = 2**16  # bytes
BACKSLASHES = " Write a path with forward slashes, or in single quotes."
LONGEST_LINE = 2000  # characters. The parser's memory grows with the square of a dotted key

_PASTED = str.maketrans({"\u00a0": " ", "\u201c": '"', "\u201d": '"', "\u2018": "'", "\u2019": "'"})
_UNQUOTED = re.compile(r"""([ \t]*[\w.-]+[ \t]*=[ \t]*)([^\s"'#\[{][^"'#]*)(#.*)?""")
_Number = inspect.FloatType | inspect.IntType
_WANTED = {
    inspect.BoolType: "true or false",
    inspect.StrType: "text in quotes",
    inspect.VarTupleType: 'a list, such as ["one", "two"]',
    inspect.ListType: 'a list, such as ["one", "two"]',
    inspect.StructType: "a table of settings",
    inspect.DictType: "a table of settings",
}
_kind_of = cache(inspect.type_info)


def read_settings(path: Path) -> dict[str, Any]:
    """TOML, or else TOML as it is typed in haste: with a word processor's quotes, or with none."""
    with path.open("rb") as file:
        data = file.read(LARGEST_FILE + 1)
    if len(data) > LARGEST_FILE:
        raise UserError(f"It is larger than the limit of {LARGEST_FILE // 1024} KB.")
    if (text := decoded(data)) is None:
        raise UserError("It is not a text file.")
    lines = re.split(r"\r*\n|\r", text)
    if max(map(len, lines)) > LONGEST_LINE:
        raise UserError(f"A line is longer than the limit of {LONGEST_LINE:,} characters.")
    try:
        with suppress(ValueError):
            return tomllib.loads("\n".join(lines))
        return tomllib.loads("\n".join(_quoted(line.translate(_PASTED)) for line in lines))
    except ValueError as error:
        raise UserError(f"{error}." + BACKSLASHES * bool(re.search("hex|scape", str(error)))) from error
    except RecursionError:
        raise UserError("Its lists or tables are nested too deep.") from None


def _quoted(line: str) -> str:
    """A value such as 0,25 or 2% or True becomes text, which is then read as its setting's kind."""
    try:
        tomllib.loads(line)
    except ValueError:
        if parts := _UNQUOTED.fullmatch(line):
            return f"{parts[1]}'{parts[2].strip()}'"
    return line


def tidied(settings: dict[str, Any], shape: type) -> Any:
    """With names and choices in any case, and numbers such as 2% or 10,000, as `shape` takes them."""
    return _tidied(settings, _kind_of(shape), "")


def _tidied(value: Any, kind: inspect.Type, name: str) -> Any:
    if isinstance(kind, inspect.Metadata):
        return _tidied(value, kind.type, name)
    if isinstance(kind, inspect.UnionType):
        kinds = [own for own in kind.types if not isinstance(own, inspect.NoneType)]
        return value if value is None or len(kinds) > 1 else _tidied(value, kinds[0], name)
    if isinstance(kind, inspect.StructType | inspect.DictType) and isinstance(value, dict):
        entries = dict(_entry(key, own, kind, name) for key, own in value.items())
        if len(entries) < len(value):
            raise UserError(f"A setting{f' under `{name}`' * bool(name)} is given twice, in different spellings.")
        return entries
    if isinstance(kind, inspect.VarTupleType | inspect.ListType) and isinstance(value, list | tuple):
        return [_tidied(item, kind.item_type, name) for item in value]
    if isinstance(kind, inspect.LiteralType):
        return _choice(value, kind, name)
    if isinstance(kind, _Number):
        return _number(value, kind, name)
    if isinstance(kind, inspect.BoolType) and str(value).casefold() in ("true", "false", "1", "0"):
        return str(value).casefold() in ("true", "1")
    if isinstance(kind, inspect.StrType) and isinstance(value, str):
        if not value.isprintable():  # as "C:\new\tennis" is, in TOML
            raise UserError(f"`{name}` holds a tab or a line break, or a backslash that reads as one.{BACKSLASHES}")
        in_capitals = kind.pattern and not re.search(kind.pattern, value) and re.search(kind.pattern, value.upper())
        return value.upper() if in_capitals else value
    if type(kind) in _WANTED:
        raise UserError(f"`{name}` must be {_WANTED[type(kind)]}.")
    return value


def _entry(key: str, value: Any, table: inspect.StructType | inspect.DictType, place: str) -> tuple[str, Any]:
    name = f"{place}.{key}".removeprefix(".")
    if isinstance(table, inspect.DictType):
        return key, _tidied(value, table.value_type, name)
    kinds = {field.encode_name: field.type for field in table.fields}
    if (field := re.sub(r"[- ]", "_", key.casefold())) in kinds:
        return field, _tidied(value, kinds[field], name)
    if not table.forbid_unknown_fields:
        return key, value
    near = get_close_matches(key.casefold(), kinds, 1)
    raise UserError(f"There is no setting `{name}`." + (f" Did you mean `{near[0]}`?" if near else ""))


def _choice(value: Any, kind: inspect.LiteralType, name: str) -> Any:
    for choice in kind.values:
        if str(value).strip().casefold() == str(choice).casefold():
            return choice
    raise UserError(f"`{name}` cannot be {value!r}. Choose from: {', '.join(map(str, kind.values))}.")


def _number(value: Any, kind: _Number, name: str) -> float:
    is_share = isinstance(kind, inspect.FloatType) and (kind.le or kind.lt or 2) <= 1
    is_amount, whole = kind == _kind_of(Amount), isinstance(kind, inspect.IntType)
    number = nan if isinstance(value, bool) or not isinstance(value, int | float) else value
    if isinstance(value, str) and (is_share or "%" not in value):
        with suppress(UserError):
            number = read_amount(value) / MINOR if is_amount else read_number(value)
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", str(value).strip()) and not (whole or is_amount):
        both = [own for own in (number, number / 1000) if _fits(own, kind)]
        if len(both) > 1:
            raise UserError(f"`{name}` is {value!r}, which could be {both[0]:g} or {both[1]:g}. Write one of those.")
    if _fits(number, kind) and not (whole and number % 1):
        return int(number) if whole else number
    bounds = {"at least": kind.ge, "above": kind.gt, "at most": kind.le, "under": kind.lt}
    within = " and ".join(f"{word} {bound:,.15g}" for word, bound in bounds.items() if bound is not None)
    what = "a share" if is_share else "an amount" if is_amount else "a whole number" if whole else "a number"
    meant = is_share and "%" not in str(value) and 0 < number <= 100 and _fits(number / 100, kind)
    hint = f" For {number:g}%, write {number / 100:g}." if meant else ""
    raise UserError(f"`{name}` cannot be {value!r}. It is {what}{', ' * bool(within)}{within}.{hint}")


def _fits(number: float, kind: _Number) -> bool:
    bounds = (ge, kind.ge), (gt, kind.gt), (le, kind.le), (lt, kind.lt)
    return abs(number) < 1e300 and all(holds(number, bound) for holds, bound in bounds if bound is not None)
