"""Counts the reference that lies inside AREA but off the map, which the map has failed to cover."""

from __future__ import annotations

import math
from collections import Counter
from typing import cast

import numpy as np

from ...metrics.classes.values import Gap
from ...metrics.confusion.crosstab import CrossTable
from ...metrics.ledger import Status
from ...metrics.tally import Tally
from ..scan.aligned_layers import AlignedLayers
from ..scan.alignment import align
from ..scan.counting import ValueCounter
from ..scan.raster_layer import RasterLayer
from ..scan.vector_layers import OutlineLayer, PointLayer
from ..scan.window_layers import Reference
from ..space.crs import Crs, Reprojection
from ..space.grid import Box, Grid, Window

_MOST_PIXELS = 2**24  # more ground than this is counted in larger pixels
_FARTHEST = 1_500_000  # units of a projected CRS, which means little farther from the map


def count_beyond_map(aligned: AlignedLayers, table: CrossTable) -> dict[int, float]:
    """Pixels or points by class code."""
    layer, area, grid = aligned.reference, aligned.area, aligned.grid
    if not (area and layer and grid.is_georeferenced):
        return {}
    is_everywhere = isinstance(layer, OutlineLayer) and layer.complete
    boxes = [_in_pixels(area.extent, area.features.crs, grid)]
    boxes += [] if is_everywhere else [_in_pixels(layer.extent, layer.crs, grid)]
    low, high = np.max(boxes, axis=0)[:2] - 1, np.min(boxes, axis=0)[2:] + 1
    size = np.array([grid.width, grid.height])
    if not (low < high).all() or ((low >= -1.5) & (high <= size + 1.5)).all() and not isinstance(layer, PointLayer):
        return {}
    outside = np.prod(high - low) - np.prod(np.maximum(np.minimum(high, size) - np.maximum(low, 0), 0))
    step = max(math.ceil(math.sqrt(outside / _MOST_PIXELS)), 1)
    x, y = np.floor(low / step).astype(int).tolist()
    width, height = np.ceil((high - low) / step + 1).astype(int).tolist()
    wider = align(
        [aligned.maps[0].raster.source],
        layer.raster.source if isinstance(layer, RasterLayer) else layer.placed.features,
        area.features,
        aligned.scanner.quiet(),
        has_background=is_everywhere,
        allow_apart=True,
        grid=grid.part(Window(x, y, width, height), step),
    )
    left, top, right, bottom = -x, -y, grid.width // step - x, grid.height // step - y
    margins = [
        Window(0, 0, width, top),
        Window(0, bottom, width, height - bottom),
        Window(0, top, left, bottom - top),
        Window(right, top, width - right, bottom - top),
    ]
    wider.observe([counter := ValueCounter(wider)], parts=margins)
    return _by_class(wider, counter.counts.total(), table, 1 if isinstance(layer, PointLayer) else step**2)


def _by_class(wider: AlignedLayers, pairs: Tally, table: CrossTable, weight: int) -> dict[int, float]:
    totals: Counter[int] = Counter()
    outside, values = wider.maps[0].codebook.find(Gap.OUTSIDE), cast(Reference, wider.reference).codebook.values
    for reference, mapped, count in zip(*(column.tolist() for column in (*pairs.columns, pairs.counts))):
        if mapped != outside:
            continue
        code = table.lookup.reference_classes.meaning(values[reference])
        if not isinstance(code, Status):
            totals[code] += count * weight
    return dict(totals)


def _in_pixels(extent: Box, crs: Crs, grid: Grid) -> Box:
    """An extent on the grid and around it, as far as the grid's CRS makes sense; NaN if it is not there."""
    x0, y0, x1, y1 = extent
    x, y = (axis.ravel() for axis in np.meshgrid(np.linspace(x0, x1, 41), np.linspace(y0, y1, 41)))
    left, bottom, right, top = grid.bounds
    if crs.differs_from(grid.crs):
        x, y = Reprojection(crs, grid.crs)(x, y)
        x, y = x.clip(left - _FARTHEST, right + _FARTHEST), y.clip(bottom - _FARTHEST, top + _FARTHEST)
    if grid.crs.is_geographic:
        middle = (left + right) / 2
        x, y = (x - middle + 180) % 360 + middle - 180, y.clip(-90, 90)
    columns, rows = (axis[np.isfinite(x + y)] for axis in grid.to_pixel(x, y))
    return (columns.min(), rows.min(), columns.max(), rows.max()) if len(columns) else (np.nan,) * 4
