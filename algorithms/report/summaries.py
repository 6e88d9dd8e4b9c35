"""The opening sentence of each report other than an assessment's."""

from __future__ import annotations

import math

import numpy as np

from ..metrics.comparison import Comparison
from ..metrics.matrix import ConfusionMatrix
from ..metrics.tuning import Tuning
from .figures import decimal, named, quoted, whole


def tuning(result: Tuning) -> str:
    usual = "" if math.isnan(result.usual_f1) else f", against {decimal(result.usual_f1)} at 0.5"
    expected = result.cross_validated_f1
    outlook = "" if math.isnan(expected) else f" On new ground expect {decimal(expected)}."
    return (
        f"Map {named(result.subject)} where the score is at least {result.threshold!r}: "
        f"F1 is then {decimal(result.f1[result.best])}{usual}.{outlook}"
    )


def hard_examples(records: np.ndarray, matrix: ConfusionMatrix) -> str:
    if not len(records):
        return "The map has no errors on this reference, so there is nothing to relabel."
    top, classes = records[0], matrix.classes
    shown = named(classes[top["mapped"]]) if top["mapped"] < len(classes) else "no-data"
    squares = "This square is" if len(records) == 1 else f"These {whole(len(records))} squares are"
    return f"{squares} most worth relabelling, above all where {named(classes[top['reference']])} is mapped as {shown}."


def sample(counts: np.ndarray) -> str:
    return f"{whole(counts.sum())} points were drawn at random within {len(counts)} strata, and wait to be labelled."


def comparison(result: Comparison) -> str:
    best, second, *_ = result.entries
    lead, names = best.scores.macro_f1 - second.scores.macro_f1, (quoted(best.name), quoted(second.name))
    if second.is_beaten:
        return "{} is best: its macro F1 leads {} by {}, which is more than noise.".format(*names, decimal(lead))
    doubt = "that could not be tested" if math.isnan(second.p_value) else "that could be noise"
    return "{} leads {} by {} in macro F1, but {}.".format(*names, decimal(lead), doubt)
