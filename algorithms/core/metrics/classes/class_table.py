"""The user's table for renaming, recolouring, recoding and merging classes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from ...errors import GeoF1Error
from ...sentences import Message
from . import wording
from .values import COLOR, Label, Role, fold, label_key, parse_label

ROLES: tuple[Role, ...] = ("map", "reference")
_COLUMNS = ("value", "class", "name", "color", "layer")
_LINES_ABOVE_HEADER = 10


@dataclass(frozen=True)
class ClassRow:
    """One row of the table, for one of the two layers."""

    role: Role
    value: Label
    code: int | None = None
    name: str | None = None
    color: str | None = None

    @property
    def stated_code(self) -> int | None:
        """The class, unless that depends on names."""
        return self.value if self.code is None and isinstance(self.value, int) else self.code


def find_header(
    header: Sequence[str], rows: Iterable[Sequence[object]], needed: str, others: set[str]
) -> tuple[list[str], Iterator[Sequence[object]]] | None:
    """The folded names of the columns, and the rows below; None without the `needed` column or all the `others`."""
    # Under a title, or in a sheet of nothing but text, GDAL returns the header as one of the rows.
    lines = iter([header, *rows])
    for line in islice(lines, _LINES_ABOVE_HEADER):
        names = [fold(str(name)).replace("colour", "color") for name in line]
        if needed in names and others.intersection(names):
            return names, lines
    return None


def parse_class_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> tuple[ClassRow, ...]:
    """Check a table's cells and return its rows, one for each layer that a row applies to."""
    if (found := find_header(header, rows, "value", {"class", "name", "color"})) is None:
        raise GeoF1Error(wording.TABLE_COLUMNS(columns=list(header)))
    names, lines = found
    table: dict[tuple[str, Label], ClassRow] = {}
    for number, row in enumerate(lines, start=1):
        cells = [row[names.index(name)] if name in names else None for name in _COLUMNS]
        for entry in _parse_row(cells, wording.TABLE_ROW(number=number)):
            key = entry.role, label_key(entry.value)
            table[key] = _merged(table.get(key, entry), entry)
    if not table:
        raise GeoF1Error(wording.TABLE_EMPTY())
    return tuple(table.values())


def _parse_row(cells: Sequence[object], where: Message) -> list[ClassRow]:
    value_cell, class_cell, *texts = cells
    value, code = parse_label(value_cell, where=where), parse_label(class_cell, where=where)
    name, color, layer = ("" if cell is None else str(cell).strip() for cell in texts)
    if value is None:
        if code is not None or name:
            raise GeoF1Error(wording.ROW_WITHOUT_VALUE(where=where))
        return []
    if isinstance(code, str):
        raise GeoF1Error(wording.ROW_CLASS(where=where, text=code))
    if fold(layer) not in ("", "both", *ROLES):
        raise GeoF1Error(wording.ROW_LAYER(where=where, text=layer))
    if color and not COLOR.fullmatch(color):
        raise GeoF1Error(wording.ROW_COLOR(where=where, text=color))
    if "\ufffd" in f"{value}{name}":
        raise GeoF1Error(wording.ROW_LETTERS(where=where))
    roles = [role for role in ROLES if role == fold(layer)] or ROLES
    return [ClassRow(role, value, code, name or None, color or None) for role in roles]


def _merged(first: ClassRow, second: ClassRow) -> ClassRow:
    for ours, theirs in ((first.code, second.code), (first.name, second.name)):
        if ours is not None and theirs is not None and label_key(ours) != label_key(theirs):
            sentence = wording.MAP_VALUE_TWICE if first.role == "map" else wording.REFERENCE_VALUE_TWICE
            raise GeoF1Error(sentence(value=[first.value], first=[ours], second=[theirs]))
    code = second.code if first.code is None else first.code
    return ClassRow(first.role, first.value, code, first.name or second.name, first.color or second.color)
