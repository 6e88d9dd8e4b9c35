"""The Python peers of the benchmark, each run as a process of its own. Prints JSON: seconds and the result.

peers.py threshold SCORES REFERENCE
peers.py objects DETECTIONS REFERENCE
"""

from __future__ import annotations

import json
import sys
import time
from typing import Any

import numpy as np


def threshold(scores_path: str, reference_path: str) -> dict[str, Any]:
    from osgeo import gdal
    from sklearn.metrics import precision_recall_curve

    start = time.perf_counter()
    scores, truth = (gdal.Open(path).ReadAsArray().ravel() for path in (scores_path, reference_path))
    precision, recall, thresholds = precision_recall_curve(truth == 1, scores)
    f1 = (2 * precision * recall / np.maximum(precision + recall, 1e-300))[:-1]
    best = len(f1) - 1 - f1[::-1].argmax()
    return {"seconds": time.perf_counter() - start, "result": {"THRESHOLD": float(thresholds[best])}}


def objects(detections_path: str, reference_path: str) -> dict[str, Any]:
    import geopandas
    import shapely

    start = time.perf_counter()
    detections, reference = geopandas.read_file(detections_path), geopandas.read_file(reference_path)
    ours, theirs = detections.geometry.to_numpy(), reference.geometry.to_numpy()
    for shapes in (ours, theirs):
        invalid = ~shapely.is_valid(shapes)
        shapes[invalid] = shapely.make_valid(shapes[invalid])
    a, b = shapely.STRtree(theirs).query(ours)
    shared = shapely.area(shapely.intersection(ours[a], theirs[b]))
    close = shared / (shapely.area(ours[a]) + shapely.area(theirs[b]) - shared) > 0.5
    matches = min(len(np.unique(side[close])) for side in (a, b))
    return {"seconds": time.perf_counter() - start, "result": {"TP": matches}}


if __name__ == "__main__":
    print(json.dumps({"threshold": threshold, "objects": objects}[sys.argv[1]](*sys.argv[2:])))
