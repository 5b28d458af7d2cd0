"""An open file and what is known of how to read it."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import IO, Any, Self

from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError

from .spec import ReadSpec


@dataclass(frozen=True)
class File:
    """``code_page`` is that of earlier files, and ``doubt`` a notice about the encoding that was found.

    ``parsed`` keeps the rows that sniffing had to parse, so that reading does not parse them again.
    """

    name: str
    raw: IO[bytes]
    spec: ReadSpec
    code_page: str | None = None
    doubt: str = ""
    parsed: dict[Any, Any] = field(default_factory=dict)

    def taken_as(self, doubt: str = "", **settled: Any) -> Self:
        return replace(self, doubt=doubt or self.doubt, spec=replace(self.spec, **settled))

    def lines(self) -> Iterator[str]:
        with self._stream() as stream:
            for line in stream:
                # Files that were joined have a byte-order mark at each seam, and DOS ends them with Ctrl-Z.
                if line := line.lstrip("\ufeff").rstrip("\x1a"):
                    yield line

    def read(self, size: int = -1) -> str:
        with self._stream() as stream:
            return stream.read(size).lstrip("\ufeff").rstrip("\x1a")

    def stops_in_a_line(self) -> bool:
        self.raw.seek(max(self.raw.seek(0, io.SEEK_END) - 8, 0))
        return not self.raw.read().rstrip(b"\0\x1a").endswith((b"\n", b"\r"))

    @contextmanager
    def _stream(self) -> Iterator[IO[str]]:
        """From the start. LF, CRLF and CR end a line; U+0085 and U+2028 do not."""
        self.raw.seek(0)
        stream = io.TextIOWrapper(
            self.raw, self.spec.encoding, "replace" if self.spec.damaged_bytes else None
        )
        try:
            yield stream
        except UnicodeError as error:
            raise InputError(
                f"{self.name} is not valid {self.spec.encoding} ({error}). Name its encoding with "
                f"{option('encoding')}."
            ) from error
        finally:
            if not self.raw.closed:
                stream.detach()
