"""What the report says of itself: the texts and groups, the run, and what is left out."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from ise_graph import __version__
from ise_graph.identities import UNLABELED
from ise_graph.identities.columns import Column
from ise_graph.model.embedding import Embedding
from ise_graph.network.vocabulary import NEIGHBOR_MIN_COUNT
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


def omissions(content: Mapping[str, Any]) -> list[str]:
    """What the page does not hold, counted from what it does."""
    sizes, entries, comparisons = content["sizes"], content["entries"], content["comparisons"]
    described = [sense for entry in entries for sense in entry["senses"] if len(sense) > 2]
    lines = [
        f"Most words have no meanings here. {content['meanings']['bound']} The overview's words were "
        "picked for their large differences, so they are not typical of all words."
        if content["meanings"]["words"]
        else content["meanings"]["bound"],
        f"The map shows {len(content['points']):,} of {sizes['senses']:,} senses.",
    ]
    if len(described) < sizes["senses"]:
        lines.append(
            f"The search knows {len(entries):,} of {sizes['words']:,} words (those mapped or compared, "
            f"then the commonest), and describes {len(described):,} of their senses. Senses seen fewer than "
            f"{NEIGHBOR_MIN_COUNT} times may be only counted. `ise senses` describes any word."
        )
    lines.append(
        f"The words under “used like” were seen {NEIGHBOR_MIN_COUNT} times or more in the sense's own "
        "group. They change with the seed; `ise similar --stability` says how much."
    )
    lines.append(
        "The sentences behind a share are drawn at random. All others are chosen to be typical and to read "
        "well, so they are clearer than most."
        if content["quotes"]
        else "Quotations were left out on request."
    )
    quoted = sum(bool(sense[-1]) for sense in described)
    if content["quotes"] and quoted < len(described):
        lines.append(
            f"{quoted:,} senses have quotations: those mapped, then those that are frequent and a large "
            "share of their word. `ise concordance` lists the sentences of any word."
        )
    if not comparisons:
        lines.append(content["uncompared"])
    elif len(comparisons) < sizes["pairs"]:
        lines.append(
            f"Of {sizes['pairs']:,} pairs of groups, the page compares {len(comparisons):,}, starting from "
            "the largest groups. `--compare A B` chooses another."
        )
    if any(pair["beyond"] for pair in comparisons):
        lines.append("A comparison lists only its first words. `ise compare --json` prints them all.")
    return lines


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
