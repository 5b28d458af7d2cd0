"""Everything that the report shows, as JSON values and quotes."""

from collections.abc import Mapping, Sequence
from typing import Any

from ise_graph import __version__
from ise_graph.comparison.ranking import DISCOVERY
from ise_graph.meaning.meanings import ENOUGH
from ise_graph.options.questions import Comparing
from ise_graph.options.reporting import Reporting
from ise_graph.report.divisions import Division
from ise_graph.report.entries import MOST_GROUPS, build_entries, meanings_by_word, senses_by_word
from ise_graph.report.layout import MARKED_SENSES, MEANING_COLORS, lay_out, marked_senses
from ise_graph.sense.model.embedding import Embedding
from ise_graph.sense.network import Network
from ise_graph.sense.network.vocabulary import NEIGHBOR_MIN_COUNT
from ise_graph.study import Study

_FOREMOST = 30  # rows of the first tables, whose words get all their quotations


def gather(
    divisions: Sequence[Division],
    study: Study,
    network: Network,
    embedding: Embedding,
    findings: Mapping[str, Any],
    asked: Reporting,
) -> dict[str, Any]:
    """``asked.words`` are spelled as in the vocabulary. A point is ``[word, identity, count, x, y]``."""
    words, quotes, seed = asked.words, asked.quotes, asked.seed
    names, tokenizer, corpus = embedding.vocabulary, embedding.settings.tokenizer, divisions[0].labeled.corpus
    marked = [row for word in words if word in names.word_index for row in marked_senses(embedding, word)]
    chart = lay_out(embedding, marked, seed=seed)
    points = names.table(chart.rows).assign(identity=names.sense_identities[chart.rows])
    points[["x", "y"]] = chart.points.round(4)

    found = meanings_by_word(study, words) if asked.meanings else {}
    tables = filter(None, [*findings.get("comparisons", ())[:2], findings.get("changes")])
    foremost = [*words, *(row["word"] for table in tables for row in table["rows"][:_FOREMOST])]
    senses = senses_by_word(embedding, network, chart.rows)
    entries = build_entries(foremost, found, senses, divisions, quotes, seed)
    centers = {row: center.round(4).tolist() for row, center in chart.centers.items()}
    return {
        **findings,
        "kind": divisions[0].labeled.kind,
        "label": corpus.columns.get("label") or "label",
        "language": tokenizer.language,
        "stop_words": sorted(tokenizer.stop_words),
        "sizes": {"texts": len(corpus), "words": len(entries), "senses": len(names), "meanings": len(found)},
        "identities": [
            {"name": identity, "color": color, "center": centers.get(row, [])}
            for row, (identity, color) in enumerate(zip(names.identities, chart.colors, strict=True))
        ],
        "divisions": [division.described() for division in divisions],
        "colors": MEANING_COLORS,
        "caption": chart.caption,
        "points": [list(point) for point in points.itertuples(index=False)],
        "entries": entries,
        "asked": list(dict.fromkeys(words)),
        "settings": _settings(embedding) | {"report_seed": seed, "ise-graph": __version__},
        "loss": list(embedding.training.get("loss", ())),
        "meanings": asked.meanings,
        "quotes": quotes,
        "stale": embedding.training.get("fingerprint", network.fingerprint) != network.fingerprint,
        "limits": {"rare": NEIGHBOR_MIN_COUNT, "marked": MARKED_SENSES, "groups": MOST_GROUPS}
        | {"q": DISCOVERY, "tested": Comparing.min_count, "meanings": ENOUGH},
    }


def _settings(embedding: Embedding) -> dict[str, Any]:
    settings, tokenizer = embedding.settings, embedding.settings.tokenizer
    options = {"topic_seed" if key == "seed" else key: own for key, own in settings.identity_options.items()}
    counts = {"stop_words": len(tokenizer.stop_words), "phrases": len(tokenizer.phrases)}
    fields = {**settings.to_dict(), **options, "language": tokenizer.language, **counts, **embedding.training}
    plain = (key for key, value in fields.items() if isinstance(value, str | int | float))
    return {key: fields[key] for key in plain if key not in ("words", "fingerprint")}
