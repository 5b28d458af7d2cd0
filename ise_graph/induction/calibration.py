"""What a model's vectors look like on a corpus, so that one threshold serves every model."""

from collections import defaultdict
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from ise_graph.induction.clustering import normalize
from ise_graph.induction.encoders import Encoder
from ise_graph.induction.neighbors import word_counts
from ise_graph.induction.passages import Passage, passages_at
from ise_graph.text.corpus import Corpus

_WORDS, _MENTIONS = 24, 3
_SPREADS = 0.2, 0.7  # what the measure is kept between, since a tiny corpus gives a poor one


class Calibration(NamedTuple):
    """``spread`` is the usual cosine distance between two mentions of one word, once standardized."""

    center: NDArray[np.float32]
    scale: NDArray[np.float32]
    spread: float

    def standardize(self, vectors: NDArray[np.float32]) -> NDArray[np.float32]:
        return normalize((vectors - self.center) / self.scale)


_measured: WeakKeyDictionary[Corpus, dict[Encoder, Calibration]] = WeakKeyDictionary()


def calibration(corpus: Corpus, encoder: Encoder) -> Calibration:
    known = _measured.setdefault(corpus, {})
    if encoder not in known:
        known[encoder] = _measure(corpus, encoder)
    return known[encoder]


def _measure(corpus: Corpus, encoder: Encoder) -> Calibration:
    """From all the words in a few passages, which are drawn so that some words recur."""
    random = np.random.default_rng(0)
    drawn = corpus.tokens[random.integers(len(corpus.tokens), size=4 * _WORDS)]
    drawn = drawn[np.argsort(word_counts(corpus)[drawn] < _MENTIONS, kind="stable")]
    words = list(dict.fromkeys(drawn.tolist()))[:_WORDS]
    positions = np.concatenate(
        [random.permutation(np.flatnonzero(corpus.tokens == w))[:_MENTIONS] for w in words]
    )
    passages = passages_at(corpus, positions)
    mentions: dict[str, dict[str, int]] = defaultdict(dict)  # a word's row in each text
    for text in dict.fromkeys(passage.text for passage in passages):
        for word, start, end in corpus.tokenizer.spans(text):
            mentions[word][text] = len(passages)
            passages.append(Passage(text, start, end))
    vectors = encoder.encode(passages)
    plain = Calibration(vectors.mean(axis=0), vectors.std(axis=0) + 1e-3, 0)
    groups = [plain.standardize(vectors[list(own.values())]) for own in mentions.values() if len(own) > 1]
    distances = [(1 - np.sum(unit.mean(axis=0) ** 2)) * len(unit) / (len(unit) - 1) for unit in groups]
    return plain._replace(spread=float(np.clip(np.median(distances or _SPREADS), *_SPREADS)))
