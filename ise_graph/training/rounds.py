"""The training loop: rounds of the schedule, on any crew."""

import math
import time
from dataclasses import asdict, replace

import numpy as np

from ise_graph import progress
from ise_graph.embedding import Embedding
from ise_graph.errors import TrainingError
from ise_graph.presets import get_preset
from ise_graph.settings import Settings
from ise_graph.training.crew import Crew
from ise_graph.training.layout import Matrix
from ise_graph.training.options import Options
from ise_graph.training.partition import Outcome, Summary
from ise_graph.training.schedule import Schedule
from ise_graph.training.state import State
from ise_graph.vocabulary import Vocabulary

_LOSS_POINTS = 32
_DIVERGED = 10  # times the loss of untrained vectors


def fit(crew: Crew, vocabulary: Vocabulary, settings: Settings, options: Options) -> Embedding:
    """The vectors as Algorithm 1 leaves them."""
    started = time.perf_counter()
    context_weights = np.stack([summary.context_weights for summary in crew.summaries])
    samples = options.samples or get_preset(options.preset).samples(float(context_weights.sum()))
    options = replace(options, samples=samples)
    schedule = Schedule(
        context_weights,
        np.array([summary.identity_weights.sum() for summary in crew.summaries]),
        np.array([summary.noise_weight for summary in crew.summaries]),
        samples,
        options.learning_rate,
        options.seed,
    )
    state = State.cold(vocabulary, options.vector_size, options.seed)
    crew.load(state.senses, state.contexts)
    identities, losses = state.identities, []
    with progress.task("Training", total=schedule.rounds) as task:
        for round_ in range(schedule.rounds):
            outcomes = crew.run(schedule, round_, identities, options.negative)
            identities = _merge(identities, crew.summaries, outcomes)
            loss, scored = sum(part.loss for part in outcomes), sum(part.scored for part in outcomes)
            if not loss <= _DIVERGED * (1 + options.negative) * math.log(2) * scored:
                raise _diverged(options)
            losses.append((loss, scored))
            task.advance(note=f"loss {loss / scored:.3f}" if scored else None)
    senses, contexts = crew.vectors(options.vector_size)
    training = {**asdict(options), "loss": _history(losses), "workers": crew.workers}
    training["seconds"] = round(time.perf_counter() - started, 3)
    return Embedding(vocabulary, senses, contexts, identities, settings, training)


def _merge(identities: Matrix, summaries: list[Summary], outcomes: list[Outcome]) -> Matrix:
    """Average the partitions' copies of each identity, by their weight of edges to it."""
    sums, weights = np.zeros(identities.shape), np.zeros((len(identities), 1))
    for summary, outcome in zip(summaries, outcomes, strict=True):
        weight = summary.identity_weights[:, None]
        sums[summary.identities] += weight * outcome.identities[:, : identities.shape[1]]
        weights[summary.identities] += weight
    return np.divide(sums, weights, out=identities.astype(np.float64), where=weights > 0).astype(np.float32)


def _history(losses: list[tuple[float, int]]) -> list[float]:
    """The mean loss of a sample in equal parts of the run."""
    parts = [part.sum(axis=0) for part in np.array_split(np.array(losses), _LOSS_POINTS)]
    return [round(float(loss / scored), 4) for loss, scored in parts if scored]


def _diverged(options: Options) -> TrainingError:
    return TrainingError(
        f"Training diverged at the learning rate {options.learning_rate:g}, so its vectors were discarded. "
        "Try a lower one (--learning-rate)."
    )
