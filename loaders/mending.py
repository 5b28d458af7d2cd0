"""Text that was decoded twice, such as "cafÃ©", as it was written."""

from dataclasses import replace
from typing import Any

from ise_graph.runtime.progress import log

from .spec import ReadSpec
from .table import Table


def sniff_damage(table: Table, spared: list[str]) -> ReadSpec:
    """Mending a part of a text would also change sound Portuguese, so it takes a text that is all damaged."""
    texts = {name: _texts(cells) for name, cells in table.columns.items() if name not in spared}
    damaged = (name for name in texts if any(_decoded(text, in_parts=False) != text for text in texts[name]))
    return replace(table.spec, mended=tuple(damaged))


def mend(table: Table) -> None:
    for name in table.spec.mended:
        cells = table.columns[name]
        mended = {text: new for text in _texts(cells) if (new := _decoded(text, in_parts=True)) != text}
        table.columns[name] = [_mended(cell, mended) for cell in cells]
        for old, new in list(mended.items())[:1]:
            start = max(next(at for at, mark in enumerate(old) if mark != new[at : at + 1]) - 15, 0)
            log.warning(
                f"{table.name}: {len(mended):,} value(s) of {name!r} were saved in the wrong encoding, and "
                f"are mended: {old[start : start + 30]!r} is read as {new[start : start + 30]!r}."
            )


def _texts(cells: list[Any]) -> list[str]:
    items = (item for cell in cells for item in (cell if isinstance(cell, list) else (cell,)))
    return list(dict.fromkeys(item for item in items if isinstance(item, str) and not item.isascii()))


def _decoded(text: str, in_parts: bool) -> str:
    import ftfy

    new, steps = ftfy.fix_encoding_and_explain(text, decode_inconsistent_utf8=in_parts, fix_c1_controls=False)
    return new if any("utf" in step.parameter for step in steps or ()) else text


def _mended(cell: Any, repairs: dict[str, str]) -> Any:
    if isinstance(cell, list):
        return [_mended(item, repairs) for item in cell]
    return repairs.get(cell, cell) if isinstance(cell, str) else cell
