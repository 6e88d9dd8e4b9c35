"""geof1:compare, which ranks maps against one reference."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ..core.bridge.base_algorithm import Algorithm
from ..core.bridge.form import RASTERS, TABLE, Form, tr
from ..core.parameters import Param
from . import wording

if TYPE_CHECKING:
    from ..core.bridge.job import Job


class Compare(Algorithm):
    short_id = "compare"
    title = "Compare maps"
    keywords = "models,ranking,significance,test,difference,f1"
    help_text = (
        "Ranks two or more classified maps by macro F1 against one reference, and tests whether the winner's "
        "lead is more than noise.\n"
        "Only ground that all maps cover counts, on the grid of the finest map, and all are averaged over the "
        "reference's classes. The test allows for neighbouring pixels being alike. Points from “Draw sample”, "
        "or with their strata given, are weighted by area.\n"
        "The report shows which classes gain and which lose, and says when ranking by accuracy would pick "
        "another map."
    )

    def declare(self, form: Form) -> None:
        tip = tr("Two or more rasters with the same class codes. Counting happens on the finest one's grid.")
        form.layers(Param.INPUTS, tr("Classified maps"), tip, RASTERS, least=2)
        form.reference()
        form.area()
        form.positive_class()
        form.advanced()
        tip = tr("Needed only if the maps have several bands that differ.")
        form.number(Param.BAND, tr("Band of the maps"), tip, None, (1, 65_535), whole=True)
        form.bands(of_map=False)
        form.background()
        form.ignore_and_table()
        form.unlabelled()
        form.point_sample()
        form.title()
        tip = tr("A row for each map, the best first, with each class's F1.")
        form.sink(Param.OUTPUT, tr("Ranking"), tip, TABLE, always=True)
        form.report()
        form.text_out("BEST", tr("Name of the best map"))
        form.numbers_out(DIFFERENCE=tr("Its lead in macro F1 over the second"))
        form.switch_out("SIGNIFICANT", tr("The lead is more than noise"))

    def execute(self, job: Job) -> dict[str, Any]:
        from ..core.geodata.reference.counted_map import Weighting
        from ..core.geodata.scan.vector_layers import PointLayer
        from .on_pixels import count_pixels
        from .on_points import count_points
        from .outputs import distinct_maps, numbers, ranking_table
        from .ranking import rank

        inputs = job.inputs
        maps = distinct_maps(inputs[Param.INPUTS], inputs[Param.BAND])
        aligned, rules = job.align(*maps), inputs.class_rules()
        weighting = Weighting(inputs[Param.AREA_ADJUSTED], inputs[Param.STRATA])
        if isinstance(aligned.reference, PointLayer):
            job.scanner.passes = len(maps)
            ground = count_points(aligned, aligned.reference, rules, weighting)
        else:
            ground = count_pixels(aligned, rules, weighting)
        comparison = rank([source.name for source in maps], ground)
        job.outputs.layer(Param.OUTPUT, ranking_table(comparison))
        job.conclude(
            "compare/report.html",
            wording.TITLE(count=len(maps)),
            comparison.summary,
            comparison.findings,
            [ground.ledger],
            words=wording,
            comparison=comparison,
            basis=ground.basis,
        )
        return numbers(comparison)
