"""geof1:classify, which turns scores into a map of classes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ..core.bridge.base_algorithm import Algorithm, Group
from ..core.bridge.form import Form, tr
from ..core.parameters import Param

if TYPE_CHECKING:
    from ..core.bridge.job import Job


class Classify(Algorithm):
    short_id = "classify"
    title = "Classify scores"
    toolbox_group = Group.MEND
    keywords = "argmax,softmax,logits,probabilities,threshold,weights,apply,confidence"
    help_text = (
        "Turns a model's scores into a map of classes, so that what was tuned on one scene can be applied to "
        "another. It needs no reference.\n"
        "For one band, give the threshold from “Tune threshold”; probabilities are otherwise cut at 0.5. For a "
        "band of each class, give the table from “Tune class weights”; otherwise the highest score wins.\n"
        "The confidence is the winning class's share, which “Find hard examples” takes as its scores."
    )

    def declare(self, form: Form) -> None:
        tip = tr("One band of scores, or one for each class: shares, logits or bytes.")
        form.raster(Param.INPUT, tr("Scores"), tip, optional=False)
        tip = tr("The table from “Tune class weights”, or any with the columns “weight” and “band”, “name” or “class”.")
        form.table(Param.WEIGHTS, tr("Class weights"), tip)
        tip = tr("For one band: a pixel is 1 from this score up, and 0 below it.")
        form.number(Param.THRESHOLD, tr("Threshold"), tip, None, (-1e30, 1e30))
        # The dialog must not round a tuned threshold.
        self.parameterDefinition(Param.THRESHOLD).setMetadata({"widget_wrapper": {"decimals": 15}})
        form.band(Param.BAND, tr("Band to cut at the threshold"), Param.INPUT)
        form.advanced()
        tip = tr("Gives the bands their classes, names and colours. Its columns are as in “Assess classification”.")
        form.table(Param.CLASS_TABLE, tr("Class table"), tip)
        form.raster_output(Param.OUTPUT, tr("Classified map"), tr("The class of each pixel."), always=True)
        tip = tr("The winning class's share after weighting, from 0 to 1.")
        form.raster_output(Param.OUTPUT_CONFIDENCE, tr("Confidence"), tip)

    def execute(self, job: Job) -> dict[str, Any]:
        from . import outputs
        from .rules import choose_rule

        inputs, table = job.inputs, job.inputs[Param.WEIGHTS]
        source, rows = inputs[Param.INPUT], table and outputs.read_weights(table)
        job.scanner.passes = job.outputs.wants(Param.OUTPUT) + job.outputs.wants(Param.OUTPUT_CONFIDENCE)
        rule, findings = choose_rule(source, inputs[Param.THRESHOLD], rows, inputs.class_rules(), job.scanner)
        job.tell(findings)
        if job.outputs.wants(Param.OUTPUT):
            outputs.write_map(job, source.name, rule)
        if job.outputs.wants(Param.OUTPUT_CONFIDENCE):
            outputs.write_confidence(job, source.name, rule)
        return {}
