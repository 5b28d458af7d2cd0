"""Files of word pairs that people rated: SCWS, WordSim-353, SimLex-999, or word, word, rating."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

from ise_graph.loaders import read_rows
from ise_graph.runtime.errors import InputError
from ise_graph.runtime.files import StrPath

_MARK = re.compile(r"</?b>")
_LARGEST_FILE = 50_000_000


@dataclass(frozen=True)
class RatedPair:
    """``passages`` holds the text around each word, without that mention. Only SCWS has any."""

    words: tuple[str, str]
    rating: float
    passages: tuple[str, str] = ("", "")


def read_ratings(file: StrPath) -> list[RatedPair]:
    path = Path(file).expanduser()
    advice = (
        "A ratings file is SCWS's ratings.txt, SimLex-999.txt, or has two words and a number on each line, "
        "as WordSim-353 does."
    )
    if not path.is_file() or path.stat().st_size > _LARGEST_FILE:
        raise InputError(f"{path} is not a ratings file. {advice}")
    pairs, header_seen = [], False
    for number, fields in read_rows(path):
        if not any(fields) or fields[0].startswith("#"):
            continue
        if pair := _parse(fields):
            pairs.append(pair)
        elif pairs or header_seen:
            raise InputError(
                f"Line {number:,} of {path} is not a rated pair: {' '.join(fields)[:60]!r}. {advice}"
            )
        else:
            header_seen = True
    if not pairs:
        raise InputError(f"{path} holds no rated pair. {advice}")
    return pairs


def holds_ratings(path: StrPath) -> bool:
    """Whether a file is one of ratings, and not of documents that happen to have a numeric label."""
    try:
        pairs = read_ratings(path)
    except InputError:
        return False
    words = [word for pair in pairs for word in pair.words]
    return sum(word.isalpha() for word in words) > 0.9 * len(words)


def _parse(fields: list[str]) -> RatedPair | None:
    passages = ("", "")
    if len(fields) >= 8 and "<b>" in fields[5]:
        words, rating = (fields[1], fields[3]), fields[7]
        passages = (_without_mention(fields[5]), _without_mention(fields[6]))
    elif len(fields) >= 3:
        has_part_of_speech = len(fields) > 3 and fields[2] in ("A", "N", "V")
        words, rating = (fields[0], fields[1]), fields[3 if has_part_of_speech else 2]
    else:
        return None
    try:
        value = float(rating.replace(",", "."))
    except ValueError:
        return None
    return RatedPair(words, value, passages) if math.isfinite(value) else None


def _without_mention(passage: str) -> str:
    return " ".join(_MARK.split(passage)[::2])
