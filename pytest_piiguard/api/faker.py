"""Makes valid values, their written forms and their hard negatives from the language packs."""

from collections.abc import Callable
from functools import cached_property
from random import Random
from typing import TYPE_CHECKING, Any

from ..config.settings import Config
from ..entities import GROUPS, IDENTIFIER

if TYPE_CHECKING:  # a run that makes no value never imports the generator
    from .packs import Packs

_OF_ANY_COUNTRY = ("BANK_ACCOUNT", "CREDIT_CARD", "ID_CARD", "PASSPORT")
_LOCALISED = ("address", "person", "phone_number")
_DEFAULT_LOCALE = "en_US"


class PiiFaker:
    """Makes valid values for a test. The same seed gives the same values.

    Each entity and language has its own stream, so asking for one more value changes no other.

    >>> PiiFaker(seed=1)("PESEL")
    '76020801127'
    >>> PiiFaker(seed=1)("PERSON", "pl", case="gen", gender="f", form="full")
    'Boguslawy Zawadzkiej-Olszewskiej'
    """

    def __init__(self, seed: int | str = 0, *, config: Config | None = None) -> None:
        self._seed, self._config = seed, config
        self._streams: dict[str, Random] = {}

    def __call__(self, entity: str, language: str | None = None, *, case: str = "", **tags: str) -> str:
        """Returns one value, in a form that has the tags.

        Without a language, it comes from the first pack that has the entity.
        """
        from ..corpus.generate.writer import Writer

        pack = self.packs.choose(entity, language, case, tags)
        writer = Writer(pack, self._stream(f"{entity}/{pack.language}"))
        return writer.value(writer.pick(pack.forms_with(entity, tags)), case).text

    def forms(self, entity: str, language: str | None = None, **tags: str) -> list[str]:
        """Returns a value in each written form. Forms that only regroup a number show the same number.

        >>> PiiFaker(seed=1).forms("BR_CPF")
        ['82280869110', '822.808.691-10', '822808691-10']
        """
        from ..corpus.generate.writer import Writer

        pack = self.packs.choose(entity, language, "", tags)
        seed = self._stream(f"forms/{entity}/{pack.language}").random()
        texts = [Writer(pack, Random(seed)).value(form).text for form in pack.forms_with(entity, tags)]
        return list(dict.fromkeys(texts))

    def negative(self, name: str, language: str | None = None, **tags: str) -> str:
        """Returns a hard negative: an entity with a wrong check digit, or one of a pack's kinds.

        >>> PiiFaker(seed=1).negative("PESEL"), PiiFaker(seed=1).negative("amount", "pl")
        ('69020799627', '2 311,09 PLN')
        """
        from ..corpus.generate.writer import with_wrong_check_digit

        if not name.isupper():
            return self(f"!{name}", language, **tags)
        pack = self.packs.choose(name, language, "", tags)
        return with_wrong_check_digit(pack, name, tags, self._stream(f"negative/{name}/{pack.language}"))

    @cached_property
    def packs(self) -> "Packs":
        from .packs import Packs

        return Packs(self._config)

    def _stream(self, name: str) -> Random:
        return self._streams.setdefault(name, Random(f"{self._seed}/{name}"))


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
        from ..corpus.generate.world import ANYWHERE, world_entities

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
        """Returns a value in any of its written forms, as `pii_faker` does."""
        return self._faker(entity, self._language(entity, language), case=case, **tags)

    def pii_forms(self, entity: str, language: str | None = None, **tags: str) -> list[str]:
        """Returns a value in each of its written forms."""
        return self._faker.forms(entity, self._language(entity, language), **tags)

    def pii_negative(self, name: str, language: str | None = None, **tags: str) -> str:
        """Returns an entity with a wrong check digit, or a kind of hard negative such as "order_number"."""
        return self._faker.negative(name, self._language(name, language), **tags)

    def _language(self, name: str, asked: str | None) -> str | None:
        """Returns the language asked for, or else Faker's locale.

        A national entity, or one of the user's own, takes no language from the locale.
        """
        return asked or (None if name in self._national or name in self._own else self._locale)

    def _method(self, entity: str) -> Callable[..., str]:
        def method(language: str | None = None, *, case: str = "", **tags: str) -> str:
            """Returns a value, by default without separators, as a database holds it."""
            language = self._language(entity, language)
            plain = {"spelling": "plain", **tags}
            if self._faker.packs.choose(entity, language, case, tags).forms_with(entity, plain):
                tags = plain
            return self._faker(entity, language, case=case, **tags)

        return method


class _SeededByFaker(PiiFaker):
    """Draws every value from Faker's own random generator, so that Faker's seed decides it."""

    def __init__(self, generator: Any) -> None:
        super().__init__()
        self._generator = generator

    def _stream(self, name: str) -> Random:
        stream: Random = self._generator.random  # seed_instance() replaces it
        return stream


def _locale_of(generator: Any) -> str:
    """Works out the locale of a Faker generator, which does not tell it.

    A provider that has nothing for the locale says en_US, so several are asked.
    """
    for name in _LOCALISED:
        locale: str | None = getattr(generator.provider(f"faker.providers.{name}"), "__lang__", None)
        if locale and locale != _DEFAULT_LOCALE:
            return locale
    return _DEFAULT_LOCALE
