"""What counts as masked in a record: copies, fakes, tokens, and cells that a frame holds less exactly."""

import json
import random

import pyarrow
import pytest
from pyarrow import parquet

from .support import configure, save

SSN = 'protect = { ssn = "US_SSN" }'
PANDAS = """
def detect(frame):
    if "ssn" in frame:
        raw = frame["ssn"].copy()
        frame["ssn"] = "***"
        {}
"""


def people(count):
    draw, syllables = random.Random(2), ["ka", "lo", "mi", "ra", "te", "su"]

    def word():
        return "".join(draw.choices(syllables, k=2)).title()

    return [
        {
            "ssn": f"{draw.randint(200, 600)}-{draw.randint(10, 99)}-{draw.randint(1000, 9999)}",
            "name": f"{word()} {word()}",
            "born": f"19{draw.randint(40, 99)}-{draw.randint(1, 12):02}-{draw.randint(1, 28):02}",
            "note": "calls often",
        }
        for _ in range(count)
    ]


@pytest.mark.parametrize("table", ["", SSN])
@pytest.mark.parametrize(
    "fault",
    [
        "frame['note'] = frame['note'] + ' ' + raw",
        "frame.attrs['before'] = list(raw)",
        "frame['ssn'] = raw.astype('category').cat.add_categories('***'); frame.loc[:, 'ssn'] = '***'",
    ],
)
def test_a_value_that_stays_anywhere_in_a_frame_leaks(customers, table, fault):
    configure(customers, table, takes="table")
    customers.detector(PANDAS.format(""))
    customers.record()
    customers.detector(PANDAS.format(fault))
    customers.run().stdout.fnmatch_lines(["*visible elsewhere in the result*"])


@pytest.mark.parametrize("frames", ["pandas", "polars", "pyarrow"])
def test_what_a_frame_rounds_is_not_masked(customers, frames):
    columns = {
        "born": pyarrow.array(
            [1_600_000_000_123_456_789, 1_600_000_001_123_456_789], pyarrow.timestamp("ns")
        ),
        "account": [1_234_567_890_123_456_789, None],
    }
    parquet.write_table(pyarrow.table(columns), customers.path / "customers.parquet")
    configure(customers, takes="table", name="customers.parquet", frames=frames)
    customers.detector("def detect(frame):\n    return frame\n")
    customers.run("--snapshot-update").stdout.fnmatch_lines(["*masks nothing in this text*"])


def test_whole_and_broken_numbers_share_a_column_and_other_mixtures_are_named(customers):
    configure(customers, takes="table", frames="polars")
    customers.detector(
        "import polars\ndef detect(frame):\n    return frame.with_columns(ssn=polars.lit('***'))\n"
    )
    save(customers, [{"ssn": "536-22-8741", "price": price} for price in (12, 12.5)])
    customers.record()
    save(customers, [{"ssn": "536-22-8741", "price": price} for price in (12, "free")])
    customers.run().stdout.fnmatch_lines(["*several types in price*"])


@pytest.mark.parametrize(
    "line", ["json.dumps(extras)", "repr(extras)", "' '.join(f'{k}={v}' for k, v in extras.items())"]
)
def test_the_start_of_a_field_in_a_formatted_line_leaks(customers, line):
    source = f"""
import json, logging
class Formatter(logging.Formatter):
    def format(self, record):
        extras = {{key: one for key, one in vars(record).items() if key in ("ssn", "colour")}}
        if "ssn" in extras:
            extras["ssn"] = extras["ssn"][:KEPT] + "***"
        return record.getMessage() + " " + {line}
detect = Formatter()
"""
    configure(customers, SSN, takes="log")
    customers.detector(f"{source}KEPT = 0")
    customers.record()
    customers.detector(f"{source}KEPT = 3")
    customers.run().stdout.fnmatch_lines(["FAILED piiguard::customers::en::US_SSN*"])


FAKES = """
import json, random
OTHERS, DRAW = json.load(open("others.json")), random.Random({seed})
def detect(data):
    other = DRAW.choice(OTHERS)
    fakes = {{key: other[key] for key in ("name", "born") if key in data}}
    {fault}
    return data | fakes
"""


def test_random_fakes_are_green_and_a_surname_that_they_keep_is_red(customers):
    save(customers, people(150))
    others = [{**one, "name": one["name"] + "n"} for one in people(900)[150:]]
    (customers.path / "others.json").write_text(json.dumps(others))
    customers.detector(FAKES.format(seed=0, fault=""))
    customers.record()
    for seed in (1, 2, 3):
        customers.detector(FAKES.format(seed=seed, fault=""))
        assert customers.run().ret == 0
    keeps = "if 'name' in data: fakes['name'] = other['name'].split()[0] + ' ' + data['name'].split()[-1]"
    customers.detector(FAKES.format(seed=4, fault=keeps))
    customers.run().stdout.fnmatch_lines(["*field name*"])


TWICE = """
import random
DRAW, FIRST = random.Random(1), {first!r}
def fake():
    return {shape}
def detect(data):
    if "name" not in data:
        return data
    return data | {{"name": FIRST.pop() if FIRST and data["name"] == {value!r} else {later}}}
"""
NAME = "' '.join(''.join(DRAW.choices('bdfghjpqvwxz', k=5)).title() for _ in range(2))"
DATE = "f'19{DRAW.randint(40, 69)}-0{DRAW.randint(1, 9)}-{DRAW.randint(11, 28)}'"
NOTE = "Admissions desk\nDOB: 10/20/1979\nCopies are on file. Follow-up in seven weeks, with the same doctor."


@pytest.mark.parametrize(
    ("value", "first", "shape"),
    [("Kara Lomi", "Kara Tesun", NAME), (NOTE, "1979-02-11", DATE)],
    ids=["a name", "a sentence"],
)
@pytest.mark.parametrize(("later", "status"), [("fake()", 0), ("'[hidden]'", 1)])
def test_a_reply_that_comes_twice_is_chance_only_among_fakes(customers, value, first, shape, later, status):
    save(customers, [{"name": value, "plan": "gold"}])
    customers.detector(TWICE.format(value=value, shape=shape, later=later, first=[]))
    customers.record()
    customers.detector(TWICE.format(value=value, shape=shape, later=later, first=[first] * 2))
    assert customers.run().ret == status


TOKENS = """
import hmac
def detect(data):
    if "ssn" not in data:
        return data
    token = hmac.new(b"a key", data["ssn"].encode(), "sha256").hexdigest()[:16]
    if data["note"] == "late":
        {}
    return data | {{"ssn": token, "scrubbed": "v2"}}
"""


@pytest.mark.parametrize(
    "fault",
    [
        "token = token[:12] + data['ssn'][-4:]",
        "token = data['ssn'].encode().hex()",
        "token = __import__('base64').b64encode(data['ssn'].encode()).decode()",
        "data = data | {'was': data['ssn']}",
    ],
)
def test_a_late_value_leaks_after_many_tokens_have_shown_nothing(customers, fault):
    save(customers, [*people(400), {**people(1)[0], "ssn": "402-17-9935", "note": "late"}])
    customers.detector(TOKENS.format("pass"))
    customers.record()
    customers.detector(TOKENS.format(fault))
    customers.run().stdout.fnmatch_lines(["*customers.jsonl:401*"])


ONCE = """
import itertools, random
CALLS = itertools.count()
def detect(data):
    if "name" not in data or (data["name"] == "Zelda" and {} and next(CALLS) == 0):
        return data
    return data | {{"name": {}}}
"""


@pytest.mark.parametrize(
    ("replacement", "code"),
    [
        ("''.join(random.choices('bcfghkmnprstuv', k=7)).title()", 0),
        ("'***'", 1),
        ("random.randbytes(16).hex()", 1),
    ],
)
def test_a_name_that_comes_back_once_is_chance_only_among_random_fakes(customers, replacement, code):
    save(customers, [*people(20), {**people(1)[0], "name": "Zelda"}])
    customers.detector(ONCE.format(False, replacement))
    customers.record()
    customers.detector(ONCE.format(True, replacement))
    assert customers.run().ret == code
