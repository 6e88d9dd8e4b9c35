"""Counts predictions against their labels, pixel by pixel."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ..core.geodata.gdal_calls import GdalError
from ..core.geodata.io.class_raster import open_classes
from ..core.geodata.io.raster import Pixels, Raster
from ..core.geodata.scan.patches import PixelPatch, Stretches
from ..core.geodata.scan.spaced_pixels import SpacedPixels
from ..core.geodata.scan.window_layers import WindowLayers
from ..core.geodata.scanner import Scanner
from ..core.geodata.space.grid import Window, window_shape
from ..core.metrics.classes.class_rules import ClassRules
from ..core.metrics.ledger import Ledger
from ..core.metrics.tally import Tally, TallySum
from ..core.metrics.wording import PIXELS
from ..core.parameters import Param
from .chips import Chip, FolderReader, Sort
from .pairing import Pairing
from .places import Places, lie_apart
from .problems import Problems
from .set_counts import PICTURE_SIDE, SetCounts

_BATCH_PIXELS, _MOST_IN_BATCH = 2**23, 128
# Small chips are counted together, since a call into numpy costs about as much as one of them.
_ALONE_PIXELS, _PILE_PIXELS = 2**17, 2**19


@dataclass
class _Pile:
    """Chips or windows that wait to be counted. All labels are of one sort, and so are all predictions."""

    sorts: tuple[Sort, Sort]
    chips: list[int] = field(default_factory=list)
    labels: list[Pixels] = field(default_factory=list)
    maps: list[Pixels] = field(default_factory=list)
    size: int = 0

    def add(self, chip: int, label: Pixels, mapped: Pixels) -> None:
        self.chips.append(chip)
        self.labels.append(label)
        self.maps.append(mapped)
        self.size += label.values.size


@dataclass(frozen=True)
class _Scene:
    """A label and its prediction, opened to be read window by window."""

    sorts: tuple[Sort, Sort]
    rasters: tuple[Raster, Raster]
    windows: list[Window]


class PairedChips:
    """Each prediction against the label file of its name."""

    def __init__(self, pairing: Pairing, band: int | None, reference_band: int | None) -> None:
        self._findings = pairing.findings
        maps, labels = zip(*pairing.pairs)
        self._maps = FolderReader(maps, band, Param.BAND)
        self._labels = FolderReader(labels, reference_band, Param.REFERENCE_BAND)
        self.name = self._maps.name
        self.names, self.label_names = ([file.name for file in files] for files in (maps, labels))
        self._places = Places(len(maps))
        self._problems = Problems()
        self._scenes: list[int] = []

    def count(self, rules: ClassRules, scanner: Scanner) -> SetCounts:
        count, first = len(self.names), self._open(0)
        pixels, are_scenes = (math.prod(first[0].size), first[0].is_scene) if first else (1, False)
        size = max(min(_BATCH_PIXELS // pixels, _MOST_IN_BATCH, count // scanner.threads), 1)
        batches = [range(start, min(start + size, count)) for start in range(0, count, size)]
        parts: list[Tally] = []
        scanner.scan(batches, lambda batch: self._count_batch(batch, scanner), parts.extend, minor=are_scenes)
        self._problems.stop_if_any()
        scanner.passes = len(self._scenes)
        parts += [self._count_scene(chip, scanner) for chip in sorted(self._scenes)]
        self._problems.stop_if_any()
        reference, mapped = self._labels.values("reference", rules, scanner), self._maps.values("map", rules, scanner)
        return SetCounts(parts, mapped, reference, Ledger(PIXELS, {}), self._places, self._findings)

    def picture(self, chip: int, scanner: Scanner) -> np.ndarray:
        scene = self._scene(chip, scanner)
        spaced = SpacedPixels(scene.rasters[0].grid.window, PICTURE_SIDE)

        def draw(window: Window) -> None:
            label, mapped = _patches(window, scene.sorts, [raster.read(window) for raster in scene.rasters])
            spaced.see(WindowLayers(window, None, label, [mapped], None))

        scanner.map(scene.windows, draw)
        return np.array(self._pooled(scene.sorts, spaced.reference, spaced.map))

    def _open(self, chip: int) -> tuple[Chip, Chip] | None:
        """The label and the prediction, if they can be compared."""
        opened = []
        for reader in (self._labels, self._maps):
            try:
                opened.append(reader.open(reader.files[chip], whole=True))
            except GdalError as error:
                self._problems.unreadable(reader.files[chip], error)
        if len(opened) < 2:
            return None
        label, mapped = opened
        if label.size != mapped.size:
            self._problems.unequal(mapped, label)
        elif label.transform != mapped.transform and lie_apart(label.transform, mapped.transform, label.size):
            self._problems.misplaced(mapped, label)
        else:
            placed, reader = (label, self._labels) if label.transform else (mapped, self._maps)
            self._places.set(chip, placed, reader)
            return label, mapped
        return None

    def _count_batch(self, batch: range, scanner: Scanner) -> list[Tally]:
        tallies: list[Tally] = []
        piles: dict[tuple[Sort, Sort], _Pile] = {}
        for chip in batch:
            if not (opened := self._open(chip)):
                continue
            label, mapped = opened
            if label.is_scene or mapped.is_scene:
                self._scenes.append(chip)
                continue
            pixels = []
            for reader, part in ((self._labels, label), (self._maps, mapped)):
                try:
                    pixels.append(reader.pixels(part))
                except GdalError as error:
                    self._problems.unreadable(part.file, error)
            if len(pixels) < 2:
                continue
            sorts = self._labels.sort(label), self._maps.sort(mapped)
            pile = piles.get(sorts) or piles.setdefault(sorts, _Pile(sorts))
            pile.add(chip, *pixels)
            if pile.size >= _PILE_PIXELS or pixels[0].values.size >= _ALONE_PIXELS:
                tallies.append(self._count_pile(piles.pop(sorts)))
                scanner.check_cancelled()
        return [*tallies, *map(self._count_pile, piles.values())]

    def _count_scene(self, chip: int, scanner: Scanner) -> Tally:
        scene, total = self._scene(chip, scanner), TallySum(3)

        def count(window: Window) -> Tally:
            pile = _Pile(scene.sorts)
            pile.add(chip, *(raster.read(window) for raster in scene.rasters))
            return self._count_pile(pile)

        scanner.scan(scene.windows, count, total.add)
        return total.total()

    def _scene(self, chip: int, scanner: Scanner) -> _Scene:
        label, mapped = (reader.open(reader.files[chip]) for reader in (self._labels, self._maps))
        rasters = open_classes(self._labels.source(label)), open_classes(self._maps.source(mapped))
        whole = rasters[0].grid.window
        windows = whole.split(*window_shape([raster.block for raster in rasters], whole.width, scanner.window_pixels))
        return _Scene((self._labels.sort(label), self._maps.sort(mapped)), rasters, windows)

    def _count_pile(self, pile: _Pile) -> Tally:
        """Counts by (chip, reference value, map value). The chips lie in a row, with their numbers as a third layer."""
        row = Window(0, 0, pile.size, 1)
        label, mapped = _patches(row, pile.sorts, [_joined(pile.labels), _joined(pile.maps)])
        starts = np.cumsum([0, *(part.values.size for part in pile.labels[:-1])])
        numbers = [Stretches(row, starts, np.arange(len(starts)))] if len(starts) > 1 else []
        tally = WindowLayers(row, None, label, [mapped, *numbers], None).count()
        label_ids, map_ids, *owners = tally.columns
        chips = np.array(pile.chips, np.int32)[owners[0] if owners else np.zeros(len(tally), int)]
        return Tally((chips, *self._pooled(pile.sorts, label_ids, map_ids)), tally.counts)

    def _pooled(self, sorts: tuple[Sort, Sort], label: np.ndarray, mapped: np.ndarray) -> list[np.ndarray]:
        label_sort, map_sort = sorts
        return [self._labels.pooled(label_sort, label), self._maps.pooled(map_sort, mapped)]


def _patches(window: Window, sorts: tuple[Sort, Sort], pixels: Sequence[Pixels]) -> list[PixelPatch]:
    return [PixelPatch(window, part, sort.layer.codebook) for sort, part in zip(sorts, pixels)]


def _joined(parts: Sequence[Pixels]) -> Pixels:
    """In one row, one after the other."""
    values = np.concatenate([part.values for part in parts], axis=None) if len(parts) > 1 else parts[0].values
    values = values.reshape(1, -1)
    if all(part.gaps is None for part in parts):
        return Pixels(values)
    gaps = [np.zeros(part.values.size, np.uint8) if part.gaps is None else part.gaps for part in parts]
    return Pixels(values, np.concatenate(gaps, axis=None))
