"""What only the first run in a QGIS process has to do, shared between two cores."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Thread

from qgis.core import QgsEllipsoidUtils, QgsVectorFileWriter


@contextmanager
def getting_ready() -> Iterator[None]:
    """Import the plugin's modules while the block runs, and while QGIS builds the tables that writing a file needs."""
    if f"{__package__}.job" in sys.modules:
        yield
        return
    # Not the other way round: a CRS that QGIS has cached stops working when the thread that made it ends.
    importing = Thread(target=_import_modules)
    importing.start()
    try:
        yield
        QgsEllipsoidUtils.acronyms()
        QgsVectorFileWriter.driverForExtension("csv")
    finally:
        importing.join()


def _import_modules() -> None:
    from . import extras, job  # noqa: F401
