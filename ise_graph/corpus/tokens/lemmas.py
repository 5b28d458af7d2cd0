"""The base forms of words, from simplemma's dictionaries."""

from functools import cache, lru_cache

from ise_graph.corpus.tokens.spelling import spell
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError

_CODES = {"no": "nb", "hr": "hbs"}


@lru_cache(maxsize=2**18)
def lemma(word: str, language: str) -> str:
    """A base form is its own base form, so that a query finds it: "founded" does not become "found"."""
    base = _base(word, language)
    return base if _base(base, language) == base else word


def without_ending(word: str, language: str | None) -> str:
    """Without what an apostrophe sets off: a possessive, a plural as in "auto's", or any Turkish suffix."""
    return (word.partition("'")[0] if language in ("tr", "az") else word.removesuffix("'s")) or word


@cache
def has_lemmas(language: str) -> bool:
    try:
        return bool(_base("a", language))
    except ValueError:
        return False


def require_lemmas(language: str | None) -> None:
    if not has_lemmas(language or ""):
        cause = f"There are no lemmas for {language!r}" if language else "The language is not clear"
        raise InputError(
            f"{cause}. Name the language with {option('language')}, or leave out {option('lemmas', True)}."
        )


def _base(word: str, language: str) -> str:
    import simplemma

    # The dictionaries would turn "isn't" into "be", and spell out "1990s".
    if any(character in "'_" or character.isdigit() for character in word):
        return word
    base = spell(simplemma.lemmatize(word, _CODES.get(language, language)), language)
    return base if base.split() == [base] and "-" not in base.replace(word, "") else word
