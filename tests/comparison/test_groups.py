from dataclasses import replace

import numpy as np
import pytest

import ise_graph as ise
from ise_graph.corpus.corpus import Corpus, Document
from ise_graph.corpus.identities.groups import Grouping, require_enough_units
from ise_graph.runtime.errors import InputError, NotFoundError


def one_token_each(*rows, identity="category"):
    documents = [Document(str(n), f"w{n}", ("xy"[n % 2],), row) for n, row in enumerate(rows)]
    return ise.recognize(Corpus.from_documents(documents, ise.Tokenizer()), identity)


def test_a_group_is_a_value_a_list_a_range_or_the_rest():
    years = Grouping(one_token_each({"year": 1899}, {"year": 1900.0}, {"year": 1950}, {}), by="year")
    assert years.split(1899, "1900").sides.tolist() == [0, 1, -1, -1]
    assert years.split([1899, 1950], 1900).sides.tolist() == [0, 1, 0, -1]
    assert years.split("1900..", "..1899").sides.tolist() == [1, 0, 0, -1]
    assert years.split(1950).sides.tolist() == [1, 1, 0, -1]
    with pytest.raises(InputError, match="Both groups hold '1900'"):
        years.split("..1900", "1900..")
    with pytest.raises(NotFoundError, match="'1899', '1900', '1950'"):
        years.split(1800, 1900)


def test_a_document_in_both_groups_is_left_out_and_counted():
    groups = Grouping(
        one_token_each({"tag": ["p"]}, {"tag": ["p", "q"]}, {"tag": ["q", "r"]}), by="tag"
    ).split("p", "q")
    assert groups.sides.tolist() == [0, -1, 1]
    assert "in both groups" in groups.notes[0]


def test_an_unknown_column_is_answered_with_the_known_ones():
    with pytest.raises(NotFoundError, match="'label', 'year'"):
        Grouping(one_token_each({"year": 1}, {"year": 2}), cluster="yaer")


def test_sentiment_groups_are_whole_documents(generate):
    category = generate(10, 10)
    sentiment = Grouping(ise.recognize(category.corpus, "sentiment"))
    assert np.array_equal(sentiment.split("a", "b").sides, category.token_identities)
    with pytest.raises(NotFoundError, match="set of words"):
        sentiment.split("a", "(non-polar)")


def test_ordered_groups_sort_as_people_would():
    def names(values, step=None):
        return Grouping(one_token_each(*({"v": value} for value in values)), by="v", step=step).ordered

    assert names([10, 9, -1]) == ["-1", "9", "10"]
    assert names(["wave 10", "wave 2"]) == ["wave 2", "wave 10"]
    assert names(["2011-05-01", "1999-12-31", "2019-01-01"], 10) == ["1990", "2010"]
    assert names([0.3, 0.25], 0.1) == ["0.2", "0.3"]
    with pytest.raises(InputError, match="needs numbers"):
        names(["spring", "fall"], 10)


def test_too_few_clusters_are_refused_and_few_are_warned_of(generate):
    def checked(authors):
        grouping = Grouping(generate(12, 12, authors=authors), cluster="author")
        return require_enough_units(grouping.split("a", "b"))

    with pytest.raises(InputError, match="'a' has 2 'author' clusters"):
        checked(2)
    assert "no p-value can be below 0.1." in checked(3).notes[0]
    assert checked(12).notes == ()


def in_own_words(rows, column):
    """Documents that share a word with the others that have their value of the column."""
    documents = [Document(str(n), f"w{n} {row[column] or ''}", ("x",), row) for n, row in enumerate(rows)]
    return ise.recognize(Corpus.from_documents(documents, ise.Tokenizer()), "category")


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize("blank", [0, 1, 6])
@pytest.mark.parametrize("column", ["author", "pen"])
def test_a_column_that_nests_in_the_groups_is_used_as_their_clusters(count, blank, column):
    rows = [{column: f"p{n // 6}" if n >= blank else None, "group": f"g{n // 24}"} for n in range(24 * count)]
    labeled = in_own_words(rows, column)
    groups = Grouping(labeled, "group").split()
    assert np.array_equal(groups.units, Grouping(labeled, "group", column).split().units)
    assert groups.unit == Grouping(labeled, "group").units.name == f"{column!r} clusters"
    assert 'cluster="none"' in groups.notes[0]
    alone = Grouping(labeled, "group", "none").split()
    assert (len(set(alone.units)), alone.notes) == (len(rows), ())


def test_columns_that_cross_the_groups_rate_them_or_rename_them_are_no_clusters():
    rows = [
        {"group": "ab"[n // 40], "shelf": f"s{n % 8}", "stars": n // 10, "code": n // 40} for n in range(80)
    ]
    for column in ("shelf", "stars", "code"):
        groups = Grouping(in_own_words(rows, column), "group").split()
        assert (groups.unit, groups.notes) == ("documents", ())


def test_blocks_that_do_not_show_in_the_texts_are_no_clusters():
    rows = [{"group": "ab"[n // 40], "batch": f"b{n // 8}", "shelf": f"s{n % 7}"} for n in range(80)]
    assert Grouping(in_own_words(rows, "shelf"), "group").split().unit == "documents"


def test_authors_come_before_their_books_and_too_few_are_named():
    def split(size, column):
        rows = [{"group": "ab"[n // 24], "author": f"p{n // size}", "book": f"b{n // 3}"} for n in range(48)]
        return Grouping(in_own_words(rows, column), "group").split()

    assert split(6, "book").unit == "'author' clusters"
    assert split(12, "book").unit == "'book' clusters"
    few = Grouping(one_token_each(*({"g": n // 12, "author": f"p{n // 6}"} for n in range(24))), "g").split()
    assert few.unit == "documents"
    assert "too few values of 'author'" in few.notes[0]


def test_a_document_has_each_of_its_labels():
    documents = [Document(str(n), f"w{n}", tuple(labels)) for n, labels in enumerate(["a", "ab", "b", "cb"])]
    labeled = ise.recognize(Corpus.from_documents(documents, ise.Tokenizer()), "category")
    assert Grouping(labeled).split("a", "b").sides.tolist() == [0, -1, 1, 1]
    assert Grouping(labeled).split("b").sides.tolist() == [1, 0, 0, 0]
    assert ise.concordance(labeled, "w*", identity="b", meanings=False).document.tolist() == ["1", "2", "3"]


@pytest.mark.parametrize("count", [128, 129, 300])
def test_any_number_of_groups_stay_apart(count):
    groups = Grouping(one_token_each(*({"v": n} for n in range(count))), by="v").split(*range(count))
    assert groups.sides.tolist() == list(range(count))
    assert sorted(groups.shuffled(np.random.default_rng(0)).sides.tolist()) == list(range(count))


def test_copies_of_a_document_are_one_unit(generate):
    labeled = generate(3, 3).select([0, 0, 0, 1, 3, 4, 5])
    groups = Grouping(labeled).split("a", "b")
    assert groups.presence().sum(axis=0).tolist() == [2, 3]


def test_the_placebo_moves_whole_clusters_and_keeps_the_groups_sizes(generate):
    groups = Grouping(generate(20, 20, authors=5), cluster="author").split("a", "b")
    groups = replace(groups, sides=np.where(groups.units == 0, -1, groups.sides))
    shuffled = groups.shuffled(np.random.default_rng(0))
    assert not np.array_equal(shuffled.sides, groups.sides)
    assert shuffled.presence().sum(axis=0).tolist() == [4, 5]
    assert shuffled.presence().sum(axis=1).tolist() == [0] + [1] * 9
