"""Rasters, outlines and points as layers of classes on the map's grid."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Union

import numpy as np

from ..metrics.errors import GeoF1Error
from ..metrics.ledger import Status
from ..metrics.values import Gap, Kind, LayerValues
from .alignment import AlignedRaster
from .codebook import Codebook, RasterCodebook
from .grid import EDGE, Grid, Window, window_shape
from .patches import PixelPatch, Stretches, paint
from .placing import Placed
from .raster import Raster, RasterSource, bits
from .runs import Runs
from .scanner import Scanner
from .shapes import POINT, POLYGON
from .spans import Outlines, Spans

# To tell a mask from a map of classes, at most this many windows are read, spread over the file.
_SURVEY_WINDOWS = 256


class RasterLayer:
    """A raster of classes on `grid`, which is its own unless given."""

    absent = Status.OUTSIDE_REFERENCE

    def __init__(self, source: RasterSource, grid: Grid | None = None) -> None:
        self.name, self.crs = source.name, source.crs
        self.raster = Raster(source)
        self.aligned = AlignedRaster(self.raster, grid or self.raster.grid)
        self.codebook = RasterCodebook(self.raster)
        self.extent = self.raster.grid.bounds

    def patch(self, window: Window) -> PixelPatch | None:
        """None if the window lies outside the raster."""
        pixels = self.aligned.read(window)
        return None if pixels is None else PixelPatch(window, pixels, self.codebook)

    def absent_index(self) -> int | None:
        """The index that stands where the layer says nothing, if there is such ground."""
        return self.codebook.find(Gap.OUTSIDE)

    def values(self, role: str, scanner: Scanner, *, all_seen: bool) -> LayerValues:
        """The values met so far. `all_seen` says that they come from all of the raster."""
        codebook = self.codebook
        found: set[int] = set()

        def elsewhere(most: int) -> set[int]:
            if not all_seen and not found:
                self._survey(found, most, scanner)
            return found

        if self.raster.is_thresholded:
            return LayerValues(self.name, role, Kind.THRESHOLDED, codebook.values, codebook.nodata)
        return LayerValues(
            self.name, role, Kind.RASTER, codebook.values, codebook.nodata, self.raster.legend, elsewhere
        )

    def _survey(self, found: set[int], most: int, scanner: Scanner) -> None:
        raster = self.raster

        def distinct(window: Window) -> list[int]:
            pixels = raster.read(window)
            values = pixels.values.ravel() if pixels.gaps is None else pixels.values[pixels.gaps == 0]
            heads = np.unique(np.append(values[:1], values[1:][bits(values[1:]) != bits(values[:-1])]))
            shown = raster.scaled(heads[~self.codebook.never_classes(heads)])[: most + 1].tolist()
            # A fraction is no class, but it does show that the raster is no mask.
            return [int(value) if value == int(value) else -(2**63) for value in shown]

        windows = raster.grid.window.split(*window_shape([raster.block], raster.grid.width, 2**20))
        spread = windows[:: -(-len(windows) // _SURVEY_WINDOWS)]
        scanner.scan(spread, distinct, found.update, until=lambda: len(found) > most, minor=True)


@dataclass(frozen=True)
class OutlinePatch(Stretches):
    """Painted features, with the spans that they were painted from."""

    spans: Spans


@dataclass(frozen=True)
class PointPatch:
    """The points in a window, by ascending position, and the indices of their labels."""

    window: Window
    positions: np.ndarray
    points: np.ndarray
    indices: np.ndarray

    def runs(self, keep: np.ndarray, maps: Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, ...]]) -> Runs | None:
        """Some of the points as runs. `maps` gives the maps' values from their positions and their indices."""
        starts, points = self.positions[keep], self.points[keep]
        if not len(starts):
            return None
        return Runs(self.window, starts, np.ones_like(starts), self.indices[keep], maps(starts, points), points=points)


class VectorLayer:
    """What outlines and points have in common."""

    absent = Status.NO_LABEL
    complete = False

    def __init__(self, placed: Placed) -> None:
        self.placed = placed
        self.name, self.crs, self.extent = placed.features.name, placed.features.crs, placed.extent
        self.codebook = Codebook()
        self.labels = placed.features.encode_classes(self.codebook)
        self.kind = Kind.FOOTPRINTS if placed.features.class_field is None else Kind.LABELLED

    @property
    def is_sparse(self) -> bool:
        return not self.complete and len(self.placed.shapes.x) < 20_000

    def values(self, role: str, scanner: Scanner, *, all_seen: bool) -> LayerValues:
        return LayerValues(self.name, role, self.kind, self.codebook.values, legend=self.placed.features.legend)

    def absent_index(self) -> int | None:
        return None


class OutlineLayer(VectorLayer):
    """Polygons or lines. Unless the layer is `complete`, ground far from them is not even read."""

    def __init__(self, placed: Placed, grid: Grid, *, has_background: bool) -> None:
        super().__init__(placed)
        self.complete = has_background or self.kind is Kind.FOOTPRINTS
        self.uncovered = self.codebook.index(Gap.UNCOVERED)
        self.outlines = Outlines(placed.shapes, grid)

    def patch(self, window: Window) -> OutlinePatch | None:
        """The window, or the part of it that holds features; None if that is nothing."""
        spans = self.outlines.spans(window)
        if not self.complete:
            if not len(spans):
                return None
            window = spans.box
        painted = paint(spans, window, self.labels, self.codebook, self.uncovered)
        return OutlinePatch(window, painted.starts, painted.indices, spans)

    def absent_index(self) -> int | None:
        return None if self.complete else self.uncovered


class PointLayer(VectorLayer):
    """Points, each a sample. `feature`, `column` and `row` describe those on the grid, top to bottom."""

    def __init__(self, placed: Placed, grid: Grid) -> None:
        super().__init__(placed)
        if self.kind is Kind.FOOTPRINTS:
            raise GeoF1Error(f"“{self.name}” holds points, so CLASS_FIELD must name the field with their classes.")
        x, y = placed.shapes.x, placed.shapes.y
        # The grid's far edges belong to its last pixels, so that points on them are not lost.
        on_grid = np.flatnonzero((x >= -EDGE) & (x <= grid.width + EDGE) & (y >= -EDGE) & (y <= grid.height + EDGE))
        column = np.minimum((x[on_grid] + EDGE).astype(np.int64), grid.width - 1)
        row = np.minimum((y[on_grid] + EDGE).astype(np.int64), grid.height - 1)
        order = np.argsort(row * grid.width + column)
        self.column, self.row, self.feature = column[order], row[order], placed.shapes.ring_feature[on_grid[order]]

    def within(self, window: Window) -> tuple[np.ndarray, np.ndarray]:
        """The points in a window, and their ascending positions in it."""
        first, stop = np.searchsorted(self.row, (window.y, window.bottom))
        columns = self.column[first:stop]
        points = first + np.flatnonzero((columns >= window.x) & (columns < window.right))
        return points, window.position(self.column[points], self.row[points])

    def patch(self, window: Window) -> PointPatch | None:
        points = self.within(window)[0]
        if not len(points):
            return None
        column, row = self.column[points], self.row[points]
        window = Window.around(column, row)
        return PointPatch(window, window.position(column, row), points, self.labels[self.feature[points]])

    def recalled(self, window: Window, under: np.ndarray) -> Runs | None:
        """A window's runs from the maps' values under the points, which saves decoding the maps a second time."""
        patch = self.patch(window)
        if patch is None:
            return None
        return patch.runs(under[0, patch.points] >= 0, lambda _, points: tuple(under[:, points]))


Reference = Union[RasterLayer, OutlineLayer, PointLayer]


def polygon_outlines(placed: Placed, grid: Grid, parameter: str) -> Outlines:
    """The outlines of a layer that must hold polygons."""
    if placed.dimension != POLYGON or not placed.has_geometry.any():
        raise GeoF1Error(f"{parameter} (“{placed.features.name}”) holds no polygons.")
    return Outlines(placed.shapes, grid)


def vector_layer(placed: Placed, grid: Grid, *, has_background: bool) -> OutlineLayer | PointLayer:
    if placed.dimension == POINT:
        return PointLayer(placed, grid)
    return OutlineLayer(placed, grid, has_background=has_background)
