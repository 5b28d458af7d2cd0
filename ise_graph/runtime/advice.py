"""A message names an option as its reader would write it: as a flag in the command, else as an argument."""

from collections.abc import Iterator
from contextlib import contextmanager

_in_command = False  # not a context variable, as the command's threads write messages too


def option(name: str, value: bool | int | str | None = None) -> str:
    """``--min-count 5`` or ``min_count=5``. A value in capitals, such as "COLUMN", stands for any."""
    flag = name.replace("_", "-")
    if isinstance(value, bool):
        return either(f"--{flag}" if value else f"--no-{flag}", f"{name}={value}")
    if value is None or str(value).isupper():
        return either(f"--{flag} {value or ''}".rstrip(), f"`{name}`")
    return either(f"--{flag} {value}", f'{name}="{value}"' if isinstance(value, str) else f"{name}={value}")


def either(command: str, python: str) -> str:
    return command if _in_command else python


@contextmanager
def in_command() -> Iterator[None]:
    global _in_command
    before, _in_command = _in_command, True
    try:
        yield
    finally:
        _in_command = before
