"""The true ground area of each value of the maps, within AREA."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from ..metrics.tally import Tally, TallySum
from .byte_layers import ByteLayers
from .ground import Ground
from .ground_area import PixelAreas
from .layers import PointLayer
from .runs import Runs

Columns = Callable[[Sequence[np.ndarray]], Sequence[np.ndarray]]


def census(ground: Ground, areas: PixelAreas, width: int, columns: Columns) -> Tally:
    """Areas by `width` columns made from the maps' values, over all ground whether or not it has a reference.

    The maps' values under the points are kept on the way.
    """
    total, points = TallySum(width), ground.reference
    under = np.full((len(ground.maps), len(points.row) if isinstance(points, PointLayer) else 0), -1, np.int16)

    def measure(runs: Runs) -> list[Tally]:
        if isinstance(points, PointLayer):
            chosen, positions = points.within(runs.window)
            run = runs.find(positions)
            under[:, chosen[run >= 0]] = [values[run[run >= 0]] for values in runs.maps]
        return [Tally.of(columns(runs.maps), runs.lengths * areas.of(runs))]

    def measure_bytes(maps: ByteLayers) -> list[Tally] | None:
        if not (parts := areas.even_parts(maps.window)):
            return None
        if isinstance(points, PointLayer):
            chosen, positions = points.within(maps.window)
            under[:, chosen] = maps.at(positions)
        counted = ((maps.tally(part), area) for part, area in parts)
        return [Tally.of(columns(pixels.columns), pixels.counts * area) for pixels, area in counted]

    def merge(tallies: list[Tally]) -> None:
        for tally in tallies:
            total.add(tally)

    shortcut = measure_bytes if len(ground.maps) <= 2 else None
    ground.scan(measure, merge, every=areas.steady, reference=False, shortcut=shortcut)
    ground.under_points = under
    return total.total()
