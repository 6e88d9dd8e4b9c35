"""Reads a raster file, window by window, from any thread."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from osgeo import gdal, gdal_array

from ...errors import GeoF1Error
from ...metrics.classes.values import Encoding, Legend
from ...parameters import Param
from ...sentences import Message
from ..gdal_calls import checked, required
from ..secrets import without_secrets
from ..space.crs import Crs
from ..space.grid import Grid, Window, window_shape
from ..wording import CANNOT_READ
from . import wording
from .encodings import FILL_VALUE, alpha_is_a_class, class_names, unscored
from .stored_legend import stored_legend
from .virtual_rasters import files_under, footprint_of

# Why a pixel has no value, in `Pixels.gaps`; 0 is no gap.
OUTSIDE, MASKED = 1, 2
# Marks the masks that `tunethreshold` writes.
THRESHOLDED = "GEOF1_THRESHOLD"
# Marks a raster whose values are classes already, which a class table must not recode again.
CLASSIFIED = "GEOF1_CLASSES"
# These formats read the missing end of a file as zeros.
_ZERO_FILLING = ("ENVI", "EHdr", "ERS", "RRASTER", "PAux", "GenBin")
_PIECE_BYTES = 2**23
_SAMPLE_SIDE = 256


@dataclass(frozen=True)
class RasterSource:
    """A raster as QGIS shows it. With no `encoding`, how it states its classes is told from the file."""

    path: str
    name: str
    band: int | None = None
    band_parameter: Param | Message = Param.BAND  # what chooses another band
    crs: Crs = field(default_factory=Crs)
    declined_nodata: frozenset[int] = frozenset()  # bands whose declared no-data is switched off
    nodata_ranges: dict[int, tuple[tuple[float, float], ...]] = field(default_factory=dict)  # by band, inclusive
    legend: Legend = field(default_factory=Legend)
    open_options: tuple[str, ...] = ()
    encoding: Encoding | None = None


@dataclass(frozen=True)
class Pixels:
    """A window's raw values and, if any pixel has none, the reasons."""

    values: np.ndarray
    gaps: np.ndarray | None = None


class Raster:
    """An opened source. Every thread gets its own GDAL handle, since one cannot be shared."""

    encoding = Encoding.PLAIN

    def __init__(self, source: RasterSource) -> None:
        self.source = source
        self._failure = CANNOT_READ(path=source.path)
        self._handles = threading.local()
        dataset = _open(source)
        bands = {number: dataset.GetRasterBand(number) for number in range(1, dataset.RasterCount + 1)}
        self._check_band(len(bands))
        self._numbers = list(bands)
        self._called_alpha = [n for n, band in bands.items() if band.GetColorInterpretation() == gdal.GCI_AlphaBand]
        self._descriptions = {number: band.GetDescription() for number, band in bands.items()}
        number = source.band or next((number for number in bands if number not in self._called_alpha), 1)
        band = bands[number]
        flags = band.GetMaskFlags()
        self._mask_of = None if flags & (gdal.GMF_ALL_VALID | gdal.GMF_ALPHA) or flags == gdal.GMF_NODATA else number
        self._footprint = checked(self._failure, footprint_of, dataset, number)
        self._types = {number: self._read_type(band) for number, band in bands.items()}
        self.grid = self._read_grid(dataset)
        self.block: tuple[int, int] = _block_size(dataset, band)
        self.dtype = self._types[number]
        self.scalings = {number: (band.GetScale() or 1, band.GetOffset() or 0) for number, band in bands.items()}
        self.scale, self.offset = self.scalings[number]
        self._declared = None if number in source.declined_nodata else _as_stored(band.GetNoDataValue(), self.dtype)
        self.nodata = self._declared
        self.nodata_ranges = source.nodata_ranges.get(number, ())
        self.is_lossy = is_lossy(dataset)
        self.is_thresholded = dataset.GetMetadataItem(THRESHOLDED) is not None
        self.is_classified = dataset.GetMetadataItem(CLASSIFIED) is not None
        self.legend = source.legend.over(stored_legend(band))
        self._check_length(dataset)

    @cached_property
    def bands(self) -> list[int]:
        """The numbers of the bands that are read: the chosen one, or all but an alpha band."""
        return [self.source.band] if self.source.band else [n for n in self._numbers if n not in self._alphas]

    @property
    def band_names(self) -> tuple[str, ...]:
        """The class that each band's description names, or a blank."""
        return class_names([self._descriptions[number] for number in self.bands])

    def read(self, window: Window) -> Pixels:
        """One band of a window at full resolution. With no band chosen, all must be the same."""
        return self._to_pixels(*self.read_bands(window))

    def decode(self, stored: np.ndarray) -> Pixels:
        """As `read`, from all the bands of another file like this one, shaped (bands, rows, columns)."""
        gaps = _hidden([stored[number - 1] for number in self._alphas])
        return self._to_pixels(stored[[number - 1 for number in self.bands]], gaps)

    def read_bands(self, window: Window) -> tuple[np.ndarray, np.ndarray | None]:
        """The stored values, shaped (bands, rows, columns), and the gaps as in `Pixels`."""
        return self._read(window, self.bands, self._alphas)

    def windows(self, pixels: int) -> list[Window]:
        """The whole raster in windows of about so many pixels, along the file's blocks."""
        return self.grid.window.split(*window_shape([self.block], self.grid.width, pixels))

    def pieces(self, window: Window) -> list[Window]:
        """Cut a window along the file's blocks, so that reading all bands of a piece takes little memory."""
        pixels = _PIECE_BYTES // sum(dtype.itemsize for dtype in self._types.values())
        return window.cut(*window_shape([self.block], self.grid.width, pixels))

    def samples(self) -> list[np.ndarray]:
        """All of a small raster, or windows spread over a large one, with 0 in the gaps."""
        return self._samples(self.bands, self._alphas)

    def is_nodata(self, raw: np.ndarray) -> np.ndarray:
        """Which stored values are declared no-data, NaN or a fill value."""
        blank = np.zeros(raw.shape, bool) if self.nodata is None else raw == self.nodata
        if raw.dtype.kind == "f" and not (usual := np.abs(raw) < FILL_VALUE).all():
            blank |= ~usual & ~np.isinf(raw)
        for low, high in self.nodata_ranges:
            shown = self.scaled(raw)
            blank |= (low <= shown) & (shown <= high)
        return blank

    def blanks(self, pixels: Pixels) -> np.ndarray:
        """Which pixels have no value, for a raster of measurements rather than classes."""
        blank = self.is_nodata(pixels.values)
        return blank if pixels.gaps is None else blank | (pixels.gaps > 0)

    def scaled(self, raw: Any) -> Any:
        """Stored values as QGIS shows them."""
        return raw if (self.scale, self.offset) == (1, 0) else np.asarray(raw, float) * self.scale + self.offset

    def _to_pixels(self, bands: np.ndarray, gaps: np.ndarray | None) -> Pixels:
        if not all(np.array_equal(bits(bands[0]), bits(other)) for other in bands[1:]):
            source = self.source
            raise GeoF1Error(wording.BANDS_DIFFER(layer=source.name, count=len(bands), parameter=source.band_parameter))
        return Pixels(bands[0], gaps)

    @cached_property
    def _alphas(self) -> list[int]:
        """The bands that hide pixels."""
        called = [number for number in self._called_alpha if number != self.source.band]
        if len(called) == len(self._numbers):
            return []
        return [] if called == self._numbers[-1:] and alpha_is_a_class(self._samples(self._numbers, ())) else called

    def _samples(self, numbers: Sequence[int], alphas: Sequence[int]) -> list[np.ndarray]:
        """A few windows, or more if those are empty. They are in the file's order, which a PNG or JPEG needs."""
        whole = self.grid.window
        is_small = whole.size * len(numbers) * self._types[numbers[0]].itemsize <= _PIECE_BYTES // 2
        windows = [whole] if is_small else whole.split(_SAMPLE_SIDE, _SAMPLE_SIDE)
        few = min(max(len(windows) // 64, 6), 24)
        found: list[np.ndarray] = []
        for count in (few, 256):
            # Multiples of the golden ratio fall into no pattern of rows or columns.
            for index in np.unique((np.arange(1, count + 1) * 0.618034 % 1 * len(windows)).astype(int)):
                values, gaps = self._read(windows[index], numbers, alphas)
                if gaps is not None:
                    values[:, gaps > 0] = 0
                if self.is_lossy or not unscored(values, self._declared).all():
                    found.append(values)
                if len(found) == few:
                    break
            if found or is_small:
                break
        return found or [values]

    def _read(
        self, window: Window, numbers: Sequence[int], alphas: Sequence[int]
    ) -> tuple[np.ndarray, np.ndarray | None]:
        values, *masks = required(self._failure, self._call_gdal, window, [*numbers, *alphas])
        gaps = _hidden([*masks, *values[len(numbers) :]])
        if self._footprint and (uncovered := checked(self._failure, self._footprint.uncovered, window)) is not None:
            gaps = np.where(uncovered, np.uint8(OUTSIDE), np.uint8(0) if gaps is None else gaps)
        return values[: len(numbers)], gaps

    def _call_gdal(self, window: Window, numbers: list[int]) -> list[np.ndarray] | None:
        """The bands, then the mask if any. Few calls into GDAL matter, since each hands Python to another thread."""
        handles, place = self._handles, (window.x, window.y, window.width, window.height)
        if not hasattr(handles, "dataset"):
            handles.dataset = _open(self.source)
            handles.bands = {number: handles.dataset.GetRasterBand(number) for number in self._numbers}
            handles.mask = handles.bands[self._mask_of].GetMaskBand() if self._mask_of else None
        dtype = np.result_type(*(self._types[number] for number in numbers))
        if len(numbers) == 1:
            arrays = [gdal_array.BandReadAsArray(handles.bands[numbers[0]], *place)]
        else:
            # Before version 3.7, GDAL reads signed bytes as unsigned ones.
            is_disguised = dtype == np.int8 and handles.bands[numbers[0]].DataType == gdal.GDT_Byte
            buffer = np.empty((len(numbers), window.height, window.width), np.uint8 if is_disguised else dtype)
            arrays = [handles.dataset.ReadAsArray(*place, buf_obj=buffer, band_list=numbers)]
        if handles.mask and gdal.GetLastErrorType() < gdal.CE_Failure:
            arrays.append(gdal_array.BandReadAsArray(handles.mask, *place))
        if any(array is None for array in arrays) or gdal.GetLastErrorType() >= gdal.CE_Failure:
            return None
        # Left alone, GDAL's block cache grows to 5% of the machine's memory.
        handles.dataset.FlushCache()
        if handles.mask:
            handles.mask.FlushCache()
        return [arrays[0].view(dtype).reshape(-1, window.height, window.width), *arrays[1:]]

    def _check_band(self, count: int) -> None:
        source = self.source
        if not count:
            raise GeoF1Error(wording.SEVERAL_DATASETS(layer=source.name))
        if source.band is not None and not 1 <= source.band <= count:
            raise GeoF1Error(
                wording.NO_SUCH_BAND(parameter=source.band_parameter, band=source.band, layer=source.name, count=count)
            )

    def _read_grid(self, dataset: Any) -> Grid:
        transform = dataset.GetGeoTransform()
        size = dataset.RasterXSize, dataset.RasterYSize
        if transform != (0, 1, 0, 0, 0, 1):
            return Grid(*size, transform, self.source.crs)
        if dataset.GetGCPCount() or dataset.GetMetadata("RPC"):
            raise GeoF1Error(wording.CONTROL_POINTS(layer=self.source.name))
        # QGIS draws a raster without georeferencing below the x axis.
        return Grid(*size, (0, 1, 0, 0, 0, -1), self.source.crs, is_georeferenced=False)

    def _read_type(self, band: Any) -> np.dtype:
        dtype = np.dtype(gdal_array.GDALTypeCodeToNumericTypeCode(band.DataType))
        if dtype.kind == "c":
            raise GeoF1Error(wording.COMPLEX_NUMBERS(layer=self.source.name))
        if dtype != np.uint8:
            return dtype
        # Before version 3.7, GDAL tells signed bytes by a metadata item; later ones warn when asked for it.
        structure = checked(self._failure, band.GetMetadata, "IMAGE_STRUCTURE") or {}
        return np.dtype(np.int8) if structure.get("PIXELTYPE") == "SIGNEDBYTE" else dtype

    def _check_length(self, dataset: Any) -> None:
        driver, files = dataset.GetDriver().ShortName, dataset.GetFileList() or [""]
        envi = dataset.GetMetadata("ENVI") or {}
        if driver == "netCDF":
            handle = gdal.VSIFOpenL(files[0], "rb")
            uncompressed = bool(handle) and gdal.VSIFReadL(1, 3, handle) == b"CDF"
            if handle:
                gdal.VSIFCloseL(handle)
        else:
            uncompressed = driver in _ZERO_FILLING and envi.get("file_compression", "0") == "0"
        if uncompressed and not dataset.GetRasterBand(1).GetMetadataItem("NBITS", "IMAGE_STRUCTURE"):
            length = max(status.size for name in files if (status := gdal.VSIStatL(name)))
            if length < self.grid.window.size * dataset.RasterCount * self.dtype.itemsize:
                raise GeoF1Error(wording.TRUNCATED(path=without_secrets(self.source.path)))


def files_of(source: RasterSource) -> list[str]:
    """The files that a raster is read from, under any depth of virtual rasters."""
    return files_under(_open(source))


def is_lossy(dataset: Any) -> bool:
    """Whether a dataset's compression has changed its values."""
    structure = dataset.GetMetadata("IMAGE_STRUCTURE") or {}
    is_jpeg = dataset.GetDriver().ShortName == "JPEG" or structure.get("COMPRESSION") in ("JPEG", "YCbCr JPEG")
    return is_jpeg or structure.get("COMPRESSION_REVERSIBILITY") == "LOSSY"


def _open(source: RasterSource) -> Any:
    flags = gdal.OF_RASTER | gdal.OF_READONLY | gdal.OF_VERBOSE_ERROR
    return required(
        CANNOT_READ(path=source.path), gdal.OpenEx, source.path, flags, open_options=list(source.open_options)
    )


def bits(values: np.ndarray) -> np.ndarray:
    """Values as unsigned integers of the same size, under which a NaN equals itself."""
    return values.view(f"u{values.itemsize}")


def _hidden(masks: Sequence[np.ndarray]) -> np.ndarray | None:
    """The gaps that mask or alpha bands make."""
    return np.logical_or.reduce([mask == 0 for mask in masks]).view(np.uint8) * np.uint8(MASKED) if masks else None


def _block_size(dataset: Any, band: Any) -> tuple[int, int]:
    """A VRT reports blocks of 128 pixels, whatever its sources have; 512 suits most of those."""
    return (512, 512) if dataset.GetDriver().ShortName == "VRT" else tuple(band.GetBlockSize())


def _as_stored(nodata: float | None, dtype: np.dtype) -> Any:
    """The declared no-data value in the band's own type; None if no pixel can hold it."""
    if nodata is None or np.isnan(nodata):
        return None
    if dtype.kind == "f":
        return dtype.type(nodata)
    fits = np.iinfo(dtype).min <= nodata <= np.iinfo(dtype).max and nodata == int(nodata)
    return dtype.type(int(nodata)) if fits else None
