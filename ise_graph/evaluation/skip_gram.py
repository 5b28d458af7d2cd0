"""gensim's skip-gram, with gensim's defaults for all that the paper leaves unsaid."""

import numpy as np

from ise_graph.corpus.corpus import Corpus
from ise_graph.corpus.presets import get_preset
from ise_graph.corpus.settings import Settings
from ise_graph.options.training import Training
from ise_graph.runtime import progress
from ise_graph.runtime.errors import import_extra
from ise_graph.sense.model.geometry import Matrix

EPOCHS = 5
CLASSIFYING_RATE = 0.1  # gensim's default leaves a classifier's small corpus far from trained
_FEWEST_TOKENS_SEEN, _MOST_EPOCHS = 2_000_000, 30
_LONGEST_SENTENCE = 10_000  # gensim ignores the rest


def classifying_epochs(corpus: Corpus) -> int:
    return min(max(_FEWEST_TOKENS_SEEN // max(len(corpus.tokens), 1), EPOCHS), _MOST_EPOCHS)


def skip_gram(
    corpus: Corpus, settings: Settings, options: Training, epochs: int = EPOCHS, rate: float = 0.025
) -> tuple[list[str], Matrix]:
    """The words and their vectors. Only one worker, the default here, gives the same vectors every time."""
    models = import_extra("gensim.models", "baselines", "The skip-gram baseline")
    preset, words = options.over(get_preset(corpus.preset)), np.array(corpus.words, object)
    sentences = [
        words[tokens[start : start + _LONGEST_SENTENCE]].tolist()
        for tokens in np.split(corpus.tokens, corpus.offsets[1:-1])
        for start in range(0, len(tokens), _LONGEST_SENTENCE)
    ]
    with progress.task("Training skip-gram"):
        model = models.Word2Vec(
            sentences,
            sg=1,
            vector_size=preset.vector_size,
            window=settings.window,
            negative=preset.negative,
            min_count=settings.min_count,
            epochs=epochs,
            alpha=rate,
            seed=options.seed % 2**32,
            workers=options.workers or 1,
        )
    return list(model.wv.index_to_key), model.wv.vectors
