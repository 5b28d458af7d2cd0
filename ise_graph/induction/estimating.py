"""How long it takes to find the meanings of many words."""

import time
from collections.abc import Iterable

import numpy as np

from ise_graph.induction.encoders import Encoder
from ise_graph.induction.finding import SAMPLE
from ise_graph.induction.guessing import MOST_ENCODED
from ise_graph.induction.neighbors import word_counts
from ise_graph.induction.passages import passages_at
from ise_graph.text.corpus import Corpus

_TRIED = 32  # passages
_PER_WORD, _PER_MENTION, _PER_SAMPLED = 0.05, 1.5e-4, 2e-3  # seconds besides the encoding


def estimate_seconds(corpus: Corpus, words: Iterable[str], encoder: Encoder) -> float:
    """Roughly how long ``find_many`` takes, from the time that a few passages take here."""
    wanted = set(words)
    counts = word_counts(corpus) * np.array([word in wanted for word in corpus.words], bool)
    sampled = np.minimum(counts, SAMPLE).sum() if encoder.runtime != "corpus" else 0
    rest = float(len(wanted) * _PER_WORD + counts.sum() * _PER_MENTION + sampled * _PER_SAMPLED)
    if not sampled:
        return rest
    positions = np.linspace(0, len(corpus.tokens) - 1, _TRIED).astype(np.int64)
    passages = passages_at(corpus, positions)
    encoder.encode(passages[:1])  # loads the model
    started = time.perf_counter()
    encoder.encode(passages)
    each = (time.perf_counter() - started) / len({passage.text for passage in passages})
    # Mentions fall into passages as if at random, and a passage is encoded once.
    total = len(corpus.tokens) / np.maximum(np.mean([len(corpus.tokenizer(p.text)) for p in passages]), 1)
    needed = np.minimum(counts, SAMPLE + MOST_ENCODED / 2).sum()
    return rest + float(each * total * -np.expm1(-needed / total))
