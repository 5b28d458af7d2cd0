"""The options of ``ise.write_report`` and ``ise.write_plot``."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from ise_graph.options.base import Flag
from ise_graph.options.questions import Sharing
from ise_graph.runtime.errors import InputError

NOT_FOR_REPORT = ("threshold", "step", "where")
NOT_FOR_PLOT = (*NOT_FOR_REPORT, "name", "about", "time", "quotes")


@dataclass(frozen=True, kw_only=True)
class Reporting(Sharing):
    name: str | None = None
    about: Annotated[str | None, Flag("A sentence for the first screen on what the texts are.", "TEXT")] = (
        None
    )
    words: Annotated[
        str | Sequence[str],
        Flag(
            "Open on this word or phrase, however rare, and map its senses. May be repeated.",
            "WORD",
            spelled="--word",
            many=True,
        ),
    ] = ()
    meanings: Annotated[bool, Flag("Show the meanings. Without, no encoder is needed.")] = True
    time: Annotated[
        str | None, Flag("Show meanings over this column. Default: the first with dates.", "COLUMN")
    ] = None
    compare: tuple[str, str] | bool = True
    quotes: Annotated[bool, Flag("Show passages of the corpus.")] = True
    seed: Annotated[int, Flag("For the map, tests and samples.", least=0)] = 1
    replace: Annotated[bool, Flag("Overwrite the output if it exists.")] = False

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("name", "about"):
            if not isinstance(value := getattr(self, name), str | None):
                raise InputError(f"{name} must be text, not {value!r:.60}.")

    @property
    def recipe_seed(self) -> None:
        return None
