"""``ise.train``."""

import os
from dataclasses import replace
from typing import Any

from ise_graph.embedding import Embedding
from ise_graph.network import Network
from ise_graph.training.crew import threads
from ise_graph.training.options import Options
from ise_graph.training.refining import refine
from ise_graph.training.rounds import fit


def train(network: Network, **options: Any) -> Embedding:
    return refine(train_unrefined(network, **options), network)


def train_unrefined(
    network: Network,
    *,
    preset: str | None = None,
    workers: int | None = None,
    initial: None = None,
    checkpoint: None = None,
    ray: None = None,
    **given: Any,
) -> Embedding:
    options = Options.of(preset or network.settings.preset, **given)
    with threads(network, workers or os.cpu_count() or 1) as crew:
        return fit(crew, network.vocabulary, replace(network.settings, preset=options.preset), options)
