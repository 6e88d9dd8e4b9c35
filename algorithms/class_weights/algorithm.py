"""geof1:tuneclasses, which finds a weight for each band of a stack of scores."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ..core.bridge.base_algorithm import Algorithm, Group
from ..core.bridge.form import TABLE, Form, tr
from ..core.parameters import Param

if TYPE_CHECKING:
    from ..core.bridge.job import Job


class TuneClasses(Algorithm):
    short_id = "tuneclasses"
    title = "Tune class weights"
    toolbox_group = Group.MEND
    keywords = "softmax,logits,probabilities,argmax,macro f1,imbalance,calibration,ece,brier,prior"
    help_text = (
        "Mends a map of many classes without retraining. Taking the highest score in each pixel tends to lose "
        "the rare classes; this finds the weight for each class that gives the best macro F1.\n"
        "Give a raster with one band of scores for each class (shares, logits or bytes), and one reference. "
        "Bands are matched to classes by the class table, by their descriptions, or else in order.\n"
        "Tuning flatters a model, so quote the cross-validated macro F1. Apply the table of weights to other "
        "scenes with “Classify scores”."
    )

    def declare(self, form: Form) -> None:
        tip = tr("One band for each class: shares, logits or bytes.")
        form.raster(Param.INPUT, tr("Stack of scores"), tip, optional=False)
        form.reference()
        form.area()
        form.advanced()
        form.positive_class()
        form.point_sample()
        form.bands(of_map=False)
        form.class_rules()
        form.title()
        tip = tr("A row for each band, with its class, its weight and its F1. “Classify scores” applies this table.")
        form.sink(Param.OUTPUT, tr("Class weights"), tip, TABLE, always=True)
        form.report()
        form.raster_output(Param.OUTPUT_RASTER, tr("Classified map"), tr("The class with the highest weighted share."))
        form.numbers_out(
            ARGMAX_MACRO_F1=tr("Macro F1 without weights"),
            MACRO_F1=tr("Macro F1 with the weights"),
            CROSS_VALIDATED_MACRO_F1=tr("Cross-validated macro F1"),
            ECE=tr("Expected calibration error"),
            BRIER=tr("Brier score"),
        )

    def execute(self, job: Job) -> dict[str, Any]:
        from ..core.bridge.outputs import styles
        from ..core.geodata.io.score_stack import open_stack
        from ..core.geodata.reference.counted_map import Weighting
        from ..core.metrics.classes.values import Encoding
        from ..core.report.legends import class_legend
        from . import outputs, wording
        from .tuning import tune_weights

        source = replace(job.inputs[Param.INPUT], encoding=Encoding.SCORES)
        stack = open_stack(source)
        stack.check()
        weighting = Weighting(job.inputs[Param.AREA_ADJUSTED], job.inputs[Param.STRATA])
        job.scanner.passes = 3 + job.outputs.wants(Param.OUTPUT_RASTER)
        tuning = tune_weights(stack, job.align(source), job.inputs.class_rules(), weighting)
        if job.outputs.wants(Param.OUTPUT_RASTER):
            legend = class_legend(tuning.weighted.classes)
            path = job.outputs.file(Param.OUTPUT_RASTER, wording.MAP_TITLE(layer=source.name), styles.palette(legend))
            tuning.weighted.write_classes(path, legend, job.scanner)
        job.outputs.layer(Param.OUTPUT, outputs.weights_table(wording.TABLE_TITLE(layer=source.name), tuning))
        summary, ledgers = outputs.summary(tuning), [tuning.ledger]
        job.conclude(
            "class_weights/report.html", source.name, summary, tuning.findings, ledgers, words=wording, tuning=tuning
        )
        return outputs.numbers(tuning)
