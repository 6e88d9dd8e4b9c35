"""Which ground the sources of a virtual raster cover. GDAL reads the rest as zeros, and does not tell."""

from __future__ import annotations

import html
import os
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree import ElementTree  # nosec B405

import numpy as np
from osgeo import gdal

from ..gdal_calls import required
from ..space.grid import Window
from ..wording import CANNOT_READ

_MOST_NESTED = 16
_Patch = tuple[np.ndarray, bool]  # left, top, right and bottom in pixels; whether there is a source


@dataclass(frozen=True)
class Footprint:
    """Boxes of whole pixels in the order in which they are painted, each with whether it has a source."""

    boxes: np.ndarray
    has_source: np.ndarray

    def uncovered(self, window: Window) -> np.ndarray | None:
        """The pixels that no source covers; None if there are none."""
        size = window.width, window.height
        boxes = (self.boxes - (window.x, window.y) * 2).clip(0, size * 2)
        meeting = np.flatnonzero((boxes[:, :2] < boxes[:, 2:]).all(axis=1))
        if len(meeting) and self.has_source[meeting[-1]] and boxes[meeting[-1]].tolist() == [0, 0, *size]:
            return None
        bare = np.ones(window.shape, bool)
        for (left, top, right, bottom), has_source in zip(boxes[meeting].tolist(), self.has_source[meeting]):
            bare[top:bottom, left:right] = not has_source
        return bare if bare.any() else None


class WarpedFootprint:
    """A twin of a warped virtual raster, which warps 1 wherever the source has ground. Any thread may read."""

    def __init__(self, dataset: Any, band: int) -> None:
        root = _parse(dataset.GetMetadata("xml:VRT")[0])
        (options,), (file,) = root.iter("GDALWarpOptions"), root.iter("SourceDataset")
        for parent, tags in ((root, "VRTRasterBand OverviewList"), (options, "BandList Option WorkingDataType")):
            parent[:] = [child for child in parent if child.tag not in tags.split()]
        ElementTree.SubElement(root, "VRTRasterBand", dataType="Byte", band="1", subClass="VRTWarpedRasterBand")
        ElementTree.SubElement(options, "Option", name="INIT_DEST").text = "0"
        ElementTree.SubElement(ElementTree.SubElement(options, "BandList"), "BandMapping", src="1", dst="1")
        file.text = _ones(_open(_path(dataset, file)), band)
        file.set("relativeToVRT", "0")
        self._text, self._handles = ElementTree.tostring(root, "unicode"), threading.local()

    def uncovered(self, window: Window) -> np.ndarray | None:
        """The pixels that no source covers; None if there are none."""
        if not hasattr(self._handles, "twin"):
            self._handles.twin = _open(self._text)
        bare = self._handles.twin.ReadAsArray(window.x, window.y, window.width, window.height) == 0
        self._handles.twin.FlushCache()
        return bare if bare.any() else None


def footprint_of(dataset: Any, band: int) -> Footprint | WarpedFootprint | None:
    """None unless the dataset is a virtual raster that may have gaps which no alpha band shows."""
    if patches := list(_patches(dataset, band)):
        boxes, has_source = zip(*patches)
        return Footprint(np.ceil(np.array(boxes) - 0.5).astype(np.int64), np.array(has_source))
    text = dataset.GetMetadata("xml:VRT")[0] if dataset.GetDriver().ShortName == "VRT" else ""
    return WarpedFootprint(dataset, band) if "<GDALWarpOptions>" in text and "AlphaBand>" not in text else None


def files_under(dataset: Any) -> list[str]:
    """A dataset's files, with those of the virtual rasters among them."""
    found = list(dataset.GetFileList() or [])
    known = {os.path.normpath(dataset.GetDescription())}
    for name in found:  # which grows on the way
        if _is_virtual(name) and os.path.normpath(name) not in known:
            known.add(os.path.normpath(name))
            found += _open(name).GetFileList() or []
    return list(dict.fromkeys(found))


def _patches(dataset: Any, band: int, depth: int = 0) -> Iterator[_Patch]:
    if dataset.GetDriver().ShortName != "VRT" or depth > _MOST_NESTED:
        return
    whole = np.array([0.0, 0, dataset.RasterXSize, dataset.RasterYSize])
    for text in (dataset.GetRasterBand(band).GetMetadata("vrt_sources") or {}).values():
        source = _parse(text)
        target, inner = _box(source.find("DstRect"), whole), _inner_patches(dataset, source, depth)
        # A source with no-data lets what lies under it show through; any other pastes its gaps over that.
        is_opaque = source.find("NODATA") is None and source.findtext("UseMaskBand") != "true"
        if is_opaque or not inner:
            yield target, not inner
        origin = _box(source.find("SrcRect"), target)
        scale = np.tile((target[2:] - target[:2]) / (origin[2:] - origin[:2]), 2)
        for box, has_source in inner:
            placed = (box - np.tile(origin[:2], 2)) * scale + np.tile(target[:2], 2)
            if has_source or is_opaque:
                yield placed.clip(np.tile(target[:2], 2), np.tile(target[2:], 2)), has_source


def _inner_patches(dataset: Any, source: ElementTree.Element, depth: int) -> list[_Patch]:
    file, band = source.find("SourceFilename"), source.findtext("SourceBand", "1")
    if file is None or not _is_virtual(file.text or "") or not band.isdigit():
        return []
    return list(_patches(_open(_path(dataset, file)), int(band), depth + 1))


def _ones(dataset: Any, band: int) -> str:
    """The text of a virtual raster of this one's size, with 1 where it has a source and 0 elsewhere."""

    def filled(value: int, sources: str = "") -> str:
        return (
            f'<VRTDataset rasterXSize="{dataset.RasterXSize}" rasterYSize="{dataset.RasterYSize}"><VRTRasterBand '
            f'dataType="Byte"><NoDataValue>{value}</NoDataValue><HideNoDataValue>1</HideNoDataValue>{sources}'
            "</VRTRasterBand></VRTDataset>"
        )

    sources = ""
    for (left, top, right, bottom), has_source in _patches(dataset, min(band, dataset.RasterCount)):
        box = f'xOff="{left}" yOff="{top}" xSize="{right - left}" ySize="{bottom - top}"'
        file = f"<SourceFilename>{html.escape(filled(int(has_source)))}</SourceFilename>"
        if left < right and top < bottom:
            sources += f"<SimpleSource>{file}<SrcRect {box}/><DstRect {box}/></SimpleSource>"
    return filled(0, sources) if sources else filled(1)


def _parse(text: str) -> ElementTree.Element:
    # The text is what GDAL itself has written.
    return ElementTree.fromstring(text)  # nosec B314


def _path(dataset: Any, file: ElementTree.Element) -> str:
    own = dataset.GetDescription()
    return (own.removesuffix(Path(own).name) if file.get("relativeToVRT") == "1" else "") + (file.text or "")


def _box(rectangle: ElementTree.Element | None, default: np.ndarray) -> np.ndarray:
    if rectangle is None:
        return default
    x, y, width, height = (float(rectangle.attrib[name]) for name in ("xOff", "yOff", "xSize", "ySize"))
    return np.array([x, y, x + width, y + height])


def _is_virtual(name: str) -> bool:
    return name.lower().endswith(".vrt") or name.startswith(("vrt://", "<VRTDataset"))


def _open(path: str) -> Any:
    return required(CANNOT_READ(path=path), gdal.OpenEx, path, gdal.OF_RASTER | gdal.OF_VERBOSE_ERROR)
