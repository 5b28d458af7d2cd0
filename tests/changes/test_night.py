"""A nightly run: meanings follow the documents and keep their numbers, and the run says what changed."""

import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ise_graph as ise
from ise_graph.analysis.changes import changes, tally
from ise_graph.options.questions import Finding
from ise_graph.runtime.errors import InputError, NotFoundError, ResourceError
from ise_graph.store.changes import applying
from ise_graph.store.connection import Transaction
from ise_graph.study import Study
from tests.cli.conftest import command  # noqa: F401
from tests.meanings.conftest import recognized, themes, write

FLYING = "wing pilot turn altitude rudder glide cockpit runway stall aileron".split()  # noqa: SIM905
QUICK = {"samples": 20_000, "workers": 1}


def planted(count=30):
    random = np.random.default_rng(0)
    texts = [" ".join([*random.choice(FLYING, 7), "bank", *random.choice(FLYING, 7)]) for _ in range(count)]
    return write(count, prefix="p").assign(text=texts, theme="flying")


@pytest.fixture
def source(tmp_path):
    """``source(frames)`` makes the file hold the first day's documents and those."""

    def rewrite(*frames):
        pd.concat([write(), *frames]).to_csv(tmp_path / "source.csv", index=False)
        return tmp_path / "source.csv"

    return rewrite


@pytest.fixture
def graph(db, name, source):
    reading = {"text": "text", "label": "label", "id": "id", "language": "en"}
    return ise.run(source(), name=name, db=db, encoder="corpus", vector_size=8, **reading, **QUICK)


def numbers(graph):
    lines = graph.concordance("bank")
    return {theme: set(own) for theme, own in lines.groupby("theme")["meaning"]}


def test_nights_say_what_changed_and_numbers_are_for_life(graph, source, command):  # noqa: F811
    def night():
        return command("update", graph.name, "--samples", 20_000, "--json")

    assert "no earlier run" in graph.changes().attrs["notes"][0]
    graph.rename_meaning("bank", 2, "lender")
    assert (night()["trained"], themes(graph)) == (False, {"river": 1, "money": 2})

    source(more := write(30, 1, "more"))
    assert (night()["added"], len(graph.changes())) == (30, 0)

    source(more, planted())
    said, table = night()["changes"], graph.changes()
    assert table.columns.tolist() == ["word", "meaning", "name", "kind", "before", "after", "q", "example"]
    assert table.loc[0, ["word", "meaning", "kind", "before", "after"]].tolist() == [
        "bank",
        3,
        "new meaning",
        0,
        1,
    ]
    assert table["example"][0] in set(planted()["text"])
    assert set(table["word"][table["kind"] == "new word"]) == set(FLYING)
    assert "lender" in set(table["name"][table["kind"] == "shrank"])
    assert said == command("changes", graph.name, "--json")
    assert "new meaning" in command("changes", graph.name)
    asked = graph.query("MATCH (x:IseChange {corpus: $corpus, run: 3}) RETURN x.word AS word ORDER BY x.rank")
    assert asked["word"].tolist() == table["word"].tolist()
    assert night()["changes"] == []  # an alert is raised once
    assert set(graph.search("bank rudder", topn=99)["document"]) == set(planted()["id"])

    expected = {"river": {1}, "money": {2}, "flying": {3}}
    assert numbers(graph) == expected
    assert graph.changes(since=1)["kind"][0] == "new meaning"
    assert graph.changes(run=2).empty
    with pytest.raises(NotFoundError, match="no run 9"):
        graph.changes(since=9)
    with pytest.raises(InputError, match="before run 3"):
        graph.changes(since=3)

    graph.store_meanings(replace=True, encoder="corpus", seed=5)
    assert (graph.rollback(), len(graph.changes()), numbers(graph)) == (2, 0, expected)
    assert graph.meanings("bank")["name"][1] == "lender"

    graph.merge_meanings("bank", [1, 3])
    graph.store_meanings("bank", replace=True, encoder="corpus")
    assert numbers(graph) == expected | {"flying": {1}}

    graph.remove(planted()["id"])
    left = graph.changes(run=3)
    assert not set(left["word"]) & set(FLYING)
    assert not any(word in str(left[["name", "example"]].to_numpy().tolist()) for word in FLYING)
    graph.add(recognized(planted().replace({"text": {word: f"{word}s" for word in FLYING}}, regex=True)))
    assert numbers(graph)["flying"] == {4}  # 3 is never used again
    assert graph.check().empty


def traces(graph, words):
    """The labels of the nodes that spell one of these words in any property."""
    nodes = graph.query("MATCH (n {corpus: $corpus}) RETURN labels(n)[0] AS label, properties(n) AS own")
    return {label for label, own in nodes.to_numpy() if any(word in str(own).lower() for word in words)}


@pytest.mark.parametrize("step", [None, "runs/write_chunks", "runs/withdraw"])
@pytest.mark.slow
def test_removed_words_are_in_no_node_whichever_writer_finishes_the_removal(
    graph, source, cut, monkeypatch, step
):
    words, flying = ["aileron", "cockpit", "aviators"], planted().assign(label="aviators")
    source(flying)
    monkeypatch.setattr("ise_graph.store.chunks._CHUNK_BYTES", 4_000)
    graph.update(**QUICK)
    graph.embed(**QUICK)
    before = graph.embedding()
    cut(statement="runs/create")
    with pytest.raises(KeyboardInterrupt):  # which leaves a third snapshot
        graph.embed(**QUICK)
    assert traces(graph, words) >= {"IseChunk", "IseChange"}

    if step:
        monkeypatch.setattr("ise_graph.store.changes.applying._apply", cut_at(cut, step))
        with pytest.raises(KeyboardInterrupt):
            graph.remove(flying["id"])
        graph.store_meanings()
    else:
        graph.remove(flying["id"])
    assert traces(graph, words) == set()
    assert set(graph.embedding().vocabulary.words) == set(before.vocabulary.words) - set(FLYING)
    assert graph.check().empty

    graph.add(recognized(flying))
    assert graph.embedding().vocabulary == before.vocabulary
    assert (graph.embedding().vectors == before.vectors).all()
    graph.remove(flying["id"])
    assert graph.rollback() == 2
    assert traces(graph, words) == set()
    assert graph.check().empty


def test_a_cut_forgetting_is_undone_by_the_next_job(graph, cut):
    before = graph.stored_meanings()
    cut(statement="runs/withdraw")  # once the nodes are gone
    with pytest.raises(KeyboardInterrupt):
        graph.forget_meanings()
    graph.update(**QUICK)
    assert graph.stored_meanings().equals(before)
    assert graph.check().empty


def test_removed_words_do_not_stay_in_meanings_that_a_cut_left_behind(graph, cut):
    graph.add(recognized(planted()))
    cut(2, "runs/delete_chunks")  # the first is for a plan
    with pytest.raises(KeyboardInterrupt):
        graph.forget_meanings()
    assert not graph.status()["meanings"]
    graph.remove(planted()["id"])
    assert traces(graph, ["aileron", "cockpit"]) == set()


def cut_at(cut, step):
    """Applies plans, and is cut once, at a step of the first."""
    apply, steps = applying._apply, [step]

    def applied(*arguments):
        if steps:
            cut(statement=steps.pop())
        apply(*arguments)

    return applied


def test_a_change_that_the_server_refuses_leaves_the_meanings_readable(graph, monkeypatch):
    run = Transaction.run

    def too_large(self, name, /, **parameters):
        if name == "changes/rehearse":
            raise ResourceError("A transaction does not fit.")
        return run(self, name, **parameters)

    monkeypatch.setattr(Transaction, "run", too_large)
    with pytest.raises(ResourceError):
        graph.add(recognized(planted()))
    assert themes(graph) == {"river": 1, "money": 2}


@pytest.fixture
def cut_night(graph, source, monkeypatch):
    """Run 2 is published, and its update is cut just before it would report."""
    source(planted())
    with monkeypatch.context() as patch:
        patch.setattr("ise_graph.graph.embedding.moved", Mock(side_effect=KeyboardInterrupt))
        with pytest.raises(KeyboardInterrupt):
            graph.update(**QUICK)


def test_a_night_that_is_cut_once_its_run_is_visible_still_raises_its_alert(graph, source, cut, command):  # noqa: F811
    source(planted())
    cut(statement="publish/copy")
    with pytest.raises(KeyboardInterrupt):
        graph.update(**QUICK)
    assert "new meaning" in command("update", graph.name)
    assert (graph.status()["run"], graph.update()["changes"]) == (2, [])


def test_a_night_that_is_cut_after_its_publish_raises_its_alert_once(graph, cut_night, caplog):
    assert [row["word"] for row in graph.update()["changes"]] == graph.changes()["word"].tolist() != []
    with caplog.at_level("INFO", "ise_graph"):
        assert graph.update()["changes"] == []
    assert f"`ise changes {graph.name}` lists them" in caplog.text


@pytest.mark.parametrize("undone", [False, True])
def test_the_next_night_raises_a_cut_one_s_alert_once(graph, source, cut_night, undone):
    if undone:
        graph.rollback()
    source(planted(), write(6, 1, "more"))
    summary = graph.update(**QUICK)
    assert summary["run"] == 3
    assert [row["word"] for row in summary["changes"] if row["kind"] == "new meaning"] == ["bank"]


def test_a_stored_change_never_names_a_meaning_that_took_a_forgotten_number(graph, source):
    source(planted())
    before = pd.DataFrame(graph.update(**QUICK)["changes"])
    assert "bank" in set(before["word"])
    graph.forget_meanings("bank")
    graph.store_meanings("bank")
    assert graph.changes()["word"].tolist() == [word for word in before["word"] if word != "bank"]


@pytest.fixture(scope="module")
def known():
    return Study(recognized(write(300)), Finding(encoder="corpus")).all


@given(st.integers(0, 2**32), st.sampled_from([3, 30, 150]))
def test_a_random_part_of_the_same_text_is_no_change(known, seed, size):
    new = np.random.default_rng(seed).permutation(300) < size
    assert changes(known, ~new, new, tally(known.corpus, ~new)).empty


def test_a_share_that_moved_is_found_and_copies_are_no_evidence(known):
    money = (write(300)["theme"] == "money").to_numpy()
    new = money & (np.arange(300) >= 200)
    table = changes(known, ~new, new, tally(known.corpus, ~new)).query("word == 'bank'").set_index("kind")
    assert table.loc["grew", ["meaning", "before", "after"]].tolist() == [2, money[~new].mean(), 1]
    assert table["meaning"]["shrank"] == 1
    frame = pd.concat([write(), planted().assign(text=planted()["text"][0])])
    copied, new = Study(recognized(frame), Finding(encoder="corpus")).all, np.arange(120) >= 90
    assert changes(copied, ~new, new, tally(copied.corpus, ~new)).empty


def test_embed_gives_meanings_to_a_text_that_was_edited_in_cypher(graph):
    graph.write("MATCH (d:Document {corpus: $corpus, id: 'd1'}) SET d.text = 'Well. ' + d.text")
    assert not graph.embed(if_changed=True)["trained"]
    assert not any("meanings" in problem for problem in graph.check()["problem"])
    assert (
        graph.query("meaning_documents", word="bank", meaning=1, topn=99).set_index("id")["start"]["d1"] > 40
    )


@pytest.mark.slow
def test_a_night_that_is_cut_after_every_few_writes_leaves_a_whole_run_and_is_finished(graph, source, cut):
    source(planted())
    for writes in count(6):
        cut(writes)
        try:
            graph.update(**QUICK)
            break
        except KeyboardInterrupt:
            assert graph.changes().empty == (graph.status()["run"] == 1)
            assert len(graph.most_similar("bank", "anglers")) == len(graph.search("bank")) == 10
    cut(0)
    assert (graph.status()["run"], graph.changes()["kind"][0]) == (2, "new meaning")
    assert numbers(graph) == {"river": {1}, "money": {2}, "flying": {3}}
    assert len(graph.meaning_embedding().table.query("word == 'bank'")) == 3
    assert graph.check().empty


@pytest.mark.parametrize("step", ["changes/update_nodes", "runs/write_chunks", "meanings/write_uses"])
@pytest.mark.slow
def test_questions_during_a_sync_are_answered_from_a_whole_state(graph, source, monkeypatch, step):
    source(write(9, 1, "more"))
    run, reached, asked = Transaction.run, threading.Event(), threading.Event()

    def held(self, name, /, **parameters):
        if name == step:
            reached.set()
            asked.wait(60)
        return run(self, name, **parameters)

    monkeypatch.setattr(Transaction, "run", held)
    with ThreadPoolExecutor(4) as pool:
        syncing = pool.submit(graph.sync)
        assert reached.wait(60)
        answers = [
            pool.submit(lambda: graph.meanings("bank")["count"].sum() in (135, 148)),
            pool.submit(lambda: len(graph.concordance("bank")) in (135, 148)),
            pool.submit(lambda: len(graph.most_similar("bank", meaning=1, encoder="corpus")) == 10),
        ]
        assert len(graph.most_similar("bank", meaning=2)) == len(graph.search("bank loan")) == 10
        asked.set()
        assert all(answer.result() for answer in answers)
        assert syncing.result()["added"] == 9


def test_a_common_sense_that_moved_leads_the_rare_ones_that_moved_further_by_chance():
    texts = [" ".join([f"w{n}"] * (5 + n)) for n in range(300)]
    network = ise.build_network(ise.recognize(ise.read(texts, label=["a"] * 300, stop_words="none")))
    names, random = network.vocabulary, np.random.default_rng(0)
    vectors, *others = (
        random.normal(size=(len(rows), 50)) for rows in (names, names.words, names.identities)
    )
    noise = random.normal(size=vectors.shape) / np.sqrt(names.sense_counts)[:, None]
    noise[names.sense_row("w200", "a")] *= 3
    before, after = (
        ise.Embedding(names, own, *others, network.settings) for own in (vectors, vectors + noise)
    )
    table = ise.moved(before, after, topn=300)
    assert table["word"][0] == "w200"
    assert table["movement"][0] < table["movement"].max()
