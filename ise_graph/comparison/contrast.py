"""Two sides that are set against each other, each of one group or several."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ise_graph.comparison.design import Design, Floats, controlled
from ise_graph.comparison.difference import Difference, difference
from ise_graph.comparison.uses import Reader, Uses
from ise_graph.corpus.identities.groups import Groups

REST = "the rest"
_MOST_CUTS = 7
_CLEAR_SHIFT = 0.02  # the p-value of a shift worth removing; to remove mere noise makes every test too strict


@dataclass(frozen=True, eq=False)
class Contrast:
    """``in_a`` says for each group whether it is on the first side, and ``tokens`` has each side's."""

    reader: Reader
    groups: Groups
    design: Design
    names: tuple[str, str]
    in_a: NDArray[np.bool_]
    tokens: tuple[int, int]

    def sides(self, uses: Uses) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """For each mention, whether it is on the first side, and whether on the second."""
        groups = self.groups.sides[uses.mentions.positions]
        return self.in_a[groups] & (groups >= 0), ~self.in_a[groups] & (groups >= 0)

    def measure(self, uses: Uses, whole: bool = False) -> Difference | None:
        """None if too few units hold the word. The ``whole`` difference includes the shift."""
        options = self.reader.options
        shift = None if whole or options.meanings or not options.remove_shift else self.shift
        a, b = self.sides(uses)
        (rows,) = np.nonzero((a | b) & uses.readable)
        kept, controls = self.design.of(uses.mentions.rows[rows], a[rows])
        if not len(rows := rows[kept]):
            return None
        units = self.groups.units[uses.mentions.positions[rows]]
        return difference(uses.points(rows), uses.weights[rows], a[rows], units, controls, shift)

    def shared(self, found: Difference) -> float:
        """How much of a word's difference, from 0 to 1, is the shift."""
        # The corpus's own vectors know a meaning by its subject alone, so they cannot tell the two apart.
        if not self.reader.options.meanings or self.reader.encoder.runtime == "corpus" or self.shift is None:
            return found.shared
        gap = found.gap[: len(self.shift)]
        return float((gap @ self.shift).clip(0) ** 2 / ((gap @ gap) * (self.shift @ self.shift) + 1e-20))

    @cached_property
    def shift(self) -> Floats | None:
        """The difference that all words share, such as that of subject matter."""
        sides = (np.append(own, False)[self.groups.sides] for own in (self.in_a, ~self.in_a))
        found = self.measure(self.reader.any_word(*sides), whole=True)
        return found.gap.astype(float) if found and found.p <= max(_CLEAR_SHIFT, 1 / found.deals) else None


def contrasts(reader: Reader, groups: Groups, in_order: bool = False) -> list[Contrast]:
    """Two groups, or each against the rest. Groups ``in_order`` are cut into a before and an after."""
    groups, design = controlled(reader.corpus, groups, reader.options.controls)
    names, places = groups.names, np.arange(len(groups.names))
    tokens = np.bincount(groups.sides[groups.sides >= 0], minlength=len(names))
    if in_order:
        cuts = np.unique(np.linspace(0, len(names), _MOST_CUTS + 2).round().clip(1, len(names) - 1)).astype(
            int
        )
        sides = [((f"before {names[cut]}", names[cut]), places < cut) for cut in cuts]
    elif len(names) == 2:
        sides = [((names[0], names[1]), places == 0)]
    else:
        sides = [((name, REST), places == place) for place, name in enumerate(names)]
    return [
        Contrast(reader, groups, design, titles, in_a, (tokens[in_a].sum(), tokens[~in_a].sum()))
        for titles, in_a in sides
    ]
