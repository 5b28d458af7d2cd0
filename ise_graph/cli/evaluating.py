"""``ise evaluate``."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from ise_graph.cli.connection import connect, connection_options
from ise_graph.cli.output import json_option, print_table
from ise_graph.cli.reading import file_options, read_corpus, token_options
from ise_graph.evaluation import BASELINES
from ise_graph.runtime.errors import InputError, import_extra
from ise_graph.runtime.progress import silenced, task

_SETTINGS = ("identity", "topics", "threshold", "window", "min_count", "vector_size", "samples", "workers")
_TOKENS = ("language", "stop_words", "extra_stop_words", "phrases", "pretokenized")
_count = click.IntRange(min=1)


@click.command()
@click.argument("source", metavar="TRAIN")
@click.argument("tests", metavar="TEST...", nargs=-1, required=True)
@click.option(
    "--baseline",
    "baselines",
    type=click.Choice([*BASELINES, "all", "none"]),
    metavar="NAME",
    multiple=True,
    help=f"Repeat it for several: {', '.join(BASELINES)}, all or none. Default: svm.",
)
@click.option(
    "--identity",
    type=click.Choice(["category", "sentiment", "topic"]),
    help="What a token's identity is. Default: category, or for ratings topic.",
)
@file_options
@click.option("--test-label-file", metavar="FILE", help="As --label-file, for TEST.")
@token_options
@click.option("--threshold", type=float, help="For sentiment: the ratio above which a word is polar.")
@click.option("--topics", type=int, help="For topic identities and LDA: how many.")
@click.option("--window", type=_count, help="Contexts on each side of a token.")
@click.option("--min-count", type=_count, help="Leave out rarer words.")
@click.option("--vector-size", type=_count, help="Dimensions.")
@click.option("--samples", type=_count, help="Edge samples. Default: by the corpus's size.")
@click.option("--workers", type=_count, help="Threads. Default: every core, but one for skip-gram.")
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=1, show_default=True)
@json_option
@connection_options
def evaluate(
    source: str, tests: Sequence[str], baselines: Sequence[str], as_json: bool, seed: int, **reading: Any
) -> None:
    """Score classification on your files, or word similarity.

    With labeled documents in TRAIN and TEST, it trains in memory and gives micro- and macro-F1 of
    SenseClassifier ("classifier"), of the vectors alone ("ise") and of the baselines.

    Where TEST is SCWS, WordSim-353, SimLex-999 or the like, it gives Spearman's correlation and the
    coverage. TRAIN may then also be a stored corpus's name, or the folder of a saved model.
    """
    import pandas as pd

    from ise_graph.evaluation.ratings import holds_ratings

    settings = {key: value for key in _SETTINGS if (value := reading.pop(key)) is not None} | {"seed": seed}
    if {"skip-gram", "all"} & set(baselines):
        import_extra("gensim", "baselines", "The skip-gram baseline")  # now, and not after the other systems
    if _is_saved_model(source) or any(holds_ratings(Path(test)) for test in tests):
        rows = _similarity(source, tests, baselines, settings, reading)
    else:
        rows = _classification(source, tests, baselines, settings, reading)
    print_table(pd.DataFrame(rows), as_json)


def _classification(
    source: str,
    tests: Sequence[str],
    baselines: Sequence[str],
    settings: dict[str, Any],
    reading: dict[str, Any],
) -> list[dict[str, Any]]:
    from ise_graph.estimators.base import is_short, with_stop_words
    from ise_graph.evaluation.classification import Trial
    from ise_graph.loaders import align_labels

    test_labels = reading.pop("test_label_file")
    if reading["label_file"] and not test_labels:
        raise InputError("--label-file labels TRAIN. Give TEST's labels with --test-label-file.")
    training = read_corpus([source], **reading)
    chose_stop_words = reading["stop_words"] or reading["extra_stop_words"]
    if not chose_stop_words and settings.get("identity") != "topic" and is_short(training):
        training = with_stop_words(training)  # as the estimators do with texts
    reading = {key: value for key, value in reading.items() if key not in _TOKENS} | {
        "label_file": test_labels
    }
    test = read_corpus(tests, tokenizer=training.tokenizer, like=training.columns, **reading)
    known = {label for document in training.documents for label in document.labels}
    trial = Trial(training, align_labels(test, known), **settings)
    chosen = BASELINES if "all" in baselines else dict.fromkeys(baselines or ["svm"])
    rows = []
    for system in ["classifier", "ise", *(name for name in chosen if name != "none")]:
        with task(f"Evaluating {system}"), silenced():
            rows.append({"system": system, **trial.scores(system)})
    return rows


def _similarity(
    source: str,
    tests: Sequence[str],
    baselines: Sequence[str],
    settings: dict[str, Any],
    reading: dict[str, Any],
) -> list[dict[str, Any]]:
    from ise_graph.evaluation.ratings import read_ratings
    from ise_graph.evaluation.similarity import agreement, similarities
    from ise_graph.model.embedding import Embedding

    files = {test: read_ratings(Path(test)) for test in tests}
    from_text = (source == "-" or Path(source).exists()) and not _is_saved_model(source)
    if set(baselines) - {"none", *(["skip-gram", "all"] if from_text else [])}:
        raise InputError(
            "The only baseline for ratings is skip-gram, and it needs TRAIN to be a file of text."
        )
    if from_text:
        scorers = _trained_scorers(source, bool(set(baselines) - {"none"}), settings, reading)
    else:
        embedding = Embedding.load(source) if _is_saved_model(source) else connect().graph(source).embedding()
        scorers = {"ise": lambda pairs: similarities(embedding, pairs)}
    return [
        {"file": name, "system": system, **agreement(scorer(pairs), pairs)}
        for name, pairs in files.items()
        for system, scorer in scorers.items()
    ]


def _trained_scorers(
    source: str, with_skip_gram: bool, settings: dict[str, Any], reading: dict[str, Any]
) -> dict[str, Any]:
    from ise_graph.estimators import SenseVectorizer
    from ise_graph.evaluation.similarity import similarities, word_similarities
    from ise_graph.evaluation.skip_gram import skip_gram

    del reading["test_label_file"]
    settings = {"identity": "topic", **settings}
    corpus = read_corpus([source], need_labels=settings["identity"] != "topic", **reading)
    model = SenseVectorizer(preset=corpus.preset, **settings).fit(corpus).embedding_
    scorers = {"ise": lambda pairs: similarities(model, pairs)}
    if with_skip_gram:
        alike = {
            key: settings[key] for key in ("vector_size", "window", "seed", "workers") if key in settings
        }
        words, vectors = skip_gram(corpus, min_count=model.settings.min_count, **alike)
        scorers["skip-gram"] = lambda pairs: word_similarities(words, vectors, corpus.tokenizer, pairs)
    return scorers


def _is_saved_model(source: str) -> bool:
    return (Path(source).expanduser() / "model.json").is_file()
