"""`piiguard init`, and the advice of a first recording."""

import re
import sys
import tomllib

import pytest

from pytest_piiguard.cli.config_editing import ConfigFile
from pytest_piiguard.diagnosis.scope import Attempt, Scope

GUARD = r"""
import re
PATTERNS = {
    "EMAIL": r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+",
    "PHONE": r"\b\d{3}[-.]?\d{3}[-.]?\d{4}\b",
    "PERSON": r"\bDr\. [A-Z]\w+",
    "PESEL": r"(?<!\d)\d{11}(?!\d)",
}
def detect(text):
    return [(*one.span(), name) for name, pattern in PATTERNS.items() for one in re.finditer(pattern, text)]
"""
THEIRS = '# Our project\r\n[project]\r\nname = "app"  # keep this\r\n\r\n[tool.piiguard]\r\n# ours\r\nprobes = false\r\n\r\n[other]\r\nkey = 1\r\n'


def table_of(checking):
    return tomllib.loads((checking.path / "pyproject.toml").read_text("utf-8-sig"))["tool"]["piiguard"]


def test_it_keeps_comments_and_weak_entities_and_sets_floors_where_the_guard_is_strong(checking):
    project, config = checking.project, checking.path / "pyproject.toml"
    project.detector(GUARD)
    config.write_bytes(THEIRS.encode())
    assert checking.command("init", "mine:detect") == 0, checking.printed

    table, written = table_of(checking), config.read_bytes().decode()
    assert [line for line in written.split("\r\n") if line and line in THEIRS] == [
        line for line in THEIRS.split("\r\n") if line
    ]
    assert (table["languages"], table["entities"]) == (["en", "pl"], ["EMAIL", "PERSON", "PESEL", "PHONE"])
    assert {(language, *own) for language, own in table["floors"]["core"].items()} == {
        ("*", "EMAIL"),
        ("pl", "PESEL"),
    }
    green = project.run()
    assert green.ret == 0
    assert not re.search(r"ADDRESS|PASSPORT|left out|\bde\b", green.stdout.str())

    before = project.baselines(), config.read_bytes()
    project.detector(GUARD.replace("Dr", "Mr"))
    assert checking.command("init", "mine:detect", "--ci=gitlab") == 0
    assert (project.baselines(), config.read_bytes()) == before
    project.run("-k", "PERSON").stdout.fnmatch_lines(["*newly leak*"])
    (checking.path / ".gitlab-ci.yml").write_text("# pytest --piiguard=mine:detect is edited")
    assert checking.command("init", "mine:detect", "--ci=gitlab") == 0
    assert (checking.path / ".gitlab-ci.yml").read_text().endswith("edited")

    # A second detector is held to neither the entities nor the floors of the first.
    assert checking.command("init", "guards:stream", "--takes=stream") == 0, checking.printed
    assert table_of(checking) == table
    assert "CREDIT_CARD" in (checking.path / "piiguard-guards.stream.toml").read_text()
    command = checking.printed.splitlines()[-1]
    assert project.pytester.runpytest_inprocess(*command.partition("pytest ")[2].split()).ret == 0
    assert (checking.command("init", "guards:stream"), checking.printed.splitlines()[-1]) == (0, command)


@pytest.mark.parametrize(
    "source", ["detect = lambda text: []", "detect = lambda text: [] if len(text) < 900 else 1 / 0"]
)
def test_a_recording_that_fails_leaves_nothing_behind(checking, source):
    checking.project.detector(source)
    before = sorted(checking.path.iterdir())
    assert checking.command("init", "mine:detect", "--ci=github", "--lang=en") == 2
    assert re.search("masks none of the values|ZeroDivisionError", checking.printed)
    assert [
        one for one in sorted(checking.path.iterdir()) if one.name not in (".pytest_cache", ".hypothesis")
    ] == before


def test_a_long_recording_is_announced_before_it_starts(checking, monkeypatch):
    checking.project.detector("import time\ndef detect(text):\n    time.sleep(0.02)\n    return []\n")
    monkeypatch.setattr("subprocess.Popen", None)
    checking.project.config("")
    with pytest.raises(TypeError):
        checking.command("init", "mine:detect", "--lang=en")
    assert re.search(
        r"recording in en will take about \d+ (seconds|minutes)", checking._capsys.readouterr().out
    )


def test_a_first_recording_advises_no_accident_and_keeps_the_weak(checking):
    checking.project.detector(GUARD)
    result = checking.project.record("--piiguard-corpus=core@1", "--piiguard-lang=en,da,uk")
    result.stdout.fnmatch_lines(
        [
            "to see why, with an input for each cause: piiguard check mine:detect --lang=en,da,uk",
            "to leave out the entities that it never attempts and set floors where it is strong, add to *",
            '  entities = [[]"EMAIL", "PERSON", "PHONE"]',
            '  floors.core."*".EMAIL = { recall = 0.9* }',
        ],
        consecutive=True,
    )
    assert [line[:21] for line in result.outlines if "ADDRESS" in line or "DK_CPR" in line] == [
        "recorded as it stands"
    ]


def test_keys_and_partial_masks_of_a_guard_with_no_patterns_are_gated(checking):
    command = f"exec:{sys.executable} -S guard.py"
    rules = {r"AKIA[A-Z0-9]{16}": "[AWS_ACCESS_KEY]", r"\b\d{3}(?=-\d\d-\d{4})": "XXX", r"\S+@\S+": "[EMAIL]"}

    def use(rules):
        (checking.path / "guard.py").write_text(
            "import json, re, sys\nfor line in sys.stdin:\n    text = json.loads(line)['input']\n"
            f"    for rule in {rules!r}.items():\n        text = re.sub(*rule, text)\n    print(json.dumps(text), flush=True)\n"
        )

    use(rules)
    assert checking.command("init", command, "--lang=en") == 0, checking.printed
    assert {"AWS_ACCESS_KEY", "US_SSN"} < set(table_of(checking)["entities"])
    use({r"\S+@\S+": "[EMAIL]"})
    red = checking.project.run("-k", "AWS_ACCESS_KEY or core and US_SSN", detector=command)
    red.assert_outcomes(failed=2)


def test_a_new_language_says_which_of_its_identifiers_are_masked_and_not_gated(checking):
    checking.project.detector(GUARD)
    checking.project.config('languages = ["en"]\nentities = ["EMAIL"]', corpora=["core@1"])
    assert "PHONE" not in checking.project.record().stdout.str()
    checking.project.config('languages = ["en", "pl"]\nentities = ["EMAIL"]', corpora=["core@1"])
    checking.project.record().stdout.fnmatch_lines(
        ["the detector also masks PESEL, which `entities` leaves out*"]
    )


def test_a_label_for_any_identifier_is_an_attempt_at_each_that_it_masks():
    attempts = [Attempt("IDENTIFIER", "IDENTIFIER", "IDENTIFIER", "99999999", True, True, 5)]
    attempts += [Attempt("CREDIT_CARD", "IDENTIFIER", "IDENTIFIER", "9999 9999 9999 9999", True, True, 5)]
    assert Scope(attempts).certain == ["IDENTIFIER", "CREDIT_CARD"]


KEYS = {"entities": ["EMAIL"], "floors": {"core": {"*": {"EMAIL": {"recall": 0.9}}}}}


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[project]\nname = 'app'  # no line break at the end",
        "\ufeff[tool.ruff]\r\nkey = 1\n\n# about the next\n[other]\nkey = 2\n",
        "[tool]\npiiguard.languages = ['en']\npiiguard.match = 'found'\nruff.line-length = 100\n",
        "tool.piiguard.languages = ['en']\nproject.name = 'app'\n",
        "[tool]\npiiguard = { languages = ['en'] }\n",
        "tool = { ruff = { x = 1 } }\n",
        "[tool.piiguard.labels]\nA = 'EMAIL'\n[other]\n[tool.piiguard]\nmatch = 'found'\n",
    ],
)
def test_a_config_keeps_all_that_it_said_however_it_is_written(tmp_path, text):
    path = tmp_path / "pyproject.toml"
    path.write_bytes(text.encode())
    file = ConfigFile(path)
    assert file.write(KEYS) == ["entities", "floors"]
    expected = tomllib.loads(text.removeprefix("\ufeff"))
    expected.setdefault("tool", {}).setdefault("piiguard", {}).update(KEYS)
    assert tomllib.loads(path.read_text("utf-8-sig")) == expected
    assert "piiguard" in text or "tool =" in text or path.read_bytes().startswith(text.encode())
    file.put_back()
    assert path.read_bytes() == text.encode()
