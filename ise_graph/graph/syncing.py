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
from ise_graph.graph.embedding import embed
from ise_graph.graph.reading import read_like, read_query, refuse_both
from ise_graph.graph.run_changes import report
from ise_graph.options.jobs import Changing, Retraining, Syncing
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError, listing
from ise_graph.runtime.progress import log
from ise_graph.store.changes.applying import write_marks
from ise_graph.store.sources import Links, relink
from ise_graph.store.stored import StoredCorpus
from ise_graph.store.writer import Writer


def sync(writer: Writer, source: Any, how: Syncing, reading: Mapping[str, Any]) -> dict[str, Any]:
    """A cut change that the writer has finished counts as this call's work."""
    corpus, links = read_again(writer, source, how.cypher, reading)
    difference = compare(writer, corpus, links, how.force)
    if difference.refusal and not how.force:
        raise InputError(difference.refusal)
    record, marks = writer.record, difference.marks
    if not record.is_tracked or (marks and not difference.outcomes):
        write_marks(writer, marks, tracked=True)
    change_documents(writer, difference.old, difference.new, marks, Changing(detach=how.detach))
    if difference.outcomes:
        writer.update(losses=[*record.losses, difference.lost][-REMEMBERED_SYNCS:])
    linked = relink(writer, difference.relinking)
    given = source is not None or how.cypher is not None or reading.keys() - {"need_labels"}
    if given and (columns := _to_remember(record.columns, corpus.columns)):
        writer.update(columns=json.dumps(columns))
    done = replace(difference, outcomes=difference.outcomes | writer.finished)
    return _summary(writer, corpus, done) | {"linked": linked}


def dry_run(stored: StoredCorpus, corpus: Corpus, links: Links, force: bool) -> dict[str, Any]:
    difference = compare(stored, corpus, links, force)
    if refused := bool(difference.refusal and not force):
        log.warning(difference.refusal)
    return _summary(stored, corpus, difference) | {"dry_run": True, "needs_force": refused}


def update(writer: Writer, training: Retraining) -> dict[str, Any]:
    """A whole night. A corpus without a source on record gets its documents from ``add``."""
    origin = writer.record.columns.get("origin", {})
    synced = sync(writer, None, Syncing(), {}) if origin.get("paths") or origin.get("cypher") else {}
    training = replace(training, warm_start=writer.record.run is not None, if_changed=True)
    summary = embed(writer, training, to_report=True)
    counts = {outcome: synced.get(outcome, 0) for outcome in OUTCOMES}
    return summary | counts | {"changes": report(writer, summary["trained"])}


def read_again(
    stored: StoredCorpus, source: Any, cypher: str | None, reading: Mapping[str, Any]
) -> tuple[Corpus, Links]:
    """By default, the one on record."""
    refuse_both(source, cypher)
    if source is None and cypher is None:
        origin = stored.record.columns.get("origin", {})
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
