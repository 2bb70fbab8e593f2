"""Settings as people type them, and plain words for one that is wrong."""

import re
from contextlib import suppress
from difflib import get_close_matches
from functools import cache
from math import nan
from operator import ge, gt, le, lt
from typing import Any

from msgspec import inspect

from models.errors import UserError
from strategies.money import MINOR, read_amount, read_number
from strategies.rules import Amount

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


def tidied(settings: dict[str, Any], shape: type) -> Any:
    """With choices in any case, and numbers such as 2% or 10,000, as `shape` takes them."""
    return _tidied(settings, _kind_of(shape), "")


def _tidied(value: Any, kind: inspect.Type, name: str) -> Any:
    if isinstance(kind, inspect.Metadata):
        return _tidied(value, kind.type, name)
    if isinstance(kind, inspect.UnionType):
        kinds = [own for own in kind.types if not isinstance(own, inspect.NoneType)]
        return value if value is None or len(kinds) > 1 else _tidied(value, kinds[0], name)
    if isinstance(kind, inspect.StructType | inspect.DictType) and isinstance(value, dict):
        return {key: _entry(key, own, kind, name) for key, own in value.items()}
    if isinstance(kind, inspect.VarTupleType | inspect.ListType) and isinstance(value, list | tuple):
        return [_tidied(item, kind.item_type, name) for item in value]
    if isinstance(kind, inspect.LiteralType):
        return _choice(value, kind, name)
    if isinstance(kind, _Number):
        return _number(value, kind, name)
    if isinstance(kind, inspect.BoolType) and str(value).casefold() in ("true", "false", "1", "0"):
        return str(value).casefold() in ("true", "1")
    if isinstance(kind, inspect.StrType) and isinstance(value, str):
        in_capitals = kind.pattern and not re.search(kind.pattern, value) and re.search(kind.pattern, value.upper())
        return value.upper() if in_capitals else value
    if type(kind) in _WANTED:
        raise UserError(f"`{name}` must be {_WANTED[type(kind)]}.")
    return value


def _entry(key: str, value: Any, table: inspect.StructType | inspect.DictType, place: str) -> Any:
    name = f"{place}.{key}".removeprefix(".")
    if isinstance(table, inspect.DictType):
        return _tidied(value, table.value_type, name)
    kinds = {field.encode_name: field.type for field in table.fields}
    if key in kinds:
        return _tidied(value, kinds[key], name)
    if not table.forbid_unknown_fields:
        return value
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
