"""Outlines and points as layers of classes on the map's grid."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...errors import GeoF1Error
from ...metrics.classes.class_rules import ClassRules
from ...metrics.classes.values import Gap, Kind, LayerValues, Role
from ...metrics.ledger import Status
from ...metrics.sampling.drawn_sample import is_recoded
from ...metrics.tally import expand_ranges
from ...parameters import Param
from ..geometry import wording
from ..geometry.ground import ground_of
from ..geometry.placing import PlacedFeatures, require_polygons
from ..geometry.shapes import POINT
from ..geometry.spans import Outlines, Spans
from ..io.codebook import Codebook
from ..scanner import Scanner
from ..space.grid import EDGE, Grid, Window
from .patches import Stretches, cover, paint

_FEW_PIXELS, _SMALL_SHARE = 2**20, 1 / 32


@dataclass(frozen=True)
class OutlinePatch(Stretches):
    """Painted features, with the spans that they were painted from and, if they cover little, their pixels."""

    spans: Spans
    pixels: np.ndarray | None


@dataclass(frozen=True)
class PointPatch:
    """The points in a window, by ascending position, and the indices of their labels."""

    window: Window
    positions: np.ndarray
    points: np.ndarray
    indices: np.ndarray


class VectorLayer:
    """What outlines and points have in common."""

    absent = Status.NO_LABEL
    complete = False

    def __init__(self, placed: PlacedFeatures) -> None:
        self.placed = placed
        self.name, self.crs, self.extent = placed.features.name, placed.features.crs, placed.extent
        self.codebook = Codebook()
        self.labels = placed.features.encode_classes(self.codebook)
        self.kind = Kind.FOOTPRINTS if placed.features.class_field is None else Kind.LABELLED

    def values(self, role: Role, scanner: Scanner, *, all_seen: bool, rules: ClassRules | None = None) -> LayerValues:
        features = self.placed.features
        recoded = is_recoded(features.records.columns)
        return LayerValues(self.name, role, self.kind, self.codebook.values, legend=features.legend, is_recoded=recoded)

    def absent_index(self) -> int | None:
        return None


class OutlineLayer(VectorLayer):
    """Polygons or lines. Unless the layer is `complete`, ground far from them is not even read.

    If it `covers_little`, its pixels are taken one by one, as points are, which needs no memory for those between.
    """

    def __init__(self, placed: PlacedFeatures, grid: Grid, *, has_background: bool) -> None:
        super().__init__(placed)
        self.complete = has_background or self.kind is Kind.FOOTPRINTS
        self.uncovered = self.codebook.index(Gap.UNCOVERED)
        self.outlines = Outlines(placed.shapes)
        left, top, right, bottom = placed.shapes.part_bounds
        most = np.nansum((right - left + 1) * (bottom - top + 1))
        self.covers_little = not self.complete and most < min(_FEW_PIXELS, _SMALL_SHARE * grid.window.size)

    def patch(self, window: Window) -> OutlinePatch | None:
        """The window, or the part of it that holds features; None if that is nothing."""
        spans = self.outlines.spans(window)
        if not self.complete:
            if not len(spans):
                return None
            window = spans.box
        painted = paint(spans, window, self.labels, self.codebook, self.uncovered)
        pixels = None
        if self.covers_little:
            covered = painted.indices != self.uncovered
            _, pixels = expand_ranges(painted.starts[covered], (painted.starts + painted.lengths)[covered])
        return OutlinePatch(window, painted.starts, painted.indices, spans, pixels)

    def absent_index(self) -> int | None:
        return None if self.complete else self.uncovered


class PointLayer(VectorLayer):
    """Points, each a sample. `feature`, `column`, `row` and `point_labels` are of those on the grid, from the top."""

    def __init__(self, placed: PlacedFeatures, grid: Grid) -> None:
        super().__init__(placed)
        if self.kind is Kind.FOOTPRINTS:
            raise GeoF1Error(wording.POINTS_NEED_CLASSES(layer=self.name))
        # Like each pixel, the grid has its left and top edges but not the others, which are the next tile's.
        column, row = np.floor(placed.shapes.x + EDGE), np.floor(placed.shapes.y + EDGE)
        points = np.flatnonzero((column >= 0) & (column < grid.width) & (row >= 0) & (row < grid.height))
        positions = grid.window.position(column[points].astype(np.int64), row[points].astype(np.int64))
        order = np.argsort(positions)
        if (ground := ground_of(grid)) is not None:
            order = order[cover(ground, grid.window).at(positions[order]) > 0]
        self.column, self.row = grid.window.pixel(positions[order])
        self.feature = placed.shapes.ring_feature[points[order]]
        self.point_labels = self.labels[self.feature]

    def within(self, window: Window) -> PointPatch:
        first, stop = np.searchsorted(self.row, (window.y, window.bottom))
        columns = self.column[first:stop]
        points = first + np.flatnonzero((columns >= window.x) & (columns < window.right))
        positions = window.position(self.column[points], self.row[points])
        return PointPatch(window, positions, points, self.point_labels[points])

    def patch(self, window: Window) -> PointPatch | None:
        """The part of a window that holds points, if there is one."""
        points = self.within(window).points
        return self.within(Window.around(self.column[points], self.row[points])) if len(points) else None


def polygon_outlines(placed: PlacedFeatures, parameter: Param) -> Outlines:
    """The outlines of a layer that must hold polygons."""
    require_polygons(placed.features, placed.dimension, placed.has_geometry, parameter)
    return Outlines(placed.shapes)


def vector_layer(placed: PlacedFeatures, grid: Grid, *, has_background: bool) -> OutlineLayer | PointLayer:
    if placed.dimension == POINT:
        return PointLayer(placed, grid)
    return OutlineLayer(placed, grid, has_background=has_background)
