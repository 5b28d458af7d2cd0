"""A source to documents, with a record of how it was read."""

import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from ise_graph.corpus.corpus import Document
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError, listing
from ise_graph.runtime.progress import log

from . import documents, names
from .files import Files
from .formats import READERS
from .gathering import absolute, gather, merge, read_lines
from .items import is_sequence
from .labels import document_labels, require_usable
from .mending import mend, sniff_damage
from .nesting import find_nested_text, unnest
from .shapes import is_blank
from .sniffing import columns
from .sources import suffix
from .spec import Origin, ReadSpec
from .table import Table
from .typed import restore_types, sniff_types
from .values import plain

_VALUES = "(given {})"
ROLES = ("text", "label", "id", "tags")


@dataclass(frozen=True)
class Wanted:
    """The user's choices. None is "find it", and False is "there is none".

    ``like`` holds the choices made for an earlier file, which apply where this one has such columns.
    Unless labels are ``needed``, an unclear label column means no labels.
    """

    text: Any = None
    label: Any = None
    id: Any = None
    tags: Any = None
    label_file: str | os.PathLike[str] | None = None
    like: Mapping[str, Any] = field(default_factory=dict)
    needed: bool = True


@dataclass(frozen=True)
class Reading:
    """``tags`` has one for each space-separated token of each text."""

    documents: list[Document]
    tags: list[list[str]] | None
    pretokenized: bool
    columns: dict[str, Any]
    details: dict[str, Any]


def read_documents(source: Any, wanted: Wanted, given: ReadSpec, earlier: Origin) -> Reading:
    if given.format not in (None, *READERS):
        raise InputError(f"There is no format {given.format!r}. Choose one of {listing(READERS)}.")
    given = replace(given, names=_asked_names(wanted))
    apart = is_sequence(wanted.tags) or (is_sequence(wanted.label) and wanted.text is None)
    parts, paths = gather(source, Files(given, earlier), texts_only=apart)
    if not (earlier.verbatim or isinstance(source, Table)):  # whoever made a table counts on its rows
        wanted = _unnested(parts, wanted)
    for part in () if earlier.verbatim else parts:
        part.spec = sniff_types(part)
        restore_types(part)
    name_files = paths is not None and ("file" in given.names or "file" in earlier.columns)
    table = merge([part for part in parts if len(part)] or parts[:1], name_files)
    said = given.settled() | ({"label_file": absolute(wanted.label_file)} if wanted.label_file else {})
    present = list(table.columns)
    if wanted.label is None and wanted.label_file is None and paths and paths == earlier.paths:
        wanted = replace(wanted, label_file=earlier.given.get("label_file"))
    if wanted.label_file is not None:
        wanted = _with_label_file(table, wanted, given.encoding)
    if not len(table):
        if table.spec.format not in ("list", "frame", "columns"):
            raise InputError(f"{table.name} holds no documents.")
        return Reading([], None, False, {}, _details(table, parts))

    # Among the same columns, what was not used then is not guessed now.
    unused = dict.fromkeys(ROLES[1:], False) if earlier.columns == list(table.columns) else {}
    chosen = _choose(table, replace(wanted, like={**unused, **wanted.like}))
    text, label, id, tags = (chosen[role] for role in ROLES)
    _check_parts(parts, text, label)
    if not earlier.verbatim:
        table.spec = sniff_damage(table, spared=id)
        mend(table)
        for part in parts:
            part.spec = replace(part.spec, mended=table.spec.mended)
    cells = {role: [table.columns[name] for name in found] for role, found in chosen.items()}
    if tags and (len(text) > 1 or len(tags) > 1):
        raise InputError(
            f"Tags go with one text column. Name one column for {option('text')}, and one for "
            f"{option('tags')}."
        )
    tokens = bool(tags) or all(map(documents.holds_tokens, cells["text"]))
    texts = documents.texts(cells["text"], tokens)
    if (empty := sum(not text.strip() for text in texts)) and table.spec.format != "list":
        log.warning(f"{empty:,} of {len(texts):,} documents have no text. They keep their place and id.")
    labels = document_labels(cells["label"]) if label else [()] * len(table)
    ids = documents.ids(table.name, cells["id"][0] if id else None, texts, labels)
    tag_lists = documents.tags(table.name, cells["text"][0], cells["tags"][0]) if tags else None
    require_usable({tag for own in tag_lists or () for tag in own}, "tags")
    # Crossed columns stay as metadata too, so that either can be compared alone.
    used = [*text, *id, *tags, *(label if len(label) == 1 else ())]
    found = list(map(Document, ids, texts, labels, documents.metadata(table, used)))
    record = _record(chosen, wanted)
    if paths is not None:
        record["origin"] = asdict(
            _origin(Origin(paths, said, columns=present, verbatim=earlier.verbatim), parts)
        )
    return Reading(found, tag_lists, tokens, record, _details(table, parts))


def _unnested(parts: list[Table], wanted: Wanted) -> Wanted:
    """Has the tables give a row to each message, if the text is in lists of them."""
    text = wanted.like.get("text") if wanted.text is None else wanted.text
    if text is None and (text := next(filter(None, map(find_nested_text, parts)), None)):
        log.warning(
            f"{parts[0].name}: each {text!r} is read as a document. Choose another with {option('text')}."
        )
        wanted = replace(wanted, text=text)
    paths = [path for path in (text if isinstance(text, list | tuple) else [text]) if isinstance(path, str)]
    for part in parts:
        unnest(part, paths)
    return wanted


def _origin(origin: Origin, parts: list[Table]) -> Origin:
    """With what was found in the files. Which rows were left out says nothing about another file."""
    specs = dict.fromkeys(replace(part.spec, rows_left_out=(), damaged_bytes=0) for part in parts)
    folders = {path for part in parts for path in part.folders}
    return replace(
        origin,
        specs=[spec.settled() for spec in specs],
        suffixes=sorted({suffix(part.name) for part in parts}),
        file_is_document=all(spec.format == "folder" for spec in specs),
        depth=min(map(len, folders), default=0),
        folders=sorted({path[0] for path in folders if path}),
    )


def _details(table: Table, parts: list[Table]) -> dict[str, Any]:
    """The spec, as it is shown. Where files differ, it lists their values."""
    specs = [spec.settled() for spec in dict.fromkeys(part.spec for part in parts)]
    details: dict[str, Any] = {"source": table.name}
    for key in dict.fromkeys(key for spec in specs for key in spec):
        values = {str(spec[key]): spec[key] for spec in specs if key in spec}
        details[key] = ", ".join(values) if len(values) > 1 else values.popitem()[1]
    return details | {"columns": list(table.columns)}


def _asked_names(wanted: Wanted) -> frozenset[str]:
    asked = [wanted.text, wanted.label, wanted.id, *wanted.like.values()]
    # A long list holds labels, not the names of columns.
    items = [item for a in asked for item in (a if isinstance(a, list | tuple) and len(a) < 10 else [a])]
    parts = [part for item in items if isinstance(item, str) for part in (item, *item.split(","))]
    return frozenset(names.key(part) for part in parts if not part.isdecimal()) - {"", "none"}


def _with_label_file(table: Table, wanted: Wanted, encoding: str | None) -> Wanted:
    if wanted.label is not None:
        raise InputError(f"Give {option('label')} or {option('label_file')}, not both.")
    file = read_lines(wanted.label_file, encoding)
    labels = file.columns["text"]
    if len(labels) == len(table) + 1 and names.key(labels[0]) in frozenset().union(*names.LABEL):
        labels = labels[1:]
    if table.spare_lines:
        # Empty lines at the end are dropped, but with labels of their own they were documents.
        table.columns["text"] += [""] * min(len(labels) - len(table), table.spare_lines)
    if len(labels) != len(table):
        raise InputError(
            f"{file.name} has {len(labels):,} labels, but {table.name} has {len(table):,} documents. "
            "Give one label a line, in the documents' order."
        )
    table.columns[_VALUES.format("label")] = labels
    return replace(wanted, label=_VALUES.format("label"))


def _choose(table: Table, wanted: Wanted) -> dict[str, list[str]]:
    chosen: dict[str, list[str]] = {}
    for role in ROLES:
        asked, earlier = getattr(wanted, role), wanted.like.get(role)
        if asked is not None:
            chosen[role] = _given(table, role, asked)
        elif earlier is False:
            chosen[role] = []
        elif earlier:
            found = [_earlier(table, name) for name in (earlier if isinstance(earlier, list) else [earlier])]
            if all(found):
                chosen[role] = list(map(str, found))
            elif role == "label" and wanted.needed:
                log.warning(f"{table.name} lacks {listing(earlier)}, which labeled the earlier documents.")

    def taken() -> list[str]:
        return [name for found in chosen.values() for name in found]

    if "id" not in chosen:
        chosen["id"] = list(filter(None, [columns.guess_id(table, taken())]))
    if not chosen.get("text"):
        chosen["text"] = columns.guess_text(table, taken())
    if "tags" not in chosen:
        chosen["tags"] = list(filter(None, [columns.guess_tags(table, chosen["text"])]))
    if "label" not in chosen:
        chosen["label"] = columns.guess_label(table, taken(), wanted.needed)
    if both := set(chosen["text"]) & set(chosen["label"]):
        raise InputError(f"{listing(both)} cannot be both the text and the label. {columns.describe(table)}")
    if table.passive & set(chosen["label"]) - {"file"}:
        raise InputError(
            f"{listing(chosen['label'])} has a value for each token. Use {option('tags')} and "
            f"{option('identity', 'tags')}."
        )
    if len(chosen["id"]) > 1:
        raise InputError(f"{option('id')} takes one column, not {listing(chosen['id'])}.")
    return chosen


def _earlier(table: Table, name: str) -> str | None:
    """A place in a file without a header says nothing about a file that has one."""
    return None if name.isdecimal() and name not in table.columns else columns.find(table, name)


def _given(table: Table, role: str, asked: Any) -> list[str]:
    if asked is False or (isinstance(asked, str) and asked == "none" and asked not in table.columns):
        return []
    if not is_sequence(asked):
        return columns.resolve(table, asked, role)
    values = [plain(list(value) if is_sequence(value) else value) for value in asked]
    # A plain list names columns, if the source has any to choose from. Anything else holds the values.
    naming = isinstance(asked, list | tuple) and (len(table.columns) > 1 or role == "text")
    if naming and all(isinstance(value, str | int) for value in values):
        known = len(set(values)) == len(values) and all(columns.find(table, value) for value in values)
        if role == "text" or (known and len(values) < len(table.columns)) or len(values) != len(table):
            return columns.resolve(table, values, role)
    if len(values) != len(table):
        raise InputError(
            f"{role}= has {len(values):,} values, but there are {len(table):,} documents. Give one for each."
        )
    table.columns[_VALUES.format(role)] = values
    return [_VALUES.format(role)]


def _check_parts(parts: list[Table], text: list[str], label: list[str]) -> None:
    for part in parts if len(parts) > 1 else ():
        if not len(part):
            log.warning(f"{part.name} holds no documents.")
        elif text != ["file"] and all(all(map(is_blank, part.columns.get(name, ()))) for name in text):
            raise InputError(
                f"{part.name} has no text in {listing(text)}, where the other files have it. "
                f"Give all files the same columns. {columns.describe(part)}"
            )
        elif lacking := set(label) - {*part.columns, "file", _VALUES.format("label")}:
            log.warning(f"{part.name} has no column {listing(lacking)}, so its documents have no label.")


def _record(chosen: dict[str, list[str]], wanted: Wanted) -> dict[str, Any]:
    """The choices as arguments of ``read``."""
    record: dict[str, Any] = {}
    for role, found in chosen.items():
        if found and found != [_VALUES.format(role)]:
            record[role] = found if role in ("text", "label") else found[0]
        elif not found and (getattr(wanted, role) is not None or wanted.like.get(role) is False):
            record[role] = False
    return record
