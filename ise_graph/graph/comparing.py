"""A study of a stored corpus."""

from dataclasses import replace

from ise_graph.comparison import Options, Study
from ise_graph.graph.meanings import with_lexicon
from ise_graph.store.stored import StoredCorpus


def study(stored: StoredCorpus, options: Options) -> Study:
    """With the corpus's window and its stored meanings."""
    options = replace(options, window=options.window or stored.record().settings.window)
    if not options.meanings:
        return Study(stored.labeled(), options)
    return with_lexicon(
        stored, lambda labeled, known: Study(labeled, options, known), options.encoder, options.threshold
    )
