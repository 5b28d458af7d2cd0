"""Give meanings vectors by the steps that give senses theirs, while the embedding stays as it is.

A meaning has edges to the contexts of its mentions, and to their identities.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array, hstack, vstack

from ise_graph.corpus.corpus import LabeledCorpus
from ise_graph.corpus.presets import Preset, get_preset
from ise_graph.options.training import Training
from ise_graph.runtime.errors import InputError
from ise_graph.runtime.kinds import require_kind
from ise_graph.sense.model.embedding import Embedding
from ise_graph.sense.model.geometry import Matrix
from ise_graph.sense.model.meanings import MeaningEmbedding
from ise_graph.sense.network.building import Network, count_contexts, identity_edges
from ise_graph.sense.network.vocabulary import Vocabulary, rows_among
from ise_graph.sense.training.crew import Threads
from ise_graph.sense.training.refining import refine_beside
from ise_graph.sense.training.rounds import run_rounds
from ise_graph.sense.training.schedule import Schedule
from ise_graph.sense.training.state import State

Rows = NDArray[np.int64]

_BACKGROUND_TOKENS = 200_000


def train_meanings(
    embedding: Embedding, labeled: LabeledCorpus, positions: ArrayLike, numbers: ArrayLike, *, seed: int = 1
) -> MeaningEmbedding:
    """Vectors for the meanings of the tokens at ``positions``, whose ``numbers`` count within each word.

    ``labeled`` is the embedding's text, and may have changed since. Words that the embedding lacks get no
    vectors. Much of the work is the same for one word as for all, so give all at once.
    """
    require_kind("embedding", embedding, Embedding)
    require_kind("labeled", labeled, LabeledCorpus)
    names, corpus, settings = embedding.vocabulary, labeled.corpus, embedding.settings
    run = embedding.training
    options = Training(negative=run.get("negative"), learning_rate=run.get("learning_rate"), seed=seed)
    preset = options.over(get_preset(settings.preset))
    words = rows_among(corpus.words, names.words)[corpus.tokens]
    identities = rows_among(labeled.identities, names.identities)[labeled.token_identities]
    positions, numbers = _checked(positions, numbers, len(words))
    positions, numbers = positions[words[positions] >= 0], numbers[words[positions] >= 0]

    keys, rows, counts = np.unique(
        np.stack([words[positions], numbers], axis=1), axis=0, return_inverse=True, return_counts=True
    )
    table = pd.DataFrame({"word": np.array(names.words, object)[keys[:, 0]], "meaning": keys[:, 1]})
    table = table.assign(count=counts, identities=_uses(labeled, positions, rows, len(keys)))
    if not len(keys):
        return MeaningEmbedding(embedding, table, np.zeros((0, embedding.vector_size), np.float32))

    def network(vocabulary: Vocabulary, token_rows: NDArray[np.int32], to_identities: csr_array) -> Network:
        edges = count_contexts(vocabulary, token_rows, corpus.offsets, settings.window, token_words=words)
        return Network(vocabulary, edges, to_identities, settings)

    known = identities[positions] >= 0
    cells = (rows[known], identities[positions[known]])
    to_identities = csr_array((np.ones(known.sum(), np.float32), cells), (len(keys), len(names.identities)))
    token_meanings = np.full(len(words), -1, np.int32)
    token_meanings[positions] = rows
    meaning_names = replace(
        names,
        sense_words=keys[:, 0].astype(np.int32),
        sense_identities=to_identities.argmax(axis=1).astype(np.int32),
        sense_counts=counts,
    )
    meanings = network(meaning_names, token_meanings, to_identities)
    senses = network(names, names.rows_of(words, identities).astype(np.int32), identity_edges(names))
    if preset.refined:
        with Threads(senses) as of_senses, Threads(meanings) as of_meanings:
            return MeaningEmbedding(embedding, table, refine_beside(embedding, of_senses, of_meanings))
    return MeaningEmbedding(embedding, table, _train_beside(embedding, senses, meanings, preset, int(seed)))


def _train_beside(
    embedding: Embedding, senses: Network, meanings: Network, preset: Preset, seed: int
) -> Matrix:
    """Algorithm 1 on the meanings' edges, at the senses' samples an edge, with all partners held still.

    A meaning must also be a negative for the edges of other words, so a sample of the senses trains along.
    The kernel can hold contexts still but not identities, which therefore go in as further contexts.
    """
    names, weight = senses.vocabulary, float(senses.sense_context.sum())
    tokens = int(names.sense_counts.sum())
    along = np.flatnonzero(np.random.default_rng(0).random(len(names)) * tokens < _BACKGROUND_TOKENS)
    contexts = vstack([meanings.sense_context, senses.sense_context[along]])
    identities = vstack([meanings.sense_identity, senses.sense_identity[along]])
    edges = hstack([contexts, identities * (weight / tokens or 1)], format="csr")  # half of the samples each
    columns: dict[str, Any] = {
        name: np.concatenate([getattr(meanings.vocabulary, name), getattr(names, name)[along]])
        for name in ("sense_words", "sense_identities", "sense_counts")
    }
    vocabulary = replace(
        names,
        words=[*names.words, *names.identities],
        word_counts=np.concatenate([names.word_counts, names.identity_counts]),
        **columns,
    )
    usual = preset.samples(weight, senses.settings.kind)
    whole = usual if embedding.training.get("warm_start") else embedding.training.get("samples", usual)
    samples = max(round(whole * vocabulary.sense_counts.sum() / tokens), 1)
    state = replace(
        State.cold(vocabulary, embedding.vector_size, seed),
        contexts=np.concatenate([embedding.context_vectors, embedding.identity_vectors]),
    )
    network = Network(vocabulary, edges, csr_array(identities.shape, dtype=np.float32), senses.settings)
    with Threads(network) as crew:
        summaries = crew.prepare(preset.negative)
        weights = np.stack([summary.context_weights for summary in summaries])
        schedule = Schedule(weights, np.zeros(len(weights)), samples, preset.learning_rate, seed, held=1.0)
        trained = run_rounds(crew, summaries, schedule, preset.negative, state)
    return trained.senses[: len(meanings.vocabulary)]


def _checked(positions: ArrayLike, numbers: ArrayLike, tokens: int) -> tuple[Rows, Rows]:
    positions, numbers = np.asarray(positions), np.asarray(numbers)
    whole = not positions.size or {positions.dtype.kind, numbers.dtype.kind} <= {"i", "u"}
    if positions.ndim != 1 or positions.shape != numbers.shape or not whole:
        raise InputError("positions and numbers must be two lists of whole numbers, of the same length.")
    if ((positions < 0) | (positions >= tokens)).any() or len(np.unique(positions)) < len(positions):
        raise InputError(f"Each position must be a different token of the corpus, from 0 to {tokens - 1:,}.")
    return positions.astype(np.int64), numbers.astype(np.int64)


def _uses(labeled: LabeledCorpus, positions: Rows, rows: Rows, size: int) -> list[dict[str, int]]:
    """For each meaning, its mentions in each identity, most first."""
    pairs = pd.DataFrame({"row": rows, "identity": labeled.token_identities[positions]})
    counts = pairs.groupby(["row", "identity"]).size().sort_values(ascending=False, kind="stable")
    uses: list[dict[str, int]] = [{} for _ in range(size)]
    for (row, identity), count in zip(counts.index, counts.tolist(), strict=True):
        uses[row][labeled.identities[identity]] = count
    return uses
