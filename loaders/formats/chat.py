"""Chats and transcripts whose messages begin with a time stamp, a document a message."""

import re
from collections.abc import Sequence
from itertools import islice

from ..decoding import File
from ..table import Table

_DAY = r"\d{1,4}[-/.] ?(?:\d\d?|[^\W\d]{3})[-/.] ?\d{1,4}\.?"
_CLOCK = r"\d\d?[:.]\d\d(?::\d\d)?(?:[.,]\d+)?(?:\s?[APap]\.?\s?[Mm]\.?|Z|[-+]\d\d:?\d\d)?"
_STAMP = rf"(?P<time>{_DAY}(?:,?\s|T){_CLOCK}|(?=\d\d?:){_CLOCK}(?:,\s{_DAY})?)"
_NAME = r"(?P<speaker>[^\s:<>][^:\t<>]{0,59}?)"
_LAYOUTS = [
    re.compile(layout)
    for layout in (
        rf"[\[(]?{_STAMP}[\])]?\s+<[ @+]?{_NAME}>(?:\s|$)",  # IRC
        rf"{_STAMP}\s+From\s+{_NAME}(?:\s+[Tt]o\s+[^:]+?)?\s*:(?:\s|$)",  # Zoom
        rf"[\[(]?{_STAMP}[\])]?\s+(?:[-–]\s+)?{_NAME}\s?:(?:\s|$)",  # WhatsApp, and transcripts
        rf"{_NAME}\s[\[(]{_STAMP}[\])]:?(?:\s|$)",
        rf"{_NAME}\s\s+{_STAMP}\s*$",  # on a line of its own, as in transcripts of meetings
        rf"{_STAMP}\s*$",
        rf"(?={_DAY}){_STAMP}\s[-–]\s",  # such as "Ann joined"
        rf"[\[(]{_STAMP}[\])]\s?",
    )
]
_DIRECTION = "\u200e\u200f\u202a\u202c"  # marks that phones put around names and attachments


def fits(head: str) -> bool:
    starts = [_start(line) for line in head.split("\n", 200)[:200] if line.strip()]
    count = sum(map(bool, starts))
    return any(starts[:5]) and count >= max(2, len(starts) / 5)


def sniff(file: File) -> File:
    """Where few lines seem to name a speaker, the words before a colon are part of what was said."""
    starts = list(filter(None, map(_start, islice(file.lines(), 1000))))
    return file.taken_as(speakers=sum(start.re is _LAYOUTS[-1] for start in starts) <= len(starts) / 2)


def read(file: File) -> Table:
    """A line without a stamp goes on with the message above it."""
    messages: list[tuple[dict[str, str], list[str]]] = []
    for line in file.lines():
        if start := _start(line, _LAYOUTS if file.spec.speakers else _LAYOUTS[-1:]):
            fields = {
                key: " ".join(value.strip(_DIRECTION).split()) for key, value in start.groupdict().items()
            }
            messages.append((fields, [start.string[start.end() :]]))
        elif messages:
            messages[-1][1].append(line)
        elif line.strip():
            messages.append(({}, [line]))
    records = ({"text": "".join(lines).strip().strip(_DIRECTION), **fields} for fields, lines in messages)
    return Table.of_records(file.name, records, text="text")


def _start(line: str, layouts: Sequence[re.Pattern[str]] = _LAYOUTS) -> re.Match[str] | None:
    line = line.lstrip(_DIRECTION)
    return next(filter(None, (layout.match(line) for layout in layouts)), None)
