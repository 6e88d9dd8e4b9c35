"""Aligns a run's layers, and says what is amiss with how they lie."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from ...errors import GeoF1Error
from ...findings import Finding, note, warning
from ...metrics.classes.values import Gap, Kind
from ...parameters import Param
from ..geometry import wording
from ..geometry.ground import ground_of
from ..geometry.placing import place
from ..io.raster import RasterSource
from ..io.vector import Features
from ..scanner import Scanner
from ..space.grid import Grid
from .aligned_layers import AlignedLayers
from .raster_layer import open_layer
from .vector_layers import OutlineLayer, VectorLayer, polygon_outlines, vector_layer
from .window_layers import Reference


def align(
    maps: Sequence[RasterSource],
    reference: RasterSource | Features | None,
    area: Features | None,
    scanner: Scanner,
    *,
    has_background: bool = False,
    allow_apart: bool = False,
    grid: Grid | None = None,
) -> AlignedLayers:
    """Open the rasters and place the features on `grid`, or else on the first map's."""
    opened = [open_layer(source, grid) for source in maps[:1]]
    grid = grid or opened[0].raster.grid
    opened += [open_layer(source, grid) for source in maps[1:]]
    placed = None if area is None else place(area, grid, scanner)
    outlines = polygon_outlines(placed, Param.AREA) if placed else None
    layer: Reference | None = None
    if isinstance(reference, RasterSource):
        layer = open_layer(reference, grid)
    elif reference is not None:
        layer = vector_layer(place(reference, grid, scanner), grid, has_background=has_background)
    aligned = AlignedLayers(grid, tuple(opened), layer, placed, outlines, ground_of(grid), scanner, allow_apart)
    _check_layers(aligned, has_background=has_background)
    return aligned


def _check_layers(aligned: AlignedLayers, *, has_background: bool) -> None:
    """Stop before the scan if it is plain that nothing can be counted, unless that is allowed."""
    if aligned.allow_apart:
        return
    layer, area = aligned.reference, aligned.area
    if aligned.ground is not None and not len(aligned.ground):
        raise GeoF1Error(wording.OFF_THE_GLOBE(layer=aligned.maps[0].name, crs=aligned.grid.crs.name))
    if isinstance(layer, VectorLayer):
        if not layer.placed.has_geometry.any():
            if not has_background:
                raise GeoF1Error(wording.NO_GEOMETRIES(layer=layer.name))
        elif not layer.placed.meets_grid:
            aligned.stop_apart(layer.name, layer.extent, layer.crs)
        elif not has_background and (layer.labels == layer.codebook.find(Gap.UNLABELLED)).all():
            raise GeoF1Error(wording.NO_LABELS(layer=layer.name, field=layer.placed.features.class_field))
    if area and not area.meets_grid:
        aligned.stop_apart(area.features.name, area.extent, area.features.crs)


def alignment_findings(aligned: AlignedLayers, assessed: int) -> Iterator[Finding]:
    """What there is to say about how the layers lie. `assessed` is the number of pixels in runs."""
    grid, reference, (first, *others) = aligned.grid, aligned.reference, aligned.maps
    for layer in (*others, reference, aligned.area.features if aligned.area else None):
        if layer is not None and layer.crs.is_on_earth != grid.crs.is_on_earth:
            yield note(wording.MISSING_CRS(layer=layer.name if grid.crs.is_on_earth else first.name))
    if isinstance(reference, OutlineLayer) and reference.kind is Kind.FOOTPRINTS:
        left, top, right, bottom = np.nan_to_num(reference.placed.shapes.extent)
        boxed = np.ptp(np.clip([left, right], 0, grid.width)) * np.ptp(np.clip([top, bottom], 0, grid.height))
        if boxed < assessed / 2:
            yield warning(wording.FOOTPRINTS_IN_A_CORNER(share=boxed / assessed))
