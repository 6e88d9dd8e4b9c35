"""Class names and colours from a layer's style."""

from __future__ import annotations

from contextlib import suppress

from qgis.core import (
    QgsCategorizedSymbolRenderer,
    QgsColorRampShader,
    QgsPalettedRasterRenderer,
    QgsRasterLayer,
    QgsSingleBandPseudoColorRenderer,
    QgsVectorLayer,
)

from ...errors import GeoF1Error
from ...metrics.classes.values import Label, Legend, parse_label
from ..attributes import plain


def raster_legend(layer: QgsRasterLayer, band: int | None) -> Legend:
    """The legend of a paletted or exact pseudocolour style, if it shows this band."""
    renderer = layer.renderer()
    items = []
    if isinstance(renderer, QgsPalettedRasterRenderer):
        items = renderer.classes()
    elif isinstance(renderer, QgsSingleBandPseudoColorRenderer) and renderer.shader():
        shader = renderer.shader().rasterShaderFunction()
        if isinstance(shader, QgsColorRampShader) and shader.colorRampType() == QgsColorRampShader.Type.Exact:
            items = shader.colorRampItemList()
    if not items or band not in (None, *renderer.usesBands()):
        return Legend()
    whole = {int(item.value): item for item in items if float(item.value).is_integer()}
    return Legend.of(
        {value: item.label for value, item in whole.items()},
        {value: item.color.name() for value, item in whole.items()},
    )


def drop_down_list(layer: QgsVectorLayer, field: str) -> list[tuple[str, object]]:
    """The names and values that a field's form offers."""
    choices = layer.editorWidgetSetup(layer.fields().lookupField(field)).config().get("map", [])
    return [item for choice in ([choices] if isinstance(choices, dict) else choices) for item in choice.items()]


def vector_legend(layer: QgsVectorLayer, field: str) -> Legend:
    """The legend of a categorized style on this field, and the names in its drop-down list."""
    names: dict[int, str] = {}
    colors: dict[Label, str] = {}
    entries = [(value, name, "") for name, value in drop_down_list(layer, field)]
    renderer = layer.renderer()
    if isinstance(renderer, QgsCategorizedSymbolRenderer) and renderer.classAttribute().strip('"') == field:
        entries += [(c.value(), c.label(), c.symbol().color().name()) for c in renderer.categories() if c.symbol()]
    for value, name, color in entries:
        with suppress(GeoF1Error):  # a style may list values that are no classes
            label = parse_label(plain(value), where="")
            if isinstance(label, int):
                names[label] = name
            if label is not None and color:
                colors[label] = color
    return Legend.of(names, colors)
