"""``ise.evaluate``: read the inputs, and score classification or word similarity."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from ise_graph.corpus.corpus import Corpus, LabeledCorpus
from ise_graph.estimators import SenseVectorizer
from ise_graph.estimators.base import is_short, with_stop_words
from ise_graph.evaluation.classification import Trial, held_out
from ise_graph.evaluation.ratings import RatedPair, holds_ratings, read_ratings
from ise_graph.evaluation.similarity import Cosines, agreement, similarities, word_similarities
from ise_graph.evaluation.skip_gram import skip_gram
from ise_graph.evaluation.systems import predict
from ise_graph.graph import Database, Graph
from ise_graph.graph.database import connect_on_first_use
from ise_graph.loaders import align_labels, read
from ise_graph.options.base import takes
from ise_graph.options.evaluating import BASELINES, NOT_TAKEN, Evaluating
from ise_graph.options.jobs import Reading
from ise_graph.options.training import Counting, Training
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError, import_extra, listing
from ise_graph.runtime.progress import silenced, task
from ise_graph.sense.model.embedding import Embedding
from ise_graph.sense.model.serializing import holds_model
from ise_graph.sense.network import Network

Given = dict[str, Any]  # options by name
Scorer = Callable[[Sequence[RatedPair]], Cosines]


@takes(Evaluating, Counting, Training, Reading, without=NOT_TAKEN)
def evaluate(training: Any, test: Any, *, db: Database | None = None, **options: Any) -> pd.DataFrame:
    """Score classification, or word similarity if ``test`` is one or more files of ratings.

    ``training`` and ``test`` are corpora, or go to ``ise.read`` with its options.
    The result has a row a system, with its micro- and macro-F1: "classifier" (``SenseClassifier``), "ise"
    (the vectors alone) and the ``baselines``, which are names, "all" or "none", and by default "svm".

    For ratings, such as SCWS's, it has a row for each file and system, with Spearman's correlation and the
    coverage. ``training`` may then also be an Embedding, a saved model's folder, a Graph or the name of one
    in ``db``.
    """
    own, reading = Evaluating(**Evaluating.among(options)), Reading.among(options)
    chosen = [own.baselines] if isinstance(own.baselines, str) else list(own.baselines or ())
    if unknown := [name for name in chosen if name not in (*BASELINES, "all", "none")]:
        raise InputError(
            f"There is no baseline {listing(unknown)}. Choose from {listing(BASELINES)}, 'all' and 'none'."
        )
    if {"skip-gram", "all"} & set(chosen):
        import_extra("gensim", "baselines", "The skip-gram baseline")  # now, and not after the other systems
    others = {*reading, "baselines", "test_label_file"}
    parameters = {name: value for name, value in options.items() if value is not None and name not in others}
    files = test if isinstance(test, list | tuple) else [test]
    rated = all(map(_is_path, files)) and any(holds_ratings(file) for file in files)
    if not rated and not _is_trained(training):
        if reading.get("label_file") and not own.test_label_file:
            raise InputError(
                f"{option('label_file')} labels TRAIN. Give TEST's labels with {option('test_label_file')}."
            )
        return _classification(training, test, chosen, parameters, reading, own.test_label_file)

    if not all(map(_is_path, files)):
        raise InputError(
            "Trained vectors are scored on files of ratings. To score classification, give the training "
            "documents instead."
        )
    ratings = {os.fspath(file): read_ratings(file) for file in files}
    scorers = _scorers(training, set(chosen) - {"none"}, parameters, reading, db)
    return pd.DataFrame(
        {"file": name, "system": system, **agreement(scorer(pairs), pairs)}
        for name, pairs in ratings.items()
        for system, scorer in scorers.items()
    )


def _classification(
    source: Any, test: Any, baselines: list[str], parameters: Given, reading: Given, label_file: Any
) -> pd.DataFrame:
    training = _read(source, reading)
    chose_words = training is source or reading.get("stop_words") or reading.get("extra_stop_words")
    if not chose_words and parameters.get("identity") != "topic" and is_short(training):
        training = with_stop_words(training)  # as the estimators do with texts
    alike = reading | {"label_file": label_file, "tokenizer": training.tokenizer, "like": training.columns}
    known = {label for document in training.documents for label in document.labels}
    trial = Trial(training, held_out(align_labels(_read(test, alike), known), training), **parameters)
    chosen = BASELINES if "all" in baselines else dict.fromkeys(baselines or ["svm"])
    rows = []
    for system in ["classifier", "ise", *(name for name in chosen if name != "none")]:
        with task(f"Evaluating {system}"), silenced():
            rows.append({"system": system, **trial.f1(predict(trial, system))})
    return pd.DataFrame(rows)


def _scorers(
    source: Any, baselines: set[str], parameters: Given, reading: Given, db: Database | None
) -> dict[str, Scorer]:
    is_name = _is_path(source) and os.fspath(source) != "-" and not Path(source).expanduser().exists()
    from_text = not is_name and not _is_trained(source)
    if baselines - ({"skip-gram", "all"} if from_text else set()):
        raise InputError(
            "The only baseline for ratings is skip-gram, and it needs TRAIN to be a file of text."
        )
    if not from_text:
        return {"ise": partial(similarities, _embedding(source, db))}
    parameters = {"identity": "topic", **parameters}
    corpus = _read(source, {"need_labels": parameters["identity"] != "topic", **reading})
    model = SenseVectorizer(preset=corpus.preset, **parameters).fit(corpus).embedding_
    scorers: dict[str, Scorer] = {"ise": partial(similarities, model)}
    if baselines:
        words, vectors = skip_gram(corpus, model.settings, Training(**Training.among(parameters)))
        scorers["skip-gram"] = partial(word_similarities, words, vectors, corpus.tokenizer)
    return scorers


def _embedding(source: Any, db: Database | None) -> Embedding:
    if isinstance(source, Embedding):
        return source
    if isinstance(source, Graph):
        return source.embedding()
    if _is_trained(source):
        return Embedding.load(source)
    if db is not None:
        return db.graph(os.fspath(source)).embedding()
    with connect_on_first_use() as opened:
        return _embedding(source, opened)


def _read(source: Any, reading: Given) -> Corpus:
    if isinstance(source, Corpus):
        return source
    if isinstance(source, LabeledCorpus | Network):
        raise InputError(
            f"evaluate makes its own {type(source).__name__}. Give it what ise.read takes or returns."
        )
    return read(source, **reading)


def _is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def _is_trained(source: Any) -> bool:
    return isinstance(source, Embedding | Graph) or (_is_path(source) and holds_model(Path(source)))
