"""What the tests of the stress corpus share. They generate it, so they do not depend on a freeze."""

from functools import cache

import pytest

from pytest_piiguard.corpus.generate.documents import generate
from pytest_piiguard.corpus.generate.packs import shipped_languages, shipped_pack
from pytest_piiguard.corpus.generate.stress.generation import stress

every_language = pytest.mark.parametrize("language", shipped_languages())


@cache
def both_splits(language):
    return generate(shipped_pack(language))


def core(language):
    return [one for one in both_splits(language) if one.tags["split"] == "test"]


@cache
def stressed(language):
    return stress(both_splits(language), pack=shipped_pack(language))


def values(documents):
    """(text before, value, text after, span) of each gold value."""
    return [
        (one.text[: span.start], one.text[span.start : span.end], one.text[span.end :], span)
        for one in documents
        for span in one.spans
    ]
