"""``Training.over`` under the name that ``graph/`` uses."""

from typing import Any

from ise_graph.corpus.presets import Preset, get_preset
from ise_graph.options.training import Training


class Options:
    @staticmethod
    def of(preset: str, **options: Any) -> Preset:
        return Training(**options).over(get_preset(preset))
