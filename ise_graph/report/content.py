"""Everything that the report shows, as JSON values."""

import base64
import io
import json
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd

from ise_graph import __version__
from ise_graph.model.embedding import Embedding
from ise_graph.network import Network
from ise_graph.network.vocabulary import NEIGHBOR_MIN_COUNT
from ise_graph.report.charts import DISCOVERY, plot_loss
from ise_graph.report.entries import build_entries
from ise_graph.report.layout import MARKED_SENSES, PALETTE, lay_out, marked_senses
from ise_graph.text.corpus import LabeledCorpus
from ise_graph.text.tokens import Tokenizer

_MOST_COMPARED = 1_000
_SUGGESTED = 12


def gather(
    name: str,
    embedding: Embedding,
    network: Network,
    labeled: LabeledCorpus,
    comparison: pd.DataFrame | None,
    words: Sequence[str] = (),
    quotes: bool = True,
    seed: int = 1,
) -> dict[str, Any]:
    """``words`` are spelled as in the vocabulary. A point is ``[word, identity, count, x, y]``."""
    names, tokenizer = embedding.vocabulary, embedding.settings.tokenizer
    chart = lay_out(embedding, [row for word in words for row in marked_senses(embedding, word)], seed=seed)
    compared = [] if comparison is None else comparison["word"].head(_MOST_COMPARED).tolist()
    points = names.table(chart.rows).assign(identity=names.sense_identities[chart.rows])
    points[["x", "y"]] = chart.points.round(4)
    return {
        "name": name,
        "kind": embedding.settings.kind,
        "language": tokenizer.language,
        "sizes": {
            "documents": len(labeled),
            "tokens": int(names.sense_counts.sum()),
            "words": len(names.words),
            "senses": len(names),
        },
        "identities": [
            {
                "name": identity,
                "color": color,
                "center": chart.centers.get(row, np.empty(0)).round(4).tolist(),
            }
            for row, (identity, color) in enumerate(zip(names.identities, chart.colors, strict=True))
        ],
        "caption": chart.caption,
        "points": [list(point) for point in points.itertuples(index=False)],
        "entries": build_entries(embedding, network, labeled if quotes else None, chart.rows, compared),
        "words": list(words),
        "suggested": list(dict.fromkeys([*words, *_shared_words(points)]))[:_SUGGESTED],
        "comparison": None if comparison is None else _comparison(comparison, tokenizer, quotes),
        "settings": _settings(embedding, seed),
        "loss": _loss_image(embedding),
        "quotes": quotes,
        "stale": embedding.training.get("fingerprint", network.fingerprint) != network.fingerprint,
        "limits": {"rare": NEIGHBOR_MIN_COUNT, "marked": MARKED_SENSES, "q": DISCOVERY},
    }


def omissions(content: Mapping[str, Any]) -> list[str]:
    """What the page does not hold, counted from what it does."""
    sizes, entries, comparison = content["sizes"], content["entries"], content["comparison"]
    described = sum(len(sense) > 2 for entry in entries for sense in entry["senses"])
    lines = [f"The map shows {len(content['points']):,} of {sizes['senses']:,} senses."]
    if described < sizes["senses"]:
        lines.append(
            f"The search knows {len(entries):,} of {sizes['words']:,} words (those mapped or compared, "
            f"then the commonest), and describes {described:,} of their senses. Senses seen fewer than "
            f"{NEIGHBOR_MIN_COUNT} times may be only counted. `ise senses` describes any word."
        )
    lines.append(
        f"Nearest words come from the sense's own identity, and were seen there {NEIGHBOR_MIN_COUNT} times "
        "or more. They change with the seed; `ise similar --stability` says how much."
    )
    lines.append(
        "Quotations are the mentions richest in the marking contexts, so they are clearer than most."
        if content["quotes"]
        else "Quotations were left out on request."
    )
    quoted = sum(bool(sense[-1]) for entry in entries for sense in entry["senses"] if len(sense) > 2)
    if content["quotes"] and quoted < described:
        lines.append(
            f"{quoted:,} senses have quotations: those mapped, then those that are frequent and a large "
            "share of their word. `ise query documents` finds passages for any sense."
        )
    if comparison and len(comparison["rows"]) < comparison["tested"]:
        lines.append(
            f"The comparison lists the first {len(comparison['rows']):,} of {comparison['tested']:,} words. "
            "`ise compare --json` prints them all."
        )
    return lines


def _shared_words(points: pd.DataFrame) -> list[str]:
    """Mapped words whose senses lie far apart, to offer as first searches."""
    groups = points.groupby("word")
    spread = groups["x"].std(ddof=0) + groups["y"].std(ddof=0)
    scores = (spread * np.log1p(groups["count"].min())).sort_values(ascending=False, kind="stable")
    return [word for word in scores.index if len(word) > 1 and not word.isdigit()]


def _comparison(table: pd.DataFrame, tokenizer: Tokenizer, quotes: bool) -> dict[str, Any]:
    rows = json.loads(table.head(_MOST_COMPARED).to_json(orient="records", double_precision=8))
    for row, column in product(rows, ("quotes_a", "quotes_b")):
        row[column] = [_split(quote, row["word"], tokenizer) for quote in row[column] if quotes]
    return {
        **{key: table.attrs[key] for key in ("a", "b", "notes")},
        "colors": PALETTE[:2],
        "tested": len(table),
        "found": int((table["q"] <= DISCOVERY).sum()) if table["q"].notna().any() else None,
        "rows": rows,
    }


def _split(quote: Mapping[str, str], word: str, tokenizer: Tokenizer) -> list[str]:
    """[document, before, word, after], cut at the mention nearest to the passage's middle."""
    text = quote["text"]
    mentions = [(span.start, span.end) for span in tokenizer.spans(text) if span.word == word]
    start, end = min(mentions, key=lambda span: abs(sum(span) - len(text)), default=(0, 0))
    return [quote["document"], text[:start], text[start:end], text[end:]]


def _settings(embedding: Embedding, seed: int) -> list[list[str]]:
    settings, tokenizer = embedding.settings, embedding.settings.tokenizer
    fields = {
        **settings.to_dict(),
        **settings.identity_options,
        "language": tokenizer.language or "not known",
        "stop_words": len(tokenizer.stop_words),
        "phrases": len(tokenizer.phrases),
        **embedding.training,
        "map_and_comparison_seed": seed,
        "ise-graph": __version__,
    }
    if "seed" in settings.identity_options:
        fields["topic_seed"] = settings.identity_options["seed"]
    if losses := embedding.training.get("loss"):
        fields["final_loss"] = losses[-1]
    return [
        [key.replace("_", " "), _shown(value)]
        for key, value in fields.items()
        if isinstance(value, str | int | float) and key not in ("words", "fingerprint")
    ]


def _shown(value: str | float) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return value if isinstance(value, str) else f"{round(value, 4):,}"


def _loss_image(embedding: Embedding) -> str | None:
    if not embedding.training.get("loss"):
        return None
    image = io.BytesIO()
    with mpl.rc_context({"svg.hashsalt": "ise"}):  # the same run gives the same file
        plot_loss(embedding).savefig(image, format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(image.getvalue()).decode()}"
