"""What a report holds, read from its data without a browser."""

import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ise_graph as ise
from ise_graph.corpus.corpus import Corpus, Document
from ise_graph.corpus.mentions import mentions_of_token
from ise_graph.corpus.quoting import quote_at
from ise_graph.options.questions import Finding
from ise_graph.report import entries, page, quotes
from ise_graph.report.divisions import divide
from ise_graph.runtime.errors import InputError
from ise_graph.study import Study
from tests.release.stored import ARTEFACTS
from tests.report.pages import GROUPS, MARKUP, unpacked


@pytest.fixture
def written(tmp_path):
    def write(source, **options):
        ise.write_report(
            source, tmp_path / "r.html", replace=True, **{"encoder": "corpus", "compare": False, **options}
        )
        return unpacked((tmp_path / "r.html").read_bytes())

    return write


def entries_of(data):
    return {entry["word"]: entry for entry in data["entries"]}


def test_memory_gives_the_same_report_as_the_graph(written, report, graph, labeled, embedding):
    """A graph may number its words in another order."""
    corpus = labeled.corpus
    backward = replace(corpus, words=corpus.words[::-1], tokens=len(corpus.words) - 1 - corpus.tokens)
    options = {
        "embedding": embedding,
        "name": graph.name,
        "words": "bank",
        "compare": GROUPS,
        "about": MARKUP,
    }
    assert written(replace(labeled, corpus=backward), **options) == unpacked(report.read_bytes())


def test_stored_meanings_are_shown_with_their_names(written, db, name, labeled, embedding):
    graph = db.load(name, labeled)
    graph.publish(embedding)
    graph.store_meanings(["bank"], encoder="corpus")
    graph.rename_meaning("bank", 2, "<b>mine")
    stored = entries_of(written(graph))
    assert stored["bank"]["meanings"][1][:2] == [2, "<b>mine"]
    assert stored["loan"]["meanings"]


def test_every_word_has_the_meanings_and_shares_that_the_library_gives(plain_report, labeled):
    data, table = unpacked(plain_report.read_bytes()), ise.meanings(labeled, encoder="corpus")
    held = [(entry["word"], *own[:3]) for entry in data["entries"] for own in entry.get("meanings", ())]
    assert sorted(held) == sorted(table[["word", "meaning", "name", "count"]].itertuples(index=False))
    several = [entry for entry in data["entries"] if len(entry.get("meanings", ())) > 1]
    assert len(several) > 3
    for entry in several:
        shares = ise.meaning_shares(ise.meanings(labeled, entry["word"], encoder="corpus"))
        for place, total, *cells in entry["shares"][0]:
            own = shares[shares["group"] == data["divisions"][0]["names"][place]]
            assert {total} == set(own["total"])
            assert (
                cells == (own[["count", "low", "high"]] * [1, 100, 100]).round().to_numpy().ravel().tolist()
            )


def test_every_share_has_a_sentence_of_its_own_group_and_meaning(plain_report, labeled):
    data = unpacked(plain_report.read_bytes())
    division = data["divisions"][0]
    for entry in (entry for entry in data["entries"] if entry.get("shares")):
        lines = ise.concordance(labeled, entry["word"], encoder="corpus").dropna(subset="meaning")
        quoted = set()
        for (sentence, start, end), meaning, _, groups, _ in entry["quotes"]:
            document, text = data["sentences"][sentence]
            assert text[start:end].lower() == entry["word"]
            quoted.add((document, division["names"][division["sets"][groups][0]], meaning))
        every = set(lines[["document", "identity", "meaning"]].itertuples(index=False, name=None))
        assert quoted <= every
        assert {line[1:] for line in quoted} == {line[1:] for line in every}


def test_the_findings_are_those_of_compare_distances_and_trace(plain_report, labeled):
    data = unpacked(plain_report.read_bytes())
    together, first, *others = data["comparisons"]
    assert (len(together["groups"]), len(others)) == (3, 2)
    for held, table in [
        (together, ise.compare(labeled, encoder="corpus")),
        (first, ise.compare(labeled, *first["groups"], encoder="corpus")),
        (data["changes"], ise.trace(labeled, by="year", step=5, encoder="corpus")),
    ]:
        said = ["; ".join(f"{side['name']}: {side['says']}" for side in row["sides"]) for row in held["rows"]]
        assert said == table.loc[table["changed"], "summary"].tolist()
        assert len(said) + len(held["others"]) == len(table)
    for row in together["rows"]:
        assert sum(side["mentions"] for side in row["sides"]) == entries_of(data)[row["word"]]["mentions"]
    distances = ise.distances(labeled, encoder="corpus")["distance"].tolist()
    assert [row["distance"] for row in data["distances"]["rows"]] == pytest.approx(distances, abs=1e-4)


def test_many_groups_are_tested_on_the_words_with_several_meanings(written, labeled, embedding, monkeypatch):
    monkeypatch.setattr("ise_graph.report.findings._FEW_GROUPS", 2)
    known = Study(labeled, Finding(encoder="corpus")).all
    merged = known.updated(
        [(own := known.of(mentions_of_token(labeled.corpus, "today"))).merged([*own.names])]
    )
    monkeypatch.setattr(Study, "all", merged)
    tables = written(labeled, embedding=embedding, compare=GROUPS)["comparisons"]
    words = [{row["word"] for row in t["rows"]} | {word for word, *_ in t["others"]} for t in tables]
    assert [table["brief"] for table in tables] == [False, True, True, True]
    assert ["today" in own for own in words] == [True, False, False, False]
    assert all("bank" in own for own in words)


def test_a_range_of_years_is_not_rounded_to_the_periods(written, labeled, embedding):
    pair = ("1950..1972", "1973..2001")
    (first, *_) = written(labeled, embedding=embedding, by="year", compare=pair)["comparisons"]
    table = ise.compare(labeled, *pair, by="year", encoder="corpus")
    effects = {word: effect for word, effect, *_ in first["others"]}
    effects |= {row["word"]: row["effect"] for row in first["rows"]}
    assert effects == pytest.approx(dict(zip(table["word"], table["effect"], strict=True)), abs=1e-3)


@pytest.mark.slow
def test_a_pretrained_encoder_opens_on_the_word_with_several_meanings(written):
    shop = ise.recognize(ise.read(ARTEFACTS / "shop.csv", text="body", label="product", id="id"))
    data = written(shop, encoder=None, compare=True)
    assert data["comparisons"][0]["rows"][0]["word"] == "light"
    assert len(entries_of(data)["light"]["meanings"]) > 1
    assert entries_of(data)["light"]["encoder"] != "corpus"


def test_shuffled_groups_get_no_finding(written, labeled, embedding):
    documents = labeled.corpus.documents
    order = np.random.default_rng(0).permutation(len(documents))
    dealt = [
        replace(d, labels=documents[other].labels, metadata={})
        for d, other in zip(documents, order, strict=True)
    ]
    shuffled = ise.recognize(replace(labeled.corpus, documents=dealt))
    first = written(shuffled, embedding=embedding, compare=True)["comparisons"][0]
    assert (first["rows"], first["tested"] > 20) == ([], True)


def test_without_quotes_no_passage_or_document_id_is_in_the_file(written, labeled, embedding):
    data = written(labeled, embedding=embedding, quotes=False, compare=GROUPS, by=None, words="bank")
    assert entries_of(data)["bank"]["shares"]
    assert data["sentences"] == []
    assert not re.search("😀 Bank|<u>|<script", json.dumps(data, ensure_ascii=False))


def test_with_little_room_each_meaning_is_quoted_before_any_is_twice(
    written, labeled, embedding, monkeypatch
):
    monkeypatch.setattr(quotes, "QUOTED_BYTES", 2_000)
    monkeypatch.setattr(entries, "MOST_SENSES", 5)
    data = written(labeled, embedding=embedding)
    assert 1_500 < sum(len(text.encode()) for _, text in data["sentences"]) <= 2_000
    meanings = [[quote[1] for quote in entry["quotes"]] for entry in data["entries"]]
    assert all(len(own) == len(set(own)) and all(own) for own in meanings)


def test_a_report_too_large_drops_the_rarest_words(written, labeled, embedding, monkeypatch, tmp_path):
    monkeypatch.setattr("ise_graph.report.layout._FEWEST_POINTS", 0)
    monkeypatch.setattr("ise_graph.report.layout._PAPER_SENSES", 2)
    whole = written(labeled, embedding=embedding)
    monkeypatch.setattr(page, "MOST_BYTES", (tmp_path / "r.html").stat().st_size - 2_000)
    data = written(labeled, embedding=embedding)
    assert (tmp_path / "r.html").stat().st_size <= page.MOST_BYTES
    assert {point[0] for point in data["points"]} <= entries_of(data).keys() < entries_of(whole).keys()
    assert "constructor" in entries_of(data)
    assert data["sizes"] == whole["sizes"]


@pytest.mark.parametrize(
    ("values", "first"),
    [
        (range(1790, 2022), "1780–1799"),
        ([2019, 2020, 2021], "2019"),
        (pd.date_range("2024-01-05", periods=300).strftime("%d %B %Y"), "2024-01"),
        (range(1, 200), None),
        (["01/02/2020", "03/04/2021"], None),
    ],
)
def test_a_column_of_dates_or_years_is_found_and_cut_into_periods(values, first):
    documents = [Document(str(row), "red fish", ("a",), {"when": value}) for row, value in enumerate(values)]
    *_, last = divide(ise.recognize(Corpus.from_documents(documents, ise.Tokenizer())), None, None, None)
    assert (last.title(last.names[0]) if last.time else None) == first
    assert len(last.names) <= 14


@given(st.text("ab😀 .>\n", max_size=30), st.text("ab😀 .>\n", max_size=30))
def test_a_quote_marks_its_word(before, after):
    corpus = Corpus.from_documents([Document("d", f"{before} Word {after}")], ise.Tokenizer())
    quote = quote_at(corpus, 0, len(before) + 1, len(before) + 5)
    assert quote.sentence[quote.start : quote.end] == "Word"


def test_prose_is_quoted_before_code_formulas_and_fragments():
    texts = [
        "sklearn.gaussian_process.kernels.RBF, sklearn.gaussian_process.kernels.Matern kernel.",
        r"The kernel is then given by \frac{1}{2} x^2 for every sample of the data.",
        "The kernel.",
        "and so is the kernel of each of the other models that we have fitted.",
        "The kernel is evaluated between every pair of training samples.",
    ]
    labeled = ise.recognize(ise.read(texts, label=["a"] * 5, language="en"))
    mentions, divisions = mentions_of_token(labeled.corpus, "kernel"), divide(labeled, None, None, None)
    for seed in range(5):
        [[(quote, *_)]] = quotes.choose_quotes([mentions], divisions, 0, seed)
        assert quote.sentence == texts[-1]


def test_a_wrong_kind_of_argument_is_told_what_to_pass(written, labeled, embedding):
    for source, options, advice in [
        (labeled.corpus, {}, "ise.recognize"),
        (embedding, {}, "LabeledCorpus or a Graph"),
        (labeled, {"embedding": labeled}, "ise.train"),
        (labeled, {"embedding": embedding, "words": [None]}, "as text"),
        (labeled, {"embedding": embedding, "compare": "ab"}, "two groups"),
    ]:
        with pytest.raises(InputError, match=advice):
            written(source, **options)


def test_a_stop_word_that_is_asked_for_gets_its_meanings(written, labeled):
    documents = [ise.Document(d.id, f"We say: {d.text}", d.labels) for d in labeled.corpus.documents[::4]]
    corpus = ise.Corpus.from_documents(documents, ise.Tokenizer(stop_words={"we"}))
    data = written(ise.recognize(corpus), words=["We", "we say"])
    assert data["asked"] == ["we", "we_say"]
    for word in data["asked"]:
        assert entries_of(data)[word]["mentions"] == len(documents)
        assert entries_of(data)[word]["quotes"]
