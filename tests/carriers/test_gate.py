"""Carriers as a user meets them: recorded with a sound guard, and red with the cause once it has a fault."""

import json
import re

import pytest

from ..support.project import DATA, document, needs_data
from .conftest import report_of, use

SOUND = {
    "stream": "guards:stream",
    "messages": "guards:walk",
    "json": "guards:walk",
    "log": "guards:log_filter",
}
FAULTS = {
    "stream": {
        "chunk_by_chunk": "cut=inside_value",
        "flushes_unmasked": "place=end_of_stream",
        "flushes_on_empty": "chunks=with_empty",
        "never_flushes": "result=lost_ending",
    },
    "messages": {
        "skips_tool_calls": "place=tool_arguments",
        "skips_parts": "place=content_part",
        "skips_system": "role=system",
        "skips_old_turns": "turn=distant",
        "masks_raw_arguments": "result=broken_json",
        "drops_tool_results": "result=lost_message",
        "keeps_the_original": "role=developer",
    },
    "json": {
        "skips_lists": "place=list",
        "skips_numbers": "place=number",
        "skips_keys": "place=key",
        "skips_ids": "field=id",
        "stops_at_depth": "depth=24",
    },
    "log": {
        "skips_arguments": "place=arguments",
        "skips_exceptions": "place=exception",
        "skips_extras": "place=extra",
        "forgets_to_clear_arguments": "result=broken_format",
    },
}


@pytest.mark.parametrize("takes", SOUND)
def test_a_sound_guard_is_green_and_each_fault_is_red_with_its_cause(guarded, takes):
    flag = f"--piiguard-takes={takes}"
    use(guarded, SOUND[takes])
    recording = guarded.record(flag)
    recording.stdout.re_match_lines(
        [r"results that are not valid +0 of \d+", r"masked as .* leaking here +0 of 2\d\d"]
    )
    assert guarded.run(flag).ret == 0
    for fault, cause in FAULTS[takes].items():
        use(guarded, f"faults:{fault}")
        result = guarded.run(flag)
        assert result.ret == 1, fault
        assert cause in result.stdout.str(), fault
        assert f"pytest --piiguard=mine:detect {flag} " in result.stdout.str()


def test_a_recording_says_what_only_the_carrier_leaks(guarded):
    use(guarded, "faults:skips_tool_calls")
    result = guarded.record("--piiguard-takes=messages", "--piiguard-report=r.md")
    result.stdout.re_match_lines(
        [
            r"masked as one user message, but leaking here +(\d+) of 2\d\d +EMAIL, CREDIT_CARD",
            r"  place=tool_arguments +(\d+) of \1 ",
            "(?!  )",
        ],
        consecutive=True,
    )
    assert "place=tool" in (guarded.path / "r.md").read_text()
    assert "leaking here" not in guarded.run("--piiguard-takes=messages").stdout.str()


def test_broken_json_fails_its_own_item_and_is_no_leak(guarded):
    use(guarded, "guards:walk")
    guarded.record("--piiguard-takes=messages")
    use(guarded, "faults:masks_raw_arguments")
    result, report = report_of(guarded, "--piiguard-takes=messages", "-v")
    assert {cell["status"] for cell in report["cells"]} == {"passed"}
    (item,) = report["valid_results"]
    assert (item["status"], list(item["problems"])) == ("failed", ["broken_json"])
    result.stdout.fnmatch_lines(["all * have *place=tool_arguments*", "*came back as broken JSON*"])


def test_with_no_baseline_an_invalid_result_fails_unless_a_floor_allows_it(guarded):
    use(guarded, "faults:masks_raw_arguments")
    guarded.config("baseline = false")
    guarded.run("--piiguard-takes=messages").stdout.fnmatch_lines(["FAILED *valid_results - valid 0.9*"])
    guarded.config("baseline = false\nfloors.tickets.en.valid_results = { valid = 0.5 }")
    assert guarded.run("--piiguard-takes=messages").ret == 0


def test_a_floor_may_name_a_tag_of_the_carrier(guarded):
    use(guarded, "faults:skips_tool_calls")
    for place, status in (("tool_result", 0), ("tool_arguments", 1), ("tool_argumnts", 4)):
        guarded.config(f'baseline = false\nfloors.tickets.en.EMAIL."place={place}" = {{ recall = 1 }}')
        assert guarded.run("--piiguard-takes=messages").ret == status


def test_an_exception_is_an_error_that_names_the_layout(guarded):
    use(guarded, "faults:masks_the_dump")
    result, report = report_of(guarded, "--piiguard-takes=json", "--snapshot-update")
    assert result.ret == 1
    assert re.search("sent with place=.*JSONDecodeError", report["unscored"][0]["error"])
    assert not guarded.baselines()


@pytest.mark.parametrize("flags", [["--piiguard-takes=json"], ["--piiguard-takes=text"]])
def test_changing_the_carrier_takes_consent(guarded, flags):
    use(guarded, "guards:walk")  # it takes messages, JSON and plain text alike
    guarded.record("--piiguard-takes=messages")
    before = guarded.baselines()
    for more in ([], ["--snapshot-update"]):
        result = guarded.run(*flags, *more)
        assert result.ret == 1
        result.stdout.fnmatch_lines(
            ["*the baseline is for takes=messages, this run is takes=*", "*--piiguard-accept*"]
        )
    assert guarded.baselines() == before
    guarded.record(*flags, "--piiguard-accept")
    assert guarded.run(*flags).ret == 0


def test_the_table_names_the_carrier_and_the_flag_overrides_it(guarded):
    guarded.config('[tool.piiguard.detectors.chat]\nkind = "guards:walk"\ntakes = "messages"')
    report = guarded.report("--snapshot-update", detector="chat")
    assert report["detector"]["versions"]["takes"] == "messages"
    assert guarded.report("--piiguard-takes=json", detector="chat")["detector"]["versions"]["takes"] == "json"


def test_the_cache_keeps_carriers_and_ids_apart(project):
    project.detector(
        "__version__ = '1'\n"
        "def detect(data):\n"
        "    return [one | {'content': 'Write to [EMAIL] today.'} if one['content'] == TEXT and one['role'] == 'user'"
        " else one for one in data] if isinstance(data, list) else data\n"
        "TEXT = 'Write to ann@example.org today.'\n"
        "detect.__version__ = '1'\n"
    )
    text = "Write to ann@example.org today."
    project.corpus([document(f"d{number}", text, ("ann@example.org", "EMAIL")) for number in range(30)])
    project.config("baseline = false")

    def masked(*flags):
        report = project.report(*flags)
        return report["cells"][0]["masked"], report["runs"][0]["cached"]

    fresh, _ = masked("--piiguard-takes=messages")
    assert 0 < fresh < 30
    assert masked("--piiguard-takes=messages", "--piiguard-cache") == (fresh, 0)
    assert masked("--piiguard-takes=messages", "--piiguard-cache") == (fresh, 30)
    assert masked("--piiguard-takes=json", "--piiguard-cache") == (0, 0)


def test_workers_and_a_quick_run_agree_with_one_process(guarded):
    guarded.config('languages = ["en"]', corpora=["core"])
    use(guarded, "faults:masks_raw_arguments")
    result = guarded.record("--piiguard-takes=messages", "-n2", subprocess=True)
    result.stdout.fnmatch_lines(["  result=broken_json *", "masked as one user message, but leaking here *"])
    assert guarded.run("--piiguard-takes=messages").ret == 0
    assert guarded.run("--piiguard-takes=messages", "--piiguard-quick").ret == 0


@pytest.mark.parametrize(
    ("takes", "fault", "cause"),
    [
        ("stream", "flushes_on_empty", "chunks=with_empty"),
        ("messages", "skips_tool_calls", "place=tool_arguments"),
    ],
)
def test_text_without_labels_is_pinned_through_a_carrier(guarded, english, takes, fault, cause):
    lines = [one.text.replace("\n", " ") for one in english if "@" in one.text]
    (guarded.path / "notes.txt").write_text("\n".join(lines), encoding="utf-8")
    guarded.config("", corpora=["unlabelled:notes.txt"])
    flag = f"--piiguard-takes={takes}"
    use(guarded, f"faults:{fault}")
    guarded.record(flag).stdout.fnmatch_lines([f"  {cause} *"])
    assert guarded.run(flag).ret == 0
    use(guarded, SOUND[takes])
    guarded.record(flag)
    use(guarded, f"faults:{fault}")
    result = guarded.run(flag)
    assert result.ret == 1
    result.stdout.fnmatch_lines([f"*all * have *{cause}*"])
    assert "@" not in re.sub(r"[Aa9._+-]+@[Aa9.-]+", "", result.stdout.str())


@pytest.mark.parametrize(
    ("takes", "fault", "failure"),
    [
        ("stream", "chunk_by_chunk", "all * have cut=inside_value*"),
        ("messages", "masks_raw_arguments", "FAILED piiguard::probes::en::valid_results*"),
    ],
)
def test_probes_go_through_a_carrier(guarded, takes, fault, failure):
    flags = [f"--piiguard-takes={takes}", "--piiguard-corpus=probes", "--piiguard-lang=en"]
    (guarded.path / "pyproject.toml").write_text("[tool.piiguard]")
    use(guarded, SOUND[takes])
    guarded.record(*flags)
    guarded.run(*flags).assert_outcomes(passed=2)
    use(guarded, f"faults:{fault}")
    result = guarded.run(*flags)
    assert result.ret == 1
    result.stdout.fnmatch_lines([failure])


def test_a_guard_that_blocks_may_take_a_carrier(guarded):
    guarded.detector(
        "from guards import walk\n"
        "class Found(Exception): pass\n"
        "def detect(messages):\n"
        "    if '[REDACTED]' in str(walk([one['content'] for one in messages])):\n"
        "        raise Found\n"
    )
    guarded.config(
        '[tool.piiguard.detectors."mine:detect"]\ntakes = "messages"\nblocks = { raises = "Found" }'
    )
    guarded.record().stdout.re_match_lines([r"  place=tool_arguments +(\d+) of \1 "])
    assert guarded.run().ret == 0


def test_a_filter_that_drops_records_on_purpose_is_a_blocker(guarded):
    guarded.detector(
        "from guards import PATTERN\ndef detect(record): return not PATTERN.search(record.getMessage())"
    )
    guarded.config('[tool.piiguard.detectors."mine:detect"]\ntakes = "log"\nblocks = { returns = false }')
    report = guarded.report("--snapshot-update")
    assert (report["cells"][1]["masked"], report["valid_results"][0]["problems"]) == (187, {})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            ["--piiguard=mine:detect", "--piiguard-takes=message"],
            "*unknown carrier 'message'; did you mean 'messages'?",
        ),
        (["--piiguard=rules", "--piiguard-takes=json"], "*--piiguard-takes: this detector takes text*"),
        (["--piiguard-takes=json"], "*--piiguard-takes does nothing without --piiguard=DETECTOR"),
    ],
)
def test_a_wrong_flag_is_a_usage_error(project, arguments, message):
    result = project.pytester.runpytest_inprocess(*arguments)
    assert result.ret == 4
    result.stderr.fnmatch_lines([message])


@needs_data
@pytest.mark.parametrize(
    ("number", "takes", "fault", "cause"),
    [
        (0, "stream", "chunk_by_chunk", "cut=inside_value"),
        (1, "messages", "skips_tool_calls", "place=tool_arguments"),
        (2, "json", "skips_lists", "place=list"),
        (2, "json", "skips_numbers", "place=number"),
    ],
)
def test_the_faults_are_those_reported_in_public(guarded, number, takes, fault, cause):
    """The reported input gets past the faulty guard and not past the sound one, whose gate is tested above."""
    assert FAULTS[takes][fault] == cause
    reported = json.loads((DATA / "path-faults.jsonl").read_text().splitlines()[number])["input"]
    if takes == "messages":
        reported = [{"content": None, **message} for message in reported]
    guarded.pytester.syspathinsert()
    import faults
    import guards

    def shows_a_value(guard):
        result = guard(reported)
        return re.search(
            r"tove|bram|ruben|\d{16}", "".join(result) if takes == "stream" else json.dumps(result)
        )

    assert shows_a_value(getattr(faults, fault))
    assert not shows_a_value(guards.SOUND[takes])
