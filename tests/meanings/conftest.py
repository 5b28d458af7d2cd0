"""A small corpus in which "bank" has two meanings, which the labels follow only in part."""

import numpy as np
import pandas as pd
import pytest

import ise_graph as ise

THEMES = {
    "river": "river water fish boat shore mud reeds stream heron flood".split(),  # noqa: SIM905
    "money": "money loan credit account cash deposit teller mortgage debt savings".split(),  # noqa: SIM905
}


def sentence(random, theme, word):
    words = random.choice(THEMES[theme], 14).tolist()
    words[7] = word
    return "The " + " ".join(words) + "."


def write(count=90, seed=0, prefix="d"):
    """Anglers mean the river four times in five, and clerks money. The clef is two units in UTF-16."""
    random, rows = np.random.default_rng(seed), []
    for row in range(count):
        label = ("anglers", "clerks")[row % 3 == 0]
        theme = list(THEMES)[(label == "clerks") != (row % 5 == 4)]
        text = "𝄞 " + " ".join(sentence(random, theme, "Bank") for _ in range(1 + row % 2))
        rows.append((f"{prefix}{row}", text, label, theme, 1990 + row % 20))
    return pd.DataFrame(rows, columns=["id", "text", "label", "theme", "year"])


def recognized(frame, *kind, **options):
    return ise.recognize(
        ise.read(frame, text="text", label="label", id="id", language="en"), *kind, **options
    )


@pytest.fixture(scope="session")
def labeled():
    return recognized(write())


@pytest.fixture
def graph(db, name, labeled):
    """With the meanings of "bank" stored."""
    graph = db.load(name, labeled)
    graph.store_meanings("bank", encoder="corpus")
    return graph


def embed(graph, seed=1):
    graph.publish(ise.train(graph.export(), vector_size=16, samples=100_000, seed=seed, workers=1))


def themes(graph):
    """The number of each theme's meaning, which must hold all its mentions and no others."""
    pairs = set(graph.concordance("bank")[["theme", "meaning"]].itertuples(index=False, name=None))
    assert len(pairs) == 2
    return dict(pairs)
