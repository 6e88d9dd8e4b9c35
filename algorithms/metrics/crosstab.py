"""From counted pairs of raw values to a checked confusion matrix and its ledger."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from .cross_checks import check_codes, check_nodata, check_overlaps
from .findings import Finding
from .ledger import Ledger, Status
from .matrix import ConfusionMatrix
from .reading import ClassRules, Reading, read_classes
from .tally import Tally
from .values import Kind, LayerValues


@dataclass(frozen=True)
class CrossTable:
    """A map against its reference.

    The class indices of `reading` are the matrix's; `full_reading` also has the classes that were never counted.
    """

    reading: Reading
    full_reading: Reading
    matrix: ConfusionMatrix
    ledger: Ledger
    findings: tuple[Finding, ...]
    count_unmapped: bool


def cross_tabulate(
    pairs: Tally, map_layer: LayerValues, reference: LayerValues, rules: ClassRules, unread: Ledger
) -> CrossTable:
    """Interpret counts of (reference value, map value). `unread` accounts for what they leave out."""
    reading = read_classes(map_layer, reference, rules)
    reference_ids, map_ids = pairs.columns
    findings = list(check_nodata(reading, pairs))
    if reference.kind is Kind.LABELLED:
        classes = {entry.code: entry for entry in reading.classes}
        findings += check_overlaps(reading.reference_side, reference_ids, pairs.counts, classes)
    ledger = unread.plus(reading.statuses(reference_ids, map_ids), pairs.counts)
    full_reading, reading = reading, _without_empty_classes(reading, pairs)
    unlabelled = ledger[Status.NO_LABEL] or ledger[Status.REFERENCE_NODATA] or ledger.unit == "points"
    partial = bool(unlabelled) and reference.kind is not Kind.FOOTPRINTS
    matrix = replace(matrix_of(reading, pairs, count_unmapped=rules.count_unmapped), partial=partial)
    mismatches = check_codes(reading, matrix, has_table=bool(rules.table))
    return CrossTable(
        reading, full_reading, matrix, ledger, (*mismatches, *findings, *reading.findings), rules.count_unmapped
    )


def matrix_of(reading: Reading, pairs: Tally, *, count_unmapped: bool) -> ConfusionMatrix:
    """The confusion matrix of counts whose last two columns are the reference's and the map's values."""
    reference, mapped = reading.reference[pairs.columns[-2]], reading.map[pairs.columns[-1]]
    keep = reference >= 0
    matrix = ConfusionMatrix.from_cells(reading.classes, reference[keep], mapped[keep], pairs.counts[keep])
    return matrix.with_misses(count_unmapped)


def _without_empty_classes(reading: Reading, pairs: Tally) -> Reading:
    """Drop classes that occur only on ground that is left out. POSITIVE_CLASS always keeps its two."""
    if reading.map_side.positive is not None:
        return reading
    reference, mapped = reading.reference[pairs.columns[0]], reading.map[pairs.columns[1]]
    present = np.unique(np.append(reference[reference >= 0], mapped[(reference >= 0) & (mapped >= 0)]))
    renumbered = np.full(len(reading.classes) + 1, Status.NOT_COUNTED, np.int64)
    renumbered[present] = np.arange(len(present))
    map_index, reference_index = (
        np.where(index < 0, index, renumbered[np.maximum(index, 0)]) for index in (reading.map, reading.reference)
    )
    classes = tuple(reading.classes[index] for index in present)
    return replace(reading, classes=classes, map=map_index, reference=reference_index)
