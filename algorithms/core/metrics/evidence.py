"""What kind of reference the counts come from, and so what they can tell about the whole map."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum

import numpy as np

from ..findings import Finding
from .classes.values import MapClass
from .confusion.matrix import ConfusionMatrix
from .sampling.area_adjustment import Estimate, LabelledPoints, adjust
from .sampling.strata import Strata

UNEQUAL_PIXELS = 1.1  # the largest pixel's ground area over the smallest's
_CHANCE_Z = 2.326  # one simple random sample in a hundred is taken for other points


class ReferenceKind(Enum):
    """The values are those of the matrix table."""

    COMPLETE = "complete"
    AS_IT_STANDS = "as_it_stands"  # AREA_ADJUSTED is off, or the reference is a test set
    SAMPLE = "sample"  # of known design
    RANDOM_POINTS = "random_points"
    OTHER_POINTS = "other_points"
    SITES = "sites"

    @property
    def is_picked(self) -> bool:
        """Whether someone may have chosen where the reference lies, so that it need not stand for the map."""
        return self in (ReferenceKind.OTHER_POINTS, ReferenceKind.SITES)


@dataclass(frozen=True)
class CellAreas:
    """The confusion matrix in square metres of ground, and the least and most ground of a counted pixel."""

    matrix: ConfusionMatrix
    smallest_pixel: float
    largest_pixel: float
    in_metres: bool = True


@dataclass(frozen=True)
class Evidence:
    """What is known of a confusion matrix besides its counts. The default judges it as it stands."""

    kind: ReferenceKind = ReferenceKind.AS_IT_STANDS
    # The ground that the whole map gives each class, within AREA; known unless the reference is complete.
    map_areas: Mapping[MapClass, float] = field(default_factory=dict)
    map_share: float = math.nan  # of the map's pixels that were counted, or that a sample of a part stands for
    ground: float = math.nan  # the map's valid pixels within AREA, or else within the reference's extent
    sites: np.ndarray | None = None  # by reference class
    estimate: Estimate | None = None  # from points
    cell_areas: CellAreas | None = None
    beyond_map: Mapping[int, float] = field(default_factory=dict)  # the reference in AREA but off the map, by code
    unsampled_gap: float = 0  # the map's no-data in AREA over its classified ground, if no point lies on it
    is_unfinished: bool = False  # a sample of known design that has no label yet in some stratum

    @property
    def weighs_pixels(self) -> bool:
        """Whether pixels cover such unequal ground that scores must be weighted by it."""
        areas, may_weigh = self.cell_areas, self.kind is not ReferenceKind.AS_IT_STANDS
        return bool(may_weigh and areas and areas.largest_pixel > UNEQUAL_PIXELS * areas.smallest_pixel)

    def map_shares(self, matrix: ConfusionMatrix) -> np.ndarray:
        """The share of the whole map that is mapped as each of the matrix's classes."""
        by_code = {entry.code: area for entry, area in self.map_areas.items()}
        return np.array([by_code.get(entry.code, 0) for entry in matrix.classes]) / (sum(by_code.values()) or 1)


def is_complete(labelled: float, ground: float) -> bool:
    """Whether labels on so much of the ground stand for all of it."""
    return 2 * labelled >= ground


def weigh_points(
    matrix: ConfusionMatrix,
    points: LabelledPoints,
    strata: Strata,
    map_areas: Mapping[MapClass, float],
    *,
    is_design_known: bool,
    count_unmapped: bool,
) -> tuple[Evidence, list[Finding]]:
    """What points can tell. Unless their design is known, `strata` are the map's own values."""
    evidence = Evidence(ReferenceKind.OTHER_POINTS, map_areas)
    if not matrix.total or (matrix.hides_false_alarms and not is_design_known):
        return evidence, []
    estimate, findings = adjust(matrix.classes, points, strata, count_unmapped=count_unmapped)
    if is_design_known:
        kind = ReferenceKind.SAMPLE if estimate else ReferenceKind.OTHER_POINTS
        return replace(evidence, kind=kind, estimate=estimate, is_unfinished=not estimate), findings
    return replace(
        evidence, kind=kind_of_points(matrix.mapped, evidence.map_shares(matrix)), estimate=estimate
    ), findings


def kind_of_points(mapped: np.ndarray, shares: np.ndarray) -> ReferenceKind:
    """Random points if their counts by `mapped` class fit the map's `shares`, by a G-test; or else other points."""
    counts = mapped[mapped > 0]
    statistic = 2 * (counts * np.log(counts / counts.sum() / shares[mapped > 0])).sum()
    freedom = max(int(np.count_nonzero(shares)) - 1, 1)
    # Wilson and Hilferty's approximation to the quantile of chi-squared.
    limit = freedom * (1 - 2 / (9 * freedom) + _CHANCE_Z * math.sqrt(2 / (9 * freedom))) ** 3
    return ReferenceKind.RANDOM_POINTS if statistic <= limit else ReferenceKind.OTHER_POINTS
