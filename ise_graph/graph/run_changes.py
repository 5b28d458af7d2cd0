"""What changed from one run to another. A run notes which documents it saw, and its changes are stored."""

import hashlib
import shlex
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ise_graph.analysis import changes as analysis
from ise_graph.graph.meanings import current
from ise_graph.meaning.meanings import Meanings
from ise_graph.runtime import progress
from ise_graph.runtime.about import About
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError, NotFoundError, listing, require_count
from ise_graph.store.chunks import Arrays
from ise_graph.store.meanings.snapshot import document_keys
from ise_graph.store.runs import KEPT_TALLIES, read_tally, write_tally
from ise_graph.store.stored import StoredCorpus
from ise_graph.store.writer import Writer


def changes(stored: StoredCorpus, since: int | None = None, run: int | None = None) -> pd.DataFrame:
    for name, value in (("since", since), ("run", run)):
        if value is not None:
            require_count(name, value)
    published, runs = stored.record.require_run(), stored.runs()
    later = int(run or published)
    if missing := [id for id in (later, since) if id and id not in runs]:
        raise NotFoundError(f"{stored.name!r} has no run {missing[0]}. Its runs are {listing(runs)}.")
    earlier, notes = int(since) if since else runs[later].since, []
    if earlier and earlier >= later:
        raise InputError(f"{option('since')} needs a run before run {later}, not {earlier}.")
    if earlier is None or earlier == runs[later].since:
        table = analysis.as_table(stored.read("runs/changes", run=later))
    else:
        table = _between(stored, earlier, later)[analysis.COLUMNS]
    if earlier is None:
        notes.append(f"Run {later} has no earlier run that it could be compared with.")
    elif not stored.record.meanings:
        command = f"ise meanings {shlex.quote(stored.name)} {option('all', True)}"
        notes.append(f"Only words were compared, as no meanings are stored. Run `{command}`.")
    return About(notes=notes, since=earlier, run=later).on(table)


def note_run(writer: Writer, known: Meanings, run: int) -> list[dict[str, Any]] | None:
    """Note what ``run`` sees. Returns its changes, or None if nothing is known of the run before."""
    corpus, everything = known.corpus, np.ones(len(known.corpus), bool)
    with progress.task("Looking for changes"):
        documents, tokens, having = analysis.tally(corpus, everything)
        now = {"keys": document_keys(corpus.documents), "sizes": np.array([documents, tokens])}
        now |= {"words": _hashes(corpus.words)[having > 1], "having": having[having > 1].astype(np.uint32)}
        write_tally(writer, run, now)
        if not (writer.record.run and (then := read_tally(writer, writer.record.run))):
            return None
        return _as_records(_compared(known, then, now).drop(columns="name"))  # a name can change


def report(writer: Writer, trained: bool) -> list[dict[str, Any]]:
    """The changes that updates have published and not reported, oldest run first. The last step of one."""
    record, rows = writer.record, []
    for run in record.unreported_runs:
        if not (trained and run == record.run):
            progress.log.warning(f"The update that published run {run} was cut short. Its changes follow.")
        rows += _as_records(analysis.as_table(writer.read("runs/changes", run=run)))
    if record.unreported_runs:
        writer.update(unreported_runs=None)
    elif not trained and (known := writer.read("runs/changes", run=record.run)):
        # Whether they were ever seen cannot be known: a command can be killed before it prints.
        progress.log.info(
            f"The {len(known):,} change(s) of run {record.run} are not repeated. "
            f"`ise changes {shlex.quote(writer.name)}` lists them."
        )
    return rows


def _as_records(table: pd.DataFrame) -> list[dict[str, Any]]:
    return table.astype(object).where(table.notna(), None).to_dict("records")


def _between(stored: StoredCorpus, earlier: int, later: int) -> pd.DataFrame:
    then, now = (read_tally(stored, run) for run in (earlier, later))
    if not (then and now):
        raise NotFoundError(
            f"It is not known which documents run {later if then else earlier} saw: that is kept for the "
            f"last {KEPT_TALLIES} runs of this release. Name a later run."
        )
    return _compared(current(stored)[1], then, now)


def _compared(known: Meanings, then: Arrays, now: Arrays) -> pd.DataFrame:
    keys = document_keys(known.corpus.documents)
    earlier, later = np.isin(keys, then["keys"]), np.isin(keys, now["keys"])
    # The words of documents that were rewritten or removed since are not new.
    noted = pd.Series(then["having"], then["words"]).reindex(_hashes(known.corpus.words), fill_value=0)
    having = np.maximum(noted.to_numpy(), analysis.tally(known.corpus, earlier).having)
    documents, tokens = then["sizes"].tolist()
    return analysis.changes(known, earlier, later & ~earlier, analysis.Tally(documents, tokens, having))


def _hashes(words: Sequence[str]) -> NDArray[np.uint64]:
    """So that no word of a removed document stays in the database."""
    digests = (hashlib.blake2b(word.encode(errors="replace"), digest_size=8).digest() for word in words)
    return np.frombuffer(b"".join(digests), "<u8")
