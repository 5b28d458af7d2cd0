"""The options of a comparison, spelled out once for the functions, the methods of a graph and the command."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np

from ise_graph.corpus.identities.groups import Choice, Step, Where
from ise_graph.corpus.mentions import typed_forms
from ise_graph.meaning.encoders.choosing import EncoderName
from ise_graph.meaning.lexicon import check_recipe
from ise_graph.runtime.errors import InputError, require_count

Wanted = str | Sequence[str]  # a word or a phrase, or several forms that count as one
_Function = TypeVar("_Function", bound=Callable[..., Any])


@dataclass(frozen=True, kw_only=True)
class Options:
    """`ise.compare` and `ise.trace` say what each is for."""

    word: Wanted | None = None
    words: Iterable[Wanted] | str | None = None
    exclude: Iterable[str] | str | None = None
    by: str | None = None
    cluster: str | None = None
    control: str | Sequence[str] | None = None
    where: Where | None = None
    over: str | None = None
    step: Step | None = None
    against: Choice | None = None
    meanings: bool = True
    encoder: EncoderName | None = None
    threshold: float | None = None
    placebo: bool = False
    remove_shift: bool = True
    min_count: int = 10
    window: int | None = None
    seed: int = 1

    def __post_init__(self) -> None:
        require_count("min_count", self.min_count)
        require_count("window", 1 if self.window is None else self.window)
        require_count("seed", self.seed, 0)
        check_recipe(self.threshold)
        for name in ("meanings", "placebo", "remove_shift"):
            if not isinstance(flag := getattr(self, name), int | np.bool_) or flag not in (True, False):
                raise InputError(f"{name} is True or False, not {flag!r:.60}.")
        if not self.meanings and (self.encoder is not None or self.threshold is not None):
            raise InputError("An encoder and a threshold are for meanings, so contexts take neither.")
        for name in ("words", "exclude"):  # a generator could be read only once
            object.__setattr__(self, name, _entries(getattr(self, name), name))

    @property
    def named(self) -> list[Wanted] | None:
        """The words to test, or None for all."""
        if self.word is None and self.words is None:
            return None
        return [*([] if self.word is None else [self.word]), *(self.words or ())]

    @property
    def controls(self) -> list[Any]:
        control = [] if self.control is None else self.control
        return list(control) if isinstance(control, list | tuple) else [control]


def _entries(words: Iterable[Wanted] | str | None, argument: str) -> list[Wanted] | None:
    if words is None or isinstance(words, str):
        return None if words is None else [words]
    if not isinstance(words, Iterable) or isinstance(words, bytes):
        raise InputError(f"{argument} takes a list of words, such as ['light', 'bright'], not {words!r:.60}.")
    return [typed_forms(entry) for entry in words]


def takes_options(*left_out: str) -> Callable[[_Function], _Function]:
    """Give a function's ``**options`` the names and defaults of `Options`, for help and for mistakes."""

    def decorate(function: _Function) -> _Function:
        signature = inspect.signature(function)
        *own, _ = signature.parameters.values()
        own += [
            inspect.Parameter(field.name, inspect.Parameter.KEYWORD_ONLY, default=field.default)
            for field in fields(Options)
            if field.name not in left_out
        ]
        signature = signature.replace(parameters=own)

        @wraps(function)
        def checked(*arguments: Any, **options: Any) -> Any:
            signature.bind(*arguments, **options)
            return function(*arguments, **options)

        checked.__signature__ = signature  # type: ignore[attr-defined]
        return cast(_Function, checked)

    return decorate


for_compare = takes_options("against")
for_trace = takes_options("word", "over")
for_distances = takes_options("word", "words", "control", "over", "against", "remove_shift", "window")
