"""A source to documents, with a record of how it was read."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

from ise_graph.corpus import names
from ise_graph.corpus.corpus import Document
from ise_graph.options.reading import FileOptions
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError, listing
from ise_graph.runtime.progress import log

from .documents import ROLES, of_table
from .files import Files
from .formats import FORMATS
from .gathering import absolute, gather, merge, read_lines
from .items import is_sequence
from .nesting import find_nested_text, unnest
from .repairs import mend, restore_types
from .shapes import is_blank
from .sniffing.cells import sniff_roles, sniff_types
from .sniffing.columns import GIVEN, choose, describe
from .sources import suffix
from .spec import OPTIONS, Origin, ReadSpec
from .table import Table


@dataclass(frozen=True)
class Reading:
    """``tags`` has one for each space-separated token of each text."""

    documents: list[Document]
    tags: list[list[str]] | None
    columns: dict[str, Any]
    details: dict[str, Any]


def read_documents(source: Any, options: FileOptions, like: Mapping[str, Any], earlier: Origin) -> Reading:
    """``like`` holds the choices made for an earlier file, which apply where this one has such columns."""
    if options.format not in (None, *FORMATS):
        raise InputError(f"There is no format {options.format!r}. Choose one of {listing(FORMATS)}.")
    given = ReadSpec(**{name: getattr(options, name) for name in OPTIONS}, names=_asked_names(options, like))
    apart = is_sequence(options.tags) or (is_sequence(options.label) and options.text is None)
    parts, paths = gather(source, Files(given, earlier), texts_only=apart)
    if not (earlier.verbatim or isinstance(source, Table)):  # whoever made a table counts on its rows
        options = _unnested(parts, options, like.get("text"))
    for part in () if earlier.verbatim else parts:
        part.spec = sniff_types(part)
        restore_types(part)
    name_files = paths is not None and ("file" in given.names or "file" in earlier.columns)
    table = merge([part for part in parts if len(part)] or parts[:1], name_files)
    said = given.settled() | ({"label_file": absolute(options.label_file)} if options.label_file else {})
    origin = Origin(paths or [], said, columns=list(table.columns), verbatim=earlier.verbatim)
    if options.label is None and options.label_file is None and paths and paths == earlier.paths:
        options = replace(options, label_file=earlier.given.get("label_file"))
    if options.label_file is not None:
        options = _with_label_file(table, options)
    if not len(table):
        if table.spec.format not in ("list", "frame", "columns"):
            raise InputError(f"{table.name} holds no documents.")
        return Reading([], None, {}, _details(table, parts))

    # Among the same columns, what was not used then is not guessed now.
    unused = dict.fromkeys(ROLES[1:], False) if earlier.columns == list(table.columns) else {}
    chosen = choose(table, options, {**unused, **like})
    _check_parts(parts, chosen["text"], chosen["label"])
    settled = sniff_roles(table, chosen, earlier.verbatim)
    for part in (table, *parts):
        part.spec = replace(part.spec, **settled)
    mend(table)
    record = _record(chosen, options, like)
    if paths is not None:
        record["origin"] = asdict(_origin(origin, parts))
    return Reading(*of_table(table, chosen), record, _details(table, parts))


def _unnested(parts: list[Table], options: FileOptions, earlier: Any) -> FileOptions:
    """Has the tables give a row to each message, if the text is in lists of them."""
    text = earlier if options.text is None else options.text
    if text is None and (text := next(filter(None, map(find_nested_text, parts)), None)):
        log.warning(
            f"{parts[0].name}: each {text!r} is read as a document. Choose another with {option('text')}."
        )
        options = replace(options, text=text)
    paths = [path for path in (text if isinstance(text, list | tuple) else [text]) if isinstance(path, str)]
    for part in parts:
        unnest(part, paths)
    return options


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


def _asked_names(options: FileOptions, like: Mapping[str, Any]) -> frozenset[str]:
    asked = [options.text, options.label, options.id, *map(like.get, ROLES)]
    # A long list holds labels, not the names of columns.
    items = [item for a in asked for item in (a if isinstance(a, list | tuple) and len(a) < 10 else [a])]
    parts = [part for item in items if isinstance(item, str) for part in (item, *item.split(","))]
    return frozenset(names.key(part) for part in parts if not part.isdecimal()) - {"", "none"}


def _with_label_file(table: Table, options: FileOptions) -> FileOptions:
    if options.label is not None:
        raise InputError(f"Give {option('label')} or {option('label_file')}, not both.")
    file = read_lines(options.label_file, options.encoding)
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
    table.columns[GIVEN.format("label")] = labels
    return replace(options, label=GIVEN.format("label"))


def _check_parts(parts: list[Table], text: list[str], label: list[str]) -> None:
    for part in parts if len(parts) > 1 else ():
        if not len(part):
            log.warning(f"{part.name} holds no documents.")
        elif text != ["file"] and all(all(map(is_blank, part.columns.get(name, ()))) for name in text):
            raise InputError(
                f"{part.name} has no text in {listing(text)}, where the other files have it. "
                f"Give all files the same columns. {describe(part)}"
            )
        elif lacking := set(label) - {*part.columns, "file", GIVEN.format("label")}:
            log.warning(f"{part.name} has no column {listing(lacking)}, so its documents have no label.")


def _record(chosen: dict[str, list[str]], options: FileOptions, like: Mapping[str, Any]) -> dict[str, Any]:
    """The choices as arguments of ``read``."""
    record: dict[str, Any] = {}
    for role, found in chosen.items():
        if found and found != [GIVEN.format(role)]:
            record[role] = found if role in ("text", "label") else found[0]
        elif not found and (getattr(options, role) is not None or like.get(role) is False):
            record[role] = False
    return record
