"""Parquet."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ise_graph.corpus import names
from ise_graph.runtime.errors import InputError, import_extra, listing
from ise_graph.runtime.progress import log

from ..decoding import File
from ..items import arrow_values
from ..sources import ROW_BYTES, Budget
from ..table import Table
from ..values import plain


def sniff(file: File) -> File:
    wanted = file.spec.names | names.LABEL[0]  # one-hot, as floats
    with _opened(file) as (pa, parquet):
        found = [field.name for field in parquet.schema_arrow if _is_opaque(pa.types, field.type)]
    if opaque := tuple(name for name in found if names.key(name) not in wanted):
        log.warning(f"{file.name}: the columns {listing(opaque)} hold media or vectors, and are left out.")
    return file.taken_as(columns_left_out=opaque)


def read(file: File) -> Table:
    budget = Budget(file.name, file.raw)
    with _opened(file) as (_, parquet):
        budget.spend(ROW_BYTES * parquet.metadata.num_rows)
        fields = [name for name in parquet.schema_arrow.names if not name.startswith("__index_level_")]
        columns = {name: list[Any]() for name in fields if name not in file.spec.columns_left_out}
        for batch in parquet.iter_batches(batch_size=1024, columns=list(columns), use_threads=False):
            budget.spend(batch.nbytes)
            for column, values in columns.items():
                values.extend(map(plain, arrow_values(batch[column])))
    return Table.of_columns(file.name, columns.items())


@contextmanager
def _opened(file: File) -> Iterator[tuple[Any, Any]]:
    import pandas as pd

    name = file.name
    pa, pq = (import_extra(module, "parquet", f"Reading {name}") for module in ("pyarrow", "pyarrow.parquet"))
    pa.array(pd.array([], "period[M]"))  # has pandas make its types known to Arrow
    try:
        yield pa, pq.ParquetFile(file.raw)
    except (pa.ArrowException, OSError, KeyError, OverflowError) as error:
        raise InputError(f"{name} cannot be read as Parquet ({error}). Download or save it again.") from error


def _is_opaque(types: Any, kind: Any) -> bool:
    inner = [kind.field(at).type for at in range(kind.num_fields)]
    if types.is_struct(kind):
        return any(types.is_binary(part) or types.is_large_binary(part) for part in inner)
    return any(types.is_floating(part) or _is_opaque(types, part) for part in inner)
