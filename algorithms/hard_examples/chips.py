"""Writes examples as pairs of training chips: the imagery and the reference, both on the map's grid."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from osgeo import gdal, gdal_array

from ..core.errors import GeoF1Error
from ..core.findings import Finding, note, warning
from ..core.geodata.gdal_calls import checked, required
from ..core.geodata.io.raster import Raster, RasterSource
from ..core.geodata.io.raster_writing import type_for_codes
from ..core.geodata.space.grid import Grid, Window
from ..core.geodata.space.warp import AlignedRaster
from ..core.geodata.wording import CANNOT_READ, CANNOT_WRITE
from ..core.metrics.classes.values import MapClass
from ..core.report.colors import class_color
from . import wording
from .places import Example
from .wrong_pixels import WrongPixels

_FOLDERS = ("images", "labels")
_READ_SIDE = 1024  # of the imagery's pixels that are read at a time


@dataclass(frozen=True)
class Chips:
    """The file name of each example's chips, or None if it has no imagery."""

    names: list[str | None]
    findings: list[Finding]


def align_imagery(source: RasterSource, grid: Grid) -> AlignedRaster:
    """The first band tells where the imagery lies and has data; all bands are copied."""
    return AlignedRaster(Raster(replace(source, band=1)), grid)


def _free_names(folder: Path, map_name: str, count: int) -> list[str]:
    """Names that go on from the highest number in the folder, so that a second round replaces nothing."""
    stem = re.sub(r"\W+", "_", map_name).strip("_")[:40] or "chip"
    files = (path.name for name in _FOLDERS for path in (folder / name).glob("*"))
    numbers = (int(found[1]) for file in files if (found := re.match(rf"{stem}_([0-9]+)\.", file, re.IGNORECASE)))
    last = max(numbers, default=0)
    return [f"{stem}_{last + rank:04}.tif" for rank in range(1, count + 1)]


def write_chips(
    examples: Sequence[Example], imagery: AlignedRaster, pixels: WrongPixels, *, draft: Path, folder: Path
) -> Chips:
    """Write into `draft` the files that are to be added to `folder`."""
    if not examples:
        return Chips([], [])
    names = _free_names(folder, pixels.aligned.maps[0].name, len(examples))
    classes, source = pixels.table.matrix.classes, imagery.raster.source
    in_colors, positive = any(map(_is_known_by_color, classes)), pixels.table.lookup.map_classes.positive
    if in_colors and positive is not None:  # the rest has no colour, so this makes a mask
        in_colors, classes = False, tuple(replace(entry, code=int(entry.code == positive)) for entry in classes)
    codes = _label_colors(classes) if in_colors else _label_codes(classes)[None]
    unlabelled = int(codes[0, 0])

    def write(named: tuple[str, Example]) -> str | None:
        name, example = named
        image_path, label_path = (draft / subfolder / name for subfolder in _FOLDERS)
        flags, reading = gdal.OF_RASTER | gdal.OF_VERBOSE_ERROR, CANNOT_READ(path=source.path)
        original = required(reading, gdal.OpenEx, source.path, flags, open_options=list(source.open_options))
        bands, has_imagery = _cut(original, imagery, example.chip)
        truth, _ = pixels.classes(example.chip)
        labels = codes.take(
            truth * (has_imagery if example.labelled is None else has_imagery & example.labelled), axis=1
        )
        if (labels == unlabelled).all():
            return None
        place = imagery.grid, example.chip
        nodata = None if 1 in source.declined_nodata else original.GetRasterBand(1).GetNoDataValue()
        checked(CANNOT_WRITE(path=name), _save, image_path, bands, *place, nodata, original)
        checked(CANNOT_WRITE(path=name), _save, label_path, labels, *place, unlabelled)
        return name

    for subfolder in _FOLDERS:
        (draft / subfolder).mkdir()
    written = pixels.aligned.scanner.map(list(zip(names, examples)), write)
    missing = written.count(None)
    if missing == len(examples):
        raise GeoF1Error(wording.IMAGERY_APART(layer=source.name))
    value = "#" + codes[:, 0].tobytes().hex() if in_colors else unlabelled
    findings = [note(wording.CHIPS_WRITTEN(count=len(written) - missing, folder=str(folder), value=value))]
    return Chips(written, findings + [warning(wording.WITHOUT_IMAGERY(count=missing))] * bool(missing))


def _is_known_by_color(entry: MapClass) -> bool:
    """Whether a class's code is only its colour's digits, which no model trains on."""
    return f"#{entry.code:06x}" in (entry.name, entry.code > 255 and entry.color)


def _label_colors(classes: Sequence[MapClass]) -> np.ndarray:
    """Red, green and blue of unlabelled ground, which is a grey at a level that no class has, then of the classes."""
    colors = [list(bytes.fromhex(class_color(entry)[1:])) for entry in classes]
    levels = {level for color in colors for level in color}
    grey = min(range(256), key=lambda level: (level in levels, abs(level - 128)))
    return np.array([[grey] * 3, *colors], np.uint8).T


def _label_codes(classes: Sequence[MapClass]) -> np.ndarray:
    """The value for unlabelled ground, which is the highest of the smallest type that will do, then the classes'."""
    kind = type_for_codes(codes := [entry.code for entry in classes], signed=("int16", "int32"))
    return np.array([kind.max, *codes], kind.dtype)


def _cut(original: Any, imagery: AlignedRaster, chip: Window) -> tuple[np.ndarray, np.ndarray]:
    """The bands under the centres of a chip's pixels, shaped (bands, rows, columns), and where they have data."""
    raster, reading = imagery.raster, CANNOT_READ(path=imagery.raster.source.path)
    kinds = {original.GetRasterBand(number).DataType for number in range(1, original.RasterCount + 1)}
    dtype = raster.dtype if len(kinds) == 1 else np.result_type(*map(gdal_array.GDALTypeCodeToNumericTypeCode, kinds))
    fill = raster.nodata if raster.nodata is not None else 0
    bands, has_data = np.full((original.RasterCount, chip.size), fill, dtype), np.zeros(chip.size, bool)
    side = max(int(_READ_SIDE / max(imagery.scale, 1)), 1)
    for part in chip.split(side, side):
        centres = part.pixel(np.arange(part.size))
        columns, rows = np.floor(imagery.locate(*centres))
        inside = (columns >= 0) & (columns < raster.grid.width) & (rows >= 0) & (rows < raster.grid.height)
        if not inside.any():
            continue
        columns, rows = columns[inside].astype(np.int64), rows[inside].astype(np.int64)
        window, there = Window.around(columns, rows), chip.position(*centres)[inside]
        stored = np.empty((len(bands), window.height, window.width), dtype)
        required(reading, original.ReadAsArray, window.x, window.y, window.width, window.height, stored)
        positions, gaps = window.position(columns, rows), raster.read(window).gaps
        bands[:, there] = values = stored.reshape(len(bands), -1)[:, positions]
        has_data[there] = ~raster.is_nodata(values).all(axis=0) & (gaps is None or gaps.take(positions) == 0)
    return bands.reshape(-1, *chip.shape), has_data.reshape(chip.shape)


def _save(path: Path, bands: np.ndarray, grid: Grid, chip: Window, nodata: Any, original: Any = None) -> None:
    """The bands are described as those of `original` are."""
    dataset = gdal.GetDriverByName("MEM").CreateCopy("", gdal_array.OpenArray(bands))
    if grid.is_georeferenced:
        dataset.SetGeoTransform(grid.part(chip).transform)
    if grid.crs.wkt:
        dataset.SetSpatialRef(grid.crs.reference)
    for number in range(1, len(bands) + 1):
        band = dataset.GetRasterBand(number)
        if nodata is not None:
            band.SetNoDataValue(float(nodata))
        if original:
            _describe_like(band, original.GetRasterBand(number))
    # Before version 3.7, GDAL has no type for signed bytes.
    is_signed = bands.dtype == np.int8 and dataset.GetRasterBand(1).DataType == gdal.GDT_Byte
    options = ["COMPRESS=DEFLATE", *["PIXELTYPE=SIGNEDBYTE"] * is_signed]
    gdal.GetDriverByName("GTiff").CreateCopy(str(path), dataset, options=options)


def _describe_like(band: Any, original: Any) -> None:
    band.SetDescription(original.GetDescription())
    band.SetColorInterpretation(original.GetColorInterpretation())
    band.SetColorTable(original.GetColorTable())
    band.SetScale(original.GetScale() or 1)
    band.SetOffset(original.GetOffset() or 0)
