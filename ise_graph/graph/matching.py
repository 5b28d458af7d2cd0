"""Which incoming documents a corpus holds already, and under which ids."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import count

from ise_graph.corpus.corpus import Corpus, LabeledCorpus, content_id
from ise_graph.corpus.labels import tidy_label
from ise_graph.runtime.advice import either, option
from ise_graph.runtime.errors import InputError, listing
from ise_graph.runtime.progress import log
from ise_graph.store.documents import document_properties
from ise_graph.store.model import Node
from ise_graph.store.stored import StoredCorpus

_SAMPLED_TEXTS = 10
_COMPARED_TEXTS = 50
_NUMBERED = re.compile(r"([^0-9]*)([0-9]{1,12})")


def match(stored: StoredCorpus, given: LabeledCorpus, made: Sequence[bool]) -> tuple[list[str], list[int]]:
    """The id that each document has or is to have in the graph, and the rows that are new or changed.

    An id that was ``made`` from the text and labels says nothing about the other columns. Such a document
    never replaces one: it is a stored one in every column, or it takes the next free number.
    """
    ids = [document.id for document in given.corpus.documents]
    digests = {id: node["ise_digest"] for id, node in stored.named("documents", ids, ["ise_digest"]).items()}
    nodes = ((row, document_properties(given, row, 0)) for row in range(len(ids)))
    pending = {row: node for row, node in nodes if digests.get(ids[row]) != node["ise_digest"]}
    settled = {id for row, id in enumerate(ids) if row not in pending or not made[row]}

    named = {ids[row]: row for row in pending if not made[row] and ids[row] in digests}
    for old in stored.documents(named):
        new = pending[row := named[old["id"]]]
        if ("file" in old) != ("file" in new) and _content(old, given, True) == _content(new, given, True):
            del pending[row]

    hashes = sorted({_hash(ids[row]) for row in pending if made[row]})
    copies = {id for row in stored.read_rows("changes/copies", {"hashes": hashes}) for id in row["ids"]}
    others = list(stored.documents(sorted(copies - settled)))
    # By digest first, and then by what a row says, however its file was read.
    for said in (lambda node: node.get("ise_digest"), lambda node: _content(node, given)):
        free = defaultdict[Hashable, list[Node]](list)
        for old in others:
            if old["id"] not in settled:
                free[_hash(old["id"]), said(old)].append(old)
        for row, new in list(pending.items()):
            alike = free[_hash(ids[row]), said(new)] if made[row] else []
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


def counts_rows(ids: Sequence[str], gaps: bool = False) -> bool:
    """Whether ids count from 0 or 1, as "row1" and "row2" do too.

    With ``gaps``, half of the rows may have been left out, if the rest is in order.
    """
    found = [each for id in ids if (each := _NUMBERED.fullmatch(id))]
    if len(found) < max(len(ids), 2) or len({each[1] for each in found}) > 1:
        return False
    numbers = [int(each[2]) for each in found]
    room = len(ids) * (2 if gaps and numbers == sorted(numbers) else 1)
    return min(numbers) <= 1 and max(numbers) - min(numbers) < room


def without_row_numbers(stored: StoredCorpus, given: Corpus | LabeledCorpus) -> Corpus | LabeledCorpus:
    """The documents with ids made from their content, if their own only number the rows of another file.

    Real ids may count from 1 too, but then most of them name a stored document with much the same text.
    """
    corpus = given if isinstance(given, Corpus) else given.corpus
    texts = {document.id: document.text for document in corpus.documents}
    numbered = corpus.details is not None and counts_rows(list(texts), gaps=True)  # and read from a table
    if not numbered or not (taken := list(stored.named("documents", texts))):
        return given
    sample = stored.named("documents", taken[:: len(taken) // _COMPARED_TEXTS + 1], ["text"])
    tokenizer = stored.record.settings.tokenizer
    words = {id: set(tokenizer(str(node["text"]))) for id, node in sample.items()}

    def is_revision(id: str) -> bool:
        own = set(tokenizer(texts[id]))
        shared = {other: len(own & each) / max(len(own | each), 1) for other, each in words.items()}
        # Texts from one template all have much in common, so it must have more with its old self.
        others = (share for other, share in shared.items() if words[other] != words[id])
        return own == words[id] or shared[id] > max([1 / 3, *others])

    if 2 * sum(map(is_revision, sample)) >= len(sample):
        return given
    log.warning(
        f"The ids {listing(texts, 3)} look like row numbers: {len(taken):,} stored documents have them, with "
        "other texts. Those stay, and these get ids made from their content. To replace, remove them first."
    )
    documents, copies = [], Counter[str]()
    for document in corpus.documents:
        copies[id := content_id(document.text, document.labels)] += 1
        documents.append(replace(document, id=id + f"-{copies[id]}" * (copies[id] > 1)))
    columns = {name: value for name, value in corpus.columns.items() if name != "id"}
    corpus = replace(corpus, documents=documents, columns=columns)
    return corpus if isinstance(given, Corpus) else replace(given, corpus=corpus)


def refuse_lost_labels(stored: StoredCorpus, corpus: Corpus, labels: Sequence[str]) -> None:
    """Read without their labels, stored documents would all be stored a second time."""
    if corpus.columns.get("label") is False or any(document.labels for document in corpus.documents):
        return
    texts = [document.text for document in corpus.documents[:: len(corpus) // _SAMPLED_TEXTS + 1]]
    ids = {content_id(text, own): text for text in texts for own in ((label,) for label in labels)}
    unlabeled = stored.named("documents", (content_id(text, ()) for text in texts))
    if not unlabeled and len({ids[id] for id in stored.named("documents", ids)}) > len(set(texts)) / 2:
        raise InputError(
            "These documents are stored with labels, and were now read without any. Give their labels as at "
            f"the load, with {option('label')} or {option('label_file')}, or use "
            f"{either('--label none', 'label=False')} to add them again as unlabeled."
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
