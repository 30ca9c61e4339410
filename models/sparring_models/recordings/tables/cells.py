"""Arrow's columns, of whichever type a log gave them, as numbers. Each function raises BadCell."""

import contextlib
import re
from collections.abc import Callable
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import compute

from sparring.arrays import Array
from sparring_models.recordings.ids import Id
from sparring_models.recordings.table import BadCell, convert_each

BLANKS = ("", "null", "\\n", "na", "n/a", "#n/a", "<na>", "nan", "none", "nil", "(null)", "undefined")
FLAGS = dict.fromkeys(("true", "t", "yes", "y", "on"), 1.0) | dict.fromkeys(("false", "f", "no", "n", "off"), 0.0)
_ADVICE = "write plain numbers, with one decimal mark throughout and no units or thousands separators"
_INTEGER, _FLOAT = re.compile(r"[-+]?[0-9]{1,20}"), re.compile(r"[-+]?((\d+[.,]\d*|[.,]\d+)(e[-+]?\d+)?|\d+e[-+]\d+)")
_CLOCK = re.compile(r"[0-9]{1,2}:[0-9]{2}:[0-9]{2}.*")
_DATE = re.compile(r"([0-9]{4})[-./]([0-9]{2})[-./]([0-9]{2})[-T ]([0-9]{2})[:.]([0-9]{2})[:.]([0-9]{2}):?(?=(.?))")


def plain(values: pa.Array) -> pa.Array:
    """Without a dictionary or an extension type around it."""
    if pa.types.is_dictionary(values.type):
        values = values.dictionary_decode()
    if pa.types.is_large_string(values.type) or pa.types.is_string_view(values.type):
        return values.cast(pa.string())
    return values.storage if isinstance(values, pa.ExtensionArray) else values


def each_distinct(values: pa.Array, convert: Callable[[Any], float]) -> Array:
    """`convert` is called once for each value, in the order of their first rows, and may raise ValueError."""
    if pa.types.is_null(values.type):
        values = values.cast(pa.string())
    encoded = values.dictionary_encode(null_encoding="encode")
    indices = np.asarray(encoded.indices)
    try:
        numbers: Array = convert_each(encoded.dictionary.to_pylist(), convert)[indices]
    except BadCell as error:
        raise BadCell(int(np.argmax(indices == error.index)), str(error)) from None
    return numbers


def as_text(values: pa.Array) -> pa.Array:
    try:
        return values.cast(pa.string()).fill_null("")
    except pa.ArrowInvalid:  # bytes that are not text, as a GUID's
        return pa.array([(value or b"").hex() for value in values.to_pylist()], pa.string())


def as_id(value: Id | Decimal | bytes) -> Id:
    if isinstance(value, bytes):
        value = value.decode(errors="backslashreplace")
    if isinstance(value, Decimal):
        return int(value) if value == int(value) else float(value)
    if not isinstance(value, str | int | float | None):
        raise ValueError(f"{value} is not an id")
    if not isinstance(value, str):
        return value
    text = value.strip().lower().replace("\N{MINUS SIGN}", "-")
    if text in BLANKS:
        return None
    if _INTEGER.fullmatch(text):
        return int(text)
    return float(text.replace(",", ".")) if _FLOAT.fullmatch(text) else value.strip()


class Numbers:
    """Those of one file. A comma is a decimal mark only if it has no decimal point: beside one it groups thousands."""

    def __init__(self) -> None:
        self._marks: set[str] = set()

    def read(self, values: pa.Array, flag: bool = False, sets_mark: bool = True) -> Array:
        if not pa.types.is_string(values.type):
            try:
                return np.asarray(values.cast(pa.float64(), safe=False))
            except pa.ArrowException:
                raise BadCell(0, f"a value of type {values.type} is not a number") from None
        if flag:
            return each_distinct(values, _number)
        for mark, other in (".,", ",."):
            at = -1 if mark in self._marks else compute.index(compute.match_substring(values, mark), True).as_py()
            if at >= 0:
                if other in self._marks:
                    raise BadCell(at, f"{values[at].as_py()[:40]!r} is not a number beside the others; {_ADVICE}")
                self._marks |= {mark} if sets_mark else set()
        text = compute.replace_substring(values, ",", ".") if "," in self._marks else values
        with contextlib.suppress(pa.ArrowInvalid):  # the usual case, and far the quicker
            blank = compute.is_in(compute.ascii_lower(text), pa.array(BLANKS))
            return np.asarray(compute.if_else(blank, None, text).cast(pa.float64()))
        return each_distinct(values, _number)


def is_stamp(values: pa.Array) -> bool:
    """Is this column of times in dates or on a clock, and not in numbers?"""
    if not pa.types.is_string(values.type):
        return bool(pa.types.is_temporal(values.type))
    first = (values[0].as_py() or "").strip()
    return bool(_DATE.match(first) or _CLOCK.match(first))


def microseconds(values: pa.Array) -> Array:
    """Of timestamps, durations or times of day. A float holds these exactly. One with no zone is taken as UTC."""
    if pa.types.is_date(values.type):
        raise BadCell(0, "a date has no time of day")
    if not pa.types.is_string(values.type):
        ticks = values.view(pa.int64() if values.type.bit_width == 64 else pa.int32()).cast(pa.float64(), safe=False)
        exact: Array = np.rint(np.asarray(ticks) * {"s": 1e6, "ms": 1e3, "us": 1, "ns": 1e-3}[values.type.unit])
        return exact
    for zone in (None, "UTC"):
        with contextlib.suppress(pa.ArrowInvalid):
            return microseconds(values.cast(pa.timestamp("ns", zone)))
    return each_distinct(values, _stamp_us)


def _stamp_us(cell: str | None) -> float:
    """For the spellings that Arrow does not take, such as Unreal's 2024.03.01-12.00.00:250."""
    text = (cell or "").strip().removesuffix("UTC").strip()
    if _CLOCK.fullmatch(text):
        text = f"1970-01-01T{'0' * (text[1] == ':')}{text}"
    text = _DATE.sub(lambda found: "{}-{}-{}T{}:{}:{}".format(*found.groups()) + "." * found[7].isdigit(), text)
    try:
        stamp = datetime.fromisoformat(text)
    except ValueError:
        raise ValueError(f"{(cell or '')[:40]!r} is not a time such as 2024-03-01T12:00:00.250Z") from None
    return round(stamp.replace(tzinfo=stamp.tzinfo or UTC).timestamp() * 1e6)


def _number(cell: str | None) -> float:
    text = (cell or "").strip().lower()
    if text in FLAGS or text in BLANKS:
        return FLAGS.get(text, np.nan)
    try:
        return float(text.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        advice = "write dates as 2024-03-01T12:00:00.250" if ":" in text else _ADVICE
        raise ValueError(f"{(cell or '').strip()[:40]!r} is not a number; {advice}") from None
