"""Reads the very many small files of a folder.

Opening a file as a `Raster` takes twenty times as long as reading a chip. So files that store their values alike are
one `Sort`, of which one file is opened in full; it decodes and encodes the bare arrays of the others.
"""

from __future__ import annotations

import os
import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from osgeo import gdal

from ..core.errors import GeoF1Error
from ..core.geodata.gdal_calls import GdalError, checked, required
from ..core.geodata.io.class_raster import encoding_of, open_classes
from ..core.geodata.io.encodings import class_names
from ..core.geodata.io.raster import Pixels, Raster, RasterSource, is_lossy
from ..core.geodata.scan.raster_layer import RasterLayer, open_layer
from ..core.geodata.scanner import Scanner
from ..core.geodata.space.grid import Window
from ..core.geodata.wording import CANNOT_READ
from ..core.metrics.classes.class_rules import ClassRules
from ..core.metrics.classes.values import Encoding, LayerValues, Role, fold
from ..core.parameters import Param
from . import wording
from .listing import File
from .value_pool import ValuePool

# The formats whose files hold nothing that a `Storage` does not tell.
_BARE_FORMATS = ("PNG", "GTiff", "JPEG")
_UNPLACED = ((0, 1, 0, 0, 0, 1), (0, 1, 0, 0, 0, -1))
_FLAGS = gdal.OF_RASTER | gdal.OF_READONLY | gdal.OF_VERBOSE_ERROR
_SURVEYED_FILES, _SURVEY_ROUNDS = 16, 16
_SCENE_VALUES = 2**22


class Storage(NamedTuple):
    """What gives a file's stored values their meaning. `palette` is its first colours."""

    bands: int
    data_type: int
    nodata: str
    palette: tuple[tuple[int, ...], ...]
    mask_flags: int = 0
    scaling: tuple[float, float] = (1, 0)
    is_lossy: bool = False
    band_names: tuple[str, ...] = ()


@dataclass
class Chip:
    """An open file. `transform` is None if it is not georeferenced. Of a bare one, the `stored` values tell all."""

    file: File
    dataset: Any
    size: tuple[int, int]
    transform: tuple[float, ...] | None
    storage: Storage
    is_bare: bool
    stored: bytes | None = None

    @property
    def is_scene(self) -> bool:
        """Whether it is too large to read at once."""
        width, height = self.size
        return width * height * self.storage.bands > _SCENE_VALUES


@dataclass(frozen=True, eq=False)
class Sort:
    """The files of one `Storage`: `layer` is `example` opened in full, and `dtype` that of the stored values."""

    example: File
    layer: RasterLayer
    dtype: np.dtype


class FolderReader:
    """The files of the predictions or of the labels. Any thread may read."""

    def __init__(self, files: Sequence[File], band: int | None, band_parameter: Param) -> None:
        self.files = files
        self.name = os.path.basename(files[0].root)
        self._source = RasterSource("", self.name, band, band_parameter)
        self._sorts: dict[Storage, Sort] = {}
        self._lock = threading.Lock()
        self._pool = ValuePool()

    def pooled(self, sort: Sort, indices: np.ndarray) -> np.ndarray:
        """Indices into a sort's codebook as indices into the folder's `values`."""
        return self._pool.indices(sort.layer.codebook.values)[indices]

    def values(self, role: Role, rules: ClassRules, scanner: Scanner) -> LayerValues:
        """The values of all files that were read, as one layer."""
        for storage in sorted(self._sorts):
            sort = self._sorts[storage]
            self._pool.add(sort.layer.values(role, scanner, all_seen=True), sort.example.name)
        return self._pool.layer(rules)

    def open(self, file: File, *, whole: bool = False) -> Chip:
        """With `whole`, a bare chip is read at once."""
        return required(CANNOT_READ(path=file.name), _load if whole else _open, file, self._source.band)

    def pixels(self, chip: Chip) -> Pixels:
        """All of a chip that was opened whole, to be encoded by the codebook of its sort."""
        sort, (width, height) = self.sort(chip), chip.size
        if chip.stored is None:
            return open_classes(self.source(chip)).read(Window(0, 0, width, height))
        stored = np.frombuffer(chip.stored, sort.dtype)
        if chip.storage.bands == 1 and not chip.storage.is_lossy:
            return Pixels(stored)
        return sort.layer.raster.decode(stored.reshape(-1, height, width))

    def source(self, chip: Chip) -> RasterSource:
        """A chip as a raster that is read like the others of its sort."""
        return replace(self.sort(chip).layer.raster.source, path=chip.file.path)

    def crs_wkt(self, file: File) -> str:
        """This takes as long as reading several chips, so it is not asked of every file."""
        return str(checked(CANNOT_READ(path=file.name), self.open(file).dataset.GetProjection))

    def sort(self, chip: Chip) -> Sort:
        if chip.storage not in self._sorts:
            with self._lock:
                if chip.storage not in self._sorts:
                    self._sorts[chip.storage] = self._new_sort(chip)
        return self._sorts[chip.storage]

    def _new_sort(self, chip: Chip) -> Sort:
        source, storage = replace(self._source, path=chip.file.path), chip.storage
        raster, encoding = Raster(source), Encoding.PLAIN
        if len(raster.bands) > 1 or storage.is_lossy:
            # One chip may be all black, so several decide whether the bands are colours, scores or a lossy mask.
            rasters = [Raster(replace(source, path=file.path)) for file in self._spread(storage)] or [raster]
            raster = max(rasters, key=lambda other: len(other.bands))
            encoding = encoding_of(raster, [other for other in rasters if other.bands == raster.bands])
        sort = Sort(chip.file, open_layer(replace(raster.source, encoding=encoding)), raster.dtype)
        for other in islice(self._sorts.values(), _SURVEYED_FILES):
            _check_alike(other, sort)
        return sort

    def _spread(self, storage: Storage) -> list[File]:
        """Some files from all over the folder that are stored in this way; blank ones only if few others are met."""
        found: list[File] = []
        blank: list[File] = []
        step = -(-len(self.files) // _SURVEYED_FILES)
        for file in (file for start in range(min(step, _SURVEY_ROUNDS)) for file in self.files[start::step]):
            try:
                chip = self.open(file, whole=True)
            except GdalError:
                continue  # it is listed when its own turn comes
            if chip.storage == storage:
                (blank if chip.stored and not chip.stored.strip(chip.stored[:1]) else found).append(file)
            if len(found) == _SURVEYED_FILES:
                break
        return (found + blank)[:_SURVEYED_FILES]


def _open(file: File, band_number: int | None) -> Chip | None:
    """Each call into GDAL hands Python to another thread, so none is made that the format makes needless."""
    # Told what lies beside the file, GDAL does not list the folder again for each.
    dataset = gdal.OpenEx(file.path, _FLAGS, sibling_files=[f"{file.stem}.{file.extension}", *file.sidecars])
    if dataset is None or not (count := dataset.RasterCount):
        return None
    band, driver = dataset.GetRasterBand(min(band_number or 1, count)), dataset.GetDriver().ShortName
    size, table = (dataset.RasterXSize, dataset.RasterYSize), band.GetColorTable()
    palette = tuple(map(table.GetColorEntry, range(min(table.GetCount(), 4)))) if table else ()
    values = count, band.DataType, str(band.GetNoDataValue()), palette
    if driver == "PNG" and not file.sidecars:
        return Chip(file, dataset, size, None, Storage(*values), is_bare=True)
    flags, transform = band.GetMaskFlags(), dataset.GetGeoTransform()
    numbers = range(1, count + 1) if count > 1 and not band_number else ()
    names = class_names([dataset.GetRasterBand(number).GetDescription() for number in numbers])
    storage = Storage(*values, flags, (band.GetScale() or 1, band.GetOffset() or 0), is_lossy(dataset), names)
    is_bare = flags != gdal.GMF_PER_DATASET and driver in _BARE_FORMATS
    return Chip(file, dataset, size, None if transform in _UNPLACED else transform, storage, is_bare)


def _load(file: File, band_number: int | None) -> Chip | None:
    chip = _open(file, band_number)
    if chip is None or chip.is_scene or not chip.is_bare:
        return chip
    # The spacing changes nothing for one band, but spares older PNG drivers a copy pixel by pixel.
    chip.stored = chip.dataset.ReadRaster(buf_band_space=1 if chip.storage.bands == 1 else None)
    # libjpeg only warns of a file that is cut short, and fills the rest with grey.
    if chip.storage.is_lossy and gdal.GetLastErrorType() == gdal.CE_Warning:
        raise RuntimeError(gdal.GetLastErrorMsg())
    return None if chip.stored is None else chip


def _check_alike(first: Sort, second: Sort) -> None:
    """Stop where one value means different things in two files of a folder."""
    rasters = first.layer.raster, second.layer.raster
    names = dict(zip(("first", "second"), sorted([first.example.name, second.example.name])))
    stacks = [tuple(map(fold, raster.band_names)) if raster.encoding is Encoding.SCORES else () for raster in rasters]
    if len(set(map(len, stacks))) > 1 or len(set(filter(any, stacks))) > 1:
        raise GeoF1Error(wording.STACKS_DIFFER(**names))
    # The first value of each colour, since palettes are padded with black.
    ours, theirs = ({color: value for value, color in sorted(r.legend.colors.items(), reverse=True)} for r in rasters)
    is_mixed = bool(ours or theirs) and any(raster.encoding is Encoding.COLORS for raster in rasters)
    if is_mixed or any(ours[color] != theirs[color] for color in ours.keys() & theirs.keys() - {"#000000"}):
        raise GeoF1Error(wording.PALETTES_DIFFER(**names))
