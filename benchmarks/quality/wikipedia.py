"""Word similarity, from vectors trained on Wikipedia."""

import os
from dataclasses import replace
from functools import partial

import numpy as np

import ise_graph as ise
from benchmarks.quality import scws
from ise_graph.evaluation import similarity
from ise_graph.evaluation.baselines import with_random_identities
from ise_graph.evaluation.ratings import read_ratings
from ise_graph.evaluation.skip_gram import skip_gram
from ise_graph.sense.training import train_unrefined
from ise_graph.sense.training.edges import Edges
from ise_graph.sense.training.refining import refine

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
    return space.kept("models/wikipedia", lambda: refine(_unrefined(space), Edges.of(_network(space))))


def _random(space):
    """Senses of random identities, refined against the very same context vectors."""

    def refined():
        network = ise.build_network(with_random_identities(_topics(space), 1), min_count=MIN_COUNT)
        trained, names = _unrefined(space), network.vocabulary
        blank = np.zeros((len(names), trained.vector_size), np.float32)
        return refine(replace(trained, vocabulary=names, vectors=blank), Edges.of(network))

    return space.kept("models/wikipedia-random", refined)


def _scorer(space, system):
    if system == "skip-gram":
        corpus = _articles(space)
        words, vectors = space.kept(
            "models/wikipedia-skip-gram",
            lambda: skip_gram(corpus, min_count=MIN_COUNT, workers=os.cpu_count()),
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
