"""Text that was decoded twice, such as "cafÃ©", as it was written."""

from typing import Any

from ise_graph.runtime.progress import log

from .table import Table


def mend_columns(table: Table, spared: list[str]) -> None:
    for name, cells in table.columns.items():
        if name not in spared and (mended := _repairs(cells)):
            table.columns[name] = [
                [_mended(item, mended) for item in cell] if isinstance(cell, list) else _mended(cell, mended)
                for cell in cells
            ]
            old, new = next(iter(mended.items()))
            start = max(next(at for at, mark in enumerate(old) if mark != new[at : at + 1]) - 15, 0)
            log.warning(
                f"{table.name}: {len(mended):,} value(s) of {name!r} were saved in the wrong encoding, and "
                f"are mended: {old[start : start + 30]!r} is read as {new[start : start + 30]!r}."
            )


def _repairs(cells: list[Any]) -> dict[str, str]:
    items = (item for cell in cells for item in (cell if isinstance(cell, list) else (cell,)))
    texts = dict.fromkeys(item for item in items if isinstance(item, str) and not item.isascii())
    # Mending a part of a text would also change sound Portuguese, so that takes a text that is all damaged.
    if not any(_decoded(text, in_parts=False) != text for text in texts):
        return {}
    return {text: new for text in texts if (new := _decoded(text, in_parts=True)) != text}


def _decoded(text: str, in_parts: bool) -> str:
    import ftfy

    new, steps = ftfy.fix_encoding_and_explain(text, decode_inconsistent_utf8=in_parts, fix_c1_controls=False)
    return new if any("utf" in step.parameter for step in steps or ()) else text


def _mended(cell: Any, repairs: dict[str, str]) -> Any:
    return repairs.get(cell, cell) if isinstance(cell, str) else cell
