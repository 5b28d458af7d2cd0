"""Named sets of defaults. A corpus remembers its preset, and every later step follows it."""

from dataclasses import dataclass

from ise_graph.runtime.errors import InputError, listing

_FEWEST_SAMPLES = 500_000
_SMALL_SAMPLES = 20_000_000
_MOST_SAMPLES = 1_000_000_000


@dataclass(frozen=True)
class Preset:
    name: str
    # Tokens
    keep_negations: bool = True
    short_text: int = 40  # under this many tokens a document, the estimators keep stop words and rare words
    # Identities
    polarity_threshold: float = 10.0
    classifying_threshold: float = 0.0  # the estimators': splitting every word classifies best
    topics: int = 50
    topic_iterations: int = 200
    # Network
    window: int = 5
    min_count: int = 2
    sentiment_min_count: int = 1  # the ratio rule finds most of its polar words among the rarest
    # Training
    vector_size: int = 100
    negative: int = 5
    learning_rate: float = 0.05
    passes: float = 5.0  # edge samples for each co-occurrence
    small_passes: float = 5.0  # the same, as far as _SMALL_SAMPLES
    topic_passes: float = 5.0  # the same, for topics, which cut words into more and rarer senses
    refined: bool = True  # whether senses are estimated again after training
    # New text
    soft: bool = True  # whether a token gets probabilities, or Eq. 8's one sense

    def is_short(self, tokens: int, documents: int) -> bool:
        return tokens < self.short_text * documents

    def samples(self, weight: float, kind: str = "category") -> int:
        """How many edge samples suit a sense-context network of this total weight."""
        small = min(self.small_passes * weight, _SMALL_SAMPLES)
        passes = self.topic_passes if kind == "topic" else self.passes
        return int(min(max(passes * weight, small, _FEWEST_SAMPLES), _MOST_SAMPLES))


PRESETS = {
    "default": Preset("default"),
    "paper": Preset(
        "paper",
        keep_negations=False,
        short_text=0,
        classifying_threshold=10.0,
        learning_rate=0.025,
        passes=12.0,
        small_passes=40.0,
        topic_passes=36.0,
        refined=False,
        soft=False,
    ),
}


def get_preset(name: str) -> Preset:
    if name not in PRESETS:
        raise InputError(f"There is no preset {name!r}. Choose one of {listing(PRESETS)}.")
    return PRESETS[name]
