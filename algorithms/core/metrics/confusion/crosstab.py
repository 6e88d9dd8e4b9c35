"""From counted pairs of raw values to a checked confusion matrix and its ledger."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from ...findings import Finding
from ..classes.class_lookup import ClassLookup, read_classes
from ..classes.class_rules import ClassRules
from ..classes.values import Kind, LayerValues
from ..ledger import Ledger, Status
from ..tally import Tally
from ..wording import POINTS
from .code_checks import check_codes, check_map_values, check_nodata, check_overlaps
from .matrix import ConfusionMatrix, renumbered


@dataclass(frozen=True)
class CrossTable:
    """A map against its reference.

    The class indices of `lookup` are the matrix's; `full_lookup` also has the classes that were never counted.
    """

    lookup: ClassLookup
    full_lookup: ClassLookup
    matrix: ConfusionMatrix
    ledger: Ledger
    findings: tuple[Finding, ...]
    count_unmapped: bool

    def noting(self, findings: Iterable[Finding]) -> CrossTable:
        return replace(self, findings=(*self.findings, *findings))

    @property
    def is_answer(self) -> np.ndarray:
        """By the reference's value index: whether a point with that value has been labelled.

        A label that is left out still tells how much of a stratum is not assessed. So does one in UNLABELLED, if the
        map shows that class; otherwise it stands for work not done.
        """
        reference, mapped = self.full_lookup.reference_classes, self.full_lookup.map_classes.codes
        is_mapped = [isinstance(v, (int, str)) and reference.code(v) in mapped for v in reference.layer.values]
        return (self.full_lookup.reference != Status.NO_LABEL) | np.array(is_mapped, bool)


def cross_tabulate(
    pairs: Tally, map_layer: LayerValues, reference: LayerValues, rules: ClassRules, unread: Ledger
) -> CrossTable:
    """Interpret counts of (reference value, map value). `unread` accounts for what they leave out."""
    lookup = read_classes(map_layer, reference, rules)
    reference_ids, map_ids = pairs.columns
    findings = [*check_nodata(lookup, pairs), *check_map_values(lookup, pairs)]
    if reference.kind is Kind.LABELLED:
        classes = {entry.code: entry for entry in lookup.classes}
        findings += check_overlaps(lookup.reference_classes, reference_ids, pairs.counts, classes)
    ledger = unread.plus(lookup.statuses(reference_ids, map_ids), pairs.counts)
    full_lookup, lookup = lookup, _without_empty_classes(lookup, pairs)
    unlabelled = ledger[Status.NO_LABEL] or ledger[Status.REFERENCE_NODATA] or ledger.unit == POINTS
    partial = bool(unlabelled) and reference.kind is not Kind.FOOTPRINTS
    matrix = replace(matrix_of(lookup, pairs, count_unmapped=rules.count_unmapped), partial=partial)
    mismatches = check_codes(lookup, matrix, has_table=bool(rules.table))
    return CrossTable(
        lookup, full_lookup, matrix, ledger, (*mismatches, *findings, *lookup.findings), rules.count_unmapped
    )


def matrix_of(lookup: ClassLookup, pairs: Tally, *, count_unmapped: bool) -> ConfusionMatrix:
    """The confusion matrix of counts whose last two columns are the reference's and the map's values."""
    reference, mapped = lookup.classes_in(pairs)
    keep = reference >= 0
    matrix = ConfusionMatrix.from_cells(lookup.classes, reference[keep], mapped[keep], pairs.counts[keep])
    return matrix.with_misses(count_unmapped)


def _without_empty_classes(lookup: ClassLookup, pairs: Tally) -> ClassLookup:
    """Drop classes that occur only on ground that is left out. POSITIVE_CLASS always keeps its two."""
    if lookup.map_classes.positive is not None:
        return lookup
    reference, mapped = lookup.classes_in(pairs)
    present = np.unique(np.append(reference[reference >= 0], mapped[(reference >= 0) & (mapped >= 0)]))
    kept = np.full(len(lookup.classes), Status.NOT_COUNTED, np.int64)
    kept[present] = np.arange(len(present))
    classes = tuple(lookup.classes[index] for index in present)
    return replace(
        lookup, classes=classes, map=renumbered(lookup.map, kept), reference=renumbered(lookup.reference, kept)
    )
