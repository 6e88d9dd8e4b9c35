"""A raster as a layer of classes on the map's grid."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...metrics.classes.class_rules import ClassRules
from ...metrics.classes.layer_classes import could_be_mask
from ...metrics.classes.values import MAX_CLASSES, Encoding, Gap, Kind, LayerValues, Role
from ...metrics.ledger import Status
from ..io.class_raster import open_classes
from ..io.codebook import RasterCodebook
from ..io.raster import Raster, RasterSource, bits
from ..scanner import Scanner
from ..space.grid import Grid, Window
from ..space.warp import AlignedRaster
from .patches import PixelPatch

# To tell a mask from a map of classes, at most this many windows are read, spread over the file.
_SURVEY_WINDOWS = 256


class RasterLayer:
    """A raster of classes on a grid."""

    absent = Status.OUTSIDE_REFERENCE

    def __init__(self, raster: Raster, grid: Grid) -> None:
        self.raster, self.aligned, self.codebook = raster, AlignedRaster(raster, grid), RasterCodebook(raster)
        self.name, self.crs, self.extent = raster.source.name, raster.source.crs, raster.grid.bounds

    def patch(self, window: Window) -> PixelPatch | None:
        """None if the window lies outside the raster."""
        pixels = self.aligned.read(window)
        return None if pixels is None else PixelPatch(window, pixels, self.codebook)

    def absent_index(self) -> int | None:
        """The index that stands where the layer says nothing, if there is such ground."""
        return self.codebook.find(Gap.OUTSIDE)

    def values(self, role: Role, scanner: Scanner, *, all_seen: bool, rules: ClassRules | None = None) -> LayerValues:
        """The values met so far. Unless they are `all_seen`, a raster that could be a mask is surveyed for more."""
        raster, codebook = self.raster, self.codebook
        if raster.is_thresholded:
            return LayerValues(self.name, role, Kind.THRESHOLDED, codebook.values, codebook.nodata)
        met = LayerValues(
            self.name,
            role,
            Kind.RASTER,
            codebook.values,
            codebook.nodata,
            raster.legend,
            is_recoded=raster.is_classified,
            encoding=raster.encoding,
            band_names=raster.band_names if raster.encoding is Encoding.SCORES else (),
        )
        if all_seen or not codebook.values or raster.encoding in (Encoding.SCORES, Encoding.LOSSY_MASK):
            return met
        return self._surveyed(met, rules or ClassRules(), scanner)

    def _surveyed(self, met: LayerValues, rules: ClassRules, scanner: Scanner) -> LayerValues:
        raster = self.raster
        found: set[int] = set()

        def distinct(window: Window) -> list[int]:
            pixels = raster.read(window)
            values = pixels.values.ravel() if pixels.gaps is None else pixels.values[pixels.gaps == 0]
            heads = np.unique(np.append(values[:1], values[1:][bits(values[1:]) != bits(values[:-1])]))
            shown = raster.scaled(heads[~self.codebook.never_classes(heads)])[:MAX_CLASSES].tolist()
            # A fraction is no class, but it does show that the raster is no mask.
            return [int(value) if value == int(value) else -(2**63) for value in shown]

        def is_no_mask() -> bool:
            return not could_be_mask(replace(met, surveyed=frozenset(found)), rules)

        if not is_no_mask():
            windows = raster.windows(2**20)
            spread = windows[:: -(-len(windows) // _SURVEY_WINDOWS)]
            scanner.scan(spread, distinct, found.update, until=is_no_mask, minor=True)
        return replace(met, surveyed=frozenset(found))


def open_layer(source: RasterSource, grid: Grid | None = None) -> RasterLayer:
    """On `grid`, or else on its own."""
    raster = open_classes(source)
    return RasterLayer(raster, grid or raster.grid)
