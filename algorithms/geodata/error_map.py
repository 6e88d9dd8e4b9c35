"""Where a map is wrong: as a raster on its grid, and as a small overview."""

from __future__ import annotations

import math
from pathlib import Path

import numpy as np

from ..metrics.crosstab import CrossTable
from ..metrics.reading import Reading
from ..metrics.scores import ratio
from .grid import Window
from .ground import Ground
from .layers import PointLayer
from .runs import Runs
from .writing import TILE, Coding, Piece, write_codes


def write_error_map(path: Path, ground: Ground, table: CrossTable, legend: dict[int, tuple[str, str]]) -> None:
    """Write each counted pixel as the code of its cell of the confusion matrix, and the rest as no-data 0."""
    reading, matrix = table.reading, table.matrix
    reference, mapped = np.meshgrid(reading.reference, reading.map, indexing="ij")
    counted = (reference >= 0) & ((mapped >= 0) | table.count_unmapped)
    codes = np.where(counted, matrix.cell_code(reference, mapped), 0)
    codes = codes.astype(np.min_scalar_type(max(legend, default=0)))

    def fill(window: Window) -> Piece:
        runs = ground.cut(window).runs
        if runs is None:
            return None
        return runs.window, runs.to_array(codes.take(runs.reference * np.array([codes.shape[1]]) + runs.maps[0]), 0)

    write_codes(path, ground.grid, Coding(codes.dtype, 0, legend), ground.windows(multiple=TILE), fill, ground.scanner)


class Overview:
    """An observer that looks at a lattice of pixels, or at every point, to show where errors gather."""

    def __init__(self, ground: Ground) -> None:
        self._reach = reach = ground.reach()
        side = max(reach.width, reach.height)
        self._step = math.ceil(side / 400)
        self._cell = (
            math.ceil(side / 50) if isinstance(ground.reference, PointLayer) else 1 if side <= 400 else 3 * self._step
        )
        self._shape = math.ceil(reach.height / self._cell), math.ceil(reach.width / self._cell)
        self._parts = [np.zeros((3, 0), np.int32)]
        self._south_up = ground.grid.transform[5] > 0

    def see(self, runs: Runs) -> np.ndarray:
        window, step, reach = runs.window, self._step, self._reach
        positions, run = runs.starts, np.arange(len(runs.starts)) if runs.points is not None else None
        if run is None:
            rows = np.arange(window.y + -window.y % step, window.bottom, step)
            positions = window.position(
                np.arange(window.x + -window.x % step, window.right, step), rows[:, None]
            ).ravel()
            run = runs.find(positions)
            positions, run = positions[run >= 0], run[run >= 0]
        columns, rows = window.pixel(positions)
        cells = np.ravel_multi_index(
            ((rows - reach.y) // self._cell, (columns - reach.x) // self._cell), self._shape, "clip"
        )
        return np.array([cells, runs.reference[run], runs.maps[0][run]], np.int32)

    def merge(self, part: np.ndarray) -> None:
        self._parts.append(part)

    def error_shares(self, reading: Reading) -> np.ndarray:
        """The share of wrong samples in each cell, north up; NaN where there is none."""
        cells, reference_ids, map_ids = np.concatenate(self._parts, axis=1)
        reference, mapped = reading.reference[reference_ids], reading.map[map_ids]
        counted, size = (reference >= 0) & (mapped >= 0), math.prod(self._shape)
        shares = ratio(
            np.bincount(cells[counted & (reference != mapped)], minlength=size),
            np.bincount(cells[counted], minlength=size),
        )
        return shares.reshape(self._shape)[:: -1 if self._south_up else 1]
