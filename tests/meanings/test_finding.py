"""The method in memory: one pass, clusters, confidence and names."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ise_graph as ise
from ise_graph.meaning import clustering
from ise_graph.meaning.encoders.choosing import Encoder
from ise_graph.meaning.encoders.light import LightModel
from ise_graph.meaning.encoders.model import SIZE
from ise_graph.meaning.finding import find_all
from ise_graph.meaning.following import assign_text
from ise_graph.meaning.meanings import Recipe, Rule
from ise_graph.meaning.passages import LONGEST, SHORTEST, clean, cut, is_language
from ise_graph.options.questions import Finding
from ise_graph.sense.model.geometry import unit
from ise_graph.study import Study
from tests.meanings.texts import MONEY, RIVER, documents


def labeled_of(texts):
    return ise.recognize(ise.read(texts, label=["ab"[row % 2] for row in range(len(texts))], language="en"))


def bank_in(texts, **recipe):
    return Study(labeled_of(texts), Finding(**recipe)).word("bank")


def test_the_default_encoder_tells_money_from_river_and_assigns_new_text():
    found = bank_in(MONEY + RIVER)
    assert found.numbers.tolist() == [1] * len(MONEY) + [2] * len(RIVER)
    assert "money" in found.names[1]
    assert "river" in found.names[2]
    new = labeled_of(["Ducks nested on the bank of the pond.", "The bank approved our mortgage."]).corpus
    known = assign_text({"bank": found.inventory}, new)
    assert known.numbers[known.positions("bank")].tolist() == [2, 1]


def test_one_meaning_is_told_apart_from_too_few_mentions():
    assert bank_in(MONEY).names == {1: "bank"}
    assert bank_in(MONEY).inventory.status == "too few mentions"
    assert bank_in(documents([60, 0])[0], encoder="corpus", threshold=0).inventory.status == "one meaning"


def test_a_word_alone_gets_the_meanings_that_it_has_among_all():
    texts = documents([60, 30])[0]
    alone, among = ise.meanings(labeled_of(texts), "bank"), ise.meanings(labeled_of(texts))
    assert among["word"].nunique() == 21
    columns = among.columns.tolist()
    assert alone[columns].to_dict("records") == among.query("word == 'bank'").to_dict("records")


def test_a_passage_is_encoded_once_for_all_words_and_all_questions(tmp_path, monkeypatch):
    asked, encode = [], LightModel.encode
    monkeypatch.setattr(
        LightModel, "encode", lambda model, texts: asked.extend(texts) or encode(model, texts)
    )
    texts = [
        f"{text} {tmp_path.parent.name[-1]}{np.random.default_rng().integers(1e9)}" for text in MONEY * 2
    ]
    ise.meanings(labeled_of(texts))
    assert sorted(asked) == sorted(texts)
    ise.concordance(labeled_of(texts[::-1]), "money")
    assert len(asked) == len(texts)


def test_copies_count_once_and_are_all_listed():
    found = bank_in(MONEY + [f"Reply {n}.\n\n> {RIVER[0]}" for n in range(30)])
    assert (len(found.numbers), len(found.names)) == (40, 1)
    assert found.inventory.evidence <= len(MONEY) + 1


def test_code_and_tables_are_unassigned_and_counted():
    junk = [f"x[{n}]=bank(0x{n}F,&y_{n});z->q={n};" for n in range(10)]
    labeled = labeled_of(MONEY + RIVER + junk)
    table, lines = ise.meanings(labeled, "bank"), ise.concordance(labeled, "bank")
    assert table["unassigned"].tolist() == [10, 10]
    assert table["share"].tolist() == [10 / 28, 8 / 28]
    assert lines["meaning"].isna().tolist() == [False] * 18 + [True] * 10
    assert lines["confidence"][:18].between(0.5, 1).all()
    assert not any("0x" in example for own in table["examples"] for example in own)


def test_the_numbering_of_words_changes_nothing():
    corpus = labeled_of(documents([40, 30])[0]).corpus
    turned = replace(corpus, words=corpus.words[::-1], tokens=len(corpus.words) - 1 - corpus.tokens)
    one, other = (find_all(own, Rule(Recipe(Encoder()))) for own in (corpus, turned))
    assert one.words["bank"].names == other.words["bank"].names
    assert np.array_equal(one.numbers, other.numbers)


def test_the_threshold_runs_from_one_meaning_to_many():
    texts = documents([60, 30])[0]
    counts = [len(bank_in(texts, encoder="corpus", threshold=t).names) for t in (0, 0.5, 1)]
    assert counts[:2] == [1, 2]
    assert counts[2] > 2


@pytest.mark.parametrize("seed", range(3))
def test_a_subject_that_fills_the_corpus_is_one_meaning(seed):
    texts, topics = documents([900, 100], seed)
    assert np.array_equal(bank_in(texts, encoder="corpus").numbers, topics + 1)


def scattered(counts, seed):
    random = np.random.default_rng(seed)
    kinds = np.repeat(np.arange(len(counts)), counts)
    return unit(np.eye(SIZE)[kinds] + random.normal(0, 0.04, (len(kinds), SIZE))), kinds


@given(st.integers(0, 1000))
def test_a_rare_meaning_that_is_clearly_apart_survives_the_sample(seed):
    vectors, kinds = scattered([8000, 60, 1], seed)
    centers = clustering.find_centers(vectors, clustering.Limit(0.4, True), seed)
    numbers, confidence = clustering.assign(vectors, centers, np.arange(1, len(centers) + 1))
    assert np.array_equal(numbers, np.array([numbers[0], 3 - numbers[0], 0])[kinds])  # the lone one fits none
    assert confidence[-1] < 0.5 < confidence[:-1].min()


def test_a_name_shows_a_set_phrase_whole():
    texts = [
        f"{who} in the occupied West Bank {what}."
        for who, what in [
            ("Israeli settlers built homes", "despite protests"),
            ("Palestinian villages lie", "near Hebron"),
            ("Soldiers closed a checkpoint", "on Friday"),
            ("Elections were held", "and Gaza"),
        ]
    ]
    assert "west bank" in bank_in(MONEY + texts).names[2]


def test_a_name_has_the_stop_word_that_tells_its_meaning_and_no_other_form_of_the_word():
    givers = [
        f"{who} {{}} {whom}" for who in ("Ann", "The king", "My aunt") for whom in ("Tom", "them", "us")
    ]
    things = ["a red book", "some old coins", "her best horse"]
    quitters = ["After ten tries the cook", "Tired and cold, we", "In despair the team", "Finally Bob"]
    texts = [
        *(
            f"{giver.format(form)} {things[n % 3]}."
            for n, giver in enumerate(givers)
            for form in ("gave", "gives")
        ),
        *(f"{giver.format('gives')} {thing} today." for giver in givers for thing in things),
        *(f"{who} gave up {how}." for who in quitters for how in ("and went home", "in disgust", "at last")),
    ]
    names = Study(labeled_of(texts), Finding()).word("gave").names
    assert [name.endswith("gave up)") for name in names.values()] == [True, False]
    assert "gives" not in names[2]


_TEXTS = st.lists(st.sampled_from([*"ab .!\n>:-银。😀", "Word: ", "x" * 50, " so "]), max_size=400).map(
    "".join
)


@given(_TEXTS)
def test_passages_cover_a_text_and_are_short(text):
    bounds = cut(cleaned := clean(text))
    assert (len(cleaned), bounds[0], bounds[-1]) == (len(text), 0, len(text))
    assert all(0 < size <= LONGEST + SHORTEST // 2 + 1 for size in np.diff(bounds))


@pytest.mark.parametrize(
    ("passage", "expected"),
    [
        (MONEY[0], True),
        ("Prices rose by 3.5% in 1992, and by 4% in 1993.", True),
        ("送餐很快，味道不错", True),
        ("M'XL(`%Q#^2L``^U=;7/;.)+^O/P5F'RQ9&N\\EF", False),
        ("for(i=0;i<n;i++) a[i]=b[i]*c;", False),
        ("12 7 19 0.412 33 41 8", False),
    ],
)
def test_only_language_is_encoded(passage, expected):
    assert is_language(passage) == expected


@pytest.mark.parametrize(("spread", "meanings"), [(0.05, 2), (0.11, 1)])
def test_two_groups_are_two_meanings_only_if_a_gap_lies_between_them(spread, meanings):
    """The centers are the same in both. In a wide cloud, a mention is about as far from its own group."""
    centers = np.zeros((2, SIZE))
    centers[:, :2] = [[0.9, 0.44], [0.9, -0.44]]
    vectors = unit(centers.repeat(150, axis=0) + np.random.default_rng(0).normal(0, spread, (300, SIZE)))
    assert len(clustering.find_centers(vectors, clustering.Limit(clustering.APART, True), 1)) == meanings


def test_a_word_of_many_meanings_keeps_them_when_some_near_ones_join():
    """Three lie close enough to join. Together they are a wide group, which must not take in the others."""
    random, centers = np.random.default_rng(0), np.eye(8, SIZE) * 0.55
    centers[:3] *= 0.4 / 0.55
    centers[:, -1] = [0.6] * 3 + [0.5] * 5
    vectors = unit(centers.repeat(50, axis=0) + random.normal(0, 0.06, (400, SIZE)))
    assert len(clustering.find_centers(vectors, clustering.Limit(clustering.APART, True), 1)) == 6
