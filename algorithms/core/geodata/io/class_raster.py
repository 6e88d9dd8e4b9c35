"""Opens a raster as one value a pixel, whether it holds codes, colours, scores or a lossy mask."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...errors import GeoF1Error
from ...metrics.classes.values import Encoding
from ..space.grid import Window
from . import wording
from .encodings import decode, has_grey_patch, recognise
from .raster import Pixels, Raster, RasterSource
from .score_stack import scores_in


def open_classes(source: RasterSource) -> Raster:
    """Unless the source states its encoding, a sample of a file with several bands or lossy compression is read."""
    raster = Raster(source)
    encoding = source.encoding or encoding_of(raster)
    return raster if encoding is Encoding.PLAIN else DecodedRaster(source, encoding)


def encoding_of(raster: Raster, alike: Sequence[Raster] = ()) -> Encoding:
    """How a raster states its classes; stops if that cannot be told. With rasters that are `alike`, they all tell."""
    if len(raster.bands) == 1 and not raster.is_lossy:
        return Encoding.PLAIN
    samples = [sample for other in alike or [raster] for sample in other.samples()]
    name, remedy = raster.source.name, raster.source.band_parameter
    return recognise(samples, name, remedy, is_lossy=raster.is_lossy, names=raster.band_names, nodata=raster.nodata)


class DecodedRaster(Raster):
    """`read` gives the values of `decode`; `dtype`, `nodata` and the scale are theirs.

    A pixel of a stack that is 0 in all bands has the value 0, unless that is declared no-data.
    """

    def __init__(self, source: RasterSource, encoding: Encoding) -> None:
        super().__init__(replace(source, band=None) if encoding is Encoding.SCORES else source)
        self.encoding = encoding
        self._stack = Raster(self.source) if encoding is Encoding.SCORES else None  # with its no-data as stored
        self.scale, self.offset = 1, 0
        self._keeps_zeros = not self.is_nodata(np.zeros(1, self.dtype)).any()
        if encoding is Encoding.COLORS:  # a grey is its own level, so no-data stays as it is
            self.dtype = np.dtype(np.uint32)
        elif self._stack:
            self.dtype, self.nodata, self.nodata_ranges = np.min_scalar_type(len(self.bands)), None, ()

    def read(self, window: Window) -> Pixels:
        values, gaps = np.empty(window.shape, self.dtype), None
        for piece in self.pieces(window):
            pixels = super().read(piece)
            values[piece.within(window)] = pixels.values
            if pixels.gaps is not None:
                gaps = np.zeros(values.shape, np.uint8) if gaps is None else gaps
                gaps[piece.within(window)] = pixels.gaps
        return Pixels(values, gaps)

    def _to_pixels(self, bands: np.ndarray, gaps: np.ndarray | None) -> Pixels:
        if self.encoding is Encoding.LOSSY_MASK and has_grey_patch(bands[len(bands) // 2]):
            raise GeoF1Error(wording.LOSSY_LABELS(layer=self.source.name))
        if not self._stack:
            return Pixels(decode(self.encoding, bands).astype(self.dtype, copy=False), gaps)
        scores = scores_in(self._stack, bands, gaps)
        values = decode(self.encoding, scores.values).astype(self.dtype, copy=False)
        if scores.gaps is None or not self._keeps_zeros:
            return Pixels(values, scores.gaps)
        scored = bands.any(axis=0) if gaps is None else bands.any(axis=0) | (gaps > 0)
        return Pixels(values * scored, scores.gaps * scored)
