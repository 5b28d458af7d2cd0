"""A module for each format. Its `read` follows the file's spec, and gives a table or rows of cells.

What only one format leaves open, its `sniff` settles before that.
"""

from . import chat, conllu, delimited, fasttext, json_records, lines, parquet, subtitles, workbook

FORMATS = {
    "csv": delimited,
    "tsv": delimited,
    "json": json_records,
    "jsonl": json_records,
    "parquet": parquet,
    "xlsx": workbook,
    "text": lines,
    "fasttext": fasttext,
    "conllu": conllu,
    "subtitles": subtitles,
    "chat": chat,
}
