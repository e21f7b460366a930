"""Format 3: small enough to commit, merged by git without an acceptance, and reached from the older formats."""

import os
import random
import re
import subprocess
import sys

import pytest

from benchmarks.fault_injection import measured
from pytest_piiguard.baseline.folder import Baseline, Contents, text_of
from pytest_piiguard.baseline.lines import paragraphs_of
from pytest_piiguard.baseline.manifest import Manifest
from pytest_piiguard.corpus.store import open_frozen
from pytest_piiguard.model import Prediction

from ..report.support import printed
from ..support.old_formats import as_old_format
from ..support.project import PESELS, document, tickets
from .test_git import git

PATTERNS = {
    "EMAIL": r"[\w.+-]+@[\w-]+\.[\w.-]+",
    "PHONE": r"\(?\b\d{3}\)?[-. ]?\d{3}[-. ]?\d{4}\b",
    "US_SSN": r"\b\d{3}-\d{2}-\d{4}\b",
    "CREDIT_CARD": r"\b(?:\d[ -]?){13,16}\b",
}


def guard(project, **changed):
    """Writes a detector with one line for each pattern, and blank lines between them, so that git merges edits."""
    lines = [f"    {name!r}: re.compile({pattern!r}),\n\n" for name, pattern in (PATTERNS | changed).items()]
    project.detector(
        "import re\nPATTERNS = {\n" + "".join(lines) + "}\n"
        "def detect(text):\n"
        "    return [(*m.span(), label) for label, p in PATTERNS.items() for m in p.finditer(text)]\n"
    )


def test_a_bare_recording_of_four_patterns_is_small_and_stores_each_probe_once(project):
    (project.path / "pyproject.toml").unlink()
    guard(project)
    project.record()
    files = project.baselines()
    assert len(files) <= 55
    assert sum(text.count(b"\n") for text in files.values()) <= 12_000
    probes = [
        line
        for line in files[project.baseline().parents[1] / "probes/pinned.txt"].split(b"\n")
        if line[:1] == b'"'
    ]
    assert len(probes) == len(set(probes)) > 100
    assert "lines=0 others=leak" in project.stored("ADDRESS", "core", "pl")


@pytest.mark.parametrize("seed", range(12))
def test_however_much_leaks_a_record_reads_back_with_every_fault(seed):
    draw = random.Random(seed)
    documents = open_frozen("core@2").documents(draw.choice(["pl", "zh", "hi", "en-GB"]))
    share = draw.choice([0, 0.02, 0.3, 0.5, 0.9])
    predictions = [
        [
            Prediction(start + (draw.random() < 0.2), end, draw.choice([entity, "OTHER"]))
            for start, end, entity, _ in one.spans
            if draw.random() < share and end - start > 1
        ]
        for one in documents
    ]
    items = measured("core", documents, predictions, "core@2", draw.choice(["masked", "typed", "exact"]))
    text = text_of(Contents([{key: paragraphs_of(key, one.record) for key, one in items.items()}]))
    baseline = Baseline({f"core/{documents[0].language}.txt": text, "manifest.json": Manifest().text})
    assert {key: baseline.read(key) for key in baseline.keys} == {
        key: one.record for key, one in items.items()
    }


def test_a_cell_that_lists_only_its_masked_values_loses_no_verdict(project):
    project.config('languages = ["pl"]\nentities = ["PESEL"]', ["core"])
    first, second = re.findall(
        r"\b\d{11}\b",
        " ".join(
            one.text[span.start : span.end]
            for one in open_frozen("core@2").documents("pl")
            for span in one.spans
            if span.entity == "PESEL"
        ),
    )[:2]
    project.masks(first, second[:5])
    project.record()
    assert len(project.stored("PESEL", "core").splitlines()) < 15
    for masks, status in [((first, second), 0), ((second[:5],), 1), ((first, second[:4]), 1)]:
        project.masks(*masks)
        assert project.run("-k", "PESEL").ret == status
    path = project.baseline().parents[1] / "core/pl.txt"
    path.write_text(re.sub(r"(?m)^pl-\S+ \S+ masked\n", "", path.read_text()))
    project.masks(second[:5])
    project.run("-k", "PESEL").stdout.fnmatch_lines(["*counts do not match its lines*"])


WIDER = {"EMAIL": r"[\w.+'-]+@[\w-]+\.[\w.-]+"}, {"US_SSN": r"\b\d{3}[- ]\d{2}[- ]\d{4}\b"}
NARROWER = {"EMAIL": r"[\w.-]+@[\w-]+\.[\w.-]+"}, {"US_SSN": r"\b[0-7]\d{2}-\d{2}-\d{4}\b"}
WITH_NEW_ALARMS = {"PHONE": PATTERNS["PHONE"] + r"|\b\d{8}\b"}, {"US_SSN": r"\b\d{3}-?\d{2}-?\d{4}\b"}
NEW = {"BADGE": r"\bEMP-\d{6}\b"}, {"EMAIL": WIDER[0]["EMAIL"]}


def merged(project, ours, theirs):
    """Changes one pattern on each of two branches, accepts what that takes there, and merges them."""
    log = "mail o'hara+x@example.org, ssn 812 44 1234 or 812-44-1234, id 40017723, ref 400177235\n"
    (project.path / "app.log").write_text(log * 3)
    (project.path / ".gitignore").write_text("__pycache__\n.pytest_cache\nrunpytest*\nstd*\n")
    project.config('languages = ["en", "de"]', ["core", "unlabelled:app.log"], probes=True)
    config = project.path / "pyproject.toml"
    config.write_text(
        config.read_text().replace('"unlabelled:app.log"', '{ path = "unlabelled:app.log", language = "en" }')
    )

    def commit(**changed):
        guard(project, **changed)
        project.record("--piiguard-accept")
        git(project, "add", ".")
        git(project, "commit", "-m", "Record")

    git(project, "init", "-b", "main")
    commit()
    git(project, "checkout", "-b", "theirs")
    commit(**theirs)
    git(project, "checkout", "main")
    commit(**ours)
    git(project, "merge", "theirs")
    return git(project, "diff", "--name-only", "--diff-filter=U").stdout.split()


@pytest.mark.parametrize(
    "changes", [WIDER, NARROWER, WITH_NEW_ALARMS, NEW], ids=["wider", "narrower", "alarms", "new"]
)
def test_two_branches_that_change_different_patterns_merge_with_no_acceptance(project, changes):
    ours, theirs = changes
    conflicts = merged(project, ours, theirs)
    assert "mine.py" not in conflicts
    if changes in (WIDER, NARROWER):  # the others also change what is masked in the other pattern's probes
        assert not [name for name in conflicts if "probes" in name]
    unsettled = project.baselines()
    # The merge cannot hide a loss in a third pattern.
    guard(project, **ours, **theirs, CREDIT_CARD=r"\b\d{16}\b")
    assert project.run("--snapshot-update").ret == 1
    for path, text in unsettled.items():
        path.write_bytes(text)
    guard(project, **ours, **theirs)
    project.record()
    assert not any(b"<<<<<<<" in text for text in project.baselines().values())
    assert project.run().ret == 0


def test_a_merge_keeps_what_each_branch_gained_and_a_partly_settled_file_keeps_its_conflict(project):
    ours, theirs = WIDER
    assert "piiguard-baseline/mine.detect/app/en.txt" in merged(project, ours, theirs)
    for lost in (ours, theirs):
        guard(project, **lost)
        assert project.run("--snapshot-update", "piiguard::app").ret == 1
    guard(project, **ours, **theirs)
    git(project, "add", ".")  # git now forgets the base, and only the markers are left
    project.record()
    assert project.run().ret == 0


def test_one_item_of_a_file_in_conflict_can_be_settled_alone(project):
    project.masks(PESELS[0])
    project.record()
    ours = project.baseline().read_text()
    project.masks(PESELS[1], "reklamacji")
    project.record("--piiguard-accept")
    project.baseline().write_text(
        f"<<<<<<< HEAD\n{ours}=======\n{project.baseline().read_text()}>>>>>>> other\n"
    )
    project.masks(*PESELS[:2])
    project.record("-k", "PESEL")
    result = project.run()
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["*merge conflict markers", "this run holds against both sides*"])
    project.record()
    assert "<<<<<<<" not in project.baseline().read_text()


@pytest.fixture
def old(project):
    """A project in format 2, with two languages, whose detector has since got better."""
    project.corpus([{**row, "language": language} for language in ("en", "pl") for row in tickets()])
    project.masks(*PESELS[:2])
    project.record()
    as_old_format(project, 2)
    project.masks(*PESELS[:3])
    return project


def test_an_update_of_one_item_rewrites_an_old_folder_whole(old, capsys):
    git(old, "init")
    git(old, "add", "piiguard-baseline")
    git(old, "commit", "-m", "Record")
    old.record("piiguard::tickets::pl::PESEL")
    assert sorted(path.name for path in old.baselines()) == ["en.txt", "manifest.json", "pl.txt"]
    assert "nothing got worse; 1 fix" in printed(capsys, "diff")
    old.masks(PESELS[0])
    old.run().assert_outcomes(failed=2, passed=2)


def test_an_interrupted_run_leaves_an_old_folder_as_it_was(old):
    before = old.baselines()
    old.detector(
        "def detect(text, language):\n    if language == 'pl': raise KeyboardInterrupt\n    return [(13, 24, 'PESEL')]"
    )
    result = old.pytester.runpytest("--piiguard=mine:detect", "--snapshot-update", no_reraise_ctrlc=True)
    assert (result.ret, old.baselines()) == (pytest.ExitCode.INTERRUPTED, before)


@pytest.mark.parametrize("renames", range(3))
def test_a_process_that_is_killed_during_the_rewrite_leaves_the_old_verdicts(old, renames):
    old.pytester.makeconftest(
        f"""
        import os, signal
        replace, calls = os.replace, []
        def killing(source, target):
            if "piiguard-baseline" in str(target) and (calls.append(target) or len(calls) > {renames}):
                os.kill(os.getpid(), signal.SIGTERM)
            replace(source, target)
        os.replace = killing
        """
    )
    assert old.run("--snapshot-update", subprocess=True).ret not in (0, 1)
    (old.path / "conftest.py").unlink()
    old.masks(*PESELS[:2])
    old.run().assert_outcomes(passed=4)
    old.record()
    assert sorted(path.name for path in old.baselines()) == ["en.txt", "manifest.json", "pl.txt"]


def test_a_full_disk_during_the_rewrite_leaves_an_old_folder_as_it_was(old, monkeypatch):
    before, replace = old.baselines(), os.replace

    def failing(source, target):
        if str(target).endswith("manifest.json"):
            raise OSError(28, "No space left on device")
        replace(source, target)

    monkeypatch.setattr(os, "replace", failing)
    assert (old.run("--snapshot-update").ret, old.baselines()) == (1, before)


def test_a_damaged_old_file_stops_the_rewrite_until_it_is_recorded_too(old):
    (old.baseline().parent / "en/PESEL.txt").write_text("")
    before = old.baselines()
    result = old.run("--snapshot-update", "--piiguard-lang=pl")
    assert (result.ret, old.baselines()) == (1, before)
    result.stdout.fnmatch_lines(
        ["nothing was recorded, since *piiguard::tickets::en::PESEL cannot be carried over*"]
    )
    old.record("--piiguard-accept")
    old.run().assert_outcomes(passed=4)


def test_shards_that_record_side_by_side_lose_nothing(project):
    languages = ["de", "en", "fr", "pl"]
    project.corpus(
        [document(code, "Mail a@b.org", ("a@b.org", "EMAIL"), language=code) for code in languages]
    )
    project.config("", probes=True)
    guard(project)
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-p",
        "no:cacheprovider",
        "--piiguard=mine:detect",
        "--snapshot-update",
    ]
    shards = [subprocess.Popen([*command, f"--piiguard-lang={code}"], cwd=project.path) for code in languages]
    assert [shard.wait() for shard in shards] == [0] * 4
    project.run().assert_outcomes(passed=12)


def test_the_seal_covers_the_counts(project):
    project.config('languages = ["pl"]\nentities = ["EMAIL"]', ["core"])
    guard(project)
    project.record()
    path = project.baseline().parents[1] / "core/pl.txt"
    path.write_text(
        re.sub(r"(gold=\d+) masked=\d+(.*) seal", r"\1 masked=0\2 others=leak seal", path.read_text())
    )
    guard(project, EMAIL="never")
    project.run("-kEMAIL").stdout.fnmatch_lines(["*counts do not match its lines*"])


def test_a_file_of_probes_that_is_cut_between_any_two_paragraphs_is_damaged(project):
    project.config('languages = ["en"]', ["probes"], probes=True)
    guard(project)
    project.record()
    path = project.baseline().parents[1] / "probes/pinned.txt"
    paragraphs = path.read_text().split("\n\n")
    assert paragraphs[-1].split("\n")[1].startswith("counts: ")
    for size in range(1, len(paragraphs)):
        path.write_text("\n\n".join(paragraphs[:size]) + "\n")
        assert project.run("--snapshot-update").ret == 1


def merge_branches(project, write, base, ours, theirs):
    """Records the probes of three versions of a detector, as a base and two branches, and merges them."""
    project.config('languages = ["en"]', ["probes"], probes=True)
    git(project, "init", "-b", "main")
    for version, branch in ((base, "-Bmain"), (theirs, "-btheirs"), (ours, "main")):
        git(project, "checkout", branch)
        write(version)
        project.record("--piiguard-accept")
        git(project, "add", "piiguard-baseline")
        git(project, "commit", "-m", "Record")
    assert git(project, "merge", "theirs").returncode == 1


@pytest.mark.parametrize("first", ["{3,5}", "{4}"], ids=["wider", "narrower"])
def test_a_probe_that_one_branch_made_does_not_pin_what_the_other_gave_up(project, first):
    def write(counts):
        project.detector(
            "import re\n"
            f"ACCOUNT, BADGE = re.compile(r'\\bACC-\\d{counts[0]}\\b'), re.compile(r'\\bEMP-\\d{counts[1]}\\b')\n"
            "def detect(text): return BADGE.sub('[HIDDEN]', ACCOUNT.sub('[HIDDEN]', text))\n"
        )

    merge_branches(project, write, ("{4,5}", "{5,6}"), (first, "{5,6}"), ("{4,5}", "{5}"))
    for lost in (("{5}", "{5}"), (first, "{6}")):
        write(lost)
        assert project.run("--snapshot-update").ret == 1
    write((first, "{5}"))
    project.record()
    assert project.run().ret == 0


LISTED = {"Wojtaszek", "Brzeczyk", "Okonkwo"}


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [({"Kowalczuk"}, {"Malinowsk"}), ({"Brzeczyk"}, {"Kowalski"}), ({"Li Wei"}, {"Kowalczuk", "Okonkwo"})],
    ids=["both add", "one replaces the other's", "other shapes"],
)
def test_a_merge_of_two_changes_to_a_loaded_list_loses_no_word(project, ours, theirs):
    def write(words):
        (project.path / "deny.txt").write_text("\n".join(sorted(words)))

    project.detector(
        "import re, pathlib\n"
        "DENY = re.compile('|'.join(pathlib.Path('deny.txt').read_text().splitlines()))\n"
        "def detect(text): return [(*m.span(), 'PERSON') for m in DENY.finditer(text)]\n"
    )
    merge_branches(project, write, LISTED, LISTED ^ ours, LISTED ^ theirs)
    both = LISTED ^ ours ^ theirs
    for word in sorted(both):
        for words in (both - {word}, both - {word} | {word[:-1] + "x"}):
            write(words)
            assert project.run("--snapshot-update").ret == 1, words
    write(both)
    git(project, "add", "piiguard-baseline")
    project.run("--snapshot-update").stdout.fnmatch_lines(["*git checkout --merge*"])
    git(project, "checkout", "--merge", "piiguard-baseline/mine.detect/probes/pinned.txt")
    project.record()
    assert project.run().ret == 0
