"""Reading more files for a stored corpus, as its own were read."""

import json
import re
from typing import Any

from ise_graph.corpus.corpus import Corpus
from ise_graph.graph.changing import add
from ise_graph.loaders import read
from ise_graph.runtime.errors import InputError, listing
from ise_graph.store.stored import StoredCorpus

_FILE_OPTIONS = "text label id tags label_file format encoding delimiter quote header sheet need_labels"


def read_like(stored: StoredCorpus, source: Any, **reading: Any) -> Corpus:
    if others := reading.keys() - _FILE_OPTIONS.split():
        raise InputError(
            f"{stored.name!r} keeps the rules that it was loaded with, so {listing(sorted(others))} cannot "
            f"be given. What can is {listing(_FILE_OPTIONS.split())}."
        )
    record = stored.record()
    like, settings = json.loads(record["columns"]), record.settings
    if "origin" not in like and record["reader"] is None:
        like["origin"] = _migrated_origin(stored, like)
    reading = {"need_labels": settings.kind in ("category", "sentiment")} | reading
    return read(source, like=like, tokenizer=settings.tokenizer, preset=settings.preset, **reading)


def add_files(
    stored: StoredCorpus, source: Any, *, refit: bool, detach: bool, **reading: Any
) -> dict[str, Any]:
    try:
        corpus = read_like(stored, source, **reading)
    except InputError:
        with stored.writing(detach):  # a cut change is finished even if its file is gone
            raise
    return add(stored, corpus, refit=refit, detach=detach)


def _migrated_origin(stored: StoredCorpus, columns: dict[str, Any]) -> dict[str, Any]:
    """Version 0.1 kept only the columns' names, which still show that folders were the labels."""
    origin: dict[str, Any] = {"legacy": True}
    if levels := [
        found for name in columns.get("label") or () if (found := re.fullmatch(r"folder(\d*)", name))
    ]:
        labels = stored.finder().documents_so_far()[1]
        origin["depth"] = max(int(level[1] or 1) for level in levels)
        origin["folders"] = [label.partition("/")[0] for label in labels] if levels[0][0] == "folder" else []
        origin["file_is_document"] = (columns.get("text"), columns.get("id")) == (["text"], "id")
    return origin
