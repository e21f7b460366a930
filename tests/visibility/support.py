"""Guards and texts for the tests of what a reply shows."""

import re
from hashlib import sha256

from pytest_piiguard import PiiDetector
from pytest_piiguard.entities import Labels
from pytest_piiguard.gate.detection import run_detector
from pytest_piiguard.model import Document, Returned, Span
from pytest_piiguard.visibility.reading import Sent

HASH = sha256(b"").hexdigest()
LONG = "We have looked into the complaint that you sent last week, and we will write to you again as soon as we can. "
ADDRESS = re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+")
EMAILS = ["sandra.jones@gmail.com", "ewa.mailer@poczta.onet.pl", "t.okafor77@example.net"]


def hidden(text, reply, elsewhere=()):
    """Gives the stretches that one reply hides, with nothing known of the guard."""
    return [text[start:end] for start, end in Sent(text).read(Returned([reply], list(elsewhere))).hidden]


def labelled(text, *values, id="d"):
    spans = [Span(text.index(value), text.index(value) + len(value), "EMAIL") for value in values]
    return Document(id, "en", text, tuple(spans))


def letters():
    return [
        labelled(f"Please write to {one} before the end of the week.", one, id=f"m{n}")
        for n, one in enumerate(EMAILS)
    ]


def run(guard, documents, takes=None):
    return run_detector(PiiDetector(guard, takes=takes).load(), documents, Labels())


def visible(result):
    """Gives what is left visible of each value that leaks."""
    leaks = [one for cell in result.scores.cells.values() for one in cell.leaks]
    return [" ".join(one.document.text[start:end] for start, end in one.visible) for one in leaks]


def writing(write):
    """Makes a guard that replaces each e-mail address by what a function makes of it."""
    return lambda text: ADDRESS.sub(lambda match: write(match[0]), text)
