"""The opening sentence of each report other than an assessment's, and the legends of output rasters."""

from __future__ import annotations

import math

from ..metrics.tuning import Tuning
from . import colors
from .figures import decimal, label, named


def tuning(result: Tuning) -> str:
    usual = "" if math.isnan(result.usual_f1) else f", against {decimal(result.usual_f1)} at 0.5"
    expected = result.cross_validated_f1
    outlook = "" if math.isnan(expected) else f" On new ground expect {decimal(expected)}."
    return (
        f"Map {named(result.subject)} where the score is at least {result.threshold!r}: "
        f"F1 is then {decimal(result.f1[result.best])}{usual}.{outlook}"
    )


def mask_legend(result: Tuning) -> dict[int, tuple[str, str]]:
    name = label(result.subject)
    return {1: (name, result.subject.color or colors.RIGHT), 0: (f"not {name}", colors.NEUTRAL)}
