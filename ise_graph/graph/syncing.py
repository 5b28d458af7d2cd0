"""Bringing a stored corpus in step with its source, which is a query or files."""

import json
import shlex
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from ise_graph.corpus.corpus import Corpus
from ise_graph.graph.changing import change_documents
from ise_graph.graph.difference import OUTCOMES, REMEMBERED_SYNCS, Difference, compare
from ise_graph.graph.embedding import check_training, embed
from ise_graph.graph.incoming import require_heap
from ise_graph.graph.querying import read_query, refuse_both
from ise_graph.graph.reading import read_like
from ise_graph.graph.run_changes import as_records, changes
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError, listing
from ise_graph.runtime.progress import log
from ise_graph.store.changes.applying import write_marks
from ise_graph.store.changes.overrides import is_tracked
from ise_graph.store.sources.links import Links, relink
from ise_graph.store.stored import StoredCorpus


def sync(
    stored: StoredCorpus,
    source: Any = None,
    *,
    cypher: str | None = None,
    dry_run: bool = False,
    force: bool = False,
    detach: bool = False,
    **reading: Any,
) -> dict[str, Any]:
    refuse_both(source, cypher)
    for name, value in (("dry_run", dry_run), ("force", force), ("detach", detach)):
        if not isinstance(value, bool):
            raise InputError(f"{name} must be True or False, not {value!r}.")
    if dry_run:
        corpus, links = _read(stored, source, cypher, reading)
        difference = stored.when_ready(lambda _: compare(stored, corpus, links, force))
        if refused := bool(difference.refusal and not force):
            log.warning(difference.refusal)
        return _summary(stored, corpus, difference) | {"dry_run": True, "needs_force": refused}

    cut = stored.cut_change()  # which `writing` finishes, and which counts as this call's work
    with stored.writing(detach) as writer:
        corpus, links = _read(stored, source, cypher, reading)
        difference = compare(stored, corpus, links, force)
        if difference.refusal and not force:
            raise InputError(difference.refusal)
        if stored.store.local:
            require_heap(difference.new)
        record, marks = stored.record(), difference.marks
        if not is_tracked(record) or (marks and not difference.outcomes):
            write_marks(writer, marks, tracked=True)
        change_documents(stored, difference.old, difference.new, marks, False, detach)
        if difference.outcomes:
            writer.update(losses=[*(record["losses"] or ()), difference.lost][-REMEMBERED_SYNCS:])
        linked = relink(writer, difference.relinking)
        given = source is not None or cypher is not None or reading.keys() - {"need_labels"}
        if given and (columns := _to_remember(_columns(stored), corpus.columns)):
            writer.update(columns=json.dumps(columns))
        done = replace(difference, outcomes=difference.outcomes | cut)
        return _summary(stored, corpus, done) | {"linked": linked}


def update(stored: StoredCorpus, **training: Any) -> dict[str, Any]:
    """A whole night. A corpus without a source on record gets its documents from ``add``."""
    check_training(**training)
    origin = _columns(stored).get("origin", {})
    with stored.writer():
        synced = sync(stored) if origin.get("paths") or origin.get("cypher") else {}
        summary = embed(stored, warm_start=stored.record()["run"] is not None, if_changed=True, **training)
        table = changes(stored, None, None)
    counts = {outcome: synced.get(outcome, 0) for outcome in OUTCOMES}
    return summary | counts | {"changes": as_records(table) if summary["trained"] else []}


def _read(
    stored: StoredCorpus, source: Any, cypher: str | None, reading: Mapping[str, Any]
) -> tuple[Corpus, Links]:
    if source is None and cypher is None:
        origin = _columns(stored).get("origin", {})
        source, cypher = [Path(path) for path in origin.get("paths", ())], origin.get("cypher")
        if not (source or cypher):
            name = shlex.quote(stored.name)
            raise InputError(
                f"{stored.name!r} has no source on record. Name one, which is then remembered: "
                f"`ise sync {name} FILE...` or `ise sync {name} --cypher QUERY`."
            )
    if cypher is not None:
        return read_query(stored.connection, cypher, partial(read_like, stored), reading)
    return source if isinstance(source, Corpus) and not reading else read_like(stored, source, **reading), {}


def _columns(stored: StoredCorpus) -> dict[str, Any]:
    return dict(json.loads(stored.record()["columns"]))


def _to_remember(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, Any] | None:
    """How the source was read, if that is news and it can be read again, as a frame cannot."""
    before, origin = old.get("origin", {}), dict(new.get("origin", {}))
    if origin.get("paths"):
        # What was once said about the files' layout was used again, without being given again.
        kept = dict(before.get("given", {}))
        if origin["paths"] != before.get("paths"):
            kept.pop("label_file", None)
        origin["given"] = kept | origin["given"]
    elif "cypher" not in origin:
        return None
    # A query without rows has no columns to choose from.
    columns = {**(new if "text" in new else old), "origin": origin}
    return None if columns == old else columns


def _summary(stored: StoredCorpus, corpus: Corpus, difference: Difference) -> dict[str, Any]:
    if difference.disputed:
        log.warning(
            f"The source has another version of {listing(difference.disputed, 5)} than `ise add` gave. Yours "
            f"stays, unless you use {option('force', True)}."
        )
    if difference.unsure:
        log.warning(
            f"The source lacks {listing(difference.unsure, 5)}. An earlier version did not record whether "
            "these came from it or by `ise add`, so they stay. `ise remove` deletes them."
        )
    ids = {kind: [id for id, own in difference.outcomes.items() if own == kind] for kind in OUTCOMES}
    differing = {*difference.outcomes, *difference.held_back, *difference.disputed}
    return {
        **stored.status(),
        **{kind: len(own) for kind, own in ids.items()},
        "unchanged": sum(document.id not in differing for document in corpus.documents),
        "kept": len(difference.kept),
        "held_back": len(difference.held_back),
        "linked": len(difference.relinking.missing),
        "unlinked": len(difference.relinking.stale),
        "ids": ids,
        "dry_run": False,
        "needs_force": False,
    }
