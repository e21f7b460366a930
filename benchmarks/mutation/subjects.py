"""Other people's pattern detectors, each of which can be built again with other patterns."""

import copy
import inspect
import os
import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from pytest_piiguard.model import Prediction
from pytest_piiguard.text.characters import is_telling

Detect = Callable[[str], list[Prediction]]

# The entities of these recognizers have values in the built-in corpora.
IN_CORPORA = {
    "CreditCard", "Date", "Email", "Iban", "Ip", "Url", "UsSsn", "PlPesel", "EsNif", "EsNie", "ItFiscalCode",
    "DeTaxId", "InAadhaar", "InPan", "SePersonnummer",
    "EMAIL", "PHONE", "SSN", "CREDIT_CARD", "IP_ADDRESS", "DOB", "DE_IBAN", "DE_TAX_ID",
    "dates", "phones", "phones_with_exts", "links", "emails", "ips", "ipv6s", "credit_cards",
    "street_addresses", "email", "url", "credit_card", "social_security_number",
}  # fmt: skip


class Regex(NamedTuple):
    source: str
    flags: int


class Subject(NamedTuple):
    """One recognizer, run alone and with no threshold."""

    name: str
    patterns: list[Regex]
    build: Callable[[Sequence[Regex]], Detect]


def masked(detect: Detect, text: str) -> frozenset[int]:
    """The offsets of the letters and digits that are masked."""
    offsets = set()
    try:
        results = detect(text)
    except (ValueError, LookupError):  # some checksums raise on a digit of another script
        results = []
    for found in results:
        offsets.update(at for at in range(found.start, found.end) if is_telling(text[at]))
    return frozenset(offsets)


def use_release(name: str) -> None:
    """Puts a library that scripts/setup keeps aside on the path."""
    os.environ["DO_NOT_TRACK"] = "1"
    sys.path.append(str(Path(sys.prefix, "releases", name)))


def presidio_recognizers():
    """One of every pattern recognizer that Presidio ships."""
    import tldextract
    from presidio_analyzer import PatternRecognizer, predefined_recognizers

    tldextract.extract = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)  # no download
    recognizers = []
    for _, kind in inspect.getmembers(predefined_recognizers, inspect.isclass):
        if issubclass(kind, PatternRecognizer) and getattr(kind, "PATTERNS", None):
            recognizers.append(kind())
    return recognizers


def presidio() -> list[Subject]:
    from presidio_analyzer import Pattern

    def subject(original):
        def build(patterns):
            recognizer = copy.copy(original)
            recognizer.patterns = [Pattern(f"p{n}", one.source, 0.5) for n, one in enumerate(patterns)]
            if patterns:
                recognizer.global_regex_flags = patterns[0].flags

            def detect(text):
                results = recognizer.analyze(text, recognizer.supported_entities, None)
                return [Prediction(one.start, one.end, one.entity_type) for one in results]

            return detect

        patterns = [Regex(one.regex, int(original.global_regex_flags)) for one in original.patterns]
        return Subject(type(original).__name__.removesuffix("Recognizer"), patterns, build)

    return [subject(one) for one in presidio_recognizers()]


def scrubadub() -> list[Subject]:
    use_release("scrubadub")
    from scrubadub import detectors

    def subject(kind, locale):
        def build(patterns):
            parts = []
            for pattern in patterns:
                parts.append(kind(locale=locale))
                parts[-1].regex = re.compile(*pattern)

            def detect(text):
                found = []
                for part in parts:
                    found += [Prediction(one.beg, one.end, one.type) for one in part.iter_filth(text)]
                return found

            return detect

        regex = kind(locale=locale).regex
        return Subject(kind.name, [Regex(regex.pattern, regex.flags)], build)

    british = [
        detectors.CredentialDetector, detectors.CreditCardDetector, detectors.DriversLicenceDetector,
        detectors.EmailDetector, detectors.PostalCodeDetector, detectors.TwitterDetector,
        detectors.UrlDetector, detectors.VehicleLicencePlateDetector,
        detectors.en_GB.NationalInsuranceNumberDetector, detectors.en_GB.TaxReferenceNumberDetector,
    ]  # fmt: skip
    american = subject(detectors.en_US.SocialSecurityNumberDetector, "en_US")
    return [*(subject(kind, "en_GB") for kind in british), american]


def datafog() -> list[Subject]:
    use_release("datafog")
    from datafog.processing.text_processing.regex_annotator.regex_annotator import RegexAnnotator

    def subject(label, regex):
        def build(patterns):
            parts = []
            for pattern in patterns:
                parts.append(RegexAnnotator())
                parts[-1].patterns = {label: re.compile(*pattern)}

            def detect(text):
                found = []
                for part in parts:
                    _, result = part.annotate_with_spans(text)
                    found += [Prediction(one.start, one.end, one.label) for one in result.spans]
                return found

            return detect

        return Subject(label, [Regex(regex.pattern, regex.flags)], build)

    return [subject(label, regex) for label, regex in RegexAnnotator(locales="de").patterns.items()]


def commonregex() -> list[Subject]:
    """Held out: the seeds and edits of the black-box search were written without a look at these."""
    use_release("commonregex")
    from commonregex import regexes

    def build(patterns):
        compiled = [re.compile(*one) for one in patterns]

        def detect(text):
            found = []
            for regex in compiled:
                found += [Prediction(*one.span(), "PII") for one in regex.finditer(text)]
            return found

        return detect

    return [Subject(name, [Regex(one.pattern, one.flags)], build) for name, one in regexes.items()]


LIBRARIES = {"presidio": presidio, "scrubadub": scrubadub, "datafog": datafog, "commonregex": commonregex}
