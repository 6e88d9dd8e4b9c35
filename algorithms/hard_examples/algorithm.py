"""geof1:hardexamples, which picks the places most worth labelling for the next round of training."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ..core.bridge.base_algorithm import Algorithm, Group
from ..core.bridge.form import POLYGONS, Form, tr
from ..core.errors import GeoF1Error
from ..core.parameters import Param
from . import wording

if TYPE_CHECKING:
    from ..core.bridge.job import Job


class HardExamples(Algorithm):
    short_id = "hardexamples"
    title = "Find hard examples"
    toolbox_group = Group.MEND
    keywords = "mining,retrain,active learning,chips,errors,training data,export"
    help_text = (
        "Ranks the squares of a map that are most worth relabelling and adding to the training set. If the "
        "reference is points or digitized sites, it ranks those.\n"
        "A place ranks by how much mending it would raise macro F1, so a missed patch of a rare class "
        "outranks a larger error in a common one. One-pixel slivers along class edges count for little, and "
        "the list covers different confusions instead of repeating one.\n"
        "With imagery and a folder, it writes each place as a pair of image and label chips. "
        "Ground that you retrain on must leave the test set."
    )

    def declare(self, form: Form) -> None:
        form.classified_map()
        form.reference()
        form.area()
        tip = tr("At most this many squares, points or sites are returned.")
        form.number(Param.COUNT, tr("Number of places"), tip, 25, (1, 100_000), whole=True)
        tip = tr("The side of a square in the map's pixels; usually the size of the model's training chips.")
        form.number(Param.CHIP_SIZE, tr("Size of a square (pixels)"), tip, 128, (2, 2048), whole=True)
        tip = tr("The model's confidence in its own answer, on any scale from 0. Confident errors rank higher.")
        form.raster(Param.SCORES, tr("Confidence"), tip)
        tip = tr("The model's input, with any bands and on any grid. Give it with a folder for training chips.")
        form.raster(Param.IMAGERY, tr("Imagery to cut chips from"), tip)
        form.advanced()
        form.positive_class()
        form.bands()
        form.band(Param.SCORES_BAND, tr("Band of the confidence"), Param.SCORES)
        form.class_rules()
        form.point_sample()
        form.title()
        tip = tr("The places by rank, each with its main confusion, its errors and the macro F1 to gain.")
        form.sink(Param.OUTPUT, tr("Hard examples"), tip, POLYGONS, always=True)
        tip = tr("Gets GeoTIFF chips of one name in images/ and labels/. No file in it is replaced.")
        form.folder_output(Param.OUTPUT_FOLDER, tr("Training chips"), tip)
        form.report()

    def execute(self, job: Job) -> dict[str, Any]:
        from ..core.geodata.reference.counted_map import Weighting, count_map
        from ..core.geodata.space.warp import AlignedRaster
        from .chips import align_imagery
        from .confidence import open_confidence
        from .outputs import examples_layer, save_chips, thumbnails
        from .search import find_examples
        from .wrong_pixels import WrongPixels

        inputs, source = job.inputs, job.inputs[Param.INPUT]
        if bool(inputs[Param.IMAGERY]) != job.outputs.wants(Param.OUTPUT_FOLDER):
            raise GeoF1Error(wording.CHIPS_NEED_BOTH())
        job.scanner.passes = 2
        aligned = job.align(source)
        imagery = inputs[Param.IMAGERY] and align_imagery(inputs[Param.IMAGERY], aligned.grid)
        confidence = inputs[Param.SCORES] and AlignedRaster(open_confidence(inputs[Param.SCORES]), aligned.grid)
        counted = count_map(aligned, inputs.class_rules(), Weighting(inputs[Param.AREA_ADJUSTED], inputs[Param.STRATA]))
        pixel_areas = counted.pixel_areas if counted.evidence.weighs_pixels else None
        pixels = WrongPixels(aligned, counted.table, confidence, pixel_areas)
        found = find_examples(counted, pixels, size=inputs[Param.CHIP_SIZE], count=inputs[Param.COUNT])
        chips = save_chips(job.outputs, found, imagery, pixels) if imagery else None
        job.outputs.layer(Param.OUTPUT, examples_layer(source.name, found, chips, aligned.grid.crs))
        job.conclude(
            "hard_examples/report.html",
            source.name,
            found.summary,
            [*counted.table.findings, *(chips.findings if chips else ())],
            [counted.table.ledger],
            words=wording,
            found=found,
            chips=chips,
            thumbnails=thumbnails(found, pixels) if job.outputs.wants(Param.OUTPUT_HTML_FILE) else [],
        )
        return {}
