"""Where the georeferenced chips of a set lie, and which of them share ground."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np

from ..core.findings import Finding, warning
from ..core.geodata.geometry.shapes import polygon_wkb
from ..core.geodata.space.crs import Crs, reprojected
from ..core.geodata.space.grid import Grid, Window
from . import wording
from .chips import Chip, FolderReader

BLOCK_CHIPS = 4  # the side, in chips, of the squares in which overlapping chips are taken as one
_CRS_PROBES = 16
_MOSAIC_SIDE = 2**15  # pixels
_RING = np.array([(0, 0, 1, 1, 0), (0, 1, 1, 0, 0)])


def lie_apart(first: tuple[float, ...] | None, second: tuple[float, ...] | None, size: tuple[int, int]) -> bool:
    """Whether two geotransforms put a corner of a raster half a pixel or more apart."""
    if not (first and second):
        return False
    ours, theirs = (_outlines(np.array([transform]), np.array([size])) for transform in (first, second))
    _, a, b, _, c, d = first
    return bool(np.abs(ours - theirs).max() >= math.sqrt(abs(a * d - b * c)) / 2)


@dataclass(frozen=True)
class Overlap:
    """`blocks` numbers each chip's block from 0: the chip alone, or a square of chips that overlap others."""

    blocks: np.ndarray
    findings: list[Finding]


@dataclass(frozen=True)
class Mosaic:
    """Tiles whose pixels are those of one grid, with each tile's window in it."""

    grid: Grid
    windows: dict[int, Window]


class Places:
    """Any thread may `set` a chip's place."""

    def __init__(self, count: int) -> None:
        self._transforms = np.full((count, 6), np.nan)
        self._sizes = np.ones((count, 2))
        self._readers: dict[int, FolderReader] = {}
        self._wkts: dict[int, str] = {}

    def __len__(self) -> int:
        return len(self._sizes)

    @property
    def placed(self) -> list[int]:
        return sorted(self._readers)

    def set(self, number: int, chip: Chip, reader: FolderReader) -> None:
        if chip.transform:
            self._transforms[number], self._sizes[number], self._readers[number] = chip.transform, chip.size, reader

    def crs_wkt(self, chip: int, check: Callable[[], None]) -> str:
        if chip not in self._wkts:
            check()
            reader = self._readers[chip]
            self._wkts[chip] = reader.crs_wkt(reader.files[chip])
        return self._wkts[chip]

    def overlap(self, check: Callable[[], None]) -> Overlap:
        chips = np.array(self.placed, int)
        chips = chips[_overlap(self._boxes(chips))]
        # Tiles of different UTM zones may have the same coordinates.
        probes = {self.crs_wkt(chip, check) for chip in chips[:: len(chips) // _CRS_PROBES + 1].tolist()}
        crs = np.array(
            [self.crs_wkt(chip, check) for chip in chips.tolist()] if len(probes) > 1 else [""] * len(chips), object
        )
        overlaps, blocks = np.zeros(len(self), bool), np.arange(len(self))
        for wkt in dict.fromkeys(crs):
            own = chips[crs == wkt]
            own = own[_overlap(self._boxes(own))] if len(probes) > 1 else own
            if len(own):
                low, high = self._boxes(own)
                squares = (low - low.min(axis=0)) // (BLOCK_CHIPS * np.median(high - low))
                _, first, square = np.unique(squares, axis=0, return_index=True, return_inverse=True)
                overlaps[own], blocks[own] = True, own[first[square.ravel()]]
        findings = [warning(wording.OVERLAP(count=overlaps.sum(), total=len(self)))] if overlaps.any() else []
        return Overlap(np.unique(blocks, return_inverse=True)[1], findings)

    def mosaics(self, tiles: Iterable[int], crs_of: Callable[[str], Crs], check: Callable[[], None]) -> list[Mosaic]:
        """Group tiles by CRS, pixel size and where their pixels' edges fall, in squares of bounded size."""
        lattices: dict[tuple[object, ...], Grid] = {}
        groups: dict[tuple[object, ...], tuple[Grid, dict[int, Window]]] = {}
        for tile in tiles:
            x, a, b, y, c, d = transform = tuple(self._transforms[tile].tolist())
            kind = (wkt := self.crs_wkt(tile, check)), a, b, c, d
            width, height = self._sizes[tile].astype(int).tolist()
            grid = Grid(width, height, transform, crs_of(wkt))
            column, row = lattices.setdefault(kind, grid).to_pixel(x, y)
            # In millionths of a pixel, so that rounding in the files does not split a mosaic.
            key = kind, *((round(at * 1e6) % 10**6, round(at) // _MOSAIC_SIDE) for at in (column, row))
            origin, windows = groups.setdefault(key, (grid, {}))
            column, row = origin.to_pixel(x, y)
            windows[tile] = Window(round(column), round(row), width, height)
        return [_mosaic(origin, windows) for origin, windows in groups.values()]

    def outlines(self, crs_of: Callable[[str], Crs], check: Callable[[], None]) -> tuple[list[bytes | None], Crs]:
        """Each chip's outline as WKB, if it has one, in the CRS that most have."""
        by_crs: dict[str, list[int]] = {}
        for chip in self.placed:
            by_crs.setdefault(self.crs_wkt(chip, check), []).append(chip)
        target = crs_of(max(by_crs, key=lambda wkt: (bool(wkt), len(by_crs[wkt]))))
        shapes: dict[int, bytes] = {}
        for wkt, chips in by_crs.items():
            x, y = _outlines(self._transforms[chips], self._sizes[chips])
            x, y = reprojected(x, y, crs_of(wkt), target)
            shapes |= {chip: polygon_wkb(xs, ys) for chip, xs, ys in zip(chips, x, y) if np.isfinite(xs + ys).all()}
        return [shapes.get(chip) for chip in range(len(self))], target

    def _boxes(self, chips: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The low and high corners of an upright box inside each chip, half a pixel short of its edges."""
        x0, a, b, y0, c, d = self._transforms[chips].T
        width, height = self._sizes[chips].T
        middle = np.column_stack([x0 + (a * width + b * height) / 2, y0 + (c * width + d * height) / 2])
        width, height = width - 0.5, height - 0.5
        half = np.abs(np.column_stack([abs(a) * width - abs(b) * height, abs(c) * width - abs(d) * height])) / 2
        return middle - half, middle + half


def _mosaic(origin: Grid, windows: dict[int, Window]) -> Mosaic:
    """From windows that are placed in one tile's grid, and may lie on any side of it."""
    left, top = min(window.x for window in windows.values()), min(window.y for window in windows.values())
    windows = {tile: replace(window, x=window.x - left, y=window.y - top) for tile, window in windows.items()}
    width, height = max(w.right for w in windows.values()), max(w.bottom for w in windows.values())
    return Mosaic(origin.part(Window(left, top, width, height)), windows)


def _outlines(transforms: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The x and y of closed rings, shaped (2, chips, 5)."""
    x0, a, b, y0, c, d = transforms.T[..., None]
    columns, rows = sizes.T[..., None] * _RING[:, None]
    return np.stack([x0 + a * columns + b * rows, y0 + c * columns + d * rows])


def _overlap(boxes: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
    """Which boxes overlap another. They are sorted along one axis, and each meets those that start within it."""
    if not len(boxes[0]):
        return np.zeros(0, bool)
    distinct, inverse, copies = np.unique(np.hstack(boxes), axis=0, return_inverse=True, return_counts=True)
    low, high = np.hsplit(distinct, 2)
    along = int(np.argmax(np.ptp(low, axis=0) / np.maximum((high - low).mean(axis=0), 1e-300)))
    order = np.argsort(low[:, along], kind="stable")
    stops = np.searchsorted(low[order, along], high[order, along])
    near, far = low[order, 1 - along], high[order, 1 - along]
    found, active, offset = copies > 1, np.arange(len(order)), 1
    while len(active := active[active + offset < stops[active]]):
        hits = active[(near[active] < far[active + offset]) & (near[active + offset] < far[active])]
        found[order[hits]] = found[order[hits + offset]] = True
        offset += 1
    return found[inverse.ravel()]
