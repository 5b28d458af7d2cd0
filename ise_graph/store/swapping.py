"""Giving a whole replacement its corpus's name. Each step can be cut short, and done again.

The old corpus is renamed out of the way and deleted last, as that takes far longer than the rest.
"""

from ise_graph.runtime import progress
from ise_graph.store.connection import Connection, Transaction
from ise_graph.store.dropping import delete_corpus
from ise_graph.store.nodes import LABELS, node_ids
from ise_graph.store.records import RETIRED, STAGING, find_corpus
from ise_graph.store.writer import Writer


def swap(writer: Writer) -> None:
    """Decide for the replacement, in one transaction, and put it in the corpus's place."""

    def decide(transaction: Transaction) -> None:
        transaction.run("corpus/update", corpus=STAGING + writer.corpus, properties={"state": "staged"})
        transaction.run("corpus/update", corpus=writer.corpus, properties={"state": "dropping"})

    writer.transact(decide)
    finish_swap(writer)


def swap_pending(connection: Connection, name: str) -> bool:
    staged = find_corpus(connection, STAGING + name)
    return staged is not None and staged["state"] == "staged"


def finish_swap(writer: Writer) -> None:
    """Do what is left of a swap that was decided, if there is one."""
    take_name(writer)
    if find_corpus(writer.connection, RETIRED + writer.corpus):
        delete_corpus(writer.on(RETIRED + writer.corpus))


def take_name(writer: Writer) -> None:
    """The part of a swap that readers wait for."""
    connection, name = writer.connection, writer.corpus
    if not swap_pending(connection, name):
        return
    if find_corpus(connection, name):
        _rename(writer, RETIRED + name, "dropping", "Setting the old corpus aside")
    _rename(writer.on(STAGING + name), name, "ready", "Renaming the replacement")


def _rename(writer: Writer, name: str, state: str, description: str) -> None:
    """The Corpus node goes last. So once it has left a name, no node of that name is this corpus's."""
    ids = node_ids(writer.connection, writer.corpus, *LABELS)
    with progress.task(description, total=len(ids)) as task:
        writer.write_rows("load/rename", {"ids": ids}, parallel=True, task=task, name=name)
    writer.update(name=name, state=state)
