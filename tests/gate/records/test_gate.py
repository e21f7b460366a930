"""`records:PATH` as a user meets it: pinned by field, labelled by the config, and used as templates."""

import json

import pytest

from ...report.support import printed
from ...support.scrubbers import hides
from ..test_git import git
from .support import CUSTOMERS, LABELS, configure, save

BY_PATTERN = """
import re
def detect(data, key=""):
    if isinstance(data, dict):
        return {{key: detect(one, key) for key, one in data.items()}}
    return data if key in {skips} else re.sub(r"\\S+@\\S+|\\d{{10}}", "[X]", data)
"""


def test_a_record_is_sent_as_it_is(customers):
    customers.detector(
        "import json\ndef detect(data):\n    print(json.dumps(data), file=open('got.txt', 'a'))\n"
        "    return {**data, 'ssn': '***'}\n"
    )
    customers.record()
    got = list(map(json.loads, (customers.path / "got.txt").read_text().splitlines()))
    assert [record for record in CUSTOMERS if record not in got] == []


def test_a_field_that_is_no_longer_masked_is_red_with_its_file_and_line(customers):
    customers.record()
    assert customers.run().ret == 0
    hides(customers, "ssn")
    result = customers.run()
    result.stdout.fnmatch_lines(
        ["all * have field=contact.email", "  aaaaaaa@aaaaaaaa.aaa", "*customers.jsonl:2*"]
    )
    assert customers.run("--snapshot-update").ret == 1
    customers.record("--piiguard-accept")
    assert customers.run().ret == 0


def test_a_field_that_is_masked_whole_stays_pinned_when_the_records_are_replaced(customers):
    customers.record()
    other = [{**one, "ssn": one["ssn"].replace("-", "")} for one in reversed(CUSTOMERS)] * 3
    save(customers, other)
    assert customers.run().ret == 0
    hides(customers, "ssn", "email", test="key in HIDDEN and not str(one).isdecimal()")
    customers.run().stdout.fnmatch_lines(["  999999999", "*field ssn*"])


def test_deleting_a_pinned_field_from_the_file_takes_consent(customers):
    customers.record()
    save(customers, [{key: one[key] for key in one if key != "ssn"} for one in CUSTOMERS])
    customers.run("--snapshot-update").stdout.fnmatch_lines(["*is gone from the corpus*(field ssn)"])
    customers.record("--piiguard-accept")


def test_fewer_layouts_take_no_consent(customers):
    save(customers, [CUSTOMERS[0], {**CUSTOMERS[1], "age": 40}])
    customers.record()
    save(customers, CUSTOMERS)
    assert customers.run().ret == 0


def test_evaluate_sends_a_labelled_value_in_its_record(customers):
    configure(customers, LABELS)
    customers.detector("def detect(data):\n    return {**data, 'contact': {'email': '***'}}\n")
    (customers.path / "test_it.py").write_text(
        "def test_it(pii_detector):\n    assert pii_detector.evaluate('customers').recall('EMAIL') == 1\n"
    )
    customers.run("test_it.py", "-k", "test_it").assert_outcomes(passed=1)


def test_a_part_of_a_value_is_pinned(customers):
    customers.detector(BY_PATTERN.format(skips=[]))
    customers.record()
    customers.detector(BY_PATTERN.format(skips=[]).replace("{10}", "{11}"))
    customers.run().stdout.fnmatch_lines(["  aaaaa aa 9999999999", "*field note*customers.jsonl:1*"])


def test_our_values_find_a_field_that_the_sample_does_not_test(customers):
    """No `plan` of the sample holds an address, and still the guard must go on looking there."""
    customers.detector(BY_PATTERN.format(skips=[]))
    customers.record()
    customers.detector(BY_PATTERN.format(skips=["plan"]))
    customers.run().stdout.fnmatch_lines(["*field plan*a made-up value in your layout*"])


def test_a_value_that_is_copied_to_a_new_field_leaks(customers):
    customers.detector("def detect(data):\n    return {**data, 'ssn': '***'}\n")
    customers.record()
    customers.detector("def detect(data):\n    return {**data, 'ssn': '***', 'raw': [data.get('ssn')]}\n")
    customers.run().stdout.fnmatch_lines(["*left visible elsewhere in the result*field ssn*"])


def test_labels_make_cells_and_false_alarms(customers):
    configure(customers, LABELS)
    report = customers.report("--snapshot-update")
    assert {cell["entity"]: cell["masked"] for cell in report["cells"]} == {"EMAIL": 2, "US_SSN": 2}
    hides(customers, "email", "plan")
    failed = ["FAILED piiguard::customers::en::US_SSN*", "FAILED piiguard::customers::en::false_alarms*"]
    customers.run().stdout.fnmatch_lines(failed)


def test_must_pass_forbids_any_leak_in_a_protected_field(customers):
    configure(customers, f"{LABELS}\nmust_pass = true")
    hides(customers, "email")
    customers.run("--snapshot-update").stdout.fnmatch_lines(["FAILED piiguard::customers::en::US_SSN*"])


def test_a_leak_in_one_late_record_is_red(customers):
    configure(customers, 'protect = { ssn = "US_SSN" }')
    save(
        customers,
        [{"ssn": f"536-22-{number % 9_000 + 1_000}"} for number in range(10_500)] + [{"ssn": "402-17-9935"}],
    )
    customers.record()
    hides(customers, "ssn", test="key in HIDDEN and one != '402-17-9935'")
    customers.run().stdout.fnmatch_lines(["*customers.jsonl:10501*"])


@pytest.mark.parametrize("takes", ["text", "stream", "log"])
def test_a_guard_that_cannot_take_a_record_gets_each_value(customers, takes):
    guards = {
        "text": "detect = redact",
        "stream": "def detect(chunks):\n    yield redact(''.join(chunks))",
        "log": "import logging\nclass F(logging.Formatter):\n"
        "    def format(self, record):\n        return redact(super().format(record))\ndetect = F()",
    }
    source = (
        "import re\ndef redact(text):\n    return re.sub(r'[\\w.]+@[\\w.]+{}', '[X]', text)\n" + guards[takes]
    )
    configure(customers, takes=takes)
    customers.detector(source.format(""))
    customers.record()
    customers.detector(source.format("org"))
    customers.run().stdout.fnmatch_lines(["*field contact.email*customers.jsonl:2*"])


TABLE = """
import narwhals as nw
def detect(frame):
    table = nw.from_native(frame)
    return table.with_columns(nw.lit("***").alias(one) for one in {names} if one in table.columns){more}.to_native()
"""


@pytest.mark.parametrize("frames", ["pandas", "polars"])
def test_the_rows_of_a_csv_file_go_in_one_frame(customers, frames):
    (customers.path / "customers.csv").write_text("ssn,plan\n536-22-8741,gold\n402-17-9935,free\n")
    configure(customers, takes="table", name="customers.csv", frames=frames)
    customers.detector(TABLE.format(names=["ssn"], more=""))
    customers.record()
    customers.detector(TABLE.format(names=[], more=""))
    customers.run().stdout.fnmatch_lines(["*field ssn*customers.csv:2*", "*field ssn*customers.csv:3*"])
    customers.detector(TABLE.format(names=["ssn"], more=".head(1)"))
    customers.run().stdout.fnmatch_lines(["*result=lost_row*"])


def test_workers_the_cache_and_a_quick_run_give_the_same_verdicts(customers):
    configure(customers, 'protect = { ssn = "US_SSN" }')
    customers.record("-n2")
    for flag in ("-n2", "--piiguard-quick", "--piiguard-cache"):
        hides(customers, "ssn", "email")
        (customers.path / "mine.py").open("a").write("__version__ = '1'\n")
        customers.run(flag).assert_outcomes(passed=4)
        hides(customers)
        (customers.path / "mine.py").open("a").write("__version__ = '1'\n")
        customers.run(flag).assert_outcomes(passed=2, failed=2)


def test_unlabelled_points_here(customers):
    customers.config("", corpora=["unlabelled:customers.jsonl"])
    customers.masks("536-22-8741")
    customers.record().stdout.fnmatch_lines(["*records:customers.jsonl sends them as they are"])


def test_diff_names_an_accepted_loss_of_a_field(customers, capsys):
    customers.record()
    git(customers, "init")
    git(customers, "add", "piiguard-baseline")
    git(customers, "commit", "-m", "Record")
    hides(customers, "ssn")
    customers.record("--piiguard-accept")
    output = printed(capsys, "diff")
    assert ("pins accepted" in output, "nothing got worse" in output) == (True, False)


def test_export_says_that_records_without_labels_have_no_documents(customers, capsys):
    assert "`protect` and `keep`" in printed(capsys, "export", "customers", status=2)
