"""Cuts a grid into windows that suit the blocks of the rasters read on it, and keep memory bounded."""

from __future__ import annotations

from collections.abc import Sequence

from ..space.grid import Grid, Window, window_shape
from ..space.warp import AlignedRaster


def plan_windows(
    grid: Grid, rasters: Sequence[AlignedRaster], pixels: int, multiple: int, margin: int, *, tall: bool
) -> list[Window]:
    """Windows of about `pixels`, whose sides are a `multiple`. `margin` is how far beyond each will be read.

    `tall` ones are twice as large, unless the blocks have made them larger already.
    """
    # Windows shrink where a finer raster has to be read under them, or many or wide values at once.
    load = max(max(raster.scale for raster in rasters) ** 2 / 8, len(rasters) / 4, 1)
    load = max(load, max(raster.raster.dtype.itemsize for raster in rasters) / 2)
    pixels = max(int(pixels / load), 1)
    width, height = window_shape([raster.block for raster in rasters] if load < 8 else [(1, 1)], grid.width, pixels)
    # A margin makes GDAL decode the blocks all round a window, which weighs less on a taller one.
    height = -(-height * (2 if margin or (tall and width * height <= pixels) else 1) // multiple) * multiple
    width = min(width, max(8 * pixels // height, 1))
    # With their margin, windows that start just past a block's edge cross one edge instead of two.
    lead = -(-margin // multiple) * multiple if multiple <= 256 else 0
    return grid.window.split(-(-width // multiple) * multiple, height, lead)
