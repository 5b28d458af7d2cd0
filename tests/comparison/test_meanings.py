"""What differs, which groups are alike, and when a meaning came."""

import inspect

import numpy as np
import pytest

import ise_graph as ise
from ise_graph.corpus.corpus import Corpus, Document
from ise_graph.runtime.errors import InputError
from tests.themes import write

CORPUS = {"encoder": "corpus"}
EVEN = [0.25] * 4


def labeled_of(rows):
    documents = [Document(str(n), text, (label,), metadata) for n, (text, label, metadata) in enumerate(rows)]
    return ise.recognize(Corpus.from_documents(documents, ise.Tokenizer()))


def about(random, theme, word="bank"):
    """A sentence on one theme, with the word in its middle."""
    words = [f"{theme}{number}" for number in random.integers(10, size=16)]
    return " ".join([*words[:8], word, *words[8:]]) + "."


@pytest.fixture(scope="module")
def kinds():
    random, rows = np.random.default_rng(0), []
    for label, theme, words in [
        ("a", "river", ["bank", "bush", "regards", "self-rule", "1999"]),
        ("b", "money", ["bank", "George Bush", "with kind regards", "self-rule", "1999"]),
    ]:
        rows += [(about(random, theme, word), label, {}) for word in words * 30]
        rows += [(about(random, theme, "so " + words[1]), label, {}) for _ in range(30)]
    return ise.compare(labeled_of(rows), "a", "b", **CORPUS)


def test_each_row_says_what_differs_and_meanings_come_first(kinds):
    rows = kinds.set_index("word")
    assert rows.kind.to_dict().items() >= {"bank": "meaning", "bush": "name", "regards": "formula"}.items()
    assert rows.changed[["bank", "bush", "regards"]].all()
    assert kinds.word[0] == "bank"
    bank = rows.loc["bank"]
    a, b = (bank.meanings[np.argmax(shares)] for shares in (bank.shares_a, bank.shares_b))
    assert a != b
    assert bank.summary == f"a: mostly {a}, 100%; b: mostly {b}, 100%"
    assert "b: a name, as in George Bush, near " in rows.summary["bush"]
    assert rows.summary["regards"].endswith('b: mostly in "with kind regards"')


def test_pieces_of_compounds_and_numerals_are_no_findings(kinds):
    assert not {"self", "rule", "1999"} & set(kinds.word)


def test_a_shift_inside_one_meaning_is_seen(generate):
    (row,) = ise.compare(generate(30, 30), "a", "b", word="bank", threshold=0, **CORPUS).itertuples()
    assert (len(row.meanings), row.kind, row.changed) == (1, "subject", True)
    assert row.summary.startswith("a: near river")


def test_where_keeps_the_meanings_of_the_whole_corpus(generate):
    labeled = generate(30, 30)
    for named in ({}, {"word": "bank"}):
        row = ise.compare(labeled, "a", "b", where="year>=1910", **named, **CORPUS).iloc[0]
        shares = ise.meaning_shares(ise.meanings(labeled, "bank", where="year>=1910", **CORPUS))
        assert row.shares_a == pytest.approx(shares.share[shares.group == "a"].tolist())


def test_the_options_are_in_every_signature_and_a_wrong_one_is_refused(generate):
    for function in (ise.compare, ise.Graph.compare, ise.trace, ise.distances):
        assert inspect.signature(function).parameters["min_count"].default == 10
    with pytest.raises(TypeError, match="control"):
        ise.distances(generate(5, 5), control="year")


def test_groups_that_mean_the_same_are_near_whatever_their_sizes():
    random = np.random.default_rng(0)
    groups = {
        "anglers": ("river", 150),
        "bankers": ("money", 50),
        "rowers": ("river", 50),
        "tellers": ("money", 90),
    }
    rows = [
        (write(random, EVEN, 12, theme), name, {})
        for name, (theme, size) in groups.items()
        for _ in range(size)
    ]
    table = ise.distances(labeled_of(rows), meanings=False)
    alike, unlike = table[:2], table[2:]
    assert set(zip(alike.a, alike.b, strict=True)) == {("anglers", "rowers"), ("bankers", "tellers")}
    assert ((alike.low < 0) & (alike.high > 0)).all()
    assert (unlike.low > 0).all()
    assert unlike.distance.max() < 1.5 * unlike.distance.min()
    assert (unlike.words.str[0] == "bank").all()
    assert set(table.attrs["groups"][:2]) in ({"anglers", "rowers"}, {"bankers", "tellers"})
    figure = ise.plot_distances(table)
    assert [label.get_text() for label in figure.axes[0].get_yticklabels()] == table.attrs["groups"]


@pytest.fixture(scope="module")
def years():
    """From 1930, half of "bank" is about money, and from 1950 all of it."""
    random, rows = np.random.default_rng(0), []
    for year in np.repeat(range(1900, 1960), 4).tolist():
        theme = "money" if random.random() < (year >= 1930) / 2 + (year >= 1950) / 2 else "river"
        rows += [
            (about(random, theme), "a", {"year": year}),
            (about(random, "sport", "ball"), "a", {"year": year}),
        ]
    return labeled_of(rows)


def test_a_trace_says_when_a_meaning_appears_rises_and_falls(years):
    table = ise.trace(years, "bank", by="year", step=10, **CORPUS).set_index("group")
    money = int(np.argmax(table.shares.iloc[-1]))
    assert table.trends.str[money].tolist() == ["", "", "", "appears", "", "rises"]
    assert table.trends.str[1 - money].tolist() == ["", "", "", "falls", "", "falls"]
    assert " appears, " in table.summary["1930"]


def test_without_a_word_a_trace_ranks_what_changed_and_says_since_when(years):
    table = ise.trace(years, by="year", step=10, **CORPUS).set_index("word")
    assert (table.index[0], table.since["bank"], table.changed["ball"]) == ("bank", "1930", False)
    assert table.summary["bank"].startswith("before 1930: mostly bank")
    with pytest.raises(InputError, match="numbers or dates"):
        ise.trace(years, **CORPUS)


def test_the_difference_that_all_words_share_is_no_finding_about_one(generate, monkeypatch):
    def row():
        return ise.compare(generate(30, 30), "a", "b", word="bank", threshold=0, **CORPUS).iloc[0]

    own = row()
    monkeypatch.setattr("ise_graph.comparison.contrast.Contrast.shared", lambda *_: 0.99)
    shared = row()
    assert (own.changed, shared.changed) == (True, False)
    assert (own.effect, own.p) == (shared.effect, shared.p)
