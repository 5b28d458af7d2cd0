"""What the graph of meanings is made of: who uses each, its vector, and the bridges within a word."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ise_graph.corpus.corpus import LabeledCorpus
from ise_graph.corpus.tokens import Tokenizer
from ise_graph.meaning.meanings import Meanings
from ise_graph.runtime.errors import InputError
from ise_graph.sense.model.geometry import Matrix, unit
from ise_graph.sense.model.meanings import MeaningEmbedding

_DOUBT = 5  # mentions that are added to an identity's, so that a share of a few counts for less
_MOSTLY = 0.6


class MeaningTable(NamedTuple):
    """``table`` is as a MeaningEmbedding's, with a row of ``vectors`` each. ``sizes`` counts tokens."""

    table: pd.DataFrame
    vectors: Matrix
    sizes: dict[str, int]
    tokenizer: Tokenizer


def of_embedding(meanings: MeaningEmbedding) -> MeaningTable:
    names = meanings.embedding.vocabulary
    sizes = dict(zip(names.identities, names.identity_counts.tolist(), strict=True))
    return MeaningTable(meanings.table, meanings.vectors, sizes, meanings.embedding.settings.tokenizer)


def of_corpus(labeled: LabeledCorpus, known: Meanings) -> MeaningTable:
    """A meaning's vector is the center of its mentions, which says what it is and not who uses it."""
    corpus, rows, vectors = labeled.corpus, [], []
    tokens = pd.DataFrame({"word": corpus.tokens, "number": known.numbers, "who": labeled.token_identities})
    uses: dict[tuple[str, int], dict[str, int]] = {}
    counts = tokens[known.numbers > 0].value_counts(sort=False).sort_index()
    for (word, number, who), count in zip(counts.index.tolist(), counts.tolist(), strict=True):
        uses.setdefault((corpus.words[word], number), {})[labeled.identities[who]] = count
    for (word, number), identities in sorted(uses.items()):
        own = known.words[word]
        usable = known.rule and own.recipe.encoder == known.rule.recipe.encoder and own.centers.size
        if usable and not word[0].isdigit() and len(word) > word.isascii():
            rows.append((word, number, own.names[number], sum(identities.values()), identities))
            vectors.append(own.centers[own.numbers == number].mean(axis=0, dtype=np.float32))
    if not rows:
        raise InputError("No word has the 20 mentions that its meanings need. Use a larger corpus.")
    table = pd.DataFrame(rows, columns=["word", "meaning", "name", "count", "identities"])
    sizes = np.bincount(labeled.token_identities, minlength=len(labeled.identities)).tolist()
    return MeaningTable(
        table, np.array(vectors), dict(zip(labeled.identities, sizes, strict=True)), corpus.tokenizer
    )


def bridges(meanings: MeaningTable) -> Iterator[tuple[int, int, dict[str, Any]]]:
    """Two rows of one word, each of which is what another identity mostly means by it.

    The weight is the distance between the meanings, times the smaller of the two identities' shares.
    """
    uses, vectors = meanings.table["identities"].tolist(), unit(meanings.vectors)
    for rows in meanings.table.groupby("word").indices.values():
        totals = sum((Counter(uses[row]) for row in rows), Counter[str]())
        leaders = [
            (row, *max((count / (totals[name] + _DOUBT), name) for name, count in uses[row].items()))
            for row in rows
        ]
        clear = [leader for leader in leaders if leader[1] >= _MOSTLY]
        for (a, share_a, name_a), (b, share_b, name_b) in combinations(clear, 2):
            weight = min(share_a, share_b) * float(1 - vectors[a] @ vectors[b])
            yield a, b, {"type": "BRIDGE", "identity": name_a, "other_identity": name_b, "weight": weight}
            yield b, a, {"type": "BRIDGE", "identity": name_b, "other_identity": name_a, "weight": weight}
