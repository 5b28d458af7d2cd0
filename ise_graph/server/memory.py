"""How much memory the machine has, and how much of it the local server may take."""

import os
import re
from pathlib import Path

import psutil

from ise_graph.errors import InputError

MB, GB = 1 << 20, 1 << 30

_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def total_memory() -> int:
    """Bytes of the machine, or of the container if that has fewer."""
    total = psutil.virtual_memory().total
    for file in map(Path, _CONTAINER_LIMITS):
        if os.access(file, os.R_OK) and (limit := file.read_text().strip()).isdigit():
            total = min(total, int(limit))
    return int(total)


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
