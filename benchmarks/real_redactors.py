"""How well the gate reads the replies of other people's redactors.

    python -m benchmarks.real_redactors [--lang en,pl] [--every 1] [--guard NAME] [--reruns 0]

The counts are those of `redactors.py`. The truth comes from each library's own matches. presidio-anonymizer
and Faker find nothing themselves, so they write over the matches of `rules`. `scripts/setup` installs them
all.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.redactors import (
    agreement,
    arguments,
    documents_in,
    losses_in_reruns,
    report,
    runs_of,
    span_detector,
)
from pytest_piiguard.model import Prediction

RELEASES = Path(sys.prefix) / "releases"
sys.path += [str(RELEASES / name) for name in ("faker", "scrubadub", "logfire", "logfire/_logfire_sdk")]

_LOCALES = {
    "en": "en_US",
    "pl": "pl_PL",
    "de": "de_DE",
    "fr": "fr_FR",
    "es": "es_ES",
    "uk": "uk_UA",
    "zh": "zh_CN",
}
_FAKES = {
    "PERSON": "name",
    "EMAIL": "free_email",
    "PHONE": "phone_number",
    "ADDRESS": "address",
    "URL": "url",
    "IP_ADDRESS": "ipv4",
    "CREDIT_CARD": "credit_card_number",
    "BANK_ACCOUNT": "iban",
    "DATE_OF_BIRTH": "date",
    "SECRET": "password",
}
_FILL = "\ue000"
_NODE = """
import { createInterface } from "node:readline";
import { Redactor } from "@redactpii/node";
const redactor = new Redactor(JSON.parse(process.argv[1]));  // with no API key, it sends nothing anywhere
for await (const line of createInterface({ input: process.stdin })) {
  const text = JSON.parse(line);
  const fill = (rest, { pattern }) => rest.replace(pattern, (one) => "\\ue000".repeat(one.length));
  console.log(JSON.stringify([redactor.redact(text), redactor.activeRules.reduce(fill, text)]));
}
"""


class Guard(NamedTuple):
    make: Callable
    """This takes a seed, and gives a function of a text and a language."""
    spans: Callable
    """This gives the ranges of a text that the guard truly hides."""
    varies: bool = False


def rules(text, language):
    return span_detector("rules")(text, language)


def presidio(operator, **settings):
    def make(seed):
        from presidio_anonymizer import AnonymizerEngine, OperatorConfig, RecognizerResult

        engine, operators = AnonymizerEngine(), {"DEFAULT": OperatorConfig(operator, settings)}

        def redact(text, language):
            found = [RecognizerResult(one.label, one.start, one.end, 1.0) for one in rules(text, language)]
            return engine.anonymize(text, found, operators).text

        return redact

    return make


def faker(seed, by_value=False):
    from faker import Faker

    @cache
    def faker_for(language):
        fake = Faker(_LOCALES.get(language, "en_US"))
        fake.seed_instance(seed)
        return fake

    def invented(value, label, language):
        return getattr(faker_for(language), _FAKES.get(label, "ssn"))()

    write = cache(invented) if by_value else invented

    def redact(text, language):
        for start, end, label, _ in reversed(rules(text, language)):
            text = text[:start] + write(text[start:end], label, language) + text[end:]
        return text

    return redact


def scrubadub_with(**settings):
    def make(seed):
        import scrubadub

        scrubber = scrubadub.Scrubber(
            post_processor_list=[scrubadub.post_processors.FilthReplacer(**settings)] if settings else []
        )
        return lambda text: scrubber.clean(text)

    return make


def scrubadub_spans(text, language):
    import scrubadub

    return [(one.beg, one.end) for one in scrubadub.list_filth(text)]


@cache
def logfire_scrubber():
    from logfire._internal.scrubbing import Scrubber

    return Scrubber([r"[\w.+-]+@[\w.-]+"])  # the reason then quotes the address, which is a real leak


def logfire(seed):
    return lambda text: logfire_scrubber().scrub_value(("message",), text)[0]


def logfire_spans(text, language):
    """Gives all of a scrubbed text, but for the reason, which Logfire quotes from it."""
    reply, notes = logfire_scrubber().scrub_value(("message",), text)
    if not reply.startswith("[Scrubbed due to"):
        return _inside_json(text, reply)
    edges = [0]
    for quoted in re.finditer(re.escape(notes[0]["matched_substring"]), text):
        edges += quoted.span()
    return list(zip(edges[::2], [*edges[1::2], len(text)], strict=True))


def _inside_json(text, reply):
    """Gives the strings of a JSON text that are gone from the reply. Logfire scrubs each of those apart."""
    strings = re.finditer(r'"((?:[^"\\]|\\.)*)"', text) if reply != text else ()
    return [
        one.span(1)
        for one in strings
        if json.dumps(json.loads(one[0]))[1:-1] not in reply and one[1] not in reply
    ]


@cache
def node(**options):
    """Starts @redactpii/node. It gives a function from a text to the reply and the filled matches."""
    folders = os.pathsep.join([os.environ["PATH"], f"{sys.prefix}/node/bin", f"{sys.prefix}/bin"])
    command = [shutil.which("node", path=folders), "--input-type=module", "-e", _NODE, json.dumps(options)]
    process = subprocess.Popen(command, cwd=RELEASES / "npm", stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def ask(text):
        process.stdin.write(json.dumps(text).encode() + b"\n")
        process.stdin.flush()
        return json.loads(process.stdout.readline())

    return ask


def redactpii(**options):
    def spans(text, language):
        return [run.span() for run in re.finditer(f"{_FILL}+", node(**options)(text)[1])]

    return Guard(lambda seed: lambda text: node(**options)(text)[0], spans)


GUARDS = {
    "presidio replace": Guard(presidio("replace"), rules),
    "presidio redact": Guard(presidio("redact"), rules),
    "presidio mask": Guard(presidio("mask", masking_char="*", chars_to_mask=10_000, from_end=False), rules),
    "presidio hash": Guard(presidio("hash"), rules, varies=True),
    "presidio encrypt": Guard(presidio("encrypt", key="sixteen bytes ok"), rules, varies=True),
    "faker": Guard(faker, rules, varies=True),
    "faker, by value": Guard(partial(faker, by_value=True), rules, varies=True),
    "scrubadub": Guard(scrubadub_with(), scrubadub_spans),
    "scrubadub, numbered": Guard(scrubadub_with(include_count=True), scrubadub_spans),
    "scrubadub, salted hash": Guard(scrubadub_with(include_hash=True), scrubadub_spans, varies=True),
    "logfire": Guard(logfire, logfire_spans),
    "redactpii": redactpii(),
    "redactpii, numbered": redactpii(anonymize=True),
}


def measure(guard, documents):
    def truth(document):
        spans = guard.spans(document.text, document.language_for_detectors)
        return [Prediction(start, end, "ANY") for start, end, *_ in spans if start < end]

    return agreement(runs_of(guard.make(0), documents), truth)


def main():
    parser = arguments(__doc__)
    parser.add_argument("--guard", action="append", choices=GUARDS, help="default: all")
    options = parser.parse_args()
    documents = documents_in(options.lang, options.every)
    for name in options.guard or GUARDS:
        guard = GUARDS[name]
        reruns = partial(losses_in_reruns, guard.make, documents, options.reruns if guard.varies else 0)
        report(name, partial(measure, guard, documents), reruns, documents, options.show)


if __name__ == "__main__":
    main()
