"""Chains the sides of pixels into polygons. `gdal.Polygonize` takes minutes for one large object with many holes."""

from __future__ import annotations

import numpy as np

from ...core.geodata.geometry.shapes import POLYGON, Shapes
from ...core.geodata.scan.components import lowest_linked
from ...core.geodata.scanner import Scanner
from ...core.geodata.space.grid import Window
from ..overlaps.run_table import RunTable


def trace(patches: RunTable, features: np.ndarray, count: int, scanner: Scanner) -> Shapes:
    """A valid polygon in pixel coordinates for each connected patch, as a part of its feature, of `count` in all."""
    grid, order = patches.grid, np.argsort(features, kind="stable")
    place, corners = np.argsort(order), (grid.width + 1) * (grid.height + 1)

    def sides(band: Window) -> np.ndarray:
        """For each side in a band, a key for its start and one for its end: its patch, the corner and a last bit."""
        edges = patches.outlines(band.grown(1, grid.window), grid.width)
        x0, y0, x1, y1, patch, sign = edges.only(
            (edges.y0 >= band.y) & (edges.y0 < band.bottom + (band.bottom == grid.height))
        )
        ends = place[patch] * corners + np.stack([y0 * (grid.width + 1) + x0, y1 * (grid.width + 1) + x1])
        # Where two pixels of a patch touch at a corner, the last bits lead from the one to the other. So no ring
        # touches itself.
        return 2 * np.where(sign > 0, ends, ends[::-1]) + [(sign < 0) == (x0 == x1), sign < 0]

    starts, ends = np.concatenate(scanner.map(patches.bands(), sides, minor=False), axis=1)
    by_start = np.argsort(starts)
    starts, ends = starts[by_start], ends[by_start]
    following = np.empty(len(starts), np.int64)
    following[np.argsort(ends)] = np.arange(len(starts))
    is_upright, turns = np.abs(starts // 2 - ends // 2) % (grid.width + 1) == 0, np.empty(len(starts), bool)
    turns[following] = is_upright != is_upright[following]
    scanner.check()
    # A ring starts at its first corner, so a patch's shell comes before its holes.
    ordered, ring = _in_cycles(following)
    vertices, ring = starts[ordered[turns[ordered]]] // 2, ring[turns[ordered]]
    offsets = np.flatnonzero(np.diff(ring, prepend=-1, append=-1))
    part = vertices[offsets[:-1]] // corners
    y, x = np.divmod(np.insert(vertices, offsets[1:], vertices[offsets[:-1]]) % corners, grid.width + 1)
    offsets = offsets + np.arange(len(offsets)) if len(part) else np.zeros(1, np.int64)
    return Shapes(count, x, y, offsets, part, features[order][part], np.full(len(part), POLYGON))


def _in_cycles(following: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The items of a permutation cycle by cycle, each from its lowest item on; and beside each, that lowest item."""
    items = np.arange(len(following))
    lowest = lowest_linked(len(items), np.minimum(items, following), np.maximum(items, following))
    # Each item counts its steps to the cycle's end, in leaps that double.
    steps, leap = np.ones(len(items), np.int64), np.where(following == lowest, -1, following)
    active = np.flatnonzero(leap >= 0)
    while len(active):
        steps[active] += steps[leap[active]]
        leap[active] = leap[leap[active]]
        active = active[leap[active] >= 0]
    ordered = np.empty_like(items)
    ordered[np.cumsum(np.bincount(lowest))[lowest] - steps] = items
    return ordered, lowest[ordered]
