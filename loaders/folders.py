"""What a folder or an archive holds: tables, or a document a file with its folder as the label."""

import re
from os.path import commonprefix

from ise_graph.runtime.errors import InputError, listing
from ise_graph.runtime.progress import log

from .sources import Source
from .spec import Origin

_NOTES = re.compile(r"(readme|licen[cs]e|copying|citation)([-_.]\w+){0,2}", re.IGNORECASE)


def choose_members(
    name: str, members: list[Source], format: str | None, earlier: Origin
) -> tuple[list[Source], bool]:
    """The members that hold the data, and whether they are tables."""
    top = min((len(member.parts) for member in members), default=0)
    # Further down, a file called README may well be a document.
    notes = [m.parts for m in members if len(m.parts) == top and _NOTES.fullmatch(m.parts[-1])]
    data = [member for member in members if len(members) == 1 or member.parts not in notes]
    if not data:
        raise InputError(f"{name} holds no files.")
    if len(data) < len(members):
        log.info(f"{name}: {listing(parts[-1] for parts in notes)} is not read as data.")
    format = format or earlier.given.get("format")
    alone = len(data) == 1 and not earlier.file_is_document
    tables = [member for member in data if member.named_format or format or alone]
    texts = [member for member in data if not member.named_format]
    are_tables = bool(tables and (format or sum(len(member.parts) > 1 for member in texts) <= len(tables)))
    shared = _shared_depth([member.parts for member in texts])
    filed = [member for member in texts if len(member.parts) > shared + 1]
    chosen = tables if are_tables else filed if len(filed) > len(texts) / 2 else texts
    if len(chosen) < len(data):
        kept = {member.parts for member in chosen}
        skipped = ["/".join(member.parts) for member in data if member.parts not in kept]
        log.warning(f"{name}: {len(skipped):,} file(s) beside the data are left out: {listing(skipped, 5)}.")
    return sorted(chosen, key=lambda member: member.parts), are_tables


def own_paths(paths: list[tuple[str, ...]], earlier: Origin, *, pad: bool) -> list[tuple[str, ...]]:
    """The paths without the folders that they all share, except those that were labels in an earlier load.

    Such a folder is known by its name or, with ``pad``, by its depth.
    """
    shared = _shared_depth(paths)
    if (lacking := earlier.depth - (min(map(len, paths)) - 1 - shared)) > 0:
        known = [at for at, folder in enumerate(paths[0][:shared]) if folder in earlier.folders]
        shared = known[-1] if known else max(shared - lacking, 0) if pad else shared
    return [path[shared:] for path in paths]


def folder_columns(path: tuple[str, ...]) -> dict[str, str]:
    """Columns for the folders above a file. Spark and Arrow name theirs "column=value"."""
    columns = {}
    for depth, part in enumerate(path[:-1], 1):
        column, _, value = part.rpartition("=")
        columns[column or ("folder" if depth == 1 else f"folder{depth}")] = value
    return columns


def _shared_depth(paths: list[tuple[str, ...]]) -> int:
    return len(commonprefix([path[:-1] for path in paths]))  # noqa: RUF071 (folder by folder)
