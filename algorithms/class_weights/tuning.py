"""Tunes the weights of a stack, and says what they gain and what they cost."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..core.errors import GeoF1Error
from ..core.findings import Finding, note, warning
from ..core.geodata.io.score_stack import ScoreStack
from ..core.geodata.reference.counted_map import Weighting
from ..core.geodata.scan.aligned_layers import AlignedLayers
from ..core.geodata.scan.alignment import alignment_findings
from ..core.geodata.scores.labelled_ground import LabelledGround, ReferenceCounts, count_reference
from ..core.geodata.scores.outlook import Outlook, outlook
from ..core.geodata.scores.pixel_sizes import weigh
from ..core.geodata.scores.weighted_classes import WeightedStack, logit_findings
from ..core.metrics.classes.band_classes import band_classes
from ..core.metrics.classes.class_lookup import ClassLookup, read_classes
from ..core.metrics.classes.class_rules import ClassRules
from ..core.metrics.classes.values import MapClass
from ..core.metrics.confusion.crosstab import cross_tabulate, matrix_of
from ..core.metrics.confusion.matrix import ConfusionMatrix
from ..core.metrics.confusion.scores import Scores, score
from ..core.metrics.confusion.verdict import MIN_SUPPORT
from ..core.metrics.ledger import Ledger, NothingCountedError
from ..core.metrics.tally import Tally
from ..core.report.verdict_findings import unmapped_findings
from . import wording
from .calibration import Calibration
from .stack_scan import count_stack
from .steering import choose_weights

LEAST_GAIN = 0.002  # in cross-validated macro F1, for weights to be worth applying


@dataclass(frozen=True)
class WeightTuning:
    """Scores are by `classes`; `class_of_band` indexes these, or is one past the last."""

    weighted: WeightedStack
    classes: tuple[MapClass, ...]
    class_of_band: np.ndarray
    support: np.ndarray  # plain counts
    before: Scores
    after: Scores
    validated: Scores
    calibration: Calibration
    outlook: Outlook
    ledger: Ledger
    findings: tuple[Finding, ...]

    @property
    def helps(self) -> bool:
        """Whether the weights beat the plain highest score on ground that they were not tuned on."""
        return bool(self.validated.macro_f1 >= self.before.macro_f1 + LEAST_GAIN)

    def by_band(self, values: np.ndarray) -> np.ndarray:
        """Values by class, as those of each band's class."""
        return np.append(values, np.nan)[self.class_of_band]


def tune_weights(stack: ScoreStack, aligned: AlignedLayers, rules: ClassRules, weighting: Weighting) -> WeightTuning:
    """Reads the reference, then the stack once for a sample that steers the search, and once for the figures."""
    reference = count_reference(aligned, rules)
    lookup = read_classes(stack.layer_values(), reference.layer, rules)
    classes, labels = lookup.classes, lookup.reference
    reference.ledger(labels)
    sizes = reference.by_class(labels, len(classes))
    _check_classes(classes, sizes)
    class_of_band = np.where(lookup.map < 0, len(classes), lookup.map)[: stack.count]
    folds = reference.folds(labels, 1 / np.maximum(sizes, 1))
    ground = LabelledGround(aligned, reference, labels, folds, weigh(aligned, labels, weighting))

    weights, by_fold = choose_weights(stack, ground, class_of_band, len(classes))
    counted = count_stack(stack, ground, class_of_band, weights, by_fold)
    before, after, validated = (score(matrix) for matrix in _matrices(counted.sizes, lookup, rules))
    counts_before, counts_after, _ = _pairs(counted.counts)
    if not after.macro_f1 > before.macro_f1:  # the sample has misled the search
        weights, after, counts_after = np.ones(stack.count), before, counts_before
    pairs = _with_unlabelled(counts_after, reference, labels, stack.count)
    table = cross_tabulate(pairs, stack.layer_values(), reference.layer, rules, reference.unread)
    if not table.matrix.counts.any():
        raise NothingCountedError(table.ledger)

    weighted = WeightedStack(stack, band_classes(stack.layer_values(), reference.layer, rules), weights)
    matrix = matrix_of(lookup, counts_after, count_unmapped=rules.count_unmapped)
    mapped_as = np.append(class_of_band, len(classes)).astype(np.min_scalar_type(len(classes)))
    prospects = outlook(ground, table.ledger, lambda window: mapped_as.take(weighted.winners(window)), matrix.mapped)
    findings = (
        *table.findings,
        *logit_findings(stack),
        *unmapped_findings(matrix, hidden=np.zeros(len(classes), bool)),
        *alignment_findings(aligned, int(reference.counts.sum())),
        *prospects.findings,
        *_share_findings(classes, prospects),
        *_findings(classes, class_of_band, sizes),
    )
    return WeightTuning(
        weighted=weighted,
        classes=classes,
        class_of_band=class_of_band,
        support=matrix.support,
        before=before,
        after=after,
        validated=validated,
        calibration=counted.calibration,
        outlook=prospects,
        ledger=table.ledger,
        findings=findings,
    )


def _check_classes(classes: Sequence[MapClass], sizes: np.ndarray) -> None:
    if np.count_nonzero(sizes) == 1:
        raise GeoF1Error(wording.ONE_CLASS(subject=classes[int(sizes.argmax())]))


def _pairs(tally: Tally) -> list[Tally]:
    """By (reference value, band): with no weights, with the tuned ones, and cross-validated."""
    ids, *bands = tally.columns
    return Tally.each([ids], bands, tally.counts)


def _matrices(sizes: Tally, lookup: ClassLookup, rules: ClassRules) -> list[ConfusionMatrix]:
    return [matrix_of(lookup, pairs, count_unmapped=rules.count_unmapped) for pairs in _pairs(sizes)]


def _with_unlabelled(pairs: Tally, reference: ReferenceCounts, labels: np.ndarray, no_score: int) -> Tally:
    """The ledger and the checks also need the reference's pixels that have no class, under which no score was read."""
    (ids, bands), rest = pairs.columns, labels[reference.ids] < 0
    columns = np.append(ids, reference.ids[rest]), np.append(bands, np.full(rest.sum(), no_score))
    return Tally.of(columns, np.append(pairs.counts, reference.counts[rest]))


def _findings(classes: Sequence[MapClass], class_of_band: np.ndarray, sizes: np.ndarray) -> Iterator[Finding]:
    has_band = np.isin(np.arange(len(classes)), class_of_band)
    for chosen, level, sentence in (
        (has_band & (sizes == 0), warning, wording.NOT_IN_REFERENCE),
        (~has_band & (sizes > 0), warning, wording.NO_BAND),
        (has_band & (sizes > 0) & (sizes < MIN_SUPPORT), note, wording.FEW_SAMPLES),
    ):
        if names := [classes[index] for index in np.flatnonzero(chosen).tolist()]:
            yield level(sentence(classes=names, count=len(names), least=MIN_SUPPORT))


def _share_findings(classes: Sequence[MapClass], prospects: Outlook) -> Iterator[Finding]:
    """With picked ground, the shares of the whole raster show whether the weights overshoot for the rare classes."""
    if prospects.is_picked:
        rarest_first = np.argsort(prospects.shares, kind="stable").tolist()
        shares = [wording.SHARE(subject=classes[index], share=prospects.shares[index]) for index in rarest_first]
        yield warning(wording.MAPS_SHARES(shares=shares))
