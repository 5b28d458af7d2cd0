"""The options of ``ise.read``."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from operator import itemgetter
from typing import Annotated, Any

from ise_graph.options.base import Flag, Options

Words = str | os.PathLike[str] | Iterable[str]
Patterns = str | re.Pattern[str] | Iterable[str | re.Pattern[str]]

_FORMATS = "csv, tsv, json, jsonl, parquet, xlsx, text, fasttext, conllu, subtitles or chat"


@dataclass(frozen=True, kw_only=True)
class FileOptions(Options):
    """Which columns to take, and how the files are laid out. None is "find it", and False "there is none"."""

    text: Annotated[Any, Flag("By name or number. Repeat it to join columns.", "COLUMN", many=True)] = None
    label: Annotated[Any, Flag("Or 'none'. Repeat it to cross columns.", "COLUMN", many=True)] = None
    id: Annotated[Any, Flag("Or 'none', to make ids from the content.", "COLUMN")] = None
    tags: Annotated[Any, Flag("A tag for each token. Default in CoNLL-U: upos.", "COLUMN")] = None
    label_file: Annotated[
        str | os.PathLike[str] | None, Flag("A label a line, in the documents' order.", "FILE")
    ] = None
    format: Annotated[str | None, Flag(f"{_FORMATS}. Default: by content.", "NAME")] = None
    encoding: Annotated[str | None, Flag("Such as cp1252. Default: detected.", "NAME")] = None
    delimiter: Annotated[str | None, Flag("One character, or 'tab'. Default: detected.", "MARK")] = None
    quote: Annotated[str | None, Flag("\", ' or 'none'. Default: detected.", "MARK")] = None
    header: Annotated[bool | None, Flag("Whether a row names the columns. Default: detected.")] = None
    sheet: Annotated[str | int | None, Flag("A workbook's sheet, by name or number.", "NAME")] = None
    need_labels: bool = True


@dataclass(frozen=True, kw_only=True)
class TokenOptions(Options):
    """How the tokenizer is made."""

    preset: Annotated[str, Flag("A set of defaults.", choices=("default", "paper"))] = "default"
    language: Annotated[str | None, Flag("Such as de or German. Default: detected.", "NAME")] = None
    stop_words: Annotated[
        Words | None, Flag("Default: auto, the language's function words.", "auto|none|FILE")
    ] = None
    # ``many`` keeps () from being the flag's default. The last one counts, as with any flag.
    extra_stop_words: Annotated[
        Words, Flag("More words to leave out.", "FILE", many=True, parse=itemgetter(-1))
    ] = ()
    phrases: Annotated[bool | Words, Flag("Learn phrases, and join them as in new_york.")] = False
    pretokenized: Annotated[bool, Flag("Split at white space only.")] = False
    markup: Annotated[
        str,
        Flag(
            "Links, HTML and escapes. auto skips them where they are common.",
            choices=("auto", "skip", "keep"),
        ),
    ] = "auto"
    drop: Annotated[
        Patterns, Flag("Leave out text such as '(Applause.)', '[*]' or '/regex/'.", "TEXT", many=True)
    ] = ()
    lemmas: Annotated[bool, Flag("Give each word its base form, as tax for taxes.")] = False
