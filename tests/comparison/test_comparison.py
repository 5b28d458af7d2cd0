from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import ise_graph as ise
from ise_graph.corpus.corpus import LabeledCorpus
from ise_graph.runtime.errors import InputError, NotFoundError


def compare(labeled, a="a", b="b", **options):
    return ise.compare(labeled, a, b, meanings=False, **options)


def trace(labeled, **options):
    return ise.trace(labeled, "bank", meanings=False, **options)


@pytest.fixture(scope="module")
def labeled(generate):
    return generate()


def test_the_word_that_differs_comes_first_with_its_evidence(labeled):
    table = compare(labeled)
    top, texts = table.iloc[0], {document.id: document.text for document in labeled.corpus.documents}
    assert top.word == "bank"
    assert 0 < top.low < top.effect < top.high
    assert table.score.is_monotonic_decreasing
    assert (table.q >= table.p).all()
    assert top.q <= 0.01
    for side, theme in {"a": "river", "b": "money"}.items():
        own = [text for id, text in texts.items() if id.startswith(side)]
        assert top[f"mentions_{side}"] == sum(text.count("Bank") for text in own)
        assert top[f"documents_{side}"] == sum("Bank" in text for text in own)
        assert [word[:5] for word in top[f"contexts_{side}"]] == [theme] * 6
        (quote,) = top[f"quotes_{side}"]
        assert quote["document"].startswith(side)
        assert quote["text"][quote["start"] : quote["end"]] == "Bank"
        assert quote["text"].strip("…") in texts[quote["document"]]


def test_one_word_has_the_effect_that_the_ranking_gives_it(labeled):
    one = compare(labeled, word="BANK").iloc[0]
    assert (one.effect, one.p) == tuple(compare(labeled, seed=2).loc[0, ["effect", "p"]])
    assert one.p < 1e-6
    assert len({quote["document"] for quote in one.quotes_a}) == 5
    mirrored = compare(labeled, "b", "a", word="bank").iloc[0]
    assert (mirrored.effect, mirrored.log2_ratio) == pytest.approx((one.effect, -one.log2_ratio), rel=1e-4)
    with pytest.raises(NotFoundError, match="Did you mean 'bank'"):
        compare(labeled, word="banks")


def test_the_placebo_loses_the_real_difference(labeled):
    tables = [compare(labeled, placebo=True, seed=seed) for seed in range(3)]
    assert all(table.set_index("word").q["bank"] > 0.05 for table in tables)
    assert (pd.concat(tables).p <= 0.05).mean() < 0.1
    assert "Placebo" in tables[0].attrs["notes"][0]


@pytest.mark.parametrize(
    "design",
    [{"a": 60, "b": 60}, {"a": 285, "b": 15}, {"a": 15, "b": 150, "sentences": (100, 6)}],
    ids=["balanced", "95 to 5", "long against short"],
)
def test_one_word_in_twenty_is_flagged_when_the_groups_are_alike(generate, design):
    # The words of one corpus move together, so it is the number of corpora that makes these means precise.
    tables = [compare(generate(**design, seed=seed, bank=False), min_count=5) for seed in range(18)]
    table = pd.concat(tables)
    assert len(table) > 1500
    assert 0.025 <= (table.p <= 0.05).mean() <= 0.08
    assert 0.42 <= table.p.mean() <= 0.58
    assert sum((part.q <= 0.05).any() for part in tables) <= 1
    assert ((table.low <= 0) & (table.high >= 0)).mean() >= 0.95
    assert abs(table.effect.mean()) < 0.25 * table.effect.std()


def test_a_change_in_frequency_alone_is_not_flagged(generate):
    labeled, random = generate(150, 150, bank=False), np.random.default_rng(0)
    corpus, thinned = labeled.corpus, [f"plain{number}" for number in range(30)]
    gone = np.isin(corpus.tokens, [corpus.words.index(word) for word in thinned])
    gone &= (labeled.token_identities == 1) & (random.random(len(gone)) < 0.75)
    offsets = np.append(0, np.cumsum(~gone))[corpus.offsets]
    table = compare(ise.recognize(replace(corpus, tokens=corpus.tokens[~gone], offsets=offsets)))
    table = table[table.word.isin(thinned)]
    assert len(table) >= 28
    assert table.log2_ratio.mean() == pytest.approx(2, abs=0.3)
    assert table.q.min() > 0.05
    assert (table.p <= 0.05).sum() <= 4


def test_different_subjects_flag_every_word_unless_the_shift_is_removed(generate):
    labeled = generate(100, 100, lean=3)
    kept, removed = compare(labeled, remove_shift=False), compare(labeled)
    assert (kept[kept.word.str.startswith("plain")].q <= 0.05).mean() > 0.9
    assert (removed[removed.word.str.startswith("plain")].q <= 0.05).mean() < 0.1
    assert removed.word[0] == "bank"


def test_clusters_undo_the_false_discoveries_of_prolific_authors(generate):
    corpora = [generate(120, 120, seed=seed, bank=False, authors=8) for seed in range(4)]
    naive, clustered = (
        pd.concat([compare(labeled, cluster=cluster, remove_shift=False) for labeled in corpora])
        for cluster in ("none", None)
    )
    assert (naive.p <= 0.05).mean() > 0.2
    assert (clustered.p <= 0.05).mean() < 0.1


def test_tags_that_share_documents_are_tested_within_them(generate):
    tables = []
    for seed in range(5):
        corpus = generate(seed=seed, bank=False).corpus
        sentences = np.random.default_rng(seed).random(len(corpus.tokens) // 10) < 0.3
        tables.append(
            compare(LabeledCorpus(corpus, "tags", ["a", "b"], sentences.repeat(10).astype(np.int32)))
        )
    assert 0.02 <= (pd.concat(tables).p <= 0.05).mean() <= 0.08
    assert "by construction" in tables[0].attrs["notes"][0]


def test_topics_get_effects_and_no_p_values(labeled):
    table = compare(replace(labeled, kind="topic"))
    assert table.word[0] == "bank"
    assert table[["p", "q", "low", "high"]].isna().all().all()
    assert compare(replace(labeled, kind="topic"), by="label", word="bank").p[0] < 0.001


def test_groups_that_share_no_common_word_get_a_way_out(labeled):
    with pytest.raises(InputError, match=r"Lower .*min.count"):
        compare(labeled, min_count=10_000)


def test_a_trace_pools_thin_early_groups_and_names_thin_rows(labeled):
    table = trace(labeled, by="year", step=2)
    pooled = table.iloc[: table["effect"].first_valid_index()]
    assert set(table["against"].dropna()) == {f"1900..{pooled['group'].iloc[-1]}"}
    assert pooled["mentions"].iloc[:-1].sum() < 100 <= pooled["mentions"].sum()
    assert any("fewer than 6 documents" in note for note in table.attrs["notes"])


def test_a_trace_passes_over_a_baseline_too_thin_to_test(labeled):
    holders = [row for row, document in enumerate(labeled.corpus.documents) if "Bank" in document.text]
    waves = dict(zip(holders, "aabbbbcccc", strict=False))
    documents = [
        replace(d, metadata={"wave": waves.get(row), "blank": None})
        for row, d in enumerate(labeled.corpus.documents)
    ]
    labeled = ise.recognize(replace(labeled.corpus, documents=documents))
    assert trace(labeled, by="wave")["against"].dropna().tolist() == ["b"]
    with pytest.raises(InputError, match="nothing to test"):
        trace(labeled, by="blank")


def test_a_trace_leaves_the_band_when_the_meaning_changes(labeled):
    decades = {"by": "year", "step": 10}
    first = trace(labeled, **decades).set_index("group")
    assert first.index.tolist() == ["1900", "1910", "1920", "1930", "1940", "1950"]
    assert (first.q <= 0.01).tolist() == [False, False, False, True, True, True]
    assert ((first.effect > first.null_high) == (first.p <= 0.05)).all()
    rolling = trace(labeled, **decades, against="previous").set_index("group")
    assert rolling.index[rolling.q <= 0.01].tolist() == ["1930"]
    assert rolling.against["1930"] == "1920"
    late = trace(labeled, **decades, against="1940..").set_index("group")
    assert (late.q <= 0.01).tolist() == [True, True, True, False, False, False]
