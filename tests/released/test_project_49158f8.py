"""A user's project that was recorded with commit 49158f8 stays green and untouched, and still catches leaks.

Nothing in `project-49158f8/` may be edited or recorded again: a failure here means that the plugin broke a
promise. Its tickets, log and names are model-written and made up.

These commands recorded it. At the start, `rules.json` allowed staff ids of `{5,6}` digits.

    export PYTHONDONTWRITEBYTECODE=1 PYTEST_ADDOPTS="-q -p no:cacheprovider"
    pytest --piiguard=privacy:detect --snapshot-update
    sed -i 's/{5,6}/{6}/' rules.json
    pytest --piiguard=privacy:detect --snapshot-update --piiguard-accept --piiguard-reason="Badges with five digits were withdrawn."
    pytest --piiguard-config=dutch.toml --piiguard=dutch --snapshot-update
    pytest --piiguard-config=scanner.toml --piiguard=scanner:detect --snapshot-update
    for guard in stream messages json log blocker; do
        pytest --piiguard-config=guards.toml --piiguard=$guard --snapshot-update
    done
    python proxy.py 8764 8765 & sleep 1
    pytest --piiguard-config=guards.toml --piiguard=gateway:http://127.0.0.1:8764/v1 --snapshot-update
    kill $!
    pytest --piiguard-config=chat.toml --piiguard-roundtrip=chat:names --piiguard-corpus=roundtrip@2 --snapshot-update
    git init && git add . && git commit -m "Record the gates"
    pytest --piiguard=privacy:detect --piiguard-report=green.json
    sed -i 's/{6}/{7}/' rules.json
    pytest --piiguard=privacy:detect --piiguard-report=red.json
    git checkout rules.json && rm -rf .git
"""

import json
import socket
import subprocess
import sys
import tomllib
from contextlib import contextmanager
from pathlib import Path

import pytest

from ..study.curves import command
from .support import contents

RECORDED = Path(__file__).parent / "project-49158f8"
REASON = "Badges with five digits were withdrawn."
REPORTS = ["green.json", "red.json"]
SECTIONS = ["cells", "false_alarms", "pinned", "valid_results", "round_trips"]

# Each gate has its flags and the number of its items. The gateway's URL is known only once it listens.
GATES = {
    "patterns": ("--piiguard=privacy:detect", 7),
    "dutch": ("--piiguard-config=dutch.toml --piiguard=dutch", 5),
    "black box": ("--piiguard-config=scanner.toml --piiguard=scanner:detect", 1),
    "stream": ("--piiguard-config=guards.toml --piiguard=stream", 5),
    "messages": ("--piiguard-config=guards.toml --piiguard=messages", 5),
    "json": ("--piiguard-config=guards.toml --piiguard=json", 5),
    "log": ("--piiguard-config=guards.toml --piiguard=log", 5),
    "blocker": ("--piiguard-config=guards.toml --piiguard=blocker", 3),
    "gateway": ("--piiguard-config=guards.toml", 5),
    "conversations": ("--piiguard-config=chat.toml --piiguard-roundtrip=chat:names", 11),
}

PROBES, UNLABELLED, EMAIL = "probes::en::pinned", "app::en::pinned", "tickets::en::EMAIL"

# Each edit has its gate, the file, the old and the new text, and the items that must then have regressed.
EDITS = {
    "a pattern in source": ("patterns", "privacy.py", r"[\w.+-]+@", r"[\w.-]+@", {PROBES, UNLABELLED, EMAIL}),
    "a checksum": (
        "patterns",
        "privacy.py",
        "% 10 == 0",
        "% 20 == 0",
        {PROBES, UNLABELLED, "tickets::en::CREDIT_CARD"},
    ),
    "a rule in JSON": ("patterns", "rules.json", r"B\\d{2}", r"B0\\d", {PROBES}),
    "a name leaves the deny list": ("patterns", "names.txt", "Caspar Thornwick\n", "", {PROBES}),
    "unlabelled text": ("patterns", "rules.json", "EMP-", "EMP-(?!550132)", {UNLABELLED}),
    "labelled text": ("patterns", "privacy.py", r'r"\b(?:"', r'r"(?<!by )\b(?:"', {"tickets::en::PERSON"}),
    "core@2": ("dutch", "privacy.py", "[ -]?", " ?", {"core::nl::CREDIT_CARD"}),
    "world": ("dutch", "rules.json", "{9}", "{8}", {"world::nl::NL_VAT"}),
    "black-box probes": ("black box", "scanner.py", "<= 12", "<= 11", {PROBES}),
    "stream": ("stream", "guards.py", 'yield mask("".join(chunks))', "yield from map(mask, chunks)", {EMAIL}),
    "messages": (
        "messages",
        "guards.py",
        "[scrub(message) for",
        '[scrub(message) if message["role"] == "user" else message for',
        {EMAIL},
    ),
    "json": ("json", "guards.py", "[scrub(inner) for inner in value]", "value", {EMAIL}),
    "a result that is not valid": (
        "json",
        "guards.py",
        "[scrub(inner) for inner in value]",
        "[]",
        {"tickets::en::valid_results"},
    ),
    "log": (
        "log",
        "guards.py",
        "format(self, record):\n        return mask(super().format(record))",
        "formatMessage(self, record):\n        return mask(super().formatMessage(record))",
        {EMAIL},
    ),
    "blocker": ("blocker", "guards.py", "EMAIL.search", "EMAIL.match", {EMAIL, UNLABELLED}),
    "a gateway's requests": ("gateway", "proxy.py", "forward(scrub(request))", "forward(request)", {EMAIL}),
    "a gateway's streams": ("gateway", "proxy.py", "scrub(joined(events))", "scrub(events)", {EMAIL}),
    "conversations": (
        "conversations",
        "chat.py",
        "{} if vault is None else vault",
        "{}",
        {"roundtrip::pl::turns_not_merged", "roundtrip::pl::turns_restored"},
    ),
}


def edit(name, old, new):
    path = Path(name)
    text = path.read_bytes()
    assert text.count(old.encode()) == 1
    path.write_bytes(text.replace(old.encode(), new.encode()))


@contextmanager
def gateway():
    """Starts the project's proxy and gives its URL. Both ports are free ones, and not those of the recording.

    Only the config can name the upstream's port, so the copy's config names the free one for this long.
    """
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        port = reserved.getsockname()[1]
        arguments = [sys.executable, "proxy.py", "0", str(port)]
        with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as proxy:
            try:
                url = proxy.stdout.readline().strip()
                assert url, "the proxy did not start"
                # The port was held until now so that the proxy could not take it for itself.
                reserved.close()
                edit("guards.toml", "upstream_port = 8765", f"upstream_port = {port}")
                yield url
                edit("guards.toml", f"upstream_port = {port}", "upstream_port = 8765")
            finally:
                proxy.kill()


@pytest.fixture
def copy(copy_of):
    return copy_of(RECORDED)


@pytest.fixture
def run(copy, pytester):
    """Runs one of the gates in the copy."""

    def run(gate, *more):
        flags = ["-p", "no:cacheprovider", *GATES[gate][0].split(), *more]
        if gate != "gateway":
            return pytester.runpytest_inprocess(*flags)
        with gateway() as url:
            return pytester.runpytest_inprocess(*flags, f"--piiguard=gateway:{url}")

    return run


@pytest.fixture
def report(run, tmp_path):
    """Runs one of the gates, and gives its result and its JSON report."""

    def report(gate, *more):
        path = tmp_path / "run.json"
        result = run(gate, f"--piiguard-report={path}", *more)
        return result, json.loads(path.read_text(encoding="utf-8"))

    return report


def standings(report):
    """How each item of a JSON report stands to its baseline."""
    items = [item for section in SECTIONS for item in report[section]]
    return {"{corpus}::{language}::{entity}".format(**item): item["baseline"]["standing"] for item in items}


def assert_green(result, gate):
    result.assert_outcomes(passed=GATES[gate][1])
    assert result.ret == 0


@pytest.mark.parametrize("gate", GATES)
def test_it_is_green_and_untouched(copy, report, gate):
    result, written = report(gate)
    assert_green(result, gate)
    assert list(standings(written).values()) == ["held"] * GATES[gate][1]
    assert contents(copy) == contents(RECORDED)


def test_it_is_green_in_a_new_process_with_workers(copy, pytester):
    flags = ["-p", "no:cacheprovider", GATES["patterns"][0], "--numprocesses=2"]
    assert_green(pytester.runpytest_subprocess(*flags), "patterns")
    assert contents(copy) == contents(RECORDED)


@pytest.mark.parametrize("rewritten", [False, True], ids=["as it is", "in format 3"])
@pytest.mark.parametrize(("gate", "name", "old", "new", "lost"), EDITS.values(), ids=EDITS)
def test_an_edit_that_leaks_turns_it_red(copy, run, report, gate, name, old, new, lost, rewritten):
    if rewritten:
        assert_green(run(gate, "--snapshot-update"), gate)
    edit(name, old, new)
    before = contents(copy)
    result, written = report(gate)
    assert result.ret == 1
    assert written["unscored"] == []
    assert lost <= {item for item, standing in standings(written).items() if standing == "regressed"}
    assert contents(copy) == before


@pytest.mark.parametrize("gate", GATES)
def test_it_is_rewritten_in_format_3_without_accepting_anything(copy, run, gate):
    assert_green(run(gate, "--snapshot-update"), gate)
    (manifest,) = copy.glob("piiguard-baseline/*/manifest.json")
    assert not [*manifest.parent.glob("*/*/*.txt"), *manifest.parent.glob("*.txt")]
    assert_green(run(gate), gate)


def test_a_recording_takes_loaded_text_out_of_its_probes_and_pins_it_by_reference(copy, run):
    probes = copy / "piiguard-baseline/privacy.detect/probes/en/pinned.txt"
    assert "EMP-" in probes.read_text(encoding="utf-8")
    run("patterns").stdout.fnmatch_lines(
        ["probes: the baseline may repeat private text that the detector loads*"]
    )
    Path("privacy.py").write_bytes(Path("privacy.py").read_bytes().replace(b"RULES", b"RENAMED"))
    edit("rules.json", "{6}", "{6,7}")
    run("patterns", "--snapshot-update")
    assert "EMP" not in (probes.parents[1] / "pinned.txt").read_text(encoding="utf-8")
    run("patterns").stdout.no_fnmatch_line("probes: *--snapshot-update*")
    edit("rules.json", r"B\\d{2}", r"B0\\d")
    assert run("patterns", f"piiguard::{PROBES}").ret == 1


def test_a_new_report_shows_why_a_loss_was_accepted(report, tmp_path):
    _, written = report("patterns", f"--piiguard-report={tmp_path / 'run.md'}")
    (accepted,) = written["provenance"]["accepted"]
    assert accepted["reason"] == REASON
    assert accepted["items"]["tickets::en::STAFF_ID"] == 1
    assert REASON in (tmp_path / "run.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", REPORTS)
@pytest.mark.parametrize("ending", ["md", "html"])
def test_its_reports_become_pages(copy, capsys, tmp_path, name, ending):
    page = tmp_path / f"run.{ending}"
    code, _, err = command(capsys, "report", name, "-o", page)
    assert code == 0, err
    commit = json.loads((copy / name).read_text(encoding="utf-8"))["provenance"]["commit"]
    for fact in ("privacy.detect", "probes", REASON, commit[:7]):
        assert fact in page.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("name", "status", "lost"),
    [("green.json", 0, set()), ("red.json", 1, {PROBES, UNLABELLED, "tickets::en::STAFF_ID"})],
    ids=REPORTS,
)
def test_merging_keeps_the_verdicts_of_its_reports(copy, capsys, tmp_path, name, status, lost):
    code, _, err = command(capsys, "merge", name, "-o", tmp_path / "merged.json")
    assert code == status, err
    merged = standings(json.loads((tmp_path / "merged.json").read_text(encoding="utf-8")))
    assert len(merged) == GATES["patterns"][1]
    assert {item for item, standing in merged.items() if standing != "held"} == lost


@pytest.mark.parametrize("name", REPORTS)
def test_floors_are_derived_from_its_reports(copy, capsys, name):
    code, out, err = command(capsys, "floors", name)
    assert code == 0, err
    floors = tomllib.loads(out)["tool"]["piiguard"]["floors"]
    assert floors["tickets"]["en"]["PERSON"] == {"recall": 0.65, "precision": 0.99}


def test_its_reports_can_be_compared(copy, capsys):
    code, out, err = command(capsys, "compare", *REPORTS)
    assert code == 0, err
    # Of the 37 labelled values, the red run masks one fewer.
    for fact in ("STAFF_ID", "35/37", "34/37"):
        assert fact in out
