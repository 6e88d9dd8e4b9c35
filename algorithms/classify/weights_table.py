"""Reads the table of weights that `tuneclasses` writes, which is a stored format. See docs/classify.md."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ..core.errors import GeoF1Error
from ..core.metrics.classes.class_table import find_header
from ..core.metrics.classes.values import COLOR, fold, parse_label
from ..core.metrics.classes.wording import ROW_COLOR
from . import wording

_COLUMNS = ("band", "class", "name", "weight", "color")
_WEIGHT_RANGE = 1e-30, 1e30  # so that products stay within Float32
_THOUSANDS = r"[1-9]\d{0,2}(?:%s\d{3})+"


@dataclass(frozen=True)
class WeightRow:
    """A row says which band it is for by its number, or else by the name or the code of the band's class."""

    band: int | None
    code: int | None
    name: str
    weight: float
    color: str | None


def parse_weights(header: Sequence[str], rows: Iterable[Sequence[object]]) -> list[WeightRow]:
    """Check a table's cells. Other columns and empty rows are passed over."""
    if (headed := find_header(header, rows, "weight", {"band", "class", "name"})) is None:
        raise GeoF1Error(wording.NO_WEIGHT_COLUMN(columns=list(header)))
    names, lines = headed
    table = [["" if cell is None else str(cell).strip() for cell in line] for line in lines]
    has_decimal_comma = _has_decimal_comma([fold(cell) for line in table for cell in line])
    found = []
    for number, line in enumerate(table, start=1):
        band, code, name, weight, color = (line[names.index(title)] if title in names else "" for title in _COLUMNS)
        if band or code or name or weight:
            value = _weight(weight, number, has_decimal_comma)
            found.append(WeightRow(_whole(band, number), _whole(code, number), name, value, color.lower() or None))
            if color and not COLOR.fullmatch(color):
                raise GeoF1Error(ROW_COLOR(where=wording.ROW(row=number), text=color))
            if "\ufffd" in name:
                raise GeoF1Error(wording.UNREADABLE_NAME(row=number))
    if not found:
        raise GeoF1Error(wording.NO_WEIGHTS())
    return found


def _has_decimal_comma(cells: Sequence[str]) -> bool | None:
    """What the numbers that can be read in one way only say; None if there are none."""
    for mark, other in (",.", ".,"):
        decimal = re.compile(rf"\d[\d{other}]*[{mark}]\d+(e[+-]?\d+)?")
        if any(decimal.fullmatch(cell) and not re.fullmatch(_THOUSANDS % f"[{mark}]", cell) for cell in cells):
            return mark == ","
    return None


def _weight(cell: str, row: int, has_decimal_comma: bool | None) -> float:
    text = fold(cell).replace(" ", "")
    if has_decimal_comma is None and "," in text:
        raise GeoF1Error(wording.AMBIGUOUS_WEIGHT(row=row, cell=cell))
    thousands, mark = ".," if has_decimal_comma else ",."
    if re.fullmatch(_THOUSANDS % f"[{thousands}]" + rf"([{mark}]\d*)?", text):
        text = text.replace(thousands, "")
    try:
        weight = float(text.replace(mark, "."))
    except ValueError:
        weight = math.nan
    lowest, highest = _WEIGHT_RANGE
    if not lowest <= weight <= highest:
        raise GeoF1Error(wording.BAD_WEIGHT(row=row, cell=cell))
    return weight


def _whole(cell: str, row: int) -> int | None:
    label = parse_label(cell, where=wording.ROW(row=row))
    if isinstance(label, str):
        raise GeoF1Error(wording.NOT_WHOLE(row=row, cell=cell))
    return label
