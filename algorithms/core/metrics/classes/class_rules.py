"""The user's choices about classes, which `class_lookup` applies."""

from __future__ import annotations

from dataclasses import dataclass

from .class_table import ClassRow
from .values import Label


@dataclass(frozen=True)
class ClassRules:
    table: tuple[ClassRow, ...] = ()
    positive: Label | None = None
    background: Label | None = None
    ignore: tuple[Label, ...] = ()
    count_unmapped: bool = False
    unlabelled: tuple[Label, ...] = ()  # values of the reference alone, as it has them, that mean "no label"
