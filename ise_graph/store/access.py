"""The way to a corpus: reading within one version of it, and writing once it is whole."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Concatenate, ParamSpec, TypeVar

from ise_graph.runtime import progress
from ise_graph.runtime.errors import BusyError, StateError
from ise_graph.store.changes.applying import finish_change
from ise_graph.store.publishing import finish_switch
from ise_graph.store.replacing import finish_swap, swap_pending, take_name
from ise_graph.store.stored import StoredCorpus
from ise_graph.store.writer import Writer, held_by_another, locked

P = ParamSpec("P")
T = TypeVar("T")

_POLL_SECONDS = 0.1
_READ_ATTEMPTS = 10


def latest(stored: StoredCorpus) -> StoredCorpus:
    """The corpus as it is now, if it can be read. If a replacement is taking its name, that is waited for."""
    now = stored.on(stored.name)
    if (record := now.find()) and record.readable:
        return now
    if swap_pending(now):
        with progress.task(f"Waiting for the replacement of {now.name!r} to take its name"):
            while swap_pending(now):
                if not held_by_another(now):  # its writer was cut short
                    with suppress(BusyError), locked(now) as writer:
                        take_name(writer)
                time.sleep(_POLL_SECONDS)
    (now := stored.on(stored.name)).record.require_readable()
    return now


def consistently(
    stored: StoredCorpus,
    read: Callable[Concatenate[StoredCorpus, P], T],
    /,
    *given: P.args,
    **named: P.kwargs,
) -> T:
    """Call ``read`` again until the corpus was neither changed nor published to while it ran.

    If it refuses a corpus that is half changed, with a StateError, the change is waited for.
    """
    now = latest(stored)
    for _ in range(_READ_ATTEMPTS):
        before = now
        try:
            result = read(before, *given, **named)
        except Exception as error:  # half of one version and half of another can fail in any way
            refused = isinstance(error, StateError)
            now = _after_change(stored) if refused else latest(stored)
            if now.record.version != before.record.version:
                continue
            if refused and now.record.in_flux:
                raise now.record.unfinished() from error
            raise
        if (now := latest(stored)).record.version == before.record.version:
            return result
    raise BusyError(f"{stored.name!r} kept changing while it was being read. Try again.")


@contextmanager
def writing(stored: StoredCorpus, detach: bool = False) -> Iterator[Writer]:
    """The lock, once whatever an earlier writer left half done is finished."""
    with locked(stored) as writer:
        finish_swap(writer)
        writer.record.require_readable()
        finish_switch(writer)
        writer.finished = finish_change(writer, detach)
        yield writer


def _after_change(stored: StoredCorpus) -> StoredCorpus:
    with progress.task(f"Waiting for the change to {stored.name!r} to finish"):
        while latest(stored).record.in_flux and held_by_another(stored):
            time.sleep(_POLL_SECONDS)
    return latest(stored)
