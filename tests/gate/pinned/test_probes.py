import json
import shlex
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_piiguard.baseline.pins import Pin
from pytest_piiguard.baseline.probes import Origin, Probes, StoredProbe

from ...support.project import document, tickets
from .support import ACCEPT, BADGE, detects

PESEL = r"(?<=to )\d{11}"
SHORTER = r"\b[A-Y]{2}\d{6}\b"
ITEM = "piiguard::probes::pl::pinned"
NAMED = "--piiguard-corpus=probes"
NO_PATTERNS = """
def detect(text):
    open("calls", "a").write(".")
    spans, start = [], 0
    for word in text.replace("\\n", " ").split(" "):
        if "@" in word[1:-1] and {also}:
            spans.append((start, start + len(word), "EMAIL"))
        start += len(word) + 1
    return spans
"""


def folder(project):
    return project.path / "piiguard-baseline/mine.detect/probes"


def stored(project, language="pl"):
    return project.stored("pinned", "probes", language)


def probes_in(text):
    lines = [line for line in text.split("\n") if line.startswith(('"', "from "))]
    return {line.replace("⟦", "").replace("⟧", "") for line in lines}


@pytest.fixture
def new(project):
    project.config("", probes=True)
    detects(project, PESEL=PESEL, BADGE=BADGE)
    return project


@pytest.fixture
def probed(new):
    new.first = new.record()
    return new


def test_they_join_a_first_recording_and_are_only_replayed_after_it(probed):
    probed.first.assert_outcomes(passed=3)
    probed.first.stdout.fnmatch_lines(["blind spot: it masks `*` but not in lower case*BADGE)"])
    assert f'pattern "mine.PATTERNS: BADGE" {json.dumps(BADGE)}' in stored(probed)
    before = probed.baselines()
    detects(probed, "CALLS = open('calls', 'a', buffering=1)", PESEL=PESEL, BADGE=BADGE)
    source = (probed.path / "mine.py").read_text()
    probed.detector(source.replace("(text):\n", "(text):\n    print(file=CALLS)\n"))
    result = probed.record()
    result.assert_outcomes(passed=3)
    result.stdout.no_fnmatch_line("*blind spot*")
    assert probed.baselines() == before
    (probed.path / "calls").write_text("")
    probed.run().assert_outcomes(passed=3)
    # The four tickets, and two texts that show which patterns there are.
    assert len((probed.path / "calls").read_text()) == len(probes_in(stored(probed))) + 4 + 2


def test_a_failure_names_the_probe_what_was_masked_and_the_pattern(probed):
    detects(probed, PESEL=PESEL, BADGE=SHORTER)
    result = probed.run("--piiguard-report=r.md", "--piiguard-report=r.html")
    result.assert_outcomes(passed=2, failed=1)
    line = r".*was ⟦\w*Z\w*⟧, now not masked; pattern mine.PATTERNS: BADGE: \\b\[A-Z\].*\[probe-\w{12} "
    result.stdout.re_match_lines([line, r"probes: 1 pattern is new or changed \(.*BADGE\)"])
    assert "now not masked" in (probed.path / "r.md").read_text(encoding="utf-8")


def test_accepting_keeps_the_old_probes_and_shows_in_the_file_what_was_lost(probed):
    before = stored(probed)
    detects(probed, PESEL=PESEL, BADGE=SHORTER)
    assert probed.run("--snapshot-update").ret == 1
    assert stored(probed) == before
    assert probed.run(*ACCEPT).ret == 0
    assert probes_in(stored(probed)) >= probes_in(before)
    assert probes_in(before) & set(stored(probed).split("\n")), "a lost probe stands without brackets"
    assert probed.run().ret == 0


def test_a_new_pattern_passes_with_one_line_and_a_recording_adds_its_probes(probed):
    before = stored(probed)
    detects(probed, PESEL=PESEL, BADGE=BADGE, KEY=r"key-[0-9a-f]{8}")
    result = probed.run()
    assert result.ret == 0
    result.stdout.fnmatch_lines(
        ["probes: 1 pattern is new or changed (*KEY); --snapshot-update would add probes"]
    )
    assert stored(probed) == before
    probed.record().stdout.no_fnmatch_line("*new or changed*")
    assert probes_in(stored(probed)) > probes_in(before)
    detects(probed, PESEL=PESEL, BADGE=BADGE)
    assert probed.run().ret == 1


def without_a_probe(text):
    return text.replace(next(line for line in text.split("\n") if "⟦" in line) + "\n", "")


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: shutil.rmtree(path.parent),
        lambda path: path.write_text(""),
        lambda path: path.write_text(without_a_probe(path.read_text("utf-8")), "utf-8"),
        lambda path: path.write_text(path.read_text("utf-8").replace("⟦", "").replace("⟧", ""), "utf-8"),
        lambda path: path.write_text(path.read_text("utf-8").partition("group ")[0], "utf-8"),
    ],
    ids=["folder deleted", "emptied", "probe deleted", "unmarked", "cut"],
)
def test_a_deleted_or_edited_file_is_red_until_it_is_accepted(probed, damage):
    before = stored(probed)
    damage(folder(probed) / "pinned.txt")
    probed.run().assert_outcomes(passed=2, failed=1)
    assert probed.run("--snapshot-update").ret == 1
    assert probed.run(*ACCEPT).ret == 0
    assert stored(probed) == before


def test_a_checkout_with_windows_line_ends_is_whole(probed):
    path = folder(probed) / "pinned.txt"
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    probed.run().assert_outcomes(passed=3)


def test_turning_them_off_takes_accept(probed):
    probed.config("")
    result = probed.run("--snapshot-update")
    assert result.ret == 1
    result.stdout.fnmatch_lines(["*what was recorded is gone: pyproject.toml has probes = false*"])
    assert probed.run(*ACCEPT).ret == 0
    assert not [path for path in probed.baselines() if "pinned" in path.name]
    probed.run().assert_outcomes(passed=2)


@pytest.mark.parametrize(("config", "flags"), [("", [NAMED]), ("probes = true", [])])
def test_a_project_that_was_recorded_without_them_takes_them_once_it_names_them(new, config, flags):
    new.config("")
    new.record()
    new.config("", probes=True)
    new.record().assert_outcomes(passed=2)
    new.config(config, probes=True)
    new.record(*flags)
    new.config("", probes=True)
    new.run().assert_outcomes(passed=3)


def test_a_typed_corpus_leaves_them_out(new):
    new.record("--piiguard-corpus=tickets").assert_outcomes(passed=2)
    assert not folder(new).exists()


def test_shards_record_a_language_each_and_a_missing_shard_is_not_run(new):
    new.corpus([*tickets(), document("e", "Sent to 85031412347.", ("85031412347", "PESEL"), language="en")])
    new.record("--piiguard-lang=pl")
    new.record("--piiguard-lang=en")
    assert probes_in(stored(new, "en")) == probes_in(stored(new, "pl"))
    assert "piiguard::probes::en::pinned" in new.report("--piiguard-lang=pl")["left_out"]
    assert ITEM in new.report("--piiguard-corpus=tickets")["left_out"]
    new.run(ITEM).assert_outcomes(passed=1)


def test_workers_record_the_same_and_miss_a_deleted_folder(probed):
    before = probed.baselines()
    shutil.rmtree(probed.path / "piiguard-baseline")
    probed.record("-n2", subprocess=True)
    assert probed.baselines() == before
    shutil.rmtree(folder(probed))
    probed.run("-n2", subprocess=True).assert_outcomes(passed=2, failed=1)


def test_without_patterns_nothing_is_stored_until_the_black_box_is_named(new):
    new.detector(NO_PATTERNS.format(also="True"))
    new.record("--piiguard-accept").stdout.fnmatch_lines(
        ["*no patterns were found*--piiguard-corpus=probes*"]
    )
    assert not [path for path in new.baselines() if "pinned" in path.name]
    new.run().assert_outcomes(passed=2)

    calls = new.path / "calls"
    calls.unlink()
    new.config("probes = { calls = 300 }", probes=True)
    new.record(NAMED).stdout.fnmatch_lines(
        ["piiguard: the search for probes calls the detector at most 300 times*", "*passed*"]
    )
    assert len(calls.read_text()) <= 300 + len(probes_in(stored(new))) + 2
    calls.unlink()
    new.record().stdout.no_fnmatch_line("*calls the detector*")
    names = 26  # every recording tries a few keys, in case the detector has come to work by name
    assert len(calls.read_text()) == len(probes_in(stored(new))) + 4 + 2 + names

    new.detector(NO_PATTERNS.format(also="word.islower()"))
    new.run(ITEM).stdout.fnmatch_lines(["*was ⟦*⟧ (EMAIL), now not masked*"])


def test_a_patterns_file_leads_the_search(new):
    new.detector(NO_PATTERNS.format(also="True"))
    (new.path / "patterns.txt").write_text(
        "# from the gateway\n\nSTAFF = /(?<id>[a-c]{3})@corp/i\n(unclosed\n"
    )
    new.config('probes = { patterns = "patterns.txt" }', probes=True)
    new.record().stdout.fnmatch_lines(["probes: no texts can be made from the pattern patterns.txt:4: *"])
    assert 'pattern "STAFF"' in stored(new)
    new.detector(NO_PATTERNS.format(also="'C' not in word"))
    new.run().stdout.fnmatch_lines(["*pattern STAFF: (?<id>*"])


def test_entities_leave_other_known_entities_unpinned(new):
    new.config('entities = ["PESEL"]', probes=True)
    detects(new, PESEL=PESEL, BADGE_OF_OURS=BADGE, URL=r"www\.[a-z]{4}")
    new.record()
    detects(new, PESEL=PESEL, BADGE_OF_OURS=BADGE)
    assert new.run().ret == 0
    detects(new, PESEL=PESEL)
    assert new.run().ret == 1


def test_a_guard_behind_a_carrier_is_probed_through_it(new):
    source = "import re\ndef detect(messages):\n    return [{{**m, 'content': re.sub({!r}, '[ID]', m['content'])}} if isinstance(m.get('content'), str) else m for m in messages]\n"
    new.detector(source.format(BADGE))
    new.record("--piiguard-takes=messages")
    assert new.run("--piiguard-takes=messages").ret == 0
    new.detector(source.format(SHORTER))
    new.run("--piiguard-takes=messages", ITEM).assert_outcomes(failed=1)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("probes = false", "*probes: is false, but probes is named as a corpus"),
        ("probes = { calls = 0 }", "*probes.calls: must be at least 1*"),
        ('probes = { patterns = "none.txt" }', "*none.txt: *"),
        ("baseline = false", "*only a baseline can pin probes"),
    ],
)
def test_settings_that_cannot_work_are_refused(new, config, message):
    new.config(config, probes=True)
    new.run(NAMED).stderr.fnmatch_lines([message])


@given(st.text(st.characters() | st.sampled_from('⟦⟧"\\ \n'), min_size=2), st.text())
def test_any_probe_reads_back_from_one_printable_line(text, name):
    probe = StoredProbe(text, Origin(name, text), (Pin(0, 1), Pin(1, len(text))))
    (lines,) = Probes([probe]).groups()
    assert all(line.isprintable() for line in lines)
    assert Probes.read(lines).probes == [probe]


def test_two_lost_patterns_read_as_two_and_are_accepted_apart(project):
    project.config("", probes=True)
    detects(project, PESEL=PESEL, BADGE=BADGE, ROOM=r"\broom-\d{3}\b")
    project.record()
    detects(project, PESEL=PESEL)
    commands = [line for line in project.run().outlines if line.startswith("to accept group")]
    assert len(commands) == 2
    project.pytester.runpytest_inprocess(*shlex.split(commands[0].partition(": ")[2])[1:])
    (item,) = project.report()["pinned"]
    assert item["status"] == "failed"
    assert len([source for source in item["sources"] if source["lost"]]) == 1


def test_a_placeholder_that_repeats_the_prefix_is_green_against_its_own_recording(project):
    project.config('languages = ["en"]', ["probes"], probes=True)
    project.detector("import re\ndef detect(text): return re.sub(r'\\bEMP-\\d{5,6}\\b', '[EMP]', text)")
    project.record()
    assert project.run().ret == 0


def test_patterns_of_two_languages_that_share_only_a_name_are_two_groups(project):
    def use(**sources):
        project.detector(
            "import re\nfrom types import SimpleNamespace\n"
            "def rule(name, source):\n    return SimpleNamespace(name=name, regex=re.compile(source))\n"
            "class Guard:\n"
            "    def detect(self, text, language):\n"
            f"        self.rules = [rule('id', {sources!r}[language]), rule('kept', 'KEPT-[0-9]{{4}}')]\n"
            "        return [(*m.span(), 'ID') for one in self.rules for m in one.regex.finditer(text)]\n"
            "detect = Guard().detect\n"
        )

    project.config('languages = ["de", "en", "pl"]', corpora=["probes"], probes=True)
    use(de="EN-[0-9]{6}", en="EN-[0-9]{6}", pl="PL/[A-Z]{5}")
    project.record()
    use(de="GONE-[0-9]", en="GONE-[0-9]", pl="GONE-[0-9]")
    groups = [line for line in project.run().outlines if line.startswith("group ")]
    assert sorted(line.rpartition("id: ")[2] for line in groups) == ["EN-[0-9]{6}", "PL/[A-Z]{5}"]
