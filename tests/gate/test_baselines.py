"""Recording, and what turns a recorded gate red or leaves it green."""

import os
import re
import stat

import pytest

from ..support.project import ALARMS, ITEM, ORDER, PESELS, document, tickets

A, B, C, D = PESELS


def test_an_unchanged_detector_is_green(project):
    project.masks(A, B)
    project.record()
    project.run().assert_outcomes(passed=2)


def test_one_digit_left_visible_is_red(project):
    project.record()
    project.masks(A[:-1], B, C, D)
    result = project.run("--piiguard-show-values")
    result.assert_outcomes(failed=1, passed=1)
    lines = result.outlines
    first = lines.index("1 value newly leaks (masked 1.00 -> 0.75, 3/4)")
    text, carets = lines[first + 2 : first + 4]
    assert text.startswith(f"  Mój PESEL to {A}, ")
    assert carets == " " * (text.index(A) + 10) + "^ left visible  [tickets.jsonl:1, t0 13-24]"
    assert f"to accept: pytest --piiguard=mine:detect {ITEM} --snapshot-update --piiguard-accept" in lines


def test_one_fixed_and_one_lost_is_red_though_recall_is_equal(project):
    project.masks(A, B, C)
    project.record()
    project.masks(B, C, D)
    result = project.run()
    assert result.ret == 1
    result.stdout.fnmatch_lines(["1 value newly leaks (masked 0.75 -> 0.75, 3/4); 1 improved"])


@pytest.mark.parametrize("masked", [A[:4], A[-9:]], ids=["more", "elsewhere"])
def test_a_known_leak_that_shows_new_characters_is_red(project, masked):
    project.masks(A[:8], B, C, D)
    project.record()
    project.masks(masked, B, C, D)
    project.run().stdout.fnmatch_lines(["1 value leaks more*", f"FAILED {ITEM}*"])


@pytest.mark.parametrize("negatives", [True, False])
def test_masking_everything_is_red(project, negatives):
    project.corpus([row if negatives else {**row, "negatives": []} for row in tickets()])
    project.record()
    project.detector("detect = lambda text: [(0, len(text), 'PESEL')]")
    result = project.run()
    result.assert_outcomes(failed=1, passed=1)
    result.stdout.fnmatch_lines(["* new false alarms (*overmasked 0.00 -> 1.00*", f"FAILED {ALARMS}*"])


def test_a_masked_hard_negative_is_red(project):
    project.record()
    project.masks(*PESELS, ORDER[:3])
    project.run().stdout.fnmatch_lines(["4 new false alarms*", "*masked, but is order_number*"])


def test_a_false_alarm_that_shrinks_or_splits_is_green(project):
    project.masks(*PESELS, "sprawa dotyczy reklamacji")
    project.record()
    project.masks(*PESELS, "sprawa", "reklamacji")
    project.run().assert_outcomes(passed=2)


def test_a_cue_word_masked_with_the_value_is_green(project):
    project.record()
    project.masks(*(f"PESEL to {pesel}" for pesel in PESELS))
    project.run().assert_outcomes(passed=2)


def test_a_value_masked_in_two_pieces_is_green(project):
    project.record()
    project.masks(A[:6], A[6:], B, C, D)
    project.run().assert_outcomes(passed=2)


def test_an_improvement_is_green_and_is_recorded_by_an_update(project):
    project.masks(A, B)
    project.record()
    before = project.baselines()
    project.masks(A, B, C)
    result = project.run()
    assert (result.ret, project.baselines()) == (0, before)
    result.stdout.fnmatch_lines(["1 improvement not yet recorded; to record: pytest * --snapshot-update"])
    project.record()
    project.masks(A, B)
    assert project.run().ret == 1


def test_an_update_leaves_a_new_leak_red_and_unrecorded_until_it_is_accepted(project):
    project.record()
    before = project.baseline().read_bytes()
    project.masks(A, B, C)
    assert project.run("--snapshot-update").ret == 1
    assert project.baseline().read_bytes() == before
    command = next(line for line in project.run().outlines if line.startswith("to accept: "))
    assert project.pytester.runpytest(*command.split()[3:]).ret == 0
    assert project.run().ret == 0


def test_accept_needs_an_update(project):
    project.run("--piiguard-accept").stderr.fnmatch_lines(["*--piiguard-accept goes with --snapshot-update"])


def test_losing_the_configured_match_is_red(project):
    project.config('match = "typed"')
    project.record()
    project.masks(*PESELS, label="NIP")
    project.run().stdout.fnmatch_lines(["4 values are no longer typed*", "*not typed, labelled NIP*"])


def test_another_match_is_not_comparable_and_cannot_excuse_a_leak(project):
    project.record()
    project.config('match = "exact"')
    project.run().stdout.fnmatch_lines(["not comparable: *match=masked*match=exact"])
    project.masks(A)
    assert project.run("--snapshot-update").ret == 1
    project.masks(*PESELS)
    project.record()


def test_items_without_a_baseline_make_one_failure(project):
    result = project.run()
    result.assert_outcomes(failed=1, skipped=1)
    result.stdout.fnmatch_lines(
        ["no baseline for 2 items*", "to record: pytest --piiguard=mine:detect piiguard --snapshot-update"]
    )
    result.stdout.fnmatch_lines(["  PESEL * 1.00 4/4 *"])
    assert project.baselines() == {}


def test_a_deleted_baseline_is_red_and_cannot_be_recorded_again_without_accepting(project):
    project.record()
    project.baseline().unlink()
    project.masks(A)
    for flags in ([], ["--snapshot-update"]):
        result = project.run(*flags)
        result.assert_outcomes(failed=2)
        result.stdout.fnmatch_lines(["what was recorded of tickets pl is gone from piiguard-baseline*"])
    project.record("--piiguard-accept")
    project.run().assert_outcomes(passed=2)


# Each has the edit, and how many of the file's two items it damages.
DAMAGE = {
    "markers": (lambda text: text.replace("counts: gold", "<<<<<<< HEAD\ncounts: gold"), 2),
    "a line from the other branch": (
        lambda text: text.replace("\nseen", "\nt0 13-24 leak=13-24\nseen", 1),
        1,
    ),
    "a line for another": (lambda text: re.sub("\nseen t0.*", "\nt0 13-24 leak=13-24", text, count=1), 1),
    "both headers": (lambda text: text.replace("match: masked", "match: masked\nmatch: found"), 2),
    "counts that do not fit": (lambda text: text.replace("masked=4", "masked=3"), 1),
    "an item cut out": (lambda text: text[: text.index("[false_alarms]")], 1),
    "cut short": (lambda text: text[: text.rindex("seen")], 1),
    "empty": (lambda text: "", 2),
    "newer format": (lambda text: text.replace("format 3", "format 4"), 2),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_baseline_is_red_until_it_is_regenerated(project, damage):
    project.record()
    whole = project.baseline().read_text()
    edit, damaged = DAMAGE[damage]
    project.baseline().write_text(edit(whole))
    result = project.run("--snapshot-update")
    result.assert_outcomes(failed=damaged, passed=2 - damaged)
    result.stdout.fnmatch_lines(["*pl.txt:*: the *", "*regenerate it: * --snapshot-update --piiguard-accept"])
    project.record("--piiguard-accept")
    assert project.baseline().read_text() == whole


def test_a_baseline_checked_out_on_windows_reads_the_same(project):
    project.masks(A)
    project.record()
    project.baseline().write_bytes(b"\xef\xbb\xbf" + project.baseline().read_bytes().replace(b"\n", b"\r\n"))
    project.run().assert_outcomes(passed=2)


def test_a_failure_names_the_versions_that_changed_and_the_shared_tags(project):
    project.config('[tool.piiguard.detectors."mine:detect"]\nversion = "1.0"')
    project.record()
    project.config('[tool.piiguard.detectors."mine:detect"]\nversion = "2.0"')
    project.masks(A, C)
    project.run().stdout.fnmatch_lines(
        ["2 values newly leak*", "version 1.0 -> 2.0", "all 2 have parity=odd"]
    )


def test_verbose_shows_every_value(project):
    project.record()
    project.masks()
    assert project.run().stdout.str().count("left visible  [") < project.run("-v").stdout.str().count(
        "left visible  ["
    )
    project.run().stdout.fnmatch_lines(
        ["  ... 1 more (-v shows all)", "hint: the detector returned nothing*"]
    )


@pytest.mark.parametrize("arguments", [[ITEM], ["-k", "PESEL"], ["--deselect", ALARMS]])
def test_updating_one_item_keeps_the_others(project, arguments):
    project.record()
    before = project.baselines()
    project.record(*arguments).assert_outcomes(passed=1, deselected=0 if arguments == [ITEM] else 1)
    assert project.baselines() == before


def test_the_users_own_snapshots_and_ours_leave_each_other_alone(project):
    project.pytester.makepyfile(test_own="def test_own(snapshot):\n    assert snapshot == 1")
    project.record("-W", "error")
    before = project.baselines()
    assert project.pytester.runpytest("--snapshot-update").ret == 0
    project.record("piiguard")
    assert project.baselines() == before
    project.run().assert_outcomes(passed=3)


def test_a_baseline_under_syrupys_folder_is_refused(project):
    project.config('baseline = "tests/__snapshots__/pii"')
    project.run().stderr.fnmatch_lines(["*cannot lie under __snapshots__*"])


def test_baseline_files_are_as_readable_as_other_files(project):
    project.record()
    mode = stat.S_IMODE((project.path / "mine.py").stat().st_mode)
    assert stat.S_IMODE(project.baseline().stat().st_mode) == mode


def test_an_interrupted_update_leaves_every_file_whole(project, monkeypatch):
    project.masks(A, ORDER)
    project.record()
    before = project.baselines()
    project.masks(*PESELS)
    replace, calls = os.replace, []

    def interrupted(source, target):
        if "piiguard-baseline" in str(target) and (calls.append(target) or len(calls) == 1):
            raise KeyboardInterrupt
        replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", interrupted)
        result = project.pytester.runpytest(
            "--piiguard=mine:detect", "--snapshot-update", no_reraise_ctrlc=True
        )
    assert result.ret == pytest.ExitCode.INTERRUPTED
    after = project.baselines()
    assert after.keys() == before.keys()
    project.run().assert_outcomes(passed=2)


def test_a_baseline_that_cannot_be_written_is_red(project):
    (project.path / "piiguard-baseline").write_text("a file in the way")
    result = project.run("--snapshot-update")
    assert result.ret == 1
    result.stdout.fnmatch_lines(["*the baseline cannot be *"])


def test_a_file_of_no_item_is_reported_and_kept(project):
    project.record()
    project.baseline().with_name("de.txt").write_text("old")
    project.record().stdout.fnmatch_lines(["baselines of no item, which can be deleted: *de.txt"])
    assert project.baseline().with_name("de.txt").exists()


def numbered(count):
    return [document(f"d{n}", f"PESEL {n:011}.", (f"{n:011}", "PESEL")) for n in range(count)]


def masks_range(project, start, stop):
    project.detector(f"detect = lambda text: [(6, 17, 'PESEL')] * ({start} <= int(text[6:17]) < {stop})")


@pytest.mark.parametrize(
    ("start", "stop", "status"),
    [(10, 60, 0), (5, 50, 0), (6, 50, 1), (30, 55, 1)],
    ids=["trades ten", "loses five", "loses six", "loses thirty and gains five"],
)
def test_significant_fails_only_a_net_loss_beyond_chance(project, start, stop, status):
    # Two items, so the level is 0.025: five losses have p = 0.031, and six have p = 0.016.
    project.config('regression = "significant"')
    project.corpus(numbered(100))
    masks_range(project, 0, 50)
    project.record()
    masks_range(project, start, stop)
    assert project.run().ret == project.run(ITEM).ret == status


def test_significant_does_not_let_updates_sink_the_baseline(project):
    project.config('regression = "significant"')
    project.corpus(numbered(100))
    masks_range(project, 0, 50)
    project.record()
    masks_range(project, 4, 50)
    project.record().stdout.fnmatch_lines(["4 regressions passed as not significant"])
    masks_range(project, 8, 50)
    assert project.run("--snapshot-update").ret == 1


@pytest.mark.parametrize(("values", "named"), [(5, True), (6, False)])
def test_significant_names_a_cell_that_is_too_small_to_fail(project, values, named):
    project.corpus([{**tickets()[0], "id": f"t{number}"} for number in range(values)])
    project.config('regression = "significant"')
    assert ("only a floor can fail PESEL" in project.record().stdout.str()) == named
    project.masks()
    assert (project.run().ret == 0) == named


def test_the_files_of_a_language_that_a_corpus_has_lost_are_reported(project):
    project.corpus([{**row, "language": language} for language in ("en", "pl") for row in tickets()])
    project.record()
    project.corpus(tickets())
    assert project.run("--piiguard-lang=pl").ret == 0
    result = project.run()
    result.assert_outcomes(failed=2, passed=2)
    result.stdout.fnmatch_lines(["what was recorded is gone: tickets has no 'en' documents left"])
