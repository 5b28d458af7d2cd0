"""How much memory the machine has, and sizes and times as people read them."""

import os
from pathlib import Path

import psutil

MB, GB = 1 << 20, 1 << 30

_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def total_memory() -> int:
    """Bytes of the machine, or of the container if that has fewer."""
    total = psutil.virtual_memory().total
    for file in map(Path, _CONTAINER_LIMITS):
        if os.access(file, os.R_OK) and (limit := file.read_text().strip()).isdigit():
            total = min(total, int(limit))
    return int(total)


def readable_size(size: float) -> str:
    return f"{size / GB:,.1f} GB" if size >= GB else f"{max(size / MB, 1):.0f} MB"


def readable_time(seconds: float) -> str:
    if seconds < 100:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:,.1f} h"
