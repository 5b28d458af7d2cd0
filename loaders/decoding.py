"""Bytes to lines of text."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO

import regex

from ise_graph.runtime.errors import InputError

from .sources import peek

_BLOCK = 2**20
_EVIDENCE = 100_000
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
# What Windows, DOS and old Macs save. Rarer code pages would mostly be wrong guesses.
_CODE_PAGES = "cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 cp1257 cp874 cp850 cp866 cp932 cp949 gb18030"
_CODE_PAGES += " big5 euc-jp koi8-r iso8859-2 mac-roman"
_NEAR_TIE = 0.8
_GARBLED = regex.compile(r"[a-z]{2}[À-ÖØ-Þ]|[a-z][ŠŽŸ]|[A-Za-z][š§³¹„][a-z]|\ufffd")
_ODD_WORD = regex.compile(r"\S{0,15}[^\x00-\x7f]\S{0,15}")


@dataclass(frozen=True)
class Text:
    """A file with a known encoding. ``doubt`` is a notice for the user, if that was a guess."""

    name: str
    file: IO[bytes]
    encoding: str
    doubt: str = ""
    errors: str = "strict"

    @contextmanager
    def stream(self) -> Iterator[IO[str]]:
        """From the start. LF, CRLF and CR end a line; U+0085 and U+2028 do not."""
        self.file.seek(0)
        stream = io.TextIOWrapper(self.file, self.encoding, self.errors)
        try:
            yield stream
        except UnicodeError as error:
            raise InputError(
                f"{self.name} is not valid {self.encoding} ({error}). Name its encoding with --encoding."
            ) from error
        finally:
            if not self.file.closed:
                stream.detach()

    def lines(self) -> Iterator[str]:
        with self.stream() as stream:
            for line in stream:
                # Files that were joined have a byte-order mark at each seam, and DOS ends them with Ctrl-Z.
                if line := line.lstrip("\ufeff").rstrip("\x1a"):
                    yield line

    def read(self, size: int = -1) -> str:
        with self.stream() as stream:
            return stream.read(size).lstrip("\ufeff").rstrip("\x1a")


def decode(name: str, file: IO[bytes], encoding: str | None) -> Text:
    head = peek(file, 4096)
    if encoding is not None:
        try:
            "".encode(encoding)
            return Text(name, file, codecs.lookup(encoding).name)
        except LookupError:
            raise InputError(f"There is no encoding {encoding!r}. Try utf-8, utf-16 or cp1252.") from None
    for mark, marked in _MARKS.items():
        if head.startswith(mark):
            return Text(name, file, marked)
    if head.count(0) > len(head) / 20 and (wide := _wide_encoding(head)).startswith(("utf-16", "utf-32")):
        return Text(name, file, wide)
    valid, invalid = _utf8_counts(file)
    if not invalid:
        return Text(name, file, "utf-8")
    if valid > 2 * invalid or head.startswith(codecs.BOM_UTF8):
        doubt = f"{name} is UTF-8 but for {invalid:,} damaged bytes, which are read as '\ufffd'."
        return Text(name, file, "utf-8", doubt, "replace")
    evidence = _odd_lines(file)
    guess = _code_page(evidence)
    example = " ".join(_ODD_WORD.findall(evidence.decode(guess, "replace"))[:3])
    doubt = f"{name} is not UTF-8. Read as {guess}, it has {example!r}. If that is wrong, use --encoding."
    return Text(name, file, guess, doubt)


def _wide_encoding(head: bytes) -> str:
    import chardet

    return codecs.lookup(chardet.detect(head)["encoding"] or "utf-8").name


def _code_page(evidence: bytes) -> str:
    import chardet

    found = chardet.detect_all(evidence, include_encodings=_CODE_PAGES.split(), ignore_threshold=True)
    scores = {codecs.lookup(item["encoding"] or "cp1252").name: item["confidence"] for item in found}
    best = max(scores, key=scores.__getitem__)
    # A few accents in English score alike in many code pages, of which Windows' is by far the commonest.
    close = scores.get("cp1252", -1) >= _NEAR_TIE * scores[best]
    return "cp1252" if close and not _GARBLED.search(evidence.decode("cp1252", "replace")) else best


def _utf8_counts(file: IO[bytes]) -> tuple[int, int]:
    """How many characters beyond ASCII are valid UTF-8 in the whole file, and how many bytes are not."""
    decoder, valid, invalid = codecs.getincrementaldecoder("utf-8")("surrogateescape"), 0, 0
    while True:
        block = file.read(_BLOCK)
        text = decoder.decode(block, final=not block)
        bad = len(text.encode("utf-8", "replace")) - len(text.encode("utf-8", "ignore"))
        valid, invalid = valid + len(text) - len(text.encode("ascii", "ignore")) - bad, invalid + bad
        if not block:
            return valid, invalid


def _odd_lines(file: IO[bytes]) -> bytes:
    """Only what is not ASCII tells code pages apart, and it may start far into the file."""
    file.seek(0)
    found = bytearray()
    while len(found) < _EVIDENCE and (block := file.read(_BLOCK) + file.readline(_BLOCK)):
        found += b"".join(line + b"\n" for line in block.splitlines() if not line.isascii())
    start = max(next(at for at, byte in enumerate(found) if byte > 127) - 200, 0)
    return bytes(found[start : start + _EVIDENCE]).rsplit(b"\n", 1)[0]
