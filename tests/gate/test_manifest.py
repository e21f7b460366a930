"""A run gates what the config names, takes the rest from the manifest, and else takes the defaults."""

import json
import shutil

import pytest

from freezing.files import freeze
from pytest_piiguard import cli, evaluate, pii_corpus
from pytest_piiguard.corpus import store as shipped
from pytest_piiguard.model import Document, Span

from ..support.old_formats import as_old_format
from ..support.project import ITEM, PESELS, document, tickets
from .pinned.support import BADGE, detects


@pytest.fixture
def small(project, monkeypatch):
    """A project on tiny built-in corpora, whose second version also has the region pl-PL."""
    monkeypatch.setattr(shipped, "CORPORA", project.path / "shipped")

    def one(language, number):
        text = f"Numer {PESELS[number]} z wniosku."
        return [Document("a", language, text, (Span(6, 17, "PESEL"),), tags={"split": "test"})]

    for name in ("core", "stress"):
        freeze(shipped.CORPORA / f"{name}@1", 1, {"pl": one("pl", 0)})
        freeze(shipped.CORPORA / f"{name}@2", 1, {"pl": one("pl", 1), "pl-PL": one("pl-PL", 2)})
    project.config("", ["core", "stress"])
    return project


def check(result, versions):
    assert result.ret == 0
    result.stdout.fnmatch_lines([f"piiguard: *; {versions};*"])


def manifest(project):
    return json.loads((project.path / "piiguard-baseline/mine.detect/manifest.json").read_text())


def units(project, *flags):
    """Gives the corpora and languages that a run with these flags would gate."""
    ids = [
        line for line in project.run("--collect-only", "-q", *flags).outlines if line.startswith("piiguard::")
    ]
    return sorted({" ".join(id.split("::")[1:3]) for id in ids})


def name_nothing(project, text="probes = false"):
    (project.path / "pyproject.toml").write_text(f"[tool.piiguard]\n{text}\n")


def record_first_versions(project):
    project.record("--piiguard-corpus=core@1", "--piiguard-corpus=stress@1")


def test_a_first_recording_takes_the_newest(small):
    check(small.record(), "core@2, stress@2")
    check(small.run(), "core@2, stress@2")


@pytest.mark.parametrize("old", [False, True], ids=["format 3", "format 1"])
def test_a_recorded_project_stays_until_it_names_another_version(small, old):
    record_first_versions(small)
    if old:
        as_old_format(small, 1)
    check(small.run(), "core@1, stress@1")
    check(small.record(), "core@1, stress@1")
    small.record("--piiguard-corpus=core@2", "--piiguard-corpus=stress@2")
    check(small.run(), "core@2, stress@2")
    assert manifest(small)["corpora"]["core"]["languages"] == ["pl", "pl-PL"]


def test_a_move_that_is_refused_leaves_the_version(small):
    record_first_versions(small)
    small.masks(*PESELS[1:])
    assert small.run("--piiguard-corpus=core@2", "--snapshot-update", "piiguard::core::pl::PESEL").ret != 0
    assert manifest(small)["corpora"]["core"]["version"] == "core@1"


def test_what_no_manifest_has_is_the_newest_version(small):
    small.record("--piiguard-corpus=core@1")
    check(small.record(), "core@1, stress@2")
    check(small.record(detector="regex"), "core@2, stress@2")


def test_a_project_that_recorded_only_probes_takes_the_newest(small):
    small.config("", ["core", "stress"], probes=True)
    small.record("--piiguard-corpus=probes", "--piiguard-lang=pl")
    result = small.record()
    result.stdout.fnmatch_lines(["piiguard: *; core@2, stress@2*"])
    assert small.run().ret == 0


def test_floors_do_not_choose_a_version(small):
    floors = 'floors."*"."*".PESEL = { recall = 1.0 }'
    for config in (f"baseline = false\n{floors}", floors):
        small.config(config, ["core", "stress"])
        check(small.record(), "core@2, stress@2")


def test_predictions_on_the_export_can_be_recorded(small, capsysbinary):
    small.config("", ["core"])
    capsysbinary.readouterr()
    assert cli.main(["export", "core"]) == 0
    (small.path / "saved.jsonl").write_bytes(capsysbinary.readouterr().out)
    assert small.record(detector="replay:saved.jsonl").ret == 0


def test_the_fixtures_and_commands_take_the_version_that_the_gate_does(small, capsys):
    def seen():
        capsys.readouterr()
        assert cli.main(["export", "core", "--lang", "pl"]) == 0
        printed = capsys.readouterr().out
        exported = [value for value in PESELS if value in printed]
        assert evaluate("mine:detect").counts()["gold"] == len(pii_corpus())
        return exported, pii_corpus()[0].value

    assert pii_corpus()[0].value == PESELS[1]
    record_first_versions(small)
    small.record(detector="regex")
    assert seen() == ([PESELS[0]], PESELS[0])
    small.pytester.makepyfile(
        test_own=f"def test_own(pii_corpus): assert pii_corpus()[0].value == {PESELS[1]!r}"
    )
    small.run("test_own.py", "-m", "not piiguard", detector="regex").assert_outcomes(passed=1, deselected=8)


def test_a_detector_is_told_the_language_without_the_region(small):
    small.detector("def detect(text, language):\n    assert language == 'pl'\n    return []\n")
    small.record("--piiguard-accept", "-v").stdout.fnmatch_lines(["*piiguard::core::pl-PL::PESEL PASSED*"])


def test_a_user_s_file_with_a_region_keeps_its_item_ids(project):
    project.corpus([document("a", "Ring 020 7946 0123", ("020 7946 0123", "PHONE"), language="en-GB")])
    project.record("--piiguard-accept", "-v").stdout.fnmatch_lines(["*piiguard::tickets::en::PHONE PASSED*"])


def test_the_regions_identifiers_count_among_all_entities_of_core(project):
    project.config("", ["core"])
    result = project.record("--piiguard-accept", "--piiguard-lang=en")
    result.stdout.fnmatch_lines(["core: the detector lacks 2 of its 14 entities: UK_NHS, UK_NINO"])


def test_workers_record_the_version_that_the_controller_chose(project):
    project.config("", ["core"])
    result = project.record("-n2", "--piiguard-lang=en", "-k", "PHONE", detector="rules", subprocess=True)
    result.assert_outcomes(passed=2)
    recorded = sorted(
        (project.path / "piiguard-baseline/rules/core").glob("*.txt"), key=lambda path: path.stem
    )
    assert [(path.stem, "core@2" in path.read_text()) for path in recorded] == [
        ("en", True),
        ("en-GB", True),
    ]


def test_flags_that_recorded_need_not_be_repeated(small):
    name_nothing(small)
    small.detector("def detect(chunks):\n    yield ''.join(chunks).replace('4', '*')")
    small.record("--piiguard-corpus=core", "--piiguard-corpus=tickets.jsonl", "--piiguard-takes=stream")
    assert units(small) == ["core pl", "core pl-PL", "tickets pl"]
    assert small.run().ret == 0
    assert small.run("-n2", "--piiguard-corpus=tickets", subprocess=True).ret == 0
    small.detector("def detect(chunks):\n    yield from chunks")
    assert small.run().ret == 1


def test_a_file_that_only_the_manifest_names_cannot_vanish_in_silence(small):
    name_nothing(small)
    small.record("--piiguard-corpus=core", "--piiguard-corpus=tickets.jsonl")
    (small.path / "tickets.jsonl").unlink()
    result = small.run()
    result.stdout.fnmatch_lines(["*the manifest has ./tickets.jsonl, which is no longer there"])
    small.record("--piiguard-accept")
    assert list(manifest(small)["corpora"]) == ["core"]


def test_shards_add_their_languages_and_the_config_has_the_first_word(project):
    name_nothing(project, 'probes = false\nentities = ["EMAIL"]')
    for language in ("pl", "de"):
        project.record("--piiguard-accept", "--piiguard-corpus=core", f"--piiguard-lang={language}")
    assert units(project) == ["core de", "core pl"]
    assert "left out" not in project.run().stdout.str()
    name_nothing(project, 'probes = false\nlanguages = ["pl", "de", "fr"]\ncorpora = ["core"]')
    assert units(project) == ["core de", "core fr", "core pl"]


def test_a_floor_asks_for_its_corpus_and_language(project):
    name_nothing(project, 'probes = false\nentities = ["EMAIL"]')
    project.record("--piiguard-accept", "--piiguard-corpus=core", "--piiguard-lang=pl")
    name_nothing(project, 'probes = false\nentities = ["EMAIL"]\nfloors.core.de.EMAIL = { recall = 0.5 }')
    assert units(project) == ["core de", "core pl"]


def test_own_documents_in_a_new_language_are_never_left_out(project):
    project.record()
    project.corpus([*tickets(), document("e", f"Id {PESELS[0]}", (PESELS[0], "PESEL"), language="en")])
    assert units(project) == ["tickets en", "tickets pl"]


@pytest.mark.parametrize(
    ("named", "gated"),
    [("en", ["en", "en-GB"]), ("en-US", ["en"]), ("en_gb", ["en", "en-GB"]), ("pt-PT", ["pt"])],
)
def test_a_region_takes_in_no_other(project, named, gated):
    expected = [f"core {language}" for language in gated]
    project.config("", ["core"])
    assert units(project, f"--piiguard-lang={named}") == expected
    project.config(f'languages = ["{named}"]', ["core"])
    assert units(project) == units(project, f"--piiguard-lang={named[:2]}") == expected


def test_a_recorded_region_stays_until_the_whole_gate_accepts_its_loss(project):
    project.config('languages = ["en"]\nentities = ["PHONE"]', ["core"])
    project.record("--piiguard-accept")
    project.config('languages = ["en-US"]\nentities = ["PHONE"]', ["core"])
    project.run().assert_outcomes(passed=4)
    project.record("piiguard::core::en-GB::PHONE", "--piiguard-accept")
    project.run().assert_outcomes(passed=4)
    project.record("--piiguard-accept")
    project.run().assert_outcomes(passed=2)


INTERRUPTS = "def detect(text):\n    if 'PESEL' not in text: raise KeyboardInterrupt"


def interrupted(project):
    source = (project.path / "mine.py").read_text()
    project.detector(source.replace("def detect(text):", INTERRUPTS))
    result = project.pytester.runpytest("--piiguard=mine:detect", "--snapshot-update", no_reraise_ctrlc=True)
    assert result.ret == pytest.ExitCode.INTERRUPTED
    project.detector(source)
    assert project.run().ret == 1


def narrowed(project):
    project.record("-k", "PESEL or false_alarms")
    assert project.run().ret == 1


def without_patterns(project):
    source = (project.path / "mine.py").read_text()
    project.detector("def detect(text):\n    return []")
    project.record("--piiguard-accept")
    project.run().assert_outcomes(passed=2)
    project.detector(source)


def by_corpus(project):
    project.record("--piiguard-corpus=tickets")


@pytest.mark.parametrize("first_recording", [interrupted, narrowed, without_patterns, by_corpus])
def test_a_first_recording_that_made_no_probes_does_not_keep_the_next_from_making_them(
    project, first_recording
):
    project.config("", probes=True)
    detects(project, BADGE=BADGE, PESEL=PESELS[0])
    first_recording(project)
    project.record()
    detects(project, BADGE="never-matches", PESEL=PESELS[0])
    project.run("piiguard::probes").assert_outcomes(failed=1)


@pytest.mark.parametrize("deleted", ["probes", "manifest.json"])
def test_deleting_the_probes_or_the_manifest_is_not_green(project, deleted):
    project.config("", probes=True)
    detects(project, BADGE=BADGE)
    project.record()
    folder = project.path / "piiguard-baseline/mine.detect"
    shutil.rmtree(folder / "probes")
    (folder / deleted).unlink(missing_ok=True)
    for flags in ([], ["--snapshot-update"]):
        result = project.run(*flags)
        assert result.ret != 0
        assert "is gone" in result.stdout.str() + result.stderr.str()


@pytest.mark.parametrize("text", ["", "{}", "[]", '{"format": 3, "corpora": 1}', '{"format": 4}'])
def test_a_damaged_manifest_is_an_error_that_names_it(project, text):
    project.record()
    (project.path / "piiguard-baseline/mine.detect/manifest.json").write_text(text)
    project.run().stderr.fnmatch_lines(["*manifest.json:1: the *"])


def test_a_recording_that_records_nothing_leaves_nothing(project):
    assert project.run("--snapshot-update", detector="mine:misspelt").ret == 1
    assert not (project.path / "piiguard-baseline").exists()


def rename_module(project):
    (project.path / "mine.py").rename(project.path / "guard.py")
    return "guard:detect"


def rename_function(project):
    project.detector((project.path / "mine.py").read_text().replace("def detect", "def scan"))
    return "mine:scan"


def keep_the_name_as_a_variable(project):
    source = (project.path / "mine.py").read_text()
    project.detector(source.replace("def detect(text):", "def scan(text):\n    detect = True"))
    return "mine:scan"


@pytest.mark.parametrize("old", [False, True], ids=["format 3", "format 2"])
@pytest.mark.parametrize("rename", [rename_module, rename_function, keep_the_name_as_a_variable])
def test_a_renamed_detector_cannot_record_its_leaks_afresh(project, rename, old):
    project.record()
    if old:
        as_old_format(project, 2)
    before = project.baselines()
    project.masks(PESELS[0])
    name = rename(project)
    for flags in ([], ["--snapshot-update"], ["--snapshot-update", "-n2"]):
        result = project.run(*flags, detector=name, subprocess=True)
        assert (result.ret, project.baselines()) == (1, before)
        result.stdout.fnmatch_lines(
            ["piiguard-baseline/mine.detect was recorded for a detector that no longer*"]
        )
    root = project.path / "piiguard-baseline"
    (root / "mine.detect").rename(root / name.replace(":", "."))
    project.run(detector=name, subprocess=True).stdout.fnmatch_lines(["3 values newly leak*"])


def test_a_renamed_table_is_noticed_and_can_be_accepted(project):
    project.config('detectors.prod.kind = "mine:detect"')
    project.record(detector="prod")
    project.config('detectors.live.kind = "mine:detect"')
    project.run("--snapshot-update", detector="live").stdout.fnmatch_lines(
        ["piiguard-baseline/prod was rec*"]
    )
    project.record("--piiguard-accept", detector="live")
    assert project.run(detector="live").ret == 0


def test_a_second_detector_beside_one_that_exists_records_freely(project):
    project.record()
    (project.path / "other.py").write_text("from mine import detect")
    project.record(detector="other:detect")
    project.record(detector="regex")


@pytest.mark.parametrize("old", [False, True], ids=["format 3", "format 2"])
@pytest.mark.parametrize("narrowing", [ITEM, "-kPESEL"])
def test_accepting_one_item_of_a_detector_without_patterns_leaves_the_gate_green(project, narrowing, old):
    project.config("", probes=True)
    project.detector("def detect(text):\n    return [(13, 24, 'PESEL')]")
    project.record()
    if old:
        as_old_format(project, 2)
    project.detector("def detect(text):\n    return [(13, 22, 'PESEL')]")
    project.record(narrowing, "--piiguard-accept")
    project.run().assert_outcomes(passed=2)


def test_a_renamed_method_is_noticed_and_a_second_one_is_not_taken_for_that(project):
    def methods(*names):
        lines = "".join(f"    def {name}(self, text): return [(13, 24, 'PESEL')]\n" for name in names)
        project.detector(f"class Guard:\n{lines}guard = Guard()\n")

    methods("mask")
    project.record(detector="mine:guard.mask")
    methods("scrub")
    assert project.run("--snapshot-update", detector="mine:guard.scrub").ret == 1
    methods("mask", "scrub")
    project.record(detector="mine:guard.scrub")


@pytest.mark.parametrize("old", [False, True], ids=["format 3", "format 2"])
def test_losing_the_whole_config_drops_no_corpus_in_silence(small, old):
    small.config("", ["core", "tickets.jsonl"])
    small.record()
    if old:
        as_old_format(small, 2)
    (small.path / "pyproject.toml").unlink()
    small.run().stdout.fnmatch_lines(["*pyproject.toml has stopped asking for tickets in 'pl'", "*2 failed*"])


@pytest.mark.parametrize("narrower", ['corpora = ["core", "stress"]', 'corpora = ["core", "tickets.jsonl"]'])
def test_a_first_config_cannot_narrow_what_was_gated_without_one(small, narrower):
    (small.path / "pyproject.toml").unlink()
    small.record()
    small.record("--piiguard-corpus=tickets.jsonl")
    name_nothing(small, narrower)
    assert small.run("--snapshot-update").ret == 1
    small.record("--piiguard-accept")
    assert small.run().ret == 0


@pytest.mark.parametrize("corpus", ["core", "stress"])
def test_an_edit_of_the_manifest_drops_no_record(small, corpus):
    name_nothing(small)
    small.record()
    edited = manifest(small)
    edited["corpora"]["core"]["languages"] = ["pl"] if corpus == "core" else ["pl", "pl-PL"]
    edited["corpora"].pop("stress" if corpus == "stress" else "", None)
    (small.path / "piiguard-baseline/mine.detect/manifest.json").write_text(json.dumps(edited))
    small.run().stdout.fnmatch_lines([f"*the manifest no longer has {corpus}*"])
