"""geof1:assess, which scores a classified map against a reference."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ..core.bridge.base_algorithm import Algorithm
from ..core.bridge.form import ANY_GEOMETRY, POLYGONS, Form, tr
from ..core.parameters import Param

if TYPE_CHECKING:
    from ..core.bridge.job import Job


class Assess(Algorithm):
    short_id = "assess"
    title = "Assess classification"
    keywords = "accuracy,f1,confusion matrix,precision,recall,iou,kappa,validation"
    help_text = (
        "Scores a classified map against a reference, class by class, and warns when high accuracy hides "
        "a class that fails.\n"
        "Give the map and one reference: a raster on any grid, or polygons, lines or points with a class "
        "field. Polygons without a class field are footprints of one class, with background all around.\n"
        "A sample from “Draw sample” is weighted by area, with intervals. Digitized sites and picked points "
        "may not stand for the whole map, so the verdict can be “undecided”.\n"
        "The table has precision, recall, F1, IoU and a diagnosis for each class. The report adds the "
        "verdict, the confusion matrix, what to do next and an account of everything that was left out."
    )

    def declare(self, form: Form) -> None:
        form.classified_map()
        form.reference()
        form.area()
        form.positive_class()
        form.target()
        form.advanced()
        form.bands()
        form.class_rules()
        tip = tr("Polygons to score the map in one by one, such as districts. They may overlap.")
        form.source(Param.ZONES, tr("Zones"), tip, POLYGONS)
        form.field(Param.ZONE_FIELD, tr("Name field of the zones"), tr("What the report calls each zone."), Param.ZONES)
        tip = tr("For thin features such as roads: adds an F1 in which a class this many pixels away counts as right.")
        form.number(Param.TOLERANCE, tr("Tolerance (pixels)"), tip, 0, (0, 100))
        form.point_sample()
        tip = tr("For a batch of tiles: a tile that the reference does not touch gives an empty result, not an error.")
        form.switch(Param.ALLOW_NO_OVERLAP, tr("Allow a map that the reference does not touch"), tip, default=False)
        form.title()
        form.assessment_outputs()
        tip = tr(
            "Each feature of a vector reference with the class mapped on it: right, wrong, or why it was left out."
        )
        form.sink(Param.OUTPUT_SAMPLES, tr("Reference features with their status"), tip, ANY_GEOMETRY)
        tip = tr("Each counted pixel as its cell of the confusion matrix, such as “grass mapped as roof”.")
        form.raster_output(Param.OUTPUT_ERROR_MAP, tr("Error map"), tip)
        tip = tr("Each zone with its macro F1, accuracy, verdict, worst class and each class's F1.")
        form.sink(Param.OUTPUT_ZONES, tr("Scores by zone"), tip, POLYGONS)
        form.numbers_out(
            RELAXED_MACRO_F1=tr("Macro F1 within the tolerance"),
            ADJUSTED_ACCURACY=tr("Area-adjusted accuracy"),
            ADJUSTED_ACCURACY_SE=tr("Standard error of area-adjusted accuracy"),
            ADJUSTED_MACRO_F1=tr("Area-adjusted macro F1"),
            ADJUSTED_MACRO_F1_SE=tr("Standard error of area-adjusted macro F1"),
            ADJUSTED_MACRO_F1_LOW=tr("Lower limit of area-adjusted macro F1"),
            ADJUSTED_MACRO_F1_HIGH=tr("Upper limit of area-adjusted macro F1"),
        )

    def execute(self, job: Job) -> dict[str, Any]:
        from ..core.bridge.outputs.assessment_tables import write_assessment
        from ..core.geodata.reference.counted_map import Weighting, count_map
        from ..core.metrics.assessment import assess
        from ..core.metrics.confusion.tile import Tile
        from . import outputs
        from .overview import Overview
        from .relaxed_f1 import relaxed_f1
        from .run_facts import run_facts

        inputs, wants, source = job.inputs, job.outputs.wants, job.inputs[Param.INPUT]
        weighting, tolerance = Weighting(inputs[Param.AREA_ADJUSTED], inputs[Param.STRATA]), inputs[Param.TOLERANCE]
        aligned = job.align(source)
        job.scanner.passes = 1 + outputs.may_read_whole_map(aligned) + wants(Param.OUTPUT_ERROR_MAP) + bool(tolerance)
        overview = Overview(aligned)
        features = outputs.watch_features(job, aligned)
        zones = outputs.watch_zones(job, aligned)
        observers: list[Any] = [overview, *filter(None, (features, zones))]
        with_areas = wants(Param.OUTPUT_MATRIX) or wants(Param.OUTPUT_WORKBOOK)
        counted = count_map(
            aligned, inputs.class_rules(), weighting, observers, [overview.whole_map], with_areas=with_areas
        )

        table, run = counted.table, run_facts(aligned, counted, weighting, tolerance)
        relaxed = relaxed_f1(aligned, table, tolerance, zones) if tolerance else None
        findings, ledgers = outputs.write_features(job, features, table)
        result = assess(table.matrix, inputs[Param.TARGET_F1], [*table.findings, *findings], counted.evidence, relaxed)
        outputs.write_error_map(job, aligned, table)
        return write_assessment(
            job,
            result,
            Tile.of(source.name, table, counted.evidence),
            [table.ledger, *ledgers],
            template="assess/report.html",
            run=run,
            named_groups=outputs.write_zones(job, zones, counted) if zones else None,
            with_estimate=weighting.area_adjusted and outputs.has_points(aligned),
            **outputs.picture_facts(aligned, overview, counted),
        )
