"""The settings of a training run, checked once."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Self

from ise_graph.corpus.presets import get_preset
from ise_graph.runtime.errors import InputError, require_count

_MOST_NEGATIVES = 100  # the kernel has code for each
_MOST_SAMPLES = 10**15


@dataclass(frozen=True)
class Options:
    """All that decides the vectors, besides the network and the start. ``samples`` may be left open."""

    preset: str
    vector_size: int
    samples: int | None
    negative: int
    learning_rate: float
    seed: int

    @classmethod
    def of(
        cls,
        preset: str,
        vector_size: int | None = None,
        samples: int | None = None,
        negative: int | None = None,
        learning_rate: float | None = None,
        seed: int = 1,
    ) -> Self:
        defaults = get_preset(preset)
        rate = defaults.learning_rate if learning_rate is None else learning_rate
        if isinstance(rate, bool) or not isinstance(rate, Real) or not 0 < float(rate) < math.inf:
            raise InputError(f"learning_rate must be a number above 0, not {rate!r}.")
        return cls(
            defaults.name,
            _count("vector_size", defaults.vector_size if vector_size is None else vector_size),
            None if samples is None else _count("samples", samples, most=_MOST_SAMPLES),
            _count("negative", defaults.negative if negative is None else negative, most=_MOST_NEGATIVES),
            float(rate),
            _count("seed", seed, least=0, most=2**63 - 1),
        )


def _count(name: str, value: int, least: int = 1, most: float = math.inf) -> int:
    require_count(name, value, least)
    if value > most:
        raise InputError(f"{name} must be at most {most:,}, not {value:,}.")
    return int(value)
