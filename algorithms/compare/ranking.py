"""Ranks maps that were counted on the same ground, and tests their differences."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ..core.errors import GeoF1Error
from ..core.findings import Finding, note, warning
from ..core.metrics.assessment import Assessment, assess
from ..core.metrics.classes.values import MapClass
from ..core.metrics.confusion.code_checks import WORTH_A_WARNING
from ..core.metrics.confusion.crosstab import CrossTable
from ..core.metrics.confusion.groups import Groups
from ..core.metrics.confusion.scores import defined_mean, f1_score, ratio
from ..core.metrics.confusion.verdict import PARADOX, POOR, ROUNDING
from ..core.metrics.evidence import Evidence
from ..core.metrics.ledger import Ledger
from ..core.metrics.sampling.student_t import LEVEL
from ..core.sentences import Message
from . import wording
from .significance import Difference, Gap, holm

TARGET_F1 = 0.85  # on which only the verdict `undecided` depends


@dataclass(frozen=True)
class Reading:
    """One way to weigh the common ground: each map's totals, and the test of one map, by index, against another."""

    totals: Sequence[Groups]
    test: Callable[[int, int, np.ndarray], Difference]


@dataclass(frozen=True)
class CommonGround:
    """The ground that all maps cover. `tables` and `evidence` are of each map on its own.

    `basis` says what the scores and the test rest on.
    `other_reading` weights points of unknown design by area. A lead must hold under that too.
    """

    tables: Sequence[CrossTable]
    evidence: Sequence[Evidence]
    ledger: Ledger
    findings: Sequence[Finding]
    basis: Sequence[Message]
    reading: Reading
    other_reading: Reading | None = None


@dataclass(frozen=True)
class MapScores:
    """The means are over the reference's classes, so that all maps are averaged alike."""

    f1: np.ndarray
    macro_f1: float
    mean_iou: float
    accuracy: float

    @classmethod
    def of(cls, totals: Groups, averaged: np.ndarray) -> MapScores:
        tp, support, mapped = (part.sum(axis=0) for part in (totals.tp, totals.support, totals.mapped))
        f1, iou = f1_score(tp, support, mapped), ratio(tp, support + mapped - tp)
        return cls(f1, defined_mean(f1[averaged]), defined_mean(iou[averaged]), ratio(tp.sum(), support.sum()))


@dataclass(frozen=True)
class Entry:
    """A map in the ranking. Unless it is the best, `lead` is the best's over it and `p_value` Holm's for that."""

    name: str
    scores: MapScores
    alone: Assessment
    lead: Difference | None
    p_value: float

    @property
    def is_beaten(self) -> bool:
        return bool(self.p_value < LEVEL)


@dataclass(frozen=True)
class Comparison:
    """The entries by falling macro F1."""

    classes: tuple[MapClass, ...]
    entries: list[Entry]
    findings: list[Finding]

    @property
    def lead(self) -> float:
        best, second, *_ = self.entries
        return best.scores.macro_f1 - second.scores.macro_f1

    @property
    def summary(self) -> Message:
        best, second, *_ = self.entries
        if self.lead < ROUNDING and not second.is_beaten:
            return wording.TIE(best=best.name, second=second.name, macro_f1=best.scores.macro_f1)
        doubtful = wording.UNTESTED_LEAD if np.isnan(second.p_value) else wording.DOUBTFUL_LEAD
        return (wording.CLEAR_LEAD if second.is_beaten else doubtful)(
            best=best.name, second=second.name, lead=self.lead
        )


def rank(names: Sequence[str], ground: CommonGround) -> Comparison:
    reading, other = ground.reading, ground.other_reading
    averaged = np.any([totals.support.any(axis=0) for totals in reading.totals], axis=0)
    if averaged.sum() < 2:
        raise GeoF1Error(wording.ONE_CLASS())
    scores = [MapScores.of(totals, averaged) for totals in reading.totals]
    order = sorted(range(len(names)), key=lambda index: -scores[index].macro_f1)
    # The best is known only afterwards, so the correction is for all pairs, not only for its own.
    pairs = list(combinations(order, 2))
    leads = [reading.test(*pair, averaged) for pair in pairs]
    p_values = [lead.macro.p_value for lead in leads]
    checks = [other.test(*pair, averaged).macro for pair in pairs] if other else []
    if checks:
        p_values = [max(p, check.p_value) if check.value > 0 else 1 for p, check in zip(p_values, checks)]
    alone = [assess(table.matrix, TARGET_F1, evidence=own) for table, own in zip(ground.tables, ground.evidence)]
    entries = [
        Entry(names[index], scores[index], alone[index], lead, p_value)
        for index, lead, p_value in zip(order, [None, *leads], [np.nan, *holm(p_values)])
    ]
    classes = reading.totals[0].classes
    findings = [*ground.findings, *_map_findings(names, ground.tables), *_ranking_findings(entries, leads[0].macro)]
    if checks and (checks[0].value < 0 or leads[0].macro.p_value < LEVEL <= checks[0].p_value):
        best, second, *_ = entries
        findings.append(warning(wording.READINGS_DIFFER(best=best.name, second=second.name, lead=checks[0].value)))
    if invented := [entry for entry, is_averaged in zip(classes, averaged) if not is_averaged]:
        findings.append(note(wording.NOT_AVERAGED(classes=invented)))
    return Comparison(classes, entries, findings)


def _map_findings(names: Sequence[str], tables: Sequence[CrossTable]) -> Iterator[Finding]:
    """What counting found: once if it holds for all maps, and otherwise with the map's name."""
    said = [{str(finding.message) for finding in table.findings} for table in tables]
    of_all = set.intersection(*said)
    yield from (finding for finding in tables[0].findings if str(finding.message) in of_all)
    for name, table in zip(names, tables):
        for finding in table.findings:
            if str(finding.message) not in of_all:
                level = warning if finding.is_warning else note
                yield level(wording.ABOUT_MAP(name=name, finding=finding.message))
        shares = ratio(table.matrix.unmapped, table.matrix.support + table.matrix.unmapped)
        gaps = [
            wording.SHARE_OF_CLASS(share=share, subject=entry)
            for entry, share in zip(table.matrix.classes, shares)
            if share >= WORTH_A_WARNING
        ]
        if gaps:
            yield warning(wording.GAPS_LEFT_OUT(name=name, gaps=gaps))


def _ranking_findings(entries: Sequence[Entry], lead: Gap) -> Iterator[Finding]:
    best, most_accurate = entries[0], max(entries, key=lambda entry: entry.scores.accuracy)
    if most_accurate.scores.accuracy > best.scores.accuracy + ROUNDING:
        theirs = most_accurate.scores
        yield warning(
            wording.ACCURACY_RANKS_OTHERWISE(
                other=most_accurate.name, accuracy=theirs.accuracy, best=best.scores.accuracy, macro_f1=theirs.macro_f1
            )
        )
    if best.alone.verdict.name in (PARADOX, POOR):
        judged = best.alone.judged_scores
        yield warning(wording.BEST_IS_NOT_GOOD(best=best.name, f1=judged.min_f1, accuracy=judged.accuracy))
    if lead.is_rough:
        yield warning((wording.ROUGH_TEST if lead.is_tested else wording.NO_TEST)(blocks=round(lead.blocks, 1)))
