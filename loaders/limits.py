"""What input may hold. Each limit is far above real use, and inside what Neo4j can index."""

MAX_LABEL_LENGTH = 500
MAX_LABELS = 20_000
MAX_ID_BYTES = 2_000
MAX_COLUMNS = 5_000
MAX_COLUMN_NAME_LENGTH = 200
MAX_NESTING = 50
MAX_ARCHIVE_DEPTH = 4
# Text packs about 3 to 10 times. An archive is refused only when it passes both of these.
MAX_EXPANSION = 200
FREE_EXPANSION_BYTES = 256 * 2**20
# A row and a cell take far more memory than their few bytes, and count as this many.
ROW_BYTES = 200
CELL_BYTES = 8
