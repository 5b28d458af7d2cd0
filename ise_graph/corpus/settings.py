"""How a network was made from text. Stored with the graph and with every model."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from ise_graph.corpus.corpus import LabeledCorpus
from ise_graph.corpus.presets import get_preset
from ise_graph.corpus.tokens import Tokenizer
from ise_graph.runtime.errors import require_count

_COUNTS = ("window", "min_count", "min_edge_weight")


@dataclass(frozen=True)
class Settings:
    tokenizer: Tokenizer
    kind: str
    window: int
    min_count: int
    preset: str = "default"
    identity_options: Mapping[str, Any] = field(default_factory=dict)
    min_edge_weight: int = 1

    def __post_init__(self) -> None:
        for name in _COUNTS:
            require_count(name, getattr(self, name))

    @classmethod
    def of(
        cls,
        labeled: LabeledCorpus,
        window: int | None = None,
        min_count: int | None = None,
        min_edge_weight: int = 1,
    ) -> Self:
        """The settings of a corpus, with its preset's values for those not given."""
        preset = get_preset(labeled.corpus.preset)
        if min_count is None:
            min_count = preset.sentiment_min_count if labeled.kind == "sentiment" else preset.min_count
        window = preset.window if window is None else window
        return cls(
            labeled.corpus.tokenizer,
            labeled.kind,
            window,
            min_count,
            preset.name,
            labeled.options,
            min_edge_weight,
        )

    def to_dict(self) -> dict[str, Any]:
        counts = {name: int(getattr(self, name)) for name in _COUNTS}  # which may be numpy's
        nested = {"tokenizer": self.tokenizer.to_dict(), "identity_options": dict(self.identity_options)}
        return vars(self) | counts | nested

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        return cls(**{**stored, "tokenizer": Tokenizer.from_dict(stored["tokenizer"])})
