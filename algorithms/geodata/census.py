"""The true ground area of each value of the maps, within AREA."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from ..metrics.tally import Tally, TallySum
from .ground import Ground
from .ground_area import PixelAreas
from .runs import Runs


def census(ground: Ground, areas: PixelAreas, width: int, columns: Callable[[Runs], Sequence[np.ndarray]]) -> Tally:
    """Areas by `width` columns of the runs, over all ground whether or not it has a reference."""
    total = TallySum(width)

    def measure(runs: Runs) -> Tally:
        return Tally.of(columns(runs), runs.lengths * areas.of(runs))

    ground.scan(measure, total.add, every=areas.steady, reference=False)
    return total.total()
