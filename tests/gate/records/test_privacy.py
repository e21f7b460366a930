"""No value of a record is stored or printed, and neither is a key that may be one."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_piiguard.corpus.field_names import FieldNamer

from ...support.scrubbers import everything_written, hides
from .support import CUSTOMERS, LABELS, VALUES, configure, save

REPORTS = ["-vv", *(f"--piiguard-report=r.{ending}" for ending in ("json", "md", "html"))]


def given_away(project, values, *results):
    written = everything_written(project, *results, but=["customers.jsonl", "customers.csv"])
    return [value for value in values if value.casefold() in written]


@pytest.mark.parametrize("table", ["", LABELS])
def test_a_recording_and_a_red_run_show_no_value(customers, table):
    configure(customers, table)
    recording = customers.record(*REPORTS)
    hides(customers)
    red = customers.run(*REPORTS)
    assert (red.ret, given_away(customers, VALUES, recording, red)) == (1, [])
    assert "536-22-8741" in customers.run("--piiguard-show-values", "-v").stdout.str()


@pytest.mark.parametrize(
    "body",
    [
        "print(data); return {**data, 'ssn': '***'}",
        "import logging; logging.error(data); return {**data, 'ssn': '***'}",
        "import warnings; warnings.warn(str(data)); return {**data, 'ssn': '***'}",
        "raise ValueError(data)",
        "return str(data)",
        "return {**data, 'ssn': '***', str(data): 1}",
    ],
)
@pytest.mark.parametrize("takes", ["json", "table"])
def test_what_a_guard_says_of_a_record_is_not_repeated(customers, body, takes):
    configure(customers, takes=takes)
    customers.detector(f"def detect(data):\n    {body}\n")
    assert given_away(customers, VALUES, customers.run("--snapshot-update", "-s", *REPORTS)) == []


def test_keys_that_may_be_values_are_hidden(customers):
    keys = ["okonkwo@quillfeather.org", "Zofia Wronska", "brzezinski", "4155550187"]
    save(customers, [{**CUSTOMERS[0], "balances": {key: {"ssn": "402-17-9935"}}, key: 12} for key in keys])
    recording = customers.record(*REPORTS)
    hides(customers)
    red = customers.run(*REPORTS)
    assert "balances.*.ssn" in red.stdout.str()
    assert given_away(customers, [*keys, *VALUES], recording, red) == []


def test_a_first_row_that_is_data_is_not_taken_for_names(customers):
    (customers.path / "customers.csv").write_text("Wronska,536-22-8741\nOkonkwo,402-17-9935\n")
    configure(customers, name="customers.csv")
    customers.detector("def detect(data):\n    return dict.fromkeys(data, '***')\n")
    recording = customers.record(*REPORTS)
    hides(customers)
    red = customers.run(*REPORTS)
    assert "column 2" in red.stdout.str()
    assert given_away(customers, VALUES, recording, red) == []


SURNAMES = st.text("bcdfghjkqxz", min_size=5, max_size=12).flatmap(
    lambda word: st.sampled_from([word, word.title(), f"Ann {word}", f"{word}@example.org", f"{word}_1984"])
)


@given(st.lists(SURNAMES, min_size=1, max_size=5), st.integers(1, 4))
def test_an_unknown_word_below_the_top_is_never_a_name(keys, copies):
    records = [{"users": dict.fromkeys(keys, 1)}] * copies
    names = FieldNamer(records, configured=[])
    assert {names.of("users", key) for key in keys} == {"users.*"}


@pytest.mark.parametrize(
    ("files", "private"),
    [
        ({"a.csv": "kowalska,admin,warszawa,diabetes\nokonkwo,user,lagos,flu"}, ["kowalska", "diabetes"]),
        ({"a.csv": "Zofia Price,Gold Member,1984-03-02\nAnn Lee,Basic,1990-01-01"}, ["zofia", "1984-03"]),
        ({"a.csv": "date,jkowalski,Zofia Page\n2024-01-01,8,7\n2024-01-02,8,7"}, ["jkowalski", "zofia"]),
        ({"a.csv": "ssn,plan\n536-22-8741,gold", "b.csv": "kowalska,gold\nx,y\nx,z"}, ["kowalska"]),
        (
            {"a.jsonl": '{"owners": {"jkowalski_admin": "rw", "zofia.price": "r"}}\n' * 3},
            ["jkowalski", "zofia"],
        ),
        ({"a.jsonl": '{"by": {"Fare": "x1"}}\n{"by": {"Town": "x1"}}'}, ["by.fare", "by.town"]),
        ({"zofia.wronska.jsonl": '{"ssn": "536-22-8741"}\n{"ssn": oops}'}, ["wronska"]),
    ],
)
def test_a_person_in_a_key_a_first_row_or_a_file_name_is_hidden(customers, files, private):
    folder = customers.path / "export"
    folder.mkdir()
    for name, text in {**files, "_SUCCESS": ""}.items():
        (folder / name).write_text(text)
    source = "def detect(data):\n    return {{k: detect(v) for k, v in data.items()}} if type(data) is dict else {}\n"
    customers.detector(source.format("'***'"))
    configure(customers, name="export")
    strict = customers.run("--snapshot-update")
    configure(customers, "skip_bad_rows = true", name="export")
    recording = customers.record(*REPORTS)
    customers.detector(source.format("data"))
    red = customers.run(*REPORTS)
    written = everything_written(customers, strict, recording, red, but=[*files, "customers.jsonl"])
    assert (red.ret, [one for one in private if one in written]) == (1, [])


def test_a_teams_own_names_are_shown_among_ordinary_ones():
    records = [
        {"id": 1, "note": "ask the zorp team", "zorp": "x", "user": {"email": "y", "zorp_tier": "z"}}
    ] * 2
    names = FieldNamer(records, configured=[])
    assert (names.of("", "zorp"), names.of("user", "zorp_tier")) == ("zorp", "user.zorp_tier")
