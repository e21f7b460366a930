"""Runs every rule of one language and settles their rival claims."""

from collections.abc import Iterable
from functools import cache
from itertools import chain

from ...model import Prediction
from ...text.folding import fold, unfold
from . import dates, identifiers, network, phones
from .addresses import Addresses
from .context import Context
from .languages import identifiers_of, tables_for
from .names import Names
from .secrets import Secrets


class Rulebook:
    def __init__(self, language: str) -> None:
        tables = tables_for(language)
        self._region = tables[0].region
        self._shapes = identifiers.Shapes(identifiers_of(language))
        self._context = Context(tables)
        self._secrets, self._names, self._addresses = Secrets(tables), Names(tables), Addresses(tables)

    def find(self, original: str, *, bare: bool = False) -> list[Prediction]:
        text, context = fold(original), self._context
        supported, unsupported = identifiers.find(text, self._shapes, context, bare=bare)
        # Digits have one reading, so the first claim stands. A URL or an address may hold other values.
        found = first_claims(
            len(text),
            network.emails(text),
            network.ip_addresses(text),
            dates.births(text, context),
            phones.find(text, self._region, context, international=True),
            supported,
            phones.find(text, self._region, context, international=False),
            unsupported,
            phones.find(text, self._region, context, international=False, bare=True) if bare else (),
        )
        found += network.urls(text)
        for finder in (self._secrets, self._names, self._addresses):
            found += first_claims(len(text), finder.find(text))
        return unfold(original, found)


def first_claims(length: int, *claims: Iterable[Prediction]) -> list[Prediction]:
    """Drops each prediction that overlaps an earlier one."""
    taken, kept = bytearray(length), []
    for one in chain(*claims):
        if taken.find(1, one.start, one.end) < 0:
            taken[one.start : one.end] = b"\1" * (one.end - one.start)
            kept.append(one)
    return kept


rulebook = cache(Rulebook)
