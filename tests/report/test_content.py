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
from ise_graph.report import content, entries, page
from ise_graph.report.divisions import divide
from ise_graph.report.quotes import Quote, best_quotes, quote_at
from ise_graph.runtime.errors import InputError
from ise_graph.text.corpus import Corpus, Document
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


def test_memory_gives_the_same_report_as_the_graph(written, report, graph, labeled, embedding):
    in_memory = written(
        labeled, embedding=embedding, name=graph.name, words="bank", compare=GROUPS, about=MARKUP
    )
    assert in_memory == unpacked(report.read_bytes())
    assert len(in_memory["comparisons"]) == 3
    assert all(sense[-1] for entry in in_memory["entries"] for sense in entry["senses"])


def test_stored_meanings_are_shown_with_their_names(written, db, name, labeled, embedding):
    graph = db.load(name, labeled)
    graph.publish(embedding)
    graph.store_meanings(["bank", "payload"], encoder="corpus")
    graph.rename_meaning("bank", 2, "<b>mine")
    answers = {answer["word"]: answer for answer in written(graph)["meanings"]["words"]}
    assert answers["bank"]["meanings"][1]["name"] == "<b>mine"
    assert {word for word, answer in answers.items() if answer["stored"]} == {"bank", "payload"}


@pytest.mark.slow
def test_a_pretrained_encoder_opens_on_the_word_with_several_meanings(written):
    shop = ise.recognize(ise.read(ARTEFACTS / "shop.csv", text="body", label="product", id="id"))
    data = written(shop, encoder=None)
    first = data["meanings"]["words"][0]
    assert data["featured"] == first["word"] == "light"
    assert first["contrast"]
    assert first["encoder"] != "corpus"


def test_shuffled_groups_get_no_striking_difference(written, labeled, embedding):
    documents = labeled.corpus.documents
    order = np.random.default_rng(0).permutation(len(documents))
    dealt = [
        replace(d, labels=documents[other].labels, metadata={})
        for d, other in zip(documents, order, strict=True)
    ]
    shuffled = ise.recognize(replace(labeled.corpus, documents=dealt))
    answers = written(shuffled, embedding=embedding, words="bank")["meanings"]["words"]
    assert max(len(answer["meanings"]) for answer in answers) > 1
    assert not any(answer["contrast"] for answer in answers)


def test_without_quotes_no_passage_or_document_id_is_in_the_file(written, labeled, embedding):
    data = written(labeled, embedding=embedding, quotes=False, compare=GROUPS, by=None, words="bank")
    assert data["meanings"]["words"]
    assert data["sentences"] == []
    assert not re.search("Bank|<u>|<script", json.dumps(data))


def test_a_report_too_large_drops_rare_words_and_says_so(labeled, embedding, monkeypatch):
    monkeypatch.setattr("ise_graph.report.layout._FEWEST_POINTS", 0)
    monkeypatch.setattr("ise_graph.report.layout._PAPER_SENSES", 2)
    sources = content.Sources(
        "c", labeled, ise.build_network(labeled), embedding, None, divide(labeled, None, None, None), []
    )
    whole = content.gather(sources)
    monkeypatch.setattr(page, "MOST_BYTES", len(page.render(whole)) - 2000)
    html = page.render(whole)
    kept = [entry["word"] for entry in unpacked(html)["entries"]]
    assert len(html) <= page.MOST_BYTES
    assert {point[0] for point in whole["points"]} <= set(kept)
    assert f"knows {len(kept)} of {len(embedding.vocabulary.words)} words" in " ".join(
        unpacked(html)["omissions"]
    )

    monkeypatch.setattr(entries, "MOST_SENSES", 20)
    assert (
        17
        < sum(len(sense) > 2 for entry in content.gather(sources)["entries"] for sense in entry["senses"])
        <= 20
    )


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


def test_prose_is_quoted_before_code_and_formulas():
    texts = [
        "sklearn.gaussian_process.kernels.RBF, sklearn.gaussian_process.kernels.Matern kernel.",
        r"The kernel is then given by \frac{1}{2} x^2 for every sample of the data.",
        "The kernel.",
        "The kernel is evaluated between every pair of training samples.",
    ]
    assert best_quotes((Quote("d", text, 0, 1) for text in texts), 1)[0].sentence == texts[-1]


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
    content = written(ise.recognize(corpus), words=["We"], encoder="corpus", compare=False)
    (answer,) = (answer for answer in content["meanings"]["words"] if answer["word"] == "we")
    assert (content["featured"], answer["mentions"] >= len(documents)) == ("we", True)
