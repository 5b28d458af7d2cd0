"""The options that ``ise.evaluate`` has besides those of reading, counting and training."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from ise_graph.options.base import Flag, Options

BASELINES = (
    "svm",
    "bow",
    "lda",
    "skip-gram",
    "line",
    "twe",
    "mssg",
    "random-identities",
    "no-identity-network",
)
NOT_TAKEN = ("min_edge_weight", "negative", "learning_rate")  # as the estimators lack them

_BASELINE = f"Repeat it for several: {', '.join(BASELINES)}, all or none. Default: svm."
_IDENTITY = "What a token's identity is. Default: category, or for ratings topic."


@dataclass(frozen=True, kw_only=True)
class Evaluating(Options):
    baselines: Annotated[
        str | Sequence[str] | None,
        Flag(_BASELINE, "NAME", choices=(*BASELINES, "all", "none"), spelled="--baseline", many=True),
    ] = None
    identity: Annotated[str | None, Flag(_IDENTITY, choices=("category", "sentiment", "topic"))] = None
    topics: Annotated[int | None, Flag("For topic identities and LDA: how many.")] = None
    threshold: Annotated[float | None, Flag("For sentiment: the ratio above which a word is polar.")] = None
    test_label_file: Annotated[str | os.PathLike[str] | None, Flag("As --label-file, for TEST.", "FILE")] = (
        None
    )
