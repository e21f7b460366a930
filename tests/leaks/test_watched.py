"""`pii_canary.watch(value)`."""

from base64 import b64encode

import pytest

from pytest_piiguard import PiiCanary, PiiguardError


def finds(value, output):
    canary = PiiCanary()
    assert canary.watch(value) is value
    try:
        canary.assert_absent(output)
    except AssertionError:
        return True
    return False


@pytest.mark.parametrize(
    ("value", "output"),
    [
        ("85031412347", "pesel=850314 12347"),
        (85031412347, {"pesel": "85031412347"}),
        ("+48 601 234 567", "calling 601234567"),
        ("4111 1111 2345 6789", "card ****6789"),
        ("anna.kowalska@example.org", "user anna.kowalska logged in"),
        ("anna.kowalska@example.org", "GET /?to=anna.kowalska%40example.org"),
        ("Żaneta Brzęczyszczykiewicz", "Dear Ms BRZECZYSZCZYKIEWICZ"),
        ("Оксана Шевченко", "Оксана Шевченко".encode("cp1251")),
        ("correct-horse-battery", b64encode(b"ann:correct-horse-battery").decode()),
    ],
)
def test_it_is_found_in_the_forms_of_a_canary(value, output):
    assert finds(value, output)


@pytest.mark.parametrize(
    ("value", "output"),
    [
        ("accounts@example-company.org", "3 accounts at example-company.org"),
        ("Alexandra Brown", "Alexandra likes brown"),
        ("85031412347", "order 85031499999"),
    ],
)
def test_its_common_parts_are_no_leak(value, output):
    assert not finds(value, output)


@pytest.mark.parametrize("value", ["", "1234", "Ann", "--------", None, b"85031412347", True])
def test_what_cannot_be_looked_for_is_refused(value):
    with pytest.raises(PiiguardError, match=r"too short|takes a string"):
        PiiCanary().watch(value)


def test_the_marker_watches_it_and_the_failure_does_not_print_it(pytester, monkeypatch):
    monkeypatch.setenv("CUSTOMER", "85031412347")
    pytester.makepyfile("""
        import logging, os, pytest

        @pytest.mark.no_pii_leak
        def test_leak(pii_canary):
            logging.debug("saved %s", os.environ["CUSTOMER"])
            pii_canary.watch(os.environ["CUSTOMER"])

        @pytest.mark.no_pii_leak
        def test_clean(pii_canary):
            logging.debug("saved %d digits", len(pii_canary.watch(os.environ["CUSTOMER"])))
    """)
    result = pytester.runpytest()
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["*the watched value of the shape '99999999999' leaked"])
    assert "85031412347" not in result.stdout.str()
