"""The base of every algorithm.

QGIS imports the algorithms as it starts, so they and this module import numpy, GDAL and Jinja2 only when run.
"""

from __future__ import annotations

from dataclasses import replace
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qgis.core import (
    QgsApplication,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
)
from qgis.PyQt.QtGui import QIcon

from ..errors import GeoF1Error
from ..language import Language, language_for
from ..sentences import Message
from . import wording
from .form import Form, interface_language, tr

if TYPE_CHECKING:
    from .inputs.parameter_values import Inputs
    from .job import Job

_FAILURES = (GeoF1Error, MemoryError, OSError)


def icon_path(name: str) -> str:
    return str(Path(__file__).parents[3] / "icons" / f"{name}.svg")


class Group(Enum):
    """The folders of the toolbox, by what users want to do."""

    ASSESS = "Assess a map"
    MEND = "Mend a model"
    REFERENCE = "Make a reference"


class Algorithm(QgsProcessingAlgorithm):
    """Takes the layers' state on the main thread, runs `execute`, and publishes its outputs only if it succeeds."""

    short_id: str
    title: str
    toolbox_group = Group.ASSESS
    keywords: str  # separated by commas
    help_text: str
    _inputs: Inputs | Message

    def declare(self, form: Form) -> None:
        """Add the parameters and outputs."""
        raise NotImplementedError

    def execute(self, job: Job) -> dict[str, Any]:
        """Do the work, and return the outputs that are not files or layers."""
        raise NotImplementedError

    def createInstance(self) -> Algorithm:
        return type(self)()

    def initAlgorithm(self, configuration: dict[str, Any] | None = None) -> None:
        self.declare(Form(self))

    def name(self) -> str:
        return self.short_id

    def displayName(self) -> str:
        return tr(self.title)

    def tags(self) -> list[str]:
        return tr(self.keywords).split(",")

    def shortHelpString(self) -> str:
        return tr(self.help_text)

    def group(self) -> str:
        return tr(self.toolbox_group.value)

    def groupId(self) -> str:
        return self.toolbox_group.name.lower()

    def icon(self) -> QIcon:
        return QIcon(self.svgIconPath())

    def svgIconPath(self) -> str:
        return icon_path(self.name())

    def validateInputCrs(self, parameters: dict[str, Any], context: QgsProcessingContext) -> bool:
        """Layers may be in any CRS, so QGIS need not warn of it."""
        return True

    def prepareAlgorithm(
        self, parameters: dict[str, Any], context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> bool:
        from .inputs.parameter_values import Inputs

        try:
            self._inputs = Inputs(self, parameters, context)
        except _FAILURES as error:
            # Raised here, the message would reach a script as "There were errors".
            self._inputs = _explanation(error)
        return True

    def processAlgorithm(
        self, parameters: dict[str, Any], context: QgsProcessingContext, feedback: QgsProcessingFeedback | None
    ) -> dict[str, Any]:
        from ..geodata.secrets import without_secrets
        from .inputs.parameter_values import Inputs
        from .job import run_job

        feedback = feedback or QgsProcessingFeedback()
        language = self._log_language(feedback)
        try:
            if not isinstance(self._inputs, Inputs):
                raise GeoF1Error(self._inputs)
            # In the background QGIS hands over another context, and takes the results from that one alone.
            self._inputs.context = context
            return run_job(self.execute, self._inputs, feedback, language)
        except _FAILURES as error:
            message = without_secrets(language.say(_explanation(error)))
        finally:
            del self._inputs
        # QGIS never frees this exception, nor the frames of its callers, so they must hold on to no open file.
        _close_layers(parameters, context)
        del parameters, context
        raise QgsProcessingException(message)

    def _log_language(self, feedback: QgsProcessingFeedback) -> Language:
        """QGIS's own language. A dialog shows parameters by their labels; scripts know them by their names."""
        language, kind = language_for(interface_language()), feedback.metaObject().className()
        is_model = kind.endswith("MultiStepFeedback") and QgsApplication.platform() == "desktop"
        if not (is_model or kind.endswith(("DialogFeedback", "BatchFeedback"))):
            return language
        return replace(language, labels={entry.name(): entry.description() for entry in self.parameterDefinitions()})


def _explanation(error: Exception) -> Message:
    if isinstance(error, GeoF1Error):
        return error.message
    return wording.OUT_OF_MEMORY() if isinstance(error, MemoryError) else wording.FILE_FAILED(reason=str(error))


def _close_layers(parameters: dict[str, Any], context: QgsProcessingContext) -> None:
    """Close the files that QGIS opened because a parameter named them. It opens them again when they are needed."""
    given = [item for value in parameters.values() for item in (value if isinstance(value, list) else [value])]
    paths, store = {Path(item) for item in given if isinstance(item, str)}, context.temporaryLayerStore()
    for layer in store.mapLayers().values():
        if layer.providerType() in ("gdal", "ogr") and Path(layer.source()) in paths:
            store.removeMapLayer(layer)
