from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import beta

import ise_graph as ise
from ise_graph.analysis.shares import share_table
from ise_graph.corpus.identities.groups import Grouping
from ise_graph.corpus.mentions import find_mentions
from ise_graph.options.questions import Finding
from ise_graph.runtime.errors import InputError, NotFoundError
from ise_graph.study import Study
from tests.meanings.conftest import THEMES, recognized, write


@pytest.fixture(scope="module")
def table(labeled):
    return ise.meanings(labeled, "Bank", encoder="corpus")


@pytest.fixture(scope="module")
def lines(labeled):
    return ise.concordance(labeled, "bank", encoder="corpus")


def test_meanings_follow_the_sentences_and_not_the_labels(table, lines):
    assert table["meaning"].tolist() == [1, 2]
    assert set(zip(lines["theme"], lines["meaning"], strict=True)) == {("river", 1), ("money", 2)}
    assert table["identities"].tolist() == [["anglers", "clerks"], ["clerks", "anglers"]]
    assert table["count"].tolist() == lines["meaning"].value_counts().tolist()
    for row, words in zip(table.itertuples(), THEMES.values(), strict=True):
        assert row.contexts
        assert set(row.contexts) <= set(words)
        assert set(row.examples) <= {own.removeprefix("𝄞 ") for own in lines["sentence"]} | set(
            lines["sentence"]
        )
    assert set(table["encoder"]) == {table.attrs["encoder"]} == {"corpus"}


def test_a_label_for_each_document_changes_no_meaning(table):
    many = ise.meanings(recognized(write().assign(label=lambda frame: frame["id"])), "bank", encoder="corpus")
    columns = ["meaning", "name", "count", "contexts", "examples"]
    pd.testing.assert_frame_equal(many[columns], table[columns])
    # One document says little, however often it has the word.
    assert (ise.meaning_shares(many).eval("high - low") > 0.9).all()


@pytest.mark.parametrize(
    ("options", "group"),
    [
        ({}, lambda lines: lines["identity"]),
        ({"by": "year", "step": 10}, lambda lines: (lines["year"] // 10 * 10).astype(str)),
        ({"by": "theme", "where": "year>=2000"}, lambda lines: lines["theme"][lines["year"] >= 2000]),
    ],
)
def test_shares_are_those_of_the_concordance(labeled, lines, options, group):
    shares = ise.meaning_shares(ise.meanings(labeled, "bank", encoder="corpus", **options))
    expected = pd.crosstab(group(lines), lines["meaning"], normalize="index")
    assert shares.pivot(index="group", columns="meaning", values="share").to_dict() == expected.to_dict()
    assert shares.eval("low <= share <= high").all()
    assert shares.attrs["ordered"] == ("step" in options)


def shares_of(numbers, sizes, labels):
    """The shares when document d has sizes[d] mentions, with these meanings."""
    texts = [f"d{row} " + "bank " * size for row, size in enumerate(sizes)]
    labeled = ise.recognize(ise.read(texts, label=list(map(str, labels)), stop_words="none"))
    found = Study(recognized(write(4)), Finding(encoder="corpus")).word("bank")
    mentions = find_mentions(labeled.corpus, "bank")
    inventory = replace(found.inventory, names={1: "a", 2: "b"})
    return share_table(
        labeled,
        replace(found, mentions=mentions, numbers=numbers, inventory=inventory),
        Grouping(labeled),
        None,
    )


def test_with_one_mention_a_document_the_interval_is_that_of_clopper_and_pearson():
    row = shares_of(np.repeat([1, 2, 1], [6, 14, 1]), [1] * 21, [0] * 20 + [1]).iloc[0]
    assert [row.low, row.high] == pytest.approx([beta.ppf(0.025, 6, 15), beta.ppf(0.975, 7, 14)], abs=0.02)


def test_intervals_cover_the_truth_when_a_document_keeps_to_one_meaning():
    random = np.random.default_rng(0)
    sizes = random.geometric(0.25, 200 * 15)
    numbers = np.repeat(1 + (random.random(len(sizes)) < 0.7), sizes)
    shares = shares_of(numbers, sizes, np.arange(len(sizes)) // 15).query("meaning == 1")
    assert shares.eval("low <= 0.3 <= high").mean() >= 0.94
    assert shares.eval("high - low").mean() < 0.65


def test_a_concordance_points_into_the_text_and_keeps_all_metadata():
    frame = write(30).assign(start="x")
    lines = ise.concordance(recognized(frame), "bank", meanings=False)
    texts = dict(zip(frame["id"], frame["text"], strict=True))
    assert len(lines) == 45
    for row in lines.itertuples():
        assert texts[row.document][row.start : row.end] == row.word == "Bank"
        assert texts[row.document][row.sentence_start :].startswith(row.sentence)
        assert row.sentence.count(".") == 1
    assert set(lines["meta_start"]) == {"x"}
    assert "meaning" not in lines


def test_a_concordance_filters_and_then_samples(labeled, table, lines):
    options = {"meaning": table["name"][1], "identity": "clerks", "where": "year<2005", "encoder": "corpus"}
    expected = lines.query("meaning == 2 and identity == 'clerks' and year < 2005").reset_index(drop=True)
    pd.testing.assert_frame_equal(ise.concordance(labeled, "bank", **options), expected)
    first, again, other = (ise.concordance(labeled, "bank", sample=5, seed=n, **options) for n in (1, 1, 2))
    assert len(first.merge(expected)) == 5
    assert first.equals(again)
    assert not first.equals(other)


@pytest.mark.parametrize(
    ("function", "options", "error", "message"),
    [
        (ise.meanings, {"threshold": 50}, InputError, "threshold"),
        (ise.meanings, {"threshold": "fine"}, InputError, "threshold"),
        (ise.meanings, {"by": "yaer"}, NotFoundError, "Did you mean 'year'"),
        (ise.meanings, {"seed": -1}, InputError, "seed"),
        (ise.concordance, {"meaning": 7}, NotFoundError, "Its meanings are 1 "),
        (ise.concordance, {"meaning": 1.5}, InputError, "number or its name"),
        (ise.concordance, {"meaning": 1, "meanings": False}, InputError, "leaves unknown"),
        (ise.concordance, {"meanings": 2}, InputError, "True or False"),
        (ise.concordance, {"sample": 0}, InputError, "sample"),
        (ise.concordance, {"identity": "pilots"}, NotFoundError, "'anglers'"),
    ],
)
def test_bad_arguments_are_named(labeled, function, options, error, message):
    with pytest.raises(error, match=message):
        function(labeled, "bank", encoder="corpus", **options)
    with pytest.raises(InputError, match="takes a LabeledCorpus"):
        function(labeled.corpus, "bank")
