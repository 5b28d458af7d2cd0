"""numba's disk cache, made safe to rely on."""

import hashlib
import inspect
from collections.abc import Callable
from typing import Any

import numba


def compiled(function: Callable[..., Any], *depends_on: object) -> Callable[..., Any]:
    """Compile on the first call, without the GIL, and keep the code for later processes if possible.

    numba checks only the function's own file for changes, and names cache files after the function. So
    the name gets a digest of ``depends_on``: the modules that it inlines, and values that it closes over.
    """
    if depends_on:
        parts = [inspect.getsource(part) if inspect.ismodule(part) else part for part in depends_on]
        function.__qualname__ += "_" + hashlib.sha256(repr(parts).encode()).hexdigest()[:12]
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
