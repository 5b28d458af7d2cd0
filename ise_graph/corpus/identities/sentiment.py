"""The paper's ratio rule: only polar words take their document's label."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array

from ise_graph.corpus.corpus import Corpus, LabeledCorpus
from ise_graph.corpus.identities.labels import UNLABELED, token_labels
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError
from ise_graph.runtime.progress import log

NON_POLAR = "(non-polar)"


def by_sentiment(corpus: Corpus, threshold: float) -> LabeledCorpus:
    if not (isinstance(threshold, Real) and 0 <= threshold < np.inf):
        raise InputError(f"The polarity threshold must be a finite number of 0 or more, not {threshold!r}.")
    labeled = extend_sentiment(corpus, {"threshold": float(threshold)}, {})
    _report_unsplit(labeled)
    return labeled


def extend_sentiment(
    corpus: Corpus, options: Mapping[str, Any], known: Mapping[str, Mapping[str, int]]
) -> LabeledCorpus:
    """Words in ``known`` stay polar or not; the others are judged on ``corpus``."""
    names, labels = token_labels(corpus)
    if NON_POLAR in names:
        raise InputError(f"The label {NON_POLAR!r} is reserved for words without sentiment. Rename it.")
    labeled = np.array([name != UNLABELED for name in names], bool)[labels]
    polar = _polar_words(corpus.tokens[labeled], labels[labeled], len(corpus.words), options["threshold"])
    for row, word in enumerate(corpus.words):
        if senses := set(known.get(word, ())) - {UNLABELED}:
            polar[row] = NON_POLAR not in senses
    identities = np.where(labeled & ~polar[corpus.tokens], len(names), labels).astype(np.int32)
    return LabeledCorpus(corpus, "sentiment", [*names, NON_POLAR], identities, options)


def _report_unsplit(labeled: LabeledCorpus) -> None:
    """The rule leaves most words whole, "good" among them, which surprises those who came for that."""
    tokens, size = labeled.corpus.tokens, len(labeled.identities)
    given = np.array([name != UNLABELED for name in labeled.identities])[labeled.token_identities]
    senses = np.bincount(
        np.unique(tokens[given].astype(np.int64) * size + labeled.token_identities[given]) // size
    )
    split, words = int((senses > 1).sum()), int((senses > 0).sum())
    if (labeled.token_identities == size - 1).any():
        log.warning(
            f"{split:,} of {words:,} words get more than one sense, since the sentiment rule splits a word "
            f"only if it is over {labeled.options['threshold']:g} times as common under one label. To split "
            f"every word by label, use {option('identity', 'category')}."
        )


def _polar_words(
    tokens: NDArray[np.int32], labels: NDArray[np.int32], words: int, threshold: float
) -> NDArray[np.bool_]:
    """Whether p(word | class) / p(word | the other classes) exceeds the threshold for some class."""
    totals = np.bincount(labels, minlength=1)
    counts = coo_array((np.ones(len(tokens)), (tokens, labels)), shape=(words, len(totals))).tocsr().tocoo()
    elsewhere = np.bincount(tokens, minlength=words)[counts.row] - counts.data
    size = totals[counts.col]
    # Multiplied out and unsmoothed, so that a word seen in one class only is polar.
    exceeds = (elsewhere == 0) | (counts.data * (len(tokens) - size) > threshold * elsewhere * size)
    polar = np.zeros(words, bool)
    polar[counts.row[exceeds]] = True
    return polar
