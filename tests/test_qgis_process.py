"""The command line, graphical models, the zip and the recipes in docs/automation.md."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
import zipfile

import numpy as np
import pytest
from builders import X0, Y0, patchy, read, spoiled
from osgeo import gdal
from running import ROOT, assess, qgis_process, rows

TRUTH = patchy(np.random.default_rng(0), (60, 60), [0] * 12 + [1], patch=3)


@pytest.fixture
def paradox(make):
    return {"INPUT": make.raster(TRUTH * 0), "REFERENCE_RASTER": make.raster(TRUTH)}


def test_the_json_holds_plain_numbers_and_the_files_are_written(make, paradox):
    done = qgis_process("run", "geof1:assess", **paradox, OUTPUT=make.path(".csv"), OUTPUT_HTML_FILE=make.path(".html"))
    results = done.results
    assert (results["OVERALL_ACCURACY"], results["SAMPLE_COUNT"], results["MCC"]) == ((TRUTH == 0).mean(), 3600, None)
    assert results["ACCURACY_PARADOX"] is True and results["MEETS_TARGET"] is False
    assert len(rows(results["OUTPUT"])) == 2 and "Accuracy paradox" in json.loads(done.stdout)["log"]["warning"][0]


def test_the_command_in_a_report_repeats_the_run(make):
    mapped = make.raster([TRUTH * 0, spoiled(np.random.default_rng(1), TRUTH)], "it's a $map.nc", dtype="int16")
    result = assess(f'NETCDF:"{mapped}":Band2', make.raster(TRUTH), TARGET_F1=0.3, TITLE="Two `words`")
    command = re.search(r"qgis_process run.*report\.html", result.report).group().replace(" \\", "")
    done = subprocess.run(command.replace("run", "--json run", 1), shell=True, cwd=make.folder, capture_output=True)
    assert json.loads(done.stdout)["results"].items() >= result.numbers.items(), done.stderr
    assert "Two `words`" in (make.folder / "report.html").read_text(encoding="utf-8")


def test_bad_input_gives_one_sentence_a_failing_exit_and_no_output(make, paradox):
    paradox["REFERENCE_RASTER"] = make.raster(TRUTH, transform=(X0 + 100_000, 10, 0, Y0, 0, -10))
    done = qgis_process("run", "geof1:assess", **paradox, OUTPUT=make.path("scores.csv"))
    assert done.returncode and "do not overlap" in done.stderr and "Traceback" not in done.stderr
    assert not os.path.exists(make.path("scores.csv"))


def test_ctrl_c_stops_a_long_run_and_leaves_nothing(make):
    vast = make.path("vast.vrt")
    gdal.BuildVRT(vast, [make.raster(TRUTH)], outputBounds=(X0, Y0 - 5e6, X0 + 5e6, Y0))
    arguments = [f"--INPUT={vast}", f"--REFERENCE_RASTER={vast}", f"--OUTPUT={make.path('scores.csv')}"]
    with subprocess.Popen(["qgis_process", "run", "geof1:assess", *arguments], stdout=subprocess.DEVNULL) as process:
        try:
            while not any(make.folder.glob(".geof1*")) and process.poll() is None:  # until the draft appears
                time.sleep(0.05)
            time.sleep(0.5)
            process.send_signal(signal.SIGINT)
            assert process.wait(timeout=30) != 0
        finally:
            process.kill()
    assert not [*make.folder.glob(".geof1*"), *make.folder.glob("scores*")]


def test_the_model_that_tunes_assesses_and_mines_runs(make):
    scores = make.raster(np.random.default_rng(1).random(TRUTH.shape) * 0.3 + 0.2 * TRUTH, dtype="float32")
    outputs = {"tune:map": ".tif", "assess:table": ".csv", "assess:report": ".html", "mine:squares": ".gpkg"}
    outputs = {name: make.path(suffix) for name, suffix in outputs.items()}
    done = qgis_process(
        "run", ROOT / "docs/models/tune-assess-mine.model3", scores=scores, reference=make.raster(TRUTH), **outputs
    )
    assert not done.returncode, done.stderr
    mask = read(outputs["tune:map"])
    assert float(rows(outputs["assess:table"])[1]["f1"]) == pytest.approx(
        2 * (mask & TRUTH).sum() / (mask + TRUTH).sum()
    )
    assert rows(outputs["mine:squares"])[0]["errors"] == (mask != TRUTH).sum() and os.path.exists(
        outputs["assess:report"]
    )


@pytest.mark.parametrize("misleading", [True, False])
def test_the_model_that_branches_mines_only_on_a_paradox(make, misleading):
    outputs = {"assess:report": make.path(".html"), "mine:squares": make.path(".gpkg")}
    layers = {"map": make.raster(TRUTH * (not misleading)), "reference": make.raster(TRUTH)}
    done = qgis_process("run", ROOT / "docs/models/branch-on-paradox.model3", **layers, **outputs)
    assert not done.returncode, done.stderr
    assert [os.path.exists(path) for path in outputs.values()] == [True, misleading]


def test_the_zip_installs_into_a_clean_profile_and_runs(make, paradox):
    built = subprocess.run(
        [sys.executable, ROOT / "scripts/package.py", "zip", make.folder], capture_output=True, text=True
    )
    with zipfile.ZipFile(built.stdout.strip()) as archive:
        names = archive.namelist()
        archive.extractall(make.folder / "profile/profiles/default/python/plugins")
    assert {name.split("/")[0] for name in names} == {"geof1"} and "geof1/LICENSE" in names
    assert not [name for name in names if re.search(r"tests/|__pycache__|/\.", name)]
    env = os.environ | {"GEOF1_PROFILE": make.path("profile"), "QGIS_PLUGINPATH": ""}
    assert qgis_process("run", "geof1:assess", **paradox, env=env).returncode
    assert not qgis_process("plugins", "enable", "geof1", env=env).returncode
    assert qgis_process("run", "geof1:assess", **paradox, env=env).results["VERDICT"] == "paradox"


def recipe(heading):
    page = (ROOT / "docs/automation.md").read_text(encoding="utf-8")
    return re.search(rf"(?s)## {heading}\n.*?```sh\n(.*?)```", page).group(1)


@pytest.mark.skipif(not shutil.which("parallel"), reason="GNU parallel is not installed")
def test_the_recipe_for_a_folder_of_tiles_equals_one_assessment(make):
    mapped = spoiled(np.random.default_rng(1), TRUTH)
    (make.folder / "tiles").mkdir()
    for x in (0, 20, 40):
        make.raster(mapped[:, x : x + 20], f"tiles/tile {x}.tif", transform=(X0 + 10 * x, 10, 0, Y0, 0, -10))
    reference = make.raster(TRUTH[:, :40], "reference.tif")
    make.text("value,name\n0,ground\n1,pool\n", "classes.csv")
    env = os.environ | {"PARALLEL_HOME": make.path("parallel")}
    subprocess.run(
        ["bash", "-ec", recipe("A folder of tiles")], cwd=make.folder, env=env, check=True, capture_output=True
    )
    pooled = [float(row["f1"]) for row in rows(make.path("scores.csv"))]
    assert pooled == pytest.approx(assess(make.raster(mapped), reference).column("f1"))


@pytest.mark.parametrize(("mapped", "passes"), [(TRUTH, True), (TRUTH * 0, False)])
def test_the_recipe_for_a_gate_passes_only_a_map_that_meets_the_target(make, mapped, passes):
    make.raster(mapped, "map.tif"), make.raster(TRUTH, "reference.tif")
    done = subprocess.run(["bash", "-ec", recipe("Gate a training pipeline")], cwd=make.folder, capture_output=True)
    assert (done.returncode == 0) == passes and os.path.exists(make.path("report.html"))
