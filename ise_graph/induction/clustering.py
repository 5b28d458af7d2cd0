"""From the likeness of mentions to their groups: cut them into many, and join those that are alike."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

_PER_GROUP = 4  # mentions, at least, on average
_ROUNDS = 10  # of k-means
_FEWEST = 3  # mentions of a meaning
FEWEST_TO_PART = 2 * _FEWEST
_SUBJECT_WEIGHT, _MOST_SUBJECT = 1.5, 0.12
_TOPIC_WEIGHT, _MOST_TOPIC = 0.5, 0.15

Matrix = NDArray[np.floating]
Labels = NDArray[np.intp]


def normalize(vectors: Matrix) -> NDArray[np.float32]:
    """Rows of unit length, or of zeros."""
    return (vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)).astype(np.float32)


def overlap_distance(between: Matrix, within: Matrix) -> Matrix:
    """One less the cosine of two groups' means, without the noise that a small group's mean has."""
    return 1 - between / np.sqrt(np.maximum(np.outer(within, within), 1e-12))


def gap_distance(between: Matrix, within: Matrix) -> Matrix:
    """How much more the looser group is like itself than like the other.

    A set phrase is a tight group at the edge of a loose one, and so is near it.
    """
    return np.minimum.outer(within, within) - between


def relative_gap_distance(between: Matrix, within: Matrix) -> Matrix:
    """The gap as a share of the looser group's likeness to itself."""
    return 1 - between / np.maximum(np.minimum.outer(within, within), 1e-6)


def subject_distance(between: Matrix, within: Matrix) -> Matrix:
    """Meanings seldom share a subject, but one meaning has many: so this counts only up to a point."""
    return np.clip(_SUBJECT_WEIGHT * overlap_distance(between, within), 0, _MOST_SUBJECT)


def topic_distance(between: Matrix, within: Matrix) -> Matrix:
    """The subject as the corpus's own vectors see it. A group with no known word around it is near all."""
    looser = np.minimum.outer(within, within)
    return np.clip(_TOPIC_WEIGHT * (looser - between) / np.maximum(looser, 1e-6), 0, _MOST_TOPIC)


class View(NamedTuple):
    """An inner product for each pair of mentions, and how it makes a distance between groups of them."""

    likeness: Matrix
    distance: Callable[[Matrix, Matrix], Matrix]

    def between(self, members: Matrix) -> Matrix:
        sizes, sums = members.sum(axis=0), members.T @ self.likeness @ members
        within = (np.diag(sums) - np.diag(self.likeness) @ members) / (sizes**2 - sizes)
        return self.distance(sums / np.outer(sizes, sizes), within)


class Rule(NamedTuple):
    """Groups further apart than ``limit`` are meanings, if each has ``least_share`` of the mentions.

    Small groups were picked for being unlike the rest, so ``luck`` standard errors are taken off a distance.
    The joining is tried from each number of groups in ``starts``, and the result that explains most is kept.
    """

    limit: float
    least_share: float
    luck: float = 0
    starts: tuple[int, ...] = (14,)


def cluster(shape: Matrix, views: Sequence[View], styles: Matrix, rule: Rule, stretch: float) -> Labels:
    """``shape`` has an inner product for each pair of mentions, and decides where the borders run.

    The sum of the ``views``' distances decides which borders part meanings, and the first view is the main
    one. ``styles`` has a column for each trait that makes mentions look different whatever they mean, and
    holds the share of a distance that the trait explains. ``stretch`` multiplies the limit.
    """
    if (count := len(shape)) < FEWEST_TO_PART:
        return np.zeros(count, np.intp)
    lengths = np.sqrt(np.maximum(np.diag(shape), 1e-12))
    shape = shape / np.outer(lengths, lengths)
    tree = linkage(np.sqrt(np.maximum(1 - squareform(shape, checks=False), 0)), "ward")
    cuts = dict.fromkeys(min(max(count // _PER_GROUP, 2), start) for start in rule.starts)
    groups = [_settle(shape, fcluster(tree, cut, "maxclust")) for cut in cuts]
    joined = [_join(labels, views, styles, rule, stretch) for labels in groups]
    return max(joined, key=lambda labels: _explained(labels, views[0].likeness))


def _explained(labels: Labels, likeness: Matrix) -> float:
    members = np.eye(labels.max() + 1)[labels]
    return float(np.sum((members * (likeness @ members)).sum(axis=0) / members.sum(axis=0)))


def _join(labels: Labels, views: Sequence[View], styles: Matrix, rule: Rule, stretch: float) -> Labels:
    least = max(len(labels) * rule.least_share, _FEWEST)
    while labels.max() > 0:
        members = np.eye(labels.max() + 1, dtype=np.float32)[labels]
        sizes = members.sum(axis=0)
        if sizes.min() < least:
            one, sums = sizes.argmin(), members.T @ views[0].likeness @ members
            cosines = sums[one] / np.sqrt(np.maximum(np.diag(sums), 1e-12))
            other = np.where(np.arange(len(sizes)) == one, -np.inf, cosines).argmax()
        else:
            traits, errors = members.T @ styles / sizes[:, None], np.sqrt(np.add.outer(1 / sizes, 1 / sizes))
            distances = np.sum([view.between(members) for view in views], axis=0) - rule.luck * errors
            distances *= np.prod(1 - np.abs(traits[:, None] - traits), axis=2)
            np.fill_diagonal(distances, np.inf)
            if distances.min() > rule.limit * stretch:
                break
            one, other = np.unravel_index(distances.argmin(), distances.shape)
        labels = _renumbered(np.where(labels == one, other, labels))
    return labels


def _settle(shape: Matrix, labels: Labels) -> Labels:
    """Rounds of spherical k-means."""
    for _ in range(_ROUNDS):
        labels = _renumbered(labels)
        members = np.eye(labels.max() + 1)[labels]
        products = shape @ members
        labels = (products / np.sqrt(np.maximum((members * products).sum(axis=0), 1e-12))).argmax(axis=1)
    return _renumbered(labels)


def _renumbered(labels: Labels) -> Labels:
    return np.unique(labels, return_inverse=True)[1]
