"""A generated corpus in which one word differs between two groups."""

import numpy as np
import pytest

import ise_graph as ise
from ise_graph.corpus.corpus import Corpus, Document

THEMES = ["river", "money", "sport", "music"]


def write(random, mix, sentences, bank=None):
    """Sentences of one theme each. Any of 60 plain words may stand in any, and "bank" in theme ``bank``."""
    words = []
    for theme in random.choice(len(THEMES), sentences, p=mix):
        sentence = [f"{THEMES[theme]}{number}" for number in random.integers(10, size=10)]
        for place in random.integers(10, size=3):
            sentence[place] = f"plain{random.integers(60)}"
        if THEMES[theme] == bank:
            sentence[5] = "Bank"
        words += sentence
    return " ".join(words)


@pytest.fixture(scope="session")
def generate():
    """Labeled documents in which only "bank" differs: rivers to group a, money to b.

    Each document, or each author if there are any, leans to its own themes. With ``lean``, so do the groups.
    """

    def make(a=60, b=60, *, seed=0, bank=True, lean=0.0, authors=None, sentences=(12, 12)):
        random, documents = np.random.default_rng(seed), []
        for side, (label, count) in enumerate({"a": a, "b": b}.items()):
            prior = np.ones(len(THEMES)) + lean * (np.arange(len(THEMES)) == 2 + side)
            mixes = random.dirichlet(prior, authors or count)
            for number in range(count):
                text = write(random, mixes[number % len(mixes)], sentences[side], bank and THEMES[side])
                metadata = {"year": 1900 + 30 * side + number % 30}
                metadata |= {"author": f"{label}{number % authors}"} if authors else {}
                documents.append(Document(f"{label}{number}", text, (label,), metadata))
        return ise.recognize(Corpus.from_documents(documents, ise.Tokenizer()))

    return make
