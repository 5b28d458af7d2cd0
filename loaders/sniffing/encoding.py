"""A file's encoding: the given one, or UTF-8, or else the earlier files' code page or what chardet finds."""

import codecs
from typing import IO

import regex

from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError

from ..decoding import File
from ..sources import peek

_BLOCK = 2**20
_EVIDENCE = 100_000
# What Windows, DOS and old Macs save. Rarer code pages would mostly be wrong guesses.
_ENCODINGS = """
    utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be cp1250 cp1251 cp1252 cp1253 cp1254
    cp1255 cp1256 cp1257 cp874 cp850 cp866 cp932 cp949 gb18030 big5 euc-jp koi8-r iso8859-2 mac-roman"""
_ODD_WORD = regex.compile(r"\S{0,15}[^\x00-\x7f]\S{0,15}")


def sniff_encoding(file: File) -> File:
    if (given := file.spec.encoding) is not None:
        try:
            "".encode(given)
        except (LookupError, TypeError):
            raise InputError(f"There is no encoding {given!r}. Try utf-8 or cp1252.") from None
        return file.taken_as(encoding=codecs.lookup(given).name)
    wide, odd, code_page = peek(file.raw, 4096).count(0) > 1, _odd_lines(file.raw), file.code_page
    read = odd.decode("utf-8", "replace")
    damaged = read.count("\ufffd") - odd.count("\ufffd".encode())
    if not wide and 3 * damaged <= len(read) - len(read.encode("ascii", "ignore")):
        doubt = f"{file.name} is UTF-8 but for {damaged:,} damaged bytes, which are read as '\ufffd'."
        return file.taken_as(doubt if damaged else "", encoding="utf-8", damaged_bytes=damaged)
    if wide or not code_page:
        import chardet

        evidence = peek(file.raw, _EVIDENCE) if wide else odd[:_EVIDENCE]
        found = chardet.detect(evidence, include_encodings=_ENCODINGS.split(), prefer_superset=True)
        code_page = codecs.lookup(found["encoding"] or "utf-8").name
    if code_page.startswith("utf"):
        return file.taken_as(encoding=code_page)
    read = odd[:_EVIDENCE].decode(code_page, "replace")
    doubt = (
        f"{file.name} is not UTF-8. Read as {code_page}, it has {' '.join(_ODD_WORD.findall(read)[:3])!r}."
    )
    if len(regex.findall(r"\p{Private_Use}", read)) > len(read) / 50:
        raise InputError(
            f"{doubt} Name its encoding with {option('encoding')}, such as cp950 for Big5 from Windows."
        )
    return file.taken_as(f"{doubt} If that is wrong, use {option('encoding')}.", encoding=code_page)


def _odd_lines(file: IO[bytes]) -> bytes:
    """The lines that are not ASCII, which alone tell encodings apart. After enough, the broken ones."""
    found = bytearray()
    while len(found) < 10 * _BLOCK and (block := file.read(_BLOCK) + file.readline()):
        if len(found) < _EVIDENCE or "\ufffd" in block.decode("utf-8", "replace"):
            found += b"".join(line for line in block.splitlines(keepends=True) if not line.isascii())
    return bytes(found)
