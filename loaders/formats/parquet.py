"""Parquet."""

from typing import Any

from ise_graph.corpus import names
from ise_graph.runtime.errors import InputError, import_extra, listing
from ise_graph.runtime.progress import log

from ..decoding import File
from ..items import arrow_values
from ..sources import ROW_BYTES, Budget
from ..table import Table
from ..values import plain


def read(file: File) -> Table:
    import pandas as pd

    name, budget = file.name, Budget(file.name, file.raw)
    pa, pq = (import_extra(module, "parquet", f"Reading {name}") for module in ("pyarrow", "pyarrow.parquet"))
    pa.array(pd.array([], "period[M]"))  # has pandas make its types known to Arrow
    try:
        parquet = pq.ParquetFile(file.raw)
        budget.spend(ROW_BYTES * parquet.metadata.num_rows)
        fields = [field for field in parquet.schema_arrow if not field.name.startswith("__index_level_")]
        wanted = file.spec.names | names.LABEL[0]  # one-hot, as floats
        if opaque := [
            f.name for f in fields if _is_opaque(pa.types, f.type) and names.key(f.name) not in wanted
        ]:
            log.warning(f"{name}: the columns {listing(opaque)} hold media or vectors, and are left out.")
        columns: dict[str, list[object]] = {field.name: [] for field in fields if field.name not in opaque}
        for batch in parquet.iter_batches(batch_size=1024, columns=list(columns), use_threads=False):
            budget.spend(batch.nbytes)
            for column, values in columns.items():
                values.extend(map(plain, arrow_values(batch[column])))
    except (pa.ArrowException, OSError, KeyError, OverflowError) as error:
        raise InputError(f"{name} cannot be read as Parquet ({error}). Download or save it again.") from error
    return Table.of_columns(name, columns.items())


def _is_opaque(types: Any, kind: Any) -> bool:
    inner = [kind.field(at).type for at in range(kind.num_fields)]
    if types.is_struct(kind):
        return any(types.is_binary(part) or types.is_large_binary(part) for part in inner)
    return any(types.is_floating(part) or _is_opaque(types, part) for part in inner)
