"""gensim's skip-gram, with gensim's defaults for all that the paper leaves unsaid."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ise_graph.corpus.corpus import Corpus
from ise_graph.corpus.presets import get_preset
from ise_graph.runtime import progress
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError, import_extra

EPOCHS = 5
CLASSIFYING_RATE = 0.1  # gensim's default leaves a classifier's small corpus far from trained
_FEWEST_TOKENS_SEEN, _MOST_EPOCHS = 2_000_000, 30
_LONGEST_SENTENCE = 10_000  # gensim ignores the rest


@dataclass(frozen=True)
class _Sentences:
    corpus: Corpus

    def __iter__(self) -> Iterator[list[str]]:
        words = np.array(self.corpus.words, object)
        for tokens in np.split(self.corpus.tokens, self.corpus.offsets[1:-1]):
            for start in range(0, len(tokens), _LONGEST_SENTENCE):
                yield words[tokens[start : start + _LONGEST_SENTENCE]].tolist()


def classifying_epochs(corpus: Corpus) -> int:
    return min(max(_FEWEST_TOKENS_SEEN // max(len(corpus.tokens), 1), EPOCHS), _MOST_EPOCHS)


def skip_gram(
    corpus: Corpus,
    *,
    min_count: int,
    vector_size: int | None = None,
    window: int | None = None,
    epochs: int = EPOCHS,
    learning_rate: float = 0.025,
    seed: int = 1,
    workers: int = 1,
) -> tuple[list[str], NDArray[np.float32]]:
    """The words and their vectors. Only one worker gives the same vectors every time."""
    models = import_extra("gensim.models", "baselines", "The skip-gram baseline")
    if np.bincount(corpus.tokens, minlength=1).max() < min_count:
        raise InputError(f"No word occurs {min_count} or more times. Lower {option('min_count')}.")
    preset = get_preset(corpus.preset)
    with progress.task("Training skip-gram"):
        model = models.Word2Vec(
            _Sentences(corpus),
            sg=1,
            vector_size=vector_size or preset.vector_size,
            window=window or preset.window,
            negative=preset.negative,
            min_count=min_count,
            epochs=epochs,
            alpha=learning_rate,
            seed=seed,
            workers=workers,
        )
    return list(model.wv.index_to_key), model.wv.vectors
