"""The options of the jobs that write a corpus: loading, training and changing it."""

from dataclasses import dataclass
from typing import Annotated, Any

from ise_graph.options.base import Flag, Options
from ise_graph.options.reading import FileOptions, TokenOptions
from ise_graph.options.training import Counting, Training
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError

_MOST_DIMENSIONS = 4096
_CYPHER = Flag("Read the documents from this query, in place of files.", "QUERY")
_DETACH = Flag("Also delete relationships of your own that are attached to deleted nodes.")


class _NotGiven(int):
    """A default that can be told from the same number when it is given."""


USUAL_SEED = _NotGiven(1)


@dataclass(frozen=True, kw_only=True)
class Detaching(Options):
    detach: Annotated[bool, _DETACH] = False


@dataclass(frozen=True, kw_only=True)
class Placing(Detaching, Counting):
    """Of ``db.load``."""

    compact: Annotated[bool, Flag("Store only the heavy edges: far faster, and the same vectors.")] = False
    replace: Annotated[bool, Flag("Replace a corpus of this name, once the new one is whole.")] = False
    resume: bool = False


@dataclass(frozen=True, kw_only=True)
class Loading(Placing):
    """Of ``ise.load``. An option that only one kind of identity has stands for that kind."""

    cypher: Annotated[str | None, _CYPHER] = None
    name: Annotated[str | None, Flag("The corpus's name. Default: the first file's.")] = None
    identity: Annotated[
        str | None,
        Flag(
            "What a token's identity is. Default: category, or tags if the file has them.",
            choices=("category", "sentiment", "topic", "tags"),
        ),
    ] = None
    threshold: Annotated[float | None, Flag("For sentiment: the ratio above which a word is polar.")] = None
    topics: Annotated[int | None, Flag("For topic: how many.")] = None
    iterations: Annotated[int | None, Flag("For topic: Gibbs sweeps.")] = None
    seed: Annotated[int, Flag("The same seed gives the same topics and vectors.", least=0)] = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, kind in (("threshold", "sentiment"), ("topics", "topic"), ("iterations", "topic")):
            if getattr(self, name) is not None:
                if self.identity not in (None, kind):
                    raise InputError(
                        f"{option(name)} applies to {option('identity', kind)}, not {self.identity}. "
                        "Leave one out."
                    )
                object.__setattr__(self, "identity", kind)


@dataclass(frozen=True, kw_only=True)
class Reading(TokenOptions, FileOptions):
    """What a job hands to ``ise.read``."""

    tokenizer: Any = None
    like: Any = None
    origin: Any = None


@dataclass(frozen=True, kw_only=True)
class Finishing(Options):
    """What ``ise.run`` does after the vectors."""

    meanings: Annotated[bool, Flag("After the vectors, find every word's meanings.")] = True
    encoder: Any = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.encoder is not None and not self.meanings:
            raise InputError(
                f"{option('encoder')} is for finding meanings, which {option('meanings', False)} leaves out. "
                "Give one of them."
            )


@dataclass(frozen=True, kw_only=True)
class Retraining(Training):
    """Of ``graph.embed``."""

    seed: Annotated[int, Flag("The same seed gives the same vectors.", least=0)] = USUAL_SEED
    warm_start: Annotated[bool, Flag("Continue from the published vectors, with fewer samples.")] = False
    if_changed: Annotated[bool, Flag("Do nothing if the graph and options are as last time.")] = False

    def __post_init__(self) -> None:
        super().__post_init__()
        check_vector_size(self.vector_size or 0)


NOT_FOR_UPDATE = ("preset", "vector_size", "negative", "learning_rate", "seed")


@dataclass(frozen=True, kw_only=True)
class Changing(Detaching):
    """Of ``graph.add`` and ``graph.remove``."""

    refit: Annotated[
        bool,
        Flag("Fit topics or polar words anew on all documents. Discards edits in Cypher, vectors and runs."),
    ] = False


@dataclass(frozen=True, kw_only=True)
class Syncing(Detaching):
    """Of ``graph.sync``."""

    cypher: Annotated[str | None, _CYPHER] = None
    dry_run: Annotated[bool, Flag("Say what would change, and change nothing.")] = False
    force: Annotated[bool, Flag("Go ahead even if a column or many documents would be lost.")] = False


def check_vector_size(size: int) -> None:
    if size > _MOST_DIMENSIONS:
        raise InputError(
            f"Neo4j indexes up to {_MOST_DIMENSIONS} dimensions, not {size}. Choose a smaller "
            f"{option('vector_size')}."
        )
