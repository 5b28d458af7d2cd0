"""The baseline: an untaught distilbert, and 10 k-means clusters that average linkage merges."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize

from benchmarks.encoders.senses import pieces_of
from ise_graph.meaning.encoders.choosing import BASES
from ise_graph.meaning.encoders.light import LightModel

REACH = 20  # pieces on each side


def vectors_of(uses):
    """A use's own pieces in the last layer, less the mean of all uses."""
    model, found = LightModel(*BASES["english"], None, ""), []
    for text, start, end in zip(uses["text"], uses["start"], uses["end"], strict=True):
        ids = (encoding := model.tokenizer.encode(text)).ids
        first, last = pieces_of(encoding, start, end)
        low = max(first - REACH, 1)
        kept = [ids[0], *ids[low : min(last + REACH, len(ids) - 1)], ids[-1]]
        found.append(model.states(np.array([kept]))[0, first - low + 1 : last - low + 1].mean(axis=0))
    return normalize(found - np.mean(found, axis=0))


def numbers_of(uses, vectors, distance):
    numbers = np.zeros(len(uses), int)
    for own in uses.groupby("word").indices.values():
        means = KMeans(10, n_init=1, random_state=0).fit(vectors[own])
        merged = fcluster(linkage(means.cluster_centers_, "average", "cosine"), distance, "distance")
        numbers[own] = merged[means.labels_]
    return numbers
