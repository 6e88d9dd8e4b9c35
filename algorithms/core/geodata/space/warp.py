"""Reads a raster on another grid: each pixel gets the value under its centre.

GDAL's warper does the same at this precision in over twice the time, and cannot tell no-data from
ground outside the raster.
"""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from ...errors import GeoF1Error
from ..io.raster import OUTSIDE, Pixels, Raster
from . import wording
from .crs import Reprojection
from .grid import EDGE, MAX_ERROR, Box, Grid, Window

_MAX_READ = 2**24  # pixels


class AlignedRaster:
    """A raster seen on `grid`. `scale` is about how many of its pixels span one of the grid's."""

    def __init__(self, raster: Raster, grid: Grid) -> None:
        self.raster = raster
        self.grid = grid
        own = raster.grid
        if not (own.pixel_area > 0 and np.isfinite(own.transform).all()):
            raise GeoF1Error(wording.NO_PIXEL_SIZE(layer=raster.source.name))
        if not (own.is_georeferenced and grid.is_georeferenced):
            _check_unplaced(raster, grid)
        self._reproject = Reprojection(grid.crs, own.crs) if grid.crs.differs_from(own.crs) else None
        self._axes: tuple[np.ndarray, np.ndarray] | None = None
        if self._reproject is None and own.is_upright and grid.is_upright:
            columns = self.locate(np.arange(grid.width), np.zeros(grid.width))[0]
            rows = self.locate(np.zeros(grid.height), np.arange(grid.height))[1]
            self._axes = np.floor(columns).astype(np.int64), np.floor(rows).astype(np.int64)
        self.scale = self._measure_scale()
        self._tolerance = MAX_ERROR * min(self.scale, 1)
        self._step = 0 if self._axes else self._choose_step()

    @property
    def block(self) -> tuple[int, int]:
        """The raster's blocks in the grid's pixels, roughly."""
        width, height = self.raster.block
        if width >= self.raster.grid.width:
            return min(math.ceil(width / self.scale * 1.5), self.grid.width), max(int(height / self.scale), 1)
        return (width, height) if abs(self.scale - 1) < 1e-6 else (1, 1)

    def reach(self) -> Box:
        """The raster's bounds in the grid's pixels; NaN if they cannot be told."""
        own = self.raster.grid
        columns, rows = self.grid.locate(*own.to_world(*own.probes()), own.crs)
        return columns.min(), rows.min(), columns.max(), rows.max()

    def read(self, window: Window) -> Pixels | None:
        """The window's pixels; None if all of it lies outside the raster."""
        if self.raster.grid == self.grid:
            return self.raster.read(window)
        if self._axes:
            return self._read_upright(self._axes[0][window.x : window.right], self._axes[1][window.y : window.bottom])
        return self._read_warped(window)

    def _read_upright(self, columns: np.ndarray, rows: np.ndarray) -> Pixels | None:
        own = self.raster.grid
        across, down = np.flatnonzero(_in_range(columns, own.width)), np.flatnonzero(_in_range(rows, own.height))
        if not (len(across) and len(down)):
            return None
        source = Window.around(columns[across], rows[down])
        if source.size > _MAX_READ >= len(columns) * len(rows):
            return sample_pixels(self.raster, *np.meshgrid(columns, rows))
        pixels = self.raster.read(source)
        values, gaps = pixels.values, pixels.gaps
        for axis, picks in enumerate((rows[down] - source.y, columns[across] - source.x)):
            if (np.diff(picks) != 1).any():
                values, gaps = values.take(picks, axis), None if gaps is None else gaps.take(picks, axis)
        if values.size == len(rows) * len(columns):
            return Pixels(values, gaps)
        # Across the seam of a world map, the raster may lie at both ends of a window.
        is_whole = across[-1] - across[0] < len(across)
        place = np.s_[down[0] : down[-1] + 1, slice(across[0], across[-1] + 1) if is_whole else across]
        padded = (
            np.zeros((len(rows), len(columns)), values.dtype),
            np.full((len(rows), len(columns)), OUTSIDE, np.uint8),
        )
        for array, inner in zip(padded, (values, 0 if gaps is None else gaps)):
            array[place] = inner
        return Pixels(*padded)

    def _read_warped(self, window: Window) -> Pixels | None:
        """Interpolate in a lattice that is fixed to the grid, so that no result depends on the window."""
        step, own = self._step, self.raster.grid
        x, y = window.x // step * step, window.y // step * step
        cover = Window(x, y, math.ceil((window.right - x) / step) * step, math.ceil((window.bottom - y) / step) * step)
        node_columns = np.arange(x - step, cover.right + 2 * step, step)
        node_rows = np.arange(y - step, cover.bottom + 2 * step, step)
        padded = np.stack(self.locate(*np.meshgrid(node_columns, node_rows)))
        nodes = padded[:, 1:-1, 1:-1]
        rough = _rough_squares(padded, self._tolerance)
        if not rough.any() and np.isfinite(nodes).all():
            low, high = np.floor(nodes.min(axis=(1, 2))), np.floor(nodes.max(axis=(1, 2)))
            if (high < 0).any() or low[0] >= own.width or low[1] >= own.height:
                return None
            source = Window.around(*np.stack([low - 1, high + 1], axis=1))
            if source.size <= _MAX_READ:
                pixels = self._gather(nodes, source, cover)
                crop = window.within(cover)
                return Pixels(pixels.values[crop], None if pixels.gaps is None else pixels.gaps[crop])
        places = np.empty((2, cover.height, cover.width))
        for top, line in enumerate(_interpolate(nodes, step)):
            places[:, top::step] = line
        rows, columns = np.nonzero(rough.repeat(step, 0).repeat(step, 1))
        places[:, rows, columns] = self.locate(columns + x, rows + y)
        return sample_pixels(self.raster, *np.floor(places[(slice(None), *window.within(cover))]))

    def _gather(self, nodes: np.ndarray, source: Window, cover: Window) -> Pixels:
        """The usual case: the window's source is one modest rectangle."""
        pixels = self._read_upright(np.arange(source.x, source.right), np.arange(source.y, source.bottom))
        if pixels is None:
            return Pixels(np.zeros(cover.shape, self.raster.dtype), np.full(cover.shape, OUTSIDE, np.uint8))
        layers = [layer for layer in (pixels.values, pixels.gaps) if layer is not None]
        results = [np.empty(cover.shape, layer.dtype) for layer in layers]
        origin = np.array([source.x, source.y]).reshape(2, 1, 1)
        for top, places in enumerate(_interpolate(nodes - origin, self._step)):
            columns, rows = places.astype(np.int32)
            rows *= source.width
            rows += columns
            for layer, result in zip(layers, results):
                result[top :: self._step] = layer.take(rows, mode="wrap")
        return Pixels(*results)

    def locate(self, columns: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where the centres of the grid's pixels lie in the raster's, exactly."""
        x, y = self.grid.to_world(columns + 0.5, rows + 0.5)
        across, down = self.raster.grid.to_pixel_wrapped(*(self._reproject(x, y) if self._reproject else (x, y)))
        return across + EDGE, down + EDGE

    def _measure_scale(self) -> float:
        columns, rows = self.grid.probes(5)
        here, right, below = (np.stack(self.locate(columns + i, rows + j)) for i, j in ((0, 0), (1, 0), (0, 1)))
        (a, c), (b, d) = right - here, below - here
        scales = np.sqrt(np.abs(a * d - b * c))
        scales = np.sort(scales[scales > 0])
        return float(scales[len(scales) // 2]) if len(scales) else 1.0

    def _choose_step(self) -> int:
        """The widest lattice that is precise enough nearly everywhere; the rest is transformed exactly."""
        columns, rows = self.grid.probes(7)
        for step in (32, 16, 8, 4):
            offsets = np.arange(-1, 3) * step
            padded = np.stack(
                self.locate(
                    *np.broadcast_arrays(columns[:, None, None] + offsets, rows[:, None, None] + offsets[:, None])
                )
            )
            if np.mean([_rough_squares(padded[:, i], self._tolerance) for i in range(len(rows))]) < 0.05:
                return step
        return 2


def sample_pixels(raster: Raster, columns: np.ndarray, rows: np.ndarray) -> Pixels:
    """Read pixels that may lie far apart, such as on both sides of the date line."""
    own = raster.grid
    values, gaps = np.zeros(columns.shape, raster.dtype), np.full(columns.shape, OUTSIDE, np.uint8)
    groups = [np.flatnonzero(_in_range(columns, own.width) & _in_range(rows, own.height))]
    while groups:
        group = groups.pop()
        if not len(group):
            continue
        x, y = columns.take(group).astype(np.int64), rows.take(group).astype(np.int64)
        source = Window.around(x, y)
        if source.size > _MAX_READ:
            wide = source.width > source.height
            first = x < source.x + source.width // 2 if wide else y < source.y + source.height // 2
            groups += [group[first], group[~first]]
            continue
        pixels, positions = raster.read(source), source.position(x, y)
        values.put(group, pixels.values.take(positions))
        gaps.put(group, 0 if pixels.gaps is None else pixels.gaps.take(positions))
    return Pixels(values, gaps)


def _in_range(indices: np.ndarray, size: int) -> np.ndarray:
    return (indices >= 0) & (indices < size)


def _rough_squares(padded: np.ndarray, tolerance: float) -> np.ndarray:
    """The lattice squares where interpolation may err: by an eighth of the second differences, at most."""
    bend = np.abs(np.diff(padded, 2, axis=1))[:, :, 1:-1] + np.abs(np.diff(padded, 2, axis=2))[:, 1:-1]
    # A square with no known corner may still hold the tip of the ground that its neighbours have.
    return _any_within(~(bend.max(axis=0) / 8 <= tolerance), 2) & _any_within(np.isfinite(padded[0]), 4)


def _any_within(flags: np.ndarray, size: int) -> np.ndarray:
    """For each square of `size` neighbouring flags, whether one is set."""
    for _ in range(size - 1):
        flags = flags[1:] | flags[:-1]
        flags = flags[:, 1:] | flags[:, :-1]
    return flags


def _interpolate(nodes: np.ndarray, step: int) -> Iterator[np.ndarray]:
    """Bilinear positions in the first pixel row of all lattice squares, then in the second, and so on.

    They are shaped (2, rows of squares, width). It is one array, which a single addition moves on.
    """
    shares = np.arange(step) / step
    lines = (nodes[:, :, :-1, None] + np.diff(nodes, axis=2)[..., None] * shares).reshape(2, nodes.shape[1], -1)
    places, rise = lines[:, :-1].copy(), np.diff(lines, axis=1) / step
    for _ in range(step):
        yield places
        places += rise


def _check_unplaced(raster: Raster, grid: Grid) -> None:
    own = raster.grid
    if (own.width, own.height, own.transform) == (grid.width, grid.height, grid.transform):
        return
    name = raster.source.name
    if own.is_georeferenced == grid.is_georeferenced:
        sizes = {"width": own.width, "height": own.height, "map_width": grid.width, "map_height": grid.height}
        raise GeoF1Error(wording.SIZES_DIFFER(layer=name, **sizes))
    sentence = wording.MAP_NOT_GEOREFERENCED if own.is_georeferenced else wording.LAYER_NOT_GEOREFERENCED
    raise GeoF1Error(sentence(layer=name))
