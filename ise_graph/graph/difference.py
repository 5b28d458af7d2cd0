"""How a stored corpus differs from its source, apart from what the user added and removed by hand."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ise_graph.corpus.corpus import Corpus
from ise_graph.graph.incoming import sort_out
from ise_graph.graph.matching import counts_rows
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import listing
from ise_graph.store.changes.overrides import Marks, Overrides, adopting
from ise_graph.store.documents import property_name
from ise_graph.store.model import Node, as_names, hashed
from ise_graph.store.records import CorpusRecord
from ise_graph.store.sources import Links, Relinking, compare_links
from ise_graph.store.stored import StoredCorpus

OUTCOMES = ("added", "replaced", "removed")
REMEMBERED_SYNCS = 7

# Any sync may lose this share of the source's documents, or this many.
_USUAL_SHARE, _FEW = 0.1, 3


@dataclass(frozen=True)
class Difference:
    """``old`` are the stored documents that go or are replaced, and ``new`` those that come.

    ``outcomes`` has one of OUTCOMES for each of their ids. ``kept`` has the ids of documents that are left
    as the user added them, ``disputed`` those among them of which the source has another version, and
    ``unsure`` those that may have come from the source after all. ``held_back`` has the rows that the user
    removed. ``lost`` counts the documents that go or lose a value, and ``refusal`` is why that takes force.
    """

    old: list[Node]
    new: list[Node]
    outcomes: dict[str, str]
    kept: list[str]
    disputed: list[str]
    unsure: list[str]
    held_back: set[str]
    marks: Marks
    relinking: Relinking
    lost: int
    refusal: str | None


def compare(stored: StoredCorpus, corpus: Corpus, links: Links, force: bool) -> Difference:
    record, overrides = stored.record, Overrides(stored)
    record.require_ready()
    ids = dict.fromkeys(document.id for document in corpus.documents)
    # Without `details`, ids that were made from the text count as given. This is the whole source, so they
    # are those of a fresh load.
    replaced, new = sort_out(stored, replace(corpus, details=None))
    present = [id for id in stored.nodes("documents")["id"] if isinstance(id, str)]
    own = set(filter(overrides.is_added, present))
    unsure = [] if record.is_tracked else [id for id in present if id not in ids and id not in own]
    own.update(unsure)
    disputed = set() if force else {node["id"] for node in replaced} & own
    gone = stored.documents(id for id in present if id not in ids and id not in own)
    old = [node for node in (*replaced, *gone) if node["id"] not in disputed]
    new = [node for node in new if node["id"] not in disputed]
    shifting = not corpus.columns.get("id") or counts_rows(list(ids))
    held_back = _held_back(overrides, old, new, shifting)
    new = [node for node in new if node["id"] not in held_back]

    outcomes = {node["id"]: "added" for node in new}
    outcomes |= {node["id"]: "replaced" if node["id"] in outcomes else "removed" for node in old}
    adopted = own.intersection(ids) - disputed
    marks = {**overrides.adding(unsure), **adopting(adopted)}
    wanted = {id: links.get(id, ()) for id in ids if id not in held_back and id not in disputed}
    relinking = compare_links(stored, wanted)
    losses = _losses(record, corpus, len(present) - len(own - adopted), old, new)
    kept = [sorted(each) for each in (own - adopted, disputed, unsure)]
    return Difference(old, new, outcomes, kept[0], kept[1], kept[2], held_back, marks, relinking, *losses)


def _held_back(overrides: Overrides, old: Sequence[Node], new: Sequence[Node], shifting: bool) -> set[str]:
    """The ids in the source of the documents that the user removed.

    Where ids are ``shifting``, as row numbers and those made from the content are, the text tells.
    """
    if not overrides.removed:
        return set()
    stored, leaving = {node["id"] for node in old}, Counter(hashed(node.get("text")) for node in old)
    by_id, by_text = {}, defaultdict[str, list[str]](list)
    for node in new:
        by_id[hashed(node["id"])] = node["id"], (text := hashed(node["text"]))
        by_text[text].append(node["id"])
    held = set()
    for id_hash, text in overrides.removed:
        id, text_now = by_id.get(id_hash, (None, ""))
        if text_now != text and shifting and len(by_text[text]) > leaving[text]:
            held.add(by_text[text].pop())
        elif id is not None and (text_now == text or not (id in stored or (shifting and leaving[text_now]))):
            held.add(id)
    return held


def _losses(
    record: CorpusRecord, corpus: Corpus, total: int, old: Sequence[Node], new: Sequence[Node]
) -> tuple[int, str | None]:
    successors = {node["id"]: node for node in new}
    replaced = [node for node in old if node["id"] in successors]
    # A query on a property that was renamed still returns every row, with null.
    blanked = _filled(replaced) - _filled([successors[node["id"]] for node in replaced])
    removed = len(old) - len(replaced)
    lost = removed + max(blanked.values(), default=0)
    columns = {name for document in corpus.documents for name in document.metadata}
    there = {"text", *map(property_name, columns), *["label"] * any(d.labels for d in corpus.documents)}
    # What one sync lost may have been forced. What two did is usual, as in a window that rolls.
    usual = sorted([0, 0, *record.losses])[-2]
    if blanked.keys() <= there and lost <= min(max(_USUAL_SHARE * total, _FEW, 2 * usual), total / 2):
        return lost, None
    losses = [f"delete {removed:,}"] * (removed > 0)
    losses += [f"take {listing(sorted(blanked))} from {lost - removed:,}"] * bool(blanked)
    return lost, (
        f"This sync would {' and '.join(losses)} of the {total:,} documents that {record.name!r} has "
        "from its source, so it changes nothing. Check that the source is whole and has the same ids and "
        f"columns, or use {option('force', True)}."
    )


def _filled(nodes: Sequence[Node]) -> Counter[str]:
    """How many documents have a value in each column. "file" comes and goes with the number of files."""
    return Counter(
        name
        for node in nodes
        for name in ("text", "label", *as_names(node.get("ise_metadata")))
        if name != "file" and node.get(name) not in (None, "")
    )
