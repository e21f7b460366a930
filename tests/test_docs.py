"""The README and the manual: their shape, their links, their commands, and the reference against the code."""

import dataclasses
import re
import tomllib
from importlib import import_module
from pathlib import Path
from typing import get_args

import pytest

import pytest_piiguard
from pytest_piiguard import cli, plugin
from pytest_piiguard.carriers import CARRIERS
from pytest_piiguard.config.settings import Format, Settings, load_config
from pytest_piiguard.corpus.generate.documents import generate
from pytest_piiguard.corpus.generate.packs import load_pack
from pytest_piiguard.detectors.registry import ADAPTERS

from .support.transcripts import BLOCK, COMMAND, Reader

ROOT = Path(__file__).parent.parent
README, DOCS = ROOT / "README.md", ROOT / "docs"
PAGES = [README, ROOT / "CHANGELOG.md", *sorted(DOCS.rglob("*.md"))]
GUIDE = sorted((DOCS / "guide").glob("*.md"))


def text_of(page):
    return (DOCS / page).read_text(encoding="utf-8")


def blocks(page, language):
    return [block for name, block in BLOCK.findall(text_of(page)) if name == language]


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.relative_to(ROOT).as_posix())


def section(page, heading):
    return re.search(rf"^## {heading}\n(.*?)(?=^## |\Z)", text_of(page), re.DOTALL | re.MULTILINE)[1]


def first_column(text, name=r"[\w-]+"):
    """The names with which the code spans in the first column of each table begin."""
    cells = re.findall(r"^\| (`.*?) \|.*\n(?!\|-)", text, re.MULTILINE)
    return {found for cell in cells for found in re.findall(rf"`({name})[^`]*`", cell)}


# The shape of the manual


@each(PAGES)
def test_links_lead_somewhere_and_configs_load(page, tmp_path):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", text_of(page), flags=re.DOTALL)
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)", prose):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.+)", BLOCK.sub("", text_of(path)), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings]
    for block in blocks(page, "toml"):
        if "piiguard" in tomllib.loads(block).get("tool", {}):
            (tmp_path / "pyproject.toml").write_text(block, encoding="utf-8")
            assert load_config(tmp_path).place.path == tmp_path / "pyproject.toml"


def test_the_pages_that_the_code_names_exist():
    missing = []
    for folder in ("pytest_piiguard", "benchmarks", "scripts", "fixtures"):
        for path in (ROOT / folder).rglob("*"):
            if path.is_file() and path.suffix in ("", ".py", ".toml", ".html", ".js"):
                named = re.findall(r"\bdocs/[\w/-]+\.(?:md|png|svg)", text_of(path))
                missing += [(path.name, page) for page in named if not (ROOT / page).exists()]
    assert missing == []


def test_every_page_is_in_one_of_three_parts_and_in_the_index():
    assert {path.name for path in DOCS.iterdir()} == {
        "index.md", "architecture.md", "guide", "reference", "measurements"
    }  # fmt: skip
    names = [page.relative_to(DOCS).as_posix() for page in DOCS.glob("*/*.md")]
    assert [name for name in names if f"({name})" not in text_of("index.md")] == []


def test_every_install_line_names_the_projects_path():
    """By its name alone, pip would fetch whatever a stranger has put on PyPI."""
    by_name = re.compile(r"(?<!/)pytest-piiguard\[|\b(install|add)\s+(-\S+\s+)*\W{0,2}pytest[-_]piiguard")
    package = ROOT / "pytest_piiguard"
    sources = [*package.rglob("*.py"), *package.rglob("*.toml"), *(ROOT / "benchmarks").rglob("*.py")]
    assert [path for path in PAGES + sources if by_name.search(text_of(path))] == []


# The README and the guide


def test_the_guide_is_at_most_8000_words():
    assert sum(len(text_of(page).split()) for page in GUIDE) <= 8000


@each(GUIDE)
def test_a_page_of_the_guide_begins_with_a_command_and_its_output(page):
    language, block = BLOCK.search(text_of(page)).groups()
    if language == "pycon":  # tests/api/test_provider.py runs it
        assert re.search(r"^>>> .*\n[^>\n]", block, re.MULTILINE)
    else:
        assert language == "console"
        assert any(shown for command, shown in COMMAND.findall(block) if not command.startswith("cat "))


@each([README, *GUIDE])
def test_no_command_stands_where_it_would_not_be_run(page):
    for language, block in BLOCK.findall(text_of(page)):
        if language == "sh":
            for line in block.splitlines():
                assert line.split()[0] in text_of(ROOT / ".ci/run").split(), line
        else:
            assert language in ("console", "pycon", "python", "toml", "yaml"), block


# Those pages need a running proxy and a package from npm, so test_litellm.py and test_command.py follow them.
@each([page for page in (README, *GUIDE) if page.name not in ("gateway.md", "any-language.md")])
def test_the_commands_print_what_the_page_shows(page, tmp_path):
    # The README's first gate writes a config, which its later examples do without.
    for number, part in enumerate(text_of(page).split("\n## Three ways in\n")):
        (tmp_path / str(number)).mkdir()
        Reader(tmp_path / str(number)).follow(part)


@pytest.mark.parametrize(
    "transcript",
    [
        "$ echo one\ntwo\n",
        "$ seq 3\n1\n3\n",
        "$ seq 3\n3\n...\n1\n",
        "$ false\n",
        "$ echo 1 failed\n1 failed\n",
    ],
)
def test_a_wrong_transcript_is_noticed(transcript, tmp_path):
    with pytest.raises(AssertionError, match="exited with"):
        Reader(tmp_path).follow(f"```console\n{transcript}```\n")


# The reference against the code


def flags():
    parser = pytest.Parser(_ispytest=True)
    plugin.pytest_addoption(parser, pytest.PytestPluginManager())
    return set(re.findall(r"--piiguard[\w-]*", parser.optparser.format_help()))


def test_the_flags_are_those_of_the_plugin():
    assert first_column(section("reference/configuration.md", "Flags")) == {*flags(), "--snapshot-update"}


def test_no_page_names_a_flag_that_is_gone():
    named = {flag for page in PAGES for flag in re.findall(r"--piiguard(?:-\w+)*", text_of(page))}
    assert named == flags()


def test_the_commands_and_their_options_are_those_of_the_program(capsys):
    def help_of(*command):
        with pytest.raises(SystemExit):
            cli.main([*command, "--help"])
        return capsys.readouterr().out

    commands = re.findall(r"^    (\w+)", help_of(), re.MULTILINE)
    page = "reference/commands.md"
    assert set(re.findall(r"^## `piiguard (\w+)", text_of(page), re.MULTILINE)) == set(commands)
    for command in commands:
        options = set(re.findall(r"^  (?:-\w[^,]*, )?(--[\w-]+)", help_of(command), re.MULTILINE))
        assert first_column(section(page, rf"`piiguard {command}\b[^\n]*")) == options - {"--help"}, command


def keys_of(shape):
    return {field.name for field in dataclasses.fields(shape)}


def test_the_keys_are_those_of_the_config():
    assert first_column(section("reference/configuration.md", "The table")) == keys_of(Settings)


# Each table that the config or a pack may hold, and the pages that describe its keys.
TABLES = {
    "config.settings:CorpusTable": "own-data public-benchmarks records",
    "config.settings:FieldNames": "own-data",
    "config.settings:ProbeSettings": "pinned-text",
    "config.settings:_Table": "limits",
    "corpus.generate.packs:_File": "packs",
    "corpus.generate.packs:FormTable": "packs",
    "corpus.generate.packs:PeopleTable": "packs",
    "detectors.policy:GuardPolicy": "policies",
    "detectors.policy:RefusalRule": "policies",
    "detectors.gateway.options:GatewayOptions": "gateway",
    "detectors.command:CommandOptions": "exec",
    "carriers.api_files:ApiFile": "apis",
    "carriers.api_files:ApiSample": "apis",
    "carriers.api_files:Streaming": "apis",
    "detectors.gliner.options:GlinerOptions": "gliner",
    "detectors.neural.options:NeuralOptions": "opf",
    "detectors.pii_presidio:PiiPresidioOptions": "detectors",
    "detectors.presidio.plan:PresidioOptions": "detectors",
    "detectors.regex:RegexOptions": "detectors",
    "detectors.replay:ReplayOptions": "your-detector",
    "detectors.rules:RulesOptions": "detectors",
    "detectors.services.llm:LlmOptions": "services",
    "detectors.services.url:UrlOptions": "services",
    "detectors.services.url:Reply": "services",
    "detectors.user:UserOptions": "your-detector",
}


@pytest.mark.parametrize("table", TABLES)
def test_every_key_of_a_table_is_described(table):
    module, name = table.split(":")
    text = "".join(text_of(f"reference/{page}.md") for page in TABLES[table].split())
    described = set(re.findall(r"\w+", " ".join(re.findall(r"`([\w.]+)(?: = [^`]+)?`", text))))
    assert keys_of(getattr(import_module(f"pytest_piiguard.{module}"), name)) - described == set()


def test_no_detectors_options_are_left_unchecked():
    package = ROOT / "pytest_piiguard"
    for path in (package / "detectors").rglob("*.py"):
        for name in re.findall(r"^class ((?!Http|Stock)\w+Options)\b", text_of(path), re.MULTILINE):
            module = ".".join(path.relative_to(package).with_suffix("").parts).removesuffix(".__init__")
            assert f"{module}:{name}" in TABLES


def test_the_fixtures_and_public_names_are_those_of_the_package():
    fixtures = re.findall(r"^@pytest\.fixture.*\ndef (\w+)", text_of(Path(plugin.__file__)), re.MULTILINE)
    assert first_column(text_of("reference/fixtures.md")) == {*fixtures, *pytest_piiguard.__all__}


def test_the_file_formats_are_those_of_the_readers():
    labelled = first_column(section("reference/own-data.md", "Formats"))
    unlabelled = re.search(r"^format = .*", text_of("reference/pinned-text.md"), re.MULTILINE)[0]
    assert labelled | set(re.findall(r'"(\w+)"', unlabelled)) == set(get_args(Format))


def test_every_detector_carrier_corpus_and_extra_is_listed():
    extras = tomllib.loads(text_of(ROOT / "pyproject.toml"))["project"]["optional-dependencies"]
    frozen = {path.name.partition("@")[0] for path in (ROOT / "corpora").glob("*@*")}
    assert first_column(section("reference/detectors.md", "Extras")) == set(extras)
    assert first_column(text_of("reference/detectors.md").partition("\n## ")[0]) >= set(ADAPTERS)
    assert first_column(text_of("reference/corpora.md").partition("\n## ")[0]) == {
        *frozen,
        "limits",
        "probes",
    }
    assert first_column(text_of("reference/carriers.md")) >= set(CARRIERS)


# The reference's examples


def test_the_fixtures_example_passes(pytester):
    pytester.makepyfile(blocks("reference/fixtures.md", "python")[0])
    pytester.runpytest().assert_outcomes(passed=23)


def test_the_pack_example_generates(tmp_path):
    (tmp_path / "pack.toml").write_text(blocks("reference/packs.md", "toml")[0], encoding="utf-8")
    documents = generate(load_pack(tmp_path))
    assert {span.entity for document in documents for span in document.spans} == {"EMPLOYEE_NUMBER", "PERSON"}


def test_the_floors_example_matches_cells(pytester):
    pytester.makepyprojecttoml(blocks("reference/configuration.md", "toml")[1])
    assert pytester.runpytest("--piiguard=rules", "--collect-only").ret == 0
