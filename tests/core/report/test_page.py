import re

import numpy as np
import pytest
from builders import patchy, spoiled
from geof1.algorithms.core.number_formats import decimal, percent
from running import assess


@pytest.mark.parametrize(
    ("share", "text"),
    [
        (0.99995, "99.995%"),
        (0.9999999, "99.99999%"),
        (0.999, "99.9%"),
        (1, "100%"),
        (1 - 2e-16, "100%"),
        (-1e-17, "0%"),
        (0.00005, "0.005%"),
        (0.123, "12.3%"),
        (np.nan, "–"),
    ],
)
def test_a_share_is_never_rounded_to_all_or_nothing(share, text):
    assert percent(share) == text


def test_a_score_is_never_rounded_to_one():
    assert [decimal(score) for score in (0.99996, 1, 0.5)] == ["0.99996", "1.000", "0.500"]


def report_of(make, classes):
    truth = patchy(np.random.default_rng(0), (80, 80), range(2, 2 + classes), patch=2)
    return assess(make.raster(spoiled(np.random.default_rng(1), truth)), make.raster(truth))


def test_a_report_needs_no_network_and_no_script(make):
    page = report_of(make, 4).html
    assert not re.search(r"<script|@import|url\(|https?:", page)
    assert {link[:5] for link in re.findall(r'(?:src|href)="([^"]*)', page)} == {"data:"}


def test_both_axes_of_the_matrix_are_labelled_and_above_40_classes_it_is_a_list(make):
    assert "Map Reference class 2 class 3" in report_of(make, 40).report
    many = report_of(make, 41)
    assert "these are the largest confusions" in many.report and 'class="heat' not in many.html
