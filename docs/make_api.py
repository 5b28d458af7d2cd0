"""Write docs/api.md from the docstrings: `uv run python docs/make_api.py`."""

import dataclasses
import inspect
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import ise_graph as ise

PAGE = Path(__file__).with_name("api.md")
_OPENING = """# Python API

This page lists every public name, with its arguments. `docs/make_api.py` makes it from the docstrings.

```python
import ise_graph as ise

graph = ise.run("reviews.csv", name="reviews", text="body", label="product")
graph.meanings("light")
```

Tables are DataFrames. Every error is an `ise.IseError`; [Batch jobs](batch.md#exit-codes) lists the kinds.
"""


def page() -> str:
    members = {name: getattr(ise, name) for name in ise.__all__}
    functions = {name: value for name, value in members.items() if not inspect.isclass(value)}
    classes = {name: value for name, value in members.items() if name not in functions}
    parts = [_OPENING, " · ".join(f"[{name}](#ise{name.lower()})" for name in [*functions, *classes]) + "\n"]
    for name, function in functions.items():
        parts += [f"## ise.{name}\n", _entry(f"ise.{name}", function)]
    for name, kind in classes.items():
        parts += [f"## ise.{name}\n", *_class(name, kind)]
    return "\n".join(parts)


def _class(name: str, kind: type) -> Iterator[str]:
    made_by_users = name not in ("Database", "Graph", "IseError")
    yield _entry(f"ise.{name}", kind) if made_by_users else _text(kind)
    fields = {field.name for field in dataclasses.fields(kind)} if dataclasses.is_dataclass(kind) else set()
    ours = [base for base in reversed(kind.__mro__) if base.__module__.startswith("ise_graph")]
    for key, member in {key: value for base in ours for key, value in vars(base).items()}.items():
        # scikit-learn adds methods to an estimator's class.
        if key.startswith("_") or key in fields or re.fullmatch(r"set_\w+_request", key):
            continue
        if isinstance(member, property) or hasattr(member, "attrname"):
            yield f"### {name}.{key}\n\n{_text(member)}".rstrip() + "\n"
        elif callable(method := getattr(kind, key)):
            yield f"### {name}.{key}\n\n{_entry(key, method)}"


def _entry(name: str, function: Any) -> str:
    signature = inspect.signature(function)
    plain = [each.replace(annotation=each.empty) for each in signature.parameters.values()]
    bare = inspect.Signature([each for each in plain if each.name != "self"])
    return f"```python\n{_wrapped(f'{name}{bare}')}\n```\n\n{_text(function)}".rstrip() + "\n"


def _wrapped(call: str) -> str:
    return re.sub(r"(.{70,100},) ", "\\1\n    ", call) if len(call) > 110 else call


def _text(member: Any) -> str:
    return inspect.cleandoc(member.__doc__ or "").replace("``", "`") + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
