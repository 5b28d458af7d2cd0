"""Write docs/api.md from the docstrings: `uv run python docs/make_api.py`."""

import dataclasses
import inspect
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import ise_graph as ise

PAGE = Path(__file__).with_name("api.md")
_WIDTH = 120
_OPENING = """# Python API

Every public name of `import ise_graph as ise`, made from the docstrings by `docs/make_api.py`.
Tables are DataFrames. [Batch jobs](batch.md#exit-codes) lists the errors, and
[Search](search.md#with-neo4j-graphrag) has the retriever.

## Shared options

Below, each of these names stands for its keyword arguments. One that a call also spells out has
that default there. `**loading` is the arguments of `ise.load`.
"""

# Name -> the function that explains these options and has their defaults, and their names (None for all).
_SHARED = {
    "reading": ("read", None),
    "training": ("train", "vector_size samples negative learning_rate seed workers"),
    "comparing": (
        "compare",
        "threshold encoder seed by step cluster where meanings exclude placebo min_count",
    ),
    "finding": ("meanings", "threshold encoder seed"),
}
_TOPICS = {
    "The whole job": "run load run_demo connect inspect on_cluster",
    "The method's steps": "read recognize build_network train moved embed_meanings",
    "Meanings and comparisons": "meanings meaning_shares concordance compare trace distances",
    "Senses and analytics": "senses contexts stability analyze to_networkx evaluate",
    "Files and figures": "export write_table write_report write_plot save_figure plot_meanings "
    "plot_comparison plot_trace plot_distances plot_network plot_map plot_loss",
    "Database": "Database",
    "Graph": "Graph",
    "Server": "Server",
    "Corpora and networks": "Corpus Document LabeledCorpus Tokenizer Network",
    "Embeddings": "Embedding MeaningEmbedding",
    "Estimators": "SenseVectorizer SenseClassifier",
    "Errors": "IseError",
}
_NOT_MADE_BY_USERS = ("Database", "Graph", "IseError")
# Methods whose docstrings say again what their function's does.
_RETOLD = ("Graph.senses", "Graph.stability", "Graph.to_networkx")


def page() -> str:
    lines = [_OPENING]
    for name, (function, _) in _SHARED.items():
        lines.append(_entry(f"**{name}", f"`{', '.join(_shared(name).values())}`, as in `ise.{function}`."))
    for topic, names in _TOPICS.items():
        lines += ["", f"## {topic}", ""]
        for name in names.split():
            member = getattr(ise, name)
            call = "" if name in _NOT_MADE_BY_USERS else _call(member)
            lines.append(_entry(f"ise.{name}{call}", _text(member)))
            if inspect.isclass(member):
                lines += _members(member)
    return "\n".join(lines) + "\n"


def _members(kind: type) -> Iterator[str]:
    fields = {field.name for field in dataclasses.fields(kind)} if dataclasses.is_dataclass(kind) else set()
    ours = [base for base in reversed(kind.__mro__) if base.__module__.startswith("ise_graph")]
    for key, member in {key: value for base in ours for key, value in vars(base).items()}.items():
        name = f"{kind.__name__}.{key}"
        # scikit-learn adds methods to an estimator's class.
        if key.startswith("_") or key in fields or re.fullmatch(r"set_\w+_request", key):
            continue
        if isinstance(member, property) or hasattr(member, "attrname"):
            yield _entry(name, _text(member))
        elif callable(method := getattr(kind, key)):
            text = f"As `ise.{key}`, of the stored corpus." if name in _RETOLD else _text(method)
            yield _entry(name + _call(method), text)


def _parameters(function: Any) -> list[inspect.Parameter]:
    declared = inspect.signature(function).parameters.values()
    return [each.replace(annotation=each.empty) for each in declared if each.name != "self"]


def _keywords(function: Any) -> dict[str, str]:
    return {each.name: str(each) for each in _parameters(function) if each.kind == each.KEYWORD_ONLY}


def _shared(name: str) -> dict[str, str]:
    function, names = _SHARED[name]
    keywords = _keywords(getattr(ise, function))
    return {key: keywords[key] for key in (names.split() if names else keywords)}


def _call(function: Any) -> str:
    """The arguments in parentheses, with a name in place of each set of shared options."""
    left, sets = _keywords(function), []
    for name in _SHARED:
        shared = _shared(name)
        if shared.keys() <= left.keys():
            left = {key: spelled for key, spelled in left.items() if spelled != shared.get(key)}
            sets.append(f"**{name}")
    kept = [each for each in _parameters(function) if each.kind != each.KEYWORD_ONLY or each.name in left]
    return f"({', '.join(filter(None, [str(inspect.Signature(kept))[1:-1], *sets]))})"


def _entry(call: str, text: str) -> str:
    """An item of a list. A text that does not fit beside its call starts a line of its own."""
    summary, *paragraphs = text.split("\n\n")
    paragraphs[:1] = [" ".join([summary, *paragraphs[:1]])]
    if len(paragraphs) == 1 and len(line := f"- `{call}`: {paragraphs[0]}") <= _WIDTH:
        return line
    return "\\\n".join([_wrapped(f"`{call}`", "- "), *(_wrapped(each, "  ") for each in paragraphs)])


def _wrapped(text: str, start: str) -> str:
    return textwrap.fill(text, _WIDTH, initial_indent=start, subsequent_indent="  ", break_on_hyphens=False)


def _text(member: Any) -> str:
    paragraphs = inspect.cleandoc(member.__doc__ or "").replace("``", "`").split("\n\n")
    return "\n\n".join(" ".join(paragraph.split()) for paragraph in paragraphs)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
