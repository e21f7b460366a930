"""What the tests of every pack share."""

from functools import cache
from random import Random

from pytest_piiguard.corpus.generate.documents import generate
from pytest_piiguard.corpus.generate.packs import shipped_pack
from pytest_piiguard.corpus.generate.writer import Writer
from pytest_piiguard.corpus.store import open_frozen


@cache
def documents(language):
    """The test split, as the pack generates it."""
    return [one for one in generate(shipped_pack(language)) if one.tags["split"] == "test"]


def values(language, entity):
    """(text, tags) of each gold value in the test split."""
    return [
        (document.text[span.start : span.end], span.tags)
        for document in documents(language)
        for span in document.spans
        if span.entity == entity
    ]


def negatives(language):
    """(text, kind, tags) of each hard negative in the test split."""
    return [
        (document.text[one.start : one.end], one.kind, one.tags)
        for document in documents(language)
        for one in document.negatives
    ]


def every_form(language, entity, each=30):
    """The test split's values, and more of every form, the stress forms among them."""
    pack = shipped_pack(language)
    writer = Writer(pack, Random(0))
    drawn = [writer.value(form) for form in pack.forms[entity] for _ in range(each)]
    return [text for text, _ in values(language, entity)] + [value.text for value in drawn]


def names_of_core_1(language):
    """Gives (text, tags) of the names in core@1, which were drawn from the forms that `pii_faker` uses."""
    return [
        (document.text[span.start : span.end], span.tags)
        for document in open_frozen("core@1").documents(language)
        for span in document.spans
        if span.entity == "PERSON"
    ]
