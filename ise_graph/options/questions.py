"""The options of questions about meanings. The function of each question says what they are for."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Annotated

from ise_graph.options.base import Flag, Options
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError

if TYPE_CHECKING:
    from ise_graph.corpus.identities.filters import Where
    from ise_graph.corpus.identities.groups import Choice, Step
    from ise_graph.meaning.encoders.choosing import EncoderName

Wanted = str | Sequence[str]  # a word or a phrase, or several forms that count as one

_COMMA = re.compile(r"(?<!\d),|,(?!\d)")  # 1,000 is one word


def forms_of(word: str) -> list[str]:
    """Forms that were joined by commas."""
    return [form.strip() for form in _COMMA.split(word) if form.strip()] or [word]


def _all_forms(words: Iterable[str]) -> list[str]:
    return [form for word in words for form in forms_of(word)]


def _step(typed: str) -> float | str:
    try:
        return float(typed)
    except ValueError:
        return typed


_ENCODER = Flag(
    "For meanings: a model on the Hugging Face hub or in a folder, or the corpus's own vectors. "
    "Default: ours for the corpus's language.",
    "MODEL|FOLDER|corpus",
)
_WHERE = Flag(
    "Keep some documents: party=Whig, 'year>=1950', year=1900..1949. May be repeated.",
    "CONDITION",
    many=True,
    parse=list,
)
_IDENTITY = Flag("Keep this identity's mentions. May be repeated.", many=True, parse=list)


@dataclass(frozen=True, kw_only=True)
class Finding(Options):
    """How meanings are found. Stored ones answer, unless something is given here that is not theirs."""

    threshold: Annotated[float | None, Flag("From 0 to 1; higher is finer. Default: as stored, or 0.5.")] = (
        None
    )
    encoder: Annotated["EncoderName | None", _ENCODER] = None
    seed: Annotated[
        int | None, Flag("For the samples that are drawn. Default: as stored, or 1.", least=0)
    ] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        number = isinstance(self.threshold, Real) and not isinstance(self.threshold, bool)
        if self.threshold is not None and not (number and 0 <= self.threshold <= 1):
            raise InputError(
                f"The threshold is a number from 0 (coarse) to 1 (fine), not {self.threshold!r}."
            )

    @property
    def recipe_seed(self) -> int | None:
        """The seed that meanings are found with, which a question's own draws must not change."""
        return self.seed


@dataclass(frozen=True, kw_only=True)
class Sharing(Finding):
    """Of ``ise.meanings``: the groups whose shares are given."""

    by: Annotated[
        str | None, Flag("Take the groups from this column. Default: the identities.", "COLUMN")
    ] = None
    step: Annotated[
        "Step | None",
        Flag(
            "Gather a column into periods: 10 turns years into decades. Or month, ...",
            "N|PERIOD",
            parse=_step,
        ),
    ] = None
    cluster: Annotated[
        str | None,
        Flag(
            "In tests and intervals, keep together the documents with one value, such as an author's. "
            "Default: a column that shows such clusters.",
            "COLUMN|none",
        ),
    ] = None
    where: Annotated["Where | None", _WHERE] = None


@dataclass(frozen=True, kw_only=True)
class Comparing(Sharing):
    """Of ``ise.compare``, ``ise.trace`` and ``ise.distances``."""

    word: Wanted | None = None
    words: Iterable[Wanted] | str | None = None
    meanings: Annotated[
        bool, Flag("Compare what a word means, or only the words around it.", spelled="--meanings/--contexts")
    ] = True
    exclude: Annotated[
        Iterable[str] | str | None,
        Flag("Leave a word out. May be repeated.", "WORD", many=True, parse=_all_forms),
    ] = None
    control: Annotated[
        str | Sequence[str] | None,
        Flag(
            "Hold a category, or a trend in a number or date, constant. May be repeated.", "COLUMN", many=True
        ),
    ] = None
    over: Annotated[str | None, Flag("Compare the groups within each period of this column.", "COLUMN")] = (
        None
    )
    against: Annotated[
        "Choice | None", Flag("A trace's baseline, or 'previous'. Default: the earliest groups.", "GROUP")
    ] = None
    placebo: Annotated[bool, Flag("Shuffle the groups first, to see what chance alone gives.")] = False
    remove_shift: bool = True
    min_count: Annotated[int, Flag("Mentions that a word needs, roughly, in each group.", least=1)] = 10
    window: Annotated[int | None, Flag(least=1)] = None
    seed: Annotated[int, Flag("For a placebo, and the intervals of distances.", least=0)] = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.meanings and (self.encoder is not None or self.threshold is not None):
            raise InputError("An encoder and a threshold are for meanings, so contexts take neither.")
        for name in ("words", "exclude"):
            if (words := getattr(self, name)) is None:
                continue
            if not isinstance(words, Iterable) or isinstance(words, bytes):
                raise InputError(
                    f"{name} takes a list of words, such as ['light', 'bright'], not {words!r:.60}."
                )
            # A generator could be read only once.
            object.__setattr__(self, name, [words] if isinstance(words, str) else list(words))

    @property
    def recipe_seed(self) -> None:
        return None

    @property
    def named(self) -> list[Wanted] | None:
        """The words to test, or None for all."""
        if self.word is None and self.words is None:
            return None
        return [*([] if self.word is None else [self.word]), *(self.words or ())]

    @property
    def controls(self) -> list[str]:
        if isinstance(self.control, list | tuple):
            return list(self.control)
        return [] if self.control is None else [self.control]  # type: ignore[list-item]


NOT_FOR_COMPARE = ("against",)
NOT_FOR_TRACE = ("over",)
NOT_FOR_DISTANCES = ("word", "words", "control", "over", "against", "remove_shift", "window")


@dataclass(frozen=True, kw_only=True)
class Listing(Finding):
    """Of ``ise.concordance``."""

    meanings: Annotated[bool, Flag("Give each mention its meaning. Without, no encoder runs.")] = True
    meaning: Annotated[
        int | str | Iterable[int | str] | None,
        Flag("Keep this meaning. May be repeated.", "N|NAME", many=True),
    ] = None
    identity: Annotated["Choice | None", _IDENTITY] = None
    where: Annotated["Where | None", _WHERE] = None
    sample: Annotated[int | None, Flag("Draw N of the mentions at random.", "N", least=1)] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.meaning is not None and not self.meanings:
            raise InputError(
                f"{option('meaning')} keeps the mentions of a meaning, which "
                f"{option('meanings', False)} leaves unknown."
            )

    @property
    def recipe_seed(self) -> int | None:
        return None if self.sample else self.seed


@dataclass(frozen=True, kw_only=True)
class Storing(Finding):
    """Of ``graph.store_meanings``."""

    min_count: Annotated[
        int | None, Flag("Store no word that is rarer than this. Default for --all: 20.", least=1)
    ] = None
    replace: Annotated[bool, Flag("Overwrite the files or, if none is named, the stored meanings.")] = False
    detach: Annotated[bool, Flag("Also delete relationships of your own to the meanings that go.")] = False
    dry_run: Annotated[bool, Flag("Only estimate how long storing would take.")] = False


@dataclass(frozen=True, kw_only=True)
class Searching(Options):
    """Of ``graph.search``."""

    topn: Annotated[int, Flag("Documents to show.", least=1)] = 10
    identity: Annotated["Choice | None", _IDENTITY] = None
    where: Annotated["Where | None", _WHERE] = None


@dataclass(frozen=True, kw_only=True)
class Nearest(Finding):
    """Of ``graph.most_similar``."""

    topn: Annotated[int, Flag("Senses to show.", least=1)] = 10
    within: Annotated[str | None, Flag("Search this identity only.", "IDENTITY")] = None
    across: Annotated[bool, Flag("Search the other identities only.")] = False
    min_count: Annotated[int, Flag("Leave out rarer senses.", least=1)] = 5
    meaning: Annotated[
        int | str | None, Flag("Start from this meaning of the word, not from a sense.", "N|NAME")
    ] = None


@dataclass(frozen=True, kw_only=True)
class Viewing(Options):
    """Of ``ise.to_networkx``."""

    word: str | None = None
    topn: Annotated[int | None, Flag(least=1)] = None
    min_count: Annotated[
        int | None, Flag("Leave out rarer ones. Default: 5, or what leaves 20,000.", least=1)
    ] = None


@dataclass(frozen=True, kw_only=True)
class Analyzing(Viewing):
    """Of ``ise.analyze``."""

    topn: Annotated[int, Flag("Neighbors of each meaning or sense.", least=1)] = 10
    similar_to: Annotated[bool, Flag("Also store the neighbors, as SIMILAR_TO relationships.")] = False
    meanings: Annotated[bool, Flag("Group the stored meanings, or the senses' vectors.")] = True
    seed: Annotated[int, Flag("For the search for communities.", least=0)] = 1
