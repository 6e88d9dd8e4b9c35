"""The classes to choose from, each with its colour, its name and, for ten of them, a digit key."""

from __future__ import annotations

from qgis.core import QgsRasterLayer
from qgis.PyQt.QtCore import QSize, Qt, pyqtSignal
from qgis.PyQt.QtGui import QColor, QIcon, QPixmap
from qgis.PyQt.QtWidgets import QListWidget, QListWidgetItem

from ..core.bridge.inputs.layer_legends import drop_down_list, raster_legend, vector_legend
from ..core.bridge.sample_properties import SampleProperties
from ..core.metrics.classes.values import Legend, MapClass, fold, parse_label
from ..core.metrics.sampling.drawn_sample import REFERENCE
from ..core.report.colors import class_color
from .sample_file import SampleFile

_DIGITS = 1, 2, 3, 4, 5, 6, 7, 8, 9, 0  # as on the keyboard


def classes_of(sample: SampleFile, mapped: QgsRasterLayer | None) -> list[MapClass]:
    """Those of the sample's drop-down list and of its points. The map lends the names and colours that it lacks."""
    layer = sample.layer
    listed = [code for _, code in drop_down_list(layer, REFERENCE)]
    labels = {*(parse_label(code, where=REFERENCE) for code in listed), *sample.mapped_classes}
    lent = raster_legend(mapped, None) if mapped and not sample.is_recoded else Legend()
    names = {**lent.names, **vector_legend(layer, REFERENCE).names}
    colors = SampleProperties.of(layer).colors
    codes = {label for label in (*labels, *(answer.label for answer in sample.answers)) if isinstance(label, int)}
    codes |= set() if listed else set(lent.names)
    return [MapClass(c, names.get(c, str(c)), colors.get(str(c), lent.colors.get(c))) for c in sorted(codes)]


class ClassList(QListWidget):
    """Its order and its keys are the same for every point."""

    chosen = pyqtSignal(object)  # a class's code

    def __init__(self) -> None:
        super().__init__()
        self._classes: list[MapClass] = []
        self._by_digit: dict[int, MapClass] = {}
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setIconSize(QSize(22, 22))
        self.setSpacing(2)
        self.itemClicked.connect(lambda _: self.choose_selected())

    def fill(self, classes: list[MapClass]) -> None:
        """A class whose code is a digit has that key, and the next classes get the digits that are left."""
        self._classes = classes
        self._by_digit = {entry.code: entry for entry in classes if entry.code in _DIGITS}
        free = [digit for digit in _DIGITS if digit not in self._by_digit]
        self._by_digit |= dict(zip(free, (entry for entry in classes if entry.code not in _DIGITS)))
        keys = {entry: f"[{digit}]  " for digit, entry in self._by_digit.items()}
        self.clear()
        for entry in classes:
            swatch = QPixmap(self.iconSize())
            swatch.fill(QColor(class_color(entry)))
            icon = QIcon(swatch)
            icon.addPixmap(swatch, QIcon.Mode.Selected)
            self.addItem(QListWidgetItem(icon, f"{keys.get(entry, '')}{entry.label}"))

    def choose_digit(self, digit: int) -> None:
        if digit in self._by_digit:
            self.chosen.emit(self._by_digit[digit].code)

    def choose_selected(self) -> None:
        if self.currentRow() >= 0:
            self.chosen.emit(self._classes[self.currentRow()].code)

    def search(self, text: str) -> None:
        """Show the classes whose name or code holds the text, and select the one that it fits best."""
        wanted = fold(text)
        ranks = {}
        for row, entry in enumerate(self._classes[: self.count()]):
            name, code = fold(entry.name), str(entry.code)
            self.setRowHidden(row, wanted not in name and wanted not in code)
            if wanted and not self.isRowHidden(row):
                ranks[row] = wanted in (name, code), name.startswith(wanted)
        self.setCurrentRow(max(ranks, key=ranks.__getitem__, default=-1))

    def step(self, direction: int) -> None:
        """Select the next or the previous class that is shown."""
        rows = range(self.currentRow() + direction, self.count() if direction > 0 else -1, direction)
        self.setCurrentRow(next((row for row in rows if not self.isRowHidden(row)), self.currentRow()))

    def mark(self, label: object) -> None:
        self.setCurrentRow(next((row for row, entry in enumerate(self._classes) if entry.code == label), -1))
