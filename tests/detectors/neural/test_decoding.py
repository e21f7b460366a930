import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_piiguard.detectors.neural.decoding import TagScheme, join_subwords, tidy
from pytest_piiguard.detectors.neural.network import cut_windows, group_within
from pytest_piiguard.model import Prediction


@pytest.mark.parametrize(
    ("tags", "runs", "marks_ends"),
    [
        pytest.param("B-P I-P B-P O B-L", [(0, 1, "P"), (2, 2, "P"), (4, 4, "L")], False, id="IOB2"),
        pytest.param("I-P I-P B-P I-L O", [(0, 1, "P"), (2, 2, "P"), (3, 3, "L")], False, id="IOB1"),
        pytest.param("B-P I-P E-P S-P S-P", [(0, 2, "P"), (3, 3, "P"), (4, 4, "P")], True, id="BIOES"),
        pytest.param("U-L B-P I-P L-P U-P", [(0, 0, "L"), (1, 3, "P"), (4, 4, "P")], True, id="BILOU"),
        pytest.param("B_P M_P E_P O", [(0, 2, "P")], True, id="BMES"),
        pytest.param("I-P E-P E-P", [(0, 1, "P"), (2, 2, "P")], False, id="IOE"),
        pytest.param("NAME NAME E_MAIL O", [(0, 1, "NAME"), (2, 2, "E_MAIL")], False, id="IO"),
        pytest.param("B-ID-CARD I-ID-CARD", [(0, 1, "ID-CARD")], False, id="hyphen"),
        pytest.param(
            "E-P I-P O B-P B-P", [(0, 0, "P"), (1, 1, "P"), (3, 3, "P"), (4, 4, "P")], True, id="broken"
        ),
        pytest.param("", [], False, id="empty"),
    ],
)
def test_schemes(tags, runs, marks_ends):
    names = sorted({"O", *tags.split()})
    scheme = TagScheme(names)
    assert scheme.runs(np.array([names.index(tag) for tag in tags.split()], int)) == runs
    assert scheme.marks_ends is marks_ends


@pytest.mark.parametrize(
    ("spans", "kept"),
    [
        pytest.param([(2, 9)], [(3, 7)], id="whitespace goes and punctuation stays"),
        pytest.param([(7, 9)], [], id="blank"),
        pytest.param([(9, 10), (9, 12), (11, 13)], [(9, 12)], id="the longer wins and an overlap is dropped"),
        pytest.param([(11, 13), (9, 11)], [(9, 11), (11, 13)], id="neighbours stay apart"),
    ],
)
def test_tidy(spans, kept):
    assert [
        one[:2] for one in tidy("To Ada,\u00a0\nabcd", [Prediction(*span, "P") for span in spans])
    ] == kept


@pytest.mark.parametrize(
    ("pieces", "words"),
    [
        ("Kow|al|ski|,| Jan", "Kowalski|,| Jan"),
        ("王|小明|さん|は|Tom|my", "王|小明|さん|は|Tommy"),
        ("สม|ชาย", "สม|ชาย"),
        ("ม|ี|นา", "มี|นา"),
        ("र|ाह|ुल| ने", "राहुल| ने"),
        ("علی|\u200c|رضا", "علی\u200cرضا"),
        ("tel| |85|03", "tel| 8503"),
    ],
)
def test_words(pieces, words):
    text = pieces.replace("|", "")
    ends = np.cumsum([len(piece) for piece in pieces.split("|")]).tolist()
    offsets = list(zip([0, *ends], ends, strict=False))
    joined = join_subwords(text, offsets, [0] * len(offsets))
    assert "|".join(text[word.start : word.end] for word in joined) == words


def test_a_word_holds_its_split_characters_and_stripped_accents():
    assert join_subwords("王明", [(0, 1), (0, 1), (1, 2)], [0, 0, 0]) == [(0, 0, 1), (2, 1, 2)]
    assert join_subwords("Zoe\u0308 x", [(0, 3), (5, 6)], [0, 1]) == [(0, 0, 4), (1, 5, 6)]


@given(st.integers(0, 200), st.integers(0, 10), st.integers(1, 30))
def test_windows_keep_each_token_once_with_its_margin(length, margin, spare):
    windows = cut_windows([length], 2 * margin + spare, margin)
    assert [token for one in windows for token in range(one.keep_start, one.keep_end)] == list(range(length))
    for one in windows:
        assert one.size <= 2 * margin + spare
        assert (one.start, one.end) == (max(0, one.keep_start - margin), min(length, one.keep_end + margin))


def test_fill_keeps_the_order_and_the_budget():
    assert list(group_within([3, 2, 1, 9, 4, 1], int, 5)) == [[3, 2], [1], [9], [4, 1]]
