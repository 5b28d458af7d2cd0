"""Chats and transcripts whose messages begin with a time stamp, a document a message."""

import re
from itertools import islice

from ..decoding import File
from ..table import Table

_DAY = r"\d{1,4}\u200f?[-/.] ?(?:\d\d?|[^\W\d]{3})\u200f?[-/.] ?\d{1,4}\.?"
_CLOCK = r"\d\d?[:.]\d\d(?::\d\d)?(?:[.,]\d+)?(?:\s?[APap]\.?\s?[Mm]\.?|Z|[-+]\d\d:?\d\d)?"
# A phone puts words of its language around the time, as in "4.3.2021 klo 10.15" and "3:15 nachm. - ".
_DATED = rf"{_DAY}(?:[,،]?\s(?:[^\W\d]{{1,5}}\.?\s?)?|T){_CLOCK}(?:\.\d\d)?(?:\s[^\d:-]{{1,12}}?(?= - |\]))?"
_STAMP = rf"(?P<time>{_DATED}|(?:오[전후] )?(?=\d\d?:){_CLOCK}(?:,\s{_DAY})?)"
_NAME = r"""(?P<speaker>[^\s:<>](?:[^:\t<>"]|"[^":]*"){0,59}?)"""
_LAYOUTS = [
    re.compile(layout)
    for layout in (
        rf"[\[(]?{_STAMP}[\])]?\s+<[ @+]?{_NAME}>(?:\s|$)",  # IRC
        rf"{_STAMP}\s+From\s+{_NAME}(?:\s+[Tt]o\s+[^:]+?)?\s*:(?:\s|$)",  # Zoom
        rf"[\[(]?{_STAMP}[\])]?\s+(?:[-–]\s+)?{_NAME}\s?:(?:\s|$)",  # WhatsApp, and transcripts
        rf"\[?{_NAME}[\],]?\s[\[(]{_STAMP}[\])]:?(?:\s|$)",
        rf"\[?{_NAME}(?:\]|\s|\s—)\s+{_STAMP}\s*$",  # on a line of its own, as in transcripts of meetings
        rf"{_STAMP}\s*$",
        rf"(?={_DAY}){_STAMP}\s[-–]\s",  # such as "Ann joined"
        rf"[\[(]{_STAMP}(?: --> {_CLOCK})?[\])]\s?",
    )
]
_DIRECTION = "\u200e\u200f\u202a\u202c"  # marks that phones put around names and attachments


def fits(head: str) -> bool:
    starts = [_start(line) for line in head.split("\n", 200)[:200] if line.strip()]
    count = sum(map(bool, starts))
    long_turns = count > 3 and bool(starts[0])
    return long_turns or (any(starts[:5]) and count >= max(2, len(starts) / 5))


def sniff(file: File) -> File:
    """Where few lines seem to name a speaker, the words before a colon are part of what was said."""
    starts = list(filter(None, map(_start, islice(file.lines(), 1000))))
    return file.taken_as(speakers=sum(start.re is _LAYOUTS[-1] for start in starts) <= len(starts) / 2)


def read(file: File) -> Table:
    """A line without a stamp goes on with the message above it, as does a mere time among dated stamps."""
    lines = list(file.lines())
    starts = [_start(line, file.spec.speakers) for line in lines]
    dated = [start if start and re.search(_DAY, start["time"]) else None for start in starts]
    if sum(map(bool, dated)) > 0.7 * sum(map(bool, starts)):
        starts = dated
    messages: list[tuple[dict[str, str], list[str]]] = []
    for line, start in zip(lines, starts, strict=True):
        if start:
            fields = {key: " ".join(own.strip(_DIRECTION).split()) for key, own in start.groupdict().items()}
            messages.append((fields, [start.string[start.end() :]]))
        elif messages:
            messages[-1][1].append(line)
        elif line.strip():
            messages.append(({}, [line]))
    records = ({"text": "".join(said).strip().strip(_DIRECTION), **fields} for fields, said in messages)
    return Table.of_records(file.name, records, text="text")


def _start(line: str, speakers: bool = True) -> re.Match[str] | None:
    layouts = _LAYOUTS if speakers else _LAYOUTS[-1:]
    return next(filter(None, (layout.match(line.lstrip(_DIRECTION)) for layout in layouts)), None)
