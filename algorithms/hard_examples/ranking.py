"""Ranks places, which are squares, points or sites, by what mending their errors would do for macro F1."""

from __future__ import annotations

import numpy as np

from ..core.metrics.confusion.matrix import ConfusionMatrix
from ..core.metrics.confusion.scores import f1_score, macro_f1_gain, ratio
from ..core.metrics.tally import Tally

SLIVER_WEIGHT = 0.05
_SHORTLIST_SLACK = 50_000  # places that may wait before the list is cut back

# `reference` and `mapped` are class indices; past the last, `mapped` is no-data, then the unlabelled class.
_KEYS = ("place", "reference", "mapped")
# A row for each confusion of each place, in that order. `weight` is the errors in the unit of the matrix, and
# `solid_weight` the same with slivers discounted. `rated` errors have a confidence, and `confidence` is its sum.
_SUMS = ("errors", "slivers", "weight", "solid_weight", "rated", "confidence")
ERRORS = np.dtype([(name, np.int64) for name in _KEYS] + [(name, float) for name in _SUMS])
# A row for each place, with its main confusion. `worth` is the gain with slivers discounted.
PLACES = np.dtype(
    [(name, np.int64) for name in (*_KEYS, "errors", "slivers")]
    + [(name, float) for name in ("gain", "worth", "confidence", "priority")]
)


def added_up(errors: np.ndarray) -> np.ndarray:
    """ERRORS rows in order, with those of one place and confusion made one."""
    errors = errors[np.lexsort([errors[name] for name in reversed(_KEYS)])]
    firsts = np.flatnonzero(np.any([np.diff(errors[name], prepend=-1) for name in _KEYS], axis=0))
    total = errors[firsts]
    for name in _SUMS:
        total[name] = np.add.reduceat(errors[name], firsts)
    return total


def rate_places(errors: np.ndarray, matrix: ConfusionMatrix) -> np.ndarray:
    """PLACES rows from ERRORS rows, against the matrix of the whole map."""
    if not len(errors):
        return np.zeros(0, PLACES)
    place = np.cumsum(np.diff(errors["place"], prepend=-1) != 0) - 1
    f1, size = f1_score(matrix.tp, matrix.support, matrix.mapped), matrix.support + matrix.mapped
    # What each class's F1 gains from one miss fewer, and from one false alarm fewer.
    found, dropped = np.nan_to_num(ratio(2 - f1, size)), np.append(np.nan_to_num(ratio(f1, size)), [0, 0])
    worth = errors["solid_weight"] * (found[errors["reference"]] + dropped[errors["mapped"]])
    _, main = Tally((place, np.arange(len(place))), worth).largest_by_first().columns
    places = np.zeros(len(main), PLACES)
    for name in _KEYS:
        places[name] = errors[name][main]
    for name in ("errors", "slivers"):
        places[name] = np.bincount(place, errors[name])
    places["confidence"] = ratio(np.bincount(place, errors["confidence"]), np.bincount(place, errors["rated"]))
    places["gain"] = _gains(matrix, place, errors, errors["weight"])
    places["worth"] = _gains(matrix, place, errors, errors["solid_weight"])
    return places


def _gains(matrix: ConfusionMatrix, place: np.ndarray, errors: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The rise in macro F1 if each place's errors, and no others, were mapped right."""
    count = len(matrix.classes)
    columns = count + 2
    added, removed = (
        np.bincount(place * columns + errors[side], weights, (place[-1] + 1) * columns).reshape(-1, columns)[:, :count]
        for side in ("reference", "mapped")
    )
    return macro_f1_gain(matrix.tp, matrix.support, matrix.mapped, added, removed)


class Shortlist:
    """Keeps the places that could still be among the `count` chosen, so memory does not grow with the map."""

    def __init__(self, count: int, *, by_confidence: bool) -> None:
        self._count, self._by_confidence = count, by_confidence
        self._kept, self._waiting = np.zeros(0, PLACES), list[np.ndarray]()
        self.errors = self.slivers = 0

    def add(self, places: np.ndarray) -> None:
        self.errors += int(places["errors"].sum())
        self.slivers += int(places["slivers"].sum())
        places["priority"] = places["worth"] * (np.nan_to_num(places["confidence"]) if self._by_confidence else 1)
        self._waiting.append(places)
        if sum(map(len, self._waiting)) > _SHORTLIST_SLACK:
            self._kept, _ = self._best_of_each_confusion()
            self._waiting.clear()

    def chosen(self) -> np.ndarray:
        """The best places in order. The nth of one confusion counts for 1/n², so that the list covers others."""
        places, better = self._best_of_each_confusion()
        order = np.lexsort((places["place"], -places["worth"], -places["priority"] / (1 + better) ** 2))
        return places[order[: self._count]]

    def _best_of_each_confusion(self) -> tuple[np.ndarray, np.ndarray]:
        """The places, and how many better ones with the same main confusion each has."""
        places = np.concatenate([self._kept, *self._waiting])
        confusion = places["reference"] * 2**16 + places["mapped"]
        order = np.lexsort((places["place"], -places["worth"], -places["priority"], confusion))
        better = np.arange(len(order)) - np.searchsorted(confusion[order], confusion[order])
        return places[order[better < self._count]], better[better < self._count]
