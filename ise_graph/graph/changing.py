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
from ise_graph.options.jobs import Changing, Placing
from ise_graph.runtime.errors import InputError, listing
from ise_graph.runtime.progress import log
from ise_graph.store.changes.applying import change, write_marks
from ise_graph.store.changes.overrides import Marks, Overrides, removing
from ise_graph.store.documents import to_labeled
from ise_graph.store.loading import Load
from ise_graph.store.meanings.upkeep import carry_over, catch_up, prepare_for_change
from ise_graph.store.model import Node
from ise_graph.store.replacing import refuse_attached
from ise_graph.store.sources import stored_links
from ise_graph.store.stored import Store
from ise_graph.store.writer import Writer

_FITTING = ("threshold", "topics", "iterations", "seed")


def add(writer: Writer, corpus: Corpus | LabeledCorpus, how: Changing) -> dict[str, Any]:
    """Here and in ``remove``, a cut change that the writer has finished counts as this call's work."""
    if not isinstance(corpus, Corpus | LabeledCorpus):
        raise InputError(
            f"add needs what ise.read returns, not {type(corpus).__name__}. For a source, use add_files."
        )
    corpus = without_row_numbers(writer, corpus)
    old, new = sort_out(writer, corpus)
    refitted = change_documents(writer, old, new, Overrides(writer).adding(node["id"] for node in new), how)
    present = set(stored_ids(writer, corpus) if writer.finished else ()) - {node["id"] for node in new}
    resumed = Counter(outcome for id, outcome in writer.finished.items() if id in present)
    added, replaced = len(new) - len(old) + resumed["added"], len(old) + resumed["replaced"]
    done = {"added": added, "replaced": replaced, "unchanged": len(corpus) - added - replaced}
    return {**writer.status(), **done, "refitted": refitted}


def remove(writer: Writer, ids: str | Iterable[Any], how: Changing) -> dict[str, Any]:
    if isinstance(ids, bytes | pd.DataFrame) or not isinstance(ids, str | Integral | Iterable):
        raise InputError(f"remove needs the ids of documents, not {type(ids).__name__}.")
    wanted = list(dict.fromkeys(map(str, [ids] if isinstance(ids, str | Integral) else ids)))
    old = list(writer.documents(wanted))
    found = {node["id"] for node in old} | {id for id in wanted if writer.finished.get(id) == "removed"}
    if missing := [id for id in wanted if id not in found]:
        log.warning(f"{writer.name!r} has no document with the id {listing(missing, 5)}.")
    refitted = change_documents(writer, old, [], removing(old), how)
    return {**writer.status(), "removed": len(found), "missing": missing, "refitted": refitted}


def change_documents(
    writer: Writer, old: Sequence[Node], new: Sequence[Node], marks: Marks, how: Changing
) -> bool:
    """Returns whether the corpus was refitted."""
    if writer.connection.local_home:
        require_heap(new)
    if writer.record.meanings and (old or new):
        prepare_for_change(writer, bool(new))
    refitted = how.refit and _refit(writer, old, new, marks, how.detach)
    if not refitted and (old or new):
        change(writer, old, new, marks, detach=how.detach)
    catch_up(writer)
    return refitted


def _refit(writer: Writer, old: Sequence[Node], new: Sequence[Node], marks: Marks, detach: bool) -> bool:
    """Load the corpus anew as it is to be, unless that would give no token another identity."""
    record, settings, gone = writer.record, writer.record.settings, {node["id"] for node in old}
    options = {name: value for name, value in settings.identity_options.items() if name in _FITTING}
    if not options:
        log.warning(f"The identities of {writer.name!r} are given, not fitted, so there is nothing to refit.")
        return False
    nodes = [*(node for node in writer.documents() if node["id"] not in gone), *new]
    # In this order, words are numbered as a fresh read numbers them, which the topics depend on.
    current = to_labeled(record, sorted(nodes, key=lambda node: node.get("ise_position", 0)))
    fitted = recognize(current.corpus, settings.kind, **options)
    if _identities(fitted).equals(_identities(current)):
        log.info("Refitting gives every token the identity that it has, so nothing is discarded.")
        return False
    if not detach:
        refuse_attached(writer)
    log.warning(
        f"Refitting loads {writer.name!r} anew. That discards your edits in Cypher, its vectors and its "
        "runs, once the new graph is whole. Until then, Ctrl-C keeps them."
    )
    marks, kept = {**dict.fromkeys(Overrides(writer).keys, True), **marks}, {node["id"] for node in nodes}
    links = {id: own for id, own in stored_links(writer).items() if id in kept}
    how = Placing(**Placing.among(vars(settings)), compact=bool(record.compact), replace=True, detach=detach)
    with Load(Store(writer.connection), writer.name, fitted, how, links).through_bolt() as replacement:
        write_marks(replacement, marks, record.is_tracked)
        replacement.update(reader=record.reader)
        carry_over(writer, replacement)
    return True


def _identities(labeled: LabeledCorpus) -> pd.Index:
    return pd.Index(labeled.identities, dtype=object)[labeled.token_identities]
