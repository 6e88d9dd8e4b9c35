"""Areas, intersections and validity of many polygons at once, from their edges.

For compact polygons this is several times as fast as calling GEOS on each. Its work grows with the pairs of edges
that overlap in x, so it counts those first, and leaves the polygons with many of them to GEOS.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...core.geodata.geometry.shapes import Shapes
from ...core.geodata.scanner import Scanner
from ...core.metrics.sort_keys import to_keys
from ...core.metrics.tally import expand_ranges
from . import geos
from .boxes import batches

_LEVELS = 38  # bits that an x is rounded to for searching; areas use the exact x
_BATCH = 2**15  # edges a piece of work, so that its arrays stay in cache
_PAIRS_PER_EDGE, _SPARE_PAIRS = 8, 512  # of edges: about the work in which GEOS does the same
_MANY_EDGES, _MANY_PARTNERS = 256, 8  # a polygon with both is cut down for its partners, not gone through for each


class Edges(NamedTuple):
    """Segments in any order. Those of one feature form closed rings if each with a `sign` of -1 is reversed."""

    x0: np.ndarray
    y0: np.ndarray
    x1: np.ndarray
    y1: np.ndarray
    feature: np.ndarray
    sign: np.ndarray

    def only(self, chosen: np.ndarray) -> Edges:
        return Edges(*(column[chosen] for column in self))

    def moved(self, move: Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]) -> Edges:
        return Edges(*move(self.x0, self.y0), *move(self.x1, self.y1), self.feature, self.sign)

    @property
    def boxes(self) -> np.ndarray:
        ends = [self.x0, self.y0], [self.x1, self.y1]
        return np.concatenate([np.minimum(*ends), np.maximum(*ends)])


class Measures(NamedTuple):
    area: np.ndarray  # of each feature
    centroid: np.ndarray  # x and y, shaped (2, features); NaN without area
    way: np.ndarray  # of each ring: 1 if the inside lies on its left, -1 if on its right


def measure_rings(shapes: Shapes) -> Measures:
    firsts, ring, after = shapes.offsets[:-1], shapes.vertex_ring, shapes.successors()
    # Coordinates relative to each ring's first vertex keep the products small.
    x0, y0 = (axis - axis[firsts].take(ring) for axis in (shapes.x, shapes.y))
    x1, y1 = x0.take(after), y0.take(after)
    cross = x0 * y1 - x1 * y0
    turning = np.add.reduceat(cross, firsts) / 2
    way = np.sign(turning) * np.where(shapes.opens_part, 1, -1)
    area = np.bincount(shapes.ring_feature, turning * way, shapes.count).astype(float)
    moments = (
        (np.add.reduceat(sums * cross, firsts) / 6 + turning * axis[firsts]) * way
        for sums, axis in ((x0 + x1, shapes.x), (y0 + y1, shapes.y))
    )
    centroid = np.stack([np.bincount(shapes.ring_feature, moment, shapes.count) for moment in moments])
    return Measures(area, centroid / np.where(area > 0, area, np.nan), way)


class Polygons:
    """Each feature's edges, running left to right and sorted by their left ends.

    `sign` is +1 where the inside lies below an edge and -1 where it lies above, so a polygon is the signed sum
    of the ground under its edges.
    """

    def __init__(self, shapes: Shapes) -> None:
        self.shapes = shapes
        self.area, self.centroid, way = measure_rings(shapes)
        after = shapes.successors()
        start = np.flatnonzero((shapes.x != shapes.x[after]) | (shapes.y != shapes.y[after]))
        end, ring = after[start], shapes.vertex_ring[start]
        backward = shapes.x[end] < shapes.x[start]
        left, right, feature = np.where(backward, end, start), np.where(backward, start, end), shapes.ring_feature[ring]
        # A feature's number and an x in one integer let a single search find the feature's edges near that x.
        keys = (feature << _LEVELS) + _level(shapes.x[left])
        order = np.argsort(keys, kind="stable")
        left, right = left[order], right[order]
        self._keys, self._number = keys[order], order
        self._sign = np.where(backward, 1, -1)[order] * way[ring[order]]
        self._x0, self._y0, self._x1, self._y1 = shapes.x[left], shapes.y[left], shapes.x[right], shapes.y[right]
        self._offsets = np.append(0, np.cumsum(np.bincount(feature, minlength=shapes.count)))

    @property
    def edges(self) -> Edges:
        return Edges(self._x0, self._y0, self._x1, self._y1, self._keys >> _LEVELS, self._sign)

    @cached_property
    def _slope(self) -> np.ndarray:
        width = self._x1 - self._x0
        return np.divide(self._y1 - self._y0, width, out=np.zeros(len(width)), where=width > 0)

    def intersections(self, ours: np.ndarray, other: Polygons, theirs: np.ndarray, scanner: Scanner) -> np.ndarray:
        """The area that each pair of valid polygons shares.

        That is the sum, over pairs of edges, of both signs times the area under both. With min(a, b) written as
        (a + b - |a - b|) / 2 the first terms cancel, which leaves the area between the edges. No case is special.
        """

        def work(batch: np.ndarray) -> np.ndarray:
            a, b = ours[batch], theirs[batch]
            ahead = self._area_between(a, other, b, strictly=False)
            return -(ahead + other._area_between(b, self, a, strictly=True)) / 2

        is_simple = self._suits(ours) & other._suits(theirs)
        simple, areas = np.flatnonzero(is_simple), np.full(len(ours), np.nan)
        sizes = np.diff(self._offsets)[ours] + np.diff(other._offsets)[theirs]
        found = scanner.map([simple[batch] for batch in batches(sizes[simple], _BATCH)], work, minor=False)
        areas[simple] = np.concatenate([np.zeros(0), *found])
        left = np.flatnonzero(np.isnan(areas))
        areas[left] = geos.shared_areas(self.shapes, ours[left], other.shapes, theirs[left], scanner)
        return areas

    def suspects(self, scanner: Scanner) -> np.ndarray:
        """The features that may be invalid: those with several rings, no area, or edges that meet or are many."""
        sizes = np.diff(self._offsets)
        doubtful = (np.bincount(self.shapes.ring_feature, minlength=len(sizes)) > 1) | (self.area <= 0)
        doubtful |= sizes > _BATCH
        unsettled = np.flatnonzero(~doubtful)

        def work(batch: slice) -> np.ndarray:
            features = unsettled[batch]
            owner, edges = expand_ranges(self._offsets[features], self._offsets[features + 1])
            feature = features.take(owner)
            stops = np.searchsorted(self._keys, (feature << _LEVELS) + _level(self._x1.take(edges)), "right")
            is_costly = _too_costly(owner, stops - edges, sizes[features])
            local, second = expand_ranges(edges + 1, np.where(is_costly.take(owner), 0, stops))
            first, feature = edges.take(local), feature.take(local)
            apart = np.abs(self._number.take(first) - self._number.take(second))
            unjoined = (apart > 1) & (apart < sizes.take(feature) - 1)
            return np.append(features[is_costly], feature[unjoined][self._meet(first[unjoined], second[unjoined])])

        for features in scanner.map(batches(sizes[unsettled], _BATCH), work):
            doubtful[features] = True
        return np.flatnonzero(doubtful & self.shapes.has_geometry)

    def contain(self, features: np.ndarray, x: np.ndarray, y: np.ndarray, scanner: Scanner) -> np.ndarray:
        """Whether each point lies in the feature beside it. On an outline, it may or may not."""
        edges, (width, height) = self.edges, self.shapes.bounds[2:] - self.shapes.bounds[:2]
        across, down = np.abs(edges.x1 - edges.x0), np.abs(edges.y1 - edges.y0)
        # Rays from the points run the way in which they cross fewer edges.
        if np.nansum(across / width[edges.feature]) > np.nansum(down / height[edges.feature]):
            edges, x, y = edges.moved(lambda x, y: (y, x)), y, x
        keys = (features << _LEVELS) + _level(x)
        order = np.argsort(keys)
        keys, (low, _, high, _) = keys[order], edges.boxes
        starts = np.searchsorted(keys, (edges.feature << _LEVELS) + _level(low))
        stops = np.searchsorted(keys, (edges.feature << _LEVELS) + _level(high), "right")

        def work(batch: slice) -> np.ndarray:
            edge, place = expand_ranges(starts[batch], stops[batch])
            x0, y0, x1, y1, *_ = edges.only(edge + batch.start)
            point = order.take(place)
            at = x.take(point)
            return point[((x0 <= at) != (x1 <= at)) & (y.take(point) < y0 + (at - x0) * (y1 - y0) / (x1 - x0))]

        crossings = np.zeros(len(x), np.int64)

        def count(points: np.ndarray) -> None:
            crossings[:] += np.bincount(points, minlength=len(x))

        scanner.scan(batches(stops - starts, max(8 * _BATCH, len(x) // 4)), work, count, minor=True)
        return crossings % 2 == 1

    def _suits(self, features: np.ndarray) -> np.ndarray:
        """For each pair's feature of this layer, whether it is worth trying without GEOS."""
        sizes, partners = np.diff(self._offsets)[features], np.bincount(features)[features]
        return (sizes <= _BATCH) & ((sizes < _MANY_EDGES) | (partners < _MANY_PARTNERS))

    def _area_between(self, ours: np.ndarray, other: Polygons, theirs: np.ndarray, *, strictly: bool) -> np.ndarray:
        """For each pair, the signed area between our edges and those of theirs that start within their span.

        Called both ways round, once `strictly`, this meets each pair of edges that overlap in x exactly once.
        It is NaN where those are too many.
        """
        pair, edge = expand_ranges(self._offsets[ours], self._offsets[ours + 1])
        partner = theirs.take(pair) << _LEVELS
        start = partner + (self._keys.take(edge) & (2**_LEVELS - 1))
        lows = np.searchsorted(other._keys, start + strictly)
        highs = np.searchsorted(other._keys, partner + _level(self._x1.take(edge)), "right")
        sizes = self._offsets[ours + 1] - self._offsets[ours] + other._offsets[theirs + 1] - other._offsets[theirs]
        is_costly = _too_costly(pair, highs - lows, sizes)
        link, second = expand_ranges(lows, np.where(is_costly.take(pair), 0, highs))
        first = edge.take(link)
        x0, x1 = self._x0.take(first), other._x0.take(second)
        left = np.maximum(x0, x1)
        width = np.maximum(np.minimum(self._x1.take(first), other._x1.take(second)) - left, 0)
        slope0, slope1 = self._slope.take(first), other._slope.take(second)
        gap = self._y0.take(first) - other._y0.take(second) + slope0 * (left - x0) - slope1 * (left - x1)
        last = gap + (slope0 - slope1) * width
        spread = np.abs(gap) + np.abs(last)
        # Between edges that cross lie two triangles rather than a trapezium.
        spread += 2 * np.minimum(gap * last, 0) / np.maximum(spread, 1e-300)
        areas = np.bincount(
            pair.take(link), spread * width * self._sign.take(first) * other._sign.take(second), len(ours)
        )
        return np.where(is_costly, np.nan, areas / 2)

    def _meet(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Whether edges whose x ranges overlap touch or cross."""
        ends = [[axis[index] for axis in (self._x0, self._y0, self._x1, self._y1)] for index in (first, second)]
        meet = np.ones(len(first), bool)
        for (x0, y0, x1, y1), (u0, v0, u1, v1) in (ends, ends[::-1]):
            sides = [(x1 - x0) * (v - y0) - (y1 - y0) * (u - x0) for u, v in ((u0, v0), (u1, v1))]
            meet &= (sides[0] * sides[1] <= 0) & (np.minimum(y0, y1) <= np.maximum(v0, v1))
        return meet


def _level(x: np.ndarray) -> np.ndarray:
    """The leading bits of each x, in the same order as the numbers."""
    return (to_keys(x) >> np.uint64(64 - _LEVELS)).view(np.int64)


def _too_costly(owner: np.ndarray, pairs: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """For each owner of so many edges, whether its pairs of edges add up to more than GEOS's work."""
    return np.bincount(owner, pairs, len(edges)) > _PAIRS_PER_EDGE * edges + _SPARE_PAIRS
