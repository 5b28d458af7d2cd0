"""The options of counting a network and of training on it. What is None comes from the preset."""

import math
from dataclasses import dataclass, replace
from numbers import Real
from typing import TYPE_CHECKING, Annotated

from ise_graph.options.base import Flag, Options
from ise_graph.runtime.errors import InputError

if TYPE_CHECKING:
    from ise_graph.corpus.presets import Preset

_MOST = {"samples": 10**15, "negative": 100, "seed": 2**63 - 1}  # the kernel has code for each negative


@dataclass(frozen=True, kw_only=True)
class Counting(Options):
    window: Annotated[int | None, Flag("Contexts on each side of a token.", least=1)] = None
    min_count: Annotated[int | None, Flag("Leave out rarer words.", least=1)] = None
    min_edge_weight: Annotated[int, Flag("Leave out lighter edges, for speed.", least=1)] = 1


@dataclass(frozen=True, kw_only=True)
class Training(Options):
    preset: Annotated[str | None, Flag("Train with this set of defaults.", choices=("default", "paper"))] = (
        None
    )
    vector_size: Annotated[int | None, Flag("Dimensions.", least=1)] = None
    samples: Annotated[int | None, Flag("Edge samples. Default: by the corpus's size.", least=1)] = None
    negative: Annotated[int | None, Flag("Negatives for each sample.", least=1)] = None
    learning_rate: Annotated[float | None, Flag("At the start; it falls to zero.")] = None
    seed: Annotated[int, Flag("The same seed gives the same vectors.", least=0)] = 1
    workers: Annotated[
        int | None, Flag("Threads. The vectors do not depend on it. Default: every core.", least=1)
    ] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        rate = 1 if self.learning_rate is None else self.learning_rate
        if isinstance(rate, bool) or not isinstance(rate, Real) or not 0 < float(rate) < math.inf:
            raise InputError(f"learning_rate must be a number above 0, not {rate!r}.")
        for name, most in _MOST.items():
            if (value := getattr(self, name) or 0) > most:
                raise InputError(f"{name} must be at most {most:,}, not {value:,}.")

    def over(self, preset: "Preset") -> "Preset":
        """The preset, with the vector size, negatives and learning rate that were given."""
        return replace(
            preset,
            vector_size=int(self.vector_size or preset.vector_size),
            negative=int(self.negative or preset.negative),
            learning_rate=float(self.learning_rate or preset.learning_rate),
        )
