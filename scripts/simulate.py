"""Measures how often the intervals cover the truth and how often the comparison errs. docs/method.md quotes it."""

from __future__ import annotations

import importlib
import itertools
import os
import sys
from typing import Any

import numpy as np

sys.path.insert(0, os.environ["QGIS_PLUGINPATH"])
adjustment, groups, matrix, significance, tally = (
    importlib.import_module(f"geof1.algorithms.metrics.{name}")
    for name in ("adjustment", "groups", "matrix", "significance", "tally")
)
CLASSES = tuple(matrix.MapClass(code, str(code)) for code in (0, 1))


def coverage(share: float, precision: float, recall: float, points: int, rounds: int) -> np.ndarray:
    """How often ±1.96 SE and the conservative interval hold a rare class's true F1, with equal points per stratum."""
    rng, tp = np.random.default_rng(1), share * recall
    mapped = tp / precision
    chances, truth = ((share - tp) / (1 - mapped), precision), 2 * tp / (share + mapped)
    strata = adjustment.Strata(CLASSES, np.pad(np.diag([1 - mapped, mapped]), ((0, 0), (0, 2))), False)
    covered = np.zeros(2)
    for _ in range(rounds):
        found = rng.binomial(points, chances)
        counts = np.concatenate([points - found, found])
        cells = tally.Tally.of([np.array([0, 1, 0, 1]), np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1])], counts)
        estimate = adjustment.adjust(CLASSES, cells, strata, count_unmapped=False)[0]
        low, high = estimate.limits.by_class[2, :, 1]
        covered += abs(estimate.scores.f1[1] - truth) <= 1.96 * estimate.f1_se[1], low <= truth <= high
    return covered / rounds


def field(rng: np.random.Generator, reach: float, side: int = 240) -> np.ndarray:
    """Smooth noise of unit variance, in blotches about `reach` pixels wide."""
    frequency = np.hypot(*np.meshgrid(np.fft.rfftfreq(side), np.fft.fftfreq(side)))
    noise = np.fft.irfft2(np.fft.rfft2(rng.normal(size=(side, side))) * np.exp(-((frequency * reach) ** 2)))
    return noise / noise.std()


def called_different(reach: float, noises: tuple[float, float], rounds: int) -> np.ndarray:
    """How often the block jackknife, and a per-pixel McNemar test, tell two maps with such noise apart."""
    rng, called = np.random.default_rng(2), np.zeros(2)
    blocks = np.arange(36).reshape(6, 6).repeat(40, 0).repeat(40, 1).ravel()
    for _ in range(rounds):
        ground = field(rng, 12)
        truth, *maps = ((ground + noise * field(rng, reach) > 1).ravel().astype(int) for noise in (0, *noises))
        counted: list[Any] = [groups.Groups.of(CLASSES, 36, (blocks, truth, m), np.ones_like(truth)) for m in maps]
        first, second = ((maps[side] == truth) & (maps[1 - side] != truth) for side in (0, 1))
        mcnemar = (first.sum() - second.sum()) ** 2 / (first.sum() + second.sum()) > 3.841
        called += significance.jackknife(*counted).p_value < significance.LEVEL, mcnemar
    return called / rounds


def main() -> None:
    designs = list(itertools.product((0.01, 0.05, 0.2), (0.6, 0.9), (0.6, 0.9), (50, 100, 300)))
    results = np.array([coverage(*design, rounds=300) for design in designs])
    for name, column in zip(("±1.96 SE", "conservative"), results.T):
        print(f"{name}: covers {column.mean():.1%} over {len(designs)} designs, {column.min():.1%} at worst")
    for reach in (5, 10, 20):
        equal, better = (called_different(reach, noises, rounds=1000) for noises in ((0.5, 0.5), (0.4, 0.6)))
        print(
            f"errors in blotches of {reach}: equal maps called different {equal[0]:.1%} (McNemar {equal[1]:.1%}),",
            end=" ",
        )
        print(f"the better map found {better[0]:.1%}")


if __name__ == "__main__":
    main()
