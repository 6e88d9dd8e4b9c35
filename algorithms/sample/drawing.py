"""Draws pixels at random within each class of a map.

Every pixel has a lot, a hash of the seed and its place, and the lowest lots of each class win. So the sample
depends on no window, thread, file layout or library version, and only the leading lots need to be kept.
"""

from __future__ import annotations

import numpy as np

from ..core.geodata.scan.aligned_layers import AlignedLayers
from ..core.geodata.scan.runs import Runs
from ..core.geodata.space.grid import Window
from ..core.metrics.tally import expand_ranges
from .population import HECTARE, Population

# A pixel's place is its position in the map's grid, and its stratum is an index into the population's.
PIXEL = np.dtype([("stratum", np.int64), ("place", np.int64), ("lot", float)])


def draw(aligned: AlignedLayers, population: Population, counts: np.ndarray, seed: int) -> np.ndarray:
    """`counts` pixels of each stratum, in the order of their strata and lots."""
    grid, areas, salt = aligned.grid, population.pixel_areas, _salt(seed)
    sizes = population.hectares * HECTARE / areas.largest if areas.varies else population.pixels
    # Lots are uniform, so this many fall under the limit, give or take their square root: always enough.
    expected = 1.5 * counts + 10 * np.sqrt(counts) + 50
    limits = np.append(np.where(expected < population.pixels / 4, 2.0**53 * expected / sizes, np.inf), -1)

    def enter(runs: Runs) -> np.ndarray:
        window, stratum = runs.window, population.stratum_of.take(runs.maps[0])
        # Where pixels differ much in area, equal chances go to equal ground.
        weight = np.ceil(1000 * areas.of_runs(runs) / areas.largest) / 1000 if areas.varies else np.ones(len(stratum))
        hashes, bars = _hashes(window, grid.width, salt), limits.take(stratum) * weight
        hopeful = np.flatnonzero(np.minimum.reduceat(hashes, runs.starts) <= bars)
        link, positions = expand_ranges(runs.starts[hopeful], runs.starts[hopeful] + runs.lengths[hopeful])
        under = hashes[positions] <= bars[hopeful[link]]
        run, positions = hopeful[link[under]], positions[under]
        pixels = np.empty(len(run), PIXEL)
        pixels["stratum"], pixels["lot"] = stratum[run], hashes[positions] / weight[run]
        pixels["place"] = grid.window.position(*window.pixel(positions))
        return pixels

    found: list[np.ndarray] = []
    aligned.scan(enter, found.append, every=areas.steady if areas.varies else 0)
    return leading(np.concatenate(found), counts)


def leading(pixels: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The lowest lots of each stratum, sorted."""
    pixels = pixels[np.lexsort((pixels["place"], pixels["lot"], pixels["stratum"]))]
    stratum = pixels["stratum"]
    return pixels[np.arange(len(pixels)) - np.searchsorted(stratum, stratum) < counts[stratum]]


def shuffled(pixels: np.ndarray, seed: int) -> np.ndarray:
    """In an order that tells nothing of their strata."""
    return pixels[np.argsort(_mix(_mix(pixels["place"].astype(np.uint64) + _salt(seed))))]


def _salt(seed: int) -> np.uint64:
    (salt,) = _mix(np.array([seed], np.uint64))
    return salt


def _hashes(window: Window, width: int, salt: np.uint64) -> np.ndarray:
    """A number under 2^53 for each pixel of a window. A few rows at a time stay in the processor's cache."""
    hashes = np.empty(window.shape, np.uint64)
    starts = np.arange(window.y, window.bottom, dtype=np.uint64)[:, None] * np.uint64(width) + salt
    columns, step = np.arange(window.x, window.right, dtype=np.uint64), max(2**15 // window.width, 1)
    for top in range(0, window.height, step):
        np.right_shift(_mix(starts[top : top + step] + columns), np.uint64(11), out=hashes[top : top + step])
    return hashes.ravel().view(np.int64)


def _mix(numbers: np.ndarray) -> np.ndarray:
    """The SplitMix64 generator's output for each state."""
    mixed = (numbers + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed ^= mixed >> np.uint64(shift)
        mixed *= np.uint64(factor)
    return mixed ^ (mixed >> np.uint64(31))
