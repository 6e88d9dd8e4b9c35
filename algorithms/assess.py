"""geof1:assess, which scores a classified map against a reference."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from .bridge.algorithm import Algorithm
from .bridge.parameters import ANY_GEOMETRY, Form, tr

if TYPE_CHECKING:
    from .bridge.job import Job


class Assess(Algorithm):
    def name(self) -> str:
        return "assess"

    def displayName(self) -> str:
        return tr("Assess classification")

    def tags(self) -> list[str]:
        return tr("accuracy,f1,confusion matrix,precision,recall,iou,kappa,validation").split(",")

    def shortHelpString(self) -> str:
        return tr(
            "Scores a classified map against a reference, class by class, and warns when high accuracy hides "
            "a class that fails.\n"
            "Give the map and one reference: a raster on any grid, or polygons, lines or points with a class "
            "field. Polygons without a class field are footprints of one class, with background all around.\n"
            "The table has precision, recall, F1, IoU and a diagnosis for each class. The report adds the "
            "verdict, the confusion matrix, what to do next and an account of everything that was left out."
        )

    def initAlgorithm(self, configuration: dict[str, Any] | None = None) -> None:
        form = Form(self)
        form.classified_map()
        form.reference()
        form.area()
        form.positive_class()
        form.target()
        form.advanced()
        form.bands()
        form.class_rules()
        form.title()
        form.assessment_outputs()
        tip = tr(
            "Each feature of a vector reference with the class mapped on it: right, wrong, or why it was left out."
        )
        form.sink("OUTPUT_SAMPLES", tr("Reference features with their status"), tip, ANY_GEOMETRY)

    def execute(self, job: Job) -> dict[str, Any]:
        from .bridge import assessment_outputs, matrix_table
        from .bridge.extras import Samples
        from .geodata.counting import count
        from .metrics.assessment import assess
        from .report.verdicts import headline

        source, rules = job.inputs["INPUT"], job.inputs.class_rules()
        ground = job.ground(source)
        samples = Samples(job, ground)
        table = count(ground, rules, samples.observers)
        assessment = assess(table.matrix, job.inputs["TARGET_F1"], table.findings)
        ledgers = [table.ledger, *samples.finish(table)]
        job.outputs.layer("OUTPUT", assessment_outputs.class_table(f"{source.name}: scores", assessment))
        job.outputs.layer("OUTPUT_MATRIX", matrix_table.to_layer(matrix_table.tile_of(job, table)))
        summary = headline(assessment)
        job.conclude(
            "assess.html",
            source.name,
            summary,
            assessment.findings,
            ledgers,
            assessment=assessment,
            unit=table.ledger.unit,
        )
        return assessment_outputs.numbers(assessment)
