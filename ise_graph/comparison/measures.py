"""The two things that can be compared, contexts and meanings, and the effect that each is reported as."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ise_graph.comparison.contrast import Contrast, Found, Points
from ise_graph.comparison.design import Floats
from ise_graph.comparison.inference import Difference

CONTEXT_SCALE = (
    "Effect: 0 is the same contexts, and 1 is about as unlike as those of two unrelated words. "
    "This finds different contexts, which need not be different meanings."
)
MEANING_SCALE = "Effect: 0 is the same meanings, used alike, and 1 is no meaning in common."
CHANGE = 0.03  # the smallest effect on meanings that counts as a change
_VAGUENESS = 0.1  # keeps a word whose contexts could be any word's from dividing by almost nothing
FEW_MENTIONS = 30  # among so few a meaning is often missed, and the encoder's vectors count half


class Measured(NamedTuple):
    """``scale`` turns the test's distances into effects. ``farthest`` is the group most unlike the others."""

    difference: Difference
    scale: float
    farthest: int
    shades: "Measured | None" = None  # of the encoder's vectors, which also differ within a meaning

    @property
    def effect(self) -> tuple[float, float, float]:
        """The effect, and the ends of its 95% interval."""
        value, _, margin = self.difference.estimate
        own = self.scale * (value + margin * np.array([0, -1, 1]))
        if self.shades:
            own += (1 - np.clip(own, 0, 1)) * np.array(self.shades.effect)
        return float(own[0]), float(own[1]), float(own[2])

    @property
    def shared(self) -> float:
        """How much of the effect, from 0 to 1, is the shift that all words share."""
        value, noise, _ = self.difference.estimate
        return float(np.clip(1 - (self.difference.distance - noise) / value, 0, 1)) if value > 0 else 0.0

    def band(self, shuffled: NDArray[np.floating]) -> list[float]:
        """The middle 90% of the shuffles, placed so that an effect above them has p <= 0.05."""
        gaps = np.quantile(shuffled, [0.05, 0.95]) - self.difference.distance
        return [self.effect[0] + self.scale * float(gap) for gap in gaps]


def measure(contrast: Contrast, found: Found) -> Measured | None:
    """None if too few units hold the term."""
    if found.term.meanings is None:
        points = contrast.of_contexts(found)
        return points and _relative(points, _VAGUENESS)
    numbers = found.term.meanings.numbers[found.chosen]
    _, rows, counts = np.unique(numbers, return_inverse=True, return_counts=True)
    # As in a chi-squared test, a rare meaning weighs more: to gain one is more of a change than a drift is.
    points = contrast.of_vectors(found, rows, np.diag(np.sqrt(len(rows) / counts)))
    if points is None or found.term.encodings is None:
        return points and _relative(points, 0)
    rows = found.term.encodings.rows[found.chosen]
    shades = contrast.of_vectors(found.select(rows >= 0), rows[rows >= 0], found.term.encodings.vectors)
    if shades is None:
        return _relative(points, 0)
    within, weight = _relative(shades, _VAGUENESS), FEW_MENTIONS / (FEW_MENTIONS + len(rows))
    return _relative(points, 0)._replace(shades=within._replace(scale=weight * within.scale))


def shares(found: Found, side: int) -> list[float]:
    """The share of each meaning, in the order of their numbers, among one group's mentions."""
    assert found.term.meanings
    own = found.term.meanings.numbers[found.chosen][found.sides == side]
    return [
        float((own == number).mean()) if len(own) else np.nan for number in sorted(found.term.meanings.names)
    ]


def _relative(points: Points, least: float) -> Measured:
    """Distances as a share of the means' squared lengths, which makes them 1 less a cosine."""
    weights = points.weights / points.weights.sum()
    pairs: Floats = weights * (1 - weights)  # how much each group weighs among the pairs of groups
    lengths = 2 * pairs @ (points.means**2).sum(axis=1) / pairs.sum()
    apart = pairs * ((points.means - weights @ points.means) ** 2).sum(axis=1) / (1 - weights) ** 2
    # Means that chance put close together are short too, which must not magnify a negative effect.
    lengths += max(-points.difference.estimate.value, 0)
    return Measured(points.difference, 1 / (lengths + least), int(apart.argmax()))
