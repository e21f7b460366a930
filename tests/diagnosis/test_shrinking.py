"""Cutting the text around a value."""

from hypothesis import given
from hypothesis import strategies as st

from pytest_piiguard.corpus.generate.stress.material import TextPiece
from pytest_piiguard.diagnosis.shrinking import shrunk
from pytest_piiguard.diagnosis.trials import Trial

VALUE = TextPiece("a@b.co", "EMAIL")
texts = st.text("ab _.,\n王", max_size=60)


@given(texts, texts, st.integers(0, 40), st.integers(0, 3))
def test_what_is_left_still_fails_and_is_no_longer(before, after, least, keep):
    trial = Trial.of(before, VALUE, after)
    least = min(least, len(trial.text))
    result = shrunk(trial, lambda one: len(one.text) >= least, keep)
    assert least <= len(result.text) <= len(trial.text)
    assert result.text[slice(*result.place)] == VALUE.text


def test_a_word_some_way_off_stays_and_those_between_go():
    trial = Trial.of("This is only a test of the mail to ", VALUE, " and no more.")
    assert shrunk(trial, lambda one: "test" in one.text).text == "test to a@b.co"


def test_a_long_text_takes_few_calls():
    asked = []
    result = shrunk(Trial.of("word " * 20_000, VALUE), lambda one: asked.append(1) or len(one.text) > 2_000)
    assert (len(result.text), len(asked) < 30) == (2_001, True)


def test_whole_words_are_kept_before_a_value():
    trial = Trial.of("Here is the Wi-Fi password: ", VALUE, ".")
    assert shrunk(trial, lambda one: True, keep=2).text == "Wi-Fi password: a@b.co"
