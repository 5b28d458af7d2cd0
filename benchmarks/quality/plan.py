"""Every measurement, by name. Those that share a trained model follow one another."""

from functools import partial
from itertools import product

from benchmarks.quality import classification, judged, scws, senses, wikipedia
from benchmarks.quality.classification import SENTIMENT, TOPICAL
from benchmarks.quality.workspace import ALL_WORDS

SEEDS = {"20ng": (1, 2, 3), "mr": (1, 2, 3), "sst2": (1, 2, 3)}  # the stand-ins get one
FIGURE_2_TOPICS = (20, 40, 160)  # besides 80
SIMILARITY = ("ise", "senses", "plain", "equation-8", "skip-gram", "random-ise", "random-senses")
PRESETS = ("default", "paper")


def plan(space):
    """Name -> a function that gives the result as JSON values."""
    steps = {}

    def classify(name, preset, identity, seed, *systems):
        for system in systems:
            steps[f"{name}/{preset}-{identity}-{system}-{seed}"] = partial(
                classification.measure, space, name, preset, identity, system, seed
            )

    def also(name, function, *arguments):
        steps[name] = partial(function, space, *arguments)

    for name in (*SENTIMENT, *TOPICAL):
        for seed in SEEDS.get(name, (1,)):
            for preset in PRESETS:
                classify(name, preset, "label", seed, *(["classifier"] * (preset == "default")), "ise")
                if name == "20ng":  # kept while it is at hand, for the senses' measurements
                    also(f"20ng/{preset}-label-model-{seed}", _samples, preset, seed)
            classify(name, ALL_WORDS, "label", seed, "ise")
        classify(name, "default", "label", 1, "svm", "random-identities", "no-identity-network")
        classify(name, "paper", "label", 1, "bow", "skip-gram", "line", "mssg", "twe")
        classify(name, "paper", "label", 1, "random-identities", "no-identity-network")
        if name in SENTIMENT:
            classify(name, "default", "label", 1, "skip-gram")
        else:
            for seed in SEEDS.get(name, (1,)):
                classify(name, "default", "topic", seed, "ise", "no-labels")
                classify(name, "paper", "topic", seed, "ise", "inferred")
            classify(name, "paper", "topic", 1, "twe")
        classify(name, "paper", "topic", 1, "lda")
    for topics in FIGURE_2_TOPICS:
        classify("20ng", "default", topics, 1, "ise", "no-labels", "lda")
    classify("20ng", "default", "topic", 1, "lda")
    for preset in PRESETS:
        also(f"senses/{preset}-neighbors", senses.neighbors, preset)
        also(f"senses/{preset}-categories", senses.categories, preset)
        also(f"senses/{preset}-parts-of-speech", senses.parts_of_speech, preset)
    for name, system in product(judged.LANGUAGES, judged.SYSTEMS):
        also(f"judged/{name}-{system}", judged.measure, name, system)
    for system in SIMILARITY:
        also(f"wikipedia/{system}", wikipedia.measure, system)
    also("wikipedia/table-5", wikipedia.nearest_words)
    for system in scws.SYSTEMS:
        also(f"scws/{system}", scws.measure, system)
    return steps


def _samples(space, preset, seed):
    return {"samples": senses.category_model(space, preset, seed).training["samples"]}
