"""`gliner`, with the real library and a tiny model that finds digits."""

import shutil

import pytest

from pytest_piiguard.errors import DetectorError

from .models import save_bert, save_gliner
from .neural.test_hub import COMMIT, hub  # noqa: F401
from .support import found, load, run

pytestmark = pytest.mark.gliner


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return save_gliner(tmp_path_factory.mktemp("gliner") / "tiny")


@pytest.fixture
def edited(tiny, tmp_path):
    import torch

    def edited(edit):
        folder = shutil.copytree(tiny, tmp_path / "tiny")
        weights = torch.load(folder / "pytorch_model.bin")
        edit(weights)
        torch.save(weights, folder / "pytorch_model.bin")
        return folder

    return edited


def test_a_batch_gives_what_the_library_gives_for_each_text(tiny):
    detector = load("gliner", tiny, labels=["card"], batch_size=3)
    texts = [f"{'👋 go ' * size}{size} and 77" for size in (5, 0, 9, 1, 3, 7, 2)]
    theirs = [detector.model.predict_entities(text, ["card"]) for text in texts]
    calls = []
    detector.model.model.register_forward_hook(lambda *_: calls.append(1))
    assert run(detector, *texts).predictions == [
        [(one["start"], one["end"], "card", pytest.approx(one["score"])) for one in spans] for spans in theirs
    ]
    assert ({len(spans) for spans in theirs}, len(calls)) == ({2}, 3)


@pytest.mark.parametrize(
    ("limits", "filler"),
    [({"words": 40}, "a, "), ({}, "incomprehensibilities "), ({"subwords": None}, "incomprehensibilities ")],
    ids=["words", "subwords", "positions"],
)
@pytest.mark.filterwarnings("error:Sentence of length")
def test_a_text_past_either_limit_is_read_whole(tmp_path, limits, filler):
    detector = load("gliner", save_gliner(tmp_path, **limits), labels=["card"])
    numbers = list(map(str, range(150)))
    assert found(detector, "".join(f"{filler}{number} " for number in numbers)) == numbers


def test_the_library_alone_drops_the_tail_in_silence(tiny, recwarn):
    text = "incomprehensibilities " * 20 + "4111"
    detector = load("gliner", tiny, labels=["card"])
    recwarn.clear()
    assert (detector.model.predict_entities(text, ["card"]), recwarn.list) == ([], [])
    assert found(detector, text) == ["4111"]


def test_a_word_longer_than_a_window_hides_nothing_after_it(tiny):
    detector = load("gliner", tiny, labels=["card"])
    result = run(detector, "王小明住在北京" * 100 + " 4111", language="zh")
    assert [one[:2] for one in result.predictions[0]] == [(701, 705)]
    assert "takes an unspaced run of zh as one word" in result.setup.notes[0]


def test_a_word_that_the_tokenizer_drops_does_not_shift_the_spans(tiny):
    detector, text = load("gliner", tiny, labels=["card"]), "it \u200b is \x07 now 4111"
    assert [one["text"] for one in detector.model.predict_entities(text, ["card"])] != ["4111"]
    assert found(detector, text) == ["4111"]


@pytest.mark.parametrize(
    ("labels", "label"),
    [(["person name"], "PERSON"), (["staff id"], "staff_id"), ({"numer pesel": "PESEL"}, "PESEL")],
)
def test_prompts_reach_the_model_and_name_the_spans(tiny, labels, label, monkeypatch):
    detector, asked = load("gliner", tiny, labels=labels), []
    inference = detector.model.inference
    monkeypatch.setattr(
        detector.model,
        "inference",
        lambda *given, **more: asked.append(given[1]) or inference(*given, **more),
    )
    assert [one.label for one in run(detector, "it is 4111").predictions[0]] == [label]
    assert asked == [list(labels)]


def test_threshold_and_dtype(tiny):
    assert load("gliner", tiny, labels=["card"]).prepare("en").versions["threshold"] == "0.5"
    assert found(load("gliner", tiny, labels=["card"], threshold=0.95), "it is 4111") == []
    assert found(load("gliner", tiny, labels=["card"], dtype="bfloat16"), "it is 4111") == ["4111"]


def test_new_weights_are_gated_under_one_baseline(project, tiny, edited):
    project.config('detectors.gliner.labels = ["id"]')
    # The older huggingface_hub on the path lacks the pytest plugin that the installed one registers.
    flags = ("--piiguard-cache", "-p", "no:huggingface_hub")
    project.record(*flags, detector=f"gliner:{tiny}")
    deaf = edited(lambda weights: [one.zero_() for name, one in weights.items() if "project_start" in name])
    result = project.run(*flags, detector=f"gliner:{deaf}")
    result.stdout.fnmatch_lines(["*4 values newly leak*", "*revision sha256:* -> sha256:*"])


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (
            lambda weights: weights.pop("prompt_rep_layer.0.weight"),
            "lacks 1 of its weights, such as prompt_rep_layer",
        ),
        (lambda weights: weights["prompt_rep_layer.0.weight"].fill_(float("nan")), "hold NaN"),
    ],
)
def test_damaged_weights_are_an_error(edited, edit, message):
    with pytest.raises(DetectorError, match=message):
        load("gliner", edited(edit), labels=["card"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"labels": []}, "needs at least one prompt"),
        ({"labels": ["a very long prompt " * 9]}, "leave too few of the model's 128 subwords"),
        ({"threshold": 2}, "between 0 and 1"),
        ({"batch_size": 0}, "at least 1"),
    ],
)
def test_a_wrong_option_is_an_error(tiny, options, message):
    with pytest.raises(DetectorError, match=message):
        load("gliner", tiny, **options)


def test_the_default_model_comes_from_the_hub_and_then_from_its_cache(hub, tiny, monkeypatch):  # noqa: F811
    hub.files = {path.name: path.read_bytes() for path in tiny.iterdir()}
    # The served Hub has one repository.
    monkeypatch.setattr("pytest_piiguard.detectors.gliner.MODEL", "openai/privacy-filter")
    detector = load("gliner", labels=["card"])
    assert (found(detector, "it is 4111"), detector.prepare("en").versions["revision"]) == (["4111"], COMMIT)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert "is the cached copy" in load("gliner", labels=["card"]).prepare("en").notes[0]


def test_another_kind_of_model_is_pointed_to_its_detector(tmp_path):
    with pytest.raises(DetectorError, match=r"has no gliner_config\.json; for a token classifier, use hf:"):
        load("gliner", save_bert(tmp_path))


@pytest.mark.gpu
def test_a_gpu_gives_the_spans_of_the_cpu(tiny):
    import torch

    from pytest_piiguard.detectors import gliner
    from pytest_piiguard.detectors.base import Spec

    if not torch.cuda.is_available():
        pytest.skip("no CUDA device")
    detector = gliner.load(Spec("gliner", str(tiny), {"labels": ["card"]}, device="cuda"))
    assert {one.device.type for one in detector.model.parameters()} == {"cuda"}
    assert found(detector, "a word " * 300 + "4111") == ["4111"]
