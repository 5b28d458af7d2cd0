"""The machine's memory, cache folder and environment, and sizes and times as people read them."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs
import psutil

MB, GB = 1 << 20, 1 << 30

# As Java passes it on from Linux and macOS, and from Windows.
DISK_FULL = re.compile("No space left on device|Dis[ck] quota exceeded|not enough space on the disk")

_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def cache_folder() -> Path:
    chosen = os.environ.get("ISE_CACHE")
    return Path(chosen).expanduser().resolve() if chosen else platformdirs.user_cache_path("ise-graph", False)


def total_memory() -> int:
    """Bytes of the machine, or of the container if that has fewer."""
    total = psutil.virtual_memory().total
    for file in map(Path, _CONTAINER_LIMITS):
        if os.access(file, os.R_OK) and (limit := file.read_text().strip()).isdigit():
            total = min(total, int(limit))
    return int(total)


@contextmanager
def environment(**variables: str) -> Iterator[None]:
    """Set variables for a while, for a library that takes a setting in no other way."""
    before = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            os.environ.pop(name, None)
        os.environ.update(before)


def readable_size(size: float) -> str:
    return f"{size / GB:,.1f} GB" if size >= GB else f"{max(size / MB, 1):.0f} MB"


def readable_time(seconds: float) -> str:
    if seconds < 100:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:,.1f} h"
