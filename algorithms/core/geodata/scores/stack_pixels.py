"""The labelled pixels of a stack of scores: all of them in small batches, or a sample that keeps the rare classes."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..io.score_stack import ScoreStack
from ..scan.runs import Runs
from ..space.grid import Window
from .labelled_ground import LabelledGround

_BATCH_SCORES = 2**20  # so few stay in the processor's cache
_LOTS = 2**16


@dataclass(frozen=True)
class Batch:
    """Pixels in rows and columns: a part of the grid, or scattered ones side by side in one row."""

    scores: np.ndarray  # (bands, rows, columns)
    gaps: np.ndarray | None
    ids: np.ndarray  # of the reference's values; one past the last where there is no label
    sizes: np.ndarray | None
    folds: np.ndarray  # by column
    x: np.ndarray  # on the grid; these two broadcast to (rows, columns)
    y: np.ndarray


@dataclass(frozen=True)
class StackSample:
    """Scored pixels in the grid's order, each with the ground that it stands for. `shares` is (bands, pixels)."""

    shares: np.ndarray
    truth: np.ndarray
    sizes: np.ndarray
    folds: np.ndarray


def batches(stack: ScoreStack, ground: LabelledGround, runs: Runs) -> Iterator[Batch]:
    """All labelled pixels or points of some runs. Scores are read only near them."""
    window, none = runs.window, len(ground.labels)
    known = ground.labels.take(runs.reference) >= 0
    if not known.any():
        return
    ids = np.where(known, runs.reference, none).astype(np.min_scalar_type(none))
    folds = ground.folds(runs)
    if runs.points is not None:
        sizes = _at(ground.sizes.of_points(runs), known)
        yield from _scattered(stack, window, runs.starts[known], ids[known], folds[known], sizes)
        return
    ids, folds = runs.to_array(ids, none), runs.to_array(folds, 0)
    if 2 * runs.lengths[known].sum() < window.size:
        places = np.flatnonzero(ids != none)
        sizes = ground.sizes.at(*window.pixel(places)) if ground.sizes.is_weighted else None
        yield from _scattered(stack, window, places, ids.take(places), folds.take(places), sizes)
        return
    side = ground.reference.lattice.side
    for piece in stack.raster.pieces(window):
        scores = stack.read(piece)
        # Within one row of the lattice, a pixel's fold depends on its column alone.
        step = max(_BATCH_SCORES // stack.count // piece.width, 1)
        cuts = [piece.y, *range((piece.y // side + 1) * side, piece.bottom, side), piece.bottom]
        tops = [top for start, stop in zip(cuts, cuts[1:]) for top in range(start, stop, step)]
        for top, bottom in zip(tops, [*tops[1:], piece.bottom]):
            part = Window(piece.x, top, piece.width, bottom - top)
            here, rows = part.within(window), slice(top - piece.y, bottom - piece.y)
            x, y = np.arange(part.x, part.right), np.arange(top, bottom)[:, None]
            gaps, sizes = _at(scores.gaps, rows), ground.sizes.of_window(part)
            yield Batch(scores.values[:, rows], gaps, ids[here], sizes, folds[here].max(axis=0), x, y)
        del scores  # so that the next piece can take its memory


def sample_stack(stack: ScoreStack, ground: LabelledGround, wanted: int) -> StackSample:
    """About `wanted` pixels or all, drawn by their place alone: half in equal numbers by class, half evenly."""
    counts = ground.reference.by_class(ground.labels, ground.labels.max() + 1)
    rates = wanted / 2 * (1 / counts.sum() + 1 / np.count_nonzero(counts) / np.maximum(counts, 1))
    rates = np.ones(len(counts)) if counts.sum() <= wanted else np.minimum(rates, 1)
    # A pixel is drawn if its lot is at most its class's highest.
    by_class = np.append(np.ceil(rates * _LOTS) - 1, 0).astype(np.uint16)
    highest = by_class[np.append(np.maximum(ground.labels, -1), -1)]
    rng = np.random.default_rng(0)
    by_column, by_row = (rng.integers(0, _LOTS, size, np.uint16) for size in (stack.grid.width, stack.grid.height))

    fields = [("place", "i8"), ("truth", "i2"), ("size", "f8"), ("fold", "u1"), ("shares", "f4", (stack.count,))]

    def draw(batch: Batch) -> np.ndarray:
        lots = by_column[batch.x] + by_row[batch.y]
        near = np.flatnonzero(lots <= highest.max())
        ids = batch.ids.take(near)
        keep = (lots.take(near) <= highest.take(ids)) & (ids < len(ground.labels))
        if batch.gaps is not None:
            keep &= batch.gaps.take(near) == 0
        at = rows, columns = np.divmod(near[keep], lots.shape[1])
        ids, (x, y) = ids[keep], (np.broadcast_to(axis, lots.shape)[at] for axis in (batch.x, batch.y))
        part = np.empty(len(ids), fields)
        part["place"], part["truth"], part["fold"] = y * stack.grid.width + x, ground.labels[ids], batch.folds[columns]
        part["size"] = _LOTS / (highest[ids] + 1.0) * (1 if batch.sizes is None else batch.sizes[at])
        part["shares"] = stack.shares(batch.scores[:, rows, columns]).T
        return part[(part["size"] > 0) & np.isfinite(part["shares"].sum(axis=1))]

    # One array, since small ones that outlive their window would pin the freed memory of its large ones.
    drawn, filled = np.empty(wanted + wanted // 8, fields), 0

    def store(parts: list[np.ndarray]) -> None:
        nonlocal drawn, filled
        for part in parts:
            if filled + len(part) > len(drawn):
                drawn = np.resize(drawn, filled + len(part) + wanted // 8)
            drawn[filled : filled + len(part)] = part
            filled += len(part)

    ground.scan(lambda runs: list(map(draw, batches(stack, ground, runs))), store)
    order = np.lexsort([drawn[field][:filled] for field in ("size", "truth", "place")])
    shares = np.stack([band[order] for band in drawn["shares"].T])
    return StackSample(shares, drawn["truth"][order].astype(np.intp), drawn["size"][order], drawn["fold"][order])


def _scattered(
    stack: ScoreStack, window: Window, places: np.ndarray, ids: np.ndarray, folds: np.ndarray, sizes: np.ndarray | None
) -> Iterator[Batch]:
    """Pixels at ascending places in a window."""
    x, y = window.pixel(places)
    for piece in stack.raster.pieces(window):
        first, stop = np.searchsorted(y, (piece.y, piece.bottom))
        here = first + np.flatnonzero((x[first:stop] >= piece.x) & (x[first:stop] < piece.right))
        if len(here):
            around = Window.around(x[here], y[here])
            scores, row = stack.read(around), here[None]
            at = around.position(x[row], y[row])
            gaps = None if scores.gaps is None else scores.gaps.take(at)
            values = scores.values.reshape(stack.count, -1).take(at, axis=1)
            yield Batch(values, gaps, ids[row], _at(sizes, row), folds[here], x[row], y[row])


def _at(array: np.ndarray | None, index: np.ndarray | slice) -> np.ndarray | None:
    return None if array is None else array[index]
