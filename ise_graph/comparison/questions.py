"""``ise.compare`` and ``ise.trace``."""

import numpy as np
import pandas as pd

from ise_graph.comparison.mentions import Mentions
from ise_graph.comparison.ranking import compare_word, compare_words
from ise_graph.comparison.tracing import trace_word
from ise_graph.identities.groups import Choice, Grouping, require_enough_units
from ise_graph.network import build_network
from ise_graph.network.vocabulary import unknown_word
from ise_graph.runtime import progress
from ise_graph.runtime.errors import require_count
from ise_graph.text.corpus import Corpus, LabeledCorpus
from ise_graph.text.settings import Settings
from ise_graph.training import train

_VECTOR_SIZE = 32
_PASSES = 10
_SAMPLES = (500_000, 40_000_000)


def compare(
    labeled: LabeledCorpus,
    a: Choice,
    b: Choice | None = None,
    *,
    word: str | None = None,
    by: str | None = None,
    cluster: str | None = None,
    placebo: bool = False,
    remove_shift: bool = True,
    min_count: int = 10,
    window: int | None = None,
    seed: int = 1,
) -> pd.DataFrame:
    """Rank the words that two groups use differently, or examine one ``word``.

    A group is an identity, or a value of the column ``by``; a list of them; or a range such as
    "1900..1949". Without ``b``, it is all other documents. ``cluster`` names a column whose
    documents are not independent, such as an author's. ``placebo`` shuffles the groups first.
    A word is tested if each group mentions it about ``min_count`` times.
    ``attrs["notes"]`` holds caveats.
    """
    require_count("min_count", min_count)
    require_count("seed", seed, 0)
    grouping = Grouping(labeled, by, cluster)
    groups = require_enough_units(grouping.split(a, b), grouping.unit)
    if placebo:
        groups = groups.shuffled(np.random.default_rng(seed))
    mentions = _mentions(labeled, word, window, seed)
    if word is None:
        return _noted(
            compare_words(mentions, groups, remove_shift=remove_shift, min_count=min_count, seed=seed)
        )
    return _noted(compare_word(mentions, groups, word, remove_shift=remove_shift, seed=seed))


def trace(
    labeled: LabeledCorpus,
    word: str,
    *,
    by: str | None = None,
    step: float | None = None,
    against: Choice | None = None,
    cluster: str | None = None,
    remove_shift: bool = True,
    window: int | None = None,
    seed: int = 1,
) -> pd.DataFrame:
    """Follow a word over ordered groups, beside the band of effects that chance would give.

    The groups are the identities or the values of the column ``by``, which ``step`` rounds down:
    10 turns years into decades. Each is compared with ``against``: a group, "previous", or by
    default the earliest groups, pooled if they are numbers and mention the word too seldom.
    """
    require_count("seed", seed, 0)
    grouping = Grouping(labeled, by, cluster, step)
    mentions = _mentions(labeled, word, window, seed)
    return _noted(trace_word(mentions, grouping, word, against=against, remove_shift=remove_shift, seed=seed))


def _mentions(labeled: LabeledCorpus, word: str | None, window: int | None, seed: int) -> Mentions:
    corpus = labeled.corpus
    # A misspelled word should not cost a training.
    if word is not None and (spelled := corpus.tokenizer.normalize(str(word))) not in corpus.words:
        raise unknown_word(spelled, corpus.words)
    settings = Settings.of(labeled, window, None)
    return blind_mentions(corpus, settings.window, settings.min_count, seed)


def blind_mentions(corpus: Corpus, window: int = 5, min_count: int = 2, seed: int = 1) -> Mentions:
    """Train with one identity. The published vectors saw the groups, and would make p-values false."""
    blind = LabeledCorpus(corpus, "category", ["all"], np.zeros(len(corpus.tokens), np.int32))
    with progress.task("Training vectors that are blind to the groups"), progress.silenced():
        network = build_network(blind, window=window, min_count=min_count)
        samples = int(np.clip(_PASSES * network.sense_context.sum(), *_SAMPLES))
        embedding = train(network, preset="paper", vector_size=_VECTOR_SIZE, samples=samples, seed=seed)
        return Mentions(corpus, embedding)


def _noted(table: pd.DataFrame) -> pd.DataFrame:
    for note in table.attrs["notes"]:
        progress.log.warning(note)
    return table
