from dataclasses import replace

import numpy as np
import pytest

import ise_graph as ise
from ise_graph.identities.groups import Grouping, require_enough_units
from ise_graph.runtime.errors import InputError, NotFoundError
from ise_graph.text.corpus import Corpus, Document
from ise_graph.text.quotations import Quoter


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
        return require_enough_units(grouping.split("a", "b"), grouping.unit)

    with pytest.raises(InputError, match="'a' has 2 'author' clusters"):
        checked(2)
    assert "no p-value can be below 0.1." in checked(3).notes[0]
    assert checked(12).notes == ()


def test_a_column_that_nests_in_the_groups_is_pointed_out(generate):
    labeled = generate(20, 20, authors=4)
    assert "--cluster author" in Grouping(labeled).split("a", "b").notes[0]
    assert Grouping(generate(20, 20)).split("a", "b").notes == ()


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


@pytest.mark.parametrize(
    "text",
    ["Bank, banks and the\nBANK's bank.", "İİİ bank bank_note ﬁne Bank", "x " * 99 + "bank" + " y" * 99],
)
def test_a_quotation_shows_the_very_token(text):
    corpus = Corpus.from_documents([Document("0", ""), Document("1", text)], ise.Tokenizer())
    for position, span in enumerate(corpus.tokenizer.spans(text)):
        quotation = Quoter(corpus).at(position)
        assert (quotation.word, quotation.document) == (text[span.start : span.end], "1")
        assert text[: span.start].replace("\n", " ").endswith(quotation.before.lstrip("…"))
