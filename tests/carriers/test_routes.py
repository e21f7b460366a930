"""The item `routes`, for functions that take an API's request or a stream."""

import json
import re
from hashlib import sha256

import pytest

from pytest_piiguard.carriers.api_files import BUILT_IN, Api, built_in
from pytest_piiguard.carriers.templates import filled
from pytest_piiguard.detectors.base import Spec
from pytest_piiguard.detectors.carried import carried
from pytest_piiguard.entities import Labels
from pytest_piiguard.errors import ConfigError
from pytest_piiguard.gate.routes import try_routes
from pytest_piiguard.gate.routes.values import Values
from pytest_piiguard.probes.patterns import Patterns
from tests.support.project import DATA, document, needs_data

WALKER = r"""
import re
PATTERN = re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+|\bZq9k[A-Za-z0-9]{20}\b")
OPAQUE = re.compile(r"[A-Za-z0-9+/=]{90,}|data:.*|[a-z]+_x7q.*")

def walk(value, skip=lambda value: False, opaque=OPAQUE):
    if skip(value):
        return value
    if isinstance(value, dict):
        return {key: walk(inner, skip, opaque) for key, inner in value.items()}
    if isinstance(value, list):
        return [walk(inner, skip, opaque) for inner in value]
    return PATTERN.sub("[X]", value) if isinstance(value, str) and not opaque.fullmatch(value) else value
"""
STREAMS = r"""
import re
PATTERN = re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+")
SHARED = [""]

async def sound(chunks, held=None):
    held = held or [""]
    async for chunk in chunks:
        ready, space, held[0] = (held[0] + chunk).rpartition(" ")
        yield PATTERN.sub("[X]", ready + space)
    rest, held[0] = held[0], ""
    yield PATTERN.sub("[X]", rest)

def sharing(chunks):
    return sound(chunks, SHARED)

def missing_one_cut(chunks):
    chunks = list(chunks)
    is_that_cut = len(chunks) == 2 and chunks[0].endswith("bram.")
    return [PATTERN.sub("[X]", one) for one in (chunks if is_that_cut else ["".join(chunks)])]

def repeating_at_one_cut(chunks):
    chunks = list(chunks)
    return [PATTERN.sub("[X]", "".join(chunks)), "!" if len(chunks) == 2 and chunks[0].endswith("bram.") else ""]
"""
GUARDS = {}
exec(WALKER, GUARDS)
ADDRESS = "bram.oakley@example.com"


@pytest.fixture
def project(project):
    text = f"Please send the receipt to {ADDRESS}, thank you."
    project.corpus([document(f"t{number}", text, (ADDRESS, "EMAIL"), language="en") for number in range(3)])
    return project


def skipping(body, place, api):
    """Leaves alone each string that stands where a place's text does, in a request that is shaped like its."""
    template = api.places["request"][place].template

    def merged(model, was, now):
        if isinstance(model, dict) and isinstance(was, dict) and model.keys() == was.keys():
            return {key: merged(model[key], was[key], now[key]) for key in was}
        if isinstance(model, list) and isinstance(was, list) and len(model) == len(was):
            return list(map(merged, model, was, now))
        if isinstance(model, str) and isinstance(was, str) and "§" in model:
            return was
        if model != was:
            raise LookupError
        return now

    try:
        return merged(filled(template, "§"), body, GUARDS["walk"](body))
    except LookupError:
        return GUARDS["walk"](body)


@pytest.mark.parametrize("name", BUILT_IN)
def test_with_any_one_place_skipped_that_place_leaks(name):
    api, skipped = built_in(name), [None]
    guard = lambda body: skipping(body, skipped[0], api) if skipped[0] else GUARDS["walk"](body)  # noqa: E731
    values = Values(carried(guard, Spec("user", takes=name), "", {}), "en", Labels(), [], bool, Patterns)
    assert [one for one in try_routes(values) if one.outcome.leak or one.outcome.problem] == []
    text, places = values.for_side("")[0], list(api.places["request"])
    for place, before in zip(places, [places[-1], *places], strict=False):
        skipped[0] = place
        assert (values.send(text, {"place": place})[0], values.send(text, {"place": before})[0]) == (
            False,
            True,
        ), place


@pytest.mark.parametrize(
    ("takes", "skip", "place"),
    [
        ("anthropic", "isinstance(v, dict) and v.get('type') == 'thinking'", "thinking"),
        ("responses", "isinstance(v, dict) and 'instructions' in v", "instructions"),
        ("gemini", "isinstance(v, dict) and 'functionResponse' in v", "functionResponse"),
        ("mcp", "isinstance(v, dict) and v.get('type') == 'resource_link'", "resource_link.description"),
    ],
)
def test_a_skipped_place_is_red_and_named_however_small_the_corpus(project, takes, skip, place):
    project.detector(WALKER + "detect = lambda body: walk(body)")
    project.record(f"--piiguard-takes={takes}")
    project.run().assert_outcomes(passed=4)
    project.detector(WALKER + f"detect = lambda body: walk(body, lambda v: {skip})")
    result = project.run("-v")
    assert result.ret == 1
    result.stdout.fnmatch_lines([f"*place={place}: 'ilse.marwood@example.org' left visible*"])
    project.record("--piiguard-accept")
    project.run("--piiguard-report=r.html", "--piiguard-report=r.md").assert_outcomes(passed=4)
    assert place in (project.path / "r.html").read_text()


def test_an_image_or_an_id_that_holds_a_match_of_the_guards_own_pattern_must_not_change(project):
    project.detector(WALKER + "detect = lambda body: walk(body)")
    project.record("--piiguard-takes=anthropic")
    project.detector(WALKER + "detect = lambda body: walk(body, opaque=re.compile('^$'))")
    result = project.run("-v")
    result.assert_outcomes(passed=3, failed=1)
    for place, what in [
        ("image.data", "Base64 data"),
        ("thinking.signature", "Base64 data"),
        ("tool_use.id", "an id"),
    ]:
        result.stdout.fnmatch_lines(
            [f"*place={place}: {what} was changed or refused, since a pattern matches*"]
        )


def test_a_guard_that_fails_on_a_rare_shape_is_recorded_and_never_excuses_a_leak_there(project):
    rare = "isinstance(v, dict) and v.get('type') == 'search_result'"
    project.detector(WALKER + f"detect = lambda body: walk(body, lambda v: {rare} and v['nothing'])")
    (routes,) = project.report("--piiguard-takes=anthropic", "--snapshot-update", "--piiguard-show-values")[
        "routes"
    ]
    assert routes["problems"]["search_result.text"] == "the guard failed: KeyError: 'nothing'"
    project.detector(WALKER + f"detect = lambda body: walk(body, lambda v: {rare})")
    project.run().stdout.fnmatch_lines(["* routes newly leak*"])


def test_a_guard_that_quotes_an_earlier_text_when_it_fails_on_a_public_one_shows_nothing(project):
    fails = "def detect(body):\n    SEEN.append(body)\n    print(SEEN[0])\n    assert 'metadata' not in body, SEEN[0]\n    return walk(body)"
    project.detector(f"{WALKER}SEEN = []\n{fails}")
    project.config("baseline = false")
    result = project.run("--piiguard-takes=anthropic", "-v", "--piiguard-report=r.json")
    result.stdout.fnmatch_lines(
        ["*place=metadata.user_id: the guard failed: AssertionError: (its message may quote*"]
    )
    assert "oakley" not in result.stdout.str() + (project.path / "r.json").read_text()


def test_records_give_the_routes_a_value(project):
    (project.path / "r.jsonl").write_text('{"note": "see badge 77302 today"}\n')
    guard = "import json\ndetect = lambda body: json.loads(json.dumps(body).replace(str(77301 + 1), '[X]'))"
    project.detector(guard)
    project.config("", corpora=["records:r.jsonl"])
    (routes,) = project.report("--piiguard-takes=mcp", "--snapshot-update")["routes"]
    assert routes["leaks"] == {}
    project.detector(guard.replace("lambda body:", "lambda body: body if body.get('isError') else"))
    assert project.report()["routes"][0]["leaks"] == {"isError": "a value left visible"}


def test_a_guard_may_add_a_turn_or_remove_a_field_but_not_the_users_message(project):
    adding = "{**{k: v for k, v in walk(body).items() if k != 'metadata'}, 'messages': [FIRST, *walk(body['messages'])]}"
    project.detector(
        WALKER + f"FIRST = dict(role='user', content='Mind the rules.')\ndetect = lambda body: {adding}"
    )
    report = project.report("--piiguard-takes=anthropic", "--snapshot-update")
    assert (report["routes"][0]["leaks"], report["routes"][0]["problems"], report["cells"][0]["masked"]) == (
        {},
        {},
        3,
    )
    project.detector("detect = lambda body: {**body, 'messages': []}")
    assert "lost" in project.report()["routes"][0]["leaks"]["user"]


def test_the_users_value_is_sent_only_if_no_other_is_masked_and_is_never_shown(project):
    project.corpus([document("t1", "Badge EMP-77302 was lost today.", ("EMP-77302", "BADGE"), language="en")])
    guard = "import json\ndef detect(body):\n    print(body)\n    return json.loads(json.dumps(body).replace('EMP-77302', '[X]', {}))"
    project.detector(guard.format(-1))
    project.record("--piiguard-takes=mcp")
    project.detector(guard.format("'structuredContent' not in body and -1"))
    result = project.run("-v", "--piiguard-report=r.json")
    result.stdout.fnmatch_lines(["*place=structuredContent: a value left visible*"])
    written = [
        result.stdout.str(),
        (project.path / "r.json").read_text(),
        *map(bytes.decode, project.baselines().values()),
    ]
    assert re.findall(".{0,90}77302", "\n".join(written)) == []


@pytest.mark.parametrize(
    ("fault", "line"),
    [
        ("sharing", "*stream*  [[]overlap:yes[]]"),
        ("missing_one_cut", "*a value left visible when the stream is cut after character 5 of the value*"),
        ("repeating_at_one_cut", "*the text comes out otherwise when the stream is cut after character 5*"),
    ],
)
def test_a_fault_of_a_stream_that_no_document_meets_is_red(project, fault, line):
    project.detector(STREAMS + "detect = sound")
    project.record("--piiguard-takes=stream")
    project.detector(STREAMS + f"detect = {fault}")
    result = project.run()
    result.assert_outcomes(passed=3, failed=1)
    result.stdout.fnmatch_lines([line])


def test_a_guard_that_masks_more_gets_no_new_fault(project):
    project.config("", corpora=["core"])
    by_chunk = "import re\ndef detect(chunks): return [re.sub({!r}, '[X]', one) for one in chunks]"
    project.detector(by_chunk.format(r"\S+@\S+\w"))
    project.record("--piiguard-takes=stream", "--piiguard-lang=en-US")
    project.detector(by_chunk.format(r"\S+@\S+\w|\b\d{3}-\d\d-\d{4}\b"))
    project.run("-k", "routes").assert_outcomes(passed=1)
    project.run("-k", "routes", "--piiguard-quick").assert_outcomes(passed=1)


def test_a_narrowed_recording_still_owes_the_routes_and_an_older_baseline_gains_them_by_accept(project):
    project.detector(STREAMS + "detect = sound")
    project.record("--piiguard-takes=stream", "-k", "not routes")
    project.run().stdout.fnmatch_lines(["*no baseline*"])
    path = project.path / "piiguard-baseline/mine.detect/manifest.json"
    path.write_text(
        json.dumps({name: one for name, one in json.loads(path.read_text()).items() if name != "routes"})
    )
    project.record().stdout.fnmatch_lines(["the baseline lacks `routes`; to add that*", "*3 passed*"])
    project.record("--piiguard-accept").assert_outcomes(passed=4)


def test_without_a_baseline_a_floor_that_allows_no_leak_holds_for_the_routes_too(project):
    project.detector(STREAMS + "detect = missing_one_cut")
    floors = 'baseline = false\nfloors."*"."*".routes = { valid = 0 }\nfloors."*"."*".EMAIL = { recall = %s }'
    project.config(floors % 0.9)
    project.run("--piiguard-takes=stream").assert_outcomes(passed=4)
    project.config(floors % 1)
    project.run("--piiguard-takes=stream").stdout.fnmatch_lines(["masked * is under the floor 1*"])


SAMPLE = """usual = ["ask"]\n[samples.ask]\nrequest = '{"question": "$text"}'\n"""


@pytest.mark.parametrize(
    ("text", "error"),
    [
        (SAMPLE.replace("}'", "'"), r":3: .*not valid JSON"),
        (SAMPLE.replace('"$text"', "<rest>"), r":3: .*there is no piece 'rest'"),
        (SAMPLE.replace('["ask"]', '["aks"]'), r":1: .*no request has a place 'aks'; did you mean 'ask'"),
        (SAMPLE.replace("request", "reqest"), r":3: .*did you mean 'request'"),
        (SAMPLE + """stream = '{"a": 1}'""", r":4: .*must be a JSON array"),
        (SAMPLE + """reply = '{"answer": "$text"}'""", r".*needs content"),
        ('path = "ask"\n' + SAMPLE, r":1: .*needs a sample with a reply"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(tmp_path, text, error):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(ConfigError, match=re.compile("mine.toml" + error)):
        Api("mine.toml", tmp_path / "mine.toml")


def test_a_file_of_the_users_is_a_carrier_also_as_windows_saves_it(project):
    (project.path / "ask.toml").write_bytes(b"\xef\xbb\xbf" + SAMPLE.replace("\n", "\r\n").encode())
    project.detector(WALKER + "detect = lambda body: walk(body)")
    project.record("--piiguard-takes=ask.toml")
    project.detector("detect = lambda body: body")
    project.run().stdout.fnmatch_lines(["*3 values newly leak*"])


@needs_data
def test_the_public_reports_have_a_place_each():
    """Each of these faults leaves a text in a place that a template has."""
    faults = [json.loads(line) for line in (DATA / "structure-faults.jsonl").read_text().splitlines()]

    def paths(value, path=""):
        if isinstance(value, dict | list):
            for key, inner in value.items() if isinstance(value, dict) else (("", one) for one in value):
                yield from paths(
                    inner, f"{path}/{key}".replace("/to", "/note") if key == "to" else f"{path}/{key}"
                )
        elif "@" in str(value):
            yield path

    for fault, name in zip(faults, ["anthropic", "responses", "chat"], strict=False):
        ours = {
            path
            for one in built_in(name).places["request"].values()
            for path in paths(filled(one.template, "@"))
        }
        (theirs,) = paths(fault["input"])
        assert any(one.endswith(theirs) for one in ours), theirs


def test_what_a_corpus_is_sent_in_never_changes():
    """Baselines excuse a leak where it was recorded."""
    digests = {}
    for name in BUILT_IN:
        api = built_in(name)
        templates = [api.places["request"][place].template for place in api.file.usual]
        templates += [
            api.places[form][place].template
            for form in ("reply", "stream")
            for place in api.file.replies.values()
        ]
        digests[name] = sha256(json.dumps(filled(templates, "text")).encode()).hexdigest()[:8]
    assert digests == DIGESTS


DIGESTS = {
    "chat": "22e564cd",
    "anthropic": "be47648b",
    "embeddings": "3f753aaa",
    "gemini": "5be9ed5a",
    "mcp": "f3d92b63",
    "responses": "174ec9a6",
}


def test_a_recording_finds_no_leak_in_the_probes_of_a_sound_guard(project):
    """Of some long probes, only the last value is pinned."""
    project.config('languages = ["en"]', corpora=["probes"], probes=True)
    project.detector(WALKER + "detect = lambda body: walk(body)")
    (results,) = project.report("--piiguard-takes=anthropic", "--snapshot-update")["valid_results"]
    assert [route for route in results["plainest"]["routes"] if route["leaks"]] == []
