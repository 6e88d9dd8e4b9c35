"""Scored objects as the tables, layer and numbers that `assessobjects` returns."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import numpy as np
from qgis.core import QgsWkbTypes

from ..core.bridge.outputs import styles
from ..core.bridge.outputs.assessment_tables import flat_metrics
from ..core.bridge.outputs.tables import Columns, Layer
from ..core.geodata.geometry.placing import reproject
from ..core.geodata.geometry.shapes import multipolygon_wkb, point_wkb
from ..core.geodata.scanner import Scanner
from ..core.geodata.space.crs import Crs, reprojected
from ..core.metrics.ledger import Ledger
from ..core.report import colors
from . import wording
from .candidates import Objects
from .matching import Cause, Fates
from .object_scores import ObjectScores
from .pairing import PairedObjects

_LEGEND = [
    ("matched", wording.MATCHED_OBJECT(), colors.RIGHT),
    ("false", wording.FALSE_DETECTION(), colors.WRONG),
    ("missed", wording.MISSED_OBJECT(), colors.MISSED),
]


def ledgers(scores: ObjectScores) -> list[Ledger]:
    detections, references = scores.outcome
    return [Ledger.of(wording.ALL_DETECTIONS, detections.status), Ledger.of(wording.ALL_REFERENCES, references.status)]


def class_table(name: str, scores: ObjectScores) -> Layer:
    return Layer.table(wording.SCORES_TITLE(layer=name), _by_class(scores))


def numbers(scores: ObjectScores) -> dict[str, Any]:
    total, ranked = scores.by_class.pooled, scores.ranking.pooled if scores.ranking else None
    return {
        "TP": total.tp,
        "FP": total.fp,
        "FN": total.fn,
        "F1": total.f1,
        "PRECISION": total.precision,
        "RECALL": total.recall,
        "COVERAGE": scores.coverage,
        "AVERAGE_PRECISION": ranked and ranked.ap50,
        "AVERAGE_PRECISION_50_95": ranked and ranked.ap50_95,
        "BEST_SCORE": ranked and ranked.best_score,
        "MEETS_TARGET": scores.meets_target,
    }


def metrics(scores: ObjectScores) -> dict[str, Any]:
    return flat_metrics(numbers(scores), _by_class(scores))


def objects_layer(name: str, paired: PairedObjects, scores: ObjectScores, scanner: Scanner) -> Layer:
    """The matched and the false detections, then the missed reference objects. With points, all are points."""
    detections, references = scores.outcome
    chosen = np.flatnonzero(detections.matched | detections.unmatched), np.flatnonzero(references.unmatched)
    ours, theirs = (
        _object_columns(paired, scores, *layer)
        for layer in zip(scores.outcome, reversed(scores.outcome), scores.causes, chosen, ("false", "missed"))
    )
    columns: Columns = {key: (kind, np.append(cells, theirs[key][1])) for key, (kind, cells) in ours.items()}
    draw = _centroids if scores.by_distance else _outlines
    shapes = [draw(layer, rows, paired.crs, scanner) for layer, rows in zip(paired.layers, chosen)]
    kind = QgsWkbTypes.Type.Point if scores.by_distance else QgsWkbTypes.Type.MultiPolygon
    style = styles.categories("status", _LEGEND, opacity=0.7)
    return Layer.table(wording.OBJECTS_TITLE(layer=name), columns).with_shapes(chain(*shapes), kind, paired.crs, style)


def _by_class(scores: ObjectScores) -> Columns:
    counts = scores.by_class
    ranked = scores.ranking.by_class._asdict() if scores.ranking else {}
    return {
        "class": (int, [entry.code for entry in scores.classes]),
        "name": (str, [entry.name for entry in scores.classes]),
        **{name: (int, getattr(counts, name)) for name in ("tp", "fp", "fn")},
        **{name: (float, getattr(counts, name)) for name in ("precision", "recall", "f1")},
        "mean_distance" if scores.by_distance else "mean_iou": (float, scores.mean_measure),
        **{name: (float, values) for name, values in ranked.items()},
    }


def _object_columns(
    paired: PairedObjects,
    scores: ObjectScores,
    own: Fates,
    other: Fates,
    causes: np.ndarray,
    rows: np.ndarray,
    failed: str,
) -> dict[str, tuple[type, np.ndarray]]:
    # An index of -1 picks the entry that is appended for "none".
    objects, pairs, causes = own.objects, paired.matcher.closest(own)[rows], causes[rows]
    classes, blank = objects.classes[rows], np.array([None])
    measure = np.append(paired.matcher.pairs.measure, np.nan if scores.by_distance else 0)[pairs]
    score = np.full(len(rows), np.nan) if objects.scores is None else objects.scores[rows]
    return {
        "status": (str, np.array(["matched", failed], object)[(causes >= 0).astype(int)]),
        "class": (int, np.array([entry.code for entry in scores.classes])[classes]),
        "name": (str, np.array([entry.name for entry in scores.classes], object)[classes]),
        "object_id": (int, objects.ids[rows]),
        "partner": (int, np.append(other.objects.ids[other.members], blank)[pairs]),
        "distance" if scores.by_distance else "iou": (float, measure),
        "cause": (str, np.array([*(cause.name.lower() for cause in Cause), None])[causes]),
        "area": (float, objects.area[rows]),
        "score": (float, np.where(np.isinf(score), np.nan, score)),
    }


def _centroids(layer: Objects, rows: np.ndarray, crs: Crs, scanner: Scanner) -> Iterable[bytes]:
    x, y = layer.centroid[:, rows]
    return map(point_wkb, *reprojected(x, y, layer.crs, crs))


def _outlines(layer: Objects, rows: np.ndarray, crs: Crs, scanner: Scanner) -> Iterator[bytes]:
    shapes = reproject(layer.outlines(rows, scanner), layer.crs, crs, scanner)
    return multipolygon_wkb(shapes, rows.tolist())
