import itertools

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_piiguard.detectors.neural import decoding as viterbi
from pytest_piiguard.detectors.neural.decoding import TagScheme, Viterbi
from pytest_piiguard.detectors.neural.options import BIASES

from .reference import path_score

NAMES = ["O", *(f"{role}-{label}" for label in "xy" for role in "BIES")]

# Quarters add up exactly in float32, and often tie.
quarters = st.integers(-8, 8).map(lambda number: number / 4)
documents = st.lists(st.lists(quarters, min_size=9, max_size=9), max_size=4)


@settings(max_examples=120)
@given(
    st.permutations(NAMES),
    st.lists(documents, max_size=4),
    st.dictionaries(st.sampled_from(BIASES), quarters),
)
def test_finds_the_path_that_brute_force_finds(names, batch, biases):
    paths = Viterbi(TagScheme(names), biases)([np.array(one, np.float32).reshape(-1, 9) for one in batch])
    for emissions, path in zip(batch, paths, strict=True):
        every = itertools.product(range(9), repeat=len(emissions))
        # A tie goes to the lowest class, from the last token backwards.
        best = emissions and min(
            every, key=lambda one: (-path_score(names, emissions, one, biases), one[::-1])
        )
        assert path.tolist() == list(best)


def test_a_path_does_not_depend_on_the_other_documents(monkeypatch):
    monkeypatch.setattr(viterbi, "_LANES", 7)
    random = np.random.default_rng(0)
    batch = [random.normal(size=(length, 9)).astype(np.float32) for length in random.integers(0, 60, 40)]
    decode = Viterbi(TagScheme(NAMES), {"background_to_start": 0.3})
    assert [path.tolist() for path in decode(batch)] == [decode([one])[0].tolist() for one in batch]
