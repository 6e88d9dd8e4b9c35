"""Styles for output layers. Their colours are safe for colour-blind readers."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from qgis.core import (
    QgsCategorizedSymbolRenderer,
    QgsPalettedRasterRenderer,
    QgsRasterLayer,
    QgsRendererCategory,
    QgsSymbol,
    QgsVectorLayer,
)
from qgis.PyQt.QtGui import QColor

from .outputs import Style


def categories(field: str, entries: Sequence[tuple[str, str, str]], *, opacity: float = 0.85) -> Style:
    """A category for each (value, label, colour); the empty value stands for all others."""

    def apply(layer: QgsVectorLayer) -> None:
        items = [QgsRendererCategory(value, _symbol(layer, color, opacity), label) for value, label, color in entries]
        layer.setRenderer(QgsCategorizedSymbolRenderer(field, items))

    return apply


def _symbol(layer: QgsVectorLayer, color: str, opacity: float) -> QgsSymbol:
    symbol = QgsSymbol.defaultSymbol(layer.geometryType())
    symbol.setColor(QColor(color))
    symbol.setOpacity(opacity)
    return symbol


def palette(legend: Mapping[int, tuple[str, str]]) -> Style:
    """A raster's codes with their labels and colours."""

    def apply(layer: QgsRasterLayer) -> None:
        classes = [
            QgsPalettedRasterRenderer.Class(code, QColor(color), label) for code, (label, color) in legend.items()
        ]
        layer.setRenderer(QgsPalettedRasterRenderer(layer.dataProvider(), 1, classes))

    return apply
