"""Tells a complete reference from sites, for polygons, lines and rasters."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from ...metrics.confusion.crosstab import CrossTable
from ...metrics.evidence import Evidence, ReferenceKind, is_complete
from ...metrics.ledger import Ledger, Status
from ..geometry.shapes import POLYGON
from ..scan.aligned_layers import AlignedLayers, Observer
from ..scan.class_areas import MapSurvey, survey_maps
from ..scan.components import count_patches
from ..scan.vector_layers import OutlineLayer
from ..space.grid import Window
from ..space.pixel_areas import PixelAreas
from .map_areas import class_totals, has_class


def is_plainly_complete(aligned: AlignedLayers, ledger: Ledger, labelled: float) -> bool:
    """Whether the counts alone show that a reference on so many pixels is complete."""
    is_everywhere = isinstance(aligned.reference, OutlineLayer) and aligned.reference.complete
    return is_everywhere or not labelled or is_complete(labelled, _most_ground(aligned, ledger))


def kind_of_ground(
    aligned: AlignedLayers, ledger: Ledger, labelled: float, valid: int, valid_in_extent: Callable[[], int]
) -> tuple[ReferenceKind, float]:
    """For any other: complete or sites, and the pixels that it could label.

    `valid` is how many pixels within AREA the map gives a class; the function counts those in `reference_extent`.
    """
    if np.isfinite(ground := _most_ground(aligned, ledger)):
        ground = min(ground, valid)
        if not aligned.area and not is_complete(labelled, ground):
            ground = min(ground, valid_in_extent())
    return ReferenceKind.COMPLETE if is_complete(labelled, ground) else ReferenceKind.SITES, ground


def _most_ground(aligned: AlignedLayers, ledger: Ledger) -> float:
    """The most pixels that a complete reference could label: those within AREA, or else within its extent.

    Lines cover no ground, so for them it is infinite.
    """
    layer, ground = aligned.reference, _mapped_ground(ledger)
    if isinstance(layer, OutlineLayer) and not layer.complete:
        if layer.placed.dimension != POLYGON:
            return np.inf
        if not aligned.area:
            return min(ground, reference_extent(aligned).size - ledger[Status.MAP_NODATA])
    return ground - (0 if aligned.area else ledger[Status.OUTSIDE_REFERENCE])


def ground_evidence(
    aligned: AlignedLayers, tables: Sequence[CrossTable], pixel_areas: PixelAreas, observers: Sequence[Observer] = ()
) -> list[Evidence]:
    """What the reference can tell about each of the first maps. Unless it is plainly complete, they are read whole."""

    @cache
    def survey(*parts: Window) -> MapSurvey:
        return survey_maps(aligned, pixel_areas, () if parts else observers, parts)

    def evidence(number: int, table: CrossTable) -> Evidence:
        def count_valid(*parts: Window) -> int:
            return int(survey(*parts).pixels[has_class(table)[survey(*parts).maps[number]]].sum())

        def valid_in_extent() -> int:
            """On a map without no-data, the ledger has told that already."""
            return count_valid(reference_extent(aligned)) if valid < survey().pixels.sum() else valid

        ledger, labelled = table.ledger, table.matrix.covered.sum().item()
        if is_plainly_complete(aligned, ledger, labelled):
            share = labelled / max(_mapped_ground(ledger), 1)
            return Evidence(ReferenceKind.COMPLETE, map_share=share, ground=_most_ground(aligned, ledger))
        valid = count_valid()
        kind, ground = kind_of_ground(aligned, ledger, labelled, valid, valid_in_extent)
        sites = count_sites(aligned, table) if kind is ReferenceKind.SITES else None
        areas = class_totals(table, survey().maps[number], survey().areas)
        return Evidence(kind, areas, labelled / valid, ground, sites)

    return [evidence(number, table) for number, table in enumerate(tables)]


def count_sites(aligned: AlignedLayers, table: CrossTable) -> np.ndarray:
    """Each reference class's polygons or lines, part by part; of a raster, its connected patches.

    Those with their middle in one pixel count once. Those on map no-data are taken off, by their share of the pixels.
    """
    layer, matrix, grid = aligned.reference, table.matrix, aligned.grid
    size, given = len(matrix.classes), matrix.with_misses().support
    sites = given
    if isinstance(layer, OutlineLayer):
        shapes = layer.placed.shapes
        x0, y0, x1, y1 = shapes.ring_bounds
        is_site = shapes.opens_part & (x1 > 0) & (y1 > 0) & (x0 < grid.width) & (y0 < grid.height)
        if layer.placed.dimension == POLYGON:  # which must reach the centre of a pixel
            is_site &= (np.floor(x1 - 0.5) >= x0 - 0.5) & (np.floor(y1 - 0.5) >= y0 - 0.5)
        middles = np.floor((y0 + y1) / 2) * grid.width + np.floor((x0 + x1) / 2)
        _, distinct = np.unique(middles[is_site], return_index=True)
        classes = table.lookup.reference[layer.labels[shapes.ring_feature[is_site][distinct]]]
        sites = np.minimum(sites, np.bincount(classes[classes >= 0], minlength=size))
    if aligned.area or not isinstance(layer, OutlineLayer):
        sites = np.minimum(sites, count_patches(aligned, table.lookup.reference, size))
    return np.rint(sites * matrix.support / np.maximum(given, 1)).astype(np.int64).clip(1, matrix.support)


def reference_extent(aligned: AlignedLayers) -> Window:
    layer = aligned.reference
    if not isinstance(layer, OutlineLayer):
        return aligned.reach()
    x0, y0, x1, y1 = np.rint(np.nan_to_num(layer.placed.shapes.extent)).clip(-(2**31), 2**31).astype(int).tolist()
    return Window(x0, y0, x1 - x0, y1 - y0).clipped(aligned.grid.window)


def _mapped_ground(ledger: Ledger) -> int:
    return ledger.total - ledger[Status.OUTSIDE_AREA] - ledger[Status.OFF_GLOBE] - ledger[Status.MAP_NODATA]
