"""Everything that the report shows, as JSON values and quotes."""

import base64
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ise_graph.comparison.ranking import DISCOVERY
from ise_graph.meaning.lexicon import Lexicon
from ise_graph.model.embedding import Embedding
from ise_graph.network import Network
from ise_graph.network.vocabulary import NEIGHBOR_MIN_COUNT
from ise_graph.report.answers import gather_answers
from ise_graph.report.description import introduce, run_settings
from ise_graph.report.divisions import Division
from ise_graph.report.entries import build_entries
from ise_graph.report.layout import MARKED_SENSES, lay_out, marked_senses
from ise_graph.report.pairs import FIRST_ROWS, MIN_COUNT, OTHER_ROWS, pack_pair
from ise_graph.text.corpus import LabeledCorpus

_SUGGESTED = 12
_NO_MEANINGS = {"words": [], "elsewhere": [], "bound": "Meanings were left out on request."}


@dataclass(frozen=True)
class Sources:
    """What a report is made from, whether it came from a graph or from memory."""

    name: str
    labeled: LabeledCorpus
    network: Network
    embedding: Embedding
    lexicon: Lexicon | None
    divisions: Sequence[Division]
    comparisons: Sequence[pd.DataFrame]


def gather(
    sources: Sources, words: Sequence[str] = (), about: str | None = None, quotes: bool = True, seed: int = 1
) -> dict[str, Any]:
    """``words`` are spelled as in the vocabulary. A point is ``[word, identity, count, x, y]``."""
    labeled, network, embedding, divisions = (
        sources.labeled,
        sources.network,
        sources.embedding,
        sources.divisions,
    )
    names, tokenizer = embedding.vocabulary, embedding.settings.tokenizer
    meanings: dict[str, Any] = _NO_MEANINGS
    if sources.lexicon:
        meanings = gather_answers(sources.lexicon, divisions, words, quotes, seed)
    examined = [answer["word"] for answer in meanings["words"]]
    identities = names.identities if all(d.by is None or d.time for d in divisions) else ()
    comparisons = [
        pack_pair(table, OTHER_ROWS if place else FIRST_ROWS, identities, tokenizer if quotes else None)
        for place, table in enumerate(sources.comparisons)
    ]
    wanted = [*examined, *(row["word"] for pair in comparisons for row in pair["rows"])]

    marked = [row for word in words if word in names.word_index for row in marked_senses(embedding, word)]
    chart = lay_out(embedding, marked, seed=seed)
    points = names.table(chart.rows).assign(identity=names.sense_identities[chart.rows])
    points[["x", "y"]] = chart.points.round(4)
    suggested = list(dict.fromkeys([*words, *examined, *_shared_words(points)]))[:_SUGGESTED]
    return {
        "name": sources.name,
        "about": introduce(labeled, divisions, about),
        "kind": labeled.kind,
        "language": tokenizer.language,
        "stop_words": sorted(tokenizer.stop_words),
        "sizes": {
            "words": len(names.words),
            "senses": len(names),
            "pairs": math.comb(len(divisions[0].names), 2),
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
        "entries": build_entries(embedding, network, labeled if quotes else None, chart.rows, wanted),
        "featured": suggested[0],
        "suggested": suggested,
        "meanings": meanings,
        "comparisons": comparisons,
        "uncompared": "The comparison of groups was left out on request.",
        "settings": run_settings(embedding, seed),
        "loss": _loss_image(embedding),
        "quotes": quotes,
        "stale": embedding.training.get("fingerprint", network.fingerprint) != network.fingerprint,
        "limits": {"rare": NEIGHBOR_MIN_COUNT, "marked": MARKED_SENSES, "q": DISCOVERY, "tested": MIN_COUNT},
    }


def _shared_words(points: pd.DataFrame) -> list[str]:
    """Mapped words, of which those whose senses lie far apart come first, and numbers and letters last."""
    groups = points.groupby("word")
    spread = groups["x"].std(ddof=0) + groups["y"].std(ddof=0)
    scores = (spread * np.log1p(groups["count"].min())).sort_values(ascending=False, kind="stable")
    return sorted(scores.index, key=lambda word: len(word) == 1 or word.isdigit())


def _loss_image(embedding: Embedding) -> str | None:
    if not (losses := embedding.training.get("loss")):
        return None
    low, high = min(losses), max(losses)
    heights = np.interp(losses, (low, high), (220, 20))
    points = " ".join(f"{60 + 430 * at / len(losses):.1f},{y:.1f}" for at, y in enumerate(heights, 1))
    image = (
        '<svg xmlns="http://www.w3.org/2000/svg" width="500" height="250" font-family="sans-serif" '
        f'font-size="12"><rect width="500" height="250" fill="white"/><text y="24">{high:.3f}</text>'
        f'<text y="224">{low:.3f}</text><text x="200" y="244">Training loss over the run</text>'
        f'<polyline points="{points}" fill="none" stroke="#0072b2" stroke-width="2"/></svg>'
    )
    return f"data:image/svg+xml;base64,{base64.b64encode(image.encode()).decode()}"
