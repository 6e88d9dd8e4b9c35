"""Tunes a threshold, and says what there is to say about it."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..core.errors import GeoF1Error
from ..core.findings import Finding, note, warning
from ..core.geodata.reference.counted_map import Weighting
from ..core.geodata.scan.aligned_layers import AlignedLayers
from ..core.geodata.scan.alignment import alignment_findings
from ..core.geodata.scan.vector_layers import PointLayer
from ..core.geodata.scores.labelled_ground import LabelledGround, count_reference
from ..core.geodata.scores.outlook import Outlook, outlook
from ..core.geodata.scores.pixel_sizes import weigh
from ..core.geodata.scores.score_band import USUAL_CUT, ScoreBand, are_probabilities
from ..core.metrics.classes.band_classes import with_band_names
from ..core.metrics.classes.class_lookup import describe_classes, read_alone, rule_findings
from ..core.metrics.classes.class_rules import ClassRules
from ..core.metrics.classes.layer_classes import LayerClasses
from ..core.metrics.classes.values import LayerValues, MapClass
from ..core.metrics.confusion.code_checks import check_overlaps
from ..core.metrics.confusion.matrix import ConfusionMatrix
from ..core.metrics.confusion.verdict import MIN_SUPPORT
from ..core.metrics.ledger import Ledger, NothingCountedError, Status
from ..core.report.verdict_findings import unmapped_findings
from . import wording
from .best_threshold import Curve, Goal, refine
from .figures import Figures, read_figures
from .other_bands import check_other_bands
from .score_bins import Split
from .score_scan import ScoreScan

_REVERSED_AUC = 0.3
_FEW_POSITIVES = 100


@dataclass(frozen=True)
class Tuning:
    subject: MapClass
    figures: Figures
    outlook: Outlook
    ledger: Ledger
    findings: tuple[Finding, ...]
    has_points: bool

    @property
    def mapped_share(self) -> float:
        """Of the whole raster; known if the reference is picked."""
        _, positive = self.outlook.shares
        return float(positive)


def tune_threshold(
    band: ScoreBand, aligned: AlignedLayers, rules: ClassRules, weighting: Weighting, goal: Goal
) -> Tuning:
    """Reads the reference, and then the scores as often as it takes to make the best threshold exact."""
    reference = count_reference(aligned, rules)
    rules = with_band_names(band.stack.layer_values(), reference.layer, rules) if band.stack else rules
    layer = _one_against_rest(reference.layer, rules)
    code = 1 if layer.positive is None else layer.positive
    _, subject = classes = sorted(describe_classes({0, 1}, layer), key=lambda entry: entry.code == code)
    labels = np.array([m if isinstance(m, Status) else int(m == code) for m in map(layer.meaning, layer.layer.values)])
    findings = [
        *check_overlaps(layer, reference.ids, reference.counts, {entry.code: entry for entry in classes}),
        *rule_findings([layer], rules),
        *alignment_findings(aligned, int(reference.counts.sum())),
        *band.findings,
    ]
    ledger, folds = reference.ledger(labels), reference.folds(labels, worth=np.array([0, 1]))
    ground = LabelledGround(aligned, reference, labels, folds, weigh(aligned, labels, weighting))

    scan = ScoreScan(band, ground)
    (bins,), unscored = scan.count([Split.first(scan.key_bits)])
    lost = unscored.counts.sum(axis=0).astype(np.int64)
    ledger = ledger.plus(np.array([Status.USED, Status.MAP_NODATA]), np.array([-1, 1]) * lost.sum())
    if not ledger[Status.USED]:
        raise NothingCountedError(ledger)
    (_, missed), (_, missed_counts) = (part.T * rules.count_unmapped for part in (unscored.sizes, unscored.counts))
    curve = Curve(bins, missed, missed_counts)
    _check_classes(curve, subject)
    cut = scan.first_key_from(USUAL_CUT, bins) if are_probabilities(*scan.scores(bins.low[[0, -1]])) else None
    curve = refine(curve, goal, lambda splits: scan.count(splits)[0], scan.key_bits, cut)

    scores, better_band = scan.scores(curve.bins.low), list(check_other_bands(band, ground, curve.f1.max()))
    _check_scores(curve, scores, has_better_band=bool(better_band))
    figures = read_figures(curve, scores, goal)
    called = np.array([figures.fp[figures.best], figures.tp[figures.best]])
    counts = np.column_stack([reference.by_class(labels, len(classes)) - lost - called, called])
    matrix = ConfusionMatrix(tuple(classes), counts, lost, lost * rules.count_unmapped)
    prospects = outlook(ground, ledger, lambda window: band.mask(window, figures.threshold), matrix.mapped)
    findings = [*better_band, *_findings(figures), *prospects.findings, *_unscored(matrix, band), *findings]
    return Tuning(subject, figures, prospects, ledger, tuple(findings), isinstance(aligned.reference, PointLayer))


def _one_against_rest(reference: LayerValues, rules: ClassRules) -> LayerClasses:
    has_text = any(isinstance(label, str) for label in reference.labels)
    layer = None if has_text and rules.positive is None and not rules.table else read_alone(reference, rules)
    if layer is None or not (layer.as_mask or layer.positive is not None):
        raise GeoF1Error(wording.WHICH_CLASS(layer=reference.name, classes=reference.labels))
    return layer


def _check_classes(curve: Curve, subject: MapClass) -> None:
    if not curve.pos.any():
        raise GeoF1Error(wording.NO_POSITIVES(name=subject.name))
    if not curve.neg.any():
        raise GeoF1Error(wording.NO_NEGATIVES(name=subject.name))


def _check_scores(curve: Curve, scores: np.ndarray, *, has_better_band: bool) -> None:
    """The band of another class runs the wrong way too, but then a warning says which band to take."""
    if len(scores) == 1:
        raise GeoF1Error(wording.CONSTANT(score=scores[0]))
    auc, plain = curve.roc_auc * curve.positives / curve.pos.sum(), curve.plain
    if auc <= _REVERSED_AUC and min(plain.pos.sum(), plain.neg.sum()) >= MIN_SUPPORT and not has_better_band:
        raise GeoF1Error(wording.WRONG_WAY(auc=auc))


def _unscored(matrix: ConfusionMatrix, band: ScoreBand) -> Iterator[Finding]:
    for finding in unmapped_findings(matrix, hidden=np.zeros(len(matrix.classes), bool)):
        yield finding
        if finding.is_warning and band.raster.nodata == 0:
            yield warning(wording.ZERO_IS_NO_DATA())


def _findings(figures: Figures) -> Iterator[Finding]:
    if figures.roc_auc < 0.5:
        yield warning(wording.NO_BETTER_THAN_CHANCE(auc=figures.roc_auc))
    elif figures.best == 0:
        yield warning(wording.EVERYTHING_POSITIVE())
    if math.isnan(figures.cross_validated_f1):
        yield warning(wording.NO_CROSS_VALIDATION())
    if (positives := figures.tp[figures.best] + figures.fn[figures.best]) < _FEW_POSITIVES:
        yield note(wording.FEW_POSITIVES(count=positives))
