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
from .table import Hints

_BLOCK = 2**20
_EVIDENCE = 100_000
# What Windows, DOS and old Macs save. Rarer code pages would mostly be wrong guesses.
_ENCODINGS = """
    utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be cp1250 cp1251 cp1252 cp1253 cp1254
    cp1255 cp1256 cp1257 cp874 cp850 cp866 cp932 cp949 gb18030 big5 euc-jp koi8-r iso8859-2 mac-roman"""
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

    def stops_in_a_line(self) -> bool:
        self.file.seek(max(self.file.seek(0, io.SEEK_END) - 8, 0))
        return not self.file.read().rstrip(b"\0\x1a").endswith((b"\n", b"\r"))

    def read(self, size: int = -1) -> str:
        with self.stream() as stream:
            return stream.read(size).lstrip("\ufeff").rstrip("\x1a")


def decode(name: str, file: IO[bytes], hints: Hints) -> Text:
    """In the given encoding, or UTF-8, or else the earlier files' code page or the one chardet finds."""
    if hints.encoding is not None:
        try:
            "".encode(hints.encoding)
            return Text(name, file, codecs.lookup(hints.encoding).name)
        except (LookupError, TypeError):
            raise InputError(
                f"There is no encoding {hints.encoding!r}. Try utf-8, utf-16 or cp1252."
            ) from None
    odd, wide = _odd_lines(file), peek(file, 4096).count(0) > 1
    read = odd.decode("utf-8", "replace")
    damaged = read.count("\ufffd") - odd.count("\ufffd".encode())
    if not wide and 3 * damaged <= len(read) - len(read.encode("ascii", "ignore")):
        doubt = f"{name} is UTF-8 but for {damaged:,} damaged bytes, which are read as '\ufffd'."
        return Text(name, file, "utf-8", doubt if damaged else "", "replace")
    guess = hints.earlier.encoding
    if wide or not guess or guess.startswith("utf"):
        import chardet

        found = chardet.detect(
            peek(file, _EVIDENCE) if wide else odd[:_EVIDENCE],
            include_encodings=_ENCODINGS.split(),
            prefer_superset=True,
        )
        guess = codecs.lookup(found["encoding"] or "utf-8").name
    if guess.startswith("utf"):
        return Text(name, file, guess)
    read = odd[:_EVIDENCE].decode(guess, "replace")
    doubt = f"{name} is not UTF-8. Read as {guess}, it has {' '.join(_ODD_WORD.findall(read)[:3])!r}."
    if len(regex.findall(r"\p{Private_Use}", read)) > len(read) / 50:
        raise InputError(f"{doubt} Name its encoding with --encoding, such as cp950 for Big5 from Windows.")
    return Text(name, file, guess, f"{doubt} If that is wrong, use --encoding.")


def _odd_lines(file: IO[bytes]) -> bytes:
    """The lines that are not ASCII, which alone tell encodings apart. After enough, the broken ones."""
    found = bytearray()
    while len(found) < 10 * _BLOCK and (block := file.read(_BLOCK) + file.readline()):
        if len(found) < _EVIDENCE or "\ufffd" in block.decode("utf-8", "replace"):
            found += b"".join(line for line in block.splitlines(keepends=True) if not line.isascii())
    return bytes(found)
