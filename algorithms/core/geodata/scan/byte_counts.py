"""Takes rasters of bytes two pixels at a time, which is two to three times as fast as cutting them into runs.

`WindowLayers` chooses this where it can, so nothing that counts a window needs to know of it.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from ...metrics.tally import Tally
from ..io.byte_table import ByteTable
from .patches import PixelPatch
from .runs import find_bounds


def look_up_bytes(layers: Sequence[PixelPatch], table: np.ndarray) -> np.ndarray:
    """For each pixel of two layers of bytes, the entry of a table by their codebook indices."""
    arrays = [layer.values.view(np.uint8).ravel() for layer in layers]
    shape = [int(array.max()) + 1 for array in arrays]
    # Bytes that the table does not know are not in the window, so any entry will do for them.
    rows, columns = (layer.codebook.by_byte.entries[:size] for layer, size in zip(layers, shape))
    entries = table.take(rows, 0, mode="clip").take(columns, 1, mode="clip").ravel()
    if len(entries) <= 256:
        found = ByteTable(entries).take(_keys(arrays, shape, np.uint8))
    else:
        found = entries[_keys(arrays, shape, np.uint16)]
    return found.reshape(layers[0].values.shape)


def count_bytes(layers: Sequence[np.ndarray]) -> Tally:
    """The distinct combinations of values in one or two flat arrays of bytes, and how often each occurs."""
    shape = [int(layer.max()) + 1 for layer in layers]
    size, even = math.prod(shape), len(layers[0]) // 2 * 2
    if size <= 256:  # a combination fits a byte, so one count takes both pixels of a word
        (words,), weights = _word_runs([_keys(layers, shape, np.uint8)[:even]])
        table = np.bincount(words, weights, 256 * size).reshape(size, 256)[:, :size]
        sums = table.sum(axis=0) + table.sum(axis=1)
    else:
        runs, weights = _word_runs([layer[:even] for layer in layers])
        keys = _keys([words.view(np.uint8) for words in runs], shape, np.uint16)
        sums = np.bincount(keys[::2], weights, size) + np.bincount(keys[1::2], weights, size)
    sums[_keys([layer[even:] for layer in layers], shape, np.uint16)] += 1
    cells = np.flatnonzero(sums > 0)
    return Tally(tuple(raw.astype(np.uint8) for raw in np.unravel_index(cells, shape)), sums[cells].astype(np.int64))


def _word_runs(layers: Sequence[np.ndarray]) -> tuple[list[np.ndarray], np.ndarray | None]:
    """Each layer's word of two bytes along each run of words, and the runs' lengths; None if all are 1."""
    words = [layer.view(np.uint16) for layer in layers]
    bounds = find_bounds(words) if len(words[0]) else None
    if bounds is None:
        return words, None
    lengths = np.subtract(bounds[1:], bounds[:-1], out=np.empty(len(bounds) - 1))
    return [word.take(bounds[:-1]) for word in words], lengths


def _keys(layers: Sequence[np.ndarray], shape: Sequence[int], dtype: type) -> np.ndarray:
    """Each combination's position in a table of this shape."""
    if len(layers) == 1 or shape[0] == 1:
        return layers[-1]
    keys = np.multiply(layers[0], shape[1], dtype=dtype)
    keys += layers[1]
    return keys
