"""A confusion matrix with everything that follows from it: scores, verdict and findings."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from .cross_checks import WORTH_A_WARNING
from .findings import Finding, note, warning
from .matrix import ConfusionMatrix
from .scores import Scores, defined_mean, ratio, score
from .verdict import MIN_SUPPORT, Verdict, judge

HIDDEN_BY_NODATA = 0.25  # how far a class's unmapped share may exceed the overall share
_FIRST = ("renumbering", "names_differ")


@dataclass(frozen=True)
class Assessment:
    """`scores` are the plain counts'. The verdict rests on `judged`, whose scores are `judged_scores`."""

    matrix: ConfusionMatrix
    scores: Scores
    judged: ConfusionMatrix
    judged_scores: Scores
    verdict: Verdict
    target: float
    findings: tuple[Finding, ...]


def assess(matrix: ConfusionMatrix, target: float, findings: Sequence[Finding] = ()) -> Assessment:
    """Score and judge a matrix. `findings` are those made while counting it."""
    hidden = hidden_classes(matrix)
    judged = matrix.with_misses(hidden)
    scores, judged_scores = score(matrix), score(judged)
    verdict = judge(judged, target)
    everything = [
        *_verdict_findings(judged, judged_scores, verdict),
        *_unmapped_findings(matrix, hidden),
        *findings,
        *verdict.notes,
        *_small_class_findings(matrix, scores),
    ]
    everything.sort(key=lambda finding: (finding.kind not in _FIRST, not finding.is_warning))
    return Assessment(matrix, scores, judged, judged_scores, verdict, target, tuple(everything))


def hidden_classes(matrix: ConfusionMatrix) -> np.ndarray:
    """Which classes lie on map no-data so much more than the rest that it must count against them."""
    given = matrix.counts.sum(axis=1) + matrix.unmapped
    excess = ratio(matrix.unmapped, given) - ratio(matrix.unmapped.sum(), given.sum())
    return np.nan_to_num(excess) >= HIDDEN_BY_NODATA - 1e-12


def _verdict_findings(matrix: ConfusionMatrix, scores: Scores, verdict: Verdict) -> Iterator[Finding]:
    present = np.flatnonzero(matrix.support)
    if verdict.name == "paradox":
        worst = min(verdict.failed or present, key=lambda index: scores.f1[index])
        yield warning(
            "paradox",
            triggers=verdict.triggers,
            accuracy=scores.accuracy,
            baseline=scores.baseline,
            majority=matrix.classes[int(matrix.support.argmax())],
            subject=matrix.classes[worst],
            share=matrix.support[worst] / matrix.total,
            f1=scores.f1[worst],
            others=[matrix.classes[index] for index in verdict.failed if index != worst],
        )
    elif verdict.name == "not_assessable" and len(present):
        kind = "false_alarms_unseen" if matrix.hides_false_alarms else "one_reference_class"
        yield warning(kind, subject=matrix.classes[present[0]], recall=scores.recall[present[0]])


def _unmapped_findings(matrix: ConfusionMatrix, hidden: np.ndarray) -> Iterator[Finding]:
    given = matrix.counts.sum(axis=1) + matrix.unmapped
    if matrix.missed.any():
        yield note("unmapped_reference", count=int(matrix.missed.sum()))
        return
    shares, f1 = np.nan_to_num(ratio(matrix.unmapped, given)), score(matrix.with_misses()).f1
    for kind, chosen in (("hidden_by_nodata", hidden), ("unmapped", ~hidden & (shares >= WORTH_A_WARNING))):
        if chosen.any():
            rows = [(matrix.classes[index], shares[index], f1[index]) for index in np.flatnonzero(chosen)]
            yield warning(kind, rows=rows, overall=matrix.unmapped.sum() / given.sum())


def _small_class_findings(matrix: ConfusionMatrix, scores: Scores) -> Iterator[Finding]:
    without = defined_mean(scores.f1[matrix.support >= MIN_SUPPORT])
    if abs(without - scores.macro_f1) >= 0.005:
        yield note("macro_without_small", macro_f1=scores.macro_f1, without=without)
