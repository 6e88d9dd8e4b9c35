"""Whether figures that were tuned on a reference say anything about new ground."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from ...findings import Finding, warning
from ...metrics.evidence import ReferenceKind, kind_of_points
from ...metrics.ledger import Ledger
from ..reference.ground_evidence import is_plainly_complete, kind_of_ground, reference_extent
from ..scan.aligned_layers import AlignedLayers
from ..scan.runs import Runs
from ..scan.vector_layers import PointLayer
from ..space.grid import Window
from . import wording
from .labelled_ground import LabelledGround

_HEAVY_POINT = 0.1  # of a class's ground


@dataclass(frozen=True)
class Outlook:
    """`shares` are of the scored pixels within AREA, by what they are mapped as; known if the reference is picked."""

    kind: ReferenceKind
    shares: np.ndarray
    findings: tuple[Finding, ...]

    @property
    def is_picked(self) -> bool:
        return self.kind.is_picked


def outlook(
    ground: LabelledGround, ledger: Ledger, classify: Callable[[Window], np.ndarray], mapped: np.ndarray
) -> Outlook:
    """`classify` gives each pixel an index into `mapped`, the reference's counts, or a higher one for no score."""
    aligned, kind, labelled = ground.aligned, ground.sizes.kind, mapped.sum()
    layer, shares = aligned.reference, np.full(len(mapped), np.nan)
    if kind is None and not isinstance(layer, PointLayer) and is_plainly_complete(aligned, ledger, labelled):
        kind = ReferenceKind.COMPLETE
    if kind is None or kind.is_picked:
        counts, in_extent = _count_map(aligned, classify, len(mapped))
        shares = counts / counts.sum()
        if kind is None and isinstance(layer, PointLayer):
            kind = kind_of_points(mapped, shares)
        elif kind is None:
            kind, _ = kind_of_ground(aligned, ledger, labelled, counts.sum(), lambda: in_extent)
        if kind.is_picked:
            sentence = wording.SITES if kind is ReferenceKind.SITES else wording.OTHER_POINTS
            return Outlook(kind, shares, (warning(sentence(share=labelled / counts.sum())), *ground.sizes.findings))
    return Outlook(kind, shares, (*_heavy_points(ground), *ground.sizes.findings))


def _heavy_points(ground: LabelledGround) -> Iterator[Finding]:
    """Warn where one point of a sample stands for much ground beside the rarest class."""
    points, weights = ground.aligned.reference, ground.sizes.by_point
    if weights is not None and isinstance(points, PointLayer):
        classes = ground.labels[points.point_labels]
        totals = np.bincount(classes[classes >= 0], weights[classes >= 0])
        if totals.any() and (share := weights.max() / totals[totals > 0].min()) >= _HEAVY_POINT:
            yield warning(wording.HEAVY_POINTS(share=share))


def _count_map(aligned: AlignedLayers, classify: Callable[[Window], np.ndarray], size: int) -> tuple[np.ndarray, int]:
    """The scored pixels within AREA by their index, and how many of them lie within the reference's extent."""
    raster, extent = aligned.maps[0].raster, reference_extent(aligned)

    def count(runs: Runs) -> tuple[np.ndarray, int]:
        window, indices = runs.window, runs.to_array(np.zeros(len(runs.starts), np.min_scalar_type(size)), size)
        for piece in raster.pieces(window):
            part = indices[piece.within(window)]
            np.maximum(part, classify(piece), out=part)
        near = extent.clipped(window)
        within = 0 if near.is_empty else np.count_nonzero(indices[near.within(window)] < size)
        return np.bincount(indices.ravel(), minlength=size)[:size], int(within)

    parts: list[tuple[np.ndarray, int]] = []
    aligned.scanner.passes += 1
    aligned.without_reference().scan(count, parts.append, maps=False)
    counts, within = zip(*parts)
    return np.sum(counts, axis=0), sum(within)
