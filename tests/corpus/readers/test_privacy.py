"""No error, note or traceback shows what a corpus says."""

import pytest

from pytest_piiguard.corpus.readers.formats import ROW_FORMATS

from .support import jsonl, notes, parquet, refusal, save

NAME, NUMBER = "Zenobia", "85031412347"
BAD = {
    "json.jsonl": f'{{"text": "{NAME}", "spans": [{NAME}]}}',
    "array.json": f'[{{"text": "{NAME}" "spans": []}}]',
    "value.jsonl": f'{{"text": "Hi {NAME}", "spans": [{{"start": 0, "end": 4, "label": "A", "text": "{NAME}"}}]}}',
    "offset.jsonl": f'{{"text": "{NAME}", "spans": [[0, {NUMBER}, "PESEL"]]}}',
    "language.jsonl": f'{{"text": "a", "spans": [], "language": "{NAME}"}}',
    "key.jsonl": f'{{"text": "a", "spans": {{"PERSON: {NAME}": 3}}}}',
    "literal.csv": f"text,spans\n{NAME},['{NAME}\\d' {NAME}]\n",
    "call.csv": f"text,spans\n{NAME},[{NAME}()]\n",
    "quote.csv": f'text,spans\n"{NAME}" x,[]\n',
    "headless.csv": f"{NAME},{NUMBER}\n",
    "tags.conll": f"a O\nb O\nc {NAME}\n",
    "marks.txt": f"[{NAME}](PERSON) {NAME}](PERSON)\n",
    "encoding.txt": f"[{NAME}](PERSON) é",
}


@pytest.fixture
def files(pytester):
    paths = [save(pytester.path / "bad" / name, text, "latin-1") for name, text in BAD.items()]
    cut = parquet(pytester.path / "bad" / "cut.parquet", [{"text": NAME, "spans": NAME}])
    cut.write_bytes(cut.read_bytes()[:-9])
    return [*paths, cut, parquet(pytester.path / "bad" / "cell.parquet", [{"text": NAME, "spans": NAME}])]


def test_errors_in_a_users_own_test_with_showlocals(project, files):
    project.pytester.makepyfile(
        "import pathlib, pytest\n"
        "from pytest_piiguard import pii_corpus\n"
        "@pytest.mark.parametrize('path', sorted(pathlib.Path('bad').iterdir()))\n"
        "def test_it(path): pii_corpus(corpus=path)\n"
    )
    result = project.pytester.runpytest_inprocess("--showlocals", "--tb=long", "-vv", "-Walways")
    result.assert_outcomes(failed=len(files))
    output = result.stdout.str() + result.stderr.str()
    assert all(f"CorpusError: {path}" in output for path in files)
    assert NAME not in output
    assert NUMBER not in output


def test_the_note_on_skipped_rows(tmp_path):
    rows = [text for name, text in BAD.items() if name.endswith(".jsonl")]
    path = save(tmp_path / "c.jsonl", "\n".join(['{"text": "a", "spans": []}', *rows]))
    found = notes(path, skip_bad_rows=True)
    assert "5 rows skipped as bad (first at c.jsonl:2: not valid JSON" in found
    assert NAME not in found


def test_an_error_that_nobody_foresaw(tmp_path, monkeypatch):
    monkeypatch.setitem(
        ROW_FORMATS, "native", ROW_FORMATS["native"]._replace(read=lambda row: int(row.get("text")))
    )
    message = refusal(jsonl(tmp_path / "c.jsonl", {"text": NAME, "spans": []}))
    assert "cannot be read: ValueError at " in message
    assert NAME not in message
