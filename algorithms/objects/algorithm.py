"""geof1:assessobjects, which scores detected objects one by one."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ..core.bridge.base_algorithm import Algorithm
from ..core.bridge.form import ANY_GEOMETRY, TABLE, Form, tr
from ..core.parameters import Param

if TYPE_CHECKING:
    from ..core.bridge.job import Job


class AssessObjects(Algorithm):
    short_id = "assessobjects"
    title = "Assess objects"
    keywords = "buildings,footprints,detection,instances,points,trees,iou,average precision,coco,spacenet"
    help_text = (
        "Scores buildings, trees or other objects one by one, so that a missed shed counts as much as a "
        "missed factory.\n"
        "Give the detections and one reference, each as polygons, as points, as a classified raster whose "
        "connected pixels form the objects, or as a raster with an id for each object. A detection matches a "
        "reference object of its class if their intersection is over half of their union. A point matches "
        "the object that it lies in, or one within the greatest distance.\n"
        "The report says why objects fail: by size, and whether they are merged, split, duplicated or "
        "poorly outlined. An object belongs to the area of interest if its centroid does."
    )

    def declare(self, form: Form) -> None:
        form.source(
            Param.INPUT_VECTOR, tr("Detections as polygons or points"), tr("Give these or a raster."), ANY_GEOMETRY
        )
        tip = tr("Each detection's class, as a code or a name. Without it, all are of one class.")
        form.field(Param.INPUT_CLASS_FIELD, tr("Class field of the detections"), tip, Param.INPUT_VECTOR)
        tip = tr("The model's confidence. It orders the matching, and gives average precision and the best cut.")
        form.field(Param.SCORE_FIELD, tr("Score field of the detections"), tip, Param.INPUT_VECTOR)
        tip = tr("Pixels of one class that share a side form an object, or those of one id. Give this or features.")
        form.raster(Param.INPUT, tr("Detections as a raster"), tip)
        form.reference()
        form.area()
        tip = tr("Intersection over union must be above this for a match.")
        form.number(Param.IOU, tr("IoU threshold"), tip, 0.5, (0, 0.999))
        tip = tr("How far a point may lie from its match, in metres. Needed if both layers hold points.")
        form.number(Param.MAX_DISTANCE, tr("Greatest distance of a point"), tip, None, (0, 1e7))
        form.target()
        form.advanced()
        tip = tr("By default, ten or more values that each lie in one place are ids; otherwise values are classes.")
        form.three_way(Param.OBJECT_IDS, tr("Rasters hold an id for each object"), tip)
        tip = tr("In square metres, or layer units without a CRS. Smaller objects are ignored, with their matches.")
        form.number(Param.MIN_AREA, tr("Minimum area"), tip, 0, (0, 1e15))
        form.positive_class()
        form.bands()
        form.background(tr("The class that is no object. In a raster it is 0 unless given."))
        form.ignore_and_table()
        form.unlabelled()
        form.title()
        tip = tr("A row for each class, with its counts, precision, recall, F1 and the matches' mean IoU.")
        form.sink(Param.OUTPUT, tr("Scores by class"), tip, TABLE, always=True)
        form.report()
        tip = tr("Matched, false and missed objects, each with its IoU or distance, partner and cause.")
        form.sink(Param.OUTPUT_OBJECTS, tr("Objects with their status"), tip, ANY_GEOMETRY)
        form.metrics()
        form.numbers_out(
            TP=tr("Matched objects"),
            FP=tr("False detections"),
            FN=tr("Missed objects"),
            F1=tr("F1"),
            PRECISION=tr("Precision"),
            RECALL=tr("Recall"),
            COVERAGE=tr("Share of the reference objects on mapped ground"),
            AVERAGE_PRECISION=tr("Average precision at IoU 0.5"),
            AVERAGE_PRECISION_50_95=tr("Average precision over IoU 0.5 to 0.95"),
            BEST_SCORE=tr("Score cut with the best F1"),
        )
        form.switch_out("MEETS_TARGET", tr("Every class meets the target"))

    def execute(self, job: Job) -> dict[str, Any]:
        from . import outputs, wording
        from .object_scores import score_objects
        from .pairing import ObjectOptions, pair_objects
        from .summary import summarize

        inputs, scanner = job.inputs, job.scanner
        detected = job.either(Param.INPUT, Param.INPUT_VECTOR, Param.INPUT_CLASS_FIELD, Param.SCORE_FIELD)
        options = ObjectOptions(
            rules=inputs.class_rules(),
            iou=inputs[Param.IOU],
            max_distance=inputs[Param.MAX_DISTANCE],
            min_area=inputs[Param.MIN_AREA],
            score_field=inputs[Param.SCORE_FIELD],
            has_ids=inputs[Param.OBJECT_IDS],
            lists_objects=job.outputs.wants(Param.OUTPUT_OBJECTS),
        )
        rasters = sum(inputs[name] is not None for name in (Param.INPUT, Param.REFERENCE_RASTER))
        scanner.passes = 1 + rasters * (1 + options.lists_objects)
        area = job.features(Param.AREA)
        paired = pair_objects(detected, job.reference(), area, options, scanner)
        scores = score_objects(paired.matcher, paired.classes, inputs[Param.TARGET_F1], has_area=area is not None)
        job.outputs.layer(Param.OUTPUT, outputs.class_table(detected.name, scores))
        job.outputs.metrics(outputs.metrics(scores))
        if options.lists_objects:
            job.outputs.layer(Param.OUTPUT_OBJECTS, outputs.objects_layer(detected.name, paired, scores, scanner))
        said = summarize(scores, in_metres=paired.crs.is_on_earth)
        facts = {"scores": scores, "said": said, "words": wording}
        findings = [*said.findings, *paired.findings]
        job.conclude("objects/report.html", detected.name, said.headline, findings, outputs.ledgers(scores), **facts)
        return outputs.numbers(scores)
