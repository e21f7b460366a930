import json
import random

import pytest

from pytest_piiguard.baseline.changes import follow_pins, uncovered
from pytest_piiguard.baseline.pins import Pin
from pytest_piiguard.baseline.record import Numbered, Seen
from pytest_piiguard.model import Document

from .support import ACCEPT, BADGE, EMAIL, detects

LINES = [
    "09:00 login by nora.whitfield@example.org",
    "09:01 cache warmed",
    "09:02 badge XQ731904 opened the door",
    "09:03 mail to tim@example.net and ann@example.com",
]
SECRETS = ["nora", "whitfield", "731904", "tim@", "warmed"]
NO_DOTS = r"[a-z]+@[a-z]+\.[a-z]+"


def write(project, lines, name="app.log"):
    path = project.path / name
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def baseline(project):
    return project.path / "piiguard-baseline/mine.detect/app/en.txt"


@pytest.fixture
def logs(project):
    project.config('languages = ["en"]', corpora=["unlabelled:app.log"])
    detects(project, EMAIL=EMAIL, BADGE=BADGE)
    write(project, LINES)
    project.record()
    return project


def test_an_unchanged_detector_is_green_and_shows_no_recall(logs):
    before = logs.baselines()
    result = logs.record()
    result.assert_outcomes(passed=1)
    result.stdout.re_match_lines([r"pinned text \(no recall is known\)", r"app::en +4 +4 +0 +0$"])
    result.stdout.no_fnmatch_line("*precision*")
    assert logs.baselines() == before


def test_a_loss_gives_file_line_and_shape_and_nothing_holds_a_value(logs):
    detects(logs, "print('x')", EMAIL=NO_DOTS, BADGE=BADGE)
    result = logs.run("-v", "-l", *(f"--piiguard-report=r.{kind}" for kind in ("json", "md", "html")))
    assert result.ret == 1
    output = result.stdout.str()
    assert "1 pinned value is no longer masked" in output
    assert (
        "was ⟦aaaa.aaaaaaaaa@aaaaaaa.aaa⟧ (EMAIL), now aaaa.⟦aaaaaaaaa@aaaaaaa.aaa⟧  [app.log:1, " in output
    )
    files = [baseline(logs), *logs.path.glob("r.*")]
    for text in [output, *(file.read_text() for file in files)]:
        assert not [secret for secret in SECRETS if secret in text.lower().replace("ignora", "")]
    assert "app.log:1" in (logs.path / "r.md").read_text()
    assert "⟦nora.whitfield@example.org⟧" in logs.run("--piiguard-show-values").stdout.str()


def test_a_loss_takes_accept(logs):
    detects(logs, EMAIL=EMAIL)
    before = logs.baselines()
    assert logs.run("--snapshot-update").ret == 1
    assert logs.baselines() == before
    assert logs.run(*ACCEPT).ret == 0
    assert logs.run().ret == 0


def test_masking_more_passes_is_counted_and_is_pinned_by_a_recording(logs):
    detects(logs, EMAIL=EMAIL, OTHER_NAME=BADGE, TIME=r"\d\d:\d\d")
    report = logs.report()
    assert report["passed"]
    assert [(item["pinned"], item["kept"], item["gained"]) for item in report["pinned"]] == [(4, 4, 4)]
    logs.record()
    detects(logs, EMAIL=EMAIL, BADGE=BADGE)
    assert logs.run().ret == 1


def test_an_ignored_label_does_not_mask(logs):
    logs.config('languages = ["en"]\nlabels = { BADGE = "ignore" }', corpora=["unlabelled:app.log"])
    assert logs.run().ret == 1


@pytest.mark.parametrize(
    "lines",
    [
        [*LINES, "09:04 mail to eve@example.org"],
        ["08:59 started for al@example.org", *LINES],
        LINES[::-1],
        [LINES[0], *LINES[2:]],
        [LINES[0].replace("09:00", "09.00"), *LINES[1:]],
    ],
    ids=["appended", "prepended", "reordered", "a clean line deleted", "edited in place"],
)
def test_a_change_that_removes_no_evidence_is_green_and_hides_no_loss(logs, lines):
    write(logs, lines)
    assert logs.run().ret == 0
    detects(logs, EMAIL=NO_DOTS, BADGE=BADGE)
    assert logs.run("--snapshot-update").ret == 1


@pytest.mark.parametrize("lines", [LINES[1:], ["10:00 a new day for bo@example.org"]], ids=["cut", "rotated"])
def test_a_change_that_removes_evidence_takes_accept(logs, lines):
    write(logs, lines)
    result = logs.run("--snapshot-update")
    assert result.ret == 1
    result.stdout.fnmatch_lines(["*recorded value* gone from the corpus*"])
    assert logs.run(*ACCEPT).ret == 0
    assert logs.run().ret == 0


@pytest.mark.parametrize("added", [[], ["started"]])
def test_a_gain_in_a_line_of_the_same_shape_does_not_make_up_for_a_loss(logs, added):
    write(logs, ["by Anna", "by Nora"])
    detects(logs, PERSON="Anna")
    logs.run(*ACCEPT)
    write(logs, [*added, "by Anna", "by Nora"])
    detects(logs, PERSON="Nora")
    assert logs.run("--snapshot-update").ret == 1


def test_a_line_that_may_be_new_or_may_have_got_worse_is_not_yet_recorded(logs):
    write(logs, ["by Anna", "end"])
    detects(logs, PERSON="Anna")
    logs.run(*ACCEPT)
    write(logs, ["by Cron", "by Anna", "end"])
    result = logs.run()
    assert result.ret == 1
    result.stdout.fnmatch_lines(["*not yet recorded*"])
    logs.record()


def test_a_baseline_that_was_edited_is_damaged(logs):
    path = baseline(logs)
    path.write_text(path.read_text().replace(" at=15-41:EMAIL", ""))
    result = logs.run("--snapshot-update")
    assert result.ret == 1
    result.stdout.fnmatch_lines(["*en.txt:*: the baseline*"])


def test_a_folder_keeps_its_pins_when_a_file_is_rotated_and_hides_a_telling_name(project):
    detects(project, EMAIL=EMAIL)
    write(project, LINES, "app/web.log")
    write(project, LINES[:1], "app/Whitfield_Nora.txt")
    flags = ("--piiguard-corpus=unlabelled:app", "--piiguard-lang=en")
    project.record(*flags)
    (project.path / "app/web.log").rename(project.path / "app/web.log.1")
    write(project, ["10:00 a new day"], "app/web.log")
    assert project.run(*flags).ret == 0
    detects(project, EMAIL=NO_DOTS)
    output = project.run(*flags).stdout.str()
    assert "web.log.1:1" in output
    assert "Aaaaaaaaa_Aaaa.aaa:1" in output
    assert "Whitfield" not in output


def test_a_redactor_is_pinned_and_its_failure_does_not_pass_for_masking(logs):
    logs.detector(f"import re\ndef detect(text): return re.sub({EMAIL!r}, '<EMAIL>', text)")
    assert logs.run(*ACCEPT).ret == 0
    assert logs.run().ret == 0
    logs.detector("def detect(text): return '[SERVICE_UNAVAILABLE]'")
    assert logs.run().ret == 1


def test_rows_have_their_own_languages_under_workers(project):
    rows = [{"text": line, "language": language} for line in LINES for language in ("en", "pl")]
    write(project, map(json.dumps, rows), "app.jsonl")
    project.config("", corpora=["unlabelled:app.jsonl"])
    detects(project, EMAIL=EMAIL)
    project.record()
    detects(project, EMAIL=NO_DOTS)
    result = project.run("-n2", subprocess=True)
    result.assert_outcomes(failed=2)
    result.stdout.fnmatch_lines(["*app.jsonl:?, *"])


def test_it_needs_a_baseline(logs):
    logs.config("baseline = false", corpora=["unlabelled:app.log"])
    logs.run().stderr.fnmatch_lines(["*baseline: is false, and only a baseline can pin app"])


@pytest.mark.parametrize("seed", range(5))
def test_however_a_file_is_shuffled_and_added_to_no_pin_is_gone_and_a_lost_one_is_seen(seed):
    draw = random.Random(seed)

    def some(count):
        return [(draw.choice("abc"), draw.choice([(), (Pin(0, 2),), (Pin(0, 4),)])) for _ in range(count)]

    def losses(old, new):
        documents = [Document(str(n), "en", "abcd", fingerprint=shape) for n, (shape, _) in enumerate(new)]
        texts, gone = follow_pins(
            Numbered(Seen.pinned(shape, 4, pins) for shape, pins in old), documents, [p for _, p in new]
        )
        sure = [text for text in texts if text.before and not text.is_doubtful]
        return gone.size + sum(len(uncovered(text.document, text.before, text.now)) for text in sure)

    old = [("a", (Pin(0, 4),)), *some(30)]
    assert losses(old, draw.sample([*old, *some(5)], 36)) == 0
    assert losses(old, draw.sample([("a", ()), *old[1:]], 31)) > 0


def test_a_log_that_is_run_in_stretches_is_judged_and_counted_as_one(project, monkeypatch):
    monkeypatch.setattr("pytest_piiguard.gate.pinned.replay._TEXTS_AT_ONCE", 4)
    lines = [f"order {number} was sent to customer {80 + number}1234567 today" for number in range(10)]
    (project.path / "app.log").write_text("\n".join(lines))
    project.config('languages = ["en"]', corpora=["unlabelled:app.log"])
    source = "import re\ndetect = lambda t: 'The service is busy, please try again later.' if re.match('order [{}] ', t) else re.sub(r'\\d{{9}}', '<ID>', t)"
    project.detector(source.format("159"))
    project.record().stdout.fnmatch_lines(["*3 of 10 redacted texts are*"])
    project.detector(source.format("1589"))
    project.run().stdout.fnmatch_lines(["*app.log:9*"])
