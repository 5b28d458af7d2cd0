"""The FROM relationships that join documents to the user's nodes."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import partial

from ise_graph.runtime import progress
from ise_graph.store.batches import Halving, slices
from ise_graph.store.connection import Connection, Transaction
from ise_graph.store.sources.rows import Target
from ise_graph.store.writer import Writer

Links = Mapping[str, Collection[Target]]  # by document id

_LINKS_PER_BATCH = 5_000


@dataclass(frozen=True)
class Relinking:
    """The links to make, as a document's id and a node, and those to delete, by the node's element id."""

    missing: list[tuple[str, Target]]
    stale: list[tuple[str, str]]


def compare_links(connection: Connection, corpus: str, wanted: Links) -> Relinking:
    """Only for the documents that ``wanted`` has. The links of any other go when it does."""
    present = {
        (row["id"], row["element"]) for row in connection.read("sources/links", corpus=corpus, nodes=False)
    }
    pairs = {(id, target.element): target for id, targets in wanted.items() for target in targets}
    return Relinking(
        [(id, target) for (id, element), target in pairs.items() if (id, element) not in present],
        [pair for pair in present if pair[0] in wanted and pair not in pairs],
    )


def relink(writer: Writer, relinking: Relinking) -> int:
    """Returns how many links were made."""
    stale, missing = relinking.stale, relinking.missing
    columns = {"ids": [id for id, _ in stale], "elements": [element for _, element in stale]}
    writer.write_rows("sources/unlink", columns, size=_LINKS_PER_BATCH)
    if not missing:
        return 0

    def link_part(transaction: Transaction, part: slice) -> int:
        elements = list({target.element for _, target in missing[part]})
        now = {Target.of(row["node"]) for row in transaction.run("sources/nodes", elements=elements)}
        same = [(id, target.element) for id, target in missing[part] if target in now]
        columns = {"ids": [id for id, _ in same], "elements": [element for _, element in same]}
        return int(transaction.run("sources/link", corpus=writer.corpus, **columns)[0]["created"])

    made, halving = 0, Halving()
    with progress.task("Linking documents", total=len(missing)) as task:
        for rows in slices(len(missing), _LINKS_PER_BATCH):
            made += sum(halving.run(lambda part: writer.transact(partial(link_part, part=part)), rows))
            task.advance(rows.stop - rows.start)
    if made < len(missing):
        progress.log.warning(
            f"{len(missing) - made:,} nodes were deleted or changed since the query ran, so their "
            "documents are not linked. The next `ise sync` takes that in."
        )
    return made


def link(writer: Writer, wanted: Links) -> None:
    if wanted:
        relink(writer, compare_links(writer.connection, writer.corpus, wanted))


def stored_links(connection: Connection, corpus: str) -> Links:
    """For a corpus that is loaded anew from its own documents."""
    links: dict[str, list[Target]] = {}
    for row in connection.read("sources/links", corpus=corpus, nodes=True):
        links.setdefault(row["id"], []).append(Target.of(row["node"]))
    return links
