"""Subtitles in SubRip, WebVTT and SubViewer, a document a cue."""

import html
import re
from itertools import pairwise

from ..decoding import File
from ..table import Table

_TIME = r"(?:\d+:)?\d\d?:\d\d?[.,]\d{1,3}"
_TIMES = rf"^[ \t]*({_TIME})(?: *--> *|,)({_TIME})(?![\d,]).*$"
_START = re.compile(rf"\s*(?:WEBVTT\b|(?:\d+\s*\n)?{_TIMES})", re.MULTILINE)
_CUE = re.compile(_TIMES, re.MULTILINE)
_VOICE = re.compile(r"<v(?:\.\S+)? +([^>]+)>")
_NAME = re.compile(r"\s*([^\s:<][^:\n<]{0,39}): ")
_STYLE = re.compile(r"</?(?:[biucv]|font|lang|ruby|rt)\b[^<>]*>|<[\d:.]+>|\{\\[^{}]*\}", re.IGNORECASE)


def fits(head: str) -> bool:
    return bool(_START.match(head))


def sniff(file: File) -> File:
    """Recordings of meetings begin each cue with a name, in place of WebVTT's mark for a voice."""
    cues = _CUE.split(file.read().rstrip())[3::3]
    names = [name[1] for cue in cues if (name := _NAME.match(cue))]
    lines = (cue.strip().split("\n") for cue in cues)
    rolling = sum(len(own) > 1 and own[0] == above[0] for above, own in pairwise(lines)) > len(cues) / 3
    return file.taken_as(speakers=len(set(names)) < len(names) > 0.8 * len(cues), rolling=rolling)


def read(file: File) -> Table:
    records: list[dict[str, str]] = []
    top, *pieces = _CUE.split(file.read().rstrip())
    # WebVTT has notes and names between its cues. In the others, only the next cue's number is no text.
    between = r"\n\n(?s:.*)" if "WEBVTT" in top else r"\n\d+ *\n\Z"
    for start, end, rest in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
        cue = re.sub(between, "", rest)
        if file.spec.rolling and records:
            cue = f"{cue}\n".removeprefix(f"\n{records[-1]['text']}\n")
        if file.spec.speakers and (name := _NAME.match(cue)):
            cue = f"<v {name[1]}>{cue[name.end() :]}"
        # Two voices in one cue are two documents.
        before, *voiced = _VOICE.split(cue)
        for speaker, said in zip([None, *voiced[::2]], [before, *voiced[1::2]], strict=True):
            if (words := html.unescape(_STYLE.sub("", said)).strip()) or not (voiced or file.spec.rolling):
                times = {"start": start.replace(",", "."), "end": end.replace(",", ".")}
                records.append({"text": words, **times, **({"speaker": speaker} if speaker else {})})
    return Table.of_records(file.name, records, text="text")
