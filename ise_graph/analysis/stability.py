"""How often a sense's neighbors recur when the corpus is sampled and trained again."""

from typing import Any

import numpy as np
import pandas as pd

from ise_graph.corpus.corpus import LabeledCorpus
from ise_graph.runtime import progress
from ise_graph.runtime.errors import NotFoundError, require_count
from ise_graph.runtime.kinds import require_kind
from ise_graph.sense.model.embedding import Embedding
from ise_graph.sense.network import build_network
from ise_graph.sense.training import train


def stability(
    embedding: Embedding,
    labeled: LabeledCorpus,
    word: str,
    identity: str | None = None,
    *,
    runs: int = 10,
    seed: int = 1,
    **options: Any,
) -> pd.DataFrame:
    """``most_similar``, with the share of ``runs`` retrainings in which each neighbor is listed again.

    Each retraining has the embedding's settings, a seed of its own, and the documents of ``labeled`` drawn
    with replacement. ``options`` go to ``most_similar``.
    """
    require_kind("stability", embedding, Embedding)
    require_kind("labeled", labeled, LabeledCorpus)
    require_count("runs", runs)
    require_count("seed", seed, 0)
    settings, names = embedding.settings, embedding.vocabulary
    if identity is None:
        rows = names.sense_rows(settings.tokenizer.normalize(word))
        identity = names.identities[names.sense_identities[rows[np.argmax(names.sense_counts[rows])]]]
    table = embedding.most_similar(word, identity, **options)
    # A warm start is short because it began from trained vectors, and these begin from none.
    reused = ["vector_size", "negative"]
    reused += [] if embedding.training.get("warm_start") else ["samples", "learning_rate"]
    training = {key: embedding.training.get(key) for key in reused}
    random, recurrences, absences = np.random.default_rng(seed), np.zeros(len(table)), 0
    senses = pd.MultiIndex.from_frame(table[["word", "identity"]])
    with progress.task("Retraining", total=runs) as task, progress.silenced():
        for _ in range(runs):
            network = build_network(
                labeled.select(random.integers(len(labeled), size=len(labeled))),
                window=settings.window,
                min_count=settings.min_count,
                min_edge_weight=settings.min_edge_weight,
            )
            again = train(network, preset=settings.preset, seed=int(random.integers(2**31)), **training)
            try:
                found = again.most_similar(word, identity, **options)
            except NotFoundError:
                absences += 1
            else:
                recurrences += senses.isin(list(zip(found["word"], found["identity"], strict=True)))
            task.advance()
    if absences:
        progress.log.warning(
            f"In {absences} of {runs} samples the sense, or the identity searched, did not occur, so no "
            "neighbor recurred there."
        )
    return table.assign(stability=recurrences / runs)
