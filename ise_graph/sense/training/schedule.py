"""Which block is trained when, for how many samples, at what rate and with which seed.

A round visits each of the P x P blocks once, a diagonal at a time. Diagonal ``d`` holds the blocks
``(p, p ^ d)``, which share no row. Any order that keeps each partition's visits in sequence gives
the same bytes, so threads and machines are free to run the rest at once.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ise_graph.runtime.errors import InputError
from ise_graph.sense.training.layout import BATCH, mix

_SAMPLES_PER_VISIT = 25_000
_FEWEST_ROUNDS = 32
_SCORED_BATCHES = 256  # the fewest that a round's loss is estimated from
_LONGEST_LOSS_STRIDE = 256


class Visit(NamedTuple):
    senses: int
    contexts: int
    context_samples: int
    identity_samples: int
    rate: float
    contexts_learn: bool
    seed: int
    loss_stride: int


@dataclass(frozen=True, eq=False)
class Schedule:
    """The weights are those of each block's edges, and of each sense partition's identity edges."""

    context_weights: NDArray[np.float64]
    identity_weights: NDArray[np.float64]
    samples: int
    learning_rate: float
    seed: int
    held: float = 0.0  # the share of the run for which the contexts stay as they are

    def __post_init__(self) -> None:
        if not self.context_weights.any() and not self.identity_weights.any():
            raise InputError("The network has no edges to train on. Load the corpus again.")

    @property
    def partitions(self) -> int:
        return len(self.context_weights)

    @property
    def rounds(self) -> int:
        return max(_FEWEST_ROUNDS, self.samples // (self.partitions**2 * _SAMPLES_PER_VISIT))

    def done(self, rounds: int) -> float:
        """The share of the samples in the first ``rounds`` rounds.

        Rounds start short and grow. The vectors change fastest at first, and the partitions' copies of
        the identity vectors, which meet only between rounds, would drift apart.
        """
        return rounds**2 / self.rounds**2

    def diagonals(self, round_: int) -> list[list[Visit]]:
        """A round's visits. Blocks that get no sample in it are left out.

        Low bits of the diagonal change fastest, so a machine that holds a range of sense partitions
        keeps the same context partitions for many diagonals in a row. They are shuffled anew each
        round, but a round starts in the half where the last one ended, which saves a transfer.
        """
        count, start, end = self.partitions, self.done(round_), self.done(round_ + 1)
        blocks = np.arange(count**2).reshape(count, count)
        # The offset spreads the remainders of different blocks over the rounds.
        before, after = (np.floor(self._block_samples * done + blocks / count**2) for done in (start, end))
        samples = (after - before).astype(np.int64)
        stream = mix(mix(np.array([self.seed], np.uint64)) + np.uint64(round_))
        seeds = (mix(mix(stream) + blocks.astype(np.uint64)) >> np.uint64(1)).tolist()
        stride = min(max(int(samples.sum()) // (BATCH * _SCORED_BATCHES), 1), _LONGEST_LOSS_STRIDE)
        contexts, identities = samples.tolist()
        half = count // 2
        first = round_ % 2 * half + int(stream[0]) % max(half, 1)
        diagonals, learn = [], start >= self.held
        for position in range(count):
            diagonal = position ^ first
            rate = self.learning_rate * (1 - start - (end - start) * (position + 0.5) / count)
            pairs = ((p, p ^ diagonal) for p in range(count))
            diagonals.append(
                [
                    Visit(p, q, contexts[p][q], identities[p][q], rate, learn, seeds[p][q], stride)
                    for p, q in pairs
                    if contexts[p][q] or identities[p][q]
                ]
            )
        return diagonals

    @cached_property
    def _block_samples(self) -> NDArray[np.int64]:
        """Each block's samples from the two networks: half from each, or all from the only one."""
        identity_weights = np.repeat(self.identity_weights[:, None], self.partitions, axis=1)
        shares = np.stack([part / (part.sum() or 1) for part in (self.context_weights, identity_weights)])
        ends = np.cumsum(shares)
        return np.diff(np.rint(ends / ends[-1] * self.samples).astype(np.int64), prepend=0).reshape(
            shares.shape
        )
