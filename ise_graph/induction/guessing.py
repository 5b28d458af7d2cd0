"""Assign the mentions of a frequent word without encoding them all.

The encoded mentions teach a linear model on the surrounding words. The mentions of which it is least
sure are encoded in turn and teach it too, and it assigns the rest.
"""

import re

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack

from ise_graph.induction.encodings import Encodings
from ise_graph.induction.inventory import Inventory, ridge
from ise_graph.induction.neighbors import surroundings
from ise_graph.text.mentions import Mentions

_ROUNDS, _PER_ROUND = 4, 64
MOST_ENCODED = _ROUNDS * _PER_ROUND  # beyond the sample
_SHARPNESS = 3.0  # more weakens the ridge penalty
_UNIT = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+|[^\w\s>]")


def guess_rows(
    inventory: Inventory, mentions: Mentions, sample: NDArray[np.intp], encodings: Encodings
) -> NDArray[np.intp]:
    """About what ``inventory.rows`` gives, and exactly that unless the mentions are many."""
    if inventory.is_single or inventory.words or len(mentions) <= len(sample) + MOST_ENCODED:
        return inventory.rows(mentions, encodings)
    features, rows, known = _features(mentions), np.full(len(mentions), -1), sample
    for _ in range(_ROUNDS + 1):
        rows[known] = inventory.rows(mentions.select(known), encodings)
        taught, members = features[rows >= 0], np.eye(len(inventory.numbers))[rows[rows >= 0]]
        usual = members.mean(axis=0)
        scores = features @ (taught.T @ ridge((taught @ taught.T).toarray(), members - usual)) + usual
        margins = np.diff(np.sort(scores, axis=1)[:, -2:])[:, 0].round(6)
        known = np.sort(np.argsort(np.where(rows < 0, margins, np.inf), kind="stable")[:_PER_ROUND])
    return np.where(rows >= 0, rows, scores.argmax(axis=1))


def _features(mentions: Mentions) -> csr_array:
    places = mentions.texts, mentions.starts.tolist(), mentions.ends.tolist()
    known: dict[tuple[int, str], int] = {}
    units = np.array(
        [[known.setdefault(u, len(known)) for u in enumerate(near)] for near in map(_beside, *places)]
    )
    beside = csr_array((np.ones(units.size), units.ravel(), np.arange(0, units.size + 1, units.shape[1])))
    return csr_array(hstack([_weighted(surroundings(mentions)), _weighted(beside) * 0.6]) * _SHARPNESS)


def _weighted(counts: csr_array) -> csr_array:
    """TF-IDF, in rows of unit length."""
    spread = np.bincount(counts.indices, minlength=counts.shape[1])
    rare = counts * (np.log((counts.shape[0] + 1) / (spread + 1)) + 1) * (spread > 1)
    return csr_array(rare / np.sqrt(np.maximum((rare * rare).sum(axis=1), 1e-12))[:, None])


def _beside(text: str, start: int, end: int) -> list[str]:
    """The spelling, and the two units on each side. These have the stop words that the tokens lack."""
    before = ["", "", *_UNIT.findall(text[max(start - 40, 0) : start].lower())]
    after = [*_UNIT.findall(text[end : end + 40].lower()), "", ""]
    return [text[start:end], before[-1], before[-2], after[0], after[1]]
