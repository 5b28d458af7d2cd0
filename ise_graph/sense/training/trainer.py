"""``ise.train``: from a network to an embedding."""

import os
import time
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ise_graph.corpus.presets import get_preset
from ise_graph.options.base import takes
from ise_graph.options.training import Training
from ise_graph.runtime import progress
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError, ResourceError
from ise_graph.runtime.kinds import require_kind
from ise_graph.runtime.machine import readable_size, total_memory
from ise_graph.sense.model.embedding import Embedding
from ise_graph.sense.network import Network
from ise_graph.sense.network.vocabulary import Vocabulary
from ise_graph.sense.training.checkpoints import Checkpoint
from ise_graph.sense.training.crew import Crew, hire
from ise_graph.sense.training.refining import refine
from ise_graph.sense.training.rounds import loss_history, run_rounds
from ise_graph.sense.training.schedule import Schedule
from ise_graph.sense.training.state import State
from ise_graph.sense.training.warm import held_share, sample_share, warm_state

_FEWEST_SENSES = 4
_COPIES = 3  # of the vectors: the start, the partitions and the result


@takes(Training)
def train(
    network: Network | Crew,
    *,
    initial: Embedding | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    **options: Any,
) -> Embedding:
    """Embed a network. The same seed gives the same bytes, whatever ``workers`` is.

    Settings left out come from ``preset``, by default the network's. ``samples`` counts edge samples,
    half from each network, and scales with the corpus by default. With ``initial``, training goes on
    from that embedding, in its space, for fewer samples. With a ``checkpoint`` folder, the same call
    resumes a run that was cut short.
    """
    if not isinstance(network, Crew):
        require_kind("train", network, Network)
    training = Training(**options)
    if initial is not None:
        training = replace(training, vector_size=_size_to_continue(initial, training.vector_size))
    if not isinstance(checkpoint, str | os.PathLike | None):
        raise InputError(f"checkpoint must be the path of a folder, not {checkpoint!r}.")
    folder = None if checkpoint is None else Path(checkpoint).expanduser()
    with nullcontext(network) if isinstance(network, Crew) else hire(network, training.workers) as crew:
        return refine(fit(crew, training, initial, folder), crew)


def fit(
    crew: Crew, options: Training, initial: Embedding | None = None, folder: Path | None = None
) -> Embedding:
    """The vectors as Algorithm 1 leaves them."""
    started, vocabulary, seed = time.perf_counter(), crew.vocabulary, int(options.seed)
    preset = options.over(get_preset(crew.settings.preset if options.preset is None else options.preset))
    _require_memory(vocabulary, preset.vector_size)
    if initial is None:
        state, share = State.cold(vocabulary, preset.vector_size, seed), 1.0
    else:
        state, share = warm_state(initial, vocabulary, seed), sample_share(initial.vocabulary, vocabulary)
    summaries = crew.prepare(preset.negative)
    weights = np.stack([summary.context_weights for summary in summaries])
    identity_weights = np.array([summary.identity_weights.sum() for summary in summaries])
    samples = int(options.samples or round(share * preset.samples(float(weights.sum()), crew.settings.kind)))
    rate = preset.learning_rate * _damping(vocabulary)
    schedule = Schedule(weights, identity_weights, samples, rate, seed, held_share(initial))
    recipe = {
        "preset": preset.name,
        "vector_size": preset.vector_size,
        "samples": samples,
        "negative": preset.negative,
        "learning_rate": preset.learning_rate,
        "seed": seed,
        "fingerprint": crew.fingerprint,
    }

    checkpoint = None if folder is None else Checkpoint(folder, recipe, state)
    if checkpoint and (saved := checkpoint.read()):
        state = saved
        progress.log.info(f"Resuming from a checkpoint at {schedule.done(len(state.losses)):.0%}.")
    resumed, sampling = schedule.done(len(state.losses)), time.perf_counter()
    state = run_rounds(crew, summaries, schedule, preset.negative, state, checkpoint)
    crew.release()
    if checkpoint:
        checkpoint.remove()

    training = recipe | {
        "warm_start": initial is not None,
        "resumed_at": round(resumed, 4),
        "workers": crew.workers,
        "loss": loss_history(state, schedule),
        "seconds": round(time.perf_counter() - started, 3),
        "sampling_seconds": round(time.perf_counter() - sampling, 3),
    }
    settings = replace(crew.settings, preset=preset.name)
    return Embedding(vocabulary, state.senses, state.contexts, state.identities, settings, training)


def _damping(vocabulary: Vocabulary) -> float:
    """Below 1 only if the text is in effect a few senses: a batch's steps on one row add up and overshoot."""
    counts = np.maximum(vocabulary.sense_counts, 1.0)
    return min(1.0, float(counts.sum() ** 2 / (counts**2).sum()) / _FEWEST_SENSES)


def _size_to_continue(initial: Embedding, vector_size: int | None) -> int:
    require_kind("initial", initial, Embedding)
    if vector_size not in (None, initial.vector_size):
        raise InputError(
            f"A warm start keeps the vector size, which is {initial.vector_size}, not {vector_size}. Leave "
            f"out {option('vector_size')}, or train without a warm start."
        )
    return initial.vector_size


def _require_memory(names: Vocabulary, vector_size: int) -> None:
    needed = _COPIES * 4 * vector_size * (len(names) + len(names.words) + len(names.identities))
    if needed > total_memory():
        raise ResourceError(
            f"Training {len(names):,} senses in {vector_size:,} dimensions needs over "
            f"{readable_size(needed)} of memory, and this machine has {readable_size(total_memory())}. Lower "
            f"{option('vector_size')}."
        )
