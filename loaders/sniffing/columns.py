"""Which columns hold the text, the labels, the ids and the tags."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from ise_graph.corpus import names
from ise_graph.options.reading import FileOptions
from ise_graph.runtime.advice import either, option
from ise_graph.runtime.errors import InputError, listing, suggestion
from ise_graph.runtime.progress import log

from ..documents import MAX_ID_BYTES, MAX_LABEL_LENGTH, ROLES
from ..table import Table
from ..values import as_text, is_blank, is_sequence, plain
from .shapes import distinct_labels, is_number, mean_words, repeats, sample

GIVEN = "(given {})"  # the column of values that the caller gave for a role
_PROSE_WORDS = 3.0
_CLEAR_LEAD = 3.0
_FEW_NUMBERS = 12
_CODE = re.compile(r"[^\s\d]*\d\S*")


def choose(table: Table, options: FileOptions, like: Mapping[str, Any]) -> dict[str, list[str]]:
    """Each role's columns: those asked for, or else those that earlier files had, or else the clear ones."""
    chosen: dict[str, list[str]] = {}
    for role in ROLES:
        asked, earlier = getattr(options, role), like.get(role)
        if asked is not None:
            chosen[role] = _given(table, role, asked)
        elif earlier is False:
            chosen[role] = []
        elif earlier:
            # A place in a file without a header says nothing about a file that has one.
            found = [
                None if name.isdecimal() and name not in table.columns else _find(table, name)
                for name in (earlier if isinstance(earlier, list) else [earlier])
            ]
            if all(found):
                chosen[role] = list(map(str, found))
            elif role == "label" and options.need_labels:
                log.warning(f"{table.name} lacks {listing(earlier)}, which labeled the earlier documents.")

    def taken() -> list[str]:
        return [name for found in chosen.values() for name in found]

    chosen |= {role: [name] for role, name in table.roles.items() if role not in chosen}
    if "id" not in chosen:
        chosen["id"] = _guess_id(table, taken())
    if not chosen.get("text"):
        chosen["text"] = _guess_text(table, taken())
    if "tags" not in chosen:
        chosen["tags"] = _guess_tags(table, chosen["text"])
    if "label" not in chosen:
        chosen["label"] = _guess_label(table, taken(), options.need_labels)
    if both := set(chosen["text"]) & set(chosen["label"]):
        raise InputError(f"{listing(both)} cannot be both the text and the label. {_describe(table)}")
    if table.passive & set(chosen["label"]) - {"file"}:
        raise InputError(
            f"{listing(chosen['label'])} has a value for each token. Use {option('tags')} and "
            f"{option('identity', 'tags')}."
        )
    if len(chosen["id"]) > 1:
        raise InputError(f"{option('id')} takes one column, not {listing(chosen['id'])}.")
    if chosen["tags"] and len(chosen["text"] + chosen["tags"]) > 2:
        raise InputError(
            f"Tags go with one text column. Name one column for {option('text')}, and one for "
            f"{option('tags')}."
        )
    return chosen


def asked_names(options: FileOptions, like: Mapping[str, Any]) -> frozenset[str]:
    asked = [options.text, options.label, options.id, *map(like.get, ROLES)]
    # A long list holds labels, not the names of columns.
    items = [item for a in asked for item in (a if isinstance(a, list | tuple) and len(a) < 10 else [a])]
    parts = [part for item in items if isinstance(item, str) for part in (item, *item.split(","))]
    return frozenset(names.key(part) for part in parts if not part.isdecimal()) - {"", "none"}


def check_parts(parts: list[Table], text: list[str], label: list[str]) -> None:
    for part in parts if len(parts) > 1 else ():
        if not len(part):
            log.warning(f"{part.name} holds no documents.")
        elif text != ["file"] and all(all(map(is_blank, part.columns.get(name, ()))) for name in text):
            raise InputError(
                f"{part.name} has no text in {listing(text)}, where the other files have it. "
                f"Give all files the same columns. {_describe(part)}"
            )
        elif lacking := set(label) - {*part.columns, "file", GIVEN.format("label")}:
            log.warning(f"{part.name} has no column {listing(lacking)}, so its documents have no label.")


def as_arguments(
    chosen: dict[str, list[str]], options: FileOptions, like: Mapping[str, Any]
) -> dict[str, Any]:
    """The choices as arguments of ``read``."""
    record: dict[str, Any] = {}
    for role, found in chosen.items():
        if found and found != [GIVEN.format(role)]:
            record[role] = found if role in ("text", "label") else found[0]
        elif not found and (getattr(options, role) is not None or like.get(role) is False):
            record[role] = False
    return record


def _given(table: Table, role: str, asked: Any) -> list[str]:
    if asked is False or (isinstance(asked, str) and asked == "none" and asked not in table.columns):
        return []
    if not is_sequence(asked):
        return _resolve(table, asked, role)
    values = [plain(list(value) if is_sequence(value) else value) for value in asked]
    # A plain list names columns, if the source has any to choose from. Anything else holds the values.
    naming = isinstance(asked, list | tuple) and (len(table.columns) > 1 or role == "text")
    if naming and all(isinstance(value, str | int) for value in values):
        known = len(set(values)) == len(values) and all(_find(table, value) for value in values)
        if role == "text" or (known and len(values) < len(table.columns)) or len(values) != len(table):
            return _resolve(table, values, role)
    if len(values) != len(table):
        raise InputError(
            f"{role}= has {len(values):,} values, but there are {len(table):,} documents. Give one for each."
        )
    table.columns[GIVEN.format(role)] = values
    return [GIVEN.format(role)]


def _find(table: Table, wanted: Any) -> str | None:
    """The column of this name, in any case, or of this number, from 1."""
    if str(wanted) in table.columns:
        return str(wanted)
    alike = [name for name in table.columns if names.key(name) == names.key(wanted)]
    if len(alike) == 1:
        return alike[0]
    if str(wanted).isdecimal() and 1 <= int(wanted) <= len(table.columns):
        return list(table.columns)[int(wanted) - 1]
    return "word" if names.key(wanted) == "form" and table.roles.get("text") == "word" else None


def _resolve(table: Table, wanted: Any, role: str) -> list[str]:
    """The columns that the user named: one, a list, or several with commas between them."""
    found = []
    for item in wanted if isinstance(wanted, list | tuple) else [wanted]:
        for part in [item] if _find(table, item) else str(item).split(","):
            if (name := _find(table, part)) is None:
                raise InputError(
                    f"{table.name} has no column {part!r} for {option(role)}."
                    f"{suggestion(str(part), table.columns)} {_describe(table)}"
                )
            found.append(name)
    return list(dict.fromkeys(found))


def _describe(table: Table) -> str:
    shown = []
    for number, (name, values) in enumerate(list(table.columns.items())[:30], 1):
        example = str(next((value for value in values if not is_blank(value)), ""))
        title = str(number) if name == str(number) else f"{number} {name!r}"
        shown.append(f"{title} (as in {example[:30] + '…' * (len(example) > 30)!r})")
    more = f" and {len(table.columns) - 30:,} more" if len(table.columns) > 30 else ""
    return f"Its columns, by name or number, are: {', '.join(shown)}{more}."


def _guess_text(table: Table, taken: Sequence[str]) -> list[str]:
    free = _free(table, taken)
    words = {name: mean_words(table.columns[name]) for name in free}
    prose = [name for name in free if words[name] >= _PROSE_WORDS and not repeats(table.columns[name])]
    # Beside real prose, a column called "review" may hold the stars, and "text" a file's name.
    enough = min(max((words[name] for name in prose), default=0) / (2 * _CLEAR_LEAD), _PROSE_WORDS)
    named = _named([name for name in free if words[name] >= enough], names.TEXT)
    empty = _named([name for name in table.columns if name not in taken], names.TEXT)
    if empty and not (named or prose):
        return empty[:1]
    if not table.headed and len(prose) > 1:
        log.warning(
            f"{table.name}: columns {listing(prose)} are joined as the text. Use {option('text')} for fewer."
        )
        return prose
    wordy = [name for name in free if words[name] > 1 or (words[name] and not repeats(table.columns[name]))]
    rivals = named or prose or [name for name in wordy if not _named([name], names.LABEL)]
    rivals = sorted(rivals, key=words.__getitem__, reverse=True)
    if len(rivals) > 1 and words[rivals[0]] < _CLEAR_LEAD * words[rivals[1]]:
        rivals = [name for name in rivals if not repeats(table.columns[name])]
        rivals = rivals if len(rivals) == 1 else []
    if not rivals:
        raise InputError(
            f"It is not clear where the text is in {table.name}. Name it with {option('text')}. "
            f"{_describe(table)}"
        )
    if others := [name for name in prose if name != rivals[0] and not _is_list(table, name)]:
        tell = log.info if names.key(rivals[0]) in names.TEXT[0] else log.warning
        tell(
            f"{table.name}: {listing(others)} is not read as text. Give {option('text')} twice to join "
            "columns."
        )
    return rivals[:1]


def _guess_id(table: Table, taken: Sequence[str]) -> list[str]:
    free = _free(table, taken)
    for name in (name for group in names.ID for name in _named(free, [group])):
        # Whoever wrote a query chose that name for it.
        if table.spec.format == "query" or not (flaw := _flaw_as_id(table.columns[name])):
            return [name]
        log.warning(
            f"{table.name}: column {name!r} is not taken as the id, as {flaw}. Choose one with "
            f"{option('id')}."
        )
    return []


def _flaw_as_id(column: Sequence[Any]) -> str | None:
    cells = [cell for cell in column if not is_blank(cell)]
    ids = Counter(as_text(cell).strip() for cell in cells)
    id, count = ids.most_common(1)[0]
    # Codes with a rare duplicate are ids with a fault, which is for the user to mend.
    codes = all(_CODE.fullmatch(id) for id in ids) and len(cells) - len(ids) <= max(1, len(cells) / 100)
    if count > 1 and not (codes and len(ids) > 1):
        return f"{count:,} documents have {id[:40]!r}"
    lists = sum(isinstance(cell, list) or "; " in str(cell) for cell in cells)
    too_long = max(len(id.encode()) for id in ids) > MAX_ID_BYTES
    return "it holds lists or long text" if too_long or lists > len(cells) / 4 else None


def _guess_tags(table: Table, text: Sequence[str]) -> list[str]:
    tokens = table.columns[text[0]]
    named = _named(_free(table, text), names.TAGS)
    if len(text) == len(named) == 1 and _is_list(table, text[0]):
        pairs = zip(tokens, table.columns[named[0]], strict=True)
        if all(isinstance(a, list) and isinstance(b, list) and len(a) == len(b) for a, b in pairs):
            return named
    return []


def _guess_label(table: Table, taken: Sequence[str], needed: bool) -> list[str]:
    """The label column, if one is clear. Several that could be are an error when labels are ``needed``."""
    free = _free(table, taken)
    # "target" may hold a summary, and "topic" a question.
    fitting = [n for n in free if names.key(n) in names.LABEL[0] or not _is_long(table.columns[n])]
    named = _named(fitting, names.LABEL)
    if table.roles.get("tags"):
        return named[:1]
    free = [name for name in fitting if not _is_id(table, name)]
    possible = [name for name in free if not _is_count(table, name)]
    alike = [name for name in possible if repeats(table.columns[name])]
    varied = [name for name in alike if distinct_labels(table.columns[name]) > 1]
    # A handful of rows may have as many labels, so there a lone short column is taken too.
    few = {name: table.columns[name] for name in possible if len(table) < 20}
    lone = [name for name in few if distinct_labels(few[name]) and mean_words(few[name]) <= _PROSE_WORDS]
    rivals = named or varied or (alike if len(free) == 1 else []) or lone
    if len(rivals) > 1 and needed:
        raise InputError(
            f"It is not clear which column of {table.name} is the label: {listing(rivals)} could be. Name it "
            f"with {option('label')}, or use {either('--label none', 'label=False')}. {_describe(table)}"
        )
    if len(rivals) == 1 and not named and len(free) > 1:
        log.warning(
            f"{table.name}: column {rivals[0]!r} is taken as the label. Choose another with "
            f"{option('label')}."
        )
    return rivals if len(rivals) == 1 else []


def _free(table: Table, taken: Sequence[str]) -> list[str]:
    unused = [name for name in table.columns if name not in taken and name not in table.passive]
    return [name for name in unused if not all(map(is_blank, table.columns[name]))]


def _named(columns: Sequence[str], groups: Sequence[frozenset[str]]) -> list[str]:
    """The columns in the first group of names that has any. "text (3)" is a second column called "text"."""
    found = ([name for name in columns if names.key(name.split(" (")[0]) in group] for group in groups)
    return next(filter(None, found), [])


def _is_list(table: Table, name: str) -> bool:
    return any(isinstance(cell, list) for cell in sample(table.columns[name]))


def _is_long(column: Sequence[Any]) -> bool:
    return any(isinstance(cell, str) and len(cell) > MAX_LABEL_LENGTH for cell in column)


def _is_count(table: Table, name: str) -> bool:
    """Numbers that are named as counts, or that trail off into many rare values."""
    cells = [cell for cell in table.columns[name] if not is_blank(cell)]
    if not all(map(is_number, cells)):
        return False
    counts = Counter(cells)
    trailing = len(counts) > _FEW_NUMBERS and sum(count < 3 for count in counts.values()) > len(counts) / 10
    return trailing or len(counts) > 100 or bool(names.COUNT.search(name))


def _is_id(table: Table, name: str) -> bool:
    """An id by its name, or a column that counts the rows."""
    values = [str(value) for value in table.columns[name][:100]]
    counts = len(values) > 2 and values[0] in ("0", "1")
    counts = counts and values == [str(int(values[0]) + row) for row in range(len(values))]
    unnamed = name.startswith("Unnamed: ") or (table.headed and name == "1")
    named_id = name.endswith(("_id", " id", "Id", "ID", ".id")) and not repeats(table.columns[name])
    return (counts and (len(values) > 5 or unnamed)) or named_id or names.key(name) in names.ID[0]
