"""Generates a small town in the given folder, and runs the real qgis_process on it. docs/tutorial.md follows this."""

from __future__ import annotations

import json
import subprocess
import sys
from pathlib import Path

import town

STEPS = (
    (
        "A model that is 99% accurate and finds no pools",
        "assess pools --INPUT=pool_map.tif --REFERENCE_RASTER=true_pools.tif",
        ("OVERALL_ACCURACY", "BASELINE_ACCURACY", "MACRO_F1", "MIN_F1", "VERDICT"),
    ),
    (
        "The same model with a better threshold",
        "tunethreshold threshold --INPUT=pool_scores.tif --REFERENCE_RASTER=true_pools.tif "
        "--OUTPUT_RASTER=tuned_pools.tif",
        ("THRESHOLD", "F1", "CROSS_VALIDATED_F1"),
    ),
    (
        "A land-cover map, with its error map and its scores by district",
        "assess land_cover --INPUT=land_cover.tif --REFERENCE_RASTER=true_land_cover.tif --OUTPUT_ERROR_MAP=errors.tif "
        "--ZONES=districts.gpkg --ZONE_FIELD=name --OUTPUT_ZONES=district_scores.gpkg",
        ("OVERALL_ACCURACY", "MACRO_F1", "MIN_F1", "VERDICT"),
    ),
    (
        "Where to label next",
        "hardexamples hard_examples --INPUT=land_cover.tif --REFERENCE_RASTER=true_land_cover.tif --CHIP_SIZE=64 "
        "--OUTPUT=hard_examples.gpkg",
        (),
    ),
    (
        "Is the retrained model really better?",
        "compare comparison --INPUTS=land_cover.tif --INPUTS=land_cover_retrained.tif "
        "--REFERENCE_RASTER=true_land_cover.tif",
        ("BEST", "DIFFERENCE", "SIGNIFICANT"),
    ),
    (
        "Buildings, one by one",
        "assessobjects buildings --INPUT_VECTOR=buildings.gpkg --REFERENCE_VECTOR=true_buildings.gpkg "
        "--OUTPUT_OBJECTS=building_status.gpkg",
        ("TP", "FP", "FN", "F1"),
    ),
)


def main(folder: Path) -> None:
    town.generate(folder)
    for title, line, shown in STEPS:
        algorithm, report, *arguments = line.split()
        command = [
            "qgis_process",
            "--json",
            "run",
            f"geof1:{algorithm}",
            *arguments,
            f"--OUTPUT_HTML_FILE={report}.html",
        ]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        if done.returncode:
            sys.exit(done.stderr)
        answer = json.loads(done.stdout)
        print(f"\n{title}\n  {answer['log']['info'][0]}")
        for name in shown:
            value = answer["results"][name]
            print(f"  {name:20} {f'{value:.3f}' if isinstance(value, float) else value}")
        print(f"  {'report':20} {folder / report}.html")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
