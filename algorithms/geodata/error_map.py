"""Where a map is wrong: as a raster on its grid."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from ..metrics.crosstab import CrossTable
from .grid import Window
from .ground import Ground
from .writing import TILE, Coding, Piece, write_codes


def write_error_map(path: Path, ground: Ground, table: CrossTable, legend: dict[int, tuple[str, str]]) -> None:
    """Write each counted pixel as the code of its cell of the confusion matrix, and the rest as no-data 0."""
    reading, matrix = table.reading, table.matrix
    reference, mapped = np.meshgrid(reading.reference, reading.map, indexing="ij")
    counted = (reference >= 0) & ((mapped >= 0) | table.count_unmapped)
    codes = np.where(counted, matrix.cell_code(reference, mapped), 0)
    codes = codes.astype(np.min_scalar_type(max(legend, default=0)))

    def fill(window: Window) -> Piece:
        stack = ground.stack(window)
        if stack and (plain := stack.as_bytes()):
            return plain.window, plain.look_up(codes)
        runs = stack.runs() if stack else None
        if runs is None:
            return None
        return runs.window, runs.to_array(codes.take(runs.reference * np.array([codes.shape[1]]) + runs.maps[0]), 0)

    windows = ground.windows(multiple=TILE, as_bytes=True)
    write_codes(path, ground.grid, Coding(codes.dtype, 0, legend), windows, fill, ground.scanner)
