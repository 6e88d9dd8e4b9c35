"""The true ground area of each value of the maps, within AREA."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from ..metrics.tally import Tally, TallySum
from .ground import Ground
from .ground_area import PixelAreas
from .layers import PointLayer
from .runs import Runs


def census(ground: Ground, areas: PixelAreas, width: int, columns: Callable[[Runs], Sequence[np.ndarray]]) -> Tally:
    """Areas by `width` columns of the runs, over all ground whether or not it has a reference.

    The maps' values under the points are kept on the way.
    """
    total, points = TallySum(width), ground.reference
    under = np.full((len(ground.maps), len(points.row) if isinstance(points, PointLayer) else 0), -1, np.int16)

    def measure(runs: Runs) -> Tally:
        if isinstance(points, PointLayer):
            points.note(runs, under)
        return Tally.of(columns(runs), runs.lengths * areas.of(runs))

    ground.scan(measure, total.add, every=areas.steady, reference=False)
    ground.under_points = under
    return total.total()
