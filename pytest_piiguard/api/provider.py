"""A provider for Faker and factory_boy. It needs nothing of Faker but the generator that it is given."""

from collections.abc import Callable
from random import Random
from typing import Any

from ..entities import GROUPS, IDENTIFIER
from .faker import PiiFaker

_OF_ANY_COUNTRY = ("BANK_ACCOUNT", "CREDIT_CARD", "ID_CARD", "PASSPORT")
_LOCALISED = ("address", "person", "phone_number")
_DEFAULT_LOCALE = "en_US"


class PiiProvider:
    """Gives Faker our values, under its seed and locale: `fake.add_provider(PiiProvider)`.

    Each entity is a method, such as `fake.pesel()` or `fake.br_cpf(spelling="dotted")`.

    >>> from faker import Faker
    >>> fake = Faker("pl_PL")
    >>> fake.add_provider(PiiProvider)
    >>> fake.seed_instance(1)
    >>> fake.pesel(), fake.nip(spelling="dashed"), fake.pii("PERSON", case="gen", form="full")
    ('45082924468', '954-38-64-927', 'Szymona Piotrowskiego')
    """

    def __init__(self, generator: Any) -> None:
        from ..corpus.generate.world.entries import ANYWHERE, world_entities

        self._faker = _SeededByFaker(generator)
        self._locale = _locale_of(generator)
        # These are the same in every locale: a PESEL is Polish also under de_DE.
        self._national = set(GROUPS[IDENTIFIER]).difference(_OF_ANY_COUNTRY)
        self._national.update(name for name, one in world_entities().items() if one.country != ANYWHERE)
        entities = {*world_entities()}.union(*GROUPS.values())
        self._own = {entity for pack in self._faker.packs.own for entity in pack.entities} - entities
        for entity in entities | self._own:
            # Faker's own email(), address() and iban() keep their arguments and their locales.
            if entity in self._national or not hasattr(generator, entity.lower()):
                setattr(self, entity.lower(), self._method(entity))

    def pii(self, entity: str, language: str | None = None, *, case: str = "", **tags: str) -> str:
        """A value in any of its written forms, as `pii_faker` gives."""
        return self._faker(entity, self._language(entity, language), case=case, **tags)

    def pii_forms(self, entity: str, language: str | None = None, **tags: str) -> list[str]:
        """A value in each of its written forms."""
        return self._faker.forms(entity, self._language(entity, language), **tags)

    def pii_negative(self, name: str, language: str | None = None, **tags: str) -> str:
        """An entity with a wrong check digit, or a kind of hard negative such as "order_number"."""
        return self._faker.negative(name, self._language(name, language), **tags)

    def _language(self, name: str, asked: str | None) -> str | None:
        return asked or (None if name in self._national or name in self._own else self._locale)

    def _method(self, entity: str) -> Callable[..., str]:
        def method(language: str | None = None, *, case: str = "", **tags: str) -> str:
            """A value, by default without separators, as a database holds it."""
            language = self._language(entity, language)
            plain = {"spelling": "plain", **tags}
            if self._faker.packs.choose(entity, language, case, tags).forms_with(entity, plain):
                tags = plain
            return self._faker(entity, language, case=case, **tags)

        return method


class _SeededByFaker(PiiFaker):
    def __init__(self, generator: Any) -> None:
        super().__init__()
        self._generator = generator

    def _stream(self, name: str) -> Random:
        stream: Random = self._generator.random  # seed_instance() replaces it
        return stream


def _locale_of(generator: Any) -> str:
    """Faker does not tell. A provider that has nothing for the locale says en_US, so several are asked."""
    for name in _LOCALISED:
        locale: str | None = getattr(generator.provider(f"faker.providers.{name}"), "__lang__", None)
        if locale and locale != _DEFAULT_LOCALE:
            return locale
    return _DEFAULT_LOCALE
