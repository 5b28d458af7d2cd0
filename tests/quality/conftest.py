from types import SimpleNamespace

import numpy as np
import pytest

import ise_graph as ise

SUBJECTS = ("cars", "disks", "music")


def generated(documents, seed, subjects=SUBJECTS, own=0.25, length=45):
    """Texts of common words and of their subject's, such as "carsb". Cars and disks share "drive"."""
    random = np.random.default_rng(seed)
    endings = [a + b for a in "abcdefgh" for b in "abcde"]
    texts, labels = [], []
    for row in range(documents):
        subject = subjects[row % len(subjects)]
        # Some subject words stray, so that no single word settles a document.
        stems = random.choice(
            [subject, "common", *subjects],
            length,
            p=[own, 0.85 - own, *[0.15 / len(subjects)] * len(subjects)],
        )
        words = [stem + ending for stem, ending in zip(stems, random.choice(endings, length), strict=True)]
        if subject in ("cars", "disks"):
            words.insert(length // 2, "drive")
        texts.append(" ".join(words))
        labels.append(subject)
    return texts, np.array(labels)


@pytest.fixture(scope="session")
def generate():
    return generated


@pytest.fixture(scope="session")
def split():
    (texts, labels), (test_texts, truth) = generated(300, seed=1), generated(150, seed=2)
    return SimpleNamespace(texts=texts, labels=labels, test_texts=test_texts, truth=truth)


@pytest.fixture(scope="session")
def network(split):
    return ise.build_network(ise.recognize(ise.read(split.texts, label=split.labels.tolist(), language="en")))


@pytest.fixture(scope="session")
def embedding(network):
    return ise.train(network, vector_size=24)


@pytest.fixture(scope="session")
def paper_embedding(network):
    return ise.train(network, preset="paper", vector_size=24, samples=1_000_000)
