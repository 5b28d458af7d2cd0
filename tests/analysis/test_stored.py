import json
import re
import uuid

import pandas as pd
import pytest

import ise_graph as ise
from ise_graph.cli.main import run


def embedded(db, name, labeled):
    graph = db.load(name, labeled)
    graph.publish(ise.train(graph.export(), vector_size=16, samples=300_000))
    return graph


@pytest.fixture(scope="module")
def graph(db, generate):
    name = f"analysis-{uuid.uuid4().hex[:8]}"
    yield embedded(db, name, generate(authors=6))
    db.drop(name)


def test_compare_prints_every_word_as_ranked_rows(graph, capsys):
    assert run(["compare", graph.name, "a", "b", "--cluster", "author", "--contexts", "--json"]) == 0
    rows = json.loads(capsys.readouterr().out)
    assert len(rows) > 90
    assert rows[0]["word"] == "bank"
    assert 0.00216 <= rows[0]["p"] <= 0.01  # six authors a side can be dealt in 462 ways
    assert all("So few can show only large differences" in row.pop("ise_caveats") for row in rows)
    assert rows == graph.compare("a", "b", cluster="author", meanings=False).to_dict("records")


@pytest.mark.parametrize(
    ("arguments", "code", "expected"),
    [
        (["a", "--topn", "1"], 0, ["A = a, B = the rest", "bank", "--cluster none"]),
        (
            ["..1929", "1930..", "--by", "year", "--word", "bank", "--cluster", "none"],
            0,
            ["for this word alone", "river", "[b"],
        ),
        (["a", "b", "--placebo", "--word", "bank"], 0, ["Placebo"]),
        (["--word", "bank", "--by", "year", "--step", "10"], 0, ["against 1900", "1950"]),
        (["a", "c"], 3, ["'a', 'b'"]),
        (["1900", "1901", "--by", "year"], 2, ["'1900' has 2 documents"]),
        (["a", "b", "--step", "10"], 2, ["tracing"]),
        ([], 2, ["Name the groups"]),
    ],
)
def test_compare_answers_or_says_why_not(graph, capsys, arguments, code, expected):
    assert run(["compare", graph.name, *arguments, "--contexts"]) == code
    printed = "".join(capsys.readouterr())
    assert [text for text in expected if text not in printed] == []


def test_a_trace_draws_the_band_of_chance_and_the_effect(graph, capsys):
    assert run(["compare", graph.name, "--word", "bank", "--by", "year", "--step", "10", "--contexts"]) == 0
    (row,) = [line for line in capsys.readouterr().out.splitlines() if line.lstrip().startswith("1950")]
    assert re.search(r"\| *=+ *o", row)  # the change is beyond the band


@pytest.mark.parametrize("options", [{}, {"authors": 6}, {"lean": 3.0}], ids=str)
def test_refining_keeps_the_subjects_of_a_text_with_few_apart(generate, options):
    embedding = ise.train(ise.build_network(generate(**options)))
    for identity, subject in (("a", "river"), ("b", "money")):
        nearest = embedding.most_similar("bank", identity, within=identity)
        assert nearest.word.str.startswith(subject).sum() >= 9


def test_true_neighbors_recur_and_chance_ones_do_not(graph):
    table = graph.stability("bank", "a", runs=4, topn=10, within="a")
    pd.testing.assert_frame_equal(
        table.drop(columns="stability"), graph.embedding().most_similar("bank", "a", topn=10, within="a")
    )
    true = table.word.str.startswith("river")
    assert table.stability[true].mean() >= 0.9
    assert graph.stability("plain1", runs=4, topn=5).stability.mean() <= 0.6


def test_an_analysis_is_stored_and_never_outlives_its_run(db, name, generate):
    graph = embedded(db, name, generate(20, 20))

    def stored():
        return graph.query(
            "MATCH (s:IseSense {corpus: $corpus}) WHERE s.community IS NOT NULL "
            "RETURN s.word AS word, s.identity AS identity, s.count AS count, s.community AS community, "
            "s.centrality AS centrality ORDER BY centrality DESC, word, identity"
        )

    def edges():
        return graph.query(
            "MATCH (s:IseSense {corpus: $corpus})-[r:SIMILAR_TO]->(t) "
            "RETURN r.run AS run, "
            "r.cosine - (2 * vector.similarity.cosine(s.embedding, t.embedding) - 1) AS error"
        )

    table = graph.analyze(topn=3, similar_to=True)
    pd.testing.assert_frame_equal(stored(), table)
    assert len(edges()) == 3 * len(table) == len(graph.to_networkx("similar", topn=3).edges)
    assert edges().error.abs().max() < 1e-4

    graph.write(
        "MATCH (s:IseSense {corpus: $corpus, word: 'bank', identity: 'a'}), "
        "(t:IseSense {corpus: $corpus, word: 'bank', identity: 'b'}) CREATE (s)-[:SIMILAR_TO]->(t)"
    )
    assert run(["analyze", name, "--min-count", "40"]) == 0
    assert stored()["count"].min() >= 40
    assert edges().run.isna().tolist() == [True]  # the user's own
    graph.write("MATCH (:IseSense {corpus: $corpus})-[r:SIMILAR_TO]->() DELETE r")

    for switch in (lambda: graph.publish(graph.embedding()), graph.rollback):
        graph.analyze(similar_to=True)
        switch()
        assert stored().empty
        assert edges().empty

    graph.analyze(similar_to=True)
    db.drop(name)
    assert db.query("MATCH (s:IseSense {corpus: $name}) RETURN s", name=name).empty
