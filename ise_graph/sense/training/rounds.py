"""The training loop: rounds of the schedule, on any crew."""

import math
from contextlib import suppress

import numpy as np

from ise_graph.runtime import progress
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import TrainingError
from ise_graph.sense.model.geometry import Matrix
from ise_graph.sense.training.checkpoints import Checkpoint, Timer
from ise_graph.sense.training.crew import Crew, VectorsLostError
from ise_graph.sense.training.partition import Outcome, Summary
from ise_graph.sense.training.schedule import Schedule
from ise_graph.sense.training.state import State

_LOSS_POINTS = 32
_DIVERGED = 10  # times the loss of untrained vectors


def run_rounds(
    crew: Crew,
    summaries: list[Summary],
    schedule: Schedule,
    negative: int,
    state: State,
    checkpoint: Checkpoint | None = None,
) -> State:
    """Run the rounds that ``state`` lacks. If a worker dies, go back to the last state gathered."""
    worst_loss, shown = _DIVERGED * (1 + negative) * math.log(2), 0.0
    with progress.task("Training", total=1) as task:
        while len(state.losses) < schedule.rounds:
            with suppress(VectorsLostError):
                crew.load(state.senses, state.contexts)
                identities, losses, timer = state.identities, list(state.losses), Timer()
                for round_ in range(len(losses), schedule.rounds):
                    outcomes = crew.run(schedule, round_, identities)
                    loss, scored = sum(part.loss for part in outcomes), sum(part.scored for part in outcomes)
                    finite = all(np.isfinite(part.identities).all() for part in outcomes)
                    _require_stable(finite and loss <= worst_loss * scored, schedule)
                    identities = _merged(identities, summaries, outcomes)
                    losses.append(loss / scored if scored else math.nan)
                    done = schedule.done(len(losses))
                    task.advance(done - shown, f"loss {losses[-1]:.3f}" if scored else None)
                    shown, last = done, len(losses) == schedule.rounds
                    if last or ((checkpoint or crew.may_lose_vectors) and timer.due()):
                        state = State(*crew.vectors(identities.shape[1]), identities, tuple(losses))
                        _require_stable(state.is_finite(), schedule)
                        if checkpoint and not last:
                            checkpoint.write(state)
                        timer.saved()
    return state


def loss_history(state: State, schedule: Schedule) -> list[float]:
    """The mean loss of a sample in equal parts of the run."""
    scored = np.flatnonzero(np.isfinite(state.losses))
    if not len(scored):
        return []
    ends = np.array([0, *(schedule.done(round_ + 1) for round_ in scored[:-1]), 1])
    sums = np.cumsum([0, *np.diff(ends) * np.array(state.losses)[scored]])
    parts = np.diff(np.interp(np.linspace(0, 1, _LOSS_POINTS + 1), ends, sums))
    return np.round(parts * _LOSS_POINTS, 4).tolist()


def _merged(identities: Matrix, summaries: list[Summary], outcomes: list[Outcome]) -> Matrix:
    """Average the partitions' copies of each identity, by their weight of edges to it."""
    sums, weights = np.zeros(identities.shape), np.zeros((len(identities), 1))
    for summary, outcome in zip(summaries, outcomes, strict=True):
        weight = summary.identity_weights[:, None]
        sums[summary.identities] += weight * outcome.identities[:, : identities.shape[1]]
        weights[summary.identities] += weight
    return np.divide(sums, weights, out=identities.astype(np.float64), where=weights > 0).astype(np.float32)


def _require_stable(stable: bool, schedule: Schedule) -> None:
    if not stable:
        raise TrainingError(
            f"Training diverged at the learning rate {schedule.learning_rate:g}, so its vectors were "
            f"discarded. Try a lower one ({option('learning_rate')})."
        )
