"""Making a stored corpus compact, in place. After every step it exports the same network as before."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from ise_graph.runtime import progress
from ise_graph.store.batches import slices
from ise_graph.store.compact import HEAVY, Recount, compact_properties
from ise_graph.store.edges import create_edges
from ise_graph.store.exporting import EdgeReader, open_reader
from ise_graph.store.records import get_corpus
from ise_graph.store.writer import Writer

_SENSES_PER_BATCH = 500
_RELATIONSHIPS_PER_BATCH = 50_000


def make_compact(writer: Writer) -> None:
    connection, record = writer.connection, get_corpus(writer.connection, writer.corpus)
    reader = open_reader(connection, record)
    recount = reader.recount or Recount.read(connection, record, reader.vocabulary, HEAVY)
    rows = np.arange(len(reader.vocabulary))
    stored = replace(reader, recount=None).stored_contexts(rows)
    if not reader.recount:
        # The user deleted these. Weight 0 keeps them so, once missing light edges are counted again.
        for part, counted in recount.blocks(rows):
            deleted = recount.unstored(counted, stored[part])
            if deleted.nnz:
                deleted.data[:] = 0
                create_edges(writer, "CO_OCCURS", deleted, reader.ids["senses"][part], reader.ids["words"])
        writer.update(**compact_properties(record.settings, recount.heavy))
    with progress.task("Deleting the light edges", total=len(rows)) as task:
        for part, counted in recount.blocks(rows):
            needed = (stored[part] != counted) + (counted >= recount.heavy)
            _delete_all_but(writer, reader, part, needed, recount.heavy)
            task.advance(counted.shape[0])


def _delete_all_but(writer: Writer, reader: EdgeReader, senses: slice, needed: csr_array, heavy: int) -> None:
    ids, words = reader.ids["senses"][senses], reader.ids["words"][needed.indices]
    kept = [each.tolist() for each in np.split(words, needed.indptr[1:-1])]
    for rows in slices(len(ids), _SENSES_PER_BATCH):
        writer.repeat(
            "drop/light_edges", limit=_RELATIONSHIPS_PER_BATCH, heavy=heavy, ids=ids[rows], kept=kept[rows]
        )
