"""Whole sentences for the page: some for every meaning, and some behind every share, as room allows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import regex

from ise_graph.corpus.corpus import Corpus
from ise_graph.corpus.mentions import Mentions
from ise_graph.corpus.quoting import quote_at
from ise_graph.corpus.sentences import flaws, one_line, sentence_around
from ise_graph.meaning.meanings import WordMeanings
from ise_graph.report.divisions import Division
from ise_graph.runtime import progress

QUOTED_BYTES = 10_000_000  # before compression; they take half of the largest file

_USE = 12  # bytes for each use of a sentence, which is itself written once
_DRAWN, _KEPT = 8, 3  # mentions of a meaning in a group that are read, and that are quoted
_BROKEN = regex.compile(r"^[\p{Ll}*-]|\s\.$")  # a fragment, an item of a list, or a hole at the end
_NOT_LETTERS = regex.compile(r"\W+")


def choose_quotes(
    words: Sequence[WordMeanings | Mentions], divisions: Sequence[Division], foremost: int, seed: int
) -> list[list[Any]]:
    """For each word, its quotations with the best examples first. The ``foremost`` words get all theirs.

    Each is ``[quote, meaning, plain, *sets]``, with its place in each division's ``sets``.
    """
    corpus, groups = divisions[0].labeled.corpus, list(range(len(divisions)))
    frame = _mentions(words, divisions).sample(frac=1, random_state=np.random.default_rng(seed))
    frame["count"] = frame.groupby(["word", "meaning", 0])["row"].transform("size")
    frame = _read(corpus, frame[_places(frame, groups) < _DRAWN]).drop_duplicates(["word", "meaning", "text"])
    # Some texts have no plain sentence at all, so a word's best count as plain.
    frame["plain"] = frame["flaws"] == frame.groupby("word")["flaws"].transform("min")
    frame = frame.sort_values("flaws", kind="stable")
    frame["behind"] = _places(frame, groups)
    # A meaning that a group has once or twice is often a misreading.
    frame["typical"] = frame["confidence"] * np.log1p(frame["count"])
    frame["again"] = frame.duplicated(["word", "meaning", "row"])
    frame = frame.sort_values(["flaws", "again", "typical"], ascending=[True, True, False], kind="stable")

    example, behind, plain = frame.groupby(["word", "meaning"]).cumcount(), frame["behind"], frame["plain"]
    found, several = frame["meaning"] > 0, frame.groupby("word")["meaning"].transform("nunique") > 1
    needs = [
        found & (example == 0),
        (found & plain & (example < _KEPT)) | (several & (behind == 0)),
        (example == 0) | (several & plain & (behind < _KEPT)),
        plain & (behind == 0),
    ]
    frame["need"] = np.select(needs, range(len(needs))) * (frame["word"] >= foremost)
    frame = frame[np.any(needs, axis=0)]
    ranked = frame.sort_values(["need", "count"], ascending=[True, False], kind="stable")
    sizes = (ranked["bytes"] * ~ranked.duplicated(["row", "first"]) + _USE).cumsum()
    frame = frame[sizes.reindex(frame.index) <= QUOTED_BYTES].astype(np.int64)

    lists: list[list[Any]] = [[] for _ in words]
    columns = ["word", "row", "start", "end", "first", "last", "meaning", "plain", *groups]
    for word, row, start, end, first, last, *rest in frame[columns].to_numpy().tolist():
        lists[word].append([quote_at(corpus, row, start, end, (first, last)), *rest])
    return lists


def _mentions(words: Sequence[WordMeanings | Mentions], divisions: Sequence[Division]) -> pd.DataFrame:
    """A row a mention, but for those that fit none of their word's meanings."""
    parts = [np.empty((7, 0), np.int32)]
    for place, word in enumerate(words):
        own = word if isinstance(word, Mentions) else word.mentions
        meaning = (0, 0) if isinstance(word, Mentions) else (word.numbers, word.confidence)
        part = np.array(np.broadcast_arrays(place, own.rows, own.positions, own.starts, own.ends, *meaning))
        parts.append((part if own is word else part[:, part[5] > 0]).astype(np.int32))
    columns = ["word", "row", "position", "start", "end", "meaning", "confidence"]
    frame = pd.DataFrame(np.hstack(parts).T, columns=columns)
    for place, division in enumerate(divisions):
        frame[place] = division.sets_at(frame["row"].to_numpy(), frame["position"].to_numpy())
    return frame


def _places(frame: pd.DataFrame, groups: list[int]) -> Any:
    """Each mention's place among those of its meaning in its group, in the division where that is least."""
    return np.min([frame.groupby(["word", "meaning", group]).cumcount() for group in groups], axis=0)


def _read(corpus: Corpus, frame: pd.DataFrame) -> pd.DataFrame:
    """With each mention's sentence: its place, its flaws, its size, and a number that its copies share."""
    order, texts = np.lexsort((frame["start"], frame["row"])), dict[str, int]()
    sentences, taken, reach = list[tuple[int, ...]](), [], (-1, 0)
    with progress.task("Finding quotations"):
        for row, start, end in frame[["row", "start", "end"]].to_numpy()[order].tolist():
            if (row, end) > reach:
                text = corpus.documents[row].text
                first, last = sentence_around(text, start, end, corpus.tokenizer.language)
                line, reach = one_line(corpus.tokenizer.quotable(text)[first:last]), (row, last)
                # Replies and signatures repeat a sentence, with other marks and margins.
                copy = texts.setdefault(_NOT_LETTERS.sub("", line), len(texts))
                size = len(line.encode(errors="replace"))
                sentences.append((first, last, flaws(line) + len(_BROKEN.findall(line)), size, copy))
            taken.append(len(sentences) - 1)
    own = np.array(sentences, np.int64).reshape(-1, 5)[taken][np.argsort(order)]
    return frame.assign(**dict(zip(("first", "last", "flaws", "bytes", "text"), own.T, strict=True)))
