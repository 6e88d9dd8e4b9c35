"""Pixel grids, their windows and their place on the globe."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ...errors import GeoF1Error
from ...sentences import Message
from . import wording
from .crs import Crs, Reprojection, reprojected, wrapped

Box = tuple[float, float, float, float]  # x min, y min, x max, y max

# In pixels. A position that rounding puts just short of a pixel edge is taken to lie on it.
EDGE = 1e-7
# In pixels. How far from its true place anything in another CRS may end up.
MAX_ERROR = 0.001


@dataclass(frozen=True)
class Window:
    """A rectangle of pixels. A pixel's position in it is its index in row-major order."""

    x: int
    y: int
    width: int
    height: int

    @classmethod
    def around(cls, columns: np.ndarray, rows: np.ndarray) -> Window:
        """The smallest window that holds these pixels."""
        x, y = int(columns.min()), int(rows.min())
        return cls(x, y, int(columns.max()) + 1 - x, int(rows.max()) + 1 - y)

    @property
    def right(self) -> int:
        return self.x + self.width

    @property
    def bottom(self) -> int:
        return self.y + self.height

    @property
    def size(self) -> int:
        return self.width * self.height

    @property
    def shape(self) -> tuple[int, int]:
        return self.height, self.width

    @property
    def is_empty(self) -> bool:
        return min(self.shape) <= 0

    def position(self, columns: Any, rows: Any) -> Any:
        return (rows - self.y) * self.width + (columns - self.x)

    def pixel(self, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The grid columns and rows of positions."""
        rows = positions // self.width
        return positions - rows * self.width + self.x, rows + self.y

    def grown(self, margin: int, limit: Window) -> Window:
        """This window with a margin all round, as far as `limit` allows."""
        x, y = max(self.x - margin, limit.x), max(self.y - margin, limit.y)
        return Window(x, y, min(self.right + margin, limit.right) - x, min(self.bottom + margin, limit.bottom) - y)

    def clipped(self, limit: Window) -> Window:
        return self.grown(0, limit)

    def within(self, outer: Window) -> tuple[slice, slice]:
        """This window's slices of an array that covers `outer`."""
        return slice(self.y - outer.y, self.bottom - outer.y), slice(self.x - outer.x, self.right - outer.x)

    def strips(self, width: int) -> np.ndarray:
        """For each column, which of the grid's strips of this width it lies in. The window's first is 0."""
        return np.arange(self.x, self.right) // width - self.x // width

    def cut(self, width: int, height: int) -> list[Window]:
        """The parts of this window, row by row, between the grid's lines at every `width` columns and `height` rows."""
        first = Window(self.x - self.x % width, self.y - self.y % height, width, height)
        return self._between(range(first.right, self.right, width), range(first.bottom, self.bottom, height))

    def split(self, width: int, height: int, lead: int = 0) -> list[Window]:
        """Tile this window, row by row. The first row and column are `lead` pixels larger."""
        columns = range(self.x + width + lead, self.right, width)
        return self._between(columns, range(self.y + height + lead, self.bottom, height))

    def _between(self, columns: range, rows: range) -> list[Window]:
        xs, ys = [self.x, *columns, self.right], [self.y, *rows, self.bottom]
        return [Window(x, y, right - x, bottom - y) for y, bottom in zip(ys, ys[1:]) for x, right in zip(xs, xs[1:])]


@dataclass(frozen=True)
class Grid:
    """A raster's size and place. `transform` is GDAL's geotransform."""

    width: int
    height: int
    transform: tuple[float, ...]
    crs: Crs
    is_georeferenced: bool = True

    @property
    def window(self) -> Window:
        return Window(0, 0, self.width, self.height)

    @property
    def is_upright(self) -> bool:
        return self.transform[2] == self.transform[4] == 0

    @property
    def pixel_area(self) -> float:
        """In the units of the CRS."""
        return abs(self._determinant)

    @property
    def pixel_side(self) -> float:
        """The shorter one, in the units of the CRS."""
        _, a, b, _, c, d = self.transform
        return min(math.hypot(a, c), math.hypot(b, d))

    @cached_property
    def bounds(self) -> Box:
        x, y = self.to_world(np.array([0, self.width] * 2), np.array([0, 0, self.height, self.height]))
        return x.min(), y.min(), x.max(), y.max()

    @cached_property
    def is_on_globe(self) -> bool:
        """Whether the CRS places it. Metres or pixels that are labelled as degrees do not."""
        if not (self.is_georeferenced and self.crs.is_geographic):
            return self.is_georeferenced and self.crs.projection is not None
        left, bottom, right, top = np.abs(self.bounds)
        return max(left, right) <= 2 * self.crs.period and max(bottom, top) <= self.crs.period / 2

    @property
    def period(self) -> float:
        """The distance along x after which the ground repeats; 0 if it does not."""
        return self.crs.period if self.is_on_globe else 0

    @property
    def arc(self) -> float:
        """Roughly how many radians of the globe it spans."""
        return _longer_side(self.bounds) / self.crs.radian

    def holds(self, boxes: np.ndarray) -> Any:
        """Which boxes in pixels, shaped (4, count), lie wholly on the grid."""
        left, top, right, bottom = boxes
        return (left >= 0) & (top >= 0) & (right <= self.width) & (bottom <= self.height)

    def part(self, window: Window, step: int = 1) -> Grid:
        """A window, which may pass this grid's edges, as a grid. It is given in pixels `step` times as large."""
        (x, y), (_, a, b, _, c, d) = self.to_world(window.x * step, window.y * step), self.transform
        transform = x, a * step, b * step, y, c * step, d * step
        return Grid(window.width, window.height, transform, self.crs, self.is_georeferenced)

    def bounds_in(self, crs: Crs) -> Box | None:
        """The bounds in another CRS, with a margin for bent edges; they may run past the date line.

        None if no box can be trusted: the grid is vast, or holds a pole, a seam or the limit of that CRS.
        """
        if not crs.differs_from(self.crs):
            return self.bounds
        x, y = Reprojection(self.crs, crs)(*self.to_world(*self.probes(9)))
        x = wrapped(x, x[0], crs.period)
        size = _longer_side((x.min(), y.min(), x.max(), y.max()))
        if not (self.arc < 0.5 and size < 0.5 * crs.radian):
            return None
        return x.min() - size / 50, y.min() - size / 50, x.max() + size / 50, y.max() + size / 50

    def locate(self, x: np.ndarray, y: np.ndarray, crs: Crs) -> tuple[np.ndarray, np.ndarray]:
        """The pixel coordinates of points in any CRS; NaN for those that have none."""
        return self.to_pixel_wrapped(*reprojected(x, y, crs, self.crs))

    def to_pixel_wrapped(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """As `to_pixel`, with longitudes counted as the grid counts them."""
        left, _, right, _ = self.bounds
        if self.period:
            # Starting just short of the left edge keeps what rounding puts there.
            near = min((left + right) / 2, left + self.period / 2) - EDGE * self.pixel_side
            x = wrapped(x, near, self.period)
        return self.to_pixel(x, y)

    def to_world(self, columns: Any, rows: Any) -> tuple[Any, Any]:
        x0, a, b, y0, c, d = self.transform
        return x0 + a * columns + b * rows, y0 + c * columns + d * rows

    def to_pixel(self, x: Any, y: Any) -> tuple[Any, Any]:
        x0, a, b, y0, c, d = self.transform
        if self.is_upright:
            return (x - x0) / a, (y - y0) / d
        return (d * (x - x0) - b * (y - y0)) / self._determinant, (a * (y - y0) - c * (x - x0)) / self._determinant

    def probes(self, count: int = 21) -> tuple[np.ndarray, np.ndarray]:
        """Columns and rows of a lattice that spans the grid."""
        columns, rows = np.meshgrid(np.linspace(0, self.width, count), np.linspace(0, self.height, count))
        return columns.ravel(), rows.ravel()

    @property
    def _determinant(self) -> float:
        return self.transform[1] * self.transform[5] - self.transform[2] * self.transform[4]


def _longer_side(box: Box) -> float:
    left, bottom, right, top = box
    return max(right - left, top - bottom)


def boxes_meet(first: Any, second: Any) -> Any:
    """Whether boxes touch or overlap; each of the four bounds may be an array."""
    (left, bottom, right, top), (other_left, other_bottom, other_right, other_top) = first, second
    return (left <= other_right) & (other_left <= right) & (bottom <= other_top) & (other_bottom <= top)


class ApartError(GeoF1Error):
    """Two layers, each given as its name, extent and CRS, share no ground."""

    def __init__(self, first: tuple[str, Box, Crs], second: tuple[str, Box, Crs]) -> None:
        (first_name, *first_place), (second_name, *second_place) = first, second
        extents = {"first_extent": _extent(*first_place), "second_extent": _extent(*second_place)}
        super().__init__(wording.APART(first=first_name, second=second_name, **extents))


def _extent(box: Any, crs: Any) -> Message:
    left, bottom, right, top = (f"{bound:.10g}" for bound in box)
    return wording.EXTENT(left=left, bottom=bottom, right=right, top=top, crs=crs.name or wording.NO_CRS)


def window_shape(blocks: Sequence[tuple[int, int]], width: int, pixels: int) -> tuple[int, int]:
    """A window of about `pixels` that cuts through as few of the layers' blocks as it can.

    A file of strips needs full-width windows, or each window would decode its strips again.
    """
    block_width, block_height = (max(sizes) for sizes in zip(*blocks))
    block_width = min(block_width, width)
    if block_width * block_height > 8 * pixels:
        if block_width > 8 * pixels:
            return math.isqrt(pixels), math.isqrt(pixels)
        return block_width, 8 * pixels // block_width
    across = min(max(pixels // (block_width * block_height), 1) * block_width, width)
    return across, max(pixels // (across * block_height), 1) * block_height
