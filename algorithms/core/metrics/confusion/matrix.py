"""The confusion matrix. Rows are the reference and columns the map."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..classes.values import MapClass
from ..ledger import Status


@dataclass(frozen=True)
class Confusion:
    """One off-diagonal cell."""

    reference: MapClass
    mapped: MapClass
    count: float


@dataclass(frozen=True)
class ConfusionMatrix:
    """Counts, or shares of area, by reference class and mapped class.

    `unmapped` is each class's reference that lies on map no-data, and `missed` the part of it
    that counts as misses. `partial` says that some ground is unlabelled. `as_unlabelled` is each class's
    reference that the map shows as the class which UNLABELLED names: always a miss, but no class of its own.
    """

    classes: tuple[MapClass, ...]
    counts: np.ndarray
    unmapped: np.ndarray
    missed: np.ndarray
    partial: bool = False
    as_unlabelled: np.ndarray | int = 0

    @classmethod
    def from_cells(
        cls, classes: Sequence[MapClass], reference: np.ndarray, mapped: np.ndarray, counts: np.ndarray
    ) -> ConfusionMatrix:
        """Build from cells given by class index; a `mapped` that is no class's index is a Status, or unmapped."""
        size = len(classes)
        cells = np.ravel_multi_index((reference, _column(mapped, size)), (max(size, 1), size + 2))
        table = np.bincount(cells, counts, size * (size + 2)).astype(counts.dtype).reshape(size, size + 2)
        unmapped, as_unlabelled = table[:, size:].T
        return cls(tuple(classes), table[:, :size], unmapped, np.zeros_like(unmapped), as_unlabelled=as_unlabelled)

    def with_misses(self, which: np.ndarray | bool = True) -> ConfusionMatrix:
        """Count the unmapped reference of the chosen classes as misses too."""
        return replace(self, missed=np.where(which, self.unmapped, self.missed))

    def with_rows_scaled(self, factors: np.ndarray) -> ConfusionMatrix:
        """Each reference class's row times its factor."""
        others: dict[str, Any] = {
            name: getattr(self, name) * factors for name in ("unmapped", "missed", "as_unlabelled")
        }
        return replace(self, counts=self.counts * factors[:, None], **others)

    @cached_property
    def tp(self) -> np.ndarray:
        return self.counts.diagonal()

    @cached_property
    def covered(self) -> np.ndarray:
        """Each class's reference on which the map has data."""
        return self.counts.sum(axis=1) + self.as_unlabelled

    @cached_property
    def support(self) -> np.ndarray:
        return self.covered + self.missed

    @cached_property
    def mapped(self) -> np.ndarray:
        return self.counts.sum(axis=0)

    @cached_property
    def fp(self) -> np.ndarray:
        return self.mapped - self.tp

    @cached_property
    def fn(self) -> np.ndarray:
        return self.support - self.tp

    @property
    def total(self) -> float:
        return self.support.sum().item()

    @property
    def hides_false_alarms(self) -> bool:
        """Whether the reference labels one class and says nothing about the rest of the ground."""
        return self.partial and np.count_nonzero(self.support + self.unmapped) == 1

    def cells(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The row, column and count of each non-empty cell, as `from_cells` takes them."""
        rows, columns = np.nonzero(self._table)
        mapped = np.append(np.arange(len(self.classes)), [Status.MAP_NODATA, Status.MAP_UNLABELLED])
        return rows, mapped[columns], self._table[rows, columns]

    def at(self, reference: np.ndarray, mapped: np.ndarray) -> np.ndarray:
        """The counts of cells that are given as `from_cells` takes them."""
        return self._table[reference, _column(mapped, len(self.classes))]

    @cached_property
    def _table(self) -> np.ndarray:
        return np.column_stack([self.counts, self.unmapped, self.as_unlabelled + 0 * self.unmapped])

    def cell_code(self, reference: Any, mapped: Any) -> Any:
        """The number, from 1, of a cell given by class indices: row by row, then each row's unmapped (negative)."""
        size = len(self.classes)
        return (1 + np.where(mapped < 0, size * size + reference, reference * size + mapped))[()]

    def confusions(self, most: int) -> list[Confusion]:
        """The largest errors, largest first."""
        rows, columns = np.nonzero(self.counts)
        wrong = rows != columns
        rows, columns = rows[wrong], columns[wrong]
        order = np.argsort(-self.counts[rows, columns], kind="stable")[:most]
        return [
            Confusion(self.classes[row], self.classes[column], self.counts[row, column].item())
            for row, column in zip(rows[order], columns[order])
        ]

    def most_mixed_with(self, index: int) -> MapClass | None:
        """The class that shares the most errors with this one, in either direction."""
        errors = self.counts[index] + self.counts[:, index]
        errors[index] = 0
        return self.classes[int(errors.argmax())] if errors.any() else None


def is_counted(reference: np.ndarray, mapped: np.ndarray, *, count_unmapped: bool) -> np.ndarray:
    """Which pairs of class indices, or statuses, enter the scores."""
    return (reference >= 0) & ((mapped >= 0) | (mapped == Status.MAP_UNLABELLED) | count_unmapped)


def _column(mapped: np.ndarray, size: int) -> np.ndarray:
    return np.where(mapped < 0, size + (mapped == Status.MAP_UNLABELLED), mapped)


def renumbered(indices: np.ndarray, table: np.ndarray) -> np.ndarray:
    """Class indices as a table has them; statuses stay."""
    return np.where(indices < 0, indices, np.append(table, 0)[np.maximum(indices, 0)])


def positions_among(classes: Sequence[MapClass], more: Sequence[MapClass]) -> np.ndarray:
    """The index of each class among more classes, which are in the order of their codes."""
    return np.searchsorted([entry.code for entry in more], [entry.code for entry in classes])
