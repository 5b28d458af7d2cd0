"""numba's disk cache, made safe to rely on."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba


def compiled(function: Callable[..., Any], variant: str = "") -> Callable[..., Any]:
    """Compile on the first call, without the GIL, and keep the code for later processes if possible.

    numba checks only the function's own file for changes, and names cache files after the function.
    So the name also gets the inlined code's digest, and the ``variant`` that tells closures apart.
    """
    function.__qualname__ += f"_{variant}_{_inlined_digest()}"
    try:
        dispatcher = numba.njit(function, nogil=True, cache=True, error_model="numpy")
    except RuntimeError:  # no folder is writable
        dispatcher = numba.njit(function, nogil=True, error_model="numpy")

    def call(*arguments: Any) -> Any:
        try:
            return dispatcher(*arguments)
        except OSError:  # compiled, but the cache could not be written, as on a full disk
            return dispatcher(*arguments)

    return call


@cache
def _inlined_digest() -> str:
    return hashlib.sha256(Path(__file__).with_name("simd.py").read_bytes()).hexdigest()[:12]
