"""Which incoming documents a corpus holds already, and under which ids."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import count

from ise_graph.runtime.errors import InputError, listing
from ise_graph.runtime.progress import log
from ise_graph.store.changes.finding import Finder, Node
from ise_graph.store.documents import document_properties
from ise_graph.store.statements import statement
from ise_graph.text.corpus import Corpus, LabeledCorpus, content_id
from ise_graph.text.labels import tidy_label

_SAMPLED_TEXTS = 10


def match(finder: Finder, given: LabeledCorpus, made: Sequence[bool]) -> tuple[list[str], list[int]]:
    """The id that each document has or is to have in the graph, and the rows that are new or changed.

    An id that was ``made`` from the text and labels says nothing about the other columns. Such a document
    never replaces one: it is a stored one in every column, or it takes the next free number.
    """
    ids = [document.id for document in given.corpus.documents]
    digests = {id: node["ise_digest"] for id, node in finder.named("documents", ids, ["ise_digest"]).items()}
    nodes = ((row, document_properties(given, row, 0)) for row in range(len(ids)))
    pending = {row: node for row, node in nodes if digests.get(ids[row]) != node["ise_digest"]}
    settled = {id for row, id in enumerate(ids) if row not in pending or not made[row]}

    named = {ids[row]: row for row in pending if not made[row] and ids[row] in digests}
    for old in finder.documents(named):
        new = pending[row := named[old["id"]]]
        if ("file" in old) != ("file" in new) and _content(old, given, exact=True) == _content(
            new, given, exact=True
        ):
            del pending[row]

    hashes = sorted({_hash(ids[row]) for row in pending if made[row]})
    copies = {
        id for _, [row] in finder.each(statement("changes/copies"), "hashes", hashes) for id in row["ids"]
    }
    others = finder.documents(sorted(copies - settled))
    for by_digest in (True, False):
        free = defaultdict[Hashable, list[Node]](list)
        for old in others:
            if old["id"] not in settled:
                free[_hash(old["id"]), old.get("ise_digest") if by_digest else _content(old, given)].append(
                    old
                )
        for row, new in list(pending.items()):
            alike = (
                free[_hash(ids[row]), new["ise_digest"] if by_digest else _content(new, given)]
                if made[row]
                else []
            )
            if same := next((old for old in alike if _same_file(old, new)), None):
                alike.remove(same)
                settled.add(same["id"])
                ids[row] = same["id"]
                del pending[row]

    _report_twins([node for row, node in pending.items() if made[row]], others)
    taken, numbers = copies | settled, {own: count(1) for own in hashes}
    for row in pending:
        if made[row]:
            own = _hash(ids[row])
            ids[row] = next(id for n in numbers[own] if (id := own + f"-{n}" * (n > 1)) not in taken)
    return ids, list(pending)


def made_ids(corpus: Corpus) -> list[bool]:
    """Whether ``read`` made each id. A column that holds nothing but such ids names stored documents."""
    made = [_hash(d.id) == content_id(d.text, d.labels) for d in corpus.documents]
    given = corpus.details is None or (corpus.columns.get("id") and all(made))
    return [False] * len(made) if given else made


def refuse_lost_labels(finder: Finder, corpus: Corpus, labels: Sequence[str]) -> None:
    """Read without their labels, stored documents would all be stored a second time."""
    if corpus.columns.get("label") is False or any(document.labels for document in corpus.documents):
        return
    texts = [document.text for document in corpus.documents[:: len(corpus) // _SAMPLED_TEXTS + 1]]
    ids = {content_id(text, own): text for text in texts for own in ((label,) for label in labels)}
    unlabeled = finder.named("documents", (content_id(text, ()) for text in texts))
    if not unlabeled and len({ids[id] for id in finder.named("documents", ids)}) > len(set(texts)) / 2:
        raise InputError(
            "These documents are stored with labels, and were now read without any. Give their labels as "
            "at the load, with --label or --label-file, or use --label none to add them again as unlabeled."
        )


def _hash(id: str) -> str:
    return id.partition("-")[0]


def _content(node: Node, given: LabeledCorpus, exact: bool = False) -> Hashable:
    """What a row says, apart from its file. Among other rows, its 2 may be read as 2.0 or "2"."""
    names = [name for name in node.get("ise_metadata") or () if name != "file"]
    tags = [node.get("ise_identities"), node.get("ise_token_identities")] if given.kind == "tags" else None
    if exact:
        return repr([node.get("text"), node.get("labels"), tags, [(name, node.get(name)) for name in names]])
    return repr(tags), frozenset(
        (name.casefold(), tidy_label(str(node.get(name))).casefold()) for name in names
    )


def _same_file(old: Node, new: Node) -> bool:
    """The column "file" comes with reading several files at once, so a row may well lack it."""
    return "file" not in old or "file" not in new or old["file"] == new["file"]


def _report_twins(new: Sequence[Node], stored: Sequence[Node]) -> None:
    twins = {_hash(node["id"]): node for node in stored}
    if pairs := [(twins[_hash(node["id"])], node) for node in new if _hash(node["id"]) in twins]:
        names = {name for pair in pairs for node in pair for name in node.get("ise_metadata") or ()}
        differing = sorted(
            name for name in names if any(old.get(name) != own.get(name) for old, own in pairs)
        )
        log.warning(
            f"{len(pairs):,} document(s) have the text and labels of a stored one, but differ in "
            f"{listing(differing or ['tags'], 5)}, so both are kept. To replace one, give ids."
        )
