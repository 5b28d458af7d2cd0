"""Word similarity, from vectors trained on Wikipedia."""

import os
from dataclasses import replace

import numpy as np

import ise_graph as ise
from ise_graph.evaluation import similarity
from ise_graph.evaluation.baselines import with_random_identities
from ise_graph.evaluation.ratings import read_ratings
from ise_graph.evaluation.skip_gram import skip_gram
from ise_graph.training import train_unrefined
from ise_graph.training.edges import Edges
from ise_graph.training.refining import refine

MIN_COUNT = 10
RATINGS = {
    "scws": "scws/ratings.txt",
    "wordsim": "wordsim/wordsim353-combined.tab",
    "simlex": "wordsim/SimLex-999.txt",
}
TABLE_5 = ("language", "bank", "star", "windows", "left", "fox", "apple", "network")


def measure(space, system):
    """Agreement with each file of ratings. SCWS is also cut into the quarter for tuning and the rest."""
    scorer, result = _scorer(space, system), {}
    for name, path in RATINGS.items():
        pairs = np.array(read_ratings(space.data / path))
        cosines = scorer(pairs)
        result[name] = similarity.agreement(cosines, pairs)
        if name == "scws":
            tuning = np.arange(len(pairs)) % 4 == 0
            result["quarter"] = similarity.agreement(cosines[tuning], pairs[tuning])
            result["rest"] = similarity.agreement(cosines[~tuning], pairs[~tuning])
    return {"quarter": result["quarter"]} if space.validation else result


def nearest_words(space):
    """For the words of the paper's Table 5, the three commonest senses and their neighbors."""
    _, embedding = models(space, shuffled=False)
    tables = {word: embedding.senses(word).head(3) for word in TABLE_5}
    return {
        word: table[["identity", "count", "nearest"]].to_dict("records") for word, table in tables.items()
    }


def models(space, shuffled):
    """One run's vectors as Algorithm 1 leaves them, set to use Eq. 8, and as ``ise.train`` returns them."""

    def train():
        labeled = with_random_identities(_topics(space), 1) if shuffled else _topics(space)
        network = ise.build_network(labeled, min_count=MIN_COUNT)
        raw = train_unrefined(network)
        return replace(raw, settings=replace(raw.settings, preset="paper")), refine(raw, Edges.of(network))

    return space.kept(f"models/wikipedia-{'random' if shuffled else 'topics'}", train)


def _scorer(space, system):
    if system == "skip-gram":
        corpus = _articles(space)
        words, vectors = space.kept(
            "models/wikipedia-skip-gram",
            lambda: skip_gram(corpus, min_count=MIN_COUNT, workers=os.cpu_count()),
        )
        return lambda pairs: similarity.word_similarities(words, vectors, corpus.tokenizer, pairs)
    raw, refined = models(space, shuffled=system.startswith("random"))
    function, embedding = {
        "ise": (similarity.similarities, refined),
        "senses": (similarity.sense_similarities, refined),
        "plain": (similarity.plain_similarities, refined),
        "equation-8": (similarity.similarities, raw),
    }[system.removeprefix("random-")]
    return lambda pairs: function(embedding, pairs)


def _articles(space):
    return space.corpus("wikipedia", "docs", "default")


def _topics(space):
    return space.kept("topics/wikipedia", lambda: ise.recognize(_articles(space), "topic"))
