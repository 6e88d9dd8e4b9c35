"""What a reference of points can tell about one map."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...findings import Finding, note, warning
from ...metrics.classes.values import MapClass
from ...metrics.confusion.crosstab import CrossTable
from ...metrics.evidence import Evidence, is_complete, weigh_points
from ...metrics.ledger import Ledger, Status
from ...metrics.sampling import drawn_sample
from ...metrics.sampling.area_adjustment import LabelledPoints
from ...metrics.sampling.strata import PointDesign
from ..scan.class_areas import PointSurvey
from ..scan.vector_layers import PointLayer
from . import wording
from .map_areas import class_totals
from .point_design import field_numbers, is_drawn_sample

_NEARLY_ALL = 0.95


def point_evidence(
    points: PointLayer, table: CrossTable, survey: PointSurvey, design: PointDesign, *, is_design_known: bool
) -> tuple[Evidence, list[Finding]]:
    """`table` and the first map of `survey` are of the same map."""
    lookup, under = table.lookup, survey.at_points[0]
    is_labelled = table.is_answer[points.point_labels]
    reference = np.where(under >= 0, lookup.reference[points.point_labels], Status.OUTSIDE_AREA)
    mapped = lookup.map[under]
    labelled = LabelledPoints.of(design, is_labelled, reference, mapped)
    map_areas = class_totals(table, survey.maps[0], survey.areas)
    strata = replace(design.strata, names=_named(design.strata.names, table, labelled))
    share = np.nan
    if is_design_known and labelled.counts.size and (weights := design.weights(is_labelled)) is not None:
        is_mapped = (reference >= 0) & (mapped >= 0)
        estimated = np.bincount(mapped[is_mapped], weights[is_mapped], len(lookup.classes))
        whole = sum(map_areas.values())
        # A sample that stands for a part of the map only also tells how much of each class is mapped there.
        if strata.areas.sum() < _NEARLY_ALL * whole or not is_complete(estimated.sum(), whole):
            share, map_areas = estimated.sum() / whole, dict(zip(lookup.classes, estimated.tolist()))
    evidence, findings = weigh_points(
        table.matrix, labelled, strata, map_areas, is_design_known=is_design_known, count_unmapped=table.count_unmapped
    )
    if stray := np.count_nonzero((reference >= 0) & (mapped >= 0) & (design.stratum < 0)):
        findings.append(warning(wording.OUTSIDE_STRATA(count=stray)))
    return replace(evidence, map_share=share), findings


def with_untold_points(table: CrossTable, points: PointLayer, is_inside: np.ndarray) -> CrossTable:
    """Tell apart, among the points with no label, those that their labeller gave up on, by stratum."""
    if not is_drawn_sample(points):
        return table
    features = points.feature[is_inside]
    is_unsure = field_numbers(points, drawn_sample.UNSURE)[features] == 1
    features = features[is_unsure & (table.lookup.reference[points.labels[features]] == Status.NO_LABEL)]
    if not len(features):
        return table
    codes, counts = np.unique(np.nan_to_num(field_numbers(points, drawn_sample.STRATUM)[features]), return_counts=True)
    known = {entry.code: entry for entry in table.full_lookup.classes}
    is_own = not drawn_sample.is_recoded(points.placed.features.records.columns)
    strata = [known[code] if is_own and code in known else MapClass(code, str(code)) for code in map(int, codes)]
    moved = table.ledger.plus(np.array([Status.NO_LABEL, Status.CANNOT_TELL]), np.array([-1, 1]) * len(features))
    ledger = Ledger(moved.unit, moved.entries, tuple(zip(strata, counts.tolist())))
    listed = [wording.UNTOLD_IN_STRATUM(count=count, stratum=stratum) for stratum, count in ledger.untold]
    return replace(table, ledger=ledger).noting([note(wording.UNTOLD(strata=listed))])


def _named(strata: tuple[MapClass, ...], table: CrossTable, points: LabelledPoints) -> tuple[MapClass, ...]:
    """A stratum takes the name of the class of its code, if the map shows that class on all of its points."""
    names, classes = list(strata), table.matrix.classes
    for number, stratum in enumerate(strata):
        shown = np.unique(points.mapped[(points.stratum == number) & (points.reference >= 0)])
        if not stratum.is_named and len(shown) == 1 and shown[0] >= 0 and classes[shown[0]].code == stratum.code:
            names[number] = classes[shown[0]]
    return tuple(names)
