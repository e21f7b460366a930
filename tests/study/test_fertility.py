import re

import pytest
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from ..support.project import DATA, document, needs_data
from .curves import command


@pytest.fixture
def fertility(project, capsys):
    tokens = ["[UNK]", "[CLS]", "[SEP]", "to", "An", "##na", "王", "##明", "##好"]
    tokenizer = Tokenizer(models.WordPiece({one: at for at, one in enumerate(tokens)}, unk_token="[UNK]"))
    tokenizer.add_special_tokens(tokens[:3])
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    tokenizer.enable_truncation(3)
    tokenizer.enable_padding(length=50)
    (project.path / "tiny").mkdir()
    tokenizer.save(str(project.path / "tiny" / "tokenizer.json"))
    project.corpus(
        [
            document("1", "to Anna\n to  Anna", ("Anna", "PERSON"), language="en"),
            document("2", " ", language="en"),
            document("3", "王明好", ("王明", "PERSON"), language="zh"),
            document("4", "до Анни", ("Анни", "PERSON"), language="uk"),
        ]
    )
    project.masks("Anna", "王明", label="PERSON")
    return lambda *arguments: command(capsys, "fertility", "--tokenizer=tiny", *arguments)


def row(out, first):
    return re.split(r"\s{2,}", next(line for line in out.splitlines() if line.startswith(f"{first}  ")))[1:]


def test_it_counts_by_language_and_script_beside_a_reports_f1(fertility, project):
    project.report("--piiguard-lang=en,zh")
    status, out, err = fertility("tickets", "--report=report.json")
    assert status == 0, err
    assert row(out, "tickets en") == ["Latin", "1", "4", "1.50 [1.50, 1.50]", "0.500", "0.000", "0.667"]
    assert row(out, "CJK") == ["zh", "3.00", "2.0x", "1.000", "1.000"]
    assert row(out, "tickets uk")[-2:] == ["1.000", "-"]
    assert "tickets zh: spaces do not mark its words" in out
    assert "tickets uk: the tokenizer cannot spell some of it" in out
    assert "Anna" not in out
    assert fertility("tickets", "--lang=zh", "-o", "f.md")[:2] == (0, "")
    assert "| CJK | zh |" in (project.path / "f.md").read_text()


def test_bad_input_says_what_to_do(fertility, project):
    project.report("--piiguard-lang=en")
    project.corpus([document("1", " ")], "blank.jsonl")
    for arguments, message in [
        (["tickets", "--tokenizer=."], "a folder that holds tokenizer.json"),
        (["tickets", "--tokenizer=report.json"], "cannot load the tokenizer report.json"),
        (["tickets", "--tokenizer=./no/such/folder"], "cannot load the tokenizer"),
        (
            ["tickets", "--lang=zh", "--report=report.json"],
            "scored none of these corpora and languages; it has tickets en",
        ),
        (["blank.jsonl"], "hold no text"),
        (["tickets", "-o", "f.txt"], "must end in .md or .html"),
    ]:
        status, _, err = fertility(*arguments)
        assert status == 2
        assert message in err


@needs_data
def test_o200k_on_multiconer_gives_the_figures_in_the_manual(project, capsys):
    files = {"en": "en-dev", "fa": "clean-fa-dev", "hi": "hi-dev", "bn": "clean-bn-dev"}
    _, out, _ = command(
        capsys, "fertility", *(DATA / "multiconer2" / f"{one}.conll" for one in files.values())
    )
    assert [row(out, f"{one} und")[3][:4] for one in files.values()] == ["1.26", "1.61", "1.71", "2.40"]
