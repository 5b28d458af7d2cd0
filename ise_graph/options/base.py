"""How options are declared, checked, and given to a function's signature."""

import inspect
import sys
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import Field, dataclass, fields
from functools import wraps
from typing import Any, NamedTuple, TypeVar, cast, get_args

from ise_graph.runtime.errors import InputError, require_count

_Function = TypeVar("_Function", bound=Callable[..., Any])


class Flag(NamedTuple):
    """Makes a field an option of the command, as in ``by: Annotated[str | None, Flag("Help.")] = None``.

    ``least`` makes it a whole number of at least that. ``spelled`` is for a flag that differs from the name.
    The command takes it several times if ``many``, and passes what was typed through ``parse``.
    """

    help: str = ""
    metavar: str | None = None
    least: int | None = None
    choices: Sequence[str] = ()
    spelled: str | None = None
    many: bool = False
    parse: Callable[[Any], Any] | None = None


@dataclass(frozen=True, kw_only=True)
class Options:
    """The options of one piece of work, which takes them whole. Switches and counts are checked here."""

    def __post_init__(self) -> None:
        numpy = sys.modules.get("numpy")  # whose True is not Python's
        for field, kind, flag in self.declared():
            value = getattr(self, field.name)
            if value is None and field.default is None:
                continue
            if flag and flag.least is not None:
                require_count(field.name, value, flag.least)
            if kind is bool and not (
                isinstance(value, (int, numpy.bool_) if numpy else int) and value in (0, 1)
            ):
                raise InputError(f"{field.name} is True or False, not {value!r:.60}.")

    @classmethod
    def declared(cls) -> Iterator[tuple[Field[Any], Any, Flag | None]]:
        """Each field, its type and its flag."""
        for field in fields(cls):
            flags = getattr(field.type, "__metadata__", ())
            yield field, get_args(field.type)[0] if flags else field.type, flags[0] if flags else None

    @classmethod
    def among(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        """Those of ``given`` that are this class's."""
        return {field.name: given[field.name] for field in fields(cls) if field.name in given}


def takes(*classes: type[Options], without: Collection[str] = ()) -> Callable[[_Function], _Function]:
    """Give a function's ``**options`` the names and defaults of these classes, for help and for mistakes."""

    def decorate(function: _Function) -> _Function:
        signature = inspect.signature(function)
        own = {name: each for name, each in signature.parameters.items() if each.kind != each.VAR_KEYWORD}
        for field, kind, _ in (declared for options in classes for declared in options.declared()):
            if field.name not in without and field.name not in own:
                keyword = inspect.Parameter.KEYWORD_ONLY
                own[field.name] = inspect.Parameter(
                    field.name, keyword, default=field.default, annotation=kind
                )
        signature = signature.replace(parameters=list(own.values()))

        @wraps(function)
        def checked(*arguments: Any, **options: Any) -> Any:
            signature.bind(*arguments, **options)
            return function(*arguments, **options)

        checked.__signature__ = signature  # type: ignore[attr-defined]
        return cast(_Function, checked)

    return decorate
