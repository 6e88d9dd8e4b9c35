"""The labelling panel: what its buttons do, and how it follows the project."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import processing
from qgis.core import QgsMapLayer, QgsProject, QgsRasterLayer, QgsVectorLayer
from qgis.gui import QgisInterface, QgsDockWidget
from qgis.PyQt.QtCore import QDir, QTimer
from qgis.PyQt.QtWidgets import QFileDialog, QMessageBox

from ..core.bridge.form import tr
from ..core.errors import GeoF1Error
from ..core.metrics.sampling.drawn_sample import REFERENCE, is_sample
from ..core.parameters import Param
from . import wording
from .class_list import classes_of
from .controls import Controls
from .keys import Action, Keys
from .pixel_outline import PixelOutline
from .progress import Progress
from .project_layers import ProjectLayers
from .sample_file import SampleFile, is_temporary, save_as
from .visibility import Visibility


@dataclass(frozen=True)
class Sitting:
    """All that lasts from opening a sample to leaving it."""

    layer: QgsVectorLayer
    progress: Progress
    layers: ProjectLayers
    visibility: Visibility
    map_id: str | None

    @property
    def map(self) -> QgsRasterLayer | None:
        return QgsProject.instance().mapLayer(self.map_id or "")


class LabellingPanel(QgsDockWidget):
    def __init__(self, iface: QgisInterface) -> None:
        super().__init__(tr("Label a sample"), iface.mainWindow())
        self.setObjectName("GeoF1Labelling")
        self._canvas, self._project = iface.mapCanvas(), QgsProject.instance()
        self._sitting: Sitting | None = None
        self._outline = PixelOutline(self._canvas)
        self.dialog: Any = None
        self.controls = controls = Controls()
        self.setWidget(controls)
        for button, action in {
            controls.unsure: partial(self._label, None),
            controls.back: partial(self._move, -1),
            controls.forward: partial(self._move, 1),
            controls.undo: partial(self._advance, Progress.undo),
            controls.zoom: self._outline.zoom_in,
            controls.flip: self._flip,
            controls.add_points: self._add_points,
            controls.assess: self._assess,
        }.items():
            button.clicked.connect(lambda _, action=action: self._attempt(action))
        controls.classes.chosen.connect(lambda code: self._attempt(partial(self._label, code)))
        controls.note.editingFinished.connect(lambda: self._attempt(self._save_note))
        controls.samples.activated.connect(lambda _: self.open(self._project.mapLayer(controls.samples.currentData())))
        Keys(controls, self._canvas)
        # The layer tree must not be changed while it tells of a change, and a new layer gets its style only later.
        self._soon = QTimer(self, singleShot=True, interval=0, timeout=self._follow_project)
        root = self._project.layerTreeRoot()
        for signal in (root.visibilityChanged, root.addedChildren, root.removedChildren):
            signal.connect(self._project_changed)
        self._project.layerWillBeRemoved[str].connect(self._layer_removed)
        self._project.cleared.connect(self._project_closed)
        self._canvas.destinationCrsChanged.connect(self._outline_point)
        self.visibilityChanged.connect(partial(setattr, controls, "is_in_view"))
        self.closed.connect(self._leave)
        self.toggleViewAction().triggered.connect(self._toggled)

    def open(self, layer: QgsMapLayer | None = None) -> None:
        """Show the panel, and resume a sample: the given layer if it is one, or else the project's topmost."""
        self._leave()
        self.controls.tell("")
        self.setUserVisible(True)
        layer = layer if _is_sample(layer) else next(iter(self._samples()), None)
        self._list_samples(layer)
        self._attempt(partial(self._start, layer))

    def unload(self) -> None:
        self._leave()
        self._outline.remove()

    def _attempt(self, action: Action) -> None:
        try:
            action()
        except GeoF1Error as error:
            self.controls.tell(error.message)
            if self._sitting:
                self.controls.show_progress(self._sitting.progress)

    def _start(self, layer: QgsVectorLayer | None) -> None:
        if layer is None:
            raise GeoF1Error(wording.NO_SAMPLE())
        if is_temporary(layer):
            self._save_temporary(layer)
        sample = SampleFile.read(layer)
        layers = ProjectLayers(sample)
        sitting = Sitting(layer, Progress(sample), layers, Visibility(layers), layers.parameters().get(Param.INPUT))
        self.controls.classes.fill(classes_of(sample, sitting.map))
        self._sitting = sitting
        # Edits may add or delete points, after which a Shapefile numbers them anew.
        layer.editingStopped.connect(self._reopen)
        layer.dataSourceChanged.connect(self._reopen)
        self._follow_project()
        imagery = map(self._project.mapLayer, sitting.visibility.imagery)
        rasters = (layer for layer in imagery if isinstance(layer, QgsRasterLayer))
        for box in self.controls.dates:
            box.setLayer(next(rasters, None))
        self.controls.work.setEnabled(True)
        self._show_point()

    def _save_temporary(self, layer: QgsVectorLayer) -> None:
        title, kind = tr("Save the sample, so that no label is lost"), tr("GeoPackage (*.gpkg)")
        name = f"{self._project.homePath() or QDir.homePath()}/sample.gpkg"
        path, _ = QFileDialog.getSaveFileName(self, title, name, kind, options=QFileDialog.Option.DontConfirmOverwrite)
        if not path:
            raise GeoF1Error(wording.TEMPORARY(layer=layer.name()))
        save_as(layer, path)

    def _leave(self) -> None:
        """Put the canvas and the layers back as they were."""
        self._attempt(self._save_note)
        sitting, self._sitting = self._sitting, None
        if sitting:
            sitting.layer.editingStopped.disconnect(self._reopen)
            sitting.layer.dataSourceChanged.disconnect(self._reopen)
            sitting.visibility.restore()
            sitting.layer.dataChanged.emit()  # an open attribute table has not heard of the labels
            sitting.layer.triggerRepaint()
        self._outline.go_home()
        self.controls.switch_off()

    def _reopen(self) -> None:
        if self._sitting:
            self.open(self._sitting.layer)

    def _toggled(self, is_shown: bool) -> None:
        if is_shown and not self._sitting:
            self.open()

    def _project_changed(self) -> None:
        self._soon.start()

    def _layer_removed(self, layer_id: str) -> None:
        if self._sitting and self._sitting.layer.id() == layer_id:
            message = wording.REMOVED(layer=self._sitting.layer.name())
            self._leave()
            self.controls.tell(message)

    def _project_closed(self) -> None:
        self._leave()
        self.controls.tell(wording.PROJECT_CLOSED())

    def _follow_project(self) -> None:
        self._list_samples(self._sitting.layer if self._sitting else None)
        if self._sitting:
            visibility = self._sitting.visibility
            visibility.hide()
            self.controls.hidden.setText(str(wording.HIDDEN(layers=visibility.hidden)) if visibility.hidden else "")
            maps = list(filter(None, map(self._project.mapLayer, visibility.maps)))
            for box in self.controls.dates:
                if box.exceptedLayerList() != maps:
                    box.setExceptedLayerList(maps)

    def _samples(self) -> list[QgsVectorLayer]:
        layers = (node.layer() for node in self._project.layerTreeRoot().findLayers())
        return [layer for layer in layers if _is_sample(layer)]

    def _list_samples(self, current: QgsVectorLayer | None) -> None:
        box = self.controls.samples
        box.clear()
        for layer in self._samples():
            box.addItem(layer.name(), layer.id())
        box.setCurrentIndex(box.findData(current.id()) if current else -1)

    def _label(self, code: int | None) -> None:
        self._advance(lambda progress: progress.label(code))

    def _move(self, step: int) -> None:
        self._advance(lambda progress: progress.move(step))

    def _advance(self, step: Callable[[Progress], None]) -> None:
        if self._sitting:
            self._save_note()
            step(self._sitting.progress)
            self._show_point()

    def _save_note(self) -> None:
        if self._sitting:
            self._sitting.progress.note(self.controls.note.text().strip())

    def _show_point(self) -> None:
        if not (sitting := self._sitting):
            return
        progress, controls = sitting.progress, self.controls
        controls.tell("")
        controls.note.setText(progress.answer.note if progress.answer else "")
        controls.end_search()
        controls.show_progress(progress)
        self._outline_point()

    def _outline_point(self) -> None:
        if (sitting := self._sitting) and (progress := sitting.progress).answer:
            self._outline.go_to(progress.sample.feature(progress.position), sitting.layer, sitting.map)
        else:
            self._outline.clear()

    def _flip(self) -> None:
        first, second = (box.currentLayer() for box in self.controls.dates)
        if not (self._sitting and first and second and first is not second):
            raise GeoF1Error(wording.CHOOSE_TWO())
        in_view = next((layer for layer in self._sitting.visibility.shown if layer in (first, second)), second)
        shown, other = (second, first) if in_view is first else (first, second)
        self._sitting.visibility.show(shown, instead_of=other)
        self.controls.mark_date(shown)
        self.controls.tell("")

    def _assess(self) -> None:
        if not (sitting := self._sitting):
            return
        if waiting := len(sitting.progress.sample.waiting):
            reply = QMessageBox.question(self, self.windowTitle(), str(wording.UNFINISHED(count=waiting)))
            if reply != QMessageBox.StandardButton.Yes:
                return
        given = {Param.REFERENCE_VECTOR.name: sitting.layer.id(), Param.CLASS_FIELD.name: REFERENCE}
        self._open_dialog("geof1:assess", sitting.layers.parameters() | given)

    def _add_points(self) -> None:
        if sitting := self._sitting:
            self._open_dialog(
                "geof1:drawsample", sitting.layers.parameters() | {Param.EXISTING.name: sitting.layer.id()}
            )

    def _open_dialog(self, algorithm: str, parameters: dict[str, str]) -> None:
        self.close()
        self.dialog = processing.createAlgorithmDialog(algorithm, parameters)
        self.dialog.show()


def _is_sample(layer: QgsMapLayer | None) -> bool:
    return isinstance(layer, QgsVectorLayer) and is_sample(layer.fields().names())
