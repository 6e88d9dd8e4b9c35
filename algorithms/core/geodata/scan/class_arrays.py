"""A window of the map or the reference as an array of classes."""

from __future__ import annotations

import numpy as np

from ...metrics.classes.class_lookup import ClassLookup
from ...metrics.ledger import Status
from ..space.grid import Window
from .aligned_layers import AlignedLayers
from .runs import Runs


def class_array(runs: Runs | None, classes: np.ndarray, window: Window, count: int) -> np.ndarray:
    """A window with 1 + the index of each run's class, and 0 where there is none. There are `count` classes."""
    dtype = np.min_scalar_type(count + 1)
    if runs is None:
        return np.zeros(window.shape, dtype)
    part = runs.to_array(np.maximum(classes + 1, 0).astype(dtype), 0)
    if runs.window == window:
        return part
    array = np.zeros(window.shape, dtype)
    array[runs.window.within(window)] = part
    return array


def read_apart(aligned: AlignedLayers, lookup: ClassLookup, window: Window) -> tuple[np.ndarray, np.ndarray]:
    """The reference and the map as class arrays, each also where the other has no class."""
    count, index = len(lookup.classes), {entry.code: position for position, entry in enumerate(lookup.classes)}
    truth, mapped = aligned.runs(window, maps=False), aligned.without_reference().runs(window)
    # Away from the reference the map may hold values that the reading has not met.
    meanings = map(lookup.map_classes.meaning, list(lookup.map_classes.layer.values))
    map_classes = np.array([-1 if isinstance(m, Status) else index.get(m, -1) for m in meanings])
    return (
        class_array(truth, lookup.reference[truth.reference] if truth else map_classes, window, count),
        class_array(mapped, map_classes[mapped.maps[0]] if mapped else map_classes, window, count),
    )
