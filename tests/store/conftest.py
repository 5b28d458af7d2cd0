import numpy as np
import pytest

import ise_graph as ise
from ise_graph.store.connection import Transaction

TEXTS = {
    "the bank lends money and the bank takes money": "finance",
    "money in a bank earns interest": "finance",
    "the bank raised interest and the bank lends more money money": "finance",
    "we fish from the bank of the river": "nature",
    "the river floods the bank and fish swim in the river": "nature",
    "hapax": None,
}


@pytest.fixture(scope="session")
def labeled():
    return ise.recognize(ise.read(list(TEXTS), label=list(TEXTS.values()), stop_words="none"))


@pytest.fixture
def heavy_from_two(monkeypatch):
    """So that a tiny compact corpus has both stored and unstored edges."""
    monkeypatch.setattr("ise_graph.store.counting.HEAVY", 2)


@pytest.fixture
def graph(db, name, labeled):
    return db.load(name, labeled)


@pytest.fixture(scope="session")
def vectors_for():
    """Makes an embedding without training. Its first coordinate is ``mark`` everywhere."""

    def make(network, mark=1, size=4):
        names, random = network.vocabulary, np.random.default_rng(mark)
        shapes = (len(names), len(names.words), len(names.identities))
        matrices = [random.normal(size=(rows, size)).astype(np.float32) for rows in shapes]
        for matrix in matrices:
            matrix[:, 0] = mark
        training = {"seed": mark, "loss": [2.0, 1.5], "seconds": 0.25, "fingerprint": network.fingerprint}
        return ise.Embedding(names, *matrices, network.settings, training)

    return make


@pytest.fixture
def cut(monkeypatch):
    """``cut(statement)`` makes the next use of a statement raise KeyboardInterrupt, as Ctrl-C would."""
    run, armed = Transaction.run, []

    def interrupted(self, name, /, **parameters):
        if name in armed:
            armed.remove(name)
            raise KeyboardInterrupt
        return run(self, name, **parameters)

    monkeypatch.setattr(Transaction, "run", interrupted)
    return armed.append


@pytest.fixture
def leftovers(db):
    """The number of nodes that are stored for a name, in any way."""

    def count(name):
        return db.query(
            "MATCH (n:IseCorpus|IseSense|IseWord|IseRareWord|IseIdentity|IseDocument|IseRun|IseChunk|IseLock"
            "|IseMeaning|IseMarker|IseOverride) WHERE coalesce(n.corpus, n.name) = $name "
            "RETURN count(n) AS n",
            name=name,
        )["n"][0]

    return count
