"""How the counts of some documents differ before and after a change."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, diags_array, vstack

from ise_graph.sense.network.building import index_senses
from ise_graph.sense.network.vocabulary import Vocabulary
from ise_graph.store.changes.crossing import Crossing
from ise_graph.store.changes.plan import Edges
from ise_graph.store.counting import Tokens
from ise_graph.store.documents import to_labeled
from ise_graph.store.model import Ids, Key, Mask, Node
from ise_graph.store.stored import StoredCorpus


@dataclass(frozen=True)
class Difference:
    """``keys`` has, by kind, the nodes that the change reaches, and all else is by their rows.

    For each sense, ``tokens`` and ``documents`` are how many of these it gains. The weights of ``contexts``
    and ``mentions`` are gains too. A loss is negative. ``counted`` has the weights that the documents at
    hand gave the pairs of ``contexts`` before; in a compact corpus, those are all documents.
    """

    keys: dict[str, list[Key]]
    sense_words: Ids
    sense_identities: Ids
    tokens: Ids
    documents: Ids
    contexts: Edges
    mentions: Edges
    counted: Ids


def count_difference(
    stored: StoredCorpus, old: Sequence[Node], new: Sequence[Node], crossing: Crossing
) -> Difference:
    record, nodes = stored.record, [*old, *crossing.bystanders, *new]
    labeled = to_labeled(record, ({**node, "ise_position": row} for row, node in enumerate(nodes)))
    ids = {id: column for column, id in enumerate(dict.fromkeys(node["id"] for node in nodes))}
    documents: list[Key] = [[id] for id in ids]
    if not len(labeled.corpus.tokens):
        none = np.zeros(0, np.int64)
        keys = {"senses": [], "words": [], "identities": [], "documents": documents}
        no_edges = Edges(none, none, none)
        return Difference(keys, none, none, none, none, no_edges, no_edges, none)

    names, rows = index_senses(labeled, 1)[0], np.arange(len(nodes))
    columns = csr_array((np.ones(len(nodes), np.int64), (rows, [ids[node["id"]] for node in nodes])))

    def count(present: Mask, rare: set[str]) -> tuple[csr_array, csr_array]:
        tokens = Tokens.over(names, rare, labeled, record.settings).within(present)
        contexts = vstack([block.astype(np.int64) for _, block in tokens.contexts()], format="csr")
        return contexts, tokens.mentions() @ columns

    contexts_before, before = count(rows < len(nodes) - len(new), crossing.rare_before)
    contexts_after, after = count(rows >= len(old), crossing.rare_after)
    tokens, reached = after.sum(axis=1) - before.sum(axis=1), contexts_after != contexts_before
    if record.compact:
        reached += _of_deleted_nodes(stored, names, np.flatnonzero(tokens > 0), contexts_before)
    contexts, counted = _gains(contexts_before, contexts_after, reached)
    mentions, _ = _gains(before, after, after != before)

    senses = np.union1d(contexts.sources, mentions.sources)
    words = np.union1d(contexts.targets, names.sense_words[senses])
    identities = np.unique(names.sense_identities[senses])
    keys = {
        "senses": names.table(senses)[["word", "identity"]].to_numpy().tolist(),
        "words": [[names.words[row]] for row in words.tolist()],
        "identities": [[names.identities[row]] for row in identities.tolist()],
        "documents": documents,
    }
    return Difference(
        keys,
        sense_words=np.searchsorted(words, names.sense_words[senses]),
        sense_identities=np.searchsorted(identities, names.sense_identities[senses]),
        tokens=tokens[senses],
        documents=(np.diff(after.indptr) - np.diff(before.indptr))[senses],
        contexts=Edges(
            senses.searchsorted(contexts.sources), words.searchsorted(contexts.targets), contexts.weights
        ),
        mentions=mentions._replace(sources=np.searchsorted(senses, mentions.sources)),
        counted=counted,
    )


def _gains(before: csr_array, after: csr_array, reached: csr_array) -> tuple[Edges, Ids]:
    """The gains of the pairs that ``reached`` marks, and their weights before."""
    rows, columns = reached.nonzero()
    if not len(rows):  # for which scipy gives no array
        return Edges(rows, columns, np.zeros(0, np.int64)), np.zeros(0, np.int64)
    return Edges(rows, columns, after[rows, columns] - before[rows, columns]), before[rows, columns]


def _of_deleted_nodes(stored: StoredCorpus, names: Vocabulary, senses: Ids, contexts: csr_array) -> csr_array:
    """Marks the edges of those of these senses, and of their words, that the user has deleted.

    Such a node may come back now, and its light edges must not come back with it.
    """
    words = np.unique(names.sense_words[senses])
    rows, columns = np.zeros(len(names)), np.zeros(len(names.words))
    keys = names.table(senses)[["word", "identity"]].to_numpy().tolist()
    rows[senses] = [not node for node in stored.look_up("senses", keys)]
    columns[words] = [not node for node in stored.look_up("words", [[names.words[w]] for w in words])]
    return csr_array((diags_array(rows) @ contexts + contexts @ diags_array(columns)) > 0)
