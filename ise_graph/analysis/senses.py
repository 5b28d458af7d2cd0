"""A word's senses and their contexts, from memory. cypher/explore/ answers the same from the graph."""

import numpy as np
import pandas as pd

from ise_graph.runtime.errors import require_count
from ise_graph.runtime.kinds import require_kind
from ise_graph.sense.model.embedding import Embedding
from ise_graph.sense.network import Network
from ise_graph.sense.network.contexts import marking_contexts, scored_contexts


def senses(
    network: Network,
    word: str,
    *,
    embedding: Embedding | None = None,
    topn: int = 6,
    limit: int | None = None,
) -> pd.DataFrame:
    """A word's senses, commonest first, each with the contexts that mark it and its nearest words.

    ``nearest`` searches the sense's own identity, and is empty without an ``embedding``. ``limit`` keeps
    that many senses.
    """
    require_kind("senses", network, Network)
    require_count("topn", topn)
    if limit is not None:
        require_count("limit", limit)
    names, word = network.vocabulary, network.settings.tokenizer.normalize(str(word))
    rows = names.sense_rows(word)
    rows = rows[np.argsort(-names.sense_counts[rows], kind="stable")][:limit]
    table, nearest = names.table(rows).drop(columns="word"), {}
    if embedding is not None:
        require_kind("embedding", embedding, Embedding)
        nearest = embedding.senses(word, topn=topn).set_index("identity")["nearest"].to_dict()
    return table.assign(
        share=table["count"] / names.word_counts[names.word_row(word)],
        per_million=1e6 * table["count"] / names.identity_counts[names.sense_identities[rows]],
        contexts=marking_contexts(network, rows, topn),
        nearest=[nearest.get(identity, []) for identity in table["identity"]],
    )


def contexts(network: Network, word: str, identity: str, *, topn: int = 10) -> pd.DataFrame:
    """The words that occur near a sense more than expected: context, weight, expected and score.

    ``weight`` counts how often one is near, and ``score`` is the log-likelihood ratio.
    """
    require_kind("contexts", network, Network)
    require_count("topn", topn)
    names = network.vocabulary
    row = names.sense_row(network.settings.tokenizer.normalize(str(word)), str(identity))
    ((words, seen, expected, scores),) = scored_contexts(network, [row], topn)
    found = [names.words[word] for word in words]
    return pd.DataFrame({"context": found, "weight": seen, "expected": expected, "score": scores})
