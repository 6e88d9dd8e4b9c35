"""One run of an algorithm: its inputs, its outputs, the scanner and the log."""

from __future__ import annotations

import configparser
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from qgis.core import Qgis, QgsApplication, QgsProcessingFeedback
from qgis.PyQt.QtCore import QThread

from ..errors import GeoF1Error
from ..findings import Finding
from ..geodata.io.raster import RasterSource
from ..geodata.io.vector import Features
from ..geodata.scan.aligned_layers import AlignedLayers
from ..geodata.scan.alignment import align
from ..geodata.scanner import Scanner
from ..language import Language
from ..metrics.ledger import Ledger
from ..parameters import Param
from ..report.page import Provenance, render
from ..report.wording import MADE_WITH
from ..sentences import Message
from . import wording
from .attributes import storable
from .command_line import command
from .inputs.layer_crs import outlive_thread
from .inputs.parameter_values import Inputs
from .outputs.destinations import Destinations, is_temporary
from .outputs.publishing import Outputs


@dataclass(frozen=True)
class Job:
    inputs: Inputs
    outputs: Outputs
    scanner: Scanner
    feedback: QgsProcessingFeedback
    log_language: Language

    def features(self, name: Param, *field_parameters: Param | None) -> Features | None:
        """Read a vector parameter with the fields that other parameters name, the class field first."""
        source = self.inputs[name]
        return source and source.features(
            self.scanner.check, *(other and self.inputs[other] for other in field_parameters)
        )

    def either(self, raster: Param, vector: Param, *field_parameters: Param) -> RasterSource | Features:
        """The one that is given of a raster parameter and a vector parameter."""
        if (self.inputs[raster] is None) == (self.inputs[vector] is None):
            problem = wording.NEITHER_GIVEN if self.inputs[raster] is None else wording.BOTH_GIVEN
            raise GeoF1Error(problem(first=raster, second=vector))
        features = self.features(vector, *field_parameters)
        return self.inputs[raster] if features is None else features

    def reference(self) -> RasterSource | Features:
        return self.either(Param.REFERENCE_RASTER, Param.REFERENCE_VECTOR, Param.CLASS_FIELD)

    def align(self, *maps: RasterSource) -> AlignedLayers:
        """These maps with the reference and the area, aligned."""
        has_background = bool((self.inputs.get(Param.BACKGROUND) or "").strip())
        return align(
            maps,
            self.reference(),
            self.features(Param.AREA),
            self.scanner,
            has_background=has_background,
            allow_apart=bool(self.inputs.get(Param.ALLOW_NO_OVERLAP)),
        )

    def conclude(
        self,
        template: str,
        subject: Message | str,
        summary: Message,
        findings: Iterable[Finding],
        ledgers: Iterable[Ledger],
        **facts: Any,
    ) -> None:
        """Tell the log what was found, and write the report from a template and its facts."""
        findings, ledgers = list(findings), list(ledgers)
        self.feedback.pushInfo(self.log_language.say(summary))
        self.tell(findings, ledgers)
        if self.outputs.wants(Param.OUTPUT_HTML_FILE):
            provenance = Provenance(self.inputs.algorithm.id(), tuple(self.inputs.public_arguments), _versions())
            title = self.inputs[Param.TITLE] or subject
            page = render(
                template,
                self.inputs.language,
                title=title,
                summary=summary,
                findings=findings,
                ledgers=ledgers,
                provenance=provenance,
                **facts,
            )
            self.outputs.text(Param.OUTPUT_HTML_FILE, page)

    def tell(self, findings: Iterable[Finding], ledgers: Iterable[Ledger] = ()) -> None:
        for finding in findings:
            push = self.feedback.pushWarning if finding.is_warning else self.feedback.pushInfo
            push(self.log_language.say(finding.message))
        for ledger in ledgers:
            self.feedback.pushInfo(self.log_language.say(ledger.summary))


def run_job(
    execute: Callable[[Job], dict[str, Any]], inputs: Inputs, feedback: QgsProcessingFeedback, log_language: Language
) -> dict[str, Any]:
    """Run an algorithm's work, and publish its outputs only if all of it succeeds."""
    threads = inputs.context.maximumThreads() if hasattr(inputs.context, "maximumThreads") else 0
    scanner = Scanner(feedback.setProgress, feedback.isCanceled, threads=threads)
    destinations = Destinations(inputs)
    try:
        destinations.prepare()
        outputs = Outputs(inputs, destinations, scanner.check)
        with np.errstate(all="ignore"):
            numbers = execute(Job(inputs, outputs, scanner, feedback, log_language))
        scanner.check()
        results = {name: storable(value) for name, value in numbers.items()} | outputs.publish()
    finally:
        destinations.discard()
        if QThread.currentThread() != QgsApplication.instance().thread():
            outlive_thread()
    _log_command(inputs, destinations, feedback, log_language)
    # The batch dialog of QGIS 3.22 and 3.44 ends in a Python error if any result is an HTML file.
    if feedback.metaObject().className().endswith("BatchFeedback") and Param.OUTPUT_HTML_FILE in results:
        feedback.pushInfo(log_language.say(wording.REPORT_IS(path=results.pop(Param.OUTPUT_HTML_FILE))))
    feedback.setProgress(100)
    return results


def _log_command(
    inputs: Inputs, destinations: Destinations, feedback: QgsProcessingFeedback, language: Language
) -> None:
    files = {name: entry.path for name, entry in destinations.by_name.items() if entry.path}
    outputs = {name: path.name if is_temporary(path) else str(path) for name, path in files.items()}
    arguments = [*((argument.name, argument.value) for argument in inputs.arguments), *outputs.items()]
    unsaved = list(dict.fromkeys(argument.name for argument in inputs.arguments if argument.in_project_only))
    feedback.pushCommandInfo(language.say(wording.COMMAND_DIFFERS(parameters=unsaved) if unsaved else wording.COMMAND))
    feedback.pushCommandInfo(command(inputs.algorithm.id(), arguments))


def _versions() -> Message:
    metadata = configparser.ConfigParser()
    metadata.read(Path(__file__).parents[3] / "metadata.txt", encoding="utf-8")
    return MADE_WITH(plugin=metadata["general"]["version"], qgis=Qgis.version().split("-")[0])
