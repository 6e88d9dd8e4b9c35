"""Writes a raster of codes as a tiled, compressed GeoTIFF with its legend."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Optional

import numpy as np
from osgeo import gdal, gdal_array

from ...errors import GeoF1Error
from .. import wording
from ..gdal_calls import checked, required
from ..scanner import Scanner
from ..space.grid import Grid, Window

TILE = 256
Piece = Optional[tuple[Window, np.ndarray]]


@dataclass(frozen=True)
class Coding:
    """A raster's type and no-data value, and the label and colour of each code in the legend's order."""

    dtype: np.dtype
    nodata: int
    legend: Mapping[int, tuple[str, str]] = field(default_factory=dict)
    metadata: Mapping[str, str] = field(default_factory=dict)


def type_for_codes(codes: Sequence[int], signed: Sequence[str] = ("int32",)) -> np.iinfo:
    """The smallest type, unsigned or one of `signed`, that holds the codes and leaves its highest value for no-data."""
    ranges = (np.iinfo(name) for name in ("uint8", "uint16", *signed))
    return next((kind for kind in ranges if kind.min <= min(codes) and max(codes) < kind.max), np.iinfo("int64"))


def write_codes(
    path: Path | str,
    grid: Grid,
    coding: Coding,
    windows: Sequence[Window],
    fill: Callable[[Window], Piece],
    scanner: Scanner,
) -> None:
    """`fill` returns a part of each window and its pixels; all else is no-data. Windows should be whole tiles."""
    failure = wording.CANNOT_WRITE(path=Path(path).name)
    # Larger tiles, and a spare thread for each but the first, keep the compressors busier.
    side = TILE if any(window.x % (2 * TILE) or window.y % (2 * TILE) for window in windows) else 2 * TILE
    options = ["TILED=YES", f"BLOCKXSIZE={side}", f"BLOCKYSIZE={side}", "BIGTIFF=IF_SAFER"]
    options += ["COMPRESS=DEFLATE", "ZLEVEL=1", f"NUM_THREADS={2 * scanner.threads - 1}"]
    kind = gdal_array.NumericTypeCodeToGDALTypeCode(coding.dtype)
    create = gdal.GetDriverByName("GTiff").Create
    datasets = [required(failure, create, str(path), grid.width, grid.height, 1, kind, options)]

    def store(piece: Piece) -> None:
        if piece:
            window, pixels = piece
            band = datasets[0].GetRasterBand(1)
            checked(failure, band.WriteArray, pixels, window.x, window.y)
            checked(failure, band.FlushCache)

    try:
        checked(failure, _describe, datasets[0], grid, coding)
        scanner.scan(windows, fill, store)
    finally:
        checked(failure, datasets.clear)  # dropping the last reference closes the file


def check_whole(path: Path) -> None:
    """Refuse a GeoTIFF that lacks a block or the end of its legend. On a full disk GDAL may not complain."""
    dataset = required(wording.CUT_SHORT(path=path.name), gdal.Open, str(path))
    size, legend = path.stat().st_size, path.with_name(f"{path.name}.aux.xml")
    is_whole = not legend.exists() or legend.read_bytes().rstrip().endswith(b"</PAMDataset>")
    for band in map(dataset.GetRasterBand, range(1, dataset.RasterCount + 1)):
        width, height = band.GetBlockSize()
        for x, y in product(range(math.ceil(band.XSize / width)), range(math.ceil(band.YSize / height))):
            start, length = (band.GetMetadataItem(f"BLOCK_{key}_{x}_{y}", "TIFF") for key in ("OFFSET", "SIZE"))
            is_whole &= bool(start and length) and int(start) + int(length) <= size
    if not is_whole:
        raise GeoF1Error(wording.CUT_SHORT(path=path.name))


def _describe(dataset: gdal.Dataset, grid: Grid, coding: Coding) -> None:
    if grid.is_georeferenced:
        dataset.SetGeoTransform(grid.transform)
    if grid.crs.wkt:
        dataset.SetSpatialRef(grid.crs.reference)
    dataset.SetMetadata(dict(coding.metadata))
    band = dataset.GetRasterBand(1)
    band.SetNoDataValue(coding.nodata)
    if coding.legend and coding.dtype.itemsize <= 2:
        palette = gdal.ColorTable()
        for code, (_, color) in coding.legend.items():
            palette.SetColorEntry(code, (*bytes.fromhex(color[1:]), 255))
        band.SetColorTable(palette)
        band.SetCategoryNames([coding.legend.get(code, ("", ""))[0] for code in range(max(coding.legend) + 1)])
