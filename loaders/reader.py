"""``ise.read``: a source to a table, that to documents, and those to tokens."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

from ise_graph.corpus.corpus import Corpus
from ise_graph.corpus.presets import get_preset
from ise_graph.corpus.tokens import Tokenizer
from ise_graph.corpus.tokens.choosing import choose_tokenizer, report_markup
from ise_graph.corpus.tokens.languages import LANGUAGES
from ise_graph.options.base import takes
from ise_graph.options.reading import FileOptions, TokenOptions, Words
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError, listing
from ise_graph.runtime.progress import log, task

from .cells import convert, sniff_roles, sniff_types
from .documents import ROLES, documents_of, with_tags
from .entries import read_entries, read_labels, read_stop_words
from .files import Files
from .formats import FORMATS
from .gathering import absolute, gather, merge
from .nesting import find_nested_text, unnest
from .sniffing.columns import GIVEN, as_arguments, asked_names, check_parts, choose
from .sources import suffix
from .spec import OPTIONS, Origin, ReadSpec
from .table import Table
from .values import is_sequence


@takes(FileOptions, TokenOptions)
def read(
    source: Any,
    *,
    tokenizer: Tokenizer | None = None,
    like: Mapping[str, Any] | None = None,
    origin: Mapping[str, Any] | None = None,
    **options: Any,
) -> Corpus:
    """Read a file, a folder, several paths, a frame, or an iterable of texts, token lists or records.

    ``text``, ``label``, ``id`` and ``tags`` name a column, or number it from 1. Several text columns are
    joined, and several label columns crossed. The last three also take a value for each document, or
    False for none. What is not given is found where that is clear, and is an error where it is not.

    ``stop_words`` is "auto" (the language's), "none", a file with a word a line, or the words.
    ``phrases`` is True to learn them, or a file or list of your own. ``markup`` is "auto", "skip" or
    "keep", for links, HTML and escapes. ``drop`` leaves out text such as "(Applause.)" or "[*]", and
    ``lemmas`` gives each word its base form. A given ``tokenizer`` is used as it is.

    Without ``need_labels``, an unclear label column means no labels. ``like`` is another corpus's
    ``columns``, whose choices hold wherever they fit this source; ``origin`` is the entry of that name.
    """
    if not isinstance(like := like or {}, Mapping):
        raise InputError(f"like= takes the columns of a corpus or a graph, not {type(like).__name__}.")
    files, rules = FileOptions(**FileOptions.among(options)), TokenOptions.among(options)
    earlier = Origin.of(origin or like.get("origin"))
    with task("Reading"):
        table, chosen, columns, details = _read_table(source, files, like, earlier)
        documents = documents_of(table, chosen)
    texts, preset = [document.text for document in documents], TokenOptions(**rules).preset
    if tokenizer is None:
        if table.spec.token_lists:
            rules["pretokenized"] = True
        tokenizer = tokenizer_for(texts, **rules)
    elif not isinstance(tokenizer, Tokenizer):
        raise InputError(
            "tokenizer= takes an ise.Tokenizer. To split texts your own way, pass lists of tokens."
        )
    elif like:
        report_markup(texts, tokenizer)
    with task("Tokenizing"):
        corpus = Corpus.from_documents(documents, tokenizer, get_preset(preset).name)
        if chosen["tags"]:
            corpus = with_tags(corpus, table, chosen["text"][0], chosen["tags"][0])
    corpus = replace(corpus, columns=columns, details=details)
    log.info(_summary(corpus, details))
    return corpus


def tokenizer_for(
    texts: Sequence[str], preset: str = "default", stop_words: Words | None = None, **rules: Any
) -> Tokenizer:
    """The tokenizer that suits the texts, with the files that the `TokenOptions` name read."""
    options = TokenOptions(preset=preset, **rules)
    stop_words = "auto" if stop_words is None else stop_words
    keyword = stop_words if isinstance(stop_words, str) and stop_words in ("auto", "none") else None
    own = [*(() if keyword else read_stop_words(stop_words)), *read_stop_words(options.extra_stop_words)]
    phrases = [] if isinstance(options.phrases, bool) else read_entries(options.phrases, option("phrases"))
    return choose_tokenizer(texts, options, keyword == "auto", own, phrases)


def _read_table(
    source: Any, options: FileOptions, like: Mapping[str, Any], earlier: Origin
) -> tuple[Table, dict[str, list[str]], dict[str, Any], dict[str, Any]]:
    """One table, the columns that have each role, and the corpus's ``columns`` and ``details``."""
    if options.format not in (None, *FORMATS):
        raise InputError(f"There is no format {options.format!r}. Choose one of {listing(FORMATS)}.")
    given = ReadSpec(**{name: getattr(options, name) for name in OPTIONS}, names=asked_names(options, like))
    apart = is_sequence(options.tags) or (is_sequence(options.label) and options.text is None)
    parts, paths = gather(source, Files(given, earlier), texts_only=apart)
    if not (earlier.verbatim or isinstance(source, Table)):  # whoever made a table counts on its rows
        options = _unnested(parts, options, like.get("text"))
    for part in () if earlier.verbatim else parts:
        convert(part, sniff_types(part))
    name_files = paths is not None and ("file" in given.names or "file" in earlier.columns)
    table = merge([part for part in parts if len(part)] or parts[:1], name_files)
    said = given.settled() | ({"label_file": absolute(options.label_file)} if options.label_file else {})
    origin = Origin(paths or [], said, columns=list(table.columns), verbatim=earlier.verbatim)
    if options.label is None and options.label_file is None and paths and paths == earlier.paths:
        options = replace(options, label_file=earlier.given.get("label_file"))
    if options.label_file is not None:
        if options.label is not None:
            raise InputError(f"Give {option('label')} or {option('label_file')}, not both.")
        options = replace(options, label=GIVEN.format("label"))
        table.columns[options.label] = read_labels(options.label_file, options.encoding, table)
    if not len(table):
        if table.spec.format not in ("list", "frame", "columns"):
            raise InputError(f"{table.name} holds no documents.")
        return table, {role: [] for role in ROLES}, {}, _details(table, parts)

    # Among the same columns, what was not used then is not guessed now.
    unused = dict.fromkeys(ROLES[1:], False) if earlier.columns == list(table.columns) else {}
    chosen = choose(table, options, {**unused, **like})
    check_parts(parts, chosen["text"], chosen["label"])
    convert(table, found := sniff_roles(table, chosen, earlier.verbatim))
    for part in parts:
        part.spec = replace(part.spec, **found)
    columns = as_arguments(chosen, options, like)
    if paths is not None:
        columns["origin"] = asdict(_origin(origin, parts))
    return table, chosen, columns, _details(table, parts)


def _unnested(parts: list[Table], options: FileOptions, earlier: Any) -> FileOptions:
    """Has the tables give a row to each message, if the text is in lists of them."""
    text = earlier if options.text is None else options.text
    if text is None and (text := next(filter(None, map(find_nested_text, parts)), None)):
        log.warning(
            f"{parts[0].name}: each {text!r} is read as a document. Choose another with {option('text')}."
        )
        options = replace(options, text=text)
    paths = [path for path in (text if isinstance(text, list | tuple) else [text]) if isinstance(path, str)]
    for part in parts:
        unnest(part, paths)
    return options


def _origin(origin: Origin, parts: list[Table]) -> Origin:
    """With what was found in the files. Which rows were left out says nothing about another file."""
    specs = dict.fromkeys(replace(part.spec, rows_left_out=(), damaged_bytes=0) for part in parts)
    folders = {path for part in parts for path in part.folders}
    return replace(
        origin,
        specs=[spec.settled() for spec in specs],
        suffixes=sorted({suffix(part.name) for part in parts}),
        file_is_document=all(spec.format == "folder" for spec in specs),
        depth=min(map(len, folders), default=0),
        folders=sorted({path[0] for path in folders if path}),
    )


def _details(table: Table, parts: list[Table]) -> dict[str, Any]:
    """The spec, as it is shown. Where files differ, it lists their values."""
    specs = [spec.settled() for spec in dict.fromkeys(part.spec for part in parts)]
    details: dict[str, Any] = {"source": table.name}
    for key in dict.fromkeys(key for spec in specs for key in spec):
        values = {str(spec[key]): spec[key] for spec in specs if key in spec}
        details[key] = ", ".join(values) if len(values) > 1 else values.popitem()[1]
    return details | {"columns": list(table.columns)}


def _summary(corpus: Corpus, details: Mapping[str, Any]) -> str:
    chosen = [
        f"{role} {' + '.join(map(repr, found if isinstance(found, list) else [found]))}"
        for role, found in corpus.columns.items()
        if found and role in ROLES
    ]
    labels = len({document.label for document in corpus.documents} - {None})
    empty = int((corpus.lengths == 0).sum())
    tokenizer = corpus.tokenizer
    return (
        f"Read {len(corpus):,} documents{f' ({empty:,} without tokens)' if empty else ''} "
        f"with {labels:,} labels from {details['source']} "
        f"({details['format']}; {', '.join(chosen)}). "
        f"Language: {LANGUAGES.get(tokenizer.language or '', 'not clear')}; "
        f"{len(tokenizer.stop_words):,} stop words; {len(corpus.tokens):,} tokens kept."
    )
