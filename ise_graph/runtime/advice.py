"""Messages advise the command's flags. Outside the command, they are reworded to name Python's arguments."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

# What is in quotes is the user's text, and what is in backticks is a whole command.
_ADVICE = re.compile(
    r"""`[^`]*`|(?<!\w)'(?:[^'\\\n]|\\.)*'|(?<!\w)"(?:[^"\\\n]|\\.)*"|"""
    r"(?<![^\s(])--(?P<flag>[a-z]+(?:-[a-z]+)*)"
    r"(?: (?P<value>none|category|sentiment|topic|tags|text|"
    r"corpus|paper|file|skip|keep|\d+|[A-Z]+(?: [A-Z])?)\b)?"
)
_SWITCHES = re.compile(
    "all|forget|store|compact|detach|dry_run|force|header|if_changed|lemmas|meanings|placebo|pretokenized|refit|repair|replace"
    "|all_groups|method|warm_start"
)
_WITHOUT = ("label", "id", "tags")  # for which Python says False, and the command none
_in_command = False  # not a context variable, as the command's threads write messages too


def for_the_reader(message: str) -> str:
    return message if _in_command else _ADVICE.sub(_as_argument, message)


@contextmanager
def in_command() -> Iterator[None]:
    global _in_command
    before, _in_command = _in_command, True
    try:
        yield
    finally:
        _in_command = before


def _as_argument(match: re.Match[str]) -> str:
    if match["flag"] is None:
        return match[0]
    name, value = match["flag"].replace("-", "_"), match["value"]
    rest = f" {value}" if value else ""
    if name == "ray":
        return "ise.on_cluster"
    if name.startswith("no_"):
        return f"{name.removeprefix('no_')}=False{rest}"
    if _SWITCHES.fullmatch(name):
        return f"{name}=True{rest}"
    if value is None or value.isupper():
        return f"`{name}`"
    if value == "none" and name in _WITHOUT:
        return f"{name}=False"
    return f"{name}={value}" if value.isdigit() else f'{name}="{value}"'
