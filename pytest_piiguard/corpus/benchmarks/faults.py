"""Known faults in a benchmark's labels. They stay, and are counted so that a figure is read with care."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping

from stdnum import iban, luhn

from ...model import Document

_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+\.\w")
_CHECKSUMS: Mapping[str, Callable[[str], bool]] = {
    "iban": lambda value: iban.is_valid(value, check_country=False),
    "credit_card_number": lambda value: luhn.is_valid(re.sub("[ -]", "", value)),
}


def _is_garbled(document: Document) -> bool:
    return bool(re.search("[\x00-\x08\x0e-\x1f\ufffd]", document.text))


def _has_unlabelled_repeat(document: Document) -> bool:
    rest = _unlabelled(document)
    names = {document.text[span.start : span.end] for span in document.spans if span.entity == "PERSON"}
    return any(name in rest and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", rest) for name in names)


def _has_unlabelled_email(document: Document) -> bool:
    return bool(_EMAIL.search(_unlabelled(document)))


def _fails_a_checksum(document: Document) -> bool:
    for span in document.spans:
        is_valid = _CHECKSUMS.get(span.tags["label"])
        if is_valid and not is_valid(document.text[span.start : span.end]):
            return True
    return False


def _unlabelled(document: Document) -> str:
    characters = list(document.text)
    for span in document.spans:
        characters[span.start : span.end] = " " * (span.end - span.start)
    return "".join(characters)


def faults_of(document: Document, known: Iterable[str]) -> Iterator[str]:
    """A note for each of a benchmark's `known` faults that this document has."""
    for name in known:
        has_it, note = _FAULTS[name]
        if has_it(document):
            yield note


_FAULTS = {
    "garbled": (_is_garbled, "with garbled characters"),
    "repeats": (_has_unlabelled_repeat, "with a name that recurs unlabelled, which lowers precision"),
    "emails": (_has_unlabelled_email, "with an unlabelled e-mail address, which lowers precision"),
    "checksums": (_fails_a_checksum, "with an IBAN or card number that fails its checksum"),
}
