"""Takes NumPy, pandas, Polars and Arrow columns apart for the native module, and makes the answers alike.

No library is imported here: if nobody has imported it, no value is of its classes.
"""

import sys
from collections.abc import Sequence
from datetime import date, tzinfo
from typing import Any, Literal, NamedTuple

from kalends._errors import KalendsError
from kalends._values import is_instance
from kalends._zones import zone_name

# NumPy's units that the native module lacks, and those that stand in for them.
_NEAREST_UNIT = {"generic": "D", "Y": "D", "M": "D", "W": "D", "ps": "ns", "fs": "ns", "as": "ns"}


class Lent(NamedTuple):
    """A column as an array of integers. One that cannot be read has only `holds`, for the error."""

    holds: str
    unit: str = ""
    zone: str | None = None
    values: Any = None
    mask: Any = None


def is_column(value: Any) -> bool:
    if is_instance(value, "numpy", "ndarray"):
        return bool(value.ndim)
    return _is_pandas(value) or hasattr(value, "__arrow_c_array__") or hasattr(value, "__arrow_c_stream__")


def _is_pandas(value: object) -> bool:
    return is_instance(value, "pandas", "Series", "Index") or _is_pandas_array(value)


def _is_pandas_array(value: object) -> bool:
    return is_instance(value, "pandas.api.extensions", "ExtensionArray")


def lend(name: str, column: Any) -> object:
    """A `Lent`, or an object with the Arrow C interface. It shares the column's memory where it can."""
    if is_instance(column, "numpy", "ndarray"):
        return _lend_array(name, column)
    if not _is_pandas(column):
        return column
    pandas, dtype = sys.modules["pandas"], column.dtype
    if isinstance(dtype, sys.modules["numpy"].dtype):
        return _lend_array(name, column.to_numpy(), is_pandas=True)
    array = column if _is_pandas_array(column) else column.array
    if isinstance(dtype, pandas.ArrowDtype):
        return array.__arrow_array__()
    if isinstance(dtype, pandas.DatetimeTZDtype):
        return Lent("instants", dtype.unit, _name_if_any(dtype.tz), array.asi8)
    if isinstance(array, pandas.arrays.IntegerArray):
        # Every public way to these two copies them.
        return Lent("integers", values=array._data, mask=array._mask)
    return Lent(str(dtype))


def _name_if_any(zone: tzinfo) -> str | None:
    """Only a calendar needs the name, and the native module says so if there is none."""
    try:
        return zone_name(zone)
    except KalendsError:
        return None


def _lend_array(name: str, array: Any, is_pandas: bool = False) -> Lent:
    numpy, dtype = sys.modules["numpy"], array.dtype
    if array.ndim > 1:
        return Lent(f"arrays: it has {array.ndim} dimensions")
    if dtype.kind == "O":
        return _lend_dates(
            name, array, sys.modules["pandas"].isna(array) if is_pandas else numpy.equal(array, None)
        )
    mask = numpy.ma.getmaskarray(array) if is_instance(array, "numpy.ma", "MaskedArray") else None
    if dtype.kind in "iu":
        return Lent("integers", values=numpy.require(array, dtype.newbyteorder("="), "AE"), mask=mask)
    unit = numpy.datetime_data(dtype)[0] if dtype.kind in "mM" else None
    if unit is None or (dtype.kind == "m" and unit in ("generic", "Y", "M")):
        return Lent(str(dtype))
    unit = _NEAREST_UNIT.get(unit, unit)
    values = numpy.require(array, f"{dtype.kind}8[{unit}]", "AE").view("int64")
    return Lent("walls" if dtype.kind == "M" else "durations", unit, None, values, mask)


def _lend_dates(name: str, objects: Any, is_null: Any) -> Lent:
    """An array of `date` objects, such as `series.dt.date`."""
    numpy = sys.modules["numpy"]
    for row, value in enumerate(objects):
        if type(value) is not date and not is_null[row]:
            raise KalendsError(
                f'row {row} of "{name}": expected a date, not {type(value).__name__}',
                path=f"{name}[{row}]",
                hint="give the column a type first, as with pandas.to_datetime",
            )
    present = objects[~is_null]
    days = numpy.zeros(len(objects), "int64")
    days[~is_null] = numpy.fromiter(map(date.toordinal, present), "int64") - date(1970, 1, 1).toordinal()
    return Lent("walls", "D", None, days, is_null)


class Mould:
    """Gives answers the class of a call's first column, and its index, name and zone."""

    def __init__(self, columns: Sequence[tuple[str, Any]]) -> None:
        _check_indexes(columns)
        self._first = first = columns[0][1]
        self.takes: Literal["arrays", "masked", "arrow"] = "arrow"
        self.is_aware: bool | None = None
        self.date_unit = "D"
        if is_instance(first, "numpy", "ndarray"):
            self.takes, self.is_aware = "arrays", False
        elif _is_pandas(first) and not is_instance(first.dtype, "pandas", "ArrowDtype"):
            self.takes = "masked"
            # pandas has no dates, but for objects.
            if first.dtype.kind == "M":
                self.date_unit = getattr(first, "array", first).unit
            elif first.dtype.kind != "O":
                self.date_unit = "s"

    def from_numpy(self, values: Any, mask: Any, zone: tzinfo | None) -> object:
        if self._first.dtype.kind == "O" and values.dtype == "datetime64[D]":
            values = values.astype(object)
        if self.takes == "arrays":
            return values
        pandas = sys.modules["pandas"]
        if mask is not None:
            masked = pandas.arrays.BooleanArray if values.dtype == bool else pandas.arrays.IntegerArray
            values = masked(values, mask)
        elif zone is not None:
            unit = sys.modules["numpy"].datetime_data(values.dtype)[0]
            dtype = pandas.DatetimeTZDtype(unit, getattr(self._first.dtype, "tz", zone))
            values = pandas.DatetimeIndex(values.view("int64"), dtype=dtype, copy=False).array
        return self._as_pandas(values)

    def from_arrow(self, column: object) -> object:
        first = self._first
        if is_instance(first, "polars", "Series"):
            return sys.modules["polars"].Series(column).alias(first.name)
        if not (_is_pandas(first) or is_instance(first, "pyarrow", "Array", "ChunkedArray")):
            return column
        pyarrow = sys.modules["pyarrow"]
        array = pyarrow.array(column)
        if _is_pandas(first):
            return self._as_pandas(sys.modules["pandas"].arrays.ArrowExtensionArray(array))
        return array if isinstance(first, pyarrow.Array) else pyarrow.chunked_array([array])

    def _as_pandas(self, values: Any) -> object:
        pandas, first = sys.modules["pandas"], self._first
        if isinstance(first, pandas.Series):
            return pandas.Series(values, index=first.index, name=first.name, dtype=values.dtype, copy=False)
        if isinstance(first, pandas.Index):
            return pandas.Index(values, name=first.name, dtype=values.dtype, copy=False)
        return pandas.array(values, copy=False)


def _check_indexes(columns: Sequence[tuple[str, Any]]) -> None:
    """Rows pair up by position, which for two Series is right only if they have one index."""
    if len(columns) == 2 and all(is_instance(column, "pandas", "Series") for _, column in columns):
        (first_name, first), (name, other) = columns
        if len(first) == len(other) and not first.index.equals(other.index):
            raise KalendsError(
                f'"{first_name}" and "{name}" have different indexes',
                path=name,
                hint="align them first, or pass one's .array to pair the rows by position",
            )
