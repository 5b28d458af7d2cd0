"""Assign the mentions of a frequent word without encoding them all.

The encoded mentions teach a linear model on the surrounding words. The mentions of which it is least
sure are encoded in turn and teach it too, and it assigns the rest.
"""

import re

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack
from sklearn.feature_extraction import FeatureHasher
from sklearn.feature_extraction.text import TfidfTransformer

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
    beside = FeatureHasher(1 << 18, input_type="string", alternate_sign=False).transform(
        map(_beside, *places)
    )
    views = [
        TfidfTransformer().fit_transform(view.astype(np.float64)) for view in (surroundings(mentions), beside)
    ]
    return csr_array(hstack([views[0], views[1] * 0.6]) * _SHARPNESS)


def _beside(text: str, start: int, end: int) -> list[str]:
    """The spelling, and the two units on each side. These have the stop words that the tokens lack."""
    before = ["", "", *_UNIT.findall(text[max(start - 40, 0) : start].lower())]
    after = [*_UNIT.findall(text[end : end + 40].lower()), "", ""]
    near = [text[start:end], before[-1], before[-2], after[0], after[1]]
    return [ascii((place, unit)) for place, unit in enumerate(near)]
