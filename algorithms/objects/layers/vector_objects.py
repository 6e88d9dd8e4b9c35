"""A vector layer's objects: points or valid polygons, without a mask's background, and with dissolved parts apart."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ...core.errors import GeoF1Error
from ...core.findings import Finding, note, warning
from ...core.geodata.geometry.placing import read_shapes, reproject
from ...core.geodata.geometry.shapes import LINE, POINT, Shapes, parse_wkb
from ...core.geodata.io.codebook import Codebook
from ...core.geodata.io.vector import Features
from ...core.geodata.scan.components import lowest_linked
from ...core.geodata.scanner import Scanner
from ...core.geodata.space.crs import Crs
from ...core.geodata.space.grid import Box, Grid
from ...core.geodata.space.pixel_areas import PixelAreas
from ...core.metrics.classes.values import Kind, LayerValues, Role
from ...core.metrics.ledger import Status
from ...core.parameters import Param
from .. import wording
from ..overlaps import geos
from ..overlaps.polygons import Polygons, measure_rings

_NEARLY_ALL = 0.9


@dataclass(frozen=True)
class VectorObjects:
    """Objects in the CRS in which they are compared. Those that have no place in it have no centroid."""

    name: str
    crs: Crs
    shapes: Shapes
    polygons: Polygons | None  # None for points
    ids: np.ndarray
    classes: np.ndarray  # indices, or the Status that says why one is no object
    area: np.ndarray  # on the ground
    centroid: np.ndarray  # x and y, shaped (2, objects)
    scores: np.ndarray | None
    findings: tuple[Finding, ...]

    @property
    def is_points(self) -> bool:
        return self.polygons is None

    def only(self, chosen: np.ndarray) -> VectorObjects:
        """With the polygons that a mask chooses alone; all keep their indices."""
        shapes = self.shapes.only_rings(chosen[self.shapes.ring_feature])
        return replace(self, shapes=shapes, polygons=Polygons(shapes))

    def outlines(self, chosen: np.ndarray, scanner: Scanner) -> Shapes:
        """As those of a raster's objects."""
        return self.shapes.only_rings(np.isin(self.shapes.ring_feature, chosen))


@dataclass(frozen=True)
class VectorValues:
    """A layer's shapes in its own CRS, before the class rules say which of them are objects."""

    features: Features
    shapes: Shapes
    rows: np.ndarray  # the feature of each shape
    values: LayerValues
    indices: np.ndarray  # in `values`, of each shape
    scores: np.ndarray | None
    findings: tuple[Finding, ...]

    @property
    def crs(self) -> Crs:
        return self.features.crs

    @property
    def extent(self) -> Box:
        return self.shapes.extent

    def objects(self, meanings: np.ndarray, crs: Crs, near: float, scanner: Scanner) -> VectorObjects:
        """`meanings` gives the class index or Status of each of `values`; `near` is an x to wrap longitudes around."""
        name, shapes = self.features.name, reproject(self.shapes, self.crs, crs, scanner, near)
        shapes = _closed_over_poles(shapes) if crs.is_geographic and shapes.dimension != POINT else shapes
        is_lost = np.zeros(shapes.count, bool)
        is_lost[shapes.ring_feature[shapes.vertex_ring[np.isnan(shapes.x + shapes.y)]]] = True
        shapes, findings = shapes.only_rings(~is_lost[shapes.ring_feature]), self.findings
        if self.shapes.dimension == POINT:
            polygons, centroid, area = None, shapes.bounds[:2], np.full(shapes.count, np.nan)
        else:
            polygons = Polygons(shapes)
            if repairs := geos.repairs(shapes, polygons.suspects(scanner), scanner):
                polygons = Polygons(shapes := _replaced(shapes, repairs))
                findings += (note(wording.REPAIRED(layer=name, count=len(repairs))),)
            centroid, area = polygons.centroid, _ground_areas(polygons, crs)
        classes = np.where(is_lost | np.isfinite(centroid[0]), meanings[self.indices], Status.NO_GEOMETRY)
        ids = np.array(self.features.records.ids, np.int64)[self.rows]
        return VectorObjects(name, crs, shapes, polygons, ids, classes, area, centroid, self.scores, findings)


def read_vector(features: Features, role: Role, score_field: str | None) -> VectorValues:
    name, shapes, codebook = features.name, read_shapes(features), Codebook()
    if shapes.dimension == LINE:
        raise GeoF1Error(wording.LINES(layer=name))
    indices, rows = features.encode_classes(codebook), np.arange(len(features))
    kind = Kind.FOOTPRINTS if features.class_field is None else Kind.LABELLED
    findings = []
    opens_part = shapes.opens_part
    if several := int((np.bincount(shapes.ring_feature[opens_part]) > 1).sum()):
        parts = replace(shapes, count=int(opens_part.sum()), ring_feature=np.cumsum(opens_part) - 1)
        owners = shapes.ring_feature[opens_part]
        if shapes.dimension == POINT or _is_dissolved(shapes, parts, owners, indices, features.crs):
            findings.append(note(wording.DISSOLVED(layer=name, count=parts.count)))
            empty = rows[~shapes.has_geometry]
            shapes, rows = replace(parts, count=parts.count + len(empty)), np.append(owners, empty)
        else:
            findings.append(note(wording.SEVERAL_PARTS(layer=name, count=several)))
    indices = indices[rows]
    if shapes.dimension != POINT and not score_field and _is_polygonized(shapes):
        if kind is Kind.LABELLED:  # its values mean what they did in the raster
            kind = Kind.RASTER if 0 in codebook.values else kind
        elif (background := _background(shapes)).any():
            indices = np.where(background, codebook.index(0), indices)
            field = Param.CLASS_FIELD if role == "reference" else Param.INPUT_CLASS_FIELD
            findings.append(warning(wording.BACKGROUND_POLYGONS(layer=name, count=background.sum(), field=field)))
    values = LayerValues(name, role, kind, codebook.values, legend=features.legend)
    scores = _scores(features, score_field)[rows] if score_field else None
    return VectorValues(features, shapes, rows, values, indices, scores, tuple(findings))


def _is_dissolved(shapes: Shapes, parts: Shapes, owners: np.ndarray, indices: np.ndarray, crs: Crs) -> bool:
    """Whether each class is one feature, or most parts are of features in which no part holds half the area."""
    left, _, right, _ = shapes.bounds
    cut_at_date_line = (right - left >= crs.period * (1 - 1e-9)).sum() if crs.period else 0
    if np.bincount(indices[shapes.has_geometry]).max() == 1:
        return parts.count - cut_at_date_line > shapes.has_geometry.sum()
    area = measure_rings(parts).area
    has_main_part = np.bincount(owners, area >= np.bincount(owners, area)[owners] * (0.5 - 1e-6)) > 0
    return has_main_part[owners].mean() < 0.5


def _is_polygonized(shapes: Shapes) -> bool:
    """Whether one polygon spans the layer, and the others fill its holes or the rest of its box."""
    if shapes.has_geometry.sum() < 2:
        return False
    sizes, whole = shapes.bounds[2:] - shapes.bounds[:2], np.subtract(shapes.extent[2:], shapes.extent[:2])
    widest = np.nanargmax(sizes.prod(axis=0))
    if not (sizes[:, widest] >= _NEARLY_ALL * whole).all():
        return False
    vertices, is_own = shapes.x + 1j * shapes.y, (shapes.ring_feature == widest)[shapes.vertex_ring]
    of_holes = vertices[is_own & ~shapes.opens_part[shapes.vertex_ring]]
    if len(of_holes):
        return np.isin(of_holes, vertices[~is_own]).mean() >= _NEARLY_ALL
    return bool(np.isclose(measure_rings(shapes).area.sum(), whole.prod(), rtol=1e-9, atol=0)) and (
        (sizes[:, widest] == whole).all()
    )


def _background(shapes: Shapes) -> np.ndarray:
    """Neighbours in a mask differ, so its polygons fall into two sets. The larger in area is the background."""
    area, after = measure_rings(shapes).area, shapes.successors()
    feature, vertices = shapes.ring_feature[shapes.vertex_ring], shapes.x + 1j * shapes.y
    middles = vertices + vertices[after]
    edges = np.flatnonzero(vertices != vertices[after])
    edges = edges[np.argsort(middles[edges], kind="stable")]
    shared = np.flatnonzero(middles[edges[1:]] == middles[edges[:-1]])
    first, second = feature[edges[shared]], feature[edges[shared + 1]]
    first, second = 2 * first[first != second], 2 * second[first != second]
    # Each polygon is two nodes, for being in the one set or in the other.
    root = lowest_linked(2 * shapes.count, np.append(first, first + 1), np.append(second + 1, second))
    like, unlike = root[2 * area.argmax()] == root.reshape(-1, 2).T
    if (like & unlike).any():  # no mask, but a map of several classes
        return area > area.sum() / 2
    return like if area[like].sum() >= area[unlike].sum() else unlike


def _closed_over_poles(shapes: Shapes) -> Shapes:
    """Transformed to degrees, a ring around a pole has one gap, where it leaps by a whole turn."""
    gaps = np.flatnonzero(np.isnan(shapes.x))
    ring = shapes.vertex_ring[gaps]
    gaps = gaps[(np.bincount(ring)[ring] == 1) & (gaps > shapes.offsets[ring]) & (gaps + 1 < shapes.offsets[ring + 1])]
    if not len(gaps):
        return shapes
    x, y, poles = shapes.x.copy(), shapes.y.copy(), np.copysign(90, shapes.y[gaps - 1])
    x[gaps], y[gaps] = x[gaps + 1], poles
    offsets = shapes.offsets + np.searchsorted(gaps, shapes.offsets)
    return replace(shapes, x=np.insert(x, gaps, x[gaps - 1]), y=np.insert(y, gaps, poles), offsets=offsets)


def _replaced(shapes: Shapes, geometries: dict[int, bytes | None]) -> Shapes:
    """With other geometries for some features."""
    features, new = np.array(list(geometries)), parse_wkb(list(geometries.values()))
    old = shapes.only_rings(~np.isin(shapes.ring_feature, features))
    return Shapes.joined([old, replace(new, ring_feature=features[new.ring_feature])])


def _ground_areas(polygons: Polygons, crs: Crs) -> np.ndarray:
    if not (crs.is_on_earth and (polygons.area > 0).any()):
        return polygons.area
    x0, y0, x1, y1 = polygons.shapes.extent
    grid = Grid(257, 257, (x0, (x1 - x0) / 257, 0, y0, 0, (y1 - y0) / 257), crs)
    return polygons.area * PixelAreas(grid).at(*np.nan_to_num(grid.to_pixel(*polygons.centroid))) / grid.pixel_area


def _scores(features: Features, field: str) -> np.ndarray:
    """Detections without a score rank last."""
    try:
        scores = features.numbers(field)
    except (ValueError, TypeError) as error:
        raise GeoF1Error(wording.SCORES_ARE_NO_NUMBERS(field=field, reason=str(error))) from error
    return np.where(np.isnan(scores), -np.inf, scores)
