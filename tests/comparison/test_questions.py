from functools import partial

import numpy as np
import pandas as pd
import pytest

import ise_graph as ise
from ise_graph.corpus.corpus import Corpus, Document
from ise_graph.runtime.errors import InputError
from tests.meanings import texts as banks
from tests.themes import write

contexts = partial(ise.compare, meanings=False)
meanings = partial(ise.compare, encoder="corpus")


def labeled_of(rows):
    documents = [Document(str(n), text, (label,), metadata) for n, (text, label, metadata) in enumerate(rows)]
    return ise.recognize(Corpus.from_documents(documents, ise.Tokenizer()))


@pytest.fixture(scope="module")
def drifting():
    """Early documents put "bank" by rivers and late ones by money. Group b is mostly late."""
    random, rows = np.random.default_rng(0), []
    for number in range(160):
        late = number / 160
        text = write(random, [0.25] * 4, 12, "money" if random.random() < late else "river")
        metadata = {"year": 1900 + number, "era": f"era {number // 20}", "third": "xyz"[number * 3 // 160]}
        rows.append((text, "ab"[int(random.random() < 0.05 + 0.9 * late)], metadata))
    return labeled_of(rows)


@pytest.mark.parametrize("control", ["year", "era", ["era", "year:linear"]])
def test_a_control_removes_the_difference_that_it_causes(drifting, control):
    assert contexts(drifting, "a", "b", word="bank").p[0] < 0.001
    table = contexts(drifting, "a", "b", word="bank", control=control)
    assert table.p[0] > 0.05
    assert "controlled for" in table.attrs["method"]


def test_a_control_keeps_a_real_difference_and_the_rate_of_false_ones(generate):
    rows = [
        (d.text, d.label, {"day": n % 17, "author": f"{d.label}{n % 15}"})
        for n, d in enumerate(generate().corpus.documents)
    ]
    labeled, design = labeled_of(rows), {"control": "day", "cluster": "author"}
    assert contexts(labeled, "a", "b", word="bank", **design).p[0] < 0.001
    table = contexts(labeled, "a", "b", **design).set_index("word")
    assert 1 / (table.permutations["bank"] + 1) <= table.p["bank"] <= 0.001
    # The words of rivers and money differ too, as "bank" is their neighbor in one group only.
    assert (table.p[~table.index.str.match("bank|river|money")] <= 0.05).mean() < 0.1


@pytest.mark.parametrize("control", ["label", "year", "author"])
def test_a_control_that_tells_the_groups_apart_is_refused(generate, control):
    with pytest.raises(InputError, match="leaves nothing to compare"):
        contexts(generate(12, 12, authors=4), "a", "b", control=control)


def test_several_groups_are_tested_at_once(drifting):
    table = contexts(drifting, by="third", words=["bank", "plain1"])
    assert table.word.tolist() == ["bank", "plain1"]
    assert table.p[0] < 0.001 < 0.01 < table.p[1]
    assert table.farthest[0] in "xz"
    assert table.equals(contexts(drifting, "x", "y", "z", by="third", words=["bank", "plain1"]))


def test_the_gap_between_two_groups_is_followed_over_time():
    random, rows = np.random.default_rng(0), []
    for number in range(90):
        label, year = "ab"[number % 2], 1900 + number // 3
        theme = "money" if label == "b" and year >= 1920 else "river"
        rows.append((write(random, [0.25] * 4, 12, theme), label, {"year": year}))
    table = contexts(labeled_of(rows), "a", "b", word="bank", over="year", step=10)
    assert table.period.tolist() == ["1900", "1910", "1920"]
    assert (table.q <= 0.01).tolist() == [False, False, True]


def test_named_words_are_all_tested_and_none_is_dropped_silently(drifting):
    words = ["bank", ["plain1", "plain2"], "river1", "absent"]
    table = contexts(drifting, "a", "b", words=words, exclude="River1", where="year>=1910")
    assert table.word.tolist() == ["bank", "plain1, plain2"]
    assert table.q[0] == pytest.approx(2 * table.p[0])
    assert "'absent' does not occur" in " ".join(table.attrs["notes"])
    tokens = " ".join(d.text for d in drifting.corpus.documents[10:]).split()
    assert table.mentions_a[1] + table.mentions_b[1] == tokens.count("plain1") + tokens.count("plain2")


def test_a_context_that_every_document_has_but_one_side_favors_is_shown_with_its_counts():
    random, rows = np.random.default_rng(0), []
    for label, social in [("a", 18), ("b", 2)] * 20:
        fill = [" ".join(f"w{n}" for n in row) for row in random.integers(200, size=(40, 6))]
        sentences = (f"So {fill[n]} {'social ' * (n < social)}security {fill[20 + n]}." for n in range(20))
        rows.append((" ".join(sentences), label, {}))
    labeled = labeled_of(rows)
    row = contexts(labeled, "a", "b", word="security").iloc[0]
    assert row.context_counts_a[0] == {"context": "social", "mentions_a": 360, "mentions_b": 40}
    assert all(quote["text"].startswith("So ") and quote["text"].endswith(".") for quote in row.quotes_a)
    phrase = contexts(labeled, "a", "b", word="Social Security").iloc[0]
    assert (phrase.mentions_a, phrase.mentions_b) == (360, 40)


def test_boilerplate_does_not_lead(generate):
    footer = " sport1 music2 plain7 sport3 music4 plain8 sport5"
    rows = [(d.text + footer * 3 * (d.label == "a"), d.label, {}) for d in generate(40, 40).corpus.documents]
    table = contexts(labeled_of(rows), "a", "b", min_count=5)
    assert table.word[0] == "bank"
    assert table.set_index("word").repeated["plain7"] > 0.7
    assert table.set_index("word").kind["plain7"] == "formula"


def test_a_short_formula_counts_as_repeated_and_a_compound_does_not(generate):
    rows = [
        (d.text + (" read user guide" if d.label == "a" else " read"), d.label, {})
        for d in generate(40, 40).corpus.documents
    ]
    rows = [("social security " + text, label, more) for text, label, more in rows]
    repeated = contexts(labeled_of(rows), "a", "b", words=["read", "social"]).set_index("word").repeated
    assert repeated["read"] == pytest.approx(39 / 40)
    assert repeated["social"] < 0.3


def test_a_quotation_is_prose_where_some_is(generate):
    texts = ["bank_of(x) = {bank} river water", "We sat by the bank and watched the river all day."]
    rows = [(f"{text} plain{n}", "a", {}) for n, text in enumerate([texts[0], texts[0], texts[1]])]
    rows += [(f"The bank lent money to plain{n}.", "b", {}) for n in range(5)]
    quotes = contexts(labeled_of(rows), "a", "b", word="bank").quotes_a[0]
    assert quotes[0]["text"].startswith(texts[1])


def test_a_meaning_that_one_side_has_in_a_fifth_of_its_mentions_is_a_finding():
    texts, _ = banks.documents([900, 100])
    labeled = ise.recognize(ise.read(texts, label=["a"] * 500 + ["b"] * 500, language="en"))
    (row,) = meanings(labeled, "a", "b", word="bank", threshold=0.2).itertuples()
    assert [*row.shares_a, *row.shares_b] == pytest.approx([1, 0, 0.8, 0.2], abs=0.01)
    assert row.changed
    assert row.kind == "meaning"


def test_meanings_are_compared_and_traced_by_their_shares(generate):
    labeled = generate(30, 30)
    table = meanings(labeled, "a", "b", words=["bank", "plain1"])
    assert table.word.tolist() == ["bank", "plain1"]
    assert table.changed.tolist() == [True, False]
    shares = ise.meaning_shares(ise.meanings(labeled, "bank", encoder="corpus"))
    assert table.shares_a[0] == pytest.approx(shares.share[shares.group == "a"].tolist())
    assert np.dot(table.shares_a[0], table.shares_b[0]) < 0.2
    trace = ise.trace(labeled, "bank", by="year", step=30, meanings=True, encoder="corpus")
    assert trace.shares.iloc[0] != trace.shares.iloc[-1]
    assert trace.changed.iloc[-1]


@pytest.mark.parametrize(
    "wrong",
    [
        {"words": 5},
        {"control": 5},
        {"where": 5},
        {"meanings": "bank"},
        {"encoder": "corpus", "meanings": False},
        {"over": "year"},
    ],
)
def test_a_wrong_argument_says_what_to_pass(drifting, wrong):
    with pytest.raises(InputError):
        ise.compare(drifting, "a", "b", **wrong)
    with pytest.raises(InputError, match="recognize"):
        contexts(drifting.corpus, "a", "b")


def test_tables_for_a_paper_keep_text_as_text(tmp_path):
    table = pd.DataFrame(
        {"word": [r"[a|b] & 5% \x <i>"], "p": [5e-5], "meanings": [["m_1", "=2"]], "shares": [[0.25, 0.75]]}
    )
    table.attrs["per_meaning"] = ["meanings", "shares"]
    for suffix in ("csv", "md", "tex"):
        ise.write_table(table, tmp_path / f"t.{suffix}")
    assert pd.read_csv(tmp_path / "t.csv")[["meanings", "shares"]].values.tolist() == [
        ["m_1", 0.25],
        ["'=2", 0.75],
    ]
    assert r"| \[a\|b\] &amp; 5% \\x &lt;i&gt; | 5.0e-5 | m_1 | 0.250 |" in (tmp_path / "t.md").read_text()
    latex = (tmp_path / "t.tex").read_text()
    assert r"{[}a\textbar{}b{]} \& 5\% \textbackslash{}x" in latex
    assert r"$5.0 \times 10^{-5}$ & m\_1" in latex


@pytest.mark.slow
def test_the_graph_gives_what_memory_gives(released_graph):
    labeled = ise.recognize(released_graph.labeled().corpus)
    options = {"words": ["light"], "control": "year", "encoder": "corpus"}
    assert released_graph.compare("lamps", "bags", **options).equals(
        ise.compare(labeled, "lamps", "bags", **options)
    )


def test_a_stop_word_is_compared_by_name_and_quoted_where_it_stands(generate):
    rows = generate(20, 20).corpus.documents
    documents = [Document(d.id, d.text.replace(" Bank ", ". We "), d.labels) for d in rows]
    documents.append(Document("bare", "We", ("a",)))
    labeled = ise.recognize(Corpus.from_documents(documents, ise.Tokenizer(stop_words={"we"})))
    row = contexts(labeled, "a", "b", word="we").iloc[0]
    assert row.mentions_a + row.mentions_b == sum(d.text.count(" Bank ") for d in rows)
    assert row.p < 0.001
    assert all("We" in quote["text"] for quote in row.quotes_a + row.quotes_b)


def test_authors_are_the_default_clusters_of_a_trace_and_of_the_method(generate):
    labeled = generate(24, 24, authors=6)
    table = ise.trace(labeled, "bank", meanings=False)
    assert table.equals(ise.trace(labeled, "bank", meanings=False, cluster="author"))
    assert "permuting 'author' clusters" in table.attrs["method"]
    assert "permuting documents" in ise.trace(labeled, "bank", meanings=False, cluster="none").attrs["method"]


def test_a_quotation_has_a_mark_for_dropped_text(generate):
    rows = generate(10, 10).corpus.documents
    documents = [Document(d.id, d.text.replace("Bank", "Bank <secret>"), d.labels) for d in rows]
    labeled = ise.recognize(Corpus.from_documents(documents, ise.Tokenizer(drop=["<secret>"])))
    quotes = [quote["text"] for quote in contexts(labeled, "a", "b", word="bank").quotes_a[0]]
    assert quotes
    assert all("Bank […]" in text and "secret" not in text for text in quotes)
