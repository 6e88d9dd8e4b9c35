from collections import Counter

import numpy as np
import pytest
from geof1.algorithms.metrics.tally import Tally, TallySum


@pytest.mark.parametrize("spread", [3, 100_000])
def test_a_tally_counts_rows_as_a_counter_does(spread):
    rows = np.random.default_rng(0).integers(1, 4, (3, 500)) * spread
    tally = Tally.of(list(rows), np.ones(500, int))
    assert dict(zip(zip(*tally.columns), tally.counts)) == Counter(zip(*rows))


def test_counts_are_exact_past_32_bits():
    total = TallySum(1)
    for _ in range(5000):
        total.add(Tally.of([np.array([7])], np.array([2**20 + 1])))
    assert total.total().counts.tolist() == [5000 * (2**20 + 1)]
