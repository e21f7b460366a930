"""Valid values from the language packs."""

import re
from random import Random
from typing import TYPE_CHECKING

from ..entities import IDENTIFIER, group_of
from ..errors import CorpusError, suggest
from ..model import Tags, language_code

if TYPE_CHECKING:  # a run that makes no value never imports the generator
    from ..corpus.generate.packs import Pack

_REGION = re.compile(r"(?i)[-_]([a-z]{2}|\d{3})(?![a-z\d])")


class PiiFaker:
    """Makes valid values for a test. The same seed gives the same values.

    Each entity and language has its own stream, so asking for one more value changes no other.

    >>> PiiFaker(seed=1)("PESEL")
    '76020801127'
    >>> PiiFaker(seed=1)("PERSON", "pl", case="gen", gender="f", form="full")
    'Boguslawy Zawadzkiej-Olszewskiej'
    """

    def __init__(self, seed: int | str = 0) -> None:
        self._seed = seed
        self._streams: dict[str, Random] = {}

    def __call__(self, entity: str, language: str | None = None, *, case: str = "", **tags: str) -> str:
        """One value, in a form that has the tags. By default, from the first pack that has the entity."""
        from ..corpus.generate.writer import Writer

        pack = pack_for(entity, language, case, tags)
        seed = f"{self._seed}/{entity}/{pack.language}"
        writer = Writer(pack, self._streams.setdefault(seed, Random(seed)))
        return writer.value(writer.pick(pack.forms_with(entity, tags)), case).text


def pack_for(entity: str, language: str | None, case: str, tags: Tags) -> "Pack":
    """The pack that can write such a value, or an error that says what is on offer."""
    pack = _first_pack_with(entity, language)
    if language:
        _refuse_other_country(entity, language, pack, tags)
    if case and case not in pack.cases:
        raise CorpusError(f"{pack.language!r} has no case {case!r}; {suggest(case, pack.cases)}")
    if not pack.forms_with(entity, tags):
        offered = [f"{tag}={value}" for tag, value in pack.usual_tags(entity)]
        wanted = " ".join(f"{tag}={value}" for tag, value in tags.items())
        raise CorpusError(f"no form of {entity} has {wanted}; {suggest(wanted, offered)}")
    return pack


def _first_pack_with(entity: str, language: str | None) -> "Pack":
    from ..corpus.generate.packs import shipped_languages, shipped_pack

    known: list[str] = []
    for code in [language_code(language)] if language else ["en", "pl", *shipped_languages()]:
        pack = shipped_pack(code)
        if entity in pack.entities:
            return pack
        known += pack.entities
    raise CorpusError(f"no values of {entity!r}; {suggest(entity, known)}")


def _refuse_other_country(entity: str, asked: str, pack: "Pack", tags: Tags) -> None:
    """A pack holds one country's addresses and numbers, which "en-GB" must not get as British ones."""
    is_identifier = group_of(entity) == IDENTIFIER and entity != "CREDIT_CARD"
    region = _REGION.search(asked)
    if not (region and (is_identifier or entity in ("ADDRESS", "PHONE"))):
        return
    if region[1].upper() not in (pack.region, tags.get("country")):
        raise CorpusError(
            f"no values of {entity} for {asked!r}: the pack {pack.language!r} is for {pack.region}; "
            f"pass language={pack.language!r} if a value from there will do"
        )
