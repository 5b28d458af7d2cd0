"""The training loop: rounds of the schedule, on any crew."""

import math
from collections.abc import Iterator

import numpy as np

from ise_graph.runtime import progress
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import TrainingError
from ise_graph.sense.training.checkpoints import Checkpoint, Timer
from ise_graph.sense.training.crew import Crew, VectorsLostError
from ise_graph.sense.training.layout import Matrix
from ise_graph.sense.training.partition import Outcome, Summary
from ise_graph.sense.training.schedule import Schedule
from ise_graph.sense.training.state import State

_LOSS_POINTS = 32
_DIVERGED = 10  # times the loss of untrained vectors


class Rounds:
    def __init__(self, crew: Crew, summaries: list[Summary], schedule: Schedule, negative: int) -> None:
        self._crew, self._summaries, self._schedule = crew, summaries, schedule
        self._worst_loss = _DIVERGED * (1 + negative) * math.log(2)

    def finish(self, state: State, checkpoint: Checkpoint | None) -> State:
        """Run the rounds that ``state`` lacks. If a worker dies, go back to the last state gathered."""
        rounds = self._schedule.rounds
        with progress.task("Training", total=1) as self._task:
            self._shown = 0.0
            while len(state.losses) < rounds:
                try:
                    for state in self._states(state, bool(checkpoint) or self._crew.may_lose_vectors):  # noqa: B020
                        if checkpoint and len(state.losses) < rounds:
                            checkpoint.write(state)
                except VectorsLostError:
                    continue
        return state

    def _states(self, state: State, on_the_way: bool) -> Iterator[State]:
        """The final state, and earlier ones from time to time if ``on_the_way``."""
        self._crew.load(state.senses, state.contexts)
        identities, losses, timer = state.identities, list(state.losses), Timer()
        for round_ in range(len(losses), self._schedule.rounds):
            outcomes = self._crew.run(self._schedule, round_, identities)
            loss, scored = sum(part.loss for part in outcomes), sum(part.scored for part in outcomes)
            if not loss <= self._worst_loss * scored:
                raise self._diverged()
            identities = self._merge(identities, outcomes)
            losses.append(loss / scored if scored else math.nan)
            done = self._schedule.done(len(losses))
            self._task.advance(done - self._shown, f"loss {losses[-1]:.3f}" if scored else None)
            self._shown = done
            if (on_the_way and timer.due()) or len(losses) == self._schedule.rounds:
                state = State(*self._crew.vectors(identities.shape[1]), identities, tuple(losses))
                if not state.is_finite():
                    raise self._diverged()
                yield state
                timer.saved()

    def _merge(self, identities: Matrix, outcomes: list[Outcome]) -> Matrix:
        """Average the partitions' copies of each identity, by their weight of edges to it."""
        sums, weights = np.zeros(identities.shape), np.zeros((len(identities), 1))
        for summary, outcome in zip(self._summaries, outcomes, strict=True):
            if not np.isfinite(outcome.identities).all():
                raise self._diverged()
            weight = summary.identity_weights[:, None]
            sums[summary.identities] += weight * outcome.identities[:, : identities.shape[1]]
            weights[summary.identities] += weight
        return np.divide(sums, weights, out=identities.astype(np.float64), where=weights > 0).astype(
            np.float32
        )

    def _diverged(self) -> TrainingError:
        return TrainingError(
            f"Training diverged at the learning rate {self._schedule.learning_rate:g}, so its vectors were "
            f"discarded. Try a lower one ({option('learning_rate')})."
        )


def loss_history(state: State, schedule: Schedule) -> list[float]:
    """The mean loss of a sample in equal parts of the run."""
    scored = np.flatnonzero(np.isfinite(state.losses))
    if not len(scored):
        return []
    ends = np.array([0, *(schedule.done(round_ + 1) for round_ in scored[:-1]), 1])
    sums = np.cumsum([0, *np.diff(ends) * np.array(state.losses)[scored]])
    parts = np.diff(np.interp(np.linspace(0, 1, _LOSS_POINTS + 1), ends, sums))
    return np.round(parts * _LOSS_POINTS, 4).tolist()
