"""Turns a sample of points and the areas of its strata into area-adjusted scores."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...errors import GeoF1Error
from ...findings import Finding, warning
from .. import wording
from ..classes.values import MapClass
from ..confusion.matrix import ConfusionMatrix, is_counted
from ..confusion.scores import Scores, score
from ..ledger import Status
from ..tally import Tally
from .estimators import Design, f1_influence, indicators
from .intervals import Intervals, intervals
from .strata import HECTARE, PointDesign, Strata


@dataclass(frozen=True)
class LabelledPoints:
    """Points, or `counts` of like ones, with class indices or statuses. A negative `reference` is not assessed."""

    stratum: np.ndarray
    reference: np.ndarray
    mapped: np.ndarray
    counts: np.ndarray

    @classmethod
    def of(cls, design: PointDesign, labelled: np.ndarray, reference: np.ndarray, mapped: np.ndarray) -> LabelledPoints:
        """The `labelled` points in the strata, and those off the grid. Classes have the points on their last axis."""
        used, elsewhere = labelled & (design.stratum >= 0), np.flatnonzero(design.off_grid)
        nowhere = np.full((*reference.shape[:-1], len(elsewhere)), Status.OUTSIDE_MAP)
        reference, mapped = (np.concatenate([side[..., used], nowhere], axis=-1) for side in (reference, mapped))
        counts = np.append(np.ones(used.sum(), np.int64), design.off_grid[elsewhere])
        return cls(np.append(design.stratum[used], elsewhere), reference, mapped, counts)


@dataclass(frozen=True)
class SampleCells:
    """The distinct kinds of LabelledPoints, under their design."""

    strata: Strata
    design: Design
    reference: np.ndarray
    mapped: np.ndarray


@dataclass(frozen=True)
class Estimate:
    """`matrix` holds shares of the assessed ground. The errors of F1 have one more entry, for macro F1."""

    cells: SampleCells
    matrix: ConfusionMatrix
    scores: Scores
    precision_se: np.ndarray
    recall_se: np.ndarray
    f1_se: np.ndarray
    accuracy_se: float
    share_se: np.ndarray
    share_limits: np.ndarray
    limits: Intervals
    hectares: float  # of the assessed ground; NaN without a CRS
    neediest: MapClass  # the stratum where more points would help most


def sample_cells(strata: Strata, points: LabelledPoints) -> tuple[SampleCells | None, list[Finding]]:
    """The design over the strata that have points, or None if one that matters has none."""
    if not strata.areas[~strata.is_unmapped].any():
        raise GeoF1Error(wording.STRATA_APART())
    sizes = np.bincount(points.stratum, points.counts, len(strata.names))
    if (empty := (sizes == 0) & ~strata.may_lack_points).any():
        share = strata.areas[empty].sum() / strata.areas[~strata.is_unmapped].sum()
        return None, [warning(wording.EMPTY_STRATA(strata=strata.only(empty).names, share=share))]
    sampled = sizes > 0
    kept, is_enumerated, is_minor = strata.only(sampled), sizes >= strata.pixels, strata.may_lack_points
    stratum, shares = (np.cumsum(sampled) - 1)[points.stratum], kept.areas / kept.areas.sum()
    design = Design(stratum, points.counts, shares, is_enumerated[sampled], is_minor[sampled])
    single = strata.only((sizes == 1) & ~is_minor & ~is_enumerated).names
    findings = [warning(wording.SINGLE_POINT_STRATA(strata=single))] if single else []
    return SampleCells(kept, design, points.reference, points.mapped), findings


def adjust(
    classes: Sequence[MapClass], points: LabelledPoints, strata: Strata, *, count_unmapped: bool
) -> tuple[Estimate | None, list[Finding]]:
    """Area-weighted scores with their errors and intervals; None if the points allow no estimate."""
    shift = -min(Status)
    kinds = Tally.of([points.stratum, np.maximum(points.reference, -1) + shift, points.mapped + shift], points.counts)
    stratum, reference, mapped = kinds.columns
    cells, findings = sample_cells(strata, LabelledPoints(stratum, reference - shift, mapped - shift, kinds.counts))
    if cells is None:
        return None, findings
    count, design, given = len(classes), cells.design, cells.reference >= 0
    counted = is_counted(cells.reference, cells.mapped, count_unmapped=count_unmapped)
    assessed = design.weights[counted].sum()
    if not assessed:
        return None, findings
    weights = design.weights[given] / assessed
    matrix = ConfusionMatrix.from_cells(classes, cells.reference[given], cells.mapped[given], weights)
    matrix = matrix.with_misses(count_unmapped)
    reference, mapped = (np.where(counted, np.maximum(side, -1), -1) for side in (cells.reference, cells.mapped))
    holds = np.zeros((len(design.shares), count + 1), bool)
    holds[design.stratum, mapped] = True
    # Unless the strata look like the map's own classes, any of them may hide any mapped class.
    holds |= holds[:, :count].sum(axis=1).max() > 1
    limits = intervals(design, reference, mapped, holds, count)
    a, b = indicators(reference, count), indicators(mapped, count)
    _, f1 = f1_influence(design, a, b)
    need = (np.nan_to_num(design.variances(f1[:, -1])) + limits.exposure**2) / (design.sizes + 1)

    def error(y: np.ndarray, x: np.ndarray) -> np.ndarray:
        _, influence = design.linearize(y, x)
        return design.error(influence)

    estimate = Estimate(
        cells=cells,
        matrix=matrix,
        scores=score(matrix),
        precision_se=error(a * b, b),
        recall_se=error(a * b, a),
        f1_se=design.error(f1),
        accuracy_se=error((a * b).sum(axis=1, keepdims=True), counted[:, None]).item(),
        share_se=error(a, np.ones((len(a), 1))) / assessed,
        share_limits=limits.share / assessed,
        limits=limits,
        hectares=assessed * cells.strata.areas.sum() / HECTARE if strata.in_metres else np.nan,
        neediest=cells.strata.names[int(need.argmax())],
    )
    return estimate, findings
