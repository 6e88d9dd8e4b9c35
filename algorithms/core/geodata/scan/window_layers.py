"""The aligned layers in one window, as read and before they are cut into runs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Union, cast

import numpy as np

from ...metrics.tally import Tally
from ..space.grid import Window
from ..space.pixel_areas import PixelAreas
from .byte_counts import count_bytes, look_up_bytes
from .patches import PixelPatch, Stretches
from .raster_layer import RasterLayer
from .runs import Runs, find_bounds
from .vector_layers import OutlineLayer, OutlinePatch, PointLayer, PointPatch

SIZE_STEP = 1.005
Reference = Union[RasterLayer, OutlineLayer, PointLayer]


@dataclass(frozen=True)
class WindowLayers:
    """`reference` is the patch of `layer`, or None with it. `area` is 1 inside AREA, or None if all is."""

    window: Window
    layer: Reference | None
    reference: PixelPatch | Stretches | PointPatch | None
    maps: Sequence[PixelPatch | Stretches]
    area: Stretches | None
    _runs: dict[int, Runs | None] = field(default_factory=dict, compare=False)

    @property
    def assessed(self) -> int:
        """How many pixels or points are in runs."""
        patch = self.reference
        if self.area is None and (patch is None or (isinstance(patch, PixelPatch) and not patch.has_gaps)):
            return self.window.size
        runs = self.cut()
        return int(runs.lengths.sum()) if runs else 0

    def count(self) -> Tally:
        """Pixels by the codebook indices of the reference (0 if there is none) and of each map."""
        if self._bytes():
            return self._count_bytes(self.window)
        runs = self.runs()
        return Tally.of([runs.reference, *runs.maps], runs.lengths) if runs else Tally.empty(1 + len(self.maps))

    def measure(self, areas: PixelAreas) -> tuple[Tally, Tally]:
        """As `count`, and the same rows with their ground areas. A first column is the `size_step` of the pixels."""
        if (by_strip := areas.of_strips(self.window)) is not None:
            counts = self._count_strips(areas.steady)
            strip, *indices = counts.columns
            columns = size_step(by_strip[strip]), *indices
            return Tally(columns, counts.counts), Tally(columns, counts.counts * by_strip[strip])
        if (runs := self.runs(areas.steady)) is None:
            return (Tally.empty(2 + len(self.maps)),) * 2
        area = areas.of_runs(runs)
        columns = size_step(area), runs.reference, *runs.maps
        return Tally.of(columns, runs.lengths), Tally.of(columns, runs.lengths * area)

    def at(self, positions: np.ndarray) -> tuple[np.ndarray | slice, list[np.ndarray]]:
        """Which of some ascending positions are assessed, and there the indices as `count` has them. Not for points."""
        return self._at(positions, lambda patch: patch.at(positions))

    def look_up(self, table: np.ndarray) -> np.ndarray | None:
        """The window as an array of a table's entries by (reference index, map index); 0 where nothing is assessed."""
        if len(plain := self._bytes()) == 2 and self.reference:
            return look_up_bytes(plain, table)
        if (runs := self.cut()) is None:
            return None
        return runs.to_array(table.take(runs.reference * np.array([table.shape[1]]) + runs.maps[0]), 0)

    def runs(self, every: int = 0) -> Runs | None:
        """None if nothing is assessed. With `every`, runs also end at each row's end and each such grid column."""
        if every not in self._runs:
            self._runs[every] = self._cut(every)
        return self._runs[every]

    def cut(self) -> Runs | None:
        """The runs, however they have been cut before."""
        return self.runs(next(iter(self._runs), 0))

    def _bytes(self) -> list[PixelPatch]:
        """The layers, if they are one or two rasters of bytes that fill the window, and all of it is inside AREA."""
        patches = [patch for patch in (self.reference, *self.maps) if patch]
        plain = [patch for patch in patches if isinstance(patch, PixelPatch) and patch.is_bytes]
        return plain if self.area is None and len(patches) == len(plain) <= 2 else []

    def _count_bytes(self, part: Window) -> Tally:
        """They are counted raw, and only their distinct combinations are encoded."""
        plain, crop = self._bytes(), part.within(self.window)
        raw = count_bytes([patch.values[crop].view(np.uint8).ravel() for patch in plain])
        indices = [patch.codebook.encode(own.view(patch.values.dtype)) for patch, own in zip(plain, raw.columns)]
        return Tally.of([*([] if self.reference else [np.zeros(len(raw), np.int16)]), *indices], raw.counts)

    def _count_strips(self, every: int) -> Tally:
        """As `count`, after a first column for the window's strips of `every` columns."""
        window, strips = self.window, self.window.cut(every, self.window.bottom)
        if len(strips) == 1 or self._bytes():
            parts = enumerate([self.count()] if len(strips) == 1 else map(self._count_bytes, strips))
            return Tally.joined([Tally((np.full(len(part), n), *part.columns), part.counts) for n, part in parts])
        if (runs := self.runs(every)) is None:
            return Tally.empty(2 + len(self.maps))
        strip = runs.lookup(np.zeros(window.height, np.int16), window.strips(every).astype(np.int16))
        return Tally.of([strip, runs.reference, *runs.maps], runs.lengths)

    def _cut(self, every: int) -> Runs | None:
        window, area = self.window, self.area
        patch = self.reference or Stretches.uniform(window, 0)
        if isinstance(patch, PointPatch):
            inside = area.at(patch.positions) > 0 if area else np.ones(len(patch.points), bool)
            if not len(starts := patch.positions[inside]):
                return None
            lengths, points = np.ones_like(starts), patch.points[inside]
            return Runs(window, starts, lengths, patch.indices[inside], self._mapped(starts), points=points)
        if isinstance(patch, OutlinePatch) and patch.pixels is not None:
            starts, lengths = patch.pixels, np.ones_like(patch.pixels)
            keep, (reference, *maps) = self.at(starts)
        else:
            starts, lengths = self._changes([patch, *self.maps, *([area] if area else [])], every)
            keep, (reference, *maps) = self._at(starts, lambda stretches: stretches.at_runs(starts))
        spans = patch.spans if isinstance(patch, OutlinePatch) else None
        return Runs(window, starts[keep], lengths[keep], reference, tuple(maps), spans) if len(reference) else None

    def _changes(self, patches: Sequence[PixelPatch | Stretches], every: int) -> tuple[np.ndarray, np.ndarray]:
        """The starts and lengths of runs that fill the window."""
        window = self.window
        arrays = [array for entry in patches if isinstance(entry, PixelPatch) for array in entry.arrays]
        cuts = [entry.starts for entry in patches if isinstance(entry, Stretches)]
        if every:
            columns = np.append(0, np.arange(-window.x % every, window.width, every))
            cuts.append(np.arange(0, window.size, window.width)[:, None] + columns)
        if (bounds := find_bounds(arrays, cuts, window.size)) is None:
            return np.arange(window.size), np.broadcast_to(np.int64(1), window.size)
        return bounds[:-1], bounds[1:] - bounds[:-1]

    def _at(
        self, positions: np.ndarray, find: Callable[[Stretches], np.ndarray]
    ) -> tuple[np.ndarray | slice, list[np.ndarray]]:
        """As `at`. `find` looks all the positions up in stretches; pixels are encoded only where they are assessed."""
        patch = cast("PixelPatch | Stretches", self.reference or Stretches.uniform(self.window, 0))
        keep = np.flatnonzero(find(self.area)) if self.area else slice(None)
        reference = find(patch)[keep] if isinstance(patch, Stretches) else patch.at(positions[keep])
        if self.layer and (absent := self.layer.absent_index()) is not None:
            present = np.flatnonzero(reference != absent)
            keep, reference = present if isinstance(keep, slice) else keep[present], reference[present]
        return keep, [reference, *self._mapped(positions[keep])]

    def _mapped(self, positions: np.ndarray) -> tuple[np.ndarray, ...]:
        return tuple(patch.at(positions) for patch in self.maps)


def size_step(area: np.ndarray) -> np.ndarray:
    """Ground areas as whole powers of SIZE_STEP, from which the range of sizes on any ground can be told later."""
    return np.rint(np.log(area) / np.log(SIZE_STEP)).astype(np.int32)
