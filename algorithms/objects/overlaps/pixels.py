"""The exact area that a raster's objects share with polygons, or with the objects of a raster on any grid.

The other layer's outlines are cut along the raster's pixels. That tells which share of each pixel they enclose, as
spans of equal share, in time that depends on the length of the outlines alone.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ...core.geodata.geometry.spans import Spans
from ...core.geodata.scanner import Scanner
from ...core.geodata.space.grid import Grid, Window, boxes_meet
from ...core.geodata.space.pixel_areas import PixelAreas
from ...core.metrics.tally import expand_ranges
from .boxes import Pairs
from .polygons import Edges
from .run_table import RunTable

# Given objects of the other layer and of the raster: which of these pairs are worth adding up.
Filter = Callable[[np.ndarray, np.ndarray], np.ndarray]

_TILE = 512  # pixels a side, of the other raster
_SMALLEST_TILE = 16
_STEP = 32  # pixels between the places that are transformed exactly
_MAX_ERROR = 0.002  # of interpolating between those, in pixels
_BAND_ROWS = 256


@dataclass(frozen=True)
class _Host:
    """The raster on whose pixels the areas are added up: as their number or, given their `areas`, on the ground."""

    table: RunTable
    is_wanted: Filter
    areas: PixelAreas | None = None

    def under_spans(self, spans: Spans, shares: np.ndarray) -> Pairs:
        grid = self.table.grid
        left, right = np.maximum(spans.left, 0), np.minimum(spans.right, grid.width)
        on_grid = np.flatnonzero((left < right) & (spans.row >= 0) & (spans.row < grid.height))
        spans = Spans(*(column.take(on_grid) for column in (spans.row, left, right, spans.feature)))
        shares = shares.take(on_grid)
        if self.areas:
            shares = shares * self.areas.at((spans.left + spans.right) / 2, spans.row + 0.5)
        span, objects, lengths = self.table.under(spans)
        pairs = Pairs(spans.feature.take(span), objects, lengths * shares.take(span))
        return pairs.only(np.flatnonzero(self.is_wanted(pairs.first, pairs.second))).reduced(np.add)

    def under_edges(self, edges: Edges, window: Window) -> Pairs:
        return self.under_spans(*_enclosed(edges, window))


def shared_with_polygons(edges: Edges, table: RunTable, is_wanted: Filter, scanner: Scanner) -> Pairs:
    """Each polygon, given in the raster's pixels, and each object under it, with their shared area in pixels."""
    host, (_, top, _, bottom) = _Host(table, is_wanted), edges.boxes

    def work(band: Window) -> Pairs:
        return host.under_edges(edges.only(np.flatnonzero((top < band.bottom) & (bottom > band.y))), band)

    bands = [part for band in table.bands() for part in band.split(band.width, _BAND_ROWS)]
    return Pairs.joined(scanner.map(bands, work, minor=False)).reduced(np.add)


def shared_by_rasters(first: RunTable, second: RunTable, is_wanted: Filter, scanner: Scanner) -> Pairs:
    """Each pair of objects with its shared area: in the units of their CRS or, if they have two, on the ground."""
    on_ground = first.grid.crs.differs_from(second.grid.crs)
    our_areas, their_areas = (PixelAreas(table.grid) if on_ground else None for table in (first, second))
    ours = our_areas.largest if our_areas else first.grid.pixel_area
    theirs = their_areas.largest if their_areas else second.grid.pixel_area
    if ours > 1.01 * theirs:  # on coarser pixels, the outlines are cut into fewer pieces
        return shared_by_rasters(second, first, lambda a, b: is_wanted(b, a), scanner).swapped()
    host = _Host(second, is_wanted, their_areas)
    if offset := _whole_pixels_apart(first.grid, second.grid):
        parts = scanner.map(first.bands(), lambda b: _shared_when_shifted(first.spans(b), offset, host), minor=False)
    else:
        tiles = first.grid.window.split(2 * _TILE, _TILE)
        parts = scanner.map(tiles, lambda tile: _shared_in_tile(first, our_areas, tile, host), minor=False)
    pairs = Pairs.joined(parts).reduced(np.add)
    return pairs if on_ground else pairs._replace(measure=pairs.measure * theirs)


def _whole_pixels_apart(grid: Grid, other: Grid) -> tuple[int, int] | None:
    """The columns and rows to add to a grid's pixels to get the other's, if they are the same pixels."""
    probes = grid.probes(5)
    offsets = np.subtract(other.locate(*grid.to_world(*probes), grid.crs), probes)
    whole = np.rint(offsets[:, :1])
    return (int(whole[0, 0]), int(whole[1, 0])) if (np.abs(offsets - whole) < 1e-6).all() else None


def _shared_when_shifted(spans: Spans, offset: tuple[int, int], host: _Host) -> Pairs:
    across, down = offset
    shifted = replace(spans, row=spans.row + down, left=spans.left + across, right=spans.right + across)
    return host.under_spans(shifted, np.ones(len(spans)))


def _shared_in_tile(table: RunTable, areas: PixelAreas | None, tile: Window, host: _Host) -> Pairs:
    grid, target = table.grid, host.table.grid

    def locate(columns: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return target.locate(*grid.to_world(columns, rows), grid.crs)

    if not len(spans := table.spans(tile)):
        return Pairs.joined([])
    across, down = (max(size // _STEP, 2) + 1 for size in (tile.width, tile.height))
    lattice = np.meshgrid(np.linspace(tile.x, tile.right, across), np.linspace(tile.y, tile.bottom, down))
    nodes = np.stack(locate(*lattice))
    stride, bend = (max(np.abs(np.diff(nodes, order, axis)).max() for axis in (1, 2)) for order in (1, 2))
    reach = np.append(nodes.min(axis=(1, 2)) - stride, nodes.max(axis=(1, 2)) + stride)
    if np.isnan(nodes).all() or (np.isfinite(bend) and not boxes_meet(reach, (0, 0, target.width, target.height))):
        return Pairs.joined([])
    if bend / 8 <= _MAX_ERROR:
        edges = table.outlines(tile, _STEP).moved(lambda x, y: _interpolate(nodes, tile, x, y))
        return host.under_edges(edges, target.window)
    if bend < stride / 4:
        return host.under_edges(table.outlines(tile, 2).moved(locate), target.window)
    # The tile holds a pole, the other raster's seam or the edge of the globe, across which outlines do not close.
    if max(tile.width, tile.height) > _SMALLEST_TILE:
        quarters = tile.split(-(-tile.width // 2), -(-tile.height // 2))
        return Pairs.joined([_shared_in_tile(table, areas, quarter, host) for quarter in quarters])
    span, columns = expand_ranges(spans.left, spans.right)
    centres = columns + 0.5, spans.row[span] + 0.5
    sizes = areas.at(*centres) if areas else np.full(len(span), grid.pixel_area / target.pixel_area)
    pairs = Pairs(spans.feature[span], host.table.at(*locate(*centres)), sizes)
    return pairs.only(pairs.second >= 0)


def _interpolate(nodes: np.ndarray, tile: Window, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Bilinear, in a lattice shaped (2, rows, columns) that spans a tile."""
    _, down, across = nodes.shape
    u, v = (x - tile.x) * ((across - 1) / tile.width), (y - tile.y) * ((down - 1) / tile.height)
    column, row = np.minimum(u.astype(np.int64), across - 2), np.minimum(v.astype(np.int64), down - 2)
    u, v, cell = u - column, v - row, row * (across - 1) + column
    east, south = np.diff(nodes, axis=2), np.diff(nodes, axis=1)
    terms = zip(nodes[:, :-1, :-1], east[:, :-1], south[:, :, :-1], np.diff(east, axis=1))
    x, y = (a.take(cell) + u * b.take(cell) + v * (c.take(cell) + u * d.take(cell)) for a, b, c, d in terms)
    return x, y


def _enclosed(edges: Edges, window: Window) -> tuple[Spans, np.ndarray]:
    """The spans of a window that each feature's edges enclose, and which share of their pixels' area."""
    edges = edges.only(np.flatnonzero(edges.y0 != edges.y1))
    # Each edge is cut into a strip for each row...
    top, bottom = (np.clip(pick(edges.y0, edges.y1), window.y, window.bottom) for pick in (np.minimum, np.maximum))
    edge, row = expand_ranges(top.astype(np.int64), np.ceil(bottom).astype(np.int64))
    upper, lower = np.maximum(top.take(edge), row), np.minimum(bottom.take(edge), row + 1)
    slope = ((edges.x1 - edges.x0) / (edges.y1 - edges.y0)).take(edge)
    enters = edges.x0.take(edge) + (upper - edges.y0.take(edge)) * slope
    leaves = enters + (lower - upper) * slope
    left, right = np.minimum(enters, leaves), np.maximum(enters, leaves)
    height = (lower - upper) * (np.sign(edges.y1 - edges.y0) * edges.sign).take(edge)
    # ...and each strip into a piece for each pixel. All that lies to either side of the window is one pixel.
    first, last = (np.floor(np.clip(x, window.x - 1, window.right)).astype(np.int64) for x in (left, right))
    strip, column = expand_ranges(first, last + 1)
    start = np.where(column == first.take(strip), left.take(strip), column)
    stop = np.where(column == last.take(strip), right.take(strip), column + 1)
    height = height.take(strip) * np.where((first == last).take(strip), 1, (stop - start) / (right - left).take(strip))
    # A piece adds its height to the share of every later pixel in the row, and some of it to its own.
    short = height * np.clip((start + stop) / 2 - column, 0, 1)
    line = (edges.feature.take(edge).astype(np.int64) * window.bottom + row).take(strip)
    keys = line * (window.right + 2) + column + 1
    order = np.argsort(keys, kind="stable")
    firsts = np.flatnonzero(np.diff(keys.take(order), prepend=-1))
    heads = order.take(firsts)
    line, column = line.take(heads), column.take(heads)
    after = np.cumsum(np.add.reduceat(height.take(order), firsts))
    shares = np.abs(np.append(after - np.add.reduceat(short.take(order), firsts), after))
    following = np.where(np.diff(line, append=-1) == 0, np.roll(column, -1), column)
    left, right = np.append(column, column + 1), np.append(column + 1, following)
    kept = np.flatnonzero((shares > 1e-9) & (left < right))
    feature, row = np.divmod(line.take(kept, mode="wrap"), window.bottom)
    return Spans(row, left.take(kept), right.take(kept), feature), shares.take(kept)
