"""Many geometries as flat arrays, parsed from WKB in bulk."""

from __future__ import annotations

import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, product

import numpy as np
from osgeo import ogr

from ...metrics.tally import expand_ranges
from ..gdal_calls import required
from . import wording

POINT, LINE, POLYGON = 0, 1, 2
_HEADER = struct.Struct("<BII")
_MOST_PAIRS = 2**20  # of an edge and a point, at one time


@dataclass(frozen=True)
class Shapes:
    """Vertices in rings, rings in parts, parts in features, all in order.

    A point is a ring of one vertex and a line an open ring; a polygon's first ring is its shell.
    """

    count: int  # of features, including those without geometry
    x: np.ndarray
    y: np.ndarray
    offsets: np.ndarray  # ring i holds the vertices offsets[i] to offsets[i + 1]
    ring_part: np.ndarray
    ring_feature: np.ndarray
    ring_dimension: np.ndarray

    @classmethod
    def of_rings(cls, x: np.ndarray, y: np.ndarray, size: int, dimension: int) -> Shapes:
        """One feature of one part, whose rings have `size` vertices each."""
        zeros = np.zeros(len(x) // size, np.int64)
        return cls(1, x, y, np.arange(0, len(x) + 1, size), zeros, zeros, zeros + dimension)

    @classmethod
    def joined(cls, pieces: Sequence[Shapes]) -> Shapes:
        """Parts of the same features from several sources."""
        if len(pieces) == 1:
            return pieces[0]
        columns = [(p.x, p.y, np.diff(p.offsets), p.opens_part, p.ring_feature, p.ring_dimension) for p in pieces]
        x, y, sizes, opens_part, feature, dimension = map(np.concatenate, zip(*columns))
        order, stops = np.argsort(feature, kind="stable"), np.cumsum(sizes)
        _, vertices = expand_ranges((stops - sizes)[order], stops[order])
        rings = np.cumsum(opens_part[order]), feature[order], dimension[order]
        return cls(pieces[0].count, x[vertices], y[vertices], np.append(0, np.cumsum(sizes[order])), *rings)

    @property
    def dimension(self) -> int:
        return int(self.ring_dimension.max()) if len(self.ring_dimension) else POLYGON

    @cached_property
    def vertex_ring(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.ring_part), dtype=np.int32), np.diff(self.offsets))

    @cached_property
    def has_geometry(self) -> np.ndarray:
        return np.bincount(self.ring_feature, minlength=self.count) > 0

    @property
    def opens_part(self) -> np.ndarray:
        """Which rings are the first of a part."""
        return np.diff(self.ring_part, prepend=-1) != 0

    @property
    def part_starts(self) -> np.ndarray:
        """For each vertex, the first one of its part."""
        return np.maximum.accumulate(np.where(self.opens_part, self.offsets[:-1], 0)).take(self.vertex_ring)

    @cached_property
    def ring_bounds(self) -> np.ndarray:
        """Shaped (4, rings): x min, y min, x max, y max."""
        extremes = product((np.fmin, np.fmax), (self.x, self.y))
        return np.array([extreme.reduceat(axis, self.offsets[:-1]) for extreme, axis in extremes], float)

    @cached_property
    def bounds(self) -> np.ndarray:
        """The same by feature; NaN where there is no geometry."""
        return self._bounds_by(self.ring_feature, self.count)

    @cached_property
    def part_bounds(self) -> np.ndarray:
        """The same by the numbers in `ring_part`."""
        return self._bounds_by(self.ring_part, self.ring_part.max(initial=0) + 1)

    @property
    def part_sizes(self) -> np.ndarray:
        """The longer side of each part's bounds."""
        left, bottom, right, top = self.part_bounds
        return np.maximum(right - left, top - bottom)

    @property
    def part_gaps(self) -> np.ndarray:
        """Which parts have a vertex of NaN."""
        rings = np.searchsorted(self.offsets, np.flatnonzero(np.isnan(self.x)), "right") - 1
        return np.bincount(self.ring_part[rings], minlength=self.part_bounds.shape[1]) > 0

    @cached_property
    def extent(self) -> tuple[float, float, float, float]:
        left, bottom = (np.fmin.reduce(axis, initial=np.nan) for axis in (self.x, self.y))
        right, top = (np.fmax.reduce(axis, initial=np.nan) for axis in (self.x, self.y))
        return left, bottom, right, top

    def successors(self) -> np.ndarray:
        """The vertex after each one. A polygon's ring is closed; a line's last vertex follows itself."""
        following = np.arange(1, len(self.x) + 1)
        last = self.offsets[1:] - 1
        following[last] = np.where(self.ring_dimension == POLYGON, self.offsets[:-1], last)
        return following

    def moved(self, x: np.ndarray, y: np.ndarray) -> Shapes:
        return replace(self, x=x, y=y)

    def only_rings(self, keep: np.ndarray) -> Shapes:
        """The chosen rings; features keep their indices."""
        if keep.all():
            return self
        sizes, vertices = np.diff(self.offsets)[keep], keep[self.vertex_ring]
        rings = self.ring_part[keep], self.ring_feature[keep], self.ring_dimension[keep]
        return Shapes(self.count, self.x[vertices], self.y[vertices], np.append(0, np.cumsum(sizes)), *rings)

    def only_parts(self, keep: np.ndarray) -> Shapes:
        """The parts whose number is chosen."""
        return self.only_rings(keep[self.ring_part])

    def without_gaps(self) -> Shapes:
        """Points or lines without their vertices of NaN, at which a line is cut in two."""
        known = ~np.isnan(self.x)
        if known.all():
            return self
        rings = self.vertex_ring[known]
        starts = np.flatnonzero((np.diff(rings, prepend=-1) != 0) | ~np.roll(known, 1)[known])
        kept = np.arange(len(starts)), self.ring_feature[rings[starts]], self.ring_dimension[rings[starts]]
        return Shapes(self.count, self.x[known], self.y[known], np.append(starts, len(rings)), *kept)

    def contains(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Which points lie in a polygon: those with an odd number of its edges to their left."""
        order, inside = np.argsort(y), np.zeros(len(x), bool)
        x, y, after = x[order], y[order], self.successors()
        level = np.searchsorted(y, self.y)
        first, stop = np.minimum(level, level[after]), np.maximum(level, level[after])
        edges = np.flatnonzero(first < stop)
        first, stop, part = first[edges], stop[edges], self.ring_part[self.vertex_ring[edges]]
        x0, y0, x1, y1 = self.x[edges], self.y[edges], self.x[after[edges]], self.y[after[edges]]
        slope, (_, _, rights, _) = (x1 - x0) / (y1 - y0), self.part_bounds
        band = max(len(x) * _MOST_PAIRS // max(int((stop - first).sum()), 1), 1)
        for low in range(0, len(x), band):
            edge, point = expand_ranges(np.maximum(first, low), np.minimum(stop, low + band))
            here, owner = x[point], part[edge]
            crossed = (here <= rights[owner]) & (x0[edge] + (y[point] - y0[edge]) * slope[edge] <= here)
            pairs, crossings = np.unique(owner[crossed] * len(x) + point[crossed], return_counts=True)
            inside[order[pairs[crossings % 2 == 1] % len(x)]] = True
        return inside

    def _bounds_by(self, ring_group: np.ndarray, count: int) -> np.ndarray:
        bounds = np.full((4, count), np.nan)
        first = np.flatnonzero(np.diff(ring_group, prepend=-1))
        for side, rings, extreme in zip(bounds, self.ring_bounds, (np.fmin, np.fmin, np.fmax, np.fmax)):
            side[ring_group[first]] = extreme.reduceat(rings, first) if len(first) < len(rings) else rings
        return bounds


def parse_wkb(geometries: Sequence[bytes | None]) -> Shapes:
    """Parse geometries of any type. Curves become straight segments, and Z and M are dropped."""
    blobs = [blob or b"" for blob in geometries]
    sizes = np.fromiter(map(len, blobs), np.int64, len(blobs))
    starts = np.cumsum(sizes) - sizes
    data = bytearray().join([*blobs, bytes(24)])
    simple, table = _simple_rings(data, starts, sizes)
    rings: list[tuple[int, ...]] = []
    for feature in np.flatnonzero(~simple & (sizes > 0)).tolist():
        done = len(rings)
        if _walk(data, int(starts[feature]), feature, rings) is None:
            del rings[done:]
            start = len(data)
            data += _straightened(blobs[feature]) + bytes(8)
            _walk(data, start, feature, rings)
    if rings:
        table = np.concatenate([table, np.array(rings, np.int64).T], axis=1)
        table = table[:, np.argsort(table[0], kind="stable")]
    feature, opens_part, dimension, position, length, stride = table[:, table[4] > 0]
    ring, index = expand_ranges(np.zeros_like(length), length)
    places = position.take(ring) + index * stride.take(ring)
    doubles = _unaligned(data, "<f8")
    offsets = np.append(0, np.cumsum(length))
    shapes = Shapes(
        len(blobs), doubles[places], doubles[places + 8], offsets, np.cumsum(opens_part), feature, dimension
    )
    # An empty point is written as NaN.
    return shapes.only_rings(np.isfinite(shapes.x[offsets[:-1]] + shapes.y[offsets[:-1]]))


def _unaligned(data: bytearray, dtype: str) -> np.ndarray:
    """A view whose item i is the number that starts at byte i."""
    return np.ndarray(len(data) - 7, dtype, data, strides=(1,))


def _simple_rings(data: bytearray, starts: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Find the flat geometries of one ring, which are most, without a Python loop.

    Returns which they are, and a column for each as `_walk` writes them.
    """
    words = _unaligned(data, "<u4")
    kind = words[starts + 1].astype(np.int64)
    wrapped = (kind >= ogr.wkbMultiPoint) & (kind <= ogr.wkbMultiPolygon) & (words[starts + 5] == 1) & (sizes > 18)
    begin = starts + 9 * wrapped
    dimension = words[begin + 1].astype(np.int64) - 1
    known = (sizes > 0) & (dimension >= POINT) & (dimension <= POLYGON)
    position = begin + 5 + 4 * np.where(known, dimension, 0)
    length = np.where(dimension == POINT, 1, words[position - 4].astype(np.int64))
    simple = known & (position + 16 * length == starts + sizes)
    ones = np.ones(len(starts), np.int64)
    return simple, np.stack([np.arange(len(starts)), ones, dimension, position, length, 16 * ones])[:, simple]


def _walk(data: bytearray, at: int, feature: int, rings: list[tuple[int, ...]]) -> int | None:
    """Append (feature, opens a part, dimension, position, vertices, stride) for each ring of a geometry.

    Returns where the geometry ends, or None if it is curved or written in another way than ISO's.
    """
    order, code, count = _HEADER.unpack_from(data, at)
    extras, kind = divmod(code, 1000)
    if order != 1 or extras > 3 or not ogr.wkbPoint <= kind <= ogr.wkbGeometryCollection:
        return None
    stride = 16 + 8 * ((extras + 1) // 2)
    if kind == ogr.wkbPoint:
        rings.append((feature, 1, POINT, at + 5, 1, stride))
        return at + 5 + stride
    if kind == ogr.wkbLineString:
        rings.append((feature, 1, LINE, at + 9, count, stride))
        return at + 9 + count * stride
    at += 9
    for index in range(count):
        if kind == ogr.wkbPolygon:
            length = int.from_bytes(data[at : at + 4], "little")
            rings.append((feature, index == 0, POLYGON, at + 4, length, stride))
            at += 4 + length * stride
        elif (end := _walk(data, at, feature, rings)) is None:
            return None
        else:
            at = end
    return at


def to_ogr(blob: bytes) -> ogr.Geometry:
    """A geometry with straight segments in two dimensions."""
    geometry = required(wording.UNREADABLE(), ogr.CreateGeometryFromWkb, blob)
    geometry = geometry.GetLinearGeometry() if geometry.HasCurveGeometry() else geometry
    geometry.FlattenTo2D()
    if geometry.GetGeometryType() in (ogr.wkbTIN, ogr.wkbPolyhedralSurface, ogr.wkbTriangle):
        return ogr.ForceToMultiPolygon(geometry)
    return geometry


def to_wkb(geometry: ogr.Geometry) -> bytes:
    return bytes(geometry.ExportToIsoWkb(ogr.wkbNDR))


def _straightened(blob: bytes) -> bytes:
    return to_wkb(to_ogr(blob))


def multipolygon_wkb(shapes: Shapes, features: Sequence[int]) -> Iterator[bytes]:
    """The WKB of some features of polygons."""
    vertices, offsets = np.stack([shapes.x, shapes.y], axis=1).astype("<f8"), shapes.offsets.tolist()
    firsts = np.searchsorted(shapes.ring_feature, np.arange(shapes.count + 1)).tolist()
    parts = shapes.ring_part.tolist()
    for feature in features:
        polygons = []
        for _, group in groupby(range(firsts[feature], firsts[feature + 1]), parts.__getitem__):
            rings = [vertices[offsets[ring] : offsets[ring + 1]] for ring in group]
            body = b"".join(len(ring).to_bytes(4, "little") + ring.tobytes() for ring in rings)
            polygons.append(_HEADER.pack(1, ogr.wkbPolygon, len(rings)) + body)
        yield _HEADER.pack(1, ogr.wkbMultiPolygon, len(polygons)) + b"".join(polygons)


def point_wkb(x: float, y: float) -> bytes:
    return struct.pack("<BIdd", 1, ogr.wkbPoint, x, y)


def polygon_wkb(x: np.ndarray, y: np.ndarray) -> bytes:
    """The WKB of a polygon from its closed ring."""
    return (
        _HEADER.pack(1, ogr.wkbPolygon, 1) + len(x).to_bytes(4, "little") + np.stack([x, y], 1).astype("<f8").tobytes()
    )
