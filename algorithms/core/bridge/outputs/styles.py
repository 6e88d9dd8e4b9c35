"""Styles for output layers. Their colours are safe for colour-blind readers."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

from qgis.core import (
    QgsCategorizedSymbolRenderer,
    QgsFillSymbol,
    QgsGraduatedSymbolRenderer,
    QgsMapLayer,
    QgsPalettedRasterRenderer,
    QgsPalLayerSettings,
    QgsRasterLayer,
    QgsRenderContext,
    QgsRendererCategory,
    QgsRendererRange,
    QgsSimpleLineSymbolLayer,
    QgsSingleSymbolRenderer,
    QgsSymbol,
    QgsTextFormat,
    QgsVectorLayer,
    QgsVectorLayerSimpleLabeling,
)
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtGui import QColor
from qgis.PyQt.QtXml import QDomDocument

from ...language import Language
from .tables import Style, Words, said

_NAME = "GeoF1"


def save_beside(path: Path, layer: QgsMapLayer, style: Style, language: Language) -> None:
    """Write the .qml file that QGIS reads with a layer's file."""
    if layer.isSpatial():
        style(layer, language)
        layer.exportNamedStyle(document := QDomDocument())
        path.with_suffix(".qml").write_text(document.toString(), encoding="utf-8")


def save_in_geopackage(layer: QgsVectorLayer, style: Style, language: Language) -> None:
    if layer.isSpatial():
        style(layer, language)
        own, ids, names, _, _ = layer.listStylesInDatabase()
        for style_id, name in zip(ids[: max(own, 0)], names):
            if name == _NAME:  # or QGIS 3.22 would ask, in a dialog, whether to replace it
                layer.deleteStyleFromDatabase(style_id)
        save_as_default(layer)


def save_as_default(layer: QgsVectorLayer) -> None:
    """Store a layer's style in its GeoPackage."""
    (getattr(layer, "saveStyleToDatabaseV2", None) or layer.saveStyleToDatabase)(_NAME, "", True, "")


def categories(field: str, entries: Sequence[tuple[str, Words, str]], *, opacity: float = 0.85) -> Style:
    """A category for each (value, label, colour); the empty value stands for all others."""

    def apply(layer: QgsVectorLayer, language: Language) -> None:
        items = [
            QgsRendererCategory(value, _symbol(layer, color, opacity), said(label, language))
            for value, label, color in entries
        ]
        layer.setRenderer(QgsCategorizedSymbolRenderer(field, items))

    return apply


def _symbol(layer: QgsVectorLayer, color: str, opacity: float) -> QgsSymbol:
    symbol = QgsSymbol.defaultSymbol(layer.geometryType())
    symbol.setColor(QColor(color))
    symbol.setOpacity(opacity)
    return symbol


def palette(legend: Mapping[int, tuple[Words, str]]) -> Style:
    """A raster's codes with their labels and colours."""

    def apply(layer: QgsRasterLayer, language: Language) -> None:
        classes = [
            QgsPalettedRasterRenderer.Class(code, QColor(color), said(label, language))
            for code, (label, color) in legend.items()
        ]
        layer.setRenderer(QgsPalettedRasterRenderer(layer.dataProvider(), 1, classes))

    return apply


def choropleth(field: str, classes: Sequence[tuple[float, str]]) -> Style:
    """A colour for each range of a score, given by its upper limit."""

    def apply(layer: QgsVectorLayer, language: Language) -> None:
        lows = [0, *(high for high, _ in classes)]
        ranges = [
            QgsRendererRange(low, high, _symbol(layer, color, 0.85), f"{low:g} – {high:g}")
            for low, (high, color) in zip(lows, classes)
        ]
        layer.setRenderer(QgsGraduatedSymbolRenderer(field, ranges))

    return apply


def hollow_out(layer: QgsVectorLayer) -> None:
    """Turn each fill into a band inside the polygon's edge, which no neighbour's band covers."""
    for symbol in layer.renderer().symbols(QgsRenderContext()):
        if (fill := symbol.symbolLayer(0)).brushStyle() != Qt.BrushStyle.NoBrush:
            band = QgsSimpleLineSymbolLayer(fill.color(), 2.4)
            band.setDrawInsidePolygon(True)
            fill.setBrushStyle(Qt.BrushStyle.NoBrush)
            symbol.insertSymbolLayer(0, band)


def labelled_outlines(field: str, color: str) -> Style:
    """Hollow polygons that leave the imagery visible, each labelled with a field."""

    def apply(layer: QgsVectorLayer, language: Language) -> None:
        symbol = QgsFillSymbol.createSimple({"style": "no", "outline_color": color, "outline_width": "0.7"})
        layer.setRenderer(QgsSingleSymbolRenderer(symbol))
        text = QgsTextFormat()
        text.setSize(12)
        text.buffer().setEnabled(True)
        settings = QgsPalLayerSettings()
        settings.fieldName = field
        settings.setFormat(text)
        layer.setLabeling(QgsVectorLayerSimpleLabeling(settings))
        layer.setLabelsEnabled(True)

    return apply
