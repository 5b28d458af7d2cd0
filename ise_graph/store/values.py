"""The driver's values as plain Python ones, and as JSON, which lacks dates, times, durations and points."""

import datetime
from typing import Any

import neo4j
import numpy as np
import pandas as pd
import pytz  # the driver's own time zones
from neo4j import Record as Record
from neo4j.graph import Node, Path, Relationship
from neo4j.spatial import CartesianPoint, Point, WGS84Point
from neo4j.time import Date, DateTime, Duration, Time

_NATIVE: dict[type, Any] = {datetime.date: Date, datetime.datetime: DateTime, datetime.time: Time}
_MOMENTS: dict[str, Any] = {"Date": Date, "DateTime": DateTime, "Time": Time}
_POINTS = {"CartesianPoint": CartesianPoint, "WGS84Point": WGS84Point}
_SCALARS = (str, int, float, *_NATIVE, *_MOMENTS.values(), Duration, *_POINTS.values())
_SIMPLE = (str, int, float, bool, type(None))
_EXACT_AS_FLOAT = 2**53  # pandas makes floats of whole numbers that stand beside a missing value


def to_frame(result: neo4j.Result) -> pd.DataFrame:
    rows = [[to_python(value) for value in row] for row in result]
    frame = pd.DataFrame(rows, columns=list(result.keys()))
    for place, name in enumerate(frame.columns):
        values = [row[place] for row in rows] if frame[name].dtype == float else []
        if any(type(value) is int and abs(value) > _EXACT_AS_FLOAT for value in values):
            frame[name] = pd.Series(values, dtype=object if float in map(type, values) else "Int64")
    return frame


def element_of(record: Record) -> str | None:
    """The element id of the node that a row is about."""
    nodes = (value.element_id for value in record.values() if isinstance(value, Node))
    return record.get("elementId") or next(nodes, None)


def to_python(value: Any) -> Any:
    """A node or relationship becomes a dict of its properties, and a path a list of those, in turn."""
    if type(value) in _SIMPLE:
        return value
    if isinstance(value, list):
        return [to_python(item) for item in value]
    if isinstance(value, dict | Node | Relationship):
        return {key: to_python(item) for key, item in value.items()}
    if isinstance(value, Path):
        steps = zip(value.relationships, value.nodes[1:], strict=True)
        return to_python([value.start_node, *(part for step in steps for part in step)])
    if isinstance(value, Date | DateTime | Time):
        return value.to_native()
    return value.iso_format() if isinstance(value, Duration) else value


def readable(record: Record, spared: str) -> dict[str, Any]:
    """A row with text for bytes and for dates outside the years 1 to 9999, but for the ``spared`` column."""
    values = zip(record.keys(), tuple.__iter__(record), strict=True)  # the record's own would raise
    return {name: value if name == spared else _readable(value) for name, value in values}


def _readable(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_readable, value))
    if isinstance(value, dict | Node | Relationship):
        return {name: _readable(item) for name, item in value.items()}
    if isinstance(value, bytes | bytearray):
        try:
            return value.decode()
        except UnicodeDecodeError:
            return value.hex()
    if isinstance(value, Date | DateTime) and not value.year:  # the one day before its range that it takes
        return value.iso_format().replace("0000-00-00", "0000-12-31")
    if (raw := getattr(value, "raw_data", None)) is None:  # what the driver could not decode
        return value
    if isinstance(raw, list | dict):
        return _readable(raw)
    # Bolt sends days, or else seconds since 1970, nanoseconds and perhaps a zone. With one, they are UTC's.
    count, *rest = raw.fields
    moment = np.datetime64(count, "s" if rest else "D")
    year = int(moment.astype("M8[Y]").astype(np.int64)) + 1970
    fraction = f".{rest[0]:09}" if rest and rest[0] else ""
    after_year = str(moment)[-15 if rest else -6 :] + fraction + "Z" * (len(rest) > 1)
    return f"{year:04}{after_year}" if 0 <= year <= 9999 else f"{year:+05}{after_year}"


def is_storable(value: Any) -> bool:
    """Whether a property can hold it. A list must be flat, and of one type."""
    items = value if isinstance(value, list) else [value]
    return all(isinstance(item, _SCALARS) for item in items) and len(set(map(_kind, items))) <= 1


def to_json(value: Any) -> Any:
    """A property in JSON's types. No property is a map, so a map stands for a value of another type."""
    if isinstance(value, list):
        return value if value and isinstance(value[0], str | int | float) else list(map(to_json, value))
    if type(value) in _NATIVE:
        value = _NATIVE[type(value)].from_native(value)
    kind = type(value).__name__
    if isinstance(value, Date | DateTime | Time):
        zone = getattr(getattr(value, "tzinfo", None), "zone", None)
        return {"type": kind, "value": value.iso_format(), "zone": zone}
    if isinstance(value, Duration):
        parts = {part: getattr(value, part) for part in ("months", "days", "seconds", "nanoseconds")}
        return {"type": kind, "value": parts}
    return {"type": kind, "value": list(value)} if isinstance(value, Point) else value


def from_json(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(from_json, value))
    if not isinstance(value, dict):
        return value
    if value["type"] in _POINTS:
        return _POINTS[value["type"]](value["value"])
    if value["type"] not in _MOMENTS:
        return Duration(**value["value"])
    moment = _MOMENTS[value["type"]].from_iso_format(value["value"])
    zoned = value["zone"] and isinstance(moment, DateTime)
    return moment.astimezone(pytz.timezone(value["zone"])) if zoned else moment


def _kind(value: Any) -> object:
    """Neo4j tells local times from those with a zone, and points by their coordinate system."""
    if isinstance(value, str):
        return str
    return type(value), getattr(value, "tzinfo", None) is None, getattr(value, "srid", None)
