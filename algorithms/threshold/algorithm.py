"""geof1:tunethreshold, which finds the best cut of a raster of scores."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ..core.bridge.base_algorithm import Algorithm, Group
from ..core.bridge.form import TABLE, Form, tr
from ..core.parameters import Param

if TYPE_CHECKING:
    from ..core.bridge.job import Job


class TuneThreshold(Algorithm):
    short_id = "tunethreshold"
    title = "Tune threshold"
    toolbox_group = Group.MEND
    keywords = "probability,cut,f1,roc,auc,average precision,precision-recall curve"
    help_text = (
        "Finds the threshold that gives a raster of probabilities or other scores its best F1. Models cut at "
        "0.5 by default, which is rarely best for a rare class.\n"
        "Give the scores, on any scale, and one reference. Unless the reference is a 0/1 mask or footprints, "
        "also say which class the scores are for. A pixel is positive from the threshold up.\n"
        "Tuning flatters a model, so quote the cross-validated F1, which scores each part of the ground "
        "with a threshold tuned on the rest. Points from “Draw sample” are weighted by area; digitized sites "
        "promise nothing for the whole map."
    )

    def declare(self, form: Form) -> None:
        tip = tr("Probabilities, logits or an index: the higher, the more likely the class.")
        form.raster(Param.INPUT, tr("Scores"), tip, optional=False)
        form.reference()
        form.area()
        tip = tr("The reference's class, by code or name, that the scores are for. A mask or footprints need none.")
        form.text(Param.POSITIVE_CLASS, tr("Class that the scores are for"), tip)
        form.advanced()
        tip = tr("Maximise F-beta: 2 weighs recall twice as much as precision, 0.5 half as much.")
        form.number(Param.BETA, tr("Weight of recall (beta)"), tip, 1, (0.01, 100))
        tip = tr("Consider only thresholds with at least this precision.")
        form.number(Param.MIN_PRECISION, tr("Minimum precision"), tip, None, (0, 1))
        form.number(
            Param.MIN_RECALL,
            tr("Minimum recall"),
            tr("Consider only thresholds with at least this recall."),
            None,
            (0, 1),
        )
        form.point_sample()
        form.bands()
        form.class_rules()
        form.title()
        tip = tr("Precision, recall and F1 at up to 1,000 thresholds, the best among them.")
        form.sink(Param.OUTPUT, tr("Threshold curve"), tip, TABLE, always=True)
        form.report()
        form.raster_output(
            Param.OUTPUT_RASTER, tr("Thresholded map"), tr("1 from the threshold up, 0 below it, 255 for no-data.")
        )
        form.numbers_out(
            THRESHOLD=tr("Best threshold"),
            F1=tr("F1 at that threshold"),
            PRECISION=tr("Precision at that threshold"),
            RECALL=tr("Recall at that threshold"),
            CROSS_VALIDATED_F1=tr("Cross-validated F1"),
            AVERAGE_PRECISION=tr("Average precision"),
            ROC_AUC=tr("ROC AUC"),
        )

    def execute(self, job: Job) -> dict[str, Any]:
        from ..core.bridge.outputs import styles
        from ..core.geodata.reference.counted_map import Weighting
        from ..core.geodata.scores.score_band import open_band
        from ..core.metrics.classes.values import Encoding
        from . import outputs, wording
        from .best_threshold import Goal
        from .tuning import tune_threshold

        inputs, source = job.inputs, replace(job.inputs[Param.INPUT], encoding=Encoding.PLAIN)
        goal = Goal(inputs[Param.BETA], inputs[Param.MIN_PRECISION] or 0, inputs[Param.MIN_RECALL] or 0)
        weighting = Weighting(inputs[Param.AREA_ADJUSTED], inputs[Param.STRATA])
        job.scanner.passes = 3 + job.outputs.wants(Param.OUTPUT_RASTER)
        band = open_band(source)
        tuning = tune_threshold(band, job.align(source), inputs.class_rules(), weighting, goal)
        figures = tuning.figures
        if job.outputs.wants(Param.OUTPUT_RASTER):
            legend = outputs.mask_legend(tuning.subject, inputs.language)
            title = wording.MASK_TITLE(layer=source.name, threshold=figures.threshold)
            path = job.outputs.file(Param.OUTPUT_RASTER, title, styles.palette(legend))
            band.write_mask(path, figures.threshold, legend, job.scanner)
        job.outputs.layer(Param.OUTPUT, outputs.curve_table(wording.CURVE_TITLE(layer=source.name), figures))
        summary, ledgers = outputs.summary(tuning), [tuning.ledger]
        job.conclude(
            "threshold/report.html", source.name, summary, tuning.findings, ledgers, words=wording, tuning=tuning
        )
        return outputs.numbers(tuning)
