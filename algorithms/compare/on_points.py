"""Compares maps on the points that all of them cover, with the weights that the kind of reference calls for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..core.errors import CancelledError, GeoF1Error
from ..core.geodata.reference.counted_map import CountedMap, Weighting, count_map
from ..core.geodata.reference.point_design import carries_design, is_drawn_sample
from ..core.geodata.scan.aligned_layers import AlignedLayers
from ..core.geodata.scan.vector_layers import PointLayer
from ..core.metrics.classes.class_rules import ClassRules
from ..core.metrics.classes.values import MapClass
from ..core.metrics.confusion.groups import Groups
from ..core.metrics.confusion.matrix import is_counted
from ..core.metrics.evidence import ReferenceKind
from ..core.metrics.ledger import Ledger, NothingCountedError, Status
from ..core.metrics.sampling.area_adjustment import LabelledPoints, sample_cells
from ..core.metrics.sampling.estimators import Design
from ..core.metrics.sampling.strata import PointDesign
from . import wording
from .maps import naming, shared_classes, shared_lookup
from .ranking import CommonGround, Reading
from .significance import paired


def count_points(aligned: AlignedLayers, points: PointLayer, rules: ClassRules, weighting: Weighting) -> CommonGround:
    if weighting.area_adjusted and not weighting.strata and is_drawn_sample(points) and not carries_design(points):
        weighting = _drawn_from(aligned, rules)
    counted = []
    for layer in aligned.maps:
        with naming(layer.name):
            counted.append(count_map(aligned.with_maps(layer), rules, weighting))
    tables, evidence = [own.table for own in counted], [own.evidence for own in counted]
    classes, labels = shared_classes(tables), points.point_labels
    # Shaped (maps, reference or map, points).
    answers = np.array([_answers(own, classes, labels) for own in counted])
    is_used = is_counted(*answers.swapaxes(0, 1), count_unmapped=False)
    is_common = is_used.all(axis=0)
    ledger = _common_ledger(tables[0].ledger, used=is_used[0].sum(), common=is_common.sum())
    if not is_common.any():
        raise NothingCountedError(ledger)

    answers = np.where(is_common, answers, -1)
    ones = np.ones(is_common.sum(), np.int64)
    plain = _reading(classes, answers[..., is_common], Design(ones - 1, ones, np.ones(1)))
    kinds = {own.kind for own in evidence}
    weighted = None
    if kinds & {ReferenceKind.SAMPLE, ReferenceKind.OTHER_POINTS}:
        weighted = _weighted(classes, answers, counted, labels)
    if weighted and ReferenceKind.SAMPLE in kinds:
        return CommonGround(tables, evidence, ledger, [], [wording.BY_WEIGHTED_POINTS()], weighted)
    basis = wording.BY_OTHER_POINTS if weighted else wording.BY_POINTS
    return CommonGround(tables, evidence, ledger, [], [basis()], plain, weighted)


def _answers(counted: CountedMap, classes: Sequence[MapClass], labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each point's class among `classes`, or its Status: in the reference, and on one map."""
    (reference, mapped), indices = shared_lookup(counted.table, classes), np.asarray(counted.at_points)
    return reference[labels], np.where(indices < 0, Status.OUTSIDE_AREA, mapped[indices])


def _drawn_from(aligned: AlignedLayers, rules: ClassRules) -> Weighting:
    """A sample that has only the codes of its strata must agree with one of the maps, which then is its strata."""
    errors = []
    for layer in aligned.maps:
        try:
            count_map(aligned.with_maps(layer), rules, Weighting())
        except CancelledError:
            raise
        except GeoF1Error as error:
            errors.append(error)
        else:
            return Weighting(strata=layer.raster.source)
    raise errors[0]


def _common_ledger(first: Ledger, *, used: int, common: int) -> Ledger:
    """The first map's ledger, with the points that another map lacks moved to no-data."""
    entries = {
        Status.USED: common,
        Status.MAP_UNLABELLED: 0,
        Status.MAP_NODATA: first[Status.MAP_NODATA] + used - common,
    }
    return replace(
        first, entries={status: int(count) for status, count in {**first.entries, **entries}.items() if count}
    )


def _weighted(
    classes: Sequence[MapClass], answers: np.ndarray, counted: Sequence[CountedMap], labels: np.ndarray
) -> Reading | None:
    """Each map offers strata, which are its own classes unless the design is known. The likeliest are taken."""
    is_labelled = counted[0].table.is_answer[labels]
    designs = [own.design for own in counted if own.design and own.evidence.estimate]
    if not designs:
        return None
    drawn = max(designs, key=lambda design: _oversampling(design, is_labelled))
    # Points off the common ground, or off the grid, stay in the design: they tell how much of a stratum is.
    points = LabelledPoints.of(drawn, is_labelled, *answers.swapaxes(0, 1))
    cells, _ = sample_cells(drawn.strata, points)
    return _reading(classes, np.stack([points.reference, points.mapped], axis=1), cells.design) if cells else None


def _oversampling(design: PointDesign, is_labelled: np.ndarray) -> float:
    """The log-likelihood ratio of the points having been drawn within these strata, against over all the ground."""
    sizes, shares = design.sizes(is_labelled), design.strata.areas / design.strata.areas.sum()
    return float(np.nansum(sizes * np.log(sizes / sizes.sum() / shares)))


def _reading(classes: Sequence[MapClass], answers: np.ndarray, design: Design) -> Reading:
    totals = [
        Groups.of(classes, 1, (0 * reference, reference, mapped), design.weights) for reference, mapped in answers
    ]
    return Reading(totals, lambda first, second, chosen: paired(design, answers[first], answers[second], chosen))
