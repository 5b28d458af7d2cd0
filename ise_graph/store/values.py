"""The driver's results as plain Python values."""

from typing import Any

import neo4j
import pandas as pd
from neo4j.graph import Node, Path, Relationship
from neo4j.time import Date, DateTime, Duration, Time

Record = neo4j.Record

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
