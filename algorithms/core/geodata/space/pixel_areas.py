"""True areas on the ellipsoid, in any CRS."""

from __future__ import annotations

import math

import numpy as np

from ..scan.runs import Runs
from .crs import Crs
from .grid import Grid, Window

# Areas are interpolated in a lattice whose nodes lie this many radians apart, as far as their number allows.
_SPACING, _MOST_NODES, _USUAL_COLUMNS = 0.002, 257, 33
_EQUAL = 2e-6  # areas that differ by less than this share count as one
_MOST_STRIPS = 8  # of a window, for them to be worth counting one by one
# Where interpolation may err by the first share, the lattice gets more columns; by the second, as at the limb of the
# globe, each pixel is measured.
_COARSE, _ROUGH = 5e-4, 2e-2


class PixelAreas:
    """The ground area of a grid's pixels in square metres or, if it is not on Earth, in its own units.

    Off the globe it is that of the nearest ground.
    """

    def __init__(self, grid: Grid) -> None:
        self._grid, self.in_metres = grid, bool(grid.is_on_globe)
        nodes = min(math.ceil(grid.arc / _SPACING) + 1, _MOST_NODES) if self.in_metres else 1
        self._rows = np.linspace(0.5, grid.height - 0.5, min(grid.height, nodes))
        for most in (_USUAL_COLUMNS, _MOST_NODES):
            self._columns = np.linspace(0.5, grid.width - 0.5, min(grid.width, nodes, most))
            self._areas = _filled(_measure(grid, *np.meshgrid(self._columns, self._rows)), grid.pixel_area)
            if _bent(self._areas, _COARSE).mean() < 0.25:
                break
        self._rough = _bent(self._areas, _ROUGH) | _bent(self._areas.T, _ROUGH).T
        self.largest = float(self._areas.max())
        self.varies = bool(self._areas.min() < 0.99 * self.largest)
        # Over this many columns a pixel's area stays within 0.01% of the middle one's. A power of two suits windows.
        change = np.abs(np.diff(np.log(self._areas), axis=1)).max(initial=0)
        slope = change * (len(self._columns) - 1) / max(grid.width - 1, 1)
        self.steady = min(2 ** int(np.log2(max(2e-4 / max(slope, 1e-15), 1))), grid.width)

    def at(self, columns: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """The area of a pixel centred on each position."""
        (left, right, across), (top, bottom, down) = _between(columns, self._columns), _between(rows, self._rows)
        upper, lower = (
            self._areas[row, left] * (1 - across) + self._areas[row, right] * across for row in (top, bottom)
        )
        areas = np.asarray(upper * (1 - down) + lower * down)
        if self._rough.any() and (rough := self._rough[top, left] | self._rough[bottom, right]).any():
            measured = _measure(self._grid, *(axis[rough] for axis in np.broadcast_arrays(columns, rows)))
            areas[rough] = np.where(measured > 0, measured, areas[rough])
        return areas

    def of_pixels(self, columns: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """The area that whole pixels are counted with: that at the middle of their strip of `steady` columns."""
        return self.at((columns // self.steady + 0.5) * self.steady, rows + 0.5)

    def of_runs(self, runs: Runs) -> np.ndarray:
        """As `of_pixels` for one pixel of each run. Runs must have been cut at every `steady` columns."""
        window, table = runs.window, self._by_row_and_strip(runs.window)
        if np.ptp(table) <= _EQUAL * table.max():
            return np.broadcast_to(table.mean(), len(runs.starts))
        return table.take(runs.lookup(np.arange(window.height) * table.shape[1], window.strips(self.steady)))

    def along(self, window: Window, starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """The whole area of short stretches of a window's rows, which need not keep to a strip."""
        columns, rows = window.pixel(starts)
        return lengths * self.at(columns + lengths / 2, rows + 0.5)

    def of_window(self, window: Window) -> np.ndarray:
        """As `of_pixels` for all of a window, shaped (rows, columns)."""
        return self._by_row_and_strip(window).take(window.strips(self.steady), axis=1)

    def of_strips(self, window: Window) -> np.ndarray | None:
        """As `of_pixels` for each strip of a window; None if they are many, or if it changes from row to row."""
        if window.width > _MOST_STRIPS * self.steady:
            return None
        # Between the lattice's rows it changes steadily.
        table = self._by_row_and_strip(window, np.clip(self._rows - 0.5, window.y, window.bottom - 1))
        return table.mean(axis=0) if np.ptp(table, axis=0).max() <= _EQUAL * table.max() else None

    def _by_row_and_strip(self, window: Window, rows: np.ndarray | None = None) -> np.ndarray:
        columns = np.arange(window.x - window.x % self.steady, window.right, self.steady)
        return self.of_pixels(columns[None], (np.arange(window.y, window.bottom) if rows is None else rows)[:, None])


def _between(positions: np.ndarray, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The nodes before and after each position, and how far it is between them."""
    place = np.interp(positions, nodes, np.arange(len(nodes)))
    before = place.astype(np.int64)
    return before, np.minimum(before + 1, len(nodes) - 1), place - before


def _filled(areas: np.ndarray, otherwise: float) -> np.ndarray:
    """Give the nodes that are off the globe the areas of their neighbours, along rows and then along columns."""
    if not (areas > 0).any():
        return np.full(areas.shape, otherwise)
    for lines in (areas, areas.T):
        for index in np.flatnonzero((lines > 0).any(axis=1) & ~(lines > 0).all(axis=1)):
            known = np.flatnonzero(lines[index] > 0)
            lines[index] = np.interp(np.arange(lines.shape[1]), known, lines[index, known])
    return areas


def _bent(areas: np.ndarray, share: float) -> np.ndarray:
    """The nodes beside which interpolation along a row may err by a share: an eighth of the second differences."""
    return (
        np.abs(np.diff(np.pad(areas, ((0, 0), (1, 1)), "reflect", reflect_type="odd"), 2, axis=1)) / 8 > share * areas
    )


def _measure(grid: Grid, columns: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The areas of the pixels centred on some positions; NaN or 0 off the globe."""
    if not grid.is_on_globe:
        return np.full(columns.shape, grid.pixel_area)
    if grid.crs.projection is None:
        return _measure_in_degrees(grid, columns, rows)
    # The parallelogram that a pixel's sides span in geocentric space, which holds at the poles and the date line.
    step = min(0.25, 0.001 * grid.crs.radian / grid.pixel_side)
    on_globe = grid.crs.on_globe(*grid.to_world(columns, rows))
    offsets = np.array([[0, step, -step, 0, 0], [0, 0, 0, step, -step]])
    x, y = grid.to_world(*(np.add.outer(*pair) for pair in zip(offsets, (columns[on_globe], rows[on_globe]))))
    centre, east, west, south, north = geocentric(grid.crs, x, y)
    across, down = (_mean_of_known(ahead - centre, centre - behind) for ahead, behind in ((east, west), (south, north)))
    areas = np.full(columns.shape, np.nan)
    areas[on_globe] = np.linalg.norm(np.cross(across, down), axis=-1) / step**2
    return areas


def _mean_of_known(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return (np.fmin(first, second) + np.fmax(first, second)) / 2


def _measure_in_degrees(grid: Grid, columns: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """A pixel's share of the belt between its two parallels, which ends at a pole."""
    radian, (*_, rise_across, rise_down) = grid.crs.radian, grid.transform
    _, y = grid.to_world(columns, rows)
    latitude, height = y / radian, math.hypot(rise_across, rise_down) / radian
    south, north = (np.clip(latitude + side * height / 2, -np.pi / 2, np.pi / 2) for side in (-1, 1))
    radius, squeeze = _curvature(grid.crs, middle := (south + north) / 2)
    belt = (
        2 * np.cos(middle) * np.sin((north - south) / 2) * squeeze * radius**4 / grid.crs.reference.GetSemiMajor() ** 2
    )
    return belt * grid.pixel_area / radian**2 / height


def _curvature(crs: Crs, latitude: np.ndarray) -> tuple[np.ndarray, float]:
    """The ellipsoid's radius across the meridian, and the square of the ratio of its axes."""
    squeeze = (crs.reference.GetSemiMinor() / crs.reference.GetSemiMajor()) ** 2
    return crs.reference.GetSemiMajor() / np.sqrt(1 - (1 - squeeze) * np.sin(latitude) ** 2), squeeze


def geocentric(crs: Crs, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Places as metres from the globe's centre, along a last axis of three."""
    x, y = crs.projection.inverse(x, y) if crs.projection else (x, y)
    longitude, latitude = x / crs.geographic.radian, y / crs.geographic.radian
    radius, squeeze = _curvature(crs, latitude)
    level = radius * np.cos(latitude)
    return np.stack(
        [level * np.cos(longitude), level * np.sin(longitude), squeeze * radius * np.sin(latitude)], axis=-1
    )
