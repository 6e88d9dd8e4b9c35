"""The true ground area of each value of the maps, within AREA."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...metrics.ledger import Ledger
from ...metrics.tally import Tally
from ..space.grid import Window
from ..space.pixel_areas import PixelAreas
from .aligned_layers import AlignedLayers, Observer
from .counting import ValueCounter
from .vector_layers import PointLayer
from .window_layers import WindowLayers


@dataclass(frozen=True)
class MapSurvey:
    """All ground within AREA, whether or not it has a reference, by the combination of the maps' codebook indices."""

    maps: tuple[np.ndarray, ...]
    pixels: np.ndarray
    areas: np.ndarray
    unread: Ledger


@dataclass(frozen=True)
class PointSurvey(MapSurvey):
    """`at_points` has each map's index at each point of a layer, and -1 outside AREA."""

    at_points: np.ndarray


def survey_maps(
    aligned: AlignedLayers, pixel_areas: PixelAreas, observers: Sequence[Observer] = (), parts: Sequence[Window] = ()
) -> MapSurvey:
    """Read the maps whole, or in some `parts` of the grid."""
    counter = ValueCounter(aligned, pixel_areas)
    unread = aligned.without_reference().observe([counter, *observers], parts=parts)
    pixels, areas = (
        Tally.of(total.columns[-len(aligned.maps) :], total.counts)
        for total in (counter.counts.total(), counter.areas.total())
    )
    return MapSurvey(pixels.columns, pixels.counts, areas.counts, unread)


def survey_points(
    aligned: AlignedLayers,
    pixel_areas: PixelAreas,
    points: PointLayer,
    observers: Sequence[Observer] = (),
    map_observers: Sequence[Observer] = (),
) -> PointSurvey:
    """Read the maps whole, and the points on the way. `observers` see the points, and `map_observers` the maps."""
    reader = _PointReader(points, observers, np.full((len(aligned.maps), len(points.row)), -1, np.int16))
    survey = survey_maps(aligned, pixel_areas, [reader, *map_observers])
    return PointSurvey(survey.maps, survey.pixels, survey.areas, survey.unread, reader.indices)


@dataclass(frozen=True)
class _PointReader:
    """An observer of the whole maps that notes their `indices` at points, and shows those points to others."""

    points: PointLayer
    observers: Sequence[Observer]
    indices: np.ndarray

    def see(self, layers: WindowLayers) -> list[Any]:
        patch = self.points.within(layers.window)
        at_points = WindowLayers(layers.window, self.points, patch, layers.maps, layers.area)
        if (runs := at_points.runs()) is None:
            return []
        self.indices[:, runs.points] = runs.maps  # windows write to points of their own
        return [observer.see(at_points) for observer in self.observers]

    def merge(self, part: list[Any]) -> None:
        for observer, sight in zip(self.observers, part):
            observer.merge(sight)
