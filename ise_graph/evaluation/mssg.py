"""Multi-sense skip-gram (Neelakantan et al. 2014).

Each sense of a word has the center of the contexts that it was seen in. The center nearest to the
mean global vector of a token's neighbors picks the sense, which is then trained as in skip-gram.
"""

from collections.abc import Callable

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ise_graph.corpus.corpus import Corpus
from ise_graph.corpus.presets import get_preset
from ise_graph.corpus.settings import Settings
from ise_graph.options.training import Training
from ise_graph.runtime import progress
from ise_graph.sense.model.geometry import Matrix

SENSES = 3
_NOISE_TABLE = 1_000_000

Rows = NDArray[np.integer]


def train_mssg(
    corpus: Corpus, settings: Settings, options: Training, epochs: int, learning_rate: float
) -> tuple[Matrix, Callable[[Corpus], Rows]]:
    """The senses' vectors, and a function that gives each token of a corpus of the same words its sense."""
    preset, random = options.over(get_preset(corpus.preset)), np.random.default_rng(options.seed)
    size, window = preset.vector_size, settings.window
    centers = np.zeros((len(corpus.words), SENSES, size), np.float32)
    senses = (random.random(centers.shape, np.float32) - 0.5) / size
    contexts = (random.random(centers.shape[::2], np.float32) - 0.5) / size
    weights = np.bincount(corpus.tokens, minlength=len(corpus.words)) ** 0.75
    noise = random.choice(len(weights), _NOISE_TABLE, p=weights / weights.sum()).astype(np.int32)
    documents = np.split(corpus.tokens, corpus.offsets[1:-1])
    total, done = epochs * len(corpus.tokens), 0
    with progress.task("Training MSSG", total=total) as task:
        for _ in range(epochs):
            for tokens in (documents[row] for row in random.permutation(len(documents))):
                rate = np.float32(learning_rate * (1 - done / max(total, 1)))
                reaches = random.integers(1, window + 1, len(tokens))
                draws = 2 * int(reaches.sum()) * preset.negative
                negatives = noise.take(random.integers(_NOISE_TABLE) + np.arange(draws), mode="wrap")
                negatives = negatives.reshape(-1, preset.negative)
                _learn(tokens, reaches, negatives, rate, senses, centers, contexts)
                done += len(tokens)
                task.advance(len(tokens))
    return senses.reshape(-1, size), lambda text: _choose(
        text.tokens, text.offsets, window, centers, contexts
    )


@njit(fastmath=True, nogil=True)
def _dot(left: Matrix, right: Matrix) -> np.float32:
    total = np.float32(0)
    for column in range(len(left)):
        total += left[column] * right[column]
    return total


@njit(fastmath=True, nogil=True)
def _add(target: Matrix, scale: np.float32, source: Matrix) -> None:
    for column in range(len(target)):
        target[column] += scale * source[column]


@njit(fastmath=True, nogil=True)
def _surround(tokens: Rows, place: int, reach: int, contexts: Matrix) -> Matrix:
    mean = np.zeros(contexts.shape[1], np.float32)
    first, last = max(place - reach, 0), min(place + reach + 1, len(tokens))
    for other in range(first, last):
        if other != place:
            _add(mean, np.float32(1 / (last - first - 1)), contexts[tokens[other]])
    return mean


@njit(fastmath=True, nogil=True)
def _nearest(centers: Matrix, context: Matrix, take_empty: bool) -> int:
    best, best_score = 0, -1e30
    for sense in range(len(centers)):
        length = np.sqrt(_dot(centers[sense], centers[sense]))
        if length == 0 and take_empty:
            return sense
        if length > 0 and _dot(centers[sense], context) / length > best_score:
            best, best_score = sense, _dot(centers[sense], context) / length
    return best


@njit(fastmath=True, nogil=True)
def _learn(
    tokens: Rows,
    reaches: Rows,
    negatives: Rows,
    rate: np.float32,
    senses: Matrix,
    centers: Matrix,
    contexts: Matrix,
) -> None:
    one, pair = np.float32(1), 0
    step = np.zeros(contexts.shape[1], np.float32)
    for place in range(len(tokens)):
        word, reach = tokens[place], reaches[place]
        context = _surround(tokens, place, reach, contexts)
        sense = _nearest(centers[word], context, True)
        _add(centers[word, sense], one, context)  # a sum has the direction of the mean
        vector = senses[word, sense]
        for other in range(max(place - reach, 0), min(place + reach + 1, len(tokens))):
            if other == place:
                continue
            step[:] = 0
            for draw in range(-1, negatives.shape[1]):
                target = contexts[tokens[other] if draw < 0 else negatives[pair, draw]]
                score = min(max(_dot(vector, target), np.float32(-20)), np.float32(20))
                error = rate * (np.float32(draw < 0) - one / (one + np.exp(-score)))
                _add(step, error, target)
                _add(target, error, vector)
            _add(vector, one, step)
            pair += 1


@njit(nogil=True)
def _choose(tokens: Rows, offsets: Rows, window: int, centers: Matrix, contexts: Matrix) -> Rows:
    rows = np.zeros(len(tokens), np.int32)
    for document in range(len(offsets) - 1):
        words = tokens[offsets[document] : offsets[document + 1]]
        for place in range(len(words)):
            sense = _nearest(centers[words[place]], _surround(words, place, window, contexts), False)
            rows[offsets[document] + place] = words[place] * SENSES + sense
    return rows
