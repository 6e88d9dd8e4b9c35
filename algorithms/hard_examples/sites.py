"""Sites as the places to rank. A site is a connected patch of one class of the reference, polygon or raster."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from osgeo import gdal, gdal_array, ogr

from ..core.geodata.gdal_calls import checked
from ..core.geodata.scan.components import Pieces, Seams, cut_rows
from ..core.geodata.scan.vector_layers import OutlineLayer
from ..core.geodata.space.grid import Window
from . import wording
from .places import Example, PlaceKind, chip_at
from .ranking import ERRORS, added_up
from .wrong_pixels import WrongPixels

_BATCH = 4096  # sites that are rated at a time
_FARTHEST = 2048  # pixels from its first error to which a site is outlined
_VIEW_MARGIN = 4


@dataclass(frozen=True)
class Sites:
    """A site's number is the position of its first wrong pixel in the grid."""

    pixels: WrongPixels
    size: int
    kind = PlaceKind.SITES

    def scan(self, rate: Callable[[np.ndarray], np.ndarray], merge: Callable[[np.ndarray], None]) -> None:
        errors = self._errors()
        firsts = np.flatnonzero(np.diff(errors["place"], prepend=-1))
        self.pixels.aligned.scanner.scan(np.split(errors, firsts[_BATCH::_BATCH]), rate, merge, minor=True)

    def example(self, place: int) -> Example:
        grid = self.pixels.aligned.grid
        row, column = divmod(place, grid.width)
        window, is_site, is_wrong = self._surroundings(column, row)
        box = Window.around(*window.pixel(np.flatnonzero(is_site)))
        x, y = box.x + box.width // 2, box.y + box.height // 2
        if max(box.width, box.height) > self.size:  # then the chip goes where the errors are
            columns, rows = window.pixel(np.flatnonzero(is_wrong))
            middle = np.hypot(columns - columns.mean(), rows - rows.mean()).argmin()
            x, y = int(columns[middle]), int(rows[middle])
        chip = chip_at(grid, x - self.size // 2, y - self.size // 2, self.size)
        labelled, shared = np.zeros((self.size, self.size), bool), chip.clipped(box)
        labelled[shared.within(chip)] = is_site[shared.within(window)]
        outline = checked(wording.CANNOT_OUTLINE(), _outline, is_site[box.within(window)], grid.part(box).transform)
        return Example(outline, chip, box.grown(_VIEW_MARGIN, grid.window), self._feature_id(column, row), labelled)

    def _errors(self) -> np.ndarray:
        """The ERRORS rows of all sites, which are whole only once all windows are joined."""
        grid, seams = self.pixels.aligned.grid, Seams(self.pixels.aligned.grid)
        parts, part_starts = [np.zeros(0, ERRORS)], [np.zeros(0, np.int64)]

        def find(window: Window) -> tuple[Pieces, np.ndarray, np.ndarray]:
            wrong, truth = self.pixels.find(window, window.width)
            pieces = _pieces(window, truth)
            piece = pieces.at(wrong.starts)
            errors = self.pixels.add_up(wrong, piece)
            spoiled, first_run = np.unique(piece, return_index=True)
            first = wrong.starts[first_run[np.searchsorted(spoiled, errors["place"])]]
            return pieces, errors, grid.window.position(*window.pixel(first))

        def add(found: tuple[Pieces, np.ndarray, np.ndarray]) -> None:
            pieces, errors, first = found
            errors["place"] += seams.count
            parts.append(errors)
            part_starts.append(first)
            seams.add(pieces)

        self.pixels.aligned.scanner.scan(self.pixels.windows(), find, add)
        errors, site_of = np.concatenate(parts), np.arange(seams.count)
        later, earliest, _ = seams.continuations()
        site_of[later] = earliest
        site, number = site_of[errors["place"]], np.full(seams.count, grid.window.size)
        np.minimum.at(number, site, np.concatenate(part_starts))
        errors["place"] = number[site]
        return added_up(errors)

    def _surroundings(self, column: int, row: int) -> tuple[Window, np.ndarray, np.ndarray]:
        """A window that holds the site under a pixel, and which of its pixels are that site's, and its errors."""
        grid, pixel, reach = self.pixels.aligned.grid, Window(column, row, 1, 1), 32
        while True:
            window = pixel.grown(reach, grid.window)
            truth, shown = self.pixels.classes(window)
            pieces = _pieces(window, truth)
            is_own = pieces.piece == pieces.at(np.array([window.position(column, row)]))
            is_site = is_own.repeat(np.diff(pieces.starts, append=window.size)).reshape(truth.shape)
            needed = Window.around(*window.pixel(np.flatnonzero(is_site))).grown(1, grid.window)
            if needed.clipped(window) == needed or reach >= _FARTHEST:
                return window, is_site, is_site & (truth != shown) & (shown > 0)
            reach *= 4

    def _feature_id(self, column: int, row: int) -> int | None:
        layer = self.pixels.aligned.reference
        if not isinstance(layer, OutlineLayer):
            return None
        ids = layer.placed.features.records.ids
        return min(ids[feature] for feature in layer.outlines.spans(Window(column, row, 1, 1)).feature)


def _pieces(window: Window, truth: np.ndarray) -> Pieces:
    classes = truth.ravel()
    starts = cut_rows(window, [classes])
    return Pieces.join(window, starts, classes.take(starts).astype(np.int32) - 1)


def _outline(is_site: np.ndarray, transform: tuple[float, ...]) -> bytes:
    raster = gdal_array.OpenArray(is_site.astype(np.uint8))
    raster.SetGeoTransform(transform)
    vectors = ogr.GetDriverByName("Memory").CreateDataSource("")
    layer, band = vectors.CreateLayer("site"), raster.GetRasterBand(1)
    gdal.Polygonize(band, band, layer, -1)
    site = layer.GetNextFeature()
    return bytes(site.GetGeometryRef().ExportToWkb())
