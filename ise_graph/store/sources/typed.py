"""Values that Neo4j holds as properties and JSON does not: dates, times, durations and points."""

import datetime
from typing import Any

import pytz  # the driver's own time zones
from neo4j.spatial import CartesianPoint, Point, WGS84Point
from neo4j.time import Date, DateTime, Duration, Time

_NATIVE: dict[type, Any] = {datetime.date: Date, datetime.datetime: DateTime, datetime.time: Time}
_MOMENTS: dict[str, Any] = {"Date": Date, "DateTime": DateTime, "Time": Time}
_POINTS = {"CartesianPoint": CartesianPoint, "WGS84Point": WGS84Point}
_SCALARS = (str, int, float, *_NATIVE, *_MOMENTS.values(), Duration, *_POINTS.values())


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
