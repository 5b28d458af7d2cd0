"""Whether neighbor lists are steady, and whether tokens of new text get the right sense."""

from dataclasses import replace

import numpy as np

import ise_graph as ise
from benchmarks.quality.classification import trial_of
from ise_graph.sense.model.neighbors import nearest
from ise_graph.sense.network.vocabulary import NEIGHBOR_MIN_COUNT

QUERY_MIN_COUNT = 30
EXAMPLES = [("drive", "rec.autos"), ("drive", "comp.sys.ibm.pc.hardware"), ("key", "comp.windows.x")]


def neighbors(space, preset):
    """The top ten of every sense seen 30 times or more in 20ng, from two seeds."""
    first, second = (category_model(space, preset, seed) for seed in (1, 2))
    names = first.vocabulary
    queries = np.flatnonzero(names.sense_counts >= QUERY_MIN_COUNT)
    lists, others = _top_ten(first, queries), _top_ten(second, queries)
    places = np.bincount(names.sense_words[lists.ravel()])
    hubs = np.argsort(-places)[:10]
    return {
        "senses": len(queries),
        "agreement": float((lists[:, :, None] == others[:, None, :]).any(axis=2).mean()),
        "hub_share": float(places[hubs].sum() / lists.size),
        "hubs": [names.words[row] for row in hubs],
        "distinct_words": int((places > 0).sum()),
        "examples": {", ".join(sense): first.most_similar(*sense)["word"].tolist() for sense in EXAMPLES},
    }


def categories(space, preset):
    """The right sense of a held-out token is its document's category."""
    test = space.split("20ng", preset)[1]
    truth = np.repeat(np.array([document.label for document in test.documents], object), test.lengths)
    return _accuracy(category_model(space, preset, 1), test, truth)


def parts_of_speech(space, preset):
    """Trained on the treebank's development file, with every word kept."""
    folder = space.data / "ud_ewt"
    training = ise.read(folder / "en_ewt-ud-dev.conllu", preset=preset, stop_words="none")
    if space.validation:
        held = np.arange(len(training)) % 4 == 0
        training, test = training.select(np.flatnonzero(~held)), training.select(np.flatnonzero(held))
    else:
        test = ise.read(folder / "en_ewt-ud-test.conllu", tokenizer=training.tokenizer)
    embedding = ise.train(ise.build_network(ise.recognize(training, "tags")))
    return _accuracy(embedding, test, np.array(test.tag_names, object)[test.tags])


def category_model(space, preset, seed):
    def trained():
        # The copy leaves behind what the embedding has cached.
        return replace(trial_of(space, "20ng", preset, "label", seed).vectorizer.embedding_)

    return space.kept(f"models/20ng-{preset}-{seed}", trained)


def _accuracy(embedding, test, truth):
    """On tokens of words with several senses, beside always taking the word's commonest sense."""
    senses = embedding.vocabulary.table().sort_values("count", ascending=False, kind="stable")
    by_word = senses.groupby("word")["identity"]
    table = embedding.disambiguate(test, probabilities=False).assign(truth=truth)
    table = table[table["word"].map(by_word.size()) > 1]
    return {
        "tokens": len(table),
        "accuracy": float((table["identity"] == table["truth"]).mean()),
        "mean_probability": float(table["probability"].mean()),
        "most_frequent": float((table["word"].map(by_word.first()) == table["truth"]).mean()),
    }


def _top_ten(embedding, queries):
    """What ``most_similar`` lists, for many senses at once."""
    names, vectors = embedding.vocabulary, embedding.vectors
    allowed = np.flatnonzero(names.sense_counts >= NEIGHBOR_MIN_COUNT)
    words = names.sense_words[queries], names.sense_words[allowed]
    return allowed[nearest(vectors[queries], vectors[allowed], 10, words)[0]]
