"""Progress and notices, on stderr: bars on a terminal, log lines elsewhere."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from rich.console import Console
from rich.progress import (
    BarColumn,
    Progress,
    TaskID,
    TaskProgressColumn,
    TextColumn,
    TimeElapsedColumn,
)

# `log.warning` is a notice that Python users see too; `log.info` shows in the command only.
log = logging.getLogger("ise_graph")
console = Console(stderr=True, markup=False, emoji=False, highlight=False)

_LOG_SECONDS = 10.0
_lock = threading.Lock()
_bars = Progress(
    TextColumn("{task.description}", markup=False),
    BarColumn(),
    TaskProgressColumn(),
    TimeElapsedColumn(),
    TextColumn("{task.fields[note]}", markup=False),
    console=console,
    transient=True,
    redirect_stdout=False,
    refresh_per_second=4,
)
_silent: ContextVar[bool] = ContextVar("silent", default=False)


class Task:
    """A running step. Any thread may advance it."""

    def __init__(self, description: str, total: float | None, bar: TaskID | None, silent: bool) -> None:
        self._description, self._total, self._bar, self._silent = description, total, bar, silent
        self._done = 0.0
        self._logged = time.monotonic()
        self.note = ""

    def advance(self, amount: float = 1, note: str | None = None) -> None:
        with _lock:
            self._done += amount
            self.note = self.note if note is None else note
            if self._bar is not None:
                _bars.update(self._bar, completed=self._done, note=self.note)
            elif not self._silent and time.monotonic() - self._logged >= _LOG_SECONDS:
                self._logged = time.monotonic()
                done = f"{self._done / self._total:.0%}" if self._total else f"{self._done:,.0f}"
                log.info(f"{self._description}: {done} {self.note}".rstrip())


@contextmanager
def task(description: str, total: float | None = None) -> Iterator[Task]:
    """Show a step while it runs, and log how long it took if that was noticeable."""
    silent, bar, started = _silent.get(), None, time.monotonic()
    if console.is_terminal and not console.is_jupyter and not silent:
        with _lock:
            bar = _bars.add_task(description, total=total, note="")
            _bars.start()
    step = Task(description, total, bar, silent)
    try:
        yield step
    finally:
        if bar is not None:
            with _lock:
                _bars.remove_task(bar)
                if not _bars.tasks:
                    _bars.stop()
    seconds = time.monotonic() - started
    if not silent and (seconds >= 0.5 or step.note):
        log.info(f"{description}: {seconds:.1f} s" + (f", {step.note}" if step.note else ""))


@contextmanager
def silenced() -> Iterator[None]:
    """Hide the steps inside, as when one step repeats many small ones."""
    token = _silent.set(True)
    try:
        yield
    finally:
        _silent.reset(token)
