"""Small networks with a structure that training should find."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

import ise_graph as ise
from ise_graph.corpus.settings import Settings
from ise_graph.sense.network.building import identity_edges
from ise_graph.sense.network.vocabulary import Vocabulary

THEMES, WORDS = 12, 50


def planted_corpus(documents=1800, seed=0, labels="ab"):
    """Each document has one theme, whose words are named for it, and a label that favors some themes."""
    random = np.random.default_rng(seed)
    zipf = 1 / np.arange(2, WORDS + 2)
    texts, names = [], []
    for theme in random.integers(THEMES, size=documents):
        words = random.choice(WORDS, 40, p=zipf / zipf.sum())
        themes = np.where(random.random(40) < 0.8, theme, random.integers(THEMES, size=40))
        texts.append(" ".join(f"t{chr(97 + t)}w{word}" for t, word in zip(themes, words, strict=True)))
        names.append(labels[(theme + (random.random() < 0.3)) % len(labels)])
    return ise.recognize(ise.read(texts, label=names, stop_words="none", preset="paper"), "category")


def network_of(weights, identities=1):
    """With these sense-context weights. Sense ``s`` is word ``s`` in identity ``s % identities``."""
    edges = csr_array(weights, dtype=np.float32)
    size = edges.shape[0]
    rows, counts = np.arange(size, dtype=np.int32), np.full(size, 100)
    names = [f"w{row:06}" for row in range(size)], [f"i{row:06}" for row in range(identities)]
    vocabulary = Vocabulary(names[0], counts, names[1], rows, rows % identities, counts)
    settings = Settings(ise.read(["a b"], stop_words="none").tokenizer, "category", 5, 1, "paper")
    return ise.Network(vocabulary, edges, identity_edges(vocabulary), settings)


def without(network, part):
    return replace(network, **{part: csr_array(getattr(network, part).shape, dtype=np.float32)})


def raw(embedding):
    return b"".join(
        m.tobytes() for m in (embedding.vectors, embedding.context_vectors, embedding.identity_vectors)
    )


def exact_loss(network, embedding, negative=5):
    """The expected loss of a sample, over every edge and every negative."""
    noise = network.vocabulary.sense_counts**0.75
    losses = []
    for edges, partners in (
        (network.sense_context, embedding.context_vectors),
        (network.sense_identity, embedding.identity_vectors),
    ):
        scores, shares = embedding.vectors.astype(float) @ partners.T, edges.toarray() / edges.sum()
        against = noise / noise.sum() @ np.logaddexp(0, scores) @ shares.sum(axis=0)
        losses.append((shares * np.logaddexp(0, -scores)).sum() + negative * against)
    return float(np.mean(losses))


def neighbors(embedding, topn=10):
    unit = embedding.vectors / np.linalg.norm(embedding.vectors, axis=1, keepdims=True)
    return np.argsort(-(unit @ unit.T), axis=1)[:, 1 : topn + 1]


def theme_purity(embedding):
    """The share of nearest senses that have the same theme. Chance is 1 in 12."""
    names = embedding.vocabulary
    themes = np.array([word[1] for word in names.words])[names.sense_words]
    return (themes[neighbors(embedding)] == themes[:, None]).mean()
