"""Whole sentences for the page, of which those that read as prose are preferred."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from ise_graph.text.corpus import Corpus
from ise_graph.text.sentences import flaws, one_line, sentence_around

_NOT_LETTERS = re.compile(r"\W+")


@dataclass(frozen=True, slots=True)
class Quote:
    """The word is ``sentence[start:end]``, and ``document`` is an id."""

    document: str
    sentence: str
    start: int
    end: int


def quote_at(corpus: Corpus, row: int, start: int, end: int) -> Quote:
    """The sentence around some characters of a document, on one line."""
    document = corpus.documents[row]
    text = corpus.tokenizer.quotable(document.text)
    first, last = sentence_around(document.text, start, end, corpus.tokenizer.language)
    before, through = (one_line(text[first:stop]) for stop in (start + 1, end))
    return Quote(document.id, one_line(text[first:last]), max(0, len(before) - 1), len(through))


def best_quotes(candidates: Iterable[Quote], count: int) -> list[Quote]:
    """The first that read well, or else the least flawed. Later candidates are read only if needed."""
    seen: dict[str, tuple[int, Quote]] = {}
    for quote in candidates:
        # Replies and signatures repeat a sentence, with other marks and margins.
        seen.setdefault(_NOT_LETTERS.sub("", quote.sentence), (flaws(quote.sentence), quote))
        if sum(not flawed for flawed, _ in seen.values()) >= count:
            break
    return [quote for _, quote in sorted(seen.values(), key=lambda pair: pair[0])[:count]]
