"""A corpus that is being replaced answers, with its vectors, until the new one has its own."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import ise_graph as ise
from ise_graph.graph import embedding
from ise_graph.runtime.errors import TrainingError

QUICK = {"vector_size": 4, "samples": 2_000, "workers": 1}


@pytest.fixture
def replace(db, graph, labeled, vectors_for):
    graph.publish(vectors_for(graph.export(), 7))
    return lambda **how: ise.run(
        labeled.corpus, name=graph.name, db=db, window=1, replace=True, **QUICK, **how
    )


def seen(db, name):
    """The corpus's window, and its vectors' window and seed, from reads that each follow the name."""
    vectors = db.graph(name).embedding()
    assert len(db.graph(name).most_similar("bank", "finance", topn=2, min_count=1)) == 2
    return vectors.settings.window, vectors.training["seed"]


def test_a_reader_gets_the_old_vectors_and_then_the_new_and_nothing_else(graph, replace, leftovers):
    begun, finished = threading.Event(), threading.Event()

    def read():
        with ise.connect() as own:
            answers = [seen(own, graph.name)]
            begun.set()
            while not finished.wait(0.05):
                answers.append(seen(own, graph.name))
            return [*answers, seen(own, graph.name)]

    with ThreadPoolExecutor(1) as pool:
        reader = pool.submit(read)
        reader.add_done_callback(lambda _: begun.set())
        try:
            begun.wait()
            replace()
        finally:
            finished.set()
    assert list(dict.fromkeys(reader.result())) == [(5, 7), (1, 1)]
    assert leftovers("~" + graph.name) == leftovers("~~" + graph.name) == 0


def test_a_failed_training_keeps_the_old_corpus_and_the_load(db, graph, replace, cut):
    with pytest.raises(TrainingError):
        replace(learning_rate=1e30)
    assert seen(db, graph.name) == (5, 7)
    cut("corpus/create")  # which a second load would run into
    replace()
    assert seen(db, graph.name) == (1, 1)


@pytest.mark.parametrize(("statement", "kept"), [("corpus/create", False), ("publish/vectors", True)])
def test_a_cut_job_leaves_a_checkpoint_only_if_the_next_can_find_it(
    replace, cut, monkeypatch, statement, kept
):
    train, folders = embedding.train, []

    def leaving_a_checkpoint(crew, *, checkpoint, **options):
        folders.append(checkpoint)
        checkpoint.mkdir(parents=True)
        return train(crew, **options)

    monkeypatch.setattr(embedding, "train", leaving_a_checkpoint)
    cut(statement)
    with pytest.raises(KeyboardInterrupt):
        replace()
    assert [folder.exists() for folder in folders] == [kept]


def test_a_replacement_takes_the_name_only_after_the_callers_own_step(db, graph, replace, labeled):
    def embed(new):
        new.embed(**QUICK)
        assert seen(db, graph.name) == (5, 7)

    ise.load(labeled.corpus, name=graph.name, db=db, window=1, replace=True, then=embed)
    assert seen(db, graph.name) == (1, 1)


@pytest.mark.parametrize(
    ("statement", "answer"), [("runs/create", (5, 7)), ("load/rename", (1, 1)), ("drop/nodes", (1, 1))]
)
def test_a_cut_replacement_leaves_one_whole_corpus(db, graph, replace, cut, leftovers, statement, answer):
    cut(statement)
    with pytest.raises(KeyboardInterrupt):
        replace()
    assert seen(db, graph.name) == answer
    assert graph.check().empty
    db.drop(graph.name)
    assert [leftovers(mark + graph.name) for mark in ("", "~", "~~")] == [0, 0, 0]


def test_a_graph_of_the_first_release_is_replaced(db, released_graph, labeled, monkeypatch):
    def after_publishing(*_):
        assert released_graph.status()["documents"] == 150
        assert len(released_graph.most_similar("light", topn=2)) == 2

    monkeypatch.setattr("ise_graph.pipeline.store_all", after_publishing)
    ise.run(labeled.corpus, name=released_graph.name, db=db, replace=True, **QUICK)
    assert [released_graph.status()[key] for key in ("documents", "run")] == [len(labeled), 1]


def test_a_run_exports_only_a_graph_that_could_have_been_edited(db, graph, labeled, replace, cut):
    cut("export/edges")
    with pytest.raises(TrainingError):  # and so not cut
        replace(learning_rate=1e30)
    db.write("MATCH (:IseSense {corpus: $name})-[r:CO_OCCURS]->() SET r.weight = 9", name="~" + graph.name)
    with pytest.raises(KeyboardInterrupt):
        replace()
    edited = replace()
    assert edited.status()["fingerprint"] == edited.export().fingerprint
    assert edited.export() != ise.build_network(labeled, window=1)
