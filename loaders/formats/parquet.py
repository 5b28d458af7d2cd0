"""Parquet."""

from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ise_graph.runtime.errors import InputError, listing
from ise_graph.runtime.progress import log

from .. import names
from ..items import arrow_values
from ..limits import FREE_EXPANSION_BYTES, MAX_EXPANSION, ROW_BYTES
from ..sources import Budget
from ..table import Hints, Table
from ..values import plain


def read_parquet(name: str, file: IO[bytes], hints: Hints) -> Table:
    budget = Budget(name, max(FREE_EXPANSION_BYTES, MAX_EXPANSION * file.seek(0, 2)))
    pa.array(pd.array([], "period[M]"))  # has pandas make its types known to Arrow
    values_of = (lambda column: column.to_pylist()) if hints.earlier.legacy else arrow_values
    try:
        parquet = pq.ParquetFile(file)
        budget.spend(ROW_BYTES * parquet.metadata.num_rows)
        fields = [field for field in parquet.schema_arrow if not field.name.startswith("__index_level_")]
        wanted = frozenset() if hints.earlier.legacy else hints.names | names.LABEL[0]  # one-hot, as floats
        if opaque := [f.name for f in fields if _is_opaque(f.type) and names.key(f.name) not in wanted]:
            log.warning(f"{name}: the columns {listing(opaque)} hold media or vectors, and are left out.")
        columns: dict[str, list[object]] = {field.name: [] for field in fields if field.name not in opaque}
        for batch in parquet.iter_batches(batch_size=1024, columns=list(columns), use_threads=False):
            budget.spend(batch.nbytes)
            for column, values in columns.items():
                values.extend(map(plain, values_of(batch[column])))
    except (pa.ArrowException, OSError, KeyError, OverflowError) as error:
        raise InputError(f"{name} cannot be read as Parquet ({error}). Download or save it again.") from error
    return Table.of_columns(name, columns.items(), {"format": "parquet"})


def _is_opaque(kind: pa.DataType) -> bool:
    inner = [kind.field(at).type for at in range(kind.num_fields)]
    if pa.types.is_struct(kind):
        return any(pa.types.is_binary(part) or pa.types.is_large_binary(part) for part in inner)
    return any(pa.types.is_floating(part) or _is_opaque(part) for part in inner)
