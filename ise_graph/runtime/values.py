"""Results in JSON's types, for programs to read."""

import math
from collections.abc import Callable, Mapping
from typing import Any


def plain(value: Any, spell: Callable[[Any], str] = str) -> Any:
    """What is missing or not finite is None, and what JSON has no type for is as ``spell`` writes it."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {str(key): plain(item, spell) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [plain(item, spell) for item in value]
    if hasattr(value, "columns"):
        return plain(value.to_dict("records"), spell)
    if hasattr(value, "tolist"):
        return plain(value.tolist(), spell)
    return None if type(value).__name__ in ("NAType", "NaTType") else spell(value)
