"""Counts georeferenced tiles against one reference, each on its own pixels.

Aligning the reference costs far more than counting a small tile, so it is done once for each mosaic of tiles.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import cast

import numpy as np

from ..core.errors import GeoF1Error
from ..core.findings import Finding, note, warning
from ..core.geodata.gdal_calls import GdalError
from ..core.geodata.geometry.placing import meets, read_shapes
from ..core.geodata.geometry.wording import MISSING_CRS, NO_GEOMETRIES
from ..core.geodata.io.class_raster import open_classes
from ..core.geodata.io.raster import Pixels, RasterSource
from ..core.geodata.io.vector import Features, Records
from ..core.geodata.scan.aligned_layers import AlignedLayers
from ..core.geodata.scan.alignment import align
from ..core.geodata.scan.patches import PixelPatch
from ..core.geodata.scan.spaced_pixels import SpacedPixels
from ..core.geodata.scan.vector_layers import PointLayer, VectorLayer
from ..core.geodata.scan.window_layers import Reference, WindowLayers
from ..core.geodata.scanner import Scanner
from ..core.geodata.space.crs import Crs
from ..core.geodata.space.grid import Grid, Window
from ..core.metrics.classes.class_rules import ClassRules
from ..core.metrics.classes.values import Gap
from ..core.metrics.ledger import Ledger, Status
from ..core.metrics.tally import Tally, TallySum
from ..core.metrics.wording import PIXELS, POINTS
from ..core.parameters import Param
from . import wording
from .chips import Chip, FolderReader
from .listing import File
from .places import Mosaic, Places
from .problems import Problems
from .set_counts import PICTURE_SIDE, SetCounts
from .value_pool import ValuePool

_BATCH = 16


class FeatureIndex:
    """Picks the features near a mosaic, so that each does not parse them all."""

    def __init__(self, features: Features) -> None:
        self.features, self.shapes = features, read_shapes(features)

    def near(self, grid: Grid) -> Features:
        features, records, has_geometry = self.features, self.features.records, self.shapes.has_geometry
        box = grid.bounds_in(features.crs)
        is_near = meets(self.shapes.bounds, box, features.crs.period) if box else has_geometry
        # Where there is none, one far feature still tells whether the layer holds points.
        picks = np.flatnonzero(is_near).tolist() or np.flatnonzero(has_geometry)[:1].tolist()
        columns = {name: [cells[index] for index in picks] for name, cells in records.columns.items()}
        ids, geometries = [records.ids[index] for index in picks], [records.geometries[index] for index in picks]
        return replace(features, records=Records(ids, geometries, columns))


class _AlignedReference:
    """The reference on a mosaic's grid. `pool` is where its values go."""

    def __init__(self, mosaic: Mosaic, aligned: AlignedLayers, layer: Reference, pool: ValuePool) -> None:
        self._mosaic, self._aligned, self.layer, self._pool = mosaic, aligned, layer, pool

    def under(self, tile: int, window: Window, pixels: Pixels, chip: Chip, maps: FolderReader) -> WindowLayers | None:
        """The part of a tile's window, whose pixels are given, that the reference says something about."""
        place = self._mosaic.windows[tile]
        window = replace(window, x=window.x + place.x, y=window.y + place.y)
        if (found := self._aligned.read(window)) is None:
            return None
        shape, crop = window.shape, found.window.within(window)
        values, gaps = pixels.values.reshape(shape)[crop], None if pixels.gaps is None else pixels.gaps[crop]
        patch = PixelPatch(found.window, Pixels(values, gaps), maps.sort(chip).layer.codebook)
        return WindowLayers(found.window, found.layer, found.reference, [patch], found.area)

    def pooled(self, indices: np.ndarray) -> np.ndarray:
        return self._pool.indices(self.layer.codebook.values)[indices]


class Tiles:
    """`crs_of` turns a file's WKT into a CRS as QGIS would transform it."""

    def __init__(
        self,
        files: Sequence[File],
        band: int | None,
        reference: RasterSource | Features,
        crs_of: Callable[[str], Crs],
        *,
        has_background: bool,
    ) -> None:
        self._maps = FolderReader(files, band, Param.BAND)
        self.name, self.names = self._maps.name, [file.name for file in files]
        self.label_names: list[str] = []
        self._given, self._crs_of, self._has_background = reference, cache(crs_of), has_background
        self._reference: RasterSource | FeatureIndex
        self._pool, self._places, self._problems = ValuePool(), Places(len(files)), Problems()

    def count(self, rules: ClassRules, scanner: Scanner) -> SetCounts:
        scenes = self._locate(scanner)
        self._reference = self._prepared()
        mosaics = self._places.mosaics(range(len(self.names)), self._crs_of, scanner.check)
        parts: list[Tally] = []
        scanner.passes = len(mosaics) + len(scenes)
        for mosaic in mosaics:
            reference = self._align(mosaic, scanner)
            small = [tile for tile in mosaic.windows if tile not in scenes]
            batches = [small[start : start + _BATCH] for start in range(0, len(small), _BATCH)]
            scanner.scan(batches, partial(self._count_batch, reference), parts.extend)
            parts += [self._count_scene(reference, tile, scanner) for tile in mosaic.windows if tile in scenes]
            self._pool.add(reference.layer.values("reference", scanner, all_seen=True), self._given.name)
        self._problems.stop_if_any()
        (uncovered,) = self._pool.indices([Gap.UNCOVERED]) if isinstance(reference.layer, VectorLayer) else (-1,)
        untouched = len(self.names) - sum(
            bool((values != uncovered).any()) for _, values, _ in (p.columns for p in parts)
        )
        if untouched == len(self.names) and not self._is_empty:
            raise GeoF1Error(wording.TILES_APART(folder=self.name, reference=self._given.name))
        unread = self._unread(reference.layer, sum(int(part.counts.sum()) for part in parts), mosaics)
        findings = list(self._findings(reference.layer, untouched, mosaics))
        map_values = self._maps.values("map", rules, scanner)
        return SetCounts(parts, map_values, self._pool.layer(rules), unread, self._places, findings)

    def picture(self, chip: int, scanner: Scanner) -> np.ndarray:
        (mosaic,) = self._places.mosaics([chip], self._crs_of, scanner.check)
        reference, spaced = self._align(mosaic, scanner), SpacedPixels(mosaic.grid.window, PICTURE_SIDE)
        opened = self._maps.open(self._maps.files[chip])
        raster = open_classes(self._maps.source(opened))

        def draw(window: Window) -> None:
            if layers := reference.under(chip, window, raster.read(window), opened, self._maps):
                spaced.see(layers)

        scanner.map(raster.windows(scanner.window_pixels), draw)
        return np.where(spaced.map < 0, -1, [reference.pooled(spaced.reference), self._pooled(opened, spaced.map)])

    def _locate(self, scanner: Scanner) -> set[int]:
        """Place every tile before counting any. Returns those that are too large to read at once."""
        scenes, unplaced = set(), []
        for number, file in enumerate(self._maps.files):
            scanner.check()
            try:
                chip = self._maps.open(file)
            except GdalError as error:
                self._problems.unreadable(file, error)
                continue
            self._places.set(number, chip, self._maps)
            unplaced += [] if chip.transform else [file.name]
            scenes |= {number} if chip.is_scene else set()
        self._problems.stop_if_any()
        if unplaced:
            raise GeoF1Error(wording.UNPLACED_TILES(count=len(unplaced), files=unplaced))
        return scenes

    def _prepared(self) -> RasterSource | FeatureIndex:
        if isinstance(self._given, RasterSource):
            return replace(self._given, encoding=open_classes(self._given).encoding)
        index = FeatureIndex(self._given)
        if not (index.shapes.has_geometry.any() or self._has_background):
            raise GeoF1Error(NO_GEOMETRIES(layer=self._given.name))
        return index

    @property
    def _is_empty(self) -> bool:
        return isinstance(self._reference, FeatureIndex) and not self._reference.shapes.has_geometry.any()

    def _align(self, mosaic: Mosaic, scanner: Scanner) -> _AlignedReference:
        """Without a map, since each tile brings its own pixels."""
        grid = mosaic.grid
        reference = self._reference.near(grid) if isinstance(self._reference, FeatureIndex) else self._reference
        aligned = align([], reference, None, scanner, has_background=self._has_background, allow_apart=True, grid=grid)
        return _AlignedReference(mosaic, aligned, cast("Reference", aligned.reference), self._pool)

    def _count_batch(self, reference: _AlignedReference, tiles: Sequence[int]) -> list[Tally]:
        counts = []
        for tile in tiles:
            file = self._maps.files[tile]
            try:
                pixels = self._maps.pixels(chip := self._maps.open(file, whole=True))
            except GdalError as error:
                self._problems.unreadable(file, error)
                continue
            counts.append(self._count(reference, tile, chip, Window(0, 0, *chip.size), pixels))
        return counts

    def _count_scene(self, reference: _AlignedReference, tile: int, scanner: Scanner) -> Tally:
        chip = self._maps.open(self._maps.files[tile])
        raster, total = open_classes(self._maps.source(chip)), TallySum(3)
        windows = raster.windows(scanner.window_pixels)
        scanner.scan(windows, lambda window: self._count(reference, tile, chip, window, raster.read(window)), total.add)
        return total.total()

    def _count(self, reference: _AlignedReference, tile: int, chip: Chip, window: Window, pixels: Pixels) -> Tally:
        """Counts by (tile, reference value, map value)."""
        layers = reference.under(tile, window, pixels, chip, self._maps)
        if not (layers and (pairs := layers.count())):
            return Tally.empty(3)
        truth, mapped = pairs.columns
        return Tally((np.full(len(pairs), tile), reference.pooled(truth), self._pooled(chip, mapped)), pairs.counts)

    def _pooled(self, chip: Chip, indices: np.ndarray) -> np.ndarray:
        return self._maps.pooled(self._maps.sort(chip), indices)

    def _unread(self, layer: Reference, counted: int, mosaics: Sequence[Mosaic]) -> Ledger:
        if isinstance(layer, PointLayer) and isinstance(self._reference, FeatureIndex):
            shapes = self._reference.shapes
            # A point on two tiles is counted twice.
            outside, without = max(len(shapes.x) - counted, 0), int((~shapes.has_geometry).sum())
            return Ledger(POINTS, {Status.OUTSIDE_MAP: outside, Status.NO_GEOMETRY: without})
        pixels = sum(window.size for mosaic in mosaics for window in mosaic.windows.values())
        return Ledger(PIXELS, {layer.absent: pixels - counted})

    def _findings(self, layer: Reference, untouched: int, mosaics: Sequence[Mosaic]) -> Iterator[Finding]:
        facts = {"count": untouched, "total": len(self.names), "reference": layer.name}
        if isinstance(layer, PointLayer):
            yield warning(wording.PLAIN_POINTS())
        elif untouched and isinstance(layer, VectorLayer) and layer.complete:
            yield (warning if 2 * untouched > len(self.names) else note)(wording.ALL_BACKGROUND(**facts))
        elif untouched:
            yield note(wording.UNTOUCHED(**facts))
        if any(mosaic.grid.crs.is_on_earth != layer.crs.is_on_earth for mosaic in mosaics):
            yield note(MISSING_CRS(layer=self.name if layer.crs.is_on_earth else layer.name))
