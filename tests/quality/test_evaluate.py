import json

import numpy as np
import pandas as pd
import pytest

import ise_graph as ise
from ise_graph.cli.main import run
from ise_graph.evaluation.ratings import RatedPair, holds_ratings, read_ratings
from ise_graph.evaluation.similarity import agreement, sense_similarities
from ise_graph.options.evaluating import BASELINES

SMALL = ["--vector-size", "16", "--samples", "400000", "--topics", "4", "--language", "en"]
RATED = "Word 1,Word 2,Human (mean)\ncarsaa,carsba,9\nCarsaa,musicaa,1\nmusicaa,musicba,8\ncarsaa,zzz,5\n"


@pytest.fixture
def files(split, tmp_path):
    for name, texts, labels in [
        ("train", split.texts, split.labels),
        ("test", split.test_texts, split.truth),
    ]:
        pd.DataFrame({"body": texts, "subject": labels}).to_csv(tmp_path / f"{name}.csv", index=False)
    (tmp_path / "rated.csv").write_text(RATED)
    return [str(tmp_path / f"{name}.csv") for name in ("train", "test", "rated")]


def evaluate(capsys, *arguments):
    assert run(["evaluate", *arguments, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_every_system_is_far_above_chance(files, capsys):
    pytest.importorskip("gensim")
    rows = evaluate(capsys, *files[:2], "--baseline", "all", "--label", "subject", *SMALL)
    assert [row["system"] for row in rows] == ["classifier", "ise", *BASELINES]
    assert [row for row in rows if min(row["micro_f1"], row["macro_f1"]) < 0.6] == []


def test_python_gives_what_the_command_gives_from_files_frames_and_corpora(files, capsys):
    settings = {"vector_size": 16, "samples": 50_000, "baselines": "bow"}
    frames = [pd.read_csv(file)[:45] for file in files[:2]]
    for frame, file in zip(frames, files, strict=False):
        frame.to_csv(file, index=False)
    rows = evaluate(capsys, *files[:2], "--baseline", "bow", "--vector-size", "16", "--samples", "50000")
    assert ise.evaluate(*frames, text="body", label="subject", **settings).to_dict("records") == rows
    assert ise.evaluate(*map(ise.read, files[:2]), **settings).to_dict("records") == rows
    with pytest.raises(ise.IseError, match="no baseline 'svn'"):
        ise.evaluate(*frames, baselines=["svn"])


def test_a_label_that_training_lacks_counts_as_wrong(files, capsys, split):
    labels = np.where(split.truth == "music", "opera", np.char.upper(split.truth))
    pd.DataFrame({"body": split.test_texts, "subject": labels}).to_csv(files[1], index=False)
    assert run(["evaluate", *files[:2], "--json", *SMALL]) == 0
    printed = capsys.readouterr()
    assert "'opera'" in printed.err
    assert {row["system"]: row["micro_f1"] for row in json.loads(printed.out)} == pytest.approx(
        dict.fromkeys(["classifier", "ise", "svm"], 2 / 3), abs=0.03
    )


def test_texts_that_training_has_are_not_scored(files):
    training, test = (pd.read_csv(file)[:45] for file in files[:2])
    settings = {"text": "body", "label": "subject", "vector_size": 16, "samples": 50_000, "baselines": "none"}
    leaked = pd.concat([test, training.assign(subject=training["subject"][0])], ignore_index=True)
    assert ise.evaluate(training, leaked, **settings).equals(ise.evaluate(training, test, **settings))


def test_labels_with_nothing_in_common_are_refused(files, capsys, split):
    pd.DataFrame({"body": split.test_texts, "subject": ["x", "y"] * 75}).to_csv(files[1], index=False)
    assert run(["evaluate", *files[:2], *SMALL]) == 2
    assert "none in common" in capsys.readouterr().err


def test_ratings_are_scored_alike_from_a_folder_and_from_the_store(files, capsys, split, db, name, tmp_path):
    graph = db.load(name, ise.recognize(ise.read(split.texts[:60], label=split.labels[:60].tolist())))
    model = ise.train(graph.export(), vector_size=16)
    graph.publish(model)
    model.save(tmp_path / "model")
    (row,) = evaluate(capsys, str(tmp_path / "model"), files[2])
    assert (row["pairs"], row["covered"], row["coverage"]) == (4, 3, 0.75)
    assert row["spearman"] >= 0.5
    assert evaluate(capsys, name, files[2]) == [row]
    for source in (model, graph, name):
        assert ise.evaluate(source, files[2], db=db).to_dict("records") == [row]


def test_ratings_are_scored_from_text_beside_skip_gram(files, capsys):
    pytest.importorskip("gensim")
    rows = evaluate(capsys, files[0], files[2], "--baseline", "skip-gram", *SMALL)
    assert [(row["system"], row["covered"]) for row in rows] == [("ise", 3), ("skip-gram", 3)]


@pytest.mark.parametrize(
    ("content", "passages"),
    [
        ("Word 1\tWord 2\tHuman (mean)\r\nold\tnew\t1.5\r\n", ("", "")),
        ("# a comment\nold new 1.5", ("", "")),
        ("a;b;c\nold;new;1,5\n", ("", "")),
        ("word1\tword2\tPOS\tSimLex999\tconc(w1)\nold\tnew\tA\t1.5\t2.72\n", ("", "")),
        ('1\told\tj\tnew\tj\t"an <b>old</b>man\t<b>new</b>, too\t1.5\t0.0\t3.0\n', ("an  man", " , too")),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_each_layout_of_ratings_is_read(tmp_path, content, passages, encoding):
    (tmp_path / "file").write_bytes(content.encode(encoding))
    assert read_ratings(tmp_path / "file") == [RatedPair(("old", "new"), 1.5, passages)]


def test_ratings_are_found_under_a_tilde(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "rated.csv").write_text(RATED)
    assert holds_ratings("~/rated.csv")


def test_documents_with_a_numeric_label_are_not_ratings(tmp_path):
    (tmp_path / "file").write_text("id,text,stars\nab,very good,5\ncd,too bad,1\n")
    assert not holds_ratings(tmp_path / "file")


def test_a_broken_line_of_ratings_is_named(tmp_path):
    (tmp_path / "file").write_text(RATED + "old,new,\n")
    with pytest.raises(ise.IseError, match="Line 6"):
        read_ratings(tmp_path / "file")


@pytest.mark.parametrize("model", ["embedding", "paper_embedding"])
def test_the_passage_decides_how_alike_two_words_are(request, model):
    cars, disks = "carsaa carsba carsca", "disksaa disksba disksca"
    pairs = [RatedPair(("drive", "carsab"), 0, (passage, cars)) for passage in (cars, disks)]
    alike, unlike = sense_similarities(request.getfixturevalue(model), pairs)
    assert alike > unlike + 0.2


def test_uncovered_pairs_take_the_median():
    pairs = [RatedPair(("a", "b"), rating) for rating in (1, 2, 3, 4, 5)]
    scores = agreement(np.array([0.1, 0.2, 0.3, 0.4, np.nan]), pairs)
    assert (scores["spearman"], scores["spearman_all"]) == pytest.approx((1, 0.7))
    assert np.isnan(agreement(np.full(5, np.nan), pairs)["spearman"])
