"""Scrubbers that work by name, as a user gates them: `fields`, the probes of names, and the containers."""

import json

import pytest

from ..support.scrubbers import everything_written, hides

JSON = "--piiguard-takes=json"
NAMES = ("password", "token", "authorization")


def manifest_of(project):
    return json.loads((project.path / "piiguard-baseline/mine.detect/manifest.json").read_text())


@pytest.fixture
def fields(project):
    project.config('languages = ["en-US"]', corpora=["fields"])
    return project


@pytest.fixture
def names(project):
    project.config('languages = ["en-US"]', corpora=["probes"], probes=True)
    return project


# The corpus


def test_fields_joins_a_first_recording_and_no_recorded_project(project):
    (project.path / "pyproject.toml").write_text("[tool.piiguard]\nlanguages = ['de']\nprobes = false\n")
    project.record("--piiguard-corpus=core", detector="rules")
    assert "::fields::" not in project.record("-v", detector="rules").stdout.str()
    hides(project, *NAMES)
    project.record(JSON)
    assert set(manifest_of(project)["corpora"]) == {"core", "fields", "stress"}


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"test": "key in HIDDEN"}, "spelling=title"),
        ({"lists": "list"}, "variant=in_tuple"),
        ({"test": "str(key).lower() in HIDDEN and isinstance(one, str)"}, "value="),
        ({"test": "str(key).lower() in HIDDEN[:2]"}, "name=authorization"),
    ],
)
def test_a_fault_is_red_and_its_tag_is_named(fields, fault, cause):
    hides(fields, *NAMES)
    fields.record(JSON)
    assert fields.run().ret == 0
    hides(fields, *NAMES, **fault)
    result = fields.run()
    assert (result.ret, cause in result.stdout.str()) == (1, True)


def test_hiding_a_look_alike_is_a_false_alarm(fields):
    hides(fields, *NAMES)
    fields.record(JSON)
    hides(fields, *NAMES, test="any(name in str(key).lower() for name in HIDDEN)")
    fields.run().stdout.fnmatch_lines(
        ["*but is harmless_name*", "FAILED piiguard::fields::en::false_alarms*"]
    )


def test_deleting_a_field_protects_it(fields):
    fields.detector("def detect(data):\n    return {key: data[key] for key in data if key != 'password'}\n")
    report = fields.report(JSON, "--snapshot-update")
    assert sum(cell["masked"] for cell in report["cells"]) > 0
    assert report["valid_results"][0]["problems"] == {}


def test_a_value_that_is_moved_to_another_key_leaks(fields):
    source = "def detect(data):\n    old = data.pop('password', None)\n    return {{**data, 'was': {}}}\n"
    fields.detector(source.format("None"))
    fields.record(JSON)
    fields.detector(source.format("old"))
    fields.run().stdout.fnmatch_lines(["FAILED piiguard::fields::en::SECRET*"])


def test_it_works_as_text(fields):
    source = "import re\ndef detect(text):\n    return re.sub(r'(?<=password=)[^&\\s;{}]+', '***', text)\n"
    fields.detector(source.format(""))
    fields.record()
    fields.detector(source.format("!"))
    fields.run().stdout.fnmatch_lines(["*characters=symbols*"])


def test_a_log_filter_gets_a_field_as_an_extra(fields):
    source = "def detect(record):\n    vars(record).update(dict.fromkeys(vars(record).keys() & {}, '***'))\n    return True\n"
    fields.detector(source.format(set(NAMES)))
    fields.record("--piiguard-takes=log")
    fields.detector(source.format(set(NAMES[:2])))
    fields.run().stdout.fnmatch_lines(["*name=authorization*"])


# The probes of names


def test_a_private_name_in_a_list_is_pinned_with_no_labels(names):
    hides(names, *NAMES, "loyalty_pin")
    names.record(JSON)
    assert names.run().ret == 0
    hides(names, *NAMES)
    names.run().stdout.fnmatch_lines(["all * have names=mine.HIDDEN", '  {"loyalty_pin": *'])


def test_each_alternative_of_a_pattern_is_tried_as_a_key(names):
    source = (
        "import re\nHIDDEN = re.compile({!r}, re.I)\n"
        "def detect(data):\n    return {{k: '***' if HIDDEN.search(k) else v for k, v in data.items()}}\n"
    )
    names.detector(source.format("password|tenant[_-]?salt|vault_ref"))
    names.record(JSON)
    names.detector(source.format("password|tenant_?salt|vault_ref"))
    names.run().stdout.fnmatch_lines(['  {"*enant-*alt": *'])


def test_a_loaded_name_is_pinned_and_never_written(names):
    def loads(*words):
        (names.path / "names.json").write_text(json.dumps(words))

    names.detector(
        "import json\nHIDDEN = json.load(open('names.json'))\n"
        "def detect(data):\n    return {k: '***' if k in HIDDEN else v for k, v in data.items()}\n"
    )
    loads("okonkwo_dossier", "wronska_file", "password")
    recording = names.record(JSON, "-v")
    assert names.run().ret == 0
    loads("okonkwo_dossier", "password")
    red = names.run("-v", "--piiguard-report=r.json", "--piiguard-report=r.html")
    assert red.ret == 1
    written = everything_written(names, recording, red, but=["names.json"])
    assert [word for word in ("okonkwo", "wronska") if word in written] == []


# Containers

ONLY_JSON = """
import json, re
def masked(data):
    if isinstance(data, dict):
        return {masked(key): masked(one) for key, one in data.items()}
    if isinstance(data, list):
        return list(map(masked, data))
    return re.sub(r"[\\w.]+@[\\w.-]+", "[EMAIL]", data) if isinstance(data, str) else data
def detect(data):
    return masked(json.loads(json.dumps(data)))
"""


def test_a_guard_that_takes_only_json_still_records(project):
    project.config('languages = ["de"]\nentities = ["EMAIL"]', corpora=["core", "fields"])
    project.detector(ONLY_JSON)
    project.record(JSON)
    assert manifest_of(project)["containers"] == ["named_tuple", "number_key", "tuple"]
    assert project.run().ret == 0


def test_a_recorded_container_that_now_raises_is_red_until_that_is_accepted(fields):
    hides(fields, *NAMES)
    fields.record(JSON)
    hides(fields, *NAMES, test="key.lower() in HIDDEN")
    fields.run().stdout.fnmatch_lines(["*the detector failed on *, which is *7: *AttributeError*"])
    assert fields.run("--snapshot-update").ret == 1
    fields.record("--piiguard-accept")
    assert "number_key" not in manifest_of(fields)["containers"]
    assert fields.run().ret == 0


OPENS_ROWS = """
def detect(data):
    if hasattr(data, "_asdict") and {opens}:
        data = data._asdict()
    if isinstance(data, dict):
        return {{key: "***" if key == "password" else detect(one) for key, one in data.items()}}
    return [detect(one) for one in data] if isinstance(data, list | tuple) else data
"""


def test_a_named_tuple_that_loses_its_names_is_red(fields):
    fields.detector(OPENS_ROWS.format(opens=True))
    fields.record(JSON)
    fields.detector(OPENS_ROWS.format(opens=False))
    fields.run().stdout.fnmatch_lines(["*newly leak*", "*Row(password=*"])


@pytest.mark.parametrize("separator", ":.+")
def test_a_token_that_is_masked_only_up_to_a_separator_is_red(fields, separator):
    source = "import re\ndef detect(text):\n    return re.sub(r'(?<=token=)[^ {}]+', '***', text)\n"
    fields.detector(source.format(""))
    fields.record()
    fields.detector(source.format(separator))
    fields.run().stdout.fnmatch_lines(["*newly leak*"])


def test_a_mask_of_a_random_length_is_read_as_one_of_a_fixed_length(fields):
    source = (
        "import json, random, re\ndraw = random.Random(0)\ndef detect(data):\n"
        "    return json.loads(re.sub(r'(?<=password=)\\w+', '-' * {}, json.dumps(data)))\n"
    )
    fields.detector(source.format(9))
    fields.record(JSON)
    fields.detector(source.format("draw.randint(4, 20)"))
    assert fields.run().ret == 0
