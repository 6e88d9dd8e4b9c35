"""geof1:combine, which pools the confusion matrices of many tiles."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ..core.bridge.base_algorithm import Algorithm
from ..core.bridge.form import TABLE, Form, tr
from ..core.parameters import Param

if TYPE_CHECKING:
    from ..core.bridge.job import Job


class Combine(Algorithm):
    short_id = "combine"
    title = "Combine assessments"
    keywords = "tiles,pool,merge,batch,confusion matrix,f1"
    help_text = (
        "Pools the confusion matrices that “Assess classification” wrote for many tiles into the scores and "
        "the report of one assessment over all of them, and lists the worst tiles.\n"
        "Averaging the tiles' F1 gives a wrong figure; pooling their counts is exact. The tiles may have "
        "different classes, but must not overlap. The matrices hold plain counts, so point samples are not "
        "weighted by area."
    )

    def declare(self, form: Form) -> None:
        tip = tr("The confusion matrix tables of any number of assessments, as layers or files.")
        form.layers(Param.MATRICES, tr("Confusion matrices"), tip, TABLE, least=1)
        form.target()
        form.advanced()
        form.count_unmapped()
        form.title()
        form.assessment_outputs()

    def execute(self, job: Job) -> dict[str, Any]:
        from ..core.bridge.outputs.assessment_tables import write_assessment
        from ..core.metrics.assessment import assess
        from ..core.report.assessment_page import NamedGroups
        from . import outputs, wording
        from .pooling import pool

        inputs = job.inputs
        tiles = outputs.read_tiles(inputs[Param.MATRICES], job.scanner.check)
        name = inputs.language.say(wording.TILES(count=len(tiles)))
        pooled = pool(tiles, name, count_unmapped=inputs[Param.COUNT_UNMAPPED])
        result = assess(pooled.whole.matrix, inputs[Param.TARGET_F1], pooled.findings, pooled.whole.evidence)
        groups = NamedGroups(pooled.groups, [tile.name for tile in tiles], are_zones=False)
        return write_assessment(job, result, pooled.whole, [pooled.ledger], named_groups=groups)
