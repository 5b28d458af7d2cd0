"""Find some words' meanings and give them vectors, in memory."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ise_graph.induction.lexicon import SEED, THRESHOLD, EncoderName, Lexicon
from ise_graph.model.embedding import Embedding
from ise_graph.model.meanings import MeaningEmbedding
from ise_graph.runtime import progress
from ise_graph.runtime.kinds import require_kind
from ise_graph.text.corpus import LabeledCorpus
from ise_graph.text.mentions import typed_forms
from ise_graph.training import train_meanings


def embed_meanings(
    embedding: Embedding,
    labeled: LabeledCorpus,
    words: str | Iterable[str],
    *,
    threshold: float = THRESHOLD,
    encoder: EncoderName | None = None,
    seed: int = SEED,
) -> MeaningEmbedding:
    """A vector for each meaning of each of ``words``, in the space of the embedding's senses.

    ``labeled`` is the text that the embedding was trained on. The meanings, with their numbers and names,
    are those that ``ise.meanings`` finds with the same ``threshold``, ``encoder`` and ``seed``.
    """
    require_kind("embed_meanings", embedding, Embedding)
    require_kind("labeled", labeled, LabeledCorpus)
    lexicon = Lexicon(labeled.corpus, encoder=encoder, threshold=threshold, seed=seed)
    spelled = list(dict.fromkeys(map(embedding.settings.tokenizer.normalize, typed_forms(words))))
    for word in spelled:
        embedding.vocabulary.word_row(word)  # refused now, and not after the slow part
    positions, numbers, names = [], [], {}
    with progress.task("Finding meanings", total=len(spelled)) as task:
        for word, found in zip(spelled, lexicon.find_all(spelled), strict=True):
            own = found.mentions.widths == 1  # a phrase that was not joined there is other words' tokens
            positions.append(found.mentions.positions[own])
            numbers.append(found.numbers[own])
            names[word] = found.names
            task.advance()
    trained = train_meanings(embedding, labeled, np.concatenate(positions), np.concatenate(numbers))
    table = trained.table.copy()
    keys = zip(table["word"], table["meaning"], strict=True)
    table.insert(2, "name", [names[word][number] for word, number in keys])
    return replace(trained, table=table)
