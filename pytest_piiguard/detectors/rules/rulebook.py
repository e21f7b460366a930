"""Runs every rule of one language, and decides between matches that overlap."""

from collections.abc import Iterable
from functools import cache
from itertools import chain

from ...model import Prediction
from ...text.folding import fold, unfold
from .languages import identifiers_of, tables_for
from .numbers import Shapes, find_birth_dates, find_identifiers, find_phones
from .table import ContextWords
from .words import Addresses, Names, Secrets, find_emails, find_ip_addresses, find_urls


class Rulebook:
    """Holds the compiled rules of one language, with those that are common to all."""

    def __init__(self, language: str) -> None:
        tables = tables_for(language)
        self._region = tables[0].region
        self._shapes = Shapes(identifiers_of(language))
        self._context = ContextWords(tables)
        self._secrets, self._names, self._addresses = Secrets(tables), Names(tables), Addresses(tables)

    def find(self, original: str, *, bare: bool = False) -> list[Prediction]:
        """Returns the predictions for a text. With `bare`, a checksum needs no support from the context."""
        text, context = fold(original), self._context
        supported, unsupported = find_identifiers(text, self._shapes, context, bare=bare)
        # Digits have one reading, so the first claim stands. A URL or an address may hold other values.
        found = without_overlaps(
            len(text),
            find_emails(text),
            find_ip_addresses(text),
            find_birth_dates(text, context),
            find_phones(text, self._region, context, international=True),
            supported,
            find_phones(text, self._region, context, international=False),
            unsupported,
            find_phones(text, self._region, context, international=False, bare=True) if bare else (),
        )
        found += find_urls(text)
        for finder in (self._secrets, self._names, self._addresses):
            found += without_overlaps(len(text), finder.find(text))
        return unfold(original, found)


def without_overlaps(length: int, *groups: Iterable[Prediction]) -> list[Prediction]:
    """Returns the predictions of all groups in order, without those that overlap an earlier one.

    `length` is that of the text.
    """
    taken, kept = bytearray(length), []
    for one in chain(*groups):
        if taken.find(1, one.start, one.end) < 0:
            taken[one.start : one.end] = b"\1" * (one.end - one.start)
            kept.append(one)
    return kept


rulebook = cache(Rulebook)
"""This returns the rulebook of a language, which is compiled only once."""
