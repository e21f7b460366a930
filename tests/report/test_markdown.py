"""The summary for a pull request."""

import shlex

from ..support.project import ORDER, PESELS, document
from .support import EVERY_FORMAT, MARKDOWN, Parsed, printed, saved


def summary(project, *arguments):
    project.run(*EVERY_FORMAT, *arguments)
    return (project.path / "run.md").read_text(encoding="utf-8")


def commands(text):
    return [shlex.split(token.content)[1:] for token in MARKDOWN.parse(text) if token.type == "fence"]


def test_it_tells_what_changed_and_its_commands_work(project, capsys):
    project.config('detectors."mine:detect".version = "1.0"')
    project.masks(*PESELS[:3])
    project.record()
    project.config('detectors."mine:detect".version = "2.0"')
    project.masks(PESELS[0], PESELS[1][:6], *PESELS[2:], ORDER)
    text = summary(project, "--piiguard-show-values")
    assert text.startswith("## ❌ piiguard failed")
    for part in (
        "1 new leak, 4 new false alarms, 1 fix. 2 items: 2 failed.",
        "`version 1.0 -> 2.0`",
        f"{PESELS[1][:6]}⟦{PESELS[1][6:]}⟧",
        f"⟦{ORDER}⟧.` masked, but is order_number",
        f"⟦{PESELS[3]}⟧",
    ):
        assert part in text
    assert printed(capsys, "report", "run.json") == text
    printed(capsys, "report", "run.json", "-o", "later.html")
    assert (project.path / "later.html").read_bytes() == (project.path / "run.html").read_bytes()

    reproduce, accept, alarms_alone, leak_alone = commands(text)
    assert alarms_alone[:-1] == leak_alone[:-1]
    assert alarms_alone[-1] != leak_alone[-1]
    project.pytester.runpytest(*reproduce).assert_outcomes(failed=2)
    project.pytester.runpytest(*accept).assert_outcomes(passed=2)
    text = summary(project)
    assert text.startswith("## ✅ piiguard passed")
    assert "Nothing changed since the baseline" in text
    assert commands(text) == []


def test_a_value_that_leaks_elsewhere_is_no_fix(project):
    project.masks(PESELS[0][:6], PESELS[1][:3])
    project.record()
    project.masks(PESELS[0][6:], PESELS[1][:6])
    text = summary(project)
    assert "1 larger leak, 1 fix." in text
    assert "was left visible and still is in part" in text


def test_the_command_to_accept_accepts_nothing_unseen(project):
    project.corpus([document(f"t{n}", f"nr {PESELS[0]}", (PESELS[0], f"KIND_{n}")) for n in range(10)])
    project.record()
    project.masks()
    assert "piiguard::tickets::pl" in commands(summary(project))[1]
    project.pytester.runpytest(*commands(summary(project, "-k", "not KIND_9"))[1])
    project.run().assert_outcomes(passed=10, failed=1)


def test_every_cause_of_a_red_run_is_told(project):
    text = summary(project)
    assert "and 1 more: no baseline" in text
    project.pytester.runpytest(*commands(text)[-1]).assert_outcomes(passed=2)
    project.config("floors.tickets.pl.PESEL = { recall = 0.9 }")
    project.masks(*PESELS[1:])
    assert "recall 0.750 (3/4, 95% 0.301-0.954) is under the floor 0.9" in summary(project)
    project.baseline().write_text("<<<<<<< HEAD\n")
    assert "the baseline has merge conflict markers" in summary(project)
    project.detector("def detect(text):\n    raise OSError(text)")
    text = summary(project)
    assert text.startswith("## ❌")
    assert "the detector failed on document t0" in text


def test_the_step_summary_is_appended_to_and_cannot_turn_a_run_red(project, monkeypatch):
    step = project.path / "step.md"
    step.write_text("An earlier step")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(step))
    project.record()
    assert step.read_text(encoding="utf-8").startswith("An earlier step\n## ✅ piiguard passed")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(step / "below a file"))
    result = project.run()
    assert result.ret == 0
    result.stdout.fnmatch_lines(["GITHUB_STEP_SUMMARY: *cannot be written*"])


def test_it_fits_a_comment_whatever_the_text(project, capsys):
    long = "\U000e0001" * 300
    value = f"{long}1{long}"
    rows = [
        document(f"{n}{long}", f"{long} {value}", (value, f"KIND_{n % 12}", {long: f"{long}{n % 2}"}))
        for n in range(48)
    ]
    project.corpus(rows)
    project.masks("1")
    project.record()
    project.masks()
    saved(project, "run", "--piiguard-show-values", "--tb=no")
    text = printed(capsys, "report", "run.json")
    assert len(text.encode()) <= 65_536
    assert "48 new leaks" in text
    assert len(commands(text)) == 2
    assert Parsed(MARKDOWN.render(text)).prose.strip().endswith("The HTML report has them.")
