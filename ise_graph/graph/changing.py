"""Adding and removing the documents of a stored corpus."""

from collections import Counter
from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Any

import pandas as pd

from ise_graph.corpus.corpus import Corpus, LabeledCorpus
from ise_graph.corpus.identities import recognize
from ise_graph.graph.incoming import require_heap, sort_out, stored_ids
from ise_graph.graph.matching import without_row_numbers
from ise_graph.graph.meaning_upkeep import carry_over, keeping_step
from ise_graph.runtime.errors import InputError, listing
from ise_graph.runtime.progress import log
from ise_graph.store.changes.applying import change, write_marks
from ise_graph.store.changes.finding import Node
from ise_graph.store.changes.overrides import Marks, Overrides, is_tracked, removing
from ise_graph.store.documents import to_labeled
from ise_graph.store.dropping import refuse_attached
from ise_graph.store.sources.links import stored_links
from ise_graph.store.stored import StoredCorpus
from ise_graph.store.writer import Writer

_FITTING = ("threshold", "topics", "iterations", "seed")


def add(
    stored: StoredCorpus, corpus: Corpus | LabeledCorpus, *, refit: bool = False, detach: bool = False
) -> dict[str, Any]:
    if not isinstance(corpus, Corpus | LabeledCorpus):
        raise InputError(
            f"add needs what ise.read returns, not {type(corpus).__name__}. For a source, use add_files."
        )
    cut = stored.cut_change()  # which `writing` finishes, and which counts as this call's work
    with stored.writing(detach):
        corpus = without_row_numbers(stored.finder(), stored.record().settings.tokenizer, corpus)
        old, new = sort_out(stored.finder(), stored.record().settings, corpus)
        if stored.store.local:
            require_heap(new)
        marks = Overrides(stored.connection, stored.name).adding(node["id"] for node in new)
        refitted = change_documents(stored, old, new, marks, refit, detach)
        ids = stored_ids(stored.finder(), stored.record().settings, corpus) if cut else ()
        present = set(ids) - {node["id"] for node in new}
        resumed = Counter(outcome for id, outcome in cut.items() if id in present)
        added, replaced = len(new) - len(old) + resumed["added"], len(old) + resumed["replaced"]
        done = {"added": added, "replaced": replaced, "unchanged": len(corpus) - added - replaced}
        return {**stored.status(), **done, "refitted": refitted}


def remove(
    stored: StoredCorpus, ids: str | Iterable[Any], *, refit: bool = False, detach: bool = False
) -> dict[str, Any]:
    if isinstance(ids, bytes | pd.DataFrame) or not isinstance(ids, str | Integral | Iterable):
        raise InputError(f"remove needs the ids of documents, not {type(ids).__name__}.")
    wanted = list(dict.fromkeys(map(str, [ids] if isinstance(ids, str | Integral) else ids)))
    cut = stored.cut_change()
    with stored.writing(detach):
        old = stored.finder().documents(wanted)
        found = {node["id"] for node in old} | {id for id in wanted if cut.get(id) == "removed"}
        if missing := [id for id in wanted if id not in found]:
            log.warning(f"{stored.name!r} has no document with the id {listing(missing, 5)}.")
        refitted = change_documents(stored, old, [], removing(old), refit, detach)
        return {**stored.status(), "removed": len(found), "missing": missing, "refitted": refitted}


def change_documents(
    stored: StoredCorpus, old: Sequence[Node], new: Sequence[Node], marks: Marks, refit: bool, detach: bool
) -> bool:
    """Returns whether the corpus was refitted."""
    with stored.writer() as writer, keeping_step(stored, writer, bool(old), bool(new)):
        refitted = refit and _refit(stored, old, new, marks, detach)
        if not refitted and (old or new):
            change(writer, old, new, marks, detach=detach)
        writer.write("runs/withdraw")
    return refitted


def _refit(
    stored: StoredCorpus, old: Sequence[Node], new: Sequence[Node], marks: Marks, detach: bool
) -> bool:
    """Load the corpus anew as it is to be, unless that would give no token another identity."""
    record, gone = stored.record(), {node["id"] for node in old}
    settings = record.settings
    options = {name: value for name, value in settings.identity_options.items() if name in _FITTING}
    if not options:
        log.warning(f"The identities of {stored.name!r} are given, not fitted, so there is nothing to refit.")
        return False
    nodes = [*(node for node in stored.finder().documents() if node["id"] not in gone), *new]
    # In this order, words are numbered as a fresh read numbers them, which the topics depend on.
    current = to_labeled(record, sorted(nodes, key=lambda node: node.get("ise_position", 0)))
    fitted = recognize(current.corpus, settings.kind, **options)
    if _identities(fitted).equals(_identities(current)):
        log.info("Refitting gives every token the identity that it has, so nothing is discarded.")
        return False
    if not detach:
        refuse_attached(stored.connection, stored.name)
    log.warning(
        f"Refitting loads {stored.name!r} anew. That discards your edits in Cypher, its vectors and its "
        "runs, once the new graph is whole. Until then, Ctrl-C keeps them."
    )
    marks = {**dict.fromkeys(Overrides(stored.connection, stored.name).keys, True), **marks}

    def finish(replacement: Writer, _: object) -> None:
        write_marks(replacement, marks, is_tracked(record))
        carry_over(stored, replacement)

    network = {name: getattr(settings, name) for name in ("window", "min_count", "min_edge_weight")}
    network |= {"compact": bool(record["compact"]), "finish": finish}
    kept, links = {node["id"] for node in nodes}, stored_links(stored.connection, stored.name)
    network["links"] = {id: own for id, own in links.items() if id in kept}
    stored.store.load(stored.name, fitted, **network, replace=True, detach=detach)
    return True


def _identities(labeled: LabeledCorpus) -> pd.Index:
    return pd.Index(labeled.identities, dtype=object)[labeled.token_identities]
