"""geof1:drawsample, which draws a stratified random sample of points to label."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ..core.bridge.base_algorithm import Algorithm, Group
from ..core.bridge.form import POINTS, Form, tr
from ..core.parameters import Param

if TYPE_CHECKING:
    from ..core.bridge.job import Job
    from ..core.geodata.io.vector import Features


class DrawSample(Algorithm):
    short_id = "drawsample"
    title = "Draw sample"
    toolbox_group = Group.REFERENCE
    keywords = "stratified,random,points,validation,sampling design,olofsson"
    help_text = (
        "Draws random points within each class of a map, for an assessment whose intervals can be trusted. "
        "Classes get points in proportion to their area, but rare ones get a minimum.\n"
        "Label them with Plugins ▸ GeoF1 ▸ Label a sample, one key a point, which hides what the map says so that "
        "it cannot sway you. Then give the layer to “Assess classification” with the class field “reference”.\n"
        "If the intervals turn out too wide, give the labelled layer here as the existing sample. The result is a "
        "new layer with all its labels, and more points."
    )

    def declare(self, form: Form) -> None:
        form.raster(Param.INPUT, tr("Classified map"), tr("Each of its values is a stratum."), optional=False)
        form.area()
        tip = tr("A sample of this map and area to add points to. By default it grows by half. It is not changed.")
        form.source(Param.EXISTING, tr("Existing sample"), tip, POINTS)
        tip = tr("Exactly this many points, with those of an existing sample. Give this or a target standard error.")
        form.number(Param.SIZE, tr("Number of points"), tip, None, (1, 1_000_000), whole=True)
        tip = tr(
            "Draw as many points as this standard error of overall accuracy needs. If neither is given, it is 0.02."
        )
        form.number(Param.TARGET_SE, tr("Target standard error"), tip, None, (0.0001, 0.5))
        tip = tr("A class with fewer pixels gets all of them.")
        form.number(Param.MIN_PER_CLASS, tr("Minimum points per class"), tip, 50, (1, 1_000_000), whole=True)
        tip = tr("The same seed gives the same points on any machine. An existing sample keeps its own.")
        form.number(Param.SEED, tr("Random seed"), tip, 1, (0, 2**31 - 1), whole=True)
        form.advanced()
        tip = tr("A guess at each class's accuracy, for the target standard error and for adding points.")
        form.number(Param.EXPECTED_ACCURACY, tr("Expected accuracy"), tip, 0.8, (0.01, 0.99))
        form.band(Param.BAND, tr("Band of the map"), Param.INPUT)
        form.background(tr("Pixels of this value are drawn from even if they are declared no-data."))
        form.ignore_and_table()
        form.title()
        tip = tr("Points at pixel centres in shuffled order, with an empty field “reference” to fill in.")
        form.sink(Param.OUTPUT, tr("Sample"), tip, POINTS, always=True)
        form.report()
        form.numbers_out(SAMPLE_COUNT=tr("Points drawn"))

    def execute(self, job: Job) -> dict[str, Any]:
        import numpy as np

        from ..core.geodata.scan.alignment import align
        from . import wording
        from .allocation import Request, expected_error, plan
        from .drawing import draw, shuffled
        from .outputs import blind_style, sample_layer, with_answers
        from .population import measure_population
        from .topping_up import HeldPoints, find_held_points, with_names_of

        inputs, source, accuracy = job.inputs, job.inputs[Param.INPUT], job.inputs[Param.EXPECTED_ACCURACY]
        request = Request(inputs[Param.SIZE], inputs[Param.TARGET_SE], inputs[Param.MIN_PER_CLASS], accuracy)
        area, existing, rules = job.features(Param.AREA), _existing_sample(job), inputs.class_rules()
        job.scanner.passes = 3 if existing else 2
        aligned = align([source], None, area, job.scanner)
        population = measure_population(aligned, rules)
        held, classes = HeldPoints.none(population), population.classes
        if existing:
            held = find_held_points(existing, align([source], existing, area, job.scanner), rules, population)
            classes = with_names_of(existing.legend, classes)

        counts = plan(request, population, held.counts)
        seed = inputs[Param.SEED] if held.seed is None else held.seed
        drawn = draw(aligned, population, counts, seed)
        findings = [*population.findings, *held.findings(drawn, population, aligned.grid)]
        added = shuffled(held.additions(drawn, counts), seed)

        pixels, old = np.concatenate([held.pixels, added]), len(held.pixels)
        seeds = [seed if held.are_leading(drawn) else None] * old + [seed] * len(added)
        title = wording.LARGER_LAYER(map=source.name, size=len(pixels)) if old else wording.LAYER(map=source.name)
        layer = sample_layer(title, pixels, seeds, population, aligned.grid, blind_style(classes, inputs))
        summary = wording.DRAWN(points=len(pixels), count=len(counts))
        if existing:
            layer = with_answers(layer, inputs[Param.EXISTING], held.ids)
            summary = wording.ADDED(count=len(added), held=old) if len(added) else wording.NONE_ADDED(held=old)
        job.outputs.layer(Param.OUTPUT, layer)
        facts = {"population": population, "counts": counts, "accuracy": accuracy, "seed": seed}
        facts["error"] = expected_error(counts, population.hectares, accuracy)
        job.conclude("sample/report.html", source.name, summary, findings, [population.ledger], words=wording, **facts)
        return {"SAMPLE_COUNT": len(pixels)}


def _existing_sample(job: Job) -> Features | None:
    from ..core.errors import GeoF1Error
    from ..core.metrics.sampling.drawn_sample import REFERENCE, STRATUM, is_sample
    from . import wording

    if (source := job.inputs[Param.EXISTING]) is None:
        return None
    if not source.is_whole:
        raise GeoF1Error(wording.NOT_WHOLE())
    sample = source.features(job.scanner.check, REFERENCE) if is_sample(source.fields.names()) else None
    if not sample:
        raise GeoF1Error(wording.NO_SAMPLE(layer=source.name))
    return replace(sample, class_field=STRATUM)  # its labels are not looked at
