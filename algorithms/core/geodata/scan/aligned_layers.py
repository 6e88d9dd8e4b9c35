"""The ground to assess: maps, a reference and perhaps an area, aligned on the first map's grid."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol, TypeVar

import numpy as np

from ...errors import GeoF1Error
from ...metrics.classes.class_rules import ClassRules
from ...metrics.classes.values import Gap, LayerValues, Role
from ...metrics.ledger import Ledger, Status
from ...metrics.wording import PIXELS, POINTS
from ..geometry import wording
from ..geometry.placing import PlacedFeatures
from ..geometry.spans import Outlines, Spans
from ..scanner import Scanner
from ..space.crs import Crs
from ..space.grid import ApartError, Box, Grid, Window, boxes_meet
from ..space.warp import AlignedRaster
from .patches import Stretches, cover_all
from .raster_layer import RasterLayer
from .runs import Runs
from .vector_layers import OutlineLayer, PointLayer, VectorLayer
from .window_layers import Reference, WindowLayers
from .window_plan import plan_windows

Result = TypeVar("Result")


class Observer(Protocol):
    """Takes part in a pass over the windows: `see` runs in a worker, and `merge` on the calling thread."""

    def see(self, layers: WindowLayers) -> Any: ...

    def merge(self, part: Any) -> None: ...


@dataclass(frozen=True)
class _OnRuns:
    """The observer of `AlignedLayers.scan`."""

    work: Callable[[Runs], Any]
    keep: Callable[[Any], object]
    every: int

    def see(self, layers: WindowLayers) -> list[Any]:
        return [self.work(runs)] if (runs := layers.runs(self.every)) else []

    def merge(self, part: list[Any]) -> None:
        for result in part:
            self.keep(result)


@dataclass(frozen=True)
class AlignedLayers:
    """Cuts windows of the grid into runs. With no reference, every pixel on the globe and in AREA is in a run."""

    grid: Grid
    maps: tuple[RasterLayer, ...]
    reference: Reference | None
    area: PlacedFeatures | None
    area_outlines: Outlines | None
    ground: Spans | None  # the pixels on the globe, unless all are
    scanner: Scanner
    allow_apart: bool

    def with_maps(self, *maps: RasterLayer) -> AlignedLayers:
        return replace(self, maps=maps)

    def without_reference(self) -> AlignedLayers:
        return replace(self, reference=None)

    def windows(self, *others: AlignedRaster, multiple: int = 1, margin: int = 0, tall: bool = False) -> list[Window]:
        """Windows that suit the layers' blocks and keep memory bounded; their sides are a `multiple`.

        `others` are rasters that will be read too, and `margin` is how far beyond each window. `tall` ones suit work
        that keeps little for each pixel.
        """
        rasters = [layer.aligned for layer in (*self.maps, self.reference) if isinstance(layer, RasterLayer)]
        pixels, is_as_stored = self.scanner.window_pixels, all(own.raster.grid == self.grid for own in rasters)
        if tall and is_as_stored and isinstance(self.reference, OutlineLayer) and self.reference.covers_little:
            pixels *= 8  # the work is mostly by the window, not by the pixel
        return plan_windows(self.grid, [*rasters, *others], pixels, multiple, margin, tall=tall)

    def read(self, window: Window, *, maps: bool = True) -> WindowLayers | None:
        """The layers in the part of a window that can be assessed, if there is one."""
        _, layers = self._read(window, maps=maps)
        return layers

    def runs(self, window: Window, *, maps: bool = True) -> Runs | None:
        """A window's runs. Ground outside AREA or with no reference is left out, and the maps are not read there."""
        return layers.runs() if (layers := self.read(window, maps=maps)) else None

    def scan(
        self, work: Callable[[Runs], Result], merge: Callable[[Result], object], *, every: int = 0, maps: bool = True
    ) -> Ledger:
        """Pass every window's runs to `work`. Returns the ledger of the pixels or points that are in no run."""
        return self.observe([_OnRuns(work, merge, every)], maps=maps, tall=False)

    def observe(
        self, observers: Sequence[Observer], *, maps: bool = True, parts: Sequence[Window] = (), tall: bool = True
    ) -> Ledger:
        """As `scan`, for observers, which may need no runs. With `parts` of the grid, the ledger is empty."""
        inside = seen = 0

        def see(window: Window) -> tuple[int, int, list[Any]]:
            pixels, layers = self._read(window, maps=maps)
            sights = [observer.see(layers) for observer in observers] if layers else []
            return pixels, layers.assessed if layers else 0, sights

        def merge(outcome: tuple[int, int, list[Any]]) -> None:
            nonlocal inside, seen
            pixels, assessed, sights = outcome
            inside, seen = inside + pixels, seen + assessed
            for observer, sight in zip(observers, sights):
                observer.merge(sight)

        windows = self.windows(tall=tall)
        pieces = [piece for part in parts for window in windows if not (piece := window.clipped(part)).is_empty]
        self.scanner.scan(pieces if parts else windows, see, merge)
        return Ledger(PIXELS, {}) if parts else self.unread(inside, seen)

    def layer_values(self, unread: Ledger, rules: ClassRules | None = None) -> list[LayerValues]:
        """The values met in each map and, last, in the reference."""
        whole = unread.unit == PIXELS and not unread.total

        def values(layer: Reference) -> LayerValues:
            role: Role = "reference" if layer is self.reference else "map"
            all_seen = whole and isinstance(layer, RasterLayer) and layer.raster.grid == self.grid
            return layer.values(role, self.scanner, all_seen=all_seen, rules=rules)

        return [values(layer) for layer in (*self.maps, self.reference) if layer]

    def reach(self) -> Window:
        """A window that holds, roughly, the ground that can be assessed."""
        boxes = [(0.0, 0.0, self.grid.width - 1.0, self.grid.height - 1.0)]
        boxes += [self.area.shapes.extent] if self.area else []
        boxes += [layer.aligned.reach() for layer in (*self.maps[1:], self.reference) if isinstance(layer, RasterLayer)]
        if isinstance(self.reference, VectorLayer) and not self.reference.complete:
            boxes.append(self.reference.placed.shapes.extent)
        bounds = np.array(boxes)
        low, high = np.nanmax(bounds[:, :2], axis=0), np.nanmin(bounds[:, 2:], axis=0)
        return Window.around(*np.stack([low, high], axis=1)) if (low <= high).all() else self.grid.window

    def stop_apart(self, name: str, extent: Box, crs: Crs) -> None:
        """Raise the error for a layer that shares no ground with the map, unless that is allowed."""
        if not self.allow_apart:
            raise ApartError((self.maps[0].name, self.grid.bounds, self.grid.crs), (name, extent, crs))

    def unread(self, inside: int, seen: int) -> Ledger:
        """The ledger of what is in no run, given the pixels inside AREA and the pixels or points in runs."""
        if not (seen or self.allow_apart):
            self._stop_for_nothing_seen(inside)
        layer, ground, size = self.reference, self.ground, self.grid.window.size
        if isinstance(layer, PointLayer):
            beyond, without = int(layer.placed.parts.sum()) - len(layer.row), int((~layer.placed.has_geometry).sum())
            left_out = {Status.OUTSIDE_MAP: beyond, Status.OUTSIDE_AREA: len(layer.row) - seen}
            return Ledger(POINTS, left_out | {Status.NO_GEOMETRY: without})
        on_globe = size if ground is None else int((ground.right - ground.left).sum())
        left_out = {Status.OFF_GLOBE: size - on_globe, Status.OUTSIDE_AREA: on_globe - inside}
        return Ledger(PIXELS, left_out | {layer.absent if layer else Status.NO_LABEL: inside - seen})

    def _stop_for_nothing_seen(self, inside: int) -> None:
        """Name the cause. A reference that meets the map but not AREA is left to the ledger."""
        layer, area, whole = self.reference, self.area, (0, 0, self.grid.width, self.grid.height)
        if area and self.area_outlines and not inside:
            if self._are_too_small(area, self.area_outlines):
                raise GeoF1Error(wording.AREA_TOO_SMALL(layer=area.features.name))
            self.stop_apart(area.features.name, area.extent, area.features.crs)
        if isinstance(layer, OutlineLayer) and self._are_too_small(layer.placed, layer.outlines):
            raise GeoF1Error(wording.POLYGONS_TOO_SMALL(layer=layer.name))
        if isinstance(layer, RasterLayer) and not (area and boxes_meet(layer.aligned.reach(), whole)):
            self.stop_apart(layer.name, layer.extent, layer.crs)

    def _are_too_small(self, placed: PlacedFeatures, outlines: Outlines) -> bool:
        """Whether some polygons lie wholly on the grid, and yet none takes a pixel."""
        return self.grid.holds(placed.shapes.part_bounds).any() and not any(map(outlines.spans, self.windows()))

    def _read(self, window: Window, *, maps: bool) -> tuple[int, WindowLayers | None]:
        """How many of a window's pixels are ground inside AREA, and the layers in the part that can be assessed."""
        inside = window.size
        limits = [self.area_outlines.spans(window)] if self.area_outlines else []
        limits += [] if self.ground is None else [self.ground.clipped(window)]
        if not all(limits):
            return 0, None
        if limits:
            window = limits[0].box
            covered = cover_all(limits, window)
            if not (inside := int(covered.lengths @ covered.indices)):
                return 0, None
            limits = [] if inside == window.size else limits
        layer, patch = self.reference, None
        if layer:
            if (patch := layer.patch(window)) is None:
                return inside, None
            window = patch.window
        mapped = [
            entry.patch(window) or Stretches.uniform(window, entry.codebook.index(Gap.OUTSIDE))
            for entry in (self.maps if maps else [])
        ]
        return inside, WindowLayers(window, layer, patch, mapped, cover_all(limits, window) if limits else None)
