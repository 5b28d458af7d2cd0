"""A run's state on disk, so that the same call goes on where a killed one stopped."""

import hashlib
import json
import time
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from ise_graph import __version__
from ise_graph.runtime import progress
from ise_graph.runtime.errors import InputError
from ise_graph.runtime.files import clear_leftovers, replacing
from ise_graph.sense.training.state import State

_FEWEST_SECONDS = 15.0
_WORK_PER_SAVE = 30  # a save waits for this many times as long as the last one took


class Timer:
    """Says when the state is worth saving again."""

    def __init__(self) -> None:
        self._asked = time.monotonic()
        self._next = self._asked + _FEWEST_SECONDS

    def due(self) -> bool:
        self._asked = time.monotonic()
        return self._asked >= self._next

    def saved(self) -> None:
        now = time.monotonic()
        self._next = now + max(_FEWEST_SECONDS, _WORK_PER_SAVE * (now - self._asked))


class Checkpoint:
    """One file in ``folder``, which serves only a run with the same recipe and start."""

    def __init__(self, folder: Path, recipe: dict[str, Any], start: State) -> None:
        self._path = folder / "checkpoint.npz"
        if any(place.exists() and not place.is_dir() for place in (folder, *folder.parents)):
            raise InputError(f"The checkpoint folder {folder} cannot be made: a file is in the way.")
        digest = hashlib.sha256(json.dumps([__version__, recipe]).encode())
        for matrix in (start.senses, start.contexts, start.identities):
            digest.update(np.ascontiguousarray(matrix).data)
        self._key, self._warned = digest.hexdigest(), False

    def read(self) -> State | None:
        if not self._path.exists():
            return None
        try:
            with self._path.open("rb") as file, np.load(file) as stored:
                if stored["key"] == self._key:
                    return State(
                        stored["senses"], stored["contexts"], stored["identities"], stored["losses"].tolist()
                    )
            reason = "is of another network, other settings or another version"
        except (OSError, EOFError, ValueError, KeyError, zipfile.BadZipFile) as error:
            reason = f"is damaged ({error})"
        progress.log.warning(f"The checkpoint {self._path} {reason}, so training starts from the beginning.")
        return None

    def write(self, state: State) -> None:
        """Replace the file in one step. A failure costs the checkpoint, not the run."""
        try:
            with replacing(self._path, private=True) as new:
                np.savez(new, key=self._key, **vars(state))
        except (OSError, InputError) as error:
            if not self._warned:
                progress.log.warning(f"No checkpoint could be written ({error}). Training goes on.")
            self._warned = True

    def remove(self) -> None:
        """The file, what a killed run had half written, and the folder if that empties it."""
        clear_leftovers(self._path)
        for remove in (self._path.unlink, self._path.parent.rmdir):
            with suppress(OSError):
                remove()
