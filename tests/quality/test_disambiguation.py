from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ise_graph as ise
from ise_graph.sense.model import disambiguation
from ise_graph.sense.model.pooling import Pooling

WORDS = st.lists(st.sampled_from(["drive", "carsaa", "disksab", "musicba", "commonaa", "zzz", "the"]))


@pytest.mark.parametrize("model", ["embedding", "paper_embedding"])
@pytest.mark.parametrize("subject", ["cars", "disks"])
def test_the_context_picks_the_sense(request, model, subject):
    table = request.getfixturevalue(model).disambiguate(f"The {subject}aa {subject}ba Drive {subject}ca")
    assert table.set_index("word").loc["drive", "identity"] == subject


def test_an_unknown_word_has_a_row_and_a_stop_word_has_none(embedding):
    table = embedding.disambiguate("the zzz drive")
    assert table["word"].tolist() == ["zzz", "drive"]
    assert table["position"].tolist() == [0, 1]
    assert (table["identity"][0], table["probabilities"][0]) == (None, {})
    assert np.isnan(table["probability"][0])
    assert embedding.disambiguate("").columns.tolist() == table.columns.tolist()


def test_a_word_without_context_is_uncertain(embedding):
    assert 0.4 < embedding.disambiguate("drive")["probabilities"][0]["cars"] < 0.6


@given(words=WORDS, kind=st.sampled_from(["category", "topic", "tags"]))
def test_probabilities_sum_to_one_over_a_words_senses_best_first(embedding, words, kind):
    model = replace(embedding, settings=replace(embedding.settings, kind=kind))
    for row in model.disambiguate(words).dropna(subset="identity").itertuples():
        assert set(row.probabilities) == set(model.senses(row.word)["identity"])
        assert sum(row.probabilities.values()) == pytest.approx(1)
        assert next(iter(row.probabilities.items())) == (row.identity, row.probability)
        assert row.probability == max(row.probabilities.values())


def test_paper_is_equation_8_as_written(paper_embedding, split):
    model, names = paper_embedding, paper_embedding.vocabulary
    for text in split.test_texts[:3]:
        words = text.split()
        contexts = model.context_vectors[[names.word_row(word) for word in words]]
        chosen = []
        for place, word in enumerate(words):
            rows = names.sense_rows(word)
            chosen.append(rows[np.argmax(model.vectors[rows] @ np.delete(contexts, place, 0).mean(axis=0))])
        assert (
            model.disambiguate(text)["identity"].tolist()
            == names.table(np.array(chosen))["identity"].tolist()
        )
        corpus = ise.read([text], tokenizer=model.settings.tokenizer)
        assert Pooling(model, corpus)(corpus)[0] == pytest.approx(
            model.vectors[chosen].mean(axis=0), abs=1e-5
        )


@pytest.mark.parametrize(
    ("preset", "kind"),
    [("paper", "category"), *(("default", kind) for kind in ("category", "topic", "tags"))],
)
@pytest.mark.parametrize("block", [20, 1_000_000])
def test_a_document_is_tagged_alike_alone_and_in_a_corpus(embedding, split, monkeypatch, preset, kind, block):
    model = replace(embedding, settings=replace(embedding.settings, preset=preset, kind=kind))
    texts = ["zzz", *split.test_texts[:3], "the", "drive", "zzz yyy"]
    alone = pd.concat([model.disambiguate(text, probabilities=False) for text in texts if text != "the"])
    monkeypatch.setattr(disambiguation, "_BLOCK", block)
    corpus = ise.read(texts, tokenizer=model.settings.tokenizer)
    together = model.disambiguate(corpus, probabilities=False)
    assert together["document"].iloc[-1] == corpus.documents[-1].id
    assert together["identity"].tolist() == alone["identity"].tolist()
    np.testing.assert_allclose(together["probability"], alone["probability"], atol=1e-5)


def test_tags_follow_the_neighboring_words():
    sentences = [["they", "can", "fish", "today"], ["a", "tin", "fish", "swims"]] * 40
    tags = [["PRON", "AUX", "VERB", "ADV"], ["DET", "ADJ", "NOUN", "VERB"]] * 40
    corpus = ise.read(sentences, tags=tags, stop_words="none")
    model = ise.train(ise.build_network(ise.recognize(corpus, "tags"), window=1), vector_size=16)
    table = model.disambiguate("they can fish today a tin fish swims")
    assert table[table["word"] == "fish"]["identity"].tolist() == ["VERB", "NOUN"]


def test_something_else_than_text_is_refused(embedding):
    with pytest.raises(ise.IseError, match="not a int"):
        embedding.disambiguate(7)
