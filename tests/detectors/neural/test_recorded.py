"""Against logits recorded from the real Privacy Filter weights."""

import json
from itertools import accumulate, pairwise
from types import SimpleNamespace

import pytest
import torch

from pytest_piiguard.detectors.base import Spec
from pytest_piiguard.detectors.neural.checkpoint import find_checkpoint, read_calibration
from pytest_piiguard.detectors.neural.decoding import Decoder, TagScheme, Viterbi
from pytest_piiguard.detectors.neural.options import BIASES
from pytest_piiguard.detectors.opf import MODEL
from pytest_piiguard.errors import DetectorError

from .support import assert_close, load_opf, shared_file, tokens_of

# The recordings hold no offsets. These are the lengths of their o200k_base tokens, a hex digit each.
TOKEN_LENGTHS = {
    "logits-short.json": "75635122414341133331",
    "logits-long.json": (
        "687833423312843521131313117863131641518782312121311491513113113113135131131213194714953255"
        "378351653423312843313121213152547816334233128417857332223164352113131311576313164151857231"
        "212131149151311311311313513113121319451495325535734316532223164331312131216c54571633222316"
        "41784433422384352113131311443631315515184432312121311491513113113113135131131213194414956c"
        "534433716542238433131313131454544431634223841"
    ),
}


def read(name):
    return json.loads(shared_file(f"opf/{name}").read_bytes())


@pytest.fixture(scope="module")
def cases():
    return [SimpleNamespace(**read(case["source"]) | case) for case in read("logits-decoded.json")]


def emissions_of(case):
    return torch.tensor(case.logits).log_softmax(1).numpy()


def offsets_of(case):
    offsets = list(pairwise(accumulate((int(digit, 16) for digit in TOKEN_LENGTHS[case.source]), initial=0)))
    assert (len(offsets), offsets[-1][1]) == (len(case.ids), len(case.text))
    return offsets


def spans_of(case):
    return [(span["start"], span["end"], span["label"], None) for span in case.spans]


def test_the_shipped_calibration_is_six_zeros():
    assert read_calibration(shared_file("opf")) == dict.fromkeys(BIASES, 0.0)


def test_viterbi_gives_the_recorded_paths(cases):
    paths = Viterbi(TagScheme(cases[0].labels), {})([emissions_of(case) for case in cases])
    assert [path.tolist() for path in paths] == [case.viterbi_path for case in cases]
    assert paths[0].tolist() != cases[0].argmax


def test_decoding_gives_the_47_recorded_spans(cases):
    encodings = [SimpleNamespace(offsets=offsets_of(case)) for case in cases]
    scheme = TagScheme(cases[0].labels)
    decode = Decoder(scheme, Viterbi(scheme, {}), by_word=False, scored=False)
    found = decode([case.text for case in cases], encodings, [emissions_of(case) for case in cases])
    assert found == [spans_of(case) for case in cases]
    assert sum(map(len, found)) == 47


@pytest.mark.opf_weights
def test_the_real_weights_give_the_recorded_logits(cases):
    try:
        find_checkpoint(Spec("opf"), MODEL, None)
    except DetectorError as error:
        pytest.skip(str(error).partition("\n")[0])
    detector = load_opf()
    for sample in read("tokenizer-offsets.json")["samples"]:
        count = sum(sample["attention_mask"])
        encoding = detector.tokenizer.encode(sample["text"], add_special_tokens=False)
        assert encoding.ids == sample["input_ids"][:count]
        assert encoding.offsets == [(one["start"], one["end"]) for one in sample["offsets"][:count]]
    texts = [case.text for case in cases]
    assert tokens_of(detector, texts) == [case.ids for case in cases]
    assert_close(detector.network.logits([case.ids for case in cases]), [case.logits for case in cases])
    assert detector.detect_batch(texts, "en") == [spans_of(case) for case in cases]
