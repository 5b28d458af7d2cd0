"""Cells to the strings and numbers that Neo4j can hold. "NA", "null" and "nan" stay words."""

import datetime
import json
import math
import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

import numpy as np

from ise_graph.corpus.labels import tidy_label
from ise_graph.runtime.errors import InputError

MAX_NESTING = 50
_SURROGATE = re.compile("[\ud800-\udfff]")
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")
_DECIMAL = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]{1,17})?")


def clean(text: str) -> str:
    """Text without NULs and lone surrogates, which would fail a load halfway."""
    text = text.replace("\0", " ")
    if not text.isascii() and _SURROGATE.search(text):
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text


def plain(value: Any) -> Any:
    """The value in JSON's types, and None for every library's way of saying "missing"."""
    if value is None or type(value) in (str, int, bool):
        return value
    if isinstance(value, float):
        return None if math.isnan(value) else float(value)
    if isinstance(value, str):
        return "".join(value)  # str() would give an enum's name
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, set | frozenset):
        return sorted(map(plain, value), key=str)
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, Decimal):
        return int(value) if value.is_finite() and value == int(value) else plain(float(value))
    if isinstance(value, bytes):
        try:
            return value.decode()
        except UnicodeDecodeError:
            raise InputError(f"{value[:40]!r} is not UTF-8. Decode such bytes to text first.") from None
    if isinstance(value, np.generic | np.ndarray) and value.dtype.kind in "Mm":
        value = value.astype(f"{value.dtype.kind}8[us]")  # numpy gives nanoseconds as plain numbers
    return plain(value.tolist()) if hasattr(value, "tolist") else str(value)


def is_blank(value: Any) -> bool:
    return value is None or value == [] or (isinstance(value, str) and not value.strip())


def is_sequence(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return clean(value)
    if value is None:
        return ""
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**63:
        return str(int(value))
    return clean(json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else str(value))


def as_label(value: Any) -> str:
    return tidy_label(as_text(value))


def number_type(values: list[Any]) -> type[int] | type[float] | None:
    """The type that all of a column's texts spell, if there is one."""
    if not all(value is None or isinstance(value, str) for value in values):
        return None
    filled = {value.strip() for value in values if value} - {""}
    for pattern, number in ((_INTEGER, int), (_DECIMAL, float)):
        # "1.1" and "1.10" are two sections or versions, not one number.
        if filled and all(map(pattern.fullmatch, filled)) and len(set(map(number, filled))) == len(filled):
            return number
    return None


def as_metadata(values: list[Any], typed: bool, numbers: bool) -> list[Any]:
    """A column as str, int, float, bool, lists of str, and None."""
    if not typed:
        values = [value.strip() if isinstance(value, str) else value for value in values]
    if numbers and (number := number_type(values)):
        return [number(value) if value else None for value in values]
    return [_property(value) for value in values]


def require_shallow(values: Iterable[Any], where: str) -> None:
    level = [value for value in values if isinstance(value, list | dict)]
    for _ in range(MAX_NESTING):
        inner = (item for value in level for item in (value.values() if isinstance(value, dict) else value))
        level = [item for item in inner if isinstance(item, list | dict)]
    if level:
        raise too_deep(where)


def too_deep(where: str) -> InputError:
    return InputError(f"{where} is nested more than {MAX_NESTING} levels deep. Flatten the records.")


def _property(value: Any) -> Any:
    if isinstance(value, list):
        return [as_text(item) for item in value if item is not None] or None
    if (isinstance(value, int) and abs(value) < 2**63) or (isinstance(value, float) and math.isfinite(value)):
        return value
    return as_text(value) or None
