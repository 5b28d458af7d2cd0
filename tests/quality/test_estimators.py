import joblib
import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import ise_graph as ise
from ise_graph.estimators.blending import blend_weights

SMALL = {"vector_size": 16, "samples": 200_000, "language": "en"}


@pytest.fixture(scope="module")
def classifier(split):
    return ise.SenseClassifier(**SMALL).fit(split.texts, split.labels)


@pytest.mark.parametrize(
    "settings",
    [{}, {"preset": "paper"}, {"identity": "sentiment"}, {"identity": "topic", "topics": 4}],
    ids=str,
)
def test_vectors_alone_hold_the_quality_floor(split, settings):
    pipeline = make_pipeline(
        ise.SenseVectorizer(**SMALL | {"samples": 600_000}, **settings), LogisticRegression()
    )
    assert pipeline.fit(split.texts, split.labels).score(split.test_texts, split.truth) >= 0.95


def test_without_labels_the_identities_are_topics(split):
    vectorizer = ise.SenseVectorizer(topics=3, **SMALL).fit(split.texts)
    assert vectorizer.embedding_.settings.kind == "topic"
    rows = vectorizer.transform(["", None, "zzz", "carsaa"])
    assert rows.any(axis=1).tolist() == [False, False, False, True]


def test_fit_transform_does_not_put_the_labels_into_the_rows(split):
    vectorizer = ise.SenseVectorizer(**SMALL)
    texts, labels = [*split.texts, "drive", "drive"], [*split.labels, "cars", "disks"]
    rows = vectorizer.fit_transform(texts, labels)
    assert np.array_equal(rows[-1], rows[-2])
    assert np.array_equal(rows, clone(vectorizer).fit(texts, labels).transform(texts))


def test_shuffled_labels_score_at_chance(split):
    labels = np.random.default_rng(0).permutation(split.labels)
    pipeline = make_pipeline(ise.SenseVectorizer(**SMALL), LogisticRegression())
    assert cross_val_score(pipeline, split.texts, labels, cv=2).mean() < 0.45


def test_grid_search_takes_a_frames_column_and_pandas_output(split):
    vectorizer = ise.SenseVectorizer(**SMALL).set_output(transform="pandas")
    search = GridSearchCV(
        make_pipeline(vectorizer, LogisticRegression()), {"sensevectorizer__vector_size": [8, 12]}, cv=2
    )
    frame = pd.DataFrame({"text": split.texts}, index=np.arange(300)[::-1])
    assert search.fit(frame[["text"]], split.labels).best_score_ > 0.9
    assert search.best_estimator_[0].transform(frame["text"]).index.equals(frame.index)


def test_short_texts_keep_their_stop_words_unless_told_otherwise():
    texts, labels = ["it is too long", "it is so good"] * 3, ["bad", "good"] * 3
    for settings, kept in [({}, True), ({"stop_words": "auto"}, False), ({"preset": "paper"}, False)]:
        model = ise.SenseVectorizer(**SMALL, **settings).fit(texts, labels).embedding_
        assert ("too" in model.vocabulary.words) == kept


def test_the_classifier_survives_joblib(classifier, split, tmp_path):
    joblib.dump(classifier, tmp_path / "model")
    loaded = joblib.load(tmp_path / "model")
    assert np.array_equal(loaded.predict_proba(split.test_texts), classifier.predict_proba(split.test_texts))
    assert loaded.score(split.test_texts, split.truth) >= 0.97


def test_with_few_documents_in_many_classes_it_is_calibrated_and_no_worse_than_an_svm(generate):
    subjects = [f"s{letter}" for letter in "abcdefghijkl"]
    (texts, labels), (test, truth) = (
        generate(size, size, subjects, own=0.05, length=70) for size in (360, 900)
    )
    chances = ise.SenseClassifier(**SMALL).fit(texts, labels).predict_proba(test)
    accuracy = (np.array(subjects)[chances.argmax(axis=1)] == truth).mean()
    svm = make_pipeline(TfidfVectorizer(sublinear_tf=True), LinearSVC()).fit(texts, labels)
    assert svm.score(test, truth) <= accuracy < 0.9
    assert chances.max(axis=1).mean() == pytest.approx(accuracy, abs=0.1)


def test_the_blend_finds_the_true_scale_and_drops_a_useless_model():
    random = np.random.default_rng(0)
    scores = random.normal(size=(3, 4_000, 3))
    classes = (softmax(2 * scores[0], axis=1).cumsum(axis=1) < random.random((4_000, 1))).sum(axis=1)
    assert blend_weights(scores, classes) == pytest.approx([2, 0, 0], abs=0.15)
    assert blend_weights(scores, classes)[-1] == 0
    assert blend_weights(scores[::-1], classes)[-1] == pytest.approx(2, abs=0.15)


def test_explain_ranks_the_senses_by_what_the_class_loses_without_them(classifier):
    text = "commonaa carsaa zzz carsba drive musicaa"
    table = classifier.explain(text)
    assert table.attrs["label"] == "cars"
    assert table["identity"][0] == "cars"
    assert table.set_index("word").loc["zzz", "identity"] is None
    chances = classifier.predict_proba([text, text.replace(table["word"][0], "")])[:, 0]
    odds = np.log(chances / (1 - chances))
    assert table["contribution"][0] == pytest.approx(odds[0] - odds[1], abs=1e-4)
    assert classifier.explain(text, label="music", topn=1)["word"].tolist() == ["musicaa"]
    assert classifier.explain("").empty


@pytest.mark.parametrize("labels", [[10, 2], [True, False], [1.0, 2.0], ["b", "a"]], ids=str)
def test_two_documents_are_enough_and_labels_keep_their_type(labels):
    model = ise.SenseClassifier(**SMALL).fit(["red apple", "fast car"], labels)
    predicted = model.predict(["apple", "car"]).tolist()
    assert (predicted, type(predicted[0])) == (labels, type(labels[0]))
    assert model.predict_proba(["", "zzz"]).sum(axis=1) == pytest.approx(1)
    assert model.predict([]).shape == (0,)


@pytest.mark.parametrize(
    ("texts", "labels", "message"),
    [
        ("one text", ["a"], "single str"),
        (np.array([["a", "b"], ["c", "d"]]), ["a", "b"], "2 columns"),
        ([1, 2], ["a", "b"], "Row 0"),
        ([], [], "no document"),
        (["red", "car"], ["a"], "2 documents"),
        (["red", "car"], ["a", None], "missing"),
        (["red", "car"], [0.5, 0.7], "continuous"),
        (["red", "car"], ["a", "a"], "two classes"),
        (["red", "car"], None, "requires y"),
        (["", "?"], ["a", "b"], "No word|no word"),
    ],
)
def test_bad_input_is_named(texts, labels, message):
    with pytest.raises(ise.IseError, match=message):
        ise.SenseClassifier(**SMALL).fit(texts, labels)


def test_unfitted_estimators_say_so():
    with pytest.raises(NotFittedError):
        ise.SenseVectorizer().transform(["text"])
    with pytest.raises(NotFittedError):
        ise.SenseClassifier().predict(["text"])
