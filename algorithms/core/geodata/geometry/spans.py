"""Rasterizes polygons and lines into spans: stretches of a pixel row that one feature takes.

Unlike an array from `gdal.RasterizeLayer`, spans keep every feature that claims a pixel. Overlaps, zones
and each feature's own status all follow from them, in time that depends on outlines rather than on area.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...metrics.tally import expand_ranges
from ..space.grid import EDGE, Window
from .shapes import POLYGON, Shapes

_CHAIN_EDGES = 32


@dataclass(frozen=True)
class Spans:
    """The pixels `left` to `right` (exclusive) of `row` belong to `feature`. One feature's spans never overlap."""

    row: np.ndarray
    left: np.ndarray
    right: np.ndarray
    feature: np.ndarray

    def __len__(self) -> int:
        return len(self.row)

    @property
    def box(self) -> Window:
        x, y = int(self.left.min()), int(self.row.min())
        return Window(x, y, int(self.right.max()) - x, int(self.row.max()) + 1 - y)

    def clipped(self, window: Window) -> Spans:
        left, right = np.maximum(self.left, window.x), np.minimum(self.right, window.right)
        keep = (left < right) & (self.row >= window.y) & (self.row < window.bottom)
        if keep.all():
            return Spans(self.row, left, right, self.feature)
        return Spans(self.row[keep], left[keep], right[keep], self.feature[keep])

    def positions(self, window: Window) -> tuple[np.ndarray, np.ndarray]:
        """Where each span starts and stops in a window that holds it."""
        starts = window.position(self.left, self.row)
        return starts, starts + (self.right - self.left)


class _Edges(NamedTuple):
    """Each runs down from (x0, y0) to (x1, y1), and counts on the rows `first` to `stop` of a window."""

    x0: np.ndarray
    y0: np.ndarray
    x1: np.ndarray
    y1: np.ndarray
    first: np.ndarray
    stop: np.ndarray
    part: np.ndarray
    feature: np.ndarray


class Outlines:
    """Shapes in pixel coordinates, ready to be rasterized window by window.

    Their rings are cut into chains of a few edges, which are sorted from the top, so that a window finds its own.
    """

    def __init__(self, shapes: Shapes) -> None:
        self._shapes, self._filled = shapes, shapes.dimension == POLYGON
        firsts, stops = shapes.offsets[:-1], shapes.offsets[1:]
        self._ring, number = expand_ranges(np.zeros_like(firsts), -((firsts - stops) // _CHAIN_EDGES))
        self._first = firsts[self._ring] + number * _CHAIN_EDGES
        self._stop = np.append(self._first[1:], stops[-1:])
        # The vertex at which each chain ends. A polygon's ring is closed; a line's last vertex follows itself.
        ends_ring = self._stop == stops[self._ring]
        self._end = np.where(ends_ring, firsts[self._ring] if self._filled else self._stop - 1, self._stop)
        top, bottom = self._range(shapes.y)
        # What lies inside a window depends on all of a polygon's edges in its rows.
        sides = shapes.part_bounds[::2].take(shapes.ring_part[self._ring], 1) if self._filled else self._range(shapes.x)
        self._order = np.argsort(top)
        self._top, self._bottom, self._left, self._right = (bound[self._order] for bound in (top, bottom, *sides))
        self._deepest = np.fmax.accumulate(self._bottom)
        self._may_overlap = not self._filled or shapes.opens_part.sum() > shapes.has_geometry.sum()

    def spans(self, window: Window) -> Spans:
        """A polygon takes the pixels whose centre it covers, a line those that it crosses."""
        if not len(chains := self._chains_near(window)):
            return Spans(chains, chains, chains, chains)
        spans = (_fill if self._filled else _trace)(self._edges(chains, window), window).clipped(window)
        return _merged(spans, window) if self._may_overlap and len(spans) else spans

    def _range(self, axis: np.ndarray) -> list[np.ndarray]:
        """The lowest and the highest coordinate of each chain."""
        return [pick(pick.reduceat(axis, self._first), axis[self._end]) for pick in (np.fmin, np.fmax)]

    def _chains_near(self, window: Window) -> np.ndarray:
        rows = slice(np.searchsorted(self._deepest, window.y - EDGE), np.searchsorted(self._top, window.bottom))
        near = (self._bottom[rows] >= window.y - EDGE) & (self._left[rows] < window.right)
        return np.sort(self._order[rows][near & (self._right[rows] >= window.x - EDGE)])

    def _edges(self, chains: np.ndarray, window: Window) -> _Edges:
        shapes, sizes = self._shapes, self._stop[chains] - self._first[chains]
        chain, here = expand_ranges(self._first[chains], self._stop[chains])
        after = here + 1
        after[np.cumsum(sizes) - 1] = self._end[chains]
        upward = shapes.y.take(here) > shapes.y.take(after)
        upper, lower = np.where(upward, after, here), np.where(upward, here, after)
        top, bottom = shapes.y.take(upper), shapes.y.take(lower)
        if self._filled:
            # An edge counts on the rows whose centre line it reaches at its top but not at its bottom.
            first, stop = np.ceil(top - 0.5 - EDGE), np.ceil(bottom - 0.5 - EDGE)
        else:
            first = np.floor(top + EDGE)
            stop = np.where(after == here, first, np.maximum(np.ceil(bottom - EDGE), first + 1))
        first, stop = (np.clip(rows, window.y, window.bottom).astype(np.int64) for rows in (first, stop))
        keep = np.flatnonzero(first < stop)
        ring = self._ring[chains].take(chain[keep])
        ends = shapes.x.take(upper[keep]), top[keep], shapes.x.take(lower[keep]), bottom[keep]
        return _Edges(*ends, first[keep], stop[keep], shapes.ring_part.take(ring), shapes.ring_feature.take(ring))


def _fill(edges: _Edges, window: Window) -> Spans:
    """Pair each polygon's crossings of a row from left to right. That reads a bow tie as repair would."""
    edge, row = expand_ranges(edges.first, edges.stop)
    slope = (edges.x1 - edges.x0) / (edges.y1 - edges.y0)
    x = (row + 0.5 - edges.y0.take(edge)) * slope.take(edge) + edges.x0.take(edge)
    column = np.clip(x + (0.5 + EDGE), window.x, window.right).astype(np.int64) - window.x
    new_part = np.diff(edges.part, prepend=-1) != 0
    column_bits, row_bits = window.width.bit_length(), window.height.bit_length()
    keys = (((np.cumsum(new_part) - 1) << row_bits).take(edge) + (row - window.y) << column_bits) + column
    keys.sort(kind="stable")  # the keys come in sorted runs, which this sort exploits
    left, right = keys[::2], keys[1::2]
    line = left >> column_bits
    start = (line << column_bits) - window.x
    feature = edges.feature[new_part].take(line >> row_bits)
    return Spans((line & (2**row_bits - 1)) + window.y, left - start, right - start, feature)


def _trace(edges: _Edges, window: Window) -> Spans:
    edge, row = expand_ranges(edges.first, edges.stop)
    x0, y0, x1, y1, *_, feature = (column.take(edge) for column in edges)
    level = y1 - y0 <= EDGE
    slope = (x1 - x0) / np.where(level, 1, y1 - y0)
    enters = np.where(level, x0, x0 + (np.clip(row, y0, y1) - y0) * slope)
    leaves = np.where(level, x1, x0 + (np.clip(row + 1, y0, y1) - y0) * slope)
    left = np.floor(np.minimum(enters, leaves) + EDGE)
    right = np.maximum(np.ceil(np.maximum(enters, leaves) - EDGE), left + 1)
    left, right = (np.clip(x, window.x, window.right).astype(np.int64) for x in (left, right))
    return Spans(row, left, right, feature)


def _merged(spans: Spans, window: Window) -> Spans:
    """Join the spans of a feature that overlap, as those of a line or of careless multipolygons do."""
    line = (spans.feature * window.height + (spans.row - window.y)) * (window.width + 1) - window.x
    order = np.argsort(line + spans.left, kind="stable")
    line = line[order]
    left, reach = line + spans.left[order], np.maximum.accumulate(line + spans.right[order])
    first = np.flatnonzero(np.append(True, left[1:] > reach[:-1]))
    last = np.append(first[1:], len(left)) - 1
    heads = order[first]
    return Spans(spans.row[heads], spans.left[heads], reach[last] - line[last], spans.feature[heads])
