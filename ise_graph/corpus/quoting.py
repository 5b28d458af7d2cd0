"""A mention in its whole sentence, as it is shown to a reader."""

from collections.abc import Sequence
from dataclasses import dataclass

from ise_graph.corpus.corpus import Corpus
from ise_graph.corpus.sentences import one_line, sentence_around


@dataclass(frozen=True, slots=True)
class Quote:
    """The word is ``sentence[start:end]``, and ``document`` is an id."""

    document: str
    sentence: str
    start: int
    end: int


def quote_at(corpus: Corpus, row: int, start: int, end: int, span: Sequence[int] = ()) -> Quote:
    """The sentence around some characters of a document, on one line. ``span`` is its place, if known."""
    document = corpus.documents[row]
    text = corpus.tokenizer.quotable(document.text)
    first, last = span or sentence_around(document.text, start, end, corpus.tokenizer.language)
    before, through = (one_line(text[first:stop]) for stop in (start + 1, end))
    return Quote(document.id, one_line(text[first:last]), max(0, len(before) - 1), len(through))
