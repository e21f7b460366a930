"""The examples in the README and under docs/."""

import re
import tomllib
from pathlib import Path

import pytest

from pytest_piiguard.config.settings import load_config
from pytest_piiguard.corpus.generate.documents import generate
from pytest_piiguard.corpus.generate.packs import load_pack

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_configs_load(page, tmp_path):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)", prose):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.+)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings]
    for block in blocks(page, "toml"):
        if "piiguard" in tomllib.loads(block).get("tool", {}):
            (tmp_path / "pyproject.toml").write_text(block, encoding="utf-8")
            assert load_config(tmp_path).place.path == tmp_path / "pyproject.toml"


def test_every_install_line_names_the_projects_path():
    """By its name alone, pip would fetch whatever a stranger has put on PyPI."""
    by_name = re.compile(r"(?<!/)pytest-piiguard\[|\b(install|add)\s+(-\S+\s+)*\W{0,2}pytest[-_]piiguard")
    package = ROOT / "pytest_piiguard"
    sources = [*package.rglob("*.py"), *package.rglob("*.toml"), *(ROOT / "benchmarks").rglob("*.py")]
    assert [path for path in PAGES + sources if by_name.search(path.read_text(encoding="utf-8"))] == []


def test_the_fixtures_example_passes(pytester):
    pytester.makepyfile(blocks(ROOT / "docs/reference/fixtures.md", "python")[0])
    pytester.runpytest().assert_outcomes(passed=23)


def test_the_pack_example_generates(tmp_path):
    (tmp_path / "pack.toml").write_text(blocks(ROOT / "docs/reference/packs.md", "toml")[0], encoding="utf-8")
    documents = generate(load_pack(tmp_path))
    assert {span.entity for document in documents for span in document.spans} == {"EMPLOYEE_NUMBER", "PERSON"}


def test_the_floors_example_matches_cells(pytester):
    pytester.makepyprojecttoml(blocks(ROOT / "docs/reference/configuration.md", "toml")[1])
    assert pytester.runpytest("--piiguard=rules", "--collect-only").ret == 0


def test_the_readmes_detector_can_be_recorded_and_gated(pytester):
    pytester.makepyfile(privacy=blocks(PAGES[0], "python")[0])
    (command,) = re.findall(
        r"^pytest (--piiguard=privacy:.*) --snapshot-update$", PAGES[0].read_text("utf-8"), re.M
    )
    arguments = [*command.split(), "piiguard::core::pl::PESEL"]
    assert [pytester.runpytest(*arguments, *more).ret for more in ([], ["--snapshot-update"], [])] == [
        1,
        0,
        0,
    ]


def test_the_getting_started_config_makes_items_in_three_languages(pytester):
    pytester.makepyprojecttoml(blocks(ROOT / "docs/guide/getting-started.md", "toml")[0])
    listed = pytester.runpytest("--piiguard=prod", "--collect-only", "-q").stdout.str()
    assert set(re.findall(r"piiguard::core::(\w+)::", listed)) == {"pl", "de", "en"}
