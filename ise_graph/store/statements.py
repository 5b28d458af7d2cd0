"""The statements in cypher/, by name."""

from functools import cache
from pathlib import Path

import ise_graph

_FOLDER = next(folder for root in ise_graph.__path__ if (folder := Path(root) / "cypher").is_dir())


@cache
def statement(name: str) -> str:
    """The text of ``cypher/<name>.cypher``, such as "explore/senses"."""
    return (_FOLDER / f"{name}.cypher").read_text(encoding="utf-8")


def statement_names(folder: str) -> list[str]:
    """The statements in one folder of cypher/, without the folder's name."""
    return sorted(path.stem for path in (_FOLDER / folder).glob("*.cypher"))
