"""One column, from a list, an array or a series of any library."""

import json
import numbers
from collections.abc import Iterable, Mapping, Set
from typing import Any

import numpy as np
import polars as pl

from pacwise._errors import InputError


def as_series(name: str, values: Any) -> pl.Series:
    """One column from a list, an array or a series of any library. NaN, None and pandas' NA become null."""
    if isinstance(values, str | bytes | Mapping | Set) or not isinstance(values, Iterable):
        raise InputError(f"{name!r} is a {type(values).__name__}. Give a list, array or series with one value a row.")
    library = type(values).__module__.partition(".")[0]
    if isinstance(values, pl.Series):
        series = _from_objects(name, values.to_list()) if values.dtype.is_object() else values
    elif library == "pyarrow":
        series = pl.Series(values)
    elif library == "pandas" and getattr(values, "ndim", 1) == 1:
        series = _from_pandas_column(name, values)
    elif hasattr(values, "__array__"):
        series = _from_array(name, np.asanyarray(values))
    else:
        series = _from_objects(name, list(values))
    series = series.alias(name)
    return series.fill_nan(None) if series.dtype.is_float() else series


def _from_pandas_column(name: str, values: Any) -> pl.Series:
    if isinstance(values.dtype, np.dtype):
        return _from_array(name, values.to_numpy())
    array = getattr(values, "array", values)
    if values.dtype.name == "category":
        return as_series(name, array.categories).gather(pl.Series(array.codes).cast(pl.Int64).replace(-1, None))
    if getattr(values.dtype, "storage", None) == "pyarrow":
        return pl.Series(array.__arrow_array__())
    return _from_objects(name, array.to_numpy(dtype=object, na_value=None).tolist())


def _from_array(name: str, array: Any) -> pl.Series:
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise InputError(
            f"{name!r} has shape {array.shape}, but a column has one value a row. "
            "For class scores or one-hot labels, take the argmax first."
        )
    if array.dtype.kind in "biuf" and not np.ma.is_masked(array):
        kind = np.float64 if array.dtype.kind == "f" and array.itemsize != 4 else array.dtype.newbyteorder("=")
        return pl.Series(np.ascontiguousarray(array, dtype=kind))
    return _from_objects(name, array.astype("datetime64[us]").tolist() if array.dtype.kind == "M" else array.tolist())


def _from_objects(name: str, values: list[Any]) -> pl.Series:
    kinds = set(map(type, values)) - {type(None)}
    if len(kinds) > 1 or not kinds <= {str, bool, int, float}:
        values = [_plain(name, value) for value in values]
        kinds = set(map(type, values)) - {type(None)}
    if kinds == {bool}:
        return pl.Series(values, dtype=pl.Boolean)
    if kinds and str not in kinds:
        largest = max((abs(value) for value in values if type(value) is int), default=0)
        if largest < (2**53 if float in kinds else 2**63):
            return pl.Series(values, dtype=pl.Float64 if float in kinds else pl.Int64, strict=False)
    try:
        texts = values if kinds <= {str} else [None if value is None else str(value) for value in values]
        return pl.Series(texts, dtype=pl.String)
    except (ValueError, TypeError):
        raise InputError(f"{name!r} holds broken Unicode or a number thousands of digits long. Correct it.") from None


def _plain(name: str, value: Any) -> str | bool | int | float | None:
    """A value as one of Python's own four types, or None if it stands for a missing one."""
    if getattr(value, "ndim", None) == 0 and hasattr(value, "item"):
        value = value.item()
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, bool):
        return value
    if isinstance(value, str):
        return str.__str__(value)  # an enum of strings equals its value, not its name
    if isinstance(value, numbers.Real):
        return int(value) if isinstance(value, numbers.Integral) else None if value != value else float(value)
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, np.ndarray | list | tuple):
        return str(np.asarray(value, dtype=object).tolist())
    return str(value)


def spelled_out(series: pl.Series) -> pl.Series:
    """Any column as text: lists and records as JSON."""
    if series.dtype.is_nested() or series.dtype in (pl.Binary, pl.Duration, pl.Object):
        return pl.Series(series.name, [_spelled(value) for value in series.to_list()], dtype=pl.String)
    return series.cast(pl.String)


def _spelled(value: object) -> str | None:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return None if value is None else str(value)
