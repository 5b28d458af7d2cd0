"""A module for each format. Its `read` follows the file's spec, and gives a table or rows of cells.

What only one format leaves open, its `sniff` settles before that.
"""

from collections.abc import Callable

from ..decoding import File
from ..table import Row, Table
from . import chat, conllu, delimited, fasttext, json_records, lines, parquet, subtitles, workbook

READERS: dict[str, Callable[[File], Table | list[Row]]] = {
    "csv": delimited.read,
    "tsv": delimited.read,
    "json": json_records.read,
    "jsonl": json_records.read,
    "parquet": parquet.read,
    "xlsx": workbook.read,
    "text": lines.read,
    "fasttext": fasttext.read,
    "conllu": conllu.read,
    "subtitles": subtitles.read,
    "chat": chat.read,
}
SNIFFERS: dict[str, Callable[[File], File]] = {
    "json": json_records.sniff,
    "jsonl": json_records.sniff,
    "parquet": parquet.sniff,
    "conllu": conllu.sniff,
    "subtitles": subtitles.sniff,
    "chat": chat.sniff,
}
