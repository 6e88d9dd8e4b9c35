"""Brings features into another CRS, and onto a grid's pixels.

A pixel belongs to a polygon if its centre lies inside it in the polygon's own CRS. Most polygons are drawn on the
grid to find those. Around a pole, across a seam or over much of the globe an outline can tear or turn inside out,
so there it only says which pixels to test.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ...errors import GeoF1Error
from ...parameters import Param
from ..io.vector import Features
from ..scanner import Scanner
from ..space.crs import TURNS, Crs, Reprojection, reprojected, wrapped
from ..space.grid import EDGE, MAX_ERROR, Box, Grid, boxes_meet
from . import wording
from .following import follow
from .ground import beside_edges, ground_of, spans_where
from .shapes import POINT, POLYGON, Shapes, parse_wkb

# In radians of the globe:
_CLOSELY = 1e-9  # how closely edges are followed where there are no pixels
_VAST = 1  # the size from which a polygon is never just drawn


@dataclass(frozen=True)
class PlacedFeatures:
    """Features on a grid. `shapes` are in pixel coordinates and leave out what lies far from it."""

    features: Features
    shapes: Shapes
    dimension: int
    parts: np.ndarray  # how many rings or points each feature has
    extent: Box  # in the features' own CRS
    meets_grid: bool  # whether that extent does

    @property
    def has_geometry(self) -> np.ndarray:
        return self.parts > 0


def place(features: Features, grid: Grid, scanner: Scanner) -> PlacedFeatures:
    """Bring features onto a grid."""
    own, crs = read_shapes(features), features.crs
    scanner.check()
    if not crs.differs_from(grid.crs):
        meets_grid = meets(own.extent, grid.bounds, grid.period)
        shapes = _in_pixels(own, grid)
    elif footprint := grid.bounds_in(crs):
        meets_grid = meets(own.extent, footprint, crs.period)
        near = own.only_parts(meets(own.part_bounds, footprint, crs.period))
        shapes = _from_another_crs(near, crs, grid, scanner)
    else:
        shapes = _from_another_crs(own, crs, grid, scanner)
        meets_grid = boxes_meet(shapes.extent, (0, 0, grid.width, grid.height))
    parts = np.bincount(own.ring_feature, minlength=own.count)
    return PlacedFeatures(features, shapes, own.dimension, parts, own.extent, bool(meets_grid))


def read_shapes(features: Features) -> Shapes:
    """Parse features of one kind. Of a collection, only the members of the highest dimension count."""
    shapes = parse_wkb(features.records.geometries)
    uniform = shapes.only_rings(shapes.ring_dimension == shapes.dimension)
    if (uniform.has_geometry != shapes.has_geometry).any():
        raise GeoF1Error(wording.MIXED_KINDS(layer=features.name))
    if not np.isfinite(uniform.x + uniform.y).all():
        raise GeoF1Error(wording.NOT_NUMBERS(layer=features.name))
    return uniform


def reproject(shapes: Shapes, source: Crs, target: Crs, scanner: Scanner, near: float | None = None) -> Shapes:
    """Shapes in `target`, with NaN where they have no image. Where the ground repeats, they lie around x = `near`."""
    if source.differs_from(target):
        shapes = follow(shapes, source, target, scanner, tolerance=_CLOSELY * target.radian)
    if near is None or not target.period:
        return shapes
    left, _, right, _ = shapes.part_bounds
    middles = (left + right) / 2
    shifts = np.rint((wrapped(middles, near, target.period) - middles) / target.period) * target.period
    return shapes.moved(shapes.x + shifts[shapes.ring_part[shapes.vertex_ring]], shapes.y)


def covered(area: Features, x: np.ndarray, y: np.ndarray, crs: Crs) -> np.ndarray:
    """Which points, given in `crs`, lie inside AREA in its own CRS."""
    shapes = read_shapes(area)
    require_polygons(area, shapes.dimension, shapes.has_geometry, Param.AREA)
    x, y = reprojected(x, y, crs, area.crs)
    # Without a CRS on both sides, or with pixels for degrees, coordinates stand as they are.
    period = area.crs.period if crs.is_on_earth and (np.abs(y) <= area.crs.limits[1]).any() else 0
    return _contains(_past_the_poles(shapes, area.crs), x, y, period)


def require_polygons(features: Features, dimension: int, has_geometry: np.ndarray, parameter: Param) -> None:
    if dimension != POLYGON or not has_geometry.any():
        raise GeoF1Error(wording.NO_POLYGONS(parameter=parameter, layer=features.name))


def _turns(box: Box, other: Box, period: float) -> list[float]:
    """The shifts along x, by whole turns round the globe, that make a box meet another."""
    return [shift for shift in _shifts(period) if boxes_meet(_shifted(box, shift), other)]


def meets(boxes: Box | np.ndarray, other: Box, period: float) -> np.ndarray:
    """Which boxes, shaped (4, count), meet another when moved by any whole turns round the globe."""
    return np.any([boxes_meet(_shifted(boxes, shift), other) for shift in _shifts(period)], axis=0)


def _shifts(period: float) -> list[float]:
    return [turn * period for turn in TURNS] if period else [0]


def _shifted(box: Box | np.ndarray, shift: float) -> Box:
    left, bottom, right, top = box
    return left + shift, bottom, right + shift, top


def _contains(shapes: Shapes, x: np.ndarray, y: np.ndarray, period: float) -> np.ndarray:
    inside = np.zeros(len(x), bool)
    for shift in _shifts(period):
        near = np.flatnonzero(boxes_meet((x + shift, y, x + shift, y), shapes.extent) & ~inside)
        inside[near] = shapes.contains(x[near] + shift, y[near])
    return inside


def _past_the_poles(shapes: Shapes, crs: Crs) -> Shapes:
    """Make a pole belong to whatever reaches it, by moving outlines a little out and points a little in."""
    if not crs.is_geographic:
        return shapes
    nudge = 1 + (-1e-6 if shapes.dimension == POINT else 1e-6)
    return shapes.moved(
        shapes.x, np.where(np.abs(np.abs(shapes.y) / crs.period - 1 / 4) < 1e-12, shapes.y * nudge, shapes.y)
    )


def _in_pixels(shapes: Shapes, grid: Grid) -> Shapes:
    """From the grid's CRS. Where the ground repeats, a point appears once and an outline wherever the grid has it."""
    shapes = _past_the_poles(shapes, grid.crs)
    if shapes.dimension == POINT:
        return shapes.moved(*grid.locate(shapes.x, shapes.y, grid.crs))
    shifts = _turns(shapes.extent, grid.bounds, grid.period)
    if any(shifts):
        copies = (shapes.moved(shapes.x + shift, shapes.y) for shift in shifts)
        shapes = Shapes.joined([copy.only_parts(boxes_meet(copy.part_bounds, grid.bounds)) for copy in copies])
    return shapes.moved(*grid.to_pixel(shapes.x, shapes.y))


def _from_another_crs(own: Shapes, crs: Crs, grid: Grid, scanner: Scanner) -> Shapes:
    if not len(own.x):
        return own
    left, bottom, right, top = own.extent
    leaves_globe = not crs.on_globe(*np.meshgrid(np.linspace(left, right, 9), np.linspace(bottom, top, 9))).all()
    left, bottom, right, top = grid.bounds
    within = (-np.inf, bottom, np.inf, top) if grid.period else grid.bounds
    drawn = follow(
        own, crs, grid.crs, scanner, tolerance=MAX_ERROR * grid.pixel_side, within=within, check_source=leaves_globe
    )
    if own.dimension != POLYGON:
        return _in_pixels(drawn.without_gaps(), grid)
    is_vast, image_size = own.part_sizes > _VAST * crs.radian, drawn.part_sizes
    is_awkward = is_vast | (image_size > _VAST * grid.crs.radian) | drawn.part_gaps
    pieces = [_in_pixels(drawn.only_parts(~is_awkward), grid)]
    own, drawn = own.only_parts(is_awkward), drawn.only_parts(is_awkward)
    limb = crs.limb() if leaves_globe and is_awkward.any() else (np.zeros(0), np.zeros(0))
    # A small part that has no image at all lies out of sight.
    for part in np.flatnonzero(is_vast | (is_awkward & ~np.isnan(image_size))):
        scanner.check()
        polygon, outline = (shapes.only_rings(shapes.ring_part == part) for shapes in (own, drawn))
        if (near := boxes_meet((*limb, *limb), polygon.extent)).any():  # the polygon ends there without an edge
            x, y = np.where(near | np.roll(near, 1) | np.roll(near, -1), Reprojection(crs, grid.crs)(*limb), np.nan)
            outline = Shapes.joined([outline, Shapes.of_rings(x, y, len(x), POLYGON)])
        pieces.append(_tested(polygon, crs, _in_pixels(outline, grid), grid))
    return Shapes.joined(pieces)


def _tested(polygon: Shapes, crs: Crs, outline: Shapes, grid: Grid) -> Shapes:
    """The pixels of one polygon, as a rectangle for each span. `outline` is as much of it as could be drawn."""
    to_own, polygon = Reprojection(grid.crs, crs), _past_the_poles(polygon, crs)

    def is_inside(columns: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return _contains(polygon, *to_own(*grid.to_world(columns + (0.5 - EDGE), rows + (0.5 + EDGE))), crs.period)

    if (ground := ground_of(grid)) is None:
        end_columns, end_rows = np.tile([0, grid.width - 1], grid.height), np.arange(grid.height).repeat(2)
    else:
        end_columns, end_rows = np.stack([ground.left, ground.right - 1], axis=1).ravel(), ground.row.repeat(2)
    columns, rows = beside_edges(outline, grid)
    # Rows that the outline does not cross are mostly all outside, which a few of them show.
    step = grid.height // 32 + 1
    few = ((end_rows - end_rows[:1]) % step == 0) | (end_rows == end_rows[-1:])
    found = end_rows[few][is_inside(end_columns[few], end_rows[few])]
    reached = np.concatenate([rows, found - step, found + step])
    if not len(reached):
        return polygon.only_rings(np.zeros(len(polygon.ring_part), bool))
    ends = (end_rows >= reached.min()) & (end_rows <= reached.max())
    given = np.unique(grid.window.position(np.append(columns, end_columns[ends]), np.append(rows, end_rows[ends])))
    # A pixel midway between each two is also tested, since a limb is drawn only roughly.
    spans = spans_where(is_inside, *grid.window.pixel(np.append(given, (given[1:] + given[:-1]) // 2)), grid)
    x = np.stack([spans.left, spans.right, spans.right, spans.left], axis=1).ravel()
    y = (spans.row[:, None] + [0, 0, 1, 1]).ravel()
    rectangles = Shapes.of_rings(x.astype(float), y.astype(float), 4, POLYGON)
    return replace(rectangles, count=polygon.count, ring_feature=rectangles.ring_feature + polygon.ring_feature[0])
