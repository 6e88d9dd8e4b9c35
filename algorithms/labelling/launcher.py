"""The ways into the panel: a menu item, and an offer when a sample arrives. QGIS's start loads only this module."""

from __future__ import annotations

from typing import TYPE_CHECKING

from qgis.core import Qgis, QgsFeatureRequest, QgsMapLayer, QgsProject, QgsVectorLayer
from qgis.gui import QgisInterface, QgsMessageBarItem
from qgis.PyQt import sip
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtGui import QIcon
from qgis.PyQt.QtWidgets import QAction, QPushButton

from ..core.bridge.base_algorithm import icon_path
from ..core.bridge.form import tr

if TYPE_CHECKING:
    from .panel import LabellingPanel

_MENU = "GeoF1"


class Launcher:
    def __init__(self, iface: QgisInterface) -> None:
        self._iface = iface
        self._offer: QgsMessageBarItem | None = None
        self.panel: LabellingPanel | None = None
        self._action = QAction(QIcon(icon_path("drawsample")), tr("Label a sample"), iface.mainWindow())
        self._action.triggered.connect(lambda: self.open(iface.activeLayer()))
        iface.addPluginToMenu(_MENU, self._action)
        QgsProject.instance().layerWasAdded.connect(self._offer_to_label)

    def open(self, layer: QgsMapLayer | None) -> None:
        from .panel import LabellingPanel

        self._withdraw_offer()
        if self.panel is None:
            self.panel = LabellingPanel(self._iface)
            self._iface.addTabifiedDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, self.panel)
        self.panel.open(layer)

    def unload(self) -> None:
        QgsProject.instance().layerWasAdded.disconnect(self._offer_to_label)
        self._withdraw_offer()
        self._iface.removePluginMenu(_MENU, self._action)
        sip.delete(self._action)
        if self.panel is not None:
            self.panel.unload()
            self._iface.removeDockWidget(self.panel)
            sip.delete(self.panel)

    def _offer_to_label(self, layer: QgsMapLayer) -> None:
        if isinstance(layer, QgsVectorLayer) and _is_sample_to_label(layer):
            self._withdraw_offer()
            layer_id, button = layer.id(), QPushButton(tr("Label the sample"))
            # Queued, since opening the panel deletes the button.
            button.clicked.connect(
                lambda: self.open(QgsProject.instance().mapLayer(layer_id)), Qt.ConnectionType.QueuedConnection
            )
            text = tr("A sample has points to label, with one key each.")
            self._offer = self._iface.messageBar().createMessage(_MENU, text)
            self._offer.layout().addWidget(button)
            self._iface.messageBar().pushWidget(self._offer, Qgis.MessageLevel.Info, 0)

    def _withdraw_offer(self) -> None:
        if self._offer in self._iface.messageBar().items():
            self._iface.messageBar().popWidget(self._offer)
        self._offer = None


def _is_sample_to_label(layer: QgsVectorLayer) -> bool:
    from ..core.metrics.sampling.drawn_sample import REFERENCE, UNSURE, is_sample

    names = layer.fields().names()
    empty = " AND ".join(f'"{name}" IS NULL' for name in (REFERENCE, UNSURE) if name in names)
    return is_sample(names) and bool(
        list(layer.getFeatures(QgsFeatureRequest().setFilterExpression(empty).setLimit(1)))
    )
