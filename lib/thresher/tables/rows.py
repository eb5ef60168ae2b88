"""Dataclasses as Arrow rows, so that each table's columns are declared once."""

from collections.abc import Iterator, Sequence
from dataclasses import fields, is_dataclass
from functools import cache
from itertools import accumulate, chain, starmap
from operator import attrgetter
from types import NoneType, UnionType
from typing import Annotated, Any, TypeVar, get_args, get_origin, get_type_hints

import pyarrow as pa

Row = TypeVar("Row")
_PLAIN = {int: pa.int64(), float: pa.float64(), str: pa.string(), bool: pa.bool_(), bytes: pa.binary()}


def schema_of(row_type: Any) -> pa.Schema:
    """Each field is `Annotated` with its column's comment, or is a dataclass whose own fields are columns."""
    return pa.schema(column for _, column in _columns(row_type))


def to_batch(rows: Sequence[Any], schema: pa.Schema) -> pa.RecordBatch:
    row_type: Any = type(rows[0]) if rows else None
    paths = {column.name: path for path, column in _columns(row_type)} if rows and is_dataclass(rows[0]) else {}
    columns = [_column(list(map(attrgetter(paths.get(it.name, it.name)), rows)), it.type) for it in schema]
    return pa.RecordBatch.from_arrays(columns, schema=schema)


def from_batch(batch: pa.RecordBatch | pa.Table, row_type: type[Row]) -> Iterator[Row]:
    columns = (batch.column(field.name).to_pylist() for field in fields(row_type))  # type: ignore[arg-type]
    return starmap(row_type, zip(*columns, strict=True))


@cache
def _columns(row_type: Any) -> list[tuple[str, pa.Field]]:
    """Each with the attribute that holds it."""
    hints, columns = get_type_hints(row_type, include_extras=True), []
    for field in fields(row_type):
        if get_origin(hint := hints[field.name]) is not Annotated:
            columns += [(f"{field.name}.{path}", column) for path, column in _columns(hint)]
        else:
            name, (value_type, comment) = field.metadata.get("column", field.name), get_args(hint)
            columns.append((field.name, pa.field(name, _arrow_type(value_type), metadata={"comment": comment})))
    return columns


def _column(values: list[Any], arrow_type: pa.DataType) -> pa.Array:
    if pa.types.is_list(arrow_type) and pa.types.is_struct(arrow_type.value_type):
        items = to_batch(list(chain.from_iterable(values)), pa.schema(arrow_type.value_type))
        offsets = pa.array(accumulate(map(len, values), initial=0), pa.int32())
        return pa.ListArray.from_arrays(offsets, items.to_struct_array())
    try:
        return pa.array(values, arrow_type)
    except UnicodeEncodeError:  # half a surrogate pair on one page must not fail the round
        return pa.array(map(_encodable, values), arrow_type)


def _encodable(value: Any) -> Any:
    return list(map(_encodable, value)) if isinstance(value, list) else value and value.encode(errors="replace")


def _arrow_type(hint: Any) -> pa.DataType:
    if get_origin(hint) is UnionType:
        return _arrow_type(next(option for option in get_args(hint) if option is not NoneType))
    if get_origin(hint) is list:
        return pa.list_(_arrow_type(get_args(hint)[0]))
    return pa.struct(field.remove_metadata() for field in schema_of(hint)) if is_dataclass(hint) else _PLAIN[hint]
