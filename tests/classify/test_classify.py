import numpy as np
import pytest
from builders import TILED, patchy, read
from osgeo import gdal
from qgis.core import QgsRasterLayer
from running import ROOT, assess, refused, run
from scipy.special import expit, softmax

RNG = np.random.default_rng(0)
TRUTH = patchy(RNG, (40, 50), [0] * 8 + [1] * 3 + [2], patch=2)
LOGITS = RNG.normal(size=(3, 40, 50)) + 2 * (np.arange(3)[:, None, None] == TRUTH) - np.arange(3)[:, None, None]
LOGITS = LOGITS.astype("float32")
SHARES = softmax(LOGITS, axis=0)
STORED = ROOT / "tests/stored/weights-0.2.csv"
WEIGHTED = SHARES * np.array([1, 2.5, 12.3457])[:, None, None]
CLASSES = np.array([10, 20, 30])[WEIGHTED.argmax(axis=0)]


def classify(make, values, *, names=(), **parameters):
    def describe(dataset):
        for number, name in enumerate(names, start=1):
            dataset.GetRasterBand(number).SetDescription(name)

    scores = make.raster(values, dtype=values.dtype, edit=describe, options=TILED)
    return run("classify", INPUT=scores, OUTPUT=make.path(".tif"), OUTPUT_CONFIDENCE=make.path(".tif"), **parameters)


def legend(path):
    layer = QgsRasterLayer(path)
    return {int(entry.value): entry.label for entry in layer.renderer().classes()}


@pytest.mark.parametrize("values", [SHARES, LOGITS], ids=["shares", "logits"])
def test_the_stored_table_gives_styled_classes_and_the_winning_share(make, scan_with, values):
    scan_with(300)
    values = np.where(np.arange(50) == 7, np.nan, values)
    result = classify(make, values, WEIGHTS=STORED)
    blank = np.isnan(values[0])
    assert (read(result["OUTPUT"]) == np.where(blank, 255, CLASSES)).all()
    confidence = np.where(blank, -1, WEIGHTED.max(axis=0) / WEIGHTED.sum(axis=0))
    assert read(result["OUTPUT_CONFIDENCE"]) == pytest.approx(confidence, abs=1e-6)
    assert legend(result["OUTPUT"]) == {10: "grass", 20: "roof, flat", 30: "pool"}
    layer = QgsRasterLayer(result["OUTPUT_CONFIDENCE"])
    assert layer.renderer().type() == "singlebandpseudocolor"
    bands = [gdal.Info(result[name], format="json")["bands"][0] for name in ("OUTPUT", "OUTPUT_CONFIDENCE")]
    assert [band["noDataValue"] for band in bands] == [255, -1]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffclass;name;band;weight\r\n10;grass;1;1\r\n20;roof;2;2,5\r\n30;pool;3;12,3457\r\n;;;\r\n",
        "Weight ,Band,Class,note\n1.23457E+01,3.0,30.0,x\n\n2.50,2.0,20.0,\n1,1.0,10.0,\n",
        "Tuned in May,,\n,,\nclass,band,weight\n10,1,1\n20,2,2.5\n30,3,12.3457\n",
        'class,band,weight\n10,1,"1,000"\n20,2,"2,500"\n30,3,"12,345.70"\n',
        "class;band;weight\n10;1;1.000\n20;2;2.500\n30;3;12.345,70\n",
    ],
)
def test_the_table_is_read_as_spreadsheets_save_it(make, text):
    assert (read(classify(make, SHARES, WEIGHTS=make.text(text))["OUTPUT"]) == CLASSES).all()


@pytest.mark.parametrize("suffix", [".csv", ".gpkg", ".xlsx", ".ods"])
def test_tuned_weights_give_the_tuned_map_from_any_format(make, monkeypatch, suffix):
    monkeypatch.setattr("geof1.algorithms.class_weights.best_weights._EFFORT", 0)
    layers = {"INPUT": make.raster(LOGITS, dtype="f4"), "REFERENCE_RASTER": make.raster(TRUTH, names={2: "=pool"})}
    tuned = run("tuneclasses", **layers, OUTPUT=make.path(suffix), OUTPUT_RASTER=make.path(".tif"))
    result = classify(make, LOGITS, WEIGHTS=tuned["OUTPUT"])
    assert (read(result["OUTPUT"]) == read(tuned["OUTPUT_RASTER"])).all() and legend(result["OUTPUT"])[2] == "=pool"
    mined = run(
        "hardexamples", **layers | {"INPUT": result["OUTPUT"]}, SCORES=result["OUTPUT_CONFIDENCE"], CHIP_SIZE=64
    )
    assert mined.column("errors") == [(read(result["OUTPUT"]) != TRUTH).sum()]


def test_bands_in_another_order_are_matched_by_name(make):
    result = classify(make, SHARES[::-1], names=["Pool", "roof, flat", "grass"], WEIGHTS=STORED)
    assert (read(result["OUTPUT"]) == CLASSES).all() and "matched by name" in result.warnings[0]


def test_a_table_without_bands_weighs_only_the_classes_that_it_lists(make):
    result = classify(make, SHARES, names=["grass", "roof", "pool"], WEIGHTS=make.text("name,weight\npool,9\n"))
    assert (read(result["OUTPUT"]) == 1 + (SHARES * np.array([1, 1, 9])[:, None, None]).argmax(axis=0)).all()


def test_with_neither_the_highest_band_wins_and_a_class_table_is_applied_once(make):
    plain = classify(make, LOGITS, names=["grass", "roof", "pool"])
    assert (read(plain["OUTPUT"]) == 1 + LOGITS.argmax(axis=0)).all() and legend(plain["OUTPUT"])[3] == "pool"
    assert read(plain["OUTPUT_CONFIDENCE"]) == pytest.approx(SHARES.max(axis=0), abs=1e-6)
    table, codes = make.text("value,class,layer\n1,2,map\n2,-1,map\n3,700,map\n"), np.array([2, -1, 700])
    recoded = classify(make, LOGITS, CLASS_TABLE=table)
    assert (read(recoded["OUTPUT"]) == codes[LOGITS.argmax(axis=0)]).all()
    for result in (plain, recoded):
        accuracy = assess(result["OUTPUT"], make.raster(codes[TRUTH], dtype="i2"), CLASS_TABLE=table)
        assert accuracy["OVERALL_ACCURACY"] == np.mean(LOGITS.argmax(axis=0) == TRUTH)


@pytest.mark.parametrize(
    ("values", "options"),
    [(SHARES[2], {}), (LOGITS[2], {}), ((SHARES[2] * 255).astype("u1"), {}), (LOGITS, {"BAND": 3})],
    ids=["shares", "logits", "bytes", "stack"],
)
def test_a_tuned_threshold_gives_the_tuned_map(make, values, options):
    layers = {"INPUT": make.raster(values, dtype=values.dtype), "REFERENCE_RASTER": make.raster(TRUTH == 2)}
    tuned = run("tunethreshold", **layers, **options, OUTPUT_RASTER=make.path(".tif"))
    result = classify(make, values, THRESHOLD=tuned["THRESHOLD"], **options)
    assert assess(result["OUTPUT"], layers["REFERENCE_RASTER"]).by_class("f1")[1] == pytest.approx(tuned["F1"])
    confidence = read(result["OUTPUT_CONFIDENCE"])
    assert confidence.min() == 0.5 and 0.95 < confidence.max() <= 1


def test_one_band_is_cut_at_a_half_and_its_confidence_is_the_winning_sides_share(make):
    chances = SHARES[2]
    result = classify(make, chances)
    assert (read(result["OUTPUT"]) == (chances >= 0.5)).all()
    assert read(result["OUTPUT_CONFIDENCE"]) == pytest.approx(np.maximum(chances, 1 - chances), abs=1e-6)
    sides = np.stack([chances * 0.8, (1 - chances) * 0.2])
    confidence = read(classify(make, chances, THRESHOLD=0.2)["OUTPUT_CONFIDENCE"])
    assert confidence == pytest.approx(sides.max(axis=0) / sides.sum(axis=0), abs=1e-6)
    confidence = read(classify(make, LOGITS[2], THRESHOLD=0)["OUTPUT_CONFIDENCE"])
    assert confidence == pytest.approx(expit(np.abs(LOGITS[2])), abs=1e-6)


def test_what_cannot_be_classified_gets_a_clear_message(make):
    colors = np.array([[200, 30, 90], [10, 140, 250], [90, 90, 20]], "u1").T[:, TRUTH]
    for values, options, cause in [
        (LOGITS[0], {}, "no probabilities.*Give THRESHOLD"),
        (SHARES, {"THRESHOLD": 0.3}, "choose one with BAND"),
        (SHARES, {"THRESHOLD": 0.3, "WEIGHTS": STORED}, "not both"),
        (SHARES[:2], {"WEIGHTS": STORED}, "3 rows.*has 2 bands"),
        (SHARES[0], {"WEIGHTS": STORED}, "one band"),
        (colors, {}, "look like colours"),
    ]:
        with refused(cause):
            classify(make, values, **options)
    for text, cause in [
        ("class,factor\n1,2\n", "needs a column “weight”"),
        ("band,weight\n", "no rows"),
        ("band,weight\n1,1\n2,0\n3,1\n", "Row 2 .* above 0"),
        ("band,weight\n1,1\n2,\n3,1\n", "Row 2 .* above 0"),
        ("band;weight\n1;1\n2;1,234\n3;1\n", "decimals or thousands"),
        ("band,weight\n1,1\n1,2\n3,1\n", "one row for each"),
        ("band,weight\n1,1\ntwo,2\n3,1\n", "whole numbers"),
        ("name,weight\nlake,2\n", "lists “lake”"),
        ("class,weight\n2,2\n2,3\n", "2 twice"),
    ]:
        with refused(cause):
            classify(make, SHARES, WEIGHTS=make.text(text))


def test_a_number_in_a_column_without_a_name_tells_the_decimal_mark(make):
    table = make.text("Weights;;;\nband;weight;;\n1;1;;\n2;1,234;;0,5\n3;1;;\n")
    weighted = SHARES * np.array([1, 1.234, 1])[:, None, None]
    assert (read(classify(make, SHARES, WEIGHTS=table)["OUTPUT"]) == 1 + weighted.argmax(axis=0)).all()
