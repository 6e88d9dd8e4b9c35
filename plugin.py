"""Registers the GeoF1 provider with Processing."""

from __future__ import annotations

from qgis.core import QgsApplication, QgsProcessingProvider
from qgis.PyQt.QtGui import QIcon

from .algorithms.assess import Assess
from .algorithms.assess_objects import AssessObjects
from .algorithms.bridge.algorithm import icon_path
from .algorithms.combine import Combine
from .algorithms.compare import Compare
from .algorithms.draw_sample import DrawSample
from .algorithms.hard_examples import HardExamples
from .algorithms.tune_threshold import TuneThreshold

ALGORITHMS = (Assess, TuneThreshold, AssessObjects, HardExamples, DrawSample, Compare, Combine)


class Provider(QgsProcessingProvider):
    def id(self) -> str:
        return "geof1"

    def name(self) -> str:
        return "GeoF1"

    def icon(self) -> QIcon:
        return QIcon(self.svgIconPath())

    def svgIconPath(self) -> str:
        return icon_path("geof1")

    def supportedOutputRasterLayerExtensions(self) -> list[str]:
        return ["tif", "tiff"]

    def loadAlgorithms(self) -> None:
        for algorithm in ALGORITHMS:
            self.addAlgorithm(algorithm())


class Plugin:
    """The desktop calls `initGui`; `qgis_process` calls `initProcessing` alone."""

    def __init__(self) -> None:
        self._provider: Provider | None = None

    def initProcessing(self) -> None:
        if self._provider is None:
            self._provider = Provider()
            QgsApplication.processingRegistry().addProvider(self._provider)

    def initGui(self) -> None:
        self.initProcessing()

    def unload(self) -> None:
        if self._provider is not None:
            QgsApplication.processingRegistry().removeProvider("geof1")
            self._provider = None
