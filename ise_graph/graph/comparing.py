"""A comparison or a trace of a stored corpus."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from ise_graph.graph.meanings import with_lexicon
from ise_graph.store.stored import StoredCorpus


def ask(
    stored: StoredCorpus, question: Callable[..., pd.DataFrame], *about: Any, **options: Any
) -> pd.DataFrame:
    options["window"] = stored.record().settings.window
    if not options["meanings"]:
        return question(stored.labeled(), *about, **options)
    recipe = {key: options.pop(key) for key in ("encoder", "threshold") if options[key] is not None}
    return with_lexicon(
        stored,
        lambda labeled, lexicon: question(labeled, *about, **options | {"meanings": lexicon}),
        **recipe,
    )
