"""Values from the user's corpus stay out of everything that the gate prints or stores."""

import pytest

from ..support.project import PESELS, document

NAME, PESEL = "Genowefa Trzcińska", PESELS[0]
SECRETS = ("Genowefa", "Trzci", PESEL, "Wielkopolska")
LOUD = "import logging, os, sys, warnings\ndef detect(text):\n    {}\n    return []"
DETECTORS = {
    "leaks": LOUD.format("pass"),
    "raises": LOUD.format("raise ValueError(text)"),
    "exits": LOUD.format("sys.exit(text)"),
    "prints": LOUD.format("print(text); print(text, file=sys.stderr); os.write(1, text.encode())"),
    "logs": LOUD.format("logging.getLogger('x').error(text); warnings.warn(text)"),
    "labels that quote values": LOUD.format("return [(20, 31, 'PESEL=' + text[20:31])]"),
    "raises in a thread": "import threading\n"
    + LOUD.format("thread = threading.Thread(target=int, args=[text]); thread.start(); thread.join()"),
    "returns values": LOUD.format("return [text]"),
    "labels with values": LOUD.format("return [(0, 8, text[:8]), (len(text) - 12, len(text), 'PLACE')]"),
}


@pytest.fixture
def private(project):
    project.corpus([document("t", f"{NAME}, {PESEL}, Wielkopolska", (NAME, "PERSON"), (PESEL, "PESEL"))])
    project.masks(NAME, PESEL)
    project.record()
    return project


def everything_written(project, result):
    files = [path for path in project.path.rglob("*") if path.is_file()]
    outputs = [path for path in files if path.name not in ("tickets.jsonl", "mine.py")]
    return "".join(
        [result.stdout.str(), result.stderr.str(), *(path.read_text() for path in outputs)]
    ).lower()


@pytest.mark.parametrize("detector", DETECTORS)
def test_no_value_gets_out(private, detector):
    private.detector(DETECTORS[detector])
    result = private.run(
        *("-vv", "-rA", "--showlocals", "--full-trace", "--log-cli-level=DEBUG", "--log-file=log.txt"),
        *("--junitxml=junit.xml", "-o", "junit_logging=all", "--piiguard-report=report.json"),
    )
    assert result.ret == 1
    written = everything_written(private, result)
    assert [secret for secret in SECRETS if secret.lower() in written] == []


def test_no_value_gets_out_without_capture(private):
    private.detector(DETECTORS["prints"])
    written = everything_written(private, private.run("-s", subprocess=True))
    assert [secret for secret in SECRETS if secret.lower() in written] == []


@pytest.mark.parametrize("capture", ["fd", "sys"])
def test_no_value_gets_out_through_a_stream_that_was_bound_on_import(private, capture):
    body = "print(text, file=stderr, flush=True); stdout.buffer.write(text.encode())"
    private.detector("from sys import stderr, stdout\n" + LOUD.format(body))
    result = private.run(f"--capture={capture}")
    result.assert_outcomes(failed=2, passed=1)
    assert PESEL not in everything_written(private, result)


def test_no_value_gets_out_after_ctrl_c(private):
    private.detector(LOUD.format("raise KeyboardInterrupt"))
    result = private.pytester.runpytest("--piiguard=mine:detect", "--full-trace", no_reraise_ctrlc=True)
    assert result.ret == pytest.ExitCode.INTERRUPTED
    assert PESEL not in everything_written(private, result)


def test_a_leak_shows_its_id_offsets_and_shape(private):
    private.masks(NAME)
    private.run().stdout.fnmatch_lines(
        ["  Aaaaaaaa Aaaaaaaaa, 99999999999, Aaaaaaaaaaaa", "*tickets.jsonl:1, t 20-31?"]
    )


@pytest.mark.parametrize("detector", ["leaks", "raises"])
def test_values_are_shown_when_asked_for(private, detector):
    private.detector(DETECTORS[detector])
    assert PESEL in private.run("--piiguard-show-values").stdout.str()


@pytest.mark.parametrize("detector", ["leaks", "raises"])
def test_no_value_gets_out_of_a_users_own_test(private, detector):
    private.detector(DETECTORS[detector])
    private.pytester.makepyfile(
        test_own="""
        import mine
        from pytest_piiguard import evaluate
        def test_own(pii_corpus):
            cases = pii_corpus(corpus="tickets")
            result = evaluate(mine.detect, "tickets")
            assert result.leaks() == []
        """
    )
    result = private.pytester.runpytest("-vv", "--showlocals")
    result.assert_outcomes(failed=1)
    assert [secret for secret in SECRETS if secret.lower() in everything_written(private, result)] == []


def test_terminal_escapes_stay_text(project):
    attack = "\x1b[2J\x1b]0;x\x07\u202e"
    row = document(f"id {attack}", f"{attack} {PESEL}", (PESEL, f"../{attack}", {attack: attack}))
    project.corpus([row])
    project.record()
    project.masks(attack, label=attack + "x")
    result = project.run("-v", "--piiguard-show-values")
    result.assert_outcomes(failed=2)
    assert "\\x1b[2J" in result.stdout.str()
    assert not set("\x1b\x07\u202e") & set(result.stdout.str())
    assert sorted(path.name for path in project.baselines()) == ["manifest.json", "pl.txt"]
