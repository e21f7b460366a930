"""`piiguard curve`, with the real Trainer and a tiny encoder."""

import json
import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest
import torch
from safetensors.torch import load_file

from pytest_piiguard.cli import curve as cli

from .curves import command, rows, save_encoder

ROWS = rows(150)
FINDS_DIGITS = (
    "import re\ndef detect(text):\n    return [(*m.span(), 'PESEL') for m in re.finditer(r'\\d+', text)]\n"
)


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return save_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture
def curve(project, encoder, capsys):
    """Against a detector that finds every PESEL and no name, so that its F1 is 2/3."""
    project.corpus(ROWS)
    project.config("baseline = false")
    project.detector(FINDS_DIGITS)
    project.report()

    def run(*arguments, corpus="tickets", output="out"):
        usual = ("--against=report.json", f"--model={encoder}", "--learning-rate=0.02", "--device=cpu")
        return command(capsys, "curve", corpus, *usual, "-o", output, *arguments)

    return run


def written(project, folder="out"):
    return json.loads((project.path / folder / "curve.json").read_text())


def test_it_names_the_crossover_and_the_gate_agrees_with_each_model(curve, project, capsys):
    status, out, err = curve("--sizes=1,100,500,all", "--labels=both", "--save-held-out=held.jsonl")
    assert status == 0, err
    found = written(project)
    assert found["documents"] == {"training": 120, "held_out": 30, "left_out": 0}
    assert "there are 120 documents to train on, so that size stands in for 500" in err
    assert [one["folder"] for one in found["points"]] == [
        f"{labels}-{size}" for labels in ("binary", "per-class") for size in (1, 100, 120)
    ]
    assert found["zero_shot"]["f1"]["value"] == pytest.approx(2 / 3)
    assert found["crossover"]["binary"] == {"ahead": 100, "beyond_noise": 100}
    assert "binary: crossover at 100 documents (not ahead at 1)" in out

    for point in (found["points"][0], found["points"][-1]):
        cells = project.report("--piiguard-corpus=held.jsonl", detector=f"hf:out/{point['folder']}")["cells"]
        for ours, theirs in (("recall", "exact"), ("masked", "masked")):
            assert (point[ours]["hits"], point[ours]["total"]) == (sum(one[theirs] for one in cells), 60)
    assert all(cell["typed"] > 25 for cell in cells)  # per-class labels are our entities

    picture = ElementTree.parse(project.path / "out" / "curve.svg")
    assert [one.text for one in picture.iterfind(".//{*}circle/{*}title")] == ["crossover at 100"] * 2
    kept = "".join(
        (project.path / "out" / name).read_text()
        for name in ("curve.json", "curve.md", "curve.svg", "training.json")
    )
    assert not re.search("[QXZ]{5}", kept + out + err)

    assert command(capsys, "advise", "--curve=out", "--examples=110")[1].startswith("fine-tune")
    assert command(capsys, "advise", "--curve=out", "--examples=50")[1].startswith("use the zero-shot")


def test_an_interrupted_run_goes_on_to_the_very_same_weights(curve, project, monkeypatch):
    assert curve("--sizes=48", output="whole")[0] == 0

    def stop(line):
        if line == "binary-48: step 5 of 9":
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(cli, "say", stop)
        assert curve("--sizes=16,48")[0] == 130
    out = project.path / "out"
    assert not (out / "binary-48").exists()
    cut_short = out / "binary-48.unfinished" / "checkpoint-6"
    cut_short.mkdir()
    (cut_short / "trainer_state.json").write_text('{"global_')

    status, _, err = curve("--sizes=16,48")
    assert status == 0, err
    assert "binary-16: already trained" in err
    assert re.findall(r"step (\d) of 9", err) == list("456789")
    ours, theirs = (
        load_file(project.path / name / "binary-48" / "model.safetensors") for name in ("out", "whole")
    )
    assert all(torch.equal(ours[name], theirs[name]) for name in theirs)
    assert sorted(one.name for one in out.iterdir() if one.is_dir()) == ["binary-16", "binary-48"]


def test_models_of_other_settings_or_documents_are_never_reused(curve, project):
    assert "binary: no crossover up to 1 document" in curve("--sizes=1", "--epochs=1")[1]
    for other, cause in (("--epochs=2", "epochs 1, not 2"), ("--held-out=0.5", "other training documents")):
        status, _, err = curve("--sizes=1", "--epochs=1", other)
        assert (status, cause in err) == (2, True)
    (project.path / "out" / "training.json").unlink()
    assert "no whole training.json" in curve("--sizes=1", "--epochs=1")[2]


def test_a_test_corpus_stays_whole_and_its_twins_leave_the_training_set(curve, project):
    twins = [
        row | {"id": f"twin{at}", "text": row["text"].replace("Q", "X")} for at, row in enumerate(ROWS[:5])
    ]
    project.corpus(rows(20, seed=1) + twins, "more.jsonl")
    assert curve("--test=tickets", "--sizes=all", "--epochs=1", corpus="more.jsonl")[0] == 0
    assert written(project)["documents"] == {"training": 20, "held_out": 150, "left_out": 5}


def test_a_head_that_the_model_came_with_is_replaced(curve, project):
    tagger = save_encoder(project.path / "tagger", labels=3)
    assert curve(f"--model={tagger}", "--sizes=1", "--epochs=1")[0] == 0
    assert (
        load_file(project.path / "out" / "binary-1" / "model.safetensors")["classifier.bias"].abs().max() < 1
    )


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda row: row | {"id": row["id"] + "x"}, "it lacks the document"),
        (lambda row: row | {"text": row["text"] + " more"}, "it has another text for"),
        (lambda row: row | {"spans": row["spans"][:1]}, "it has other labels for"),
    ],
)
def test_a_report_of_other_documents_is_refused_before_any_training(curve, project, change, cause):
    project.corpus(map(change, ROWS))
    status, _, err = curve()
    assert (status, cause in err) == (2, True)
    assert not (project.path / "out").exists()


def test_bad_input_says_what_to_do(curve, project, monkeypatch):
    project.corpus([row | {"id": f"c{at}"} for at, row in enumerate(ROWS[:1] * 9)], "copies.jsonl")
    (project.path / "empty").mkdir()
    for arguments, options, message in [
        (["--sizes=100,0"], {}, "must be a whole number above 0"),
        (["--labels=perclass"], {}, "did you mean 'per-class'?"),
        (["--learning-rate=nan"], {}, "above 0 and below 1"),
        (["--model=./nowhere"], {}, "no such folder"),
        (["--model=empty"], {}, "has no config.json"),
        (["--lang=de"], {}, "piiguard: --lang: no 'de' documents"),
        ([], {"output": "report.json"}, "report.json: File exists"),
        ([], {"corpus": "copies.jsonl"}, "more varied ones"),
        (["--lang=en"], {"corpus": "core"}, "report.json has no corpus 'core'"),
        (["--lang=en"], {"corpus": "stress"}, "cannot be split"),
    ]:
        status, _, err = curve(*arguments, **options)
        assert status == 2
        assert message in err
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert "--device=cuda: torch" in curve("--device=cuda")[2]
    for name in ("experiment", "training"):
        monkeypatch.delitem(sys.modules, f"pytest_piiguard.study.curve.{name}")
    monkeypatch.setitem(sys.modules, "accelerate", None)
    assert 'pip install "path/to/pytest-piiguard[curve]"' in curve()[2]


def test_the_command_line_loads_no_model_library():
    code = "import sys, pytest_piiguard.cli; print({'torch', 'transformers', 'tokenizers'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.gpu
@pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")
def test_it_trains_on_a_gpu_if_there_is_one(curve, project):
    assert "training on cuda" in curve("--sizes=all", "--device=auto")[2]
    assert written(project)["crossover"]["binary"]["ahead"] == 120
