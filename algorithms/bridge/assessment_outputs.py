"""An assessment as the tables and numbers that `assess` and `combine` return."""

from __future__ import annotations

from typing import Any

from ..metrics.assessment import Assessment
from .outputs import Columns, Layer


def class_table(title: str, assessment: Assessment, extra: Columns | None = None) -> Layer:
    """One row a class, and no total rows."""
    matrix, scores = assessment.matrix, assessment.scores
    columns: Columns = {
        "class": (int, [entry.code for entry in matrix.classes]),
        "name": (str, [entry.name for entry in matrix.classes]),
        "support": (int, matrix.support),
        "mapped": (int, matrix.mapped),
        "tp": (int, matrix.tp),
        "fp": (int, matrix.fp),
        "fn": (int, matrix.fn),
        "precision": (float, scores.precision),
        "recall": (float, scores.recall),
        "f1": (float, scores.f1),
        "iou": (float, scores.iou),
        "unmapped": (int, matrix.unmapped),
        "diagnosis": (str, assessment.verdict.diagnoses),
    }
    return Layer.table(title, columns | (extra or {}))


def numbers(assessment: Assessment) -> dict[str, Any]:
    scores, verdict = assessment.scores, assessment.verdict
    return {
        "MACRO_F1": scores.macro_f1,
        "MICRO_F1": scores.micro_f1,
        "WEIGHTED_F1": scores.weighted_f1,
        "MIN_F1": scores.min_f1,
        "OVERALL_ACCURACY": scores.accuracy,
        "BASELINE_ACCURACY": scores.baseline,
        "BALANCED_ACCURACY": scores.balanced_accuracy,
        "MEAN_IOU": scores.mean_iou,
        "KAPPA": scores.kappa,
        "MCC": scores.mcc,
        "SAMPLE_COUNT": assessment.matrix.total,
        "VERDICT": verdict.name,
        "ACCURACY_PARADOX": verdict.name == "paradox",
        "MEETS_TARGET": verdict.meets_target,
    }
