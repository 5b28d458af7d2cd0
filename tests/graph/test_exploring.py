import re
import uuid
from dataclasses import replace

import numpy as np
import pytest

import ise_graph as ise
from ise_graph.graph.library import library
from ise_graph.runtime.errors import InputError, NotFoundError
from ise_graph.sense.network.contexts import marking_contexts
from tests.shop import SUBJECTS, reviews


@pytest.fixture(scope="module")
def labeled():
    return ise.recognize(ise.read(reviews(), text="body", label="product", language="en"))


@pytest.fixture(scope="module")
def graph(db, labeled):
    graph = db.load(f"test-{uuid.uuid4().hex}", labeled, min_count=1)
    graph.publish(ise.train(graph.export(), vector_size=16, samples=300_000))
    graph.store_meanings(["light", "bulb"], encoder="corpus")
    yield graph
    db.drop(graph.name)


@pytest.fixture(scope="module")
def embedding(graph):
    return graph.embedding()


def cosine(a, b):
    return a @ b / np.linalg.norm(a) / np.linalg.norm(b)


@pytest.mark.parametrize("query", library().values(), ids=library())
def test_each_query_gives_the_columns_that_its_header_lists(graph, query):
    given = {"word": "light", "identity": "lamps", "other": "bags", "meaning": 1}
    table = graph.query(query.name, **{key: given[key] for key in query.required})
    assert len(table) > 0
    assert ", ".join(table.columns) == re.search("// Columns: (.*)", query.text)[1]


@pytest.mark.parametrize(
    "options",
    [{}, {"across": True}, {"within": "bags"}, {"min_count": 1, "topn": 100}, {"min_count": 70}, {"topn": 1}],
    ids=str,
)
def test_cypher_and_python_find_the_same_neighbors(graph, embedding, options):
    found, expected = (source.most_similar("Light", "lamps", **options) for source in (graph, embedding))
    assert len(found) > 0
    columns = ["word", "identity", "count"]
    assert sorted(found[columns].to_numpy().tolist()) == sorted(expected[columns].to_numpy().tolist())
    assert found["cosine"].tolist() == pytest.approx(expected["cosine"].tolist(), abs=1e-5)


def test_a_filter_that_empties_the_index_hits_still_gives_a_full_list(db, name):
    texts = [" ".join(f"w{number}" for number in range(400))] * 5 + ["far away"] * 20
    network = ise.build_network(
        labeled := ise.recognize(ise.read(texts, label=["a"] * 5 + ["b"] * 20, stop_words="none"))
    )
    names, random = network.vocabulary, np.random.default_rng(0)
    vectors, *others = (
        random.random((len(rows), 4), np.float32) for rows in (names, names.words, names.identities)
    )
    vectors[names.sense_counts == 20] *= -1
    graph = db.load(name, labeled)
    graph.publish(ise.Embedding(names, vectors, *others, network.settings))
    assert set(graph.most_similar("w1", topn=2, min_count=10)["word"]) == {"far", "away"}


def test_senses_show_counts_contexts_and_neighbors(graph, labeled):
    table = graph.senses("light", topn=2).set_index("identity")
    assert table["share"].sum() == pytest.approx(1)
    assert table["count"].is_monotonic_decreasing
    for identity, (near, _) in SUBJECTS.items():
        assert {*table["contexts"][identity], *table["nearest"][identity]} <= {*near, "delight", "flickers"}


def test_marking_contexts_agree_with_python(graph):
    network = graph.export()
    (expected,) = marking_contexts(network, [network.vocabulary.sense_row("light", "lamps")])
    assert graph.query("contexts", word="light", identity="lamps", topn=8)["context"].tolist() == expected


def test_cosines_are_true_cosines(graph, embedding):
    sense, names = embedding.vector, embedding.vocabulary
    for row in graph.query("counterpart", word="price", identity="lamps", other="bags").itertuples():
        assert row.cosine == pytest.approx(cosine(sense("price", "lamps"), sense(row.word, "bags")), abs=1e-5)
        assert row.same_word == (row.word == "price")
    for row in graph.query("similar_identities", identity="lamps").itertuples():
        pair = embedding.identity_vectors[[names.identity_row("lamps"), names.identity_row(row.identity)]]
        assert row.cosine == pytest.approx(cosine(*pair), abs=1e-5)
    ambiguous = graph.query("ambiguous")
    assert ambiguous["word"][0] == "light"
    for row in ambiguous.itertuples():
        assert row.cosine == pytest.approx(
            cosine(sense(row.word, row.identity), sense(row.word, row.other)), abs=1e-5
        )


def test_counterparts_are_ranked_without_the_two_identities_directions(graph, embedding):
    axes, _ = np.linalg.qr(embedding.identity_vectors[1:].T.astype(float))  # bags and lamps

    def rest(*sense):
        return embedding.vector(*sense) - axes @ (axes.T @ embedding.vector(*sense))

    table = graph.query("counterpart", word="price", identity="lamps", other="bags")
    expected = [cosine(rest("price", "lamps"), rest(word, "bags")) for word in table["word"]]
    assert table["score"].tolist() == pytest.approx(expected, abs=1e-3)
    assert table["score"].is_monotonic_decreasing


def test_ambiguous_words_are_ranked_without_their_identities_directions(graph, embedding):
    table = graph.query("ambiguous")
    for row in table.itertuples():
        rows = [embedding.vocabulary.identity_row(name) for name in (row.identity, row.other)]
        axes, _ = np.linalg.qr(embedding.identity_vectors[rows].T.astype(float))
        pair = np.array([embedding.vector(row.word, name) for name in (row.identity, row.other)])
        assert row.usage == pytest.approx(cosine(*(pair - pair @ axes @ axes.T)), abs=1e-3)
    assert len(table) > 1
    assert table["score"].is_monotonic_decreasing


def test_typical_senses_are_an_identitys_own(graph):
    assert set(graph.query("typical", identity="bags", topn=7)["word"]) == set().union(*SUBJECTS["bags"]) - {
        "light"
    }


def test_shared_contexts_are_split_by_side(graph):
    def sides(word):
        table = graph.query("shared_contexts", word=word, identity="bags", other=1984)
        return table.groupby("side")["context"].agg(set).to_dict()

    assert sides("light") == {"first": {"weight", "carry", "flimsy"}, "second": {"beer", "calorie"}}
    assert sides("price") == {"both": {"order", "delivery", "refund"}}


def test_an_excerpt_surrounds_the_whole_word(db, name):
    text = "A delight. " + "filler " * 60 + "the Light flickers"
    graph = db.load(name, ise.recognize(ise.read([text, "light bag"], label=["lamps", "bags"])))
    (row,) = graph.query("documents", word="light", identity="lamps").itertuples()
    assert (row.label, row.mentions) == ("lamps", 1)
    assert row.excerpt.endswith("the Light flickers")
    assert graph.senses("light")["nearest"].tolist() == [[], []]
    with pytest.raises(NotFoundError, match="ise embed"):
        graph.most_similar("light")


@pytest.mark.parametrize(
    ("query", "parameters", "error", "message"),
    [
        ("senses", {"word": "ligth"}, NotFoundError, "Did you mean 'light'"),
        ("senses", {"word": "x'}) DETACH DELETE s //"}, NotFoundError, "not in the vocabulary"),
        ("similar", {"word": "light", "identity": "cars"}, NotFoundError, "'1984', 'bags', 'lamps'"),
        ("similar", {"word": "bulb", "identity": "bags"}, NotFoundError, "has senses in 'lamps'"),
        (
            "counterpart",
            {"word": "bulb", "identity": "lamps", "other": "x"},
            NotFoundError,
            "no identity 'x'",
        ),
        (
            "shared_contexts",
            {"word": "bulb", "identity": "lamps", "other": "bags"},
            NotFoundError,
            "no sense in 'bags'",
        ),
        ("simlar", {}, NotFoundError, "Did you mean 'similar'"),
        ("similar", {"word": "light"}, InputError, "needs 'identity'"),
        ("ambiguous", {"top": 3}, InputError, "Did you mean 'topn'"),
        ("ambiguous", {"topn": "many"}, InputError, "whole number"),
    ],
)
def test_a_question_that_has_no_answer_says_why(graph, query, parameters, error, message):
    with pytest.raises(error, match=message):
        graph.query(query, **parameters)


def test_hand_written_cypher_gets_the_corpus(graph):
    table = graph.query(
        "MATCH (s:IdentityWord {corpus: $corpus, word: $w}) RETURN s.identity AS identity", w="bulb"
    )
    assert table["identity"].tolist() == ["lamps"]


def test_neighbors_that_tie_come_in_the_order_of_their_names(db, name):
    texts = [f"river {word}" for word in ("zeta", "alpha", "mid", "beta")] * 2
    graph = db.load(name, ise.recognize(ise.read(texts, label=["a"] * 4 + ["b"] * 4)))
    embedding = ise.train(graph.export(), vector_size=4, samples=1000)
    graph.publish(replace(embedding, vectors=np.ones_like(embedding.vectors)))
    for options in ({}, {"within": "b"}, {"across": True}):
        found, expected = (
            source.most_similar("river", "a", topn=3, min_count=1, **options) for source in (graph, embedding)
        )
        assert found[["word", "identity"]].equals(expected[["word", "identity"]])
