"""geof1:assessfolder, which scores a test set of many chips or tiles as one."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ..core.bridge.base_algorithm import Algorithm
from ..core.bridge.form import ANY_GEOMETRY, Form, tr
from ..core.errors import GeoF1Error
from ..core.parameters import Param

if TYPE_CHECKING:
    from ..core.bridge.job import Job
    from .set_counts import ChipSet


class AssessFolder(Algorithm):
    short_id = "assessfolder"
    title = "Assess test set"
    keywords = "folder,chips,tiles,patches,masks,segmentation,deep learning,batch,f1,iou,miou"
    help_text = (
        "Scores a folder of predictions against a folder of labels as one test set: all pixels are pooled, and "
        "the table and the verdict are those of “Assess classification”.\n"
        "Files are paired by name, whatever their extension, subfolder, or a prefix or suffix such as _pred and "
        "_mask. A label without a prediction stops the run. If a folder holds several sorts of file, end its path "
        "in a pattern such as *_mask.png.\n"
        "Georeferenced tiles can instead be scored against one raster or vector reference.\n"
        "The report adds an interval over the chips, and shows the worst ones."
    )

    def declare(self, form: Form) -> None:
        tip = tr("Rasters of classes, colours or a score for each class, such as PNG or GeoTIFF, in any subfolders.")
        form.folder(Param.INPUT_FOLDER, tr("Folder of predictions"), tip, optional=False)
        tip = tr("A label file for each prediction, of the same size. Give this, or one raster or vector reference.")
        form.folder(Param.REFERENCE_FOLDER, tr("Folder of labels"), tip)
        form.reference()
        form.unlabelled()
        form.positive_class()
        form.target()
        form.advanced()
        tip = tr("Needed only if the files have several bands, of which one holds the classes.")
        form.number(Param.BAND, tr("Band of the predictions"), tip, None, (1, 65_535), whole=True)
        form.number(Param.REFERENCE_BAND, tr("Band of the labels or reference"), tip, None, (1, 65_535), whole=True)
        form.background()
        form.ignore_and_table()
        form.count_unmapped()
        form.title()
        form.assessment_outputs()
        tip = tr("A row for each chip with its scores, and its outline if it is georeferenced.")
        form.sink(Param.OUTPUT_TILES, tr("Scores by chip"), tip, ANY_GEOMETRY)
        form.numbers_out(
            MACRO_F1_LOW=tr("Lower limit of macro F1"),
            MACRO_F1_HIGH=tr("Upper limit of macro F1"),
            MEAN_IOU_LOW=tr("Lower limit of mean IoU"),
            MEAN_IOU_HIGH=tr("Upper limit of mean IoU"),
            TILE_COUNT=tr("Chips scored"),
        )

    def execute(self, job: Job) -> dict[str, Any]:
        from ..core.bridge.outputs.assessment_tables import write_assessment
        from ..core.metrics.assessment import assess
        from ..core.metrics.confusion.tile import Tile
        from ..core.report.assessment_page import NamedGroups
        from . import outputs, wording
        from .chip_scores import intervals
        from .set_counts import tabulate, worst_chips

        rules, scanner = job.inputs.class_rules(), job.scanner
        chips = _chip_set(job)
        counts = chips.count(rules, scanner)
        table, by_chip = tabulate(counts, rules)
        overlap = counts.places.overlap(scanner.check)
        result = assess(table.matrix, job.inputs[Param.TARGET_F1], [*table.findings, *overlap.findings])
        limits = intervals(by_chip, overlap.blocks)
        if job.outputs.wants(Param.OUTPUT_TILES):
            job.outputs.layer(Param.OUTPUT_TILES, outputs.tiles_layer(chips, by_chip, counts.places, job))
        return write_assessment(
            job,
            result,
            Tile.of(chips.name, table),
            [table.ledger],
            template="folder/report.html",
            named_groups=NamedGroups(by_chip, chips.names, are_zones=False),
            numbers=outputs.numbers(limits, chips),
            words=wording,
            chip_count=len(chips.names),
            limits=limits,
            worst=worst_chips(chips, by_chip, table, scanner) if job.outputs.wants(Param.OUTPUT_HTML_FILE) else [],
        )


def _chip_set(job: Job) -> ChipSet:
    """The predictions with their label files, or with the one reference."""
    from . import wording
    from .listing import list_rasters
    from .paired_chips import PairedChips
    from .pairing import pair_files
    from .tiles import Tiles

    inputs, check = job.inputs, job.scanner.check
    references = Param.REFERENCE_FOLDER, Param.REFERENCE_RASTER, Param.REFERENCE_VECTOR
    if sum(inputs[name] is not None for name in references) != 1:
        raise GeoF1Error(wording.ONE_REFERENCE())
    maps = list_rasters(inputs[Param.INPUT_FOLDER], Param.INPUT_FOLDER, check)
    band, reference_band = inputs[Param.BAND], inputs[Param.REFERENCE_BAND]
    if inputs[Param.REFERENCE_FOLDER]:
        labels = list_rasters(inputs[Param.REFERENCE_FOLDER], Param.REFERENCE_FOLDER, check)
        return PairedChips(pair_files(maps, labels), band, reference_band)
    if raster := inputs[Param.REFERENCE_RASTER]:
        reference = replace(raster, band=reference_band, band_parameter=Param.REFERENCE_BAND)
    else:
        reference = job.reference()
    return Tiles(maps, band, reference, inputs.crs, has_background=inputs.class_rules().background is not None)
