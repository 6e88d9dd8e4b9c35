"""An assessment as the table, numbers, files and report that `assess`, `assessfolder` and `combine` return."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...findings import note
from ...metrics.assessment import Assessment
from ...metrics.confusion.groups import Groups
from ...metrics.confusion.scores import defined_mean
from ...metrics.confusion.tile import Tile
from ...metrics.confusion.verdict import PARADOX
from ...metrics.ledger import Ledger
from ...metrics.sampling.area_adjustment import Estimate
from ...parameters import Param
from ...report import advice, wording
from ...report.assessment_page import NamedGroups, RunFacts, first_screen
from ...report.verdict_findings import all_findings
from ..job import Job
from . import matrix_table
from .assessment_workbook import sheets
from .tables import Columns, Layer, f1_columns


def write_assessment(
    job: Job,
    assessment: Assessment,
    tile: Tile,
    ledgers: Sequence[Ledger],
    *,
    template: str = "assess.html",
    run: RunFacts | None = None,
    named_groups: NamedGroups | None = None,
    with_estimate: bool = False,
    numbers: dict[str, Any] | None = None,
    **facts: Any,
) -> dict[str, Any]:
    """Write every output that assessments share, and return their numbers. `numbers` are added to them.

    `facts` go to the template. `with_estimate` adds the columns and numbers of a point sample, which are NULL if it
    allows no estimate.
    """
    columns, numbers = score_columns(assessment), summary_numbers(assessment) | (numbers or {})
    outputs, run = job.outputs, run or RunFacts()
    if with_estimate:
        columns |= adjusted_columns(assessment.evidence.estimate, len(assessment.matrix.classes))
        numbers |= adjusted_numbers(assessment.evidence.estimate)
    if assessment.relaxed_f1 is not None:
        columns["relaxed_f1"] = (float, assessment.relaxed_f1)
        numbers["RELAXED_MACRO_F1"] = defined_mean(assessment.relaxed_f1)
    outputs.layer(Param.OUTPUT, Layer.table(wording.SCORES_TITLE(name=tile.name), columns))
    if outputs.wants(Param.OUTPUT_MATRIX):
        outputs.layer(Param.OUTPUT_MATRIX, matrix_table.to_layer(tile))
    outputs.metrics(flat_metrics(numbers, columns))
    findings, title = all_findings(assessment), job.inputs[Param.TITLE] or tile.name
    outputs.workbook(sheets(title, assessment, findings, run, named_groups))
    facts |= {"assessment": assessment, "run": run, "named_groups": named_groups}
    job.conclude(template, tile.name, advice.headline(assessment), findings, ledgers, **facts)
    job.tell(map(note, first_screen(assessment, run)))
    return numbers


def score_columns(assessment: Assessment) -> Columns:
    """One row a class, and no total rows. Counts are plain; scores are the ones to quote."""
    matrix, scores = assessment.matrix, assessment.scores
    return {
        "class": (int, [entry.code for entry in matrix.classes]),
        "name": (str, [entry.name for entry in matrix.classes]),
        **{name: (int, getattr(matrix, name)) for name in ("support", "mapped", "tp", "fp", "fn")},
        **{name: (float, getattr(scores, name)) for name in ("precision", "recall", "f1", "iou")},
        "unmapped": (int, matrix.unmapped),
        "diagnosis": (str, assessment.verdict.diagnoses),
    }


def group_columns(groups: Groups) -> Columns:
    """A row for each zone or tile."""
    return {
        "samples": (int, groups.samples),
        "macro_f1": (float, groups.macro_f1),
        "accuracy": (float, groups.accuracy),
        "verdict": (str, groups.ruling.name),
        "worst": (int, [entry and entry.code for entry in groups.worst_class]),
        "worst_name": (str, [entry and entry.name for entry in groups.worst_class]),
        "worst_f1": (float, groups.worst_f1),
        **f1_columns(groups.classes, groups.f1),
    }


def flat_metrics(numbers: dict[str, Any], columns: Columns) -> dict[str, Any]:
    """The numbers in lower case, and each class's under names such as f1_3, or f1_m1 for class -1."""
    _, codes = columns["class"]
    return {name.lower(): value for name, value in numbers.items()} | {
        f"{name}_{code}".replace("-", "m"): value
        for name, (kind, values) in columns.items()
        if kind is not str and name != "class"
        for code, value in zip(codes, values)
    }


def adjusted_columns(estimate: Estimate | None, count: int) -> Columns:
    """The columns of a point sample of `count` classes; NULL where the sample allows no estimate."""
    suffixes = "", "_se", "_low", "_high"
    names = [f"{name}{suffix}" for name in ("adj_precision", "adj_recall", "adj_f1", "area_ha") for suffix in suffixes]
    values = [np.full(count, np.nan)] * len(names)
    if estimate:
        scores, limits = estimate.scores, estimate.limits
        values = [
            *(scores.precision, estimate.precision_se, *limits.precision),
            *(scores.recall, estimate.recall_se, *limits.recall),
            *(scores.f1, estimate.f1_se[:-1], *limits.f1),
            *(estimate.hectares * np.array([estimate.matrix.support, estimate.share_se, *estimate.share_limits])),
        ]
    return {name: (float, column) for name, column in zip(names, values)}


def adjusted_numbers(estimate: Estimate | None) -> dict[str, Any]:
    low, high = estimate.limits.macro_f1 if estimate else (None, None)
    return {
        "ADJUSTED_ACCURACY": estimate and estimate.scores.accuracy,
        "ADJUSTED_ACCURACY_SE": estimate and estimate.accuracy_se,
        "ADJUSTED_MACRO_F1": estimate and estimate.scores.macro_f1,
        "ADJUSTED_MACRO_F1_SE": estimate and estimate.f1_se[-1],
        "ADJUSTED_MACRO_F1_LOW": low,
        "ADJUSTED_MACRO_F1_HIGH": high,
    }


def summary_numbers(assessment: Assessment) -> dict[str, Any]:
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
        "COVERAGE": assessment.coverage,
        "VERDICT": verdict.name,
        "ACCURACY_PARADOX": verdict.name == PARADOX,
        "MEETS_TARGET": verdict.meets_target,
    }
