"""Sense-tagged text: SemCor, WordNet's definitions and examples, and pairs of uses."""

import json
import lzma
import re
import zlib
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

_PARTS = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
_SAME = ("+", "\\", "<")  # pointers to the same idea in another part of speech
_NEAR = (*_SAME, "@", "@i", "&", "$", ";c")


class Synset(NamedTuple):
    lemmas: list[str]
    file: int  # the lexicographer file, which is the coarse sense
    definition: str
    examples: list[str]
    same: list[str]
    near: list[str]


class Tagged(NamedTuple):
    text: str
    targets: list[tuple[str, int, int, str]]  # lemma, start, end, synset


def is_held_out(lemma: str) -> bool:
    """A fifth of all lemmas. No tag or example of theirs is trained on."""
    return zlib.crc32(lemma.encode()) % 5 == 0


def rows(path: Path) -> list[dict]:
    with lzma.open(path, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def wordnet(folder: Path) -> dict[str, Synset]:
    synsets = {}
    for part, name in _PARTS.items():
        for line in (folder / f"data.{name}").read_text(encoding="latin-1").splitlines():
            if line.startswith(" "):
                continue
            head, _, gloss = line.partition(" | ")
            fields = head.split()
            after = 4 + 2 * int(fields[3], 16)
            pointers = [
                (fields[at], f"{fields[at + 1]}-{fields[at + 2].replace('s', 'a')}")
                for at in range(after + 1, after + 1 + 4 * int(fields[after]), 4)
            ]
            synsets[f"{fields[0]}-{part}"] = Synset(
                [re.sub(r"\(.*", "", lemma).lower() for lemma in fields[4:after:2]],
                int(fields[1]),
                gloss.partition('"')[0].strip(" ;:"),
                re.findall(r'"([^"]+)"', gloss),
                [other for kind, other in pointers if kind in _SAME],
                [other for kind, other in pointers if kind in _NEAR],
            )
    return synsets


def senses_of(synsets: dict[str, Synset]) -> dict[str, list[str]]:
    senses = defaultdict(list)
    for key, synset in synsets.items():
        for lemma in dict.fromkeys(synset.lemmas):
            senses[lemma].append(key)
    return dict(senses)


def semcor(data: Path) -> list[Tagged]:
    return [
        Tagged(row["text"], [_one_word(row["text"], *target) for target in row["targets"]])
        for row in rows(data / "senses/semcor.jsonl.xz")
    ]


def _one_word(text: str, lemma: str, start: int, end: int, synset: str) -> tuple[str, int, int, str]:
    """A phrase's tag goes to its longest word, since a corpus's tokens are single words."""
    parts, written = lemma.split(), list(re.finditer(r"\S+", text[start:end]))
    if len(parts) != len(written):
        return lemma, start, end, synset
    part, match = max(zip(parts, written, strict=True), key=lambda pair: len(pair[0]))
    return part, start + match.start(), start + match.end(), synset


def examples(synsets: dict[str, Synset]) -> list[Tagged]:
    """WordNet's examples in which one of the synset's words can be found."""
    found = []
    for key, synset in synsets.items():
        for text in synset.examples:
            for lemma in filter(str.isalpha, synset.lemmas):
                stem = lemma[:-1] if len(lemma) > 3 and lemma[-1] in "ey" else lemma
                if match := re.search(rf"\b(?:{lemma}|{stem}\w?(?:s|e[sd]|ing))\b", text, re.IGNORECASE):
                    found.append(Tagged(text, [(lemma, *match.span(), key)]))
                    break
    return found


def pieces_of(encoding, start: int, end: int) -> tuple[int, int] | None:
    inside = [n for n, (a, b) in enumerate(encoding.offsets) if a < end and b > start]
    return (inside[0], inside[-1] + 1) if inside else None
