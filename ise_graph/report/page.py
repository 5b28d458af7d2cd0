"""The content, the scripts and the styles, packed into one HTML file that needs nothing else."""

import base64
import gzip
import hashlib
import html
import json
from collections.abc import Mapping
from importlib.resources import files
from string import Template
from typing import Any

from ise_graph.corpus.quoting import Quote

MOST_BYTES = 14_500_000
_STYLES = ("page", "meanings", "comparison", "map")
_SCRIPTS = (
    *("data", "dom", "prose", "address", "vocabulary", "search", "senses", "shares", "meanings", "rows"),
    *("views", "about", "comparison", "likeness", "labels", "map", "picture", "gestures", "atlas", "main"),
)


def render(content: Mapping[str, Any]) -> bytes:
    """The page, with as many entries as fit. Users' text is packed, and reaches the page only as text."""
    assets = files("ise_graph.report") / "assets"
    script = "\n".join((assets / f"{name}.js").read_text("utf-8") for name in _SCRIPTS)
    template = Template((assets / "page.html").read_text("utf-8"))
    fixed = {
        "name": html.escape(content["name"]),
        "style": "\n".join((assets / f"{name}.css").read_text("utf-8") for name in _STYLES),
        "script": script,
        "digest": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    }
    entries = kept = content["entries"]
    mapped, count = {point[0] for point in content["points"]}, len(entries)
    while True:
        page = template.substitute(fixed, data=_packed({**content, "entries": kept})).encode()
        if len(page) <= MOST_BYTES or not count:
            return page
        # Later entries are smaller, so more than their share of the excess must go.
        count = int(count * min((MOST_BYTES / len(page)) ** 3, 0.9))
        kept = [entry for place, entry in enumerate(entries) if place < count or entry["word"] in mapped]


def _packed(data: Mapping[str, Any]) -> str:
    """A sentence is written once, under "sentences", however many of its words are quoted."""
    sentences: dict[tuple[str, str], int] = {}

    def numbered(quote: Quote) -> list[int]:
        return [
            sentences.setdefault((quote.document, quote.sentence), len(sentences)),
            quote.start,
            quote.end,
        ]

    encode = json.JSONEncoder(
        ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=numbered
    ).encode
    text = f'{encode(data)[:-1]},"sentences":{encode(list(sentences))}}}'
    return base64.b64encode(gzip.compress(text.encode(errors="replace"), 6, mtime=0)).decode()
