"""``ise.compare`` and ``ise.trace``."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from ise_graph.comparison.contexts import Contexts, Term
from ise_graph.comparison.contrast import Study
from ise_graph.comparison.design import Design, controlled
from ise_graph.comparison.measures import CONTEXT_SCALE, MEANING_SCALE
from ise_graph.comparison.method import method_paragraph
from ise_graph.comparison.ranking import DISCOVERY, compare_terms, compare_words
from ise_graph.comparison.terms import Wanted, entries, excluded_words, find_terms, with_meanings
from ise_graph.comparison.tracing import SHUFFLES, periods_of, trace_gap, trace_word
from ise_graph.identities.columns import Column
from ise_graph.identities.filters import describe
from ise_graph.identities.groups import Choice, Grouping, Step, Where, filtered, require_enough_units
from ise_graph.meaning.encoders.choosing import EncoderName
from ise_graph.meaning.lexicon import Lexicon
from ise_graph.runtime import progress
from ise_graph.runtime.errors import InputError, listing, require_count
from ise_graph.runtime.kinds import require_kind
from ise_graph.text.corpus import LabeledCorpus
from ise_graph.text.settings import Settings

SCREENED = 40  # the words whose meanings are found, if none are named
_PER_MEANING = ["numbers", "meanings", "shares", "shares_a", "shares_b"]


def compare(
    labeled: LabeledCorpus,
    a: Choice | None = None,
    b: Choice | None = None,
    *more: Choice,
    word: Wanted | None = None,
    words: Iterable[Wanted] | str | None = None,
    exclude: Iterable[str] | str | None = None,
    by: str | None = None,
    cluster: str | None = None,
    control: str | Sequence[str] | None = None,
    where: Where | None = None,
    over: str | None = None,
    step: Step | None = None,
    meanings: bool | Lexicon = False,
    encoder: EncoderName | None = None,
    threshold: float | None = None,
    placebo: bool = False,
    remove_shift: bool = True,
    min_count: int = 10,
    window: int | None = None,
    seed: int = 1,
) -> pd.DataFrame:
    """Rank the words that groups use in different contexts or, with ``meanings``, in different meanings.

    A group is an identity, or a value of the column ``by``; a list of them; or a range such as
    "1900..1949". One group is set against all other documents, and none means all groups at once.
    ``word`` is a word, a phrase or a list of forms, and ``words`` is a list of those; without either, all
    words with about ``min_count`` mentions a group are tested. ``cluster`` names a column whose documents
    are not independent, such as an author's: by default one that shows this, and with "none" no column.
    ``control`` names the columns to hold constant. ``where`` keeps some documents, as "year>=1950" does.
    With ``over``, the groups are compared within each ``step`` of that column. ``placebo`` shuffles the
    groups first. ``attrs`` holds caveats as "notes", and "method".
    """
    require_count("min_count", min_count)
    _check("compare", labeled, seed, placebo=placebo, remove_shift=remove_shift)
    lexicon = _lexicon(labeled, meanings, encoder, threshold)
    labeled, notes = filtered(labeled, where)
    corpus, controls = labeled.corpus, _listed(control)
    grouping = Grouping(labeled, by, cluster, None if over else step)
    periods = None if over is None else Grouping(labeled, over, step=step)
    groups = require_enough_units(grouping.split(a, b, *more, periods=periods))
    if placebo:
        groups = groups.shuffled(np.random.default_rng(seed))
    # Mistakes in the columns and words should not cost the making of vectors.
    design = controlled(corpus, groups, controls)[1]
    excluded, named = excluded_words(corpus, exclude), word is not None or words is not None
    terms, absent = find_terms(corpus, [*([] if word is None else [word]), *entries(words, "words")])
    terms = [term for term in terms if term.name not in excluded]
    if not terms and (named or periods):
        raise InputError("There is no word to compare. Name some with --word, which --over needs.")

    study, family = _study(labeled, controls, remove_shift, window, seed), 0
    if not named:
        table = compare_words(study.contrast(groups), min_count=min_count, exclude=excluded, seed=seed)
        if lexicon:
            terms, family = find_terms(corpus, table["word"][:SCREENED].tolist())[0], len(table)
            notes += [_screening_note(family)] * (family > SCREENED)
    if lexicon:
        terms = with_meanings(corpus, terms, lexicon)
    question = f"the use of {_titled(terms if named else [])} between {listing(groups.names)}"
    if periods:
        table = trace_gap(study, groups, periods, terms)
        question += f" within each of {len(periods_of(periods))} periods of {periods.column.name}"
    elif terms:
        table = compare_terms(study.contrast(groups), terms, family=family, seed=seed)
    question += f" ({grouping.column.name})" + ", shuffled as a placebo" * placebo
    return _finished(table, study, design, terms, groups.unit, question, where, [*notes, *absent], family)


def compare_pairs(
    labeled: LabeledCorpus,
    pairs: Iterable[tuple[Choice, Choice | None]],
    *,
    by: str | None = None,
    cluster: str | None = None,
    min_count: int = 10,
    window: int | None = None,
    seed: int = 1,
) -> list[pd.DataFrame]:
    """What `compare` gives for each pair. A pair after the first that cannot be tested is left out."""
    _check("compare_pairs", labeled, seed)
    grouping, study = Grouping(labeled, by, cluster), _study(labeled, [], True, window, seed)
    tables: list[pd.DataFrame] = []
    for pair in pairs:
        try:
            groups = require_enough_units(grouping.split(*pair))
            table = compare_words(study.contrast(groups), min_count=min_count, seed=seed)
        except InputError:
            if not tables:
                raise
        else:
            question = f"the use of words between {listing(groups.names)} ({grouping.column.name})"
            tables.append(_finished(table, study, None, [], groups.unit, question, None, []))
    return tables


def trace(
    labeled: LabeledCorpus,
    word: Wanted,
    *,
    by: str | None = None,
    step: Step | None = None,
    against: Choice | None = None,
    cluster: str | None = None,
    control: str | Sequence[str] | None = None,
    where: Where | None = None,
    meanings: bool | Lexicon = False,
    encoder: EncoderName | None = None,
    threshold: float | None = None,
    remove_shift: bool = True,
    window: int | None = None,
    seed: int = 1,
) -> pd.DataFrame:
    """Follow a word over ordered groups, beside the band of effects that chance would give.

    The groups are the identities or the values of the column ``by``, which ``step`` rounds down:
    10 turns years into decades, and "month" dates into months. Each is compared with ``against``: a
    group, "previous", or by default the earliest groups, pooled if they mention the word too seldom.
    With ``meanings``, each row has their shares. The other arguments are those of `compare`.
    """
    _check("trace", labeled, seed, remove_shift=remove_shift)
    lexicon = _lexicon(labeled, meanings, encoder, threshold)
    labeled, notes = filtered(labeled, where)
    grouping, controls = Grouping(labeled, by, cluster, step), _listed(control)
    names, terms = periods_of(grouping), find_terms(labeled.corpus, [word])[0]
    controlled_names = tuple(Column.of(labeled.corpus, name).name for name in controls)
    study = _study(labeled, controls, remove_shift, window, seed)
    terms = with_meanings(labeled.corpus, terms, lexicon) if lexicon else terms
    table = trace_word(study, grouping, terms[0], against=against)
    baselines = table["against"].dropna().unique()
    question = (
        f"the use of {_titled(terms)} in each of {len(names)} groups of {grouping.column.name} with that in "
        + (repr(baselines[0]) if len(baselines) == 1 else "the group before")
    )
    design = Design(np.zeros(0, np.intp), np.zeros(0), controlled_names) if controls else None
    return _finished(table, study, design, terms, grouping.units.name, question, where, notes)


def _check(taker: str, labeled: LabeledCorpus, seed: int, **flags: bool) -> None:
    require_kind(taker, labeled, LabeledCorpus)
    require_count("seed", seed, 0)
    for name, flag in flags.items():
        if flag not in (True, False):
            raise InputError(f"{name} is True or False, not {flag!r:.60}.")


def _listed(control: str | Sequence[str] | None) -> list[str]:
    return [] if control is None else list(control) if isinstance(control, list | tuple) else [control]  # type: ignore[list-item]


def _lexicon(
    labeled: LabeledCorpus,
    meanings: bool | Lexicon,
    encoder: EncoderName | None,
    threshold: float | None,
) -> Lexicon | None:
    if isinstance(meanings, Lexicon):
        return meanings
    if not isinstance(meanings, bool | np.bool_):
        raise InputError(f"meanings is True or False, not {meanings!r:.60}. Name the words with --word.")
    if not meanings and (encoder is not None or threshold is not None):
        raise InputError("An encoder and a threshold are for finding meanings. Add --meanings.")
    return Lexicon(labeled.corpus, encoder=encoder, threshold=threshold) if meanings else None


def _study(
    labeled: LabeledCorpus, controls: list[str], remove_shift: bool, window: int | None, seed: int
) -> Study:
    settings = Settings.of(labeled, window, None)
    return Study(
        Contexts(labeled.corpus, settings.window, settings.min_count, seed), controls, remove_shift, seed
    )


def _titled(terms: Sequence[Term]) -> str:
    return listing((term.name for term in terms), 10) or "words"


def _screening_note(family: int) -> str:
    return (
        f"Meanings were found for the {SCREENED} words whose contexts differ most. As the same data chose "
        f"them, "
        f"q is corrected for all {family:,} words. Name other words with --word or --words."
    )


def _finished(
    table: pd.DataFrame,
    study: Study,
    design: Design | None,
    terms: Sequence[Term],
    unit: str,
    question: str,
    where: Where | None,
    notes: list[str],
    family: int = 0,
) -> pd.DataFrame:
    notes += table.attrs["notes"]
    if odd := ((table["effect"] < 0) & (table["p"] <= DISCOVERY)).sum():
        notes.append(
            f"Some effects are below 0 although p <= 0.05 ({odd:,}). Read them as about 0: an effect has "
            f"its noise "
            "subtracted, which is overestimated when a few documents or clusters hold most of the mentions."
        )
    counts = (
        sorted({table["permutations"].min(), table["permutations"].max()})
        if "permutations" in table
        else [SHUFFLES]
    )
    method = method_paragraph(
        table,
        study,
        design,
        terms[0] if terms else None,
        question=question + (f", where {describe(where)}" if where else ""),
        unit=unit,
        shuffles=" to ".join(f"{count:,}" for count in counts),
        family=family,
    )
    table.attrs |= {"notes": notes, "method": method, "scale": CONTEXT_SCALE}
    if terms and terms[0].meanings:
        table.attrs |= {
            "scale": MEANING_SCALE,
            "encoder": terms[0].meanings.encoder,
            "per_meaning": _PER_MEANING,
        }
    for note in notes:
        progress.log.warning(note)
    return table
