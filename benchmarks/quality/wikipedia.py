"""Word similarity, from vectors trained on Wikipedia."""

import os
from dataclasses import replace
from functools import partial

import numpy as np

import ise_graph as ise
from benchmarks.quality import scws
from ise_graph.corpus.presets import get_preset
from ise_graph.corpus.settings import Settings
from ise_graph.evaluation import similarity
from ise_graph.evaluation.ratings import read_ratings
from ise_graph.evaluation.skip_gram import skip_gram
from ise_graph.evaluation.systems import with_random_identities
from ise_graph.options.training import Training
from ise_graph.sense.training.crew import Threads
from ise_graph.sense.training.refining import refine
from tests.training.plain import train_unrefined

MIN_COUNT = 10
SWEEPS = 50
RATINGS = {"wordsim": "wordsim/wordsim353-combined.tab", "simlex": "wordsim/SimLex-999.txt"}
TABLE_5 = ("language", "bank", "star", "windows", "left", "fox", "apple", "network")


def measure(space, system):
    """Agreement with each file of ratings. SCWS is also cut into the quarter for tuning and the rest."""
    scorer, pairs = _scorer(space, system), np.array(read_ratings(space.data / scws.RATINGS))
    result = scws.scores(space, scorer(pairs), pairs)
    for name, path in {} if space.validation else RATINGS.items():
        pairs = read_ratings(space.data / path)
        result[name] = similarity.agreement(scorer(pairs), pairs)
    return result


def nearest_words(space):
    """For the words of the paper's Table 5, the three commonest senses and their neighbors."""
    embedding = _refined(space)
    tables = {word: embedding.senses(word).head(3) for word in TABLE_5}
    return {
        word: table[["identity", "count", "nearest"]].to_dict("records") for word, table in tables.items()
    }


def _unrefined(space):
    return space.kept("models/wikipedia-unrefined", lambda: train_unrefined(_network(space)))


def _refined(space):
    return space.kept("models/wikipedia", lambda: _refine(_unrefined(space), _network(space)))


def _refine(embedding, network):
    with Threads(network) as edges:
        return refine(embedding, edges)


def _random(space):
    """Senses of random identities, refined against the very same context vectors."""

    def refined():
        network = ise.build_network(with_random_identities(_topics(space), 1), min_count=MIN_COUNT)
        trained, names = _unrefined(space), network.vocabulary
        blank = np.zeros((len(names), trained.vector_size), np.float32)
        return _refine(replace(trained, vocabulary=names, vectors=blank), network)

    return space.kept("models/wikipedia-random", refined)


def _scorer(space, system):
    if system == "skip-gram":
        corpus = _articles(space)
        settings = Settings(corpus.tokenizer, "topic", get_preset(corpus.preset).window, MIN_COUNT)
        words, vectors = space.kept(
            "models/wikipedia-skip-gram",
            lambda: skip_gram(corpus, settings, Training(workers=os.cpu_count())),
        )
        return lambda pairs: similarity.word_similarities(words, vectors, corpus.tokenizer, pairs)
    if system == "equation-8":
        raw = _unrefined(space)
        return partial(similarity.similarities, replace(raw, settings=replace(raw.settings, preset="paper")))
    function = {
        "ise": similarity.similarities,
        "senses": similarity.sense_similarities,
        "plain": similarity.plain_similarities,
    }[system.removeprefix("random-")]
    return partial(function, _random(space) if system.startswith("random") else _refined(space))


def _network(space):
    return space.kept("networks/wikipedia", lambda: ise.build_network(_topics(space), min_count=MIN_COUNT))


def _articles(space):
    return space.corpus("wikipedia", "docs", "default")


def _topics(space):
    return space.kept("topics/wikipedia", lambda: ise.recognize(_articles(space), "topic", iterations=SWEEPS))
