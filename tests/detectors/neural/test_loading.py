import json
import subprocess
import sys
from types import SimpleNamespace

import pytest
import transformers
from safetensors.torch import load_file, save_file

from pytest_piiguard.detectors import opf
from pytest_piiguard.detectors.base import Spec
from pytest_piiguard.errors import ConfigError, DetectorError, PiiguardError

from .reference import stock_spans
from .support import SHORT_TEXTS, load_hf, load_opf


def edit_config(folder, **changes):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def calibration(**biases):
    table = {f"transition_bias_{name}": value for name, value in biases.items()}
    return json.dumps({"operating_points": {"default": {"biases": table}}})


def test_a_folder_is_relative_to_the_spec_and_recorded_by_name(tiny):
    versions = opf.load(Spec("opf", tiny.name, device="cpu", folder=tiny.parent)).prepare("en").versions
    assert versions.keys() == {
        "model",
        "device",
        "dtype",
        "decode",
        "subwords",
        "torch",
        "transformers",
        "tokenizers",
    }
    assert [versions[key] for key in ("model", "device", "dtype", "decode")] == [
        "tiny-filter",
        "cpu",
        "float32",
        "viterbi",
    ]


def test_the_config_overrides_the_checkpoints_biases_one_by_one(copy):
    (copy / "viterbi_calibration.json").write_text(
        calibration(background_stay=1.5, inside_to_end=3, end_to_start=1)
    )
    detector = load_opf(copy, biases={"inside_to_end": -1, "end_to_start": 0})
    assert detector.prepare("en").versions["biases"] == "background_stay=1.5, inside_to_end=-1.0"
    found = [one[:3] for one in detector.detect_batch(SHORT_TEXTS[:1], "en")[0]]
    assert found == stock_spans(copy, SHORT_TEXTS[0], {"background_stay": 1.5, "inside_to_end": -1})
    assert found != stock_spans(copy, SHORT_TEXTS[0])


def test_argmax_covers_every_character_whose_likeliest_tag_is_not_o(tiny):
    detector, text = load_opf(tiny, decode="argmax"), SHORT_TEXTS[0]
    encoding = detector.tokenizer.encode(text)
    best = detector.network.logits([encoding.ids])[0].argmax(1)
    tagged = {i for tag, offsets in zip(best, encoding.offsets, strict=True) if tag for i in range(*offsets)}
    (spans,) = detector.detect_batch([text], "en")
    spaces = {i for i, character in enumerate(text) if character == " "}
    assert {i for one in spans for i in range(one.start, one.end)} - spaces == tagged - spaces
    assert [spans] != load_opf(tiny).detect_batch([text], "en")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"biases": {"background_to_strat": 1}}, "did you mean 'background_to_start'"),
        ({"biases": {"background_stay": float("nan")}}, "background_stay: must be a finite number"),
        ({"biases": {"background_stay": 1}, "decode": "argmax"}, "only Viterbi has biases"),
        ({"dtype": "float16"}, 'must be "float32" or "bfloat16"'),
        ({"batch_tokens": 0}, "must be at least 1"),
        ({"revision": "main"}, "is a folder"),
        ({"threshold": 0.5}, "unknown key"),
    ],
)
def test_wrong_options(tiny, options, message):
    with pytest.raises(ConfigError, match=message):
        load_opf(tiny, **options)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("config.json", None, "has no config.json"),
        ("config.json", "{", "cannot load config.json"),
        ("config.json", '{"model_type": "privacy_filter"}', "OpenAI's own format"),
        ("config.json", '{"model_type": "bert"}', "is a bert model, not Privacy Filter; use --piiguard=hf:"),
        ("model.safetensors", None, "cannot load the weights"),
        ("model.safetensors", "version https://git-lfs.github.com/spec/v1", "cannot load the weights"),
        ("tokenizer.json", None, "tokenizer"),
        ("viterbi_calibration.json", "{\n,", "viterbi_calibration.json: .* line 2"),
        ("viterbi_calibration.json", "[]", "has no operating_points.default.biases"),
        ("viterbi_calibration.json", calibration(background_stay="1"), "must be a number"),
        ("viterbi_calibration.json", calibration(stay=1), "unknown bias"),
    ],
)
def test_damaged_checkpoints(copy, name, content, message):
    if content is None:
        (copy / name).unlink()
    else:
        (copy / name).write_text(content)
    with pytest.raises(DetectorError, match=message):
        load_opf(copy)


def test_paths_that_are_no_folder(tiny):
    with pytest.raises(DetectorError, match="absent: no such folder"):
        load_opf(tiny / "absent")
    with pytest.raises(DetectorError, match="is a file; name the folder"):
        load_opf(tiny / "model.safetensors")
    with pytest.raises(ConfigError, match="hf needs a model id or a folder"):
        load_hf("")


def test_a_model_without_its_classifier_is_refused(tiny, copy):
    weights = load_file(tiny / "model.safetensors")
    save_file({name: one for name, one in weights.items() if "score" not in name}, copy / "model.safetensors")
    with pytest.raises(DetectorError, match="2 of its tensors would be random"):
        load_opf(copy)


def test_a_model_without_named_tags_is_refused(tmp_path):
    transformers.BertConfig().save_pretrained(tmp_path)
    with pytest.raises(DetectorError, match="has no O: LABEL_0, LABEL_1"):
        load_hf(tmp_path)


def test_a_model_without_its_vocabulary_is_refused(tmp_path):
    transformers.BertConfig(id2label={0: "O", 1: "B-PER"}).save_pretrained(tmp_path)
    with pytest.raises(DetectorError, match="tokenizer"):
        load_hf(tmp_path)


def test_a_checkpoints_code_is_never_run(copy, tmp_path):
    (copy / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    classes = {"AutoConfig": "own.Config", "AutoModelForTokenClassification": "own.Model"}
    edit_config(copy, auto_map=classes, _attn_implementation="no_such_kernel")
    assert load_opf(copy).detect_batch(SHORT_TEXTS[:1], "en")[0]
    edit_config(copy, quantization_config={"quant_method": "mxfp4"})
    with pytest.raises(DetectorError, match="quantised checkpoints are not supported"):
        load_opf(copy)
    edit_config(copy, model_type="own")
    with pytest.raises(DetectorError, match="custom code"):
        load_hf(copy)
    assert not (tmp_path / "ran").exists()


def test_without_the_extra_the_error_gives_the_install_line():
    script = (
        "import sys; sys.modules['torch'] = None\n"
        "from pytest_piiguard.detectors import base, opf\n"
        "opf.load(base.Spec('opf'))"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert 'pip install "path/to/pytest-piiguard[opf]"' in result.stderr


@pytest.mark.parametrize(
    ("settings", "plain"),
    [({}, True), ({"eos_token": "Quill"}, False), ({"split_special_tokens": True}, False)],
)
def test_the_tokenizer_is_the_one_that_transformers_would_build(copy, monkeypatch, settings, plain):
    path = copy / "tokenizer_config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | settings))
    stock = transformers.AutoTokenizer.from_pretrained(copy)
    if plain:
        monkeypatch.setattr(transformers.AutoTokenizer, "from_pretrained", None)
    tokenizer = load_opf(copy).tokenizer
    for text in [*SHORT_TEXTS, "a<|endoftext|>b" * 40]:
        theirs = stock(text, add_special_tokens=False, return_offsets_mapping=True)
        ours = tokenizer.encode(text, add_special_tokens=False)
        assert (ours.ids, ours.offsets) == (theirs["input_ids"], theirs["offset_mapping"])


def test_a_release_of_transformers_without_a_private_name_that_we_use_is_refused(tiny, monkeypatch):
    module = transformers.models.openai_privacy_filter.modeling_openai_privacy_filter
    monkeypatch.delattr(module.OpenAIPrivacyFilterExperts, "_apply_gate")
    with pytest.raises(
        PiiguardError, match=r"transformers \S+ has no OpenAIPrivacyFilterExperts\._apply_gate"
    ):
        load_opf(tiny)


@pytest.mark.parametrize("name", ["_attn_implementation", "_experts_implementation"])
def test_so_is_one_that_would_ignore_our_choice_of_kernels(tiny, monkeypatch, name):
    def without_it(*arguments, **options):
        names = {"_attn_implementation", "_experts_implementation"} - {name}
        return SimpleNamespace(**dict.fromkeys(names))

    monkeypatch.setattr(transformers.AutoConfig, "from_pretrained", without_it)
    with pytest.raises(PiiguardError, match=f"has no PreTrainedConfig.{name}, which"):
        load_opf(tiny)
