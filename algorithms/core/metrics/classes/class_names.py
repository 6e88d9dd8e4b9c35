"""Which class a value or a name stands for, and what that class is called."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from ...errors import GeoF1Error
from . import wording
from .class_table import ClassRow
from .values import Label, LayerValues, MapClass, Role, fold, label_key

# A source of names or colours: (code that it counts as, value in its layer, the name or colour).
_Entries = Sequence[tuple[int, Label, str]]


class ClassNames:
    """Joins the class table and the layers' legends. The table goes first, then the map."""

    def __init__(self, layers: Sequence[LayerValues], table: Sequence[ClassRow]) -> None:
        self._layers = layers
        self._table = table
        self._recoded = {layer.role for layer in layers if layer.is_recoded}
        self._rows = {(row.role, label_key(row.value)): row for row in map(self._as_applied, table)}
        self._adopted: dict[tuple[str, Label], int] = {}
        coded = [(row.stated_code, row) for row in table]
        self._names: list[_Entries] = [[(c, row.value, row.name) for c, row in coded if c is not None and row.name]]
        self._names += [self._entries(layer.role, layer.legend.names.items()) for layer in layers]
        self._names.append([(c, c, row.value) for c, row in coded if c is not None and isinstance(row.value, str)])
        self._codes: dict[str, set[int]] = {}
        for source in reversed(self._names):
            found: dict[str, set[int]] = {}
            for code, _, name in source:
                found.setdefault(fold(name), set()).add(code)
            self._codes.update(found)

    def code(self, role: Role, value: Label) -> int | None:
        """The class that a layer's value counts as; None for text that matches no name."""
        key = role, label_key(value)
        row = self._rows.get(key)
        if key in self._adopted:
            return self._adopted[key]
        if row and row.code is not None:
            return row.code
        if isinstance(value, int):
            return value
        return self.code_named(row.name if row and row.name else value)

    def code_named(self, name: str) -> int | None:
        """The class of this name, if there is one."""
        codes = self._codes.get(fold(name), set())
        if len(codes) > 1:
            raise GeoF1Error(wording.NAME_OF_SEVERAL(name=name, codes=sorted(codes)))
        return next(iter(codes), None)

    def adopt(self, role: Role, value: Label, code: int, *, name: str | None = None) -> None:
        """Count a value as `code` from now on, and perhaps name that class."""
        self._adopted[role, label_key(value)] = code
        if name:
            self._names.append([(code, code, name)])
            self._codes[fold(name)] = {code}

    def listed_codes(self, layer: LayerValues, without: Collection[Label] = ()) -> set[int]:
        """The classes that the table and the layer's own legend say that it can hold."""
        values = {row.value for row in self._rows.values() if row.role == layer.role} | set(layer.legend.names)
        kept = [value for value in values - layer.nodata if label_key(value) not in without]
        return {code for value in kept if (code := self.code(layer.role, value)) is not None}

    def known_names(self) -> list[str]:
        """Every name that a label could match, for messages."""
        return list(dict.fromkeys(name for source in self._names for _, _, name in source))

    def classes(self, codes: Iterable[int]) -> tuple[MapClass, ...]:
        """Describe classes; one that nothing names is called by its code."""
        rows = [self._as_applied(row) for row in reversed(self._table)]
        colors = [self._entries(row.role, [(row.value, row.color)]) for row in rows if row.color]
        legends = [self._entries(layer.role, layer.legend.colors.items()) for layer in reversed(self._layers)]
        color_of = {code: color for source in legends + colors for code, _, color in source}
        name_of = {code: name for source in reversed(self._names) for code, name in _class_names(source).items()}
        return tuple(MapClass(code, name_of.get(code, str(code)), color_of.get(code)) for code in codes)

    def _as_applied(self, row: ClassRow) -> ClassRow:
        """For a layer that holds classes already, a row that recodes a number only lists its class."""
        if row.role in self._recoded and isinstance(row.value, int) and row.code is not None:
            return replace(row, value=row.code)
        return row

    def _entries(self, role: Role, pairs: Iterable[tuple[Label, str]]) -> _Entries:
        return [(code, value, text) for value, text in pairs if (code := self.code(role, value)) is not None]


def _class_names(source: _Entries) -> dict[int, str]:
    """A class keeps the name of its own code; one that only merges others joins their names."""
    joined: dict[int, dict[str, str]] = {}
    for code, _, name in source:
        joined.setdefault(code, {}).setdefault(fold(name), name)
    own = {code: name for code, value, name in reversed(source) if value == code}
    return {code: own.get(code, " / ".join(names.values())) for code, names in joined.items()}
