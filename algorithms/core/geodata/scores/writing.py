"""Writes a raster with a value for every pixel of a raster of scores."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

import numpy as np

from ..io.raster import Raster
from ..io.raster_writing import TILE, Coding, Piece, write_codes
from ..scanner import Scanner
from ..space.grid import Window, window_shape

_NO_CONFIDENCE = -1


def write_whole(
    path: Path, raster: Raster, coding: Coding, compute: Callable[[Window], np.ndarray], scanner: Scanner
) -> None:
    """`compute` is asked for pieces small enough to read all bands of."""

    def fill(window: Window) -> Piece:
        values = np.empty(window.shape, coding.dtype)
        for piece in raster.pieces(window):
            values[piece.within(window)] = compute(piece)
        return window, values

    shape = window_shape([raster.block], raster.grid.width, scanner.window_pixels)
    windows = raster.grid.window.split(*(-(-side // TILE) * TILE for side in shape))
    write_codes(path, raster.grid, coding, windows, fill, scanner)


def write_confidence(path: Path, raster: Raster, compute: Callable[[Window], np.ndarray], scanner: Scanner) -> None:
    """Shares as Float32; `compute` gives NaN where there is none."""
    coding = Coding(np.dtype(np.float32), _NO_CONFIDENCE)
    write_whole(path, raster, coding, lambda piece: np.fmax(compute(piece), _NO_CONFIDENCE), scanner)
