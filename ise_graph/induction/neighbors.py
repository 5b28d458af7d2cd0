"""The tokens around mentions, and what they show of which mentions are copies."""

import re
from functools import cache
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import connected_components

from ise_graph.induction.passages import sentence_at
from ise_graph.text.corpus import Corpus
from ise_graph.text.mentions import Mentions
from ise_graph.text.tokens.languages import stop_list

_RUN = 8  # tokens that two mentions share by chance all but never
_REACH = 200  # characters of a sentence that are compared on each side
_NO_LETTERS = re.compile(r"[\W_]+")
_SURROUNDINGS = 25  # tokens on each side
_counts: WeakKeyDictionary[Corpus, NDArray[np.int64]] = WeakKeyDictionary()


def word_counts(corpus: Corpus) -> NDArray[np.int64]:
    if corpus not in _counts:
        _counts[corpus] = np.bincount(corpus.tokens, minlength=len(corpus.words))
    return _counts[corpus]


@cache
def stop_words(language: str | None) -> frozenset[str]:
    """The language's stop words and negations, whichever of them the corpus keeps."""
    return stop_list(language, False)


def neighbors(mentions: Mentions, width: int) -> NDArray[np.int32]:
    """A row a mention: the ``width`` tokens before it, then those after it, with -1 outside its document."""
    corpus, steps = mentions.corpus, np.arange(width)
    first, after = mentions.positions[:, None], (mentions.positions + mentions.widths)[:, None]
    places = np.hstack([first - width + steps, after + steps])
    inside = (places >= corpus.offsets[mentions.rows, None]) & (
        places < corpus.offsets[mentions.rows + 1, None]
    )
    return np.where(inside, corpus.tokens.take(places, mode="clip"), -1)


def surroundings(mentions: Mentions) -> csr_array:
    """A row a mention, a column a word of the corpus. Nearer words weigh more, and the word itself is out."""
    around, distances = neighbors(mentions, _SURROUNDINGS), np.r_[_SURROUNDINGS:0:-1, 1 : _SURROUNDINGS + 1]
    rows, columns = np.nonzero((around >= 0) & (around != mentions.corpus.tokens[mentions.positions, None]))
    weights = (1 / np.sqrt(distances[columns])).astype(np.float32)
    return csr_array((weights, (rows, around[rows, columns])), (len(mentions), len(mentions.corpus.words)))


def find_originals(mentions: Mentions) -> NDArray[np.int64]:
    """For each mention, the first that has the same sentence or stands in the same long run of tokens.

    Case, punctuation and line breaks do not count, so this finds quotations, signatures and form letters.
    """
    count, seen = len(mentions), dict[tuple[str, str, str], int]()
    keys = map(_wording, mentions.texts, mentions.starts.tolist(), mentions.ends.tolist())
    sources, targets = [np.arange(count)], [np.array([seen.setdefault(key, m) for m, key in enumerate(keys)])]
    around = neighbors(mentions, _RUN - 1)
    for first in range(_RUN):
        run = around[:, first : first + _RUN - 1]
        (whole,) = np.nonzero(run.min(axis=1) >= 0)
        whole = whole[np.lexsort(run[whole].T)]
        same = (run[whole[1:]] == run[whole[:-1]]).all(axis=1)
        sources.append(whole[1:][same])
        targets.append(whole[:-1][same])
    pairs = np.concatenate(sources), np.concatenate(targets)
    _, groups = connected_components(
        coo_array((np.ones(len(pairs[0])), pairs), (count, count)), directed=False
    )
    return np.unique(groups, return_index=True)[1][groups]


def _wording(text: str, start: int, end: int) -> tuple[str, str, str]:
    first, last, *_ = sentence_at(text, start)
    before, after = text[max(first, start - _REACH) : start], text[end : min(last, end + _REACH)]
    return _NO_LETTERS.sub("", before.lower()), text[start:end].lower(), _NO_LETTERS.sub("", after.lower())
