"""How much of the machine's memory the local server may take."""

import os
import re

from ise_graph.runtime.errors import InputError
from ise_graph.runtime.machine import GB, MB, total_memory


def heap_size() -> int:
    return _size("ISE_NEO4J_HEAP", default=min(max(total_memory() // 6, 512 * MB), 4 * GB))


def page_cache_size() -> int:
    """A ceiling: Neo4j takes pages only as the store grows."""
    return _size("ISE_NEO4J_PAGE_CACHE", default=min(max(total_memory() // 4, 128 * MB), 32 * GB))


def _size(variable: str, default: int) -> int:
    value = os.environ.get(variable, "").strip()
    if not value:
        return default
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?([mg])i?b?", value.lower())
    size = int(float(match[1]) * (GB if match[2] == "g" else MB)) if match else 0
    if size < 16 * MB:
        raise InputError(f"{variable} must be a size of at least 16m, such as 512m or 4g, not {value!r}.")
    return size
