"""The demo's text: docstrings of libraries that are installed with us, labeled by field."""

import ast
import json
import re
import warnings
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

import pandas as pd

NAME = "demo"
COLUMNS = {"id": "definition", "text": "docstring", "label": "field"}
_FIELDS = {
    "graphs": ["networkx"],
    "learning": ["sklearn"],
    "statistics": ["scipy.stats", "numpy.random"],
    "signals": ["scipy.signal", "scipy.fft", "scipy.ndimage", "numpy.fft"],
    "algebra": ["scipy.linalg", "scipy.sparse", "numpy.linalg", "numpy.polynomial"],
    "optimisation": ["scipy.optimize", "scipy.interpolate", "scipy.integrate"],
}
_SKIPPED_FOLDERS = {"tests", "externals"}
_SKIPPED_SECTIONS = {"References", "See Also", "See also"}
_SECTION = re.compile(r"^ *([A-Z][\w ]+)\n *-{3,} *$", re.MULTILINE)
# "name : type" headers, directives, and the rules of tables
_NOT_PROSE = re.compile(r"\s*(?:[*\w]+(?:, *[*\w]+)* +:(?: |$)|\w+: \w+(?:, optional)?$|\.\. |[-=+| ]{4,}$)")
_MARKUP = re.compile(r":\w+:(?=`)|https?://\S+|%\(\w+\)s|\\\w+")


def docstrings() -> pd.DataFrame:
    """One row a docstring, with ``COLUMNS``."""
    rows, seen = {}, set[str]()
    for field, packages in _FIELDS.items():
        for name, docstring in (pair for package in packages for pair in _package_docstrings(package)):
            paragraphs = [
                paragraph for paragraph in dict.fromkeys(_prose(docstring)) if paragraph not in seen
            ]
            seen.update(paragraphs)
            if paragraphs:
                rows[name] = (name, "\n\n".join(paragraphs), field)
    return pd.DataFrame(rows.values(), columns=list(COLUMNS.values()))


def is_demo(columns: str | None) -> bool:
    """Whether a stored corpus, by the columns that it was read from, is ours to treat as the demo."""
    return all(json.dumps(column) in (columns or "") for column in COLUMNS.values())


def _package_docstrings(package: str) -> Iterator[tuple[str, str]]:
    """Read from the source files, as importing every module would be slow and has side effects."""
    top, *inner = package.split(".")
    spec = find_spec(top)
    if spec is None or spec.origin is None:
        return
    root = Path(spec.origin).parent
    for path in sorted(root.joinpath(*inner).rglob("*.py")):
        parts = path.relative_to(root.parent).with_suffix("").parts
        if not _SKIPPED_FOLDERS.intersection(parts):
            with warnings.catch_warnings(action="ignore"):
                module = ast.parse(path.read_bytes())
            yield from _definitions(module, ".".join(parts))


def _definitions(parent: ast.Module | ast.ClassDef, prefix: str) -> Iterator[tuple[str, str]]:
    for node in parent.body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and (docstring := ast.get_docstring(node)):
            yield f"{prefix}.{node.name}", docstring
        if isinstance(node, ast.ClassDef):
            yield from _definitions(node, f"{prefix}.{node.name}")


def _prose(docstring: str) -> Iterator[str]:
    pieces = ["", *_SECTION.split(docstring)]
    for section, body in zip(pieces[::2], pieces[1::2], strict=True):
        if section in _SKIPPED_SECTIONS:
            continue
        for block in re.split(r"\n\s*\n", body):
            # A doctest and its output run to the end of their block.
            lines = block.partition(">>>")[0].splitlines()
            marked = "\n".join("\0" if _NOT_PROSE.match(line) else line for line in lines)
            marked = re.sub(r":math:`[^`]*`|\[\w+\]_", "[…]", marked)  # a quotation shows its hole
            for paragraph in _MARKUP.sub(" ", marked).replace("`", "").split("\0"):
                if len(words := paragraph.split()) >= 3:
                    yield " ".join(words)
