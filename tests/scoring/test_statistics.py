"""Intervals and tests against SciPy's."""

from collections import Counter
from random import Random

import numpy
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from pytest_piiguard.scoring.statistics import (
    Rate,
    Tally,
    bootstrap,
    f1,
    f1_interval,
    grouped_p_value,
    paired_p_value,
    rate_difference,
    two_sided_p_value,
)


@given(st.integers(0, 3000), st.integers(0, 3000))
def test_wilson_interval_and_paired_test(hits, misses):
    misses += not hits
    interval = stats.binomtest(hits, hits + misses).proportion_ci(method="wilson")
    assert Rate(hits, hits + misses).interval == pytest.approx(tuple(interval), abs=1e-12)
    expected = stats.binomtest(hits, hits + misses, alternative="greater").pvalue
    assert paired_p_value(hits, misses) == pytest.approx(expected, rel=1e-8, abs=1e-300)
    expected = stats.binomtest(hits, hits + misses).pvalue
    assert two_sided_p_value(hits, misses) == pytest.approx(expected, rel=1e-8, abs=1e-300)


def test_the_bootstrap_is_over_documents_and_seeded():
    rng = Random(1)
    tallies = []
    for _ in range(300):
        gold = rng.randint(0, 5)
        hits = gold * (rng.random() < 0.7)  # errors cluster in documents
        tallies.append(Tally(gold, hits, hits + rng.randint(0, 1), hits))

    def statistic(*columns, axis):
        gold, hits, predicted, correct = (column.sum(axis) for column in columns)
        return 2 / (gold / hits + predicted / correct)

    columns = numpy.array(tallies).T
    expected = stats.bootstrap(
        columns, statistic, paired=True, method="percentile", rng=0
    ).confidence_interval
    assert f1_interval(tallies) == pytest.approx(tuple(expected), abs=0.004)
    assert f1_interval(tallies) == f1_interval(tallies[::-1])
    gold, hits, predicted, correct = columns.sum(1)
    assert f1(Rate(hits, gold), Rate(correct, predicted)) == pytest.approx(statistic(*columns, axis=0))


def test_differences_are_paired():
    rng = Random(2)
    rows = []
    for _ in range(400):
        gold = rng.randint(0, 5)
        first = gold * (rng.random() < 0.5)
        second = first if rng.random() < 0.9 else gold  # so alike that an unpaired interval would hold 0
        rows.append((gold, first, second))

    def statistic(gold, first, second, axis):
        return (second.sum(axis) - first.sum(axis)) / gold.sum(axis)

    expected = stats.bootstrap(numpy.array(rows).T, statistic, paired=True, method="percentile", rng=0)
    expected = pytest.approx(tuple(expected.confidence_interval), abs=0.002)
    assert rate_difference(Counter((gold, second - first) for gold, first, second in rows)) == expected
    tallies = Counter(tuple(Tally(gold, hits, hits, hits) for hits in both) for gold, *both in rows)
    assert bootstrap(tallies).differences[0]["recall"] == expected


@given(st.lists(st.integers(-9, 9), min_size=2, max_size=9))
def test_the_grouped_test_agrees_with_scipys_permutation_test(losses):
    expected = stats.permutation_test(
        [losses], numpy.sum, permutation_type="samples", alternative="greater", n_resamples=numpy.inf
    )
    assert grouped_p_value(losses) == pytest.approx(expected.pvalue)


def test_groups_of_one_give_mcnemars_test():
    assert grouped_p_value([1] * 300 + [-1] * 220) == pytest.approx(paired_p_value(300, 220))
