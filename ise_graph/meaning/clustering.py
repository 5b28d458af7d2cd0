"""From one word's unit vectors to the centers of its meanings, and from those to each mention's meaning."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ise_graph.meaning.encoders.choosing import Encoder
from ise_graph.sense.model.geometry import unit

Vectors = NDArray[np.float32]
Sizes = NDArray[np.float64]

SAMPLE = 400  # mentions that are clustered; the time grows with its square
GROUPS = 12  # that a sample is cut into, and so the most meanings that it can show
# The distance at which two groups stay apart. docs/encoders.md says how each was chosen.
APART, OWN = 0.25, 1.1  # with any model, and with the corpus's own vectors
PICKED = 0.3  # over the root of its size, how far apart a group looks only for having been picked
GAP = 0.4  # how much further two groups' mentions must be from each other than from their own group's
# Fitted on held-out lemmas: a mention has even odds of a meaning if its cosine is MARGIN below the usual one.
SLOPE, MARGIN = 8.0, 0.24
UNSURE = 0.5  # a mention that is more likely to have none of the meanings gets none


class Groups(NamedTuple):
    """Some groups of mentions. ``scatters`` sums their squared distances from their centers."""

    means: Vectors
    sizes: Sizes
    scatters: Sizes

    @classmethod
    def of(cls, means: Vectors, sizes: Sizes) -> "Groups":
        return cls(means, sizes, sizes * (1 - np.vecdot(means, means)))


class Limit(NamedTuple):
    """Groups are as far apart as their centers. Our weights were ``taught`` the distance of two mentions,
    so with them the mean over the groups' pairs counts as much, which keeps a set phrase with its meaning.
    They must also leave a gap: a light verb is one wide cloud, whose halves are far apart however it is cut.
    With other vectors, a distance counts for more, up to twice, the tighter the two groups are.
    """

    distance: float
    taught: bool
    scale: float = 1

    def excess(self, some: Groups, others: Groups) -> Sizes:
        """How much further apart each two groups are than the limit."""
        m, n = some.sizes[:, None], others.sizes
        cosines = unit(some.means) @ unit(others.means).T
        tight = np.outer(*(np.linalg.norm(own.means, axis=1) for own in (some, others)))
        limit = self.scale * (self.distance + PICKED * np.sqrt(1 / m + 1 / n))
        if not self.taught:
            return (1 - cosines) * (1 + tight) - limit
        within = (some.scatters[:, None] + others.scatters) / (m + n - 2).clip(1)
        gap = 1 - cosines * tight - (1 + self.scale * GAP) * within
        return np.minimum(1 - cosines * (1 + tight) / 2 - limit, gap)


def limit_of(encoder: Encoder, threshold: float) -> Limit:
    """A threshold of 0.5 gives the calibrated distance, 0 one that nothing reaches, and 1 none."""
    distance = OWN if encoder.runtime == "corpus" else APART
    return Limit(distance, bool(encoder.taught), np.sqrt((1 - threshold) / max(threshold, 1e-6)))


def fewest(mentions: int) -> float:
    """The smallest meaning. Odd mentions that happen to be alike grow with a word's count, but slowly."""
    return max(3, mentions**0.5 / 2)


def find_centers(vectors: Vectors, limit: Limit, seed: int) -> Vectors:
    """A sample is clustered. What then fits no meaning is clustered again, so that a rare one survives."""
    centers, sizes = _clusters(vectors, limit, seed)
    centers = centers[sizes >= min(fewest(len(vectors)), sizes.max())]
    if len(vectors) <= SAMPLE:
        return centers
    far = vectors[likelihoods(vectors, centers).max(axis=1) < 0.5]
    return np.vstack([centers, new_centers(far, centers, len(vectors), limit, seed)])


def new_centers(far: Vectors, centers: Vectors, mentions: int, limit: Limit, seed: int) -> Vectors:
    """The meanings among ``far`` mentions that are large enough, and apart from all that are known."""
    if len(far) < fewest(mentions):
        return centers[:0]
    found, sizes = _clusters(far, limit, seed)
    known = Groups.of(centers, np.full(len(centers), float(SAMPLE)))
    apart = (limit.excess(Groups.of(found, sizes * min(SAMPLE / len(far), 1)), known) > 0).all(axis=1)
    return found[apart & (sizes >= fewest(mentions))]


def likelihoods(vectors: Vectors, centers: Vectors) -> Vectors:
    """Mentions x centers. What a row lacks of 1 is the chance that the mention has none of them."""
    usual = np.linalg.norm(centers, axis=1).min(initial=1)  # its members' mean cosine to a center
    odds = np.exp(SLOPE * (vectors @ unit(centers).T - usual + MARGIN))
    return odds / (1 + odds.sum(axis=1, keepdims=True))


def assign(
    vectors: Vectors, centers: Vectors, numbers: NDArray[np.integer]
) -> tuple[NDArray[np.uint16], Vectors]:
    """Each mention's number, or 0, and its confidence. Centers that were merged share a number."""
    if not len(centers):
        return np.zeros(len(vectors), np.uint16), np.zeros(len(vectors), np.float32)
    kinds = np.unique(numbers)
    chances = likelihoods(vectors, centers) @ (numbers[:, None] == kinds) * vectors.any(axis=1, keepdims=True)
    best = np.where(chances.sum(axis=1) >= UNSURE, kinds[chances.argmax(axis=1)], 0)
    return best.astype(np.uint16), chances.max(axis=1)


def _clusters(vectors: Vectors, limit: Limit, seed: int) -> tuple[Vectors, Sizes]:
    """Ward's method cuts a sample into groups, of which the nearest join. Sizes are of the whole."""
    from scipy.cluster.hierarchy import fcluster, linkage

    total = len(vectors)
    if total > SAMPLE:
        vectors = vectors[np.random.default_rng(seed).permutation(total)[:SAMPLE]]
    if total < 2:
        return vectors, np.ones(total)
    lengths = np.sqrt((2 - 2 * vectors @ vectors.T)[np.triu_indices(len(vectors), 1)].clip(0))
    groups = fcluster(linkage(lengths, "ward"), GROUPS, "maxclust")
    members = (groups == np.unique(groups)[:, None]).astype(np.float32)
    sizes = members.sum(axis=1)
    near = _joined(Groups(members @ vectors / sizes[:, None], sizes, 0 * sizes), limit)
    means, sizes, _ = _joined(Groups.of(near.means, near.sizes), limit)
    return means, sizes * (total / len(vectors))


def _joined(groups: Groups, limit: Limit) -> Groups:
    """The nearest two join until all are apart. Their scatters add up, without the distance between them:
    a group that widened with each joining would swallow all the meanings of a word that has many.
    """
    while len(groups.sizes) > 1:
        excess = limit.excess(groups, groups)
        np.fill_diagonal(excess, np.inf)
        kept, joined = pair = sorted(divmod(int(excess.argmin()), len(excess)))
        if excess[kept, joined] > 0:
            break
        means, sizes, scatters = groups
        groups = Groups._make(np.delete(own, joined, axis=0) for own in groups)
        groups.means[kept] = np.average(means[pair], axis=0, weights=sizes[pair])
        groups.sizes[kept], groups.scatters[kept] = sizes[pair].sum(), scatters[pair].sum()
    return groups
