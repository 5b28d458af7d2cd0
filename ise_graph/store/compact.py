"""A compact corpus stores only its heavy context edges. The others are counted again from its documents.

A pair's weight is that of its relationships, if it has any, so edits are honored. Otherwise it is the
documents' count if that is light, and 0 if it is heavy: that relationship was deleted.
"""

import numpy as np

from ise_graph.runtime import progress
from ise_graph.store import counting
from ise_graph.store.batches import slices
from ise_graph.store.content import compact_properties
from ise_graph.store.edges import create_edges
from ise_graph.store.exporting import EdgeReader, unstored
from ise_graph.store.writer import Writer

_SENSES_PER_BATCH = 500
_RELATIONSHIPS_PER_BATCH = 50_000


def make_compact(writer: Writer) -> None:
    """In place. After every step, the corpus exports the same network as before."""
    record, reader = writer.record, EdgeReader.open(writer)
    tokens, heavy = reader.tokens or reader.read_tokens(writer), record.compact or counting.HEAVY
    senses, words = reader.ids["senses"], reader.ids["words"]
    stored = reader.stored_contexts(writer, np.arange(len(senses)))
    if not record.compact:
        # The user deleted these. Weight 0 keeps them so, once missing light edges are counted again.
        for part, counted in tokens.contexts():
            deleted = unstored(counted, stored[part], heavy)
            if deleted.nnz:
                deleted.data[:] = 0
                create_edges(writer, "CO_OCCURS", deleted, senses[part], words)
        writer.update(**compact_properties(record.settings, heavy))
    with progress.task("Deleting the light edges", total=len(senses)) as task:
        for part, counted in tokens.contexts():
            needed = (stored[part] != counted) + (counted >= heavy)
            kept = [each.tolist() for each in np.split(words[needed.indices], needed.indptr[1:-1])]
            for rows in slices(len(kept), _SENSES_PER_BATCH):
                batch = {"ids": senses[part][rows], "kept": kept[rows]}
                writer.repeat("drop/light_edges", limit=_RELATIONSHIPS_PER_BATCH, heavy=heavy, **batch)
            task.advance(counted.shape[0])
