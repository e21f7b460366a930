"""Valid values, their written forms and their hard negatives, from the packs."""

from functools import cached_property
from random import Random
from typing import TYPE_CHECKING

from ..config.settings import Config

if TYPE_CHECKING:  # a run that makes no value never imports the generator
    from .packs import Packs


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
        """One value, in a form that has the tags. By default, from the first pack that has the entity."""
        from ..corpus.generate.writer import Writer

        pack = self.packs.choose(entity, language, case, tags)
        writer = Writer(pack, self._stream(f"{entity}/{pack.language}"))
        return writer.value(writer.pick(pack.forms_with(entity, tags)), case).text

    def forms(self, entity: str, language: str | None = None, **tags: str) -> list[str]:
        """A value in each written form. Forms that only regroup a number show the same one.

        >>> PiiFaker(seed=1).forms("BR_CPF")
        ['82280869110', '822.808.691-10', '822808691-10']
        """
        from ..corpus.generate.writer import Writer

        pack = self.packs.choose(entity, language, "", tags)
        seed = self._stream(f"forms/{entity}/{pack.language}").random()
        texts = [Writer(pack, Random(seed)).value(form).text for form in pack.forms_with(entity, tags)]
        return list(dict.fromkeys(texts))

    def negative(self, name: str, language: str | None = None, **tags: str) -> str:
        """A hard negative: an entity with a wrong check digit, or one of a pack's kinds.

        >>> PiiFaker(seed=1).negative("PESEL"), PiiFaker(seed=1).negative("amount", "pl")
        ('69020799627', '2 311,09 PLN')
        """
        from ..corpus.generate.spoiling import with_wrong_check_digit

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
