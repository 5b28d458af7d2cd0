"""The questions: ``ise.compare``, ``ise.trace`` and ``ise.distances``, over one implementation."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from ise_graph.comparison.contrast import contrasts
from ise_graph.comparison.likeness import distance_table
from ise_graph.comparison.method import method_paragraph, scale_of
from ise_graph.comparison.ranking import DISCOVERY, rank
from ise_graph.comparison.tracing import periods_of, trace_gap, trace_word
from ise_graph.comparison.uses import Reader, Uses
from ise_graph.corpus.identities.columns import Column
from ise_graph.corpus.identities.groups import Choice, Grouping, Groups, require_enough_units
from ise_graph.options.base import takes
from ise_graph.options.questions import NOT_FOR_COMPARE, NOT_FOR_DISTANCES, NOT_FOR_TRACE, Comparing, Wanted
from ise_graph.runtime import progress
from ise_graph.runtime.about import About
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError, listing
from ise_graph.study import Source, Study

_PER_MEANING = ["numbers", "meanings", "shares", "shares_a", "shares_b", "trends"]


@takes(Comparing, without=NOT_FOR_COMPARE)
def compare(
    labeled: Source, a: Choice | None = None, b: Choice | None = None, *more: Choice, **options: Any
) -> pd.DataFrame:
    """Rank the words that groups use in different meanings or, with ``meanings=False``, different contexts.

    A group is an identity, or a value of the column ``by``; a list of them; or a range such as
    "1900..1949". One group is set against all other documents, and none means all groups at once.
    ``word`` is a word, a phrase or a list of forms, and ``words`` is a list of those; without either, all
    words with about ``min_count`` mentions a group are tested. ``cluster`` names a column whose documents
    are not independent, such as an author's: by default one that shows this, and with "none" no column.
    ``control`` names the columns to hold constant. ``where`` keeps some documents, as "year>=1950" does.
    With ``over``, the groups are compared within each ``step`` of that column. ``placebo`` shuffles the
    groups first. ``window`` is how far the listed contexts reach.

    The findings come first, and have ``changed``. Their ``kind`` is "meaning", "subject", "name" or
    "formula", and ``summary`` says what differs. ``attrs`` holds caveats as "notes", and "method".
    """
    asked = Comparing(**options)
    return Comparison(Study.of(labeled, asked, "compare"), asked).compare(a, b, *more)


@takes(Comparing, without=NOT_FOR_TRACE)
def trace(labeled: Source, word: Wanted | None = None, **options: Any) -> pd.DataFrame:
    """Follow a word over ordered groups or, without one, rank the words that changed most and say when.

    The groups are the identities or the values of the column ``by``, which ``step`` rounds down:
    10 turns years into decades, and "month" dates into months. A word's use in each is compared with
    ``against``: a group, "previous", or by default the earliest groups, pooled if they mention it too
    seldom. ``trends`` says where a meaning appears, rises or falls. The other arguments are those of
    `compare`, whose columns the ranking has, with ``since``.
    """
    asked = Comparing(**options)
    return Comparison(Study.of(labeled, asked, "trace"), asked).trace(word)


@takes(Comparing, without=NOT_FOR_DISTANCES)
def distances(labeled: Source, *groups: Choice, **options: Any) -> pd.DataFrame:
    """A row for each pair of the groups, by default of all: how differently they use the words they share.

    The nearest pair comes first. The columns are a, b, distance, low and high (a 95% interval), words (those
    that differ most clearly) and shared_words (a count). The arguments are those of `compare`.
    """
    asked = Comparing(**options)
    return Comparison(Study.of(labeled, asked, "distances"), asked).distances(*groups)


class Comparison:
    """Answers any number of questions with the same options, and reads each mention once."""

    def __init__(self, study: Study, options: Comparing) -> None:
        self._options, self._reader = options, Reader(study, options)
        step = None if options.over else options.step
        self._grouping = Grouping(self._reader.labeled, options.by, options.cluster, step)

    def compare(self, *choices: Choice | None) -> pd.DataFrame:
        reader, options = self._reader, self._options
        periods = None if options.over is None else Grouping(reader.labeled, options.over, step=options.step)
        groups = self._checked(self._grouping.split(*choices, periods=periods))  # type: ignore[arg-type]
        sides = contrasts(reader, groups)  # a mistake in the columns should not cost the reading of words
        named, notes = self._named(options.named, needed=bool(periods))
        question = f"the use of {_titled(named)} between {listing(groups.names)} ({self._column})"
        with threadpool_limits(1, "blas"):  # the products are small, and threads would wait for each other
            if periods and named:
                table, own = trace_gap(reader, groups, periods, named), [*groups.notes, *periods.notes]
                question += f" within each of {len(periods_of(periods))} periods of {periods.column.name}"
            else:
                table, own = rank(sides, named)
        if not options.meanings and (table["q"] <= DISCOVERY).sum() > max(len(table) / 2, 10):
            notes.append(
                "Most words differ, as they do when groups write on different subjects or in different "
                "styles. Go by the size of the effect, not by q."
            )
        about = About(notes=notes + own, groups=list(groups.names), unit=groups.unit)
        return self._finished(table, about, question, " and ".join(sides[0].design.described))

    def trace(self, word: Wanted | None = None) -> pd.DataFrame:
        reader, grouping, options = self._reader, self._grouping, self._options
        periods = periods_of(grouping)
        controls = " and ".join(Column.of(reader.corpus, name).name for name in options.controls)
        if word is None:
            return self._changes(controls)
        if options.placebo or options.words:
            raise InputError(
                "A trace follows one word, and its band shows what chance gives without a placebo."
            )
        named, notes = self._named([word], needed=True)
        assert named
        with threadpool_limits(1, "blas"):
            table, own = trace_word(reader, grouping, named[0])
        baselines = table["against"].dropna().unique()
        question = (
            f"the use of {_titled(named)} in each of {len(periods)} groups of {self._column} with that in "
        )
        question += repr(baselines[0]) if len(baselines) == 1 else "the group before"
        word, unit = named[0].mentions.word, grouping.units.name
        about = About(notes=notes + own, word=word, ordered=grouping.numeric, unit=unit)
        return self._finished(table, about, question, controls)

    def distances(self, *choices: Choice) -> pd.DataFrame:
        groups = self._checked(self._grouping.split(*choices))
        with threadpool_limits(1, "blas"):
            table, order = distance_table(self._reader, groups)
        question = f"the use of words between each two of {listing(groups.names)} ({self._column})"
        return self._finished(table, About(notes=groups.notes, groups=order, unit=groups.unit), question, "")

    def _changes(self, controls: str) -> pd.DataFrame:
        grouping = self._grouping
        if not grouping.numeric or self._options.against is not None:
            raise InputError(
                f"To rank the words that changed, give {option('by')} a column of numbers or dates, and no "
                f"baseline. To follow one word, name it with {option('word')}."
            )
        groups = self._checked(grouping.split())
        sides = contrasts(self._reader, groups, in_order=True)
        named, notes = self._named(self._options.named, needed=False)
        with threadpool_limits(1, "blas"):
            table, own = rank(sides, named)
        question = (
            f"the use of {_titled(named)} before and after each of {len(sides)} values of {self._column}"
        )
        about = About(notes=notes + own, groups=["before", "after"], unit=groups.unit)
        return self._finished(table, about, question, controls)

    @property
    def _column(self) -> str:
        return self._grouping.column.name

    def _checked(self, groups: Groups) -> Groups:
        if len(groups.names) > 2:  # a small group among many is only left untested
            return self._placebo(groups)
        return self._placebo(require_enough_units(groups))

    def _placebo(self, groups: Groups) -> Groups:
        return groups.shuffled(np.random.default_rng(self._options.seed)) if self._options.placebo else groups

    def _named(self, wanted: list[Wanted] | None, needed: bool) -> tuple[list[Uses] | None, list[str]]:
        named, notes = (None, []) if wanted is None else self._reader.named(wanted)
        if not named and (needed or wanted is not None):
            raise InputError(
                f"There is no word to compare. Name some with {option('word')}, which {option('over')} needs."
            )
        return named, notes

    def _finished(self, table: pd.DataFrame, about: About, question: str, controls: str) -> pd.DataFrame:
        reader = self._reader
        method = method_paragraph(table, reader, question, about.unit, controls)
        about = replace(about, notes=[*reader.notes, *about.notes], method=method, scale=scale_of(reader))
        if self._options.meanings:
            about = replace(about, encoder=str(reader.encoder), per_meaning=_PER_MEANING)
        for note in about.notes:
            progress.log.warning(note)
        return about.on(table)


def _titled(named: list[Uses] | None) -> str:
    return listing((uses.mentions.word for uses in named or ()), 10) or "words"
