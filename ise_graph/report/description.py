"""What the report says of itself: the texts, the groups and the run."""

import json
from collections import Counter
from collections.abc import Sequence

from ise_graph import __version__
from ise_graph.identities import UNLABELED
from ise_graph.identities.columns import Column
from ise_graph.model.embedding import Embedding
from ise_graph.report.divisions import Division
from ise_graph.text.corpus import LabeledCorpus
from ise_graph.text.demo import is_demo
from ise_graph.text.sentences import one_line

_DEMO = "The texts are docstrings of the Python libraries networkx, scikit-learn, scipy and numpy."
_NAMED_GROUPS = 8


def introduce(labeled: LabeledCorpus, divisions: Sequence[Division], about: str | None) -> str:
    """The first words of the page, for a reader who knows neither the corpus nor this tool."""
    if about is None and is_demo(json.dumps(dict(labeled.corpus.columns))):
        about = _DEMO
    texts = f"{len(labeled):,} text{'s' * (len(labeled) != 1)}"
    for division in divisions:
        if division.time:
            column = Column.of(labeled.corpus, division.by or "label")
            dates = [name for name in column.names if column.scale and name in column.scale.spans]
            texts += f", from {dates[0]} to {dates[-1]}"
    opening = f"This report shows what words mean in {texts}, and to whom."
    return " ".join(filter(None, [opening, about, _groups(labeled, divisions[0])]))


def _groups(labeled: LabeledCorpus, division: Division) -> str:
    names = division.names
    if len(names) < 2:
        return "The texts are not divided into groups."
    if division.by_token:
        kind = "topics, which a topic model found" if labeled.kind == "topic" else "tags"
        return f"Each word in them has one of {len(names):,} {kind}. These are the groups: {_listed(names)}."
    sizes = Counter(name for row in division.grouping.column.values for name in row)
    unlabeled = sizes.pop(UNLABELED, 0)
    column = labeled.corpus.columns.get("label") or "label"
    column = column if isinstance(column, str) else " and ".join(map(str, column))
    counted = [f"{one_line(name)[:40]} ({size:,})" for name, size in sizes.most_common()]
    rest = f" Another {unlabeled:,} are in no group." * bool(unlabeled)
    return f"They are in {len(names):,} groups, by their “{column}”: {_listed(counted)}.{rest}"


def _listed(names: Sequence[str]) -> str:
    if len(names) > _NAMED_GROUPS:
        names = [*names[: _NAMED_GROUPS // 2], f"{len(names) - _NAMED_GROUPS // 2:,} more"]
    return f"{', '.join(names[:-1])} and {names[-1]}"


def run_settings(embedding: Embedding, seed: int) -> list[list[str]]:
    settings, tokenizer = embedding.settings, embedding.settings.tokenizer
    fields = {
        **settings.to_dict(),
        **settings.identity_options,
        "language": tokenizer.language or "not known",
        "stop_words": len(tokenizer.stop_words),
        "phrases": len(tokenizer.phrases),
        **embedding.training,
        "report_seed": seed,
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
