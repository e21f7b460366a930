"""Valid values from the language packs."""

import re
from random import Random

from ..entities import IDENTIFIER, group_of
from ..errors import CorpusError, suggest
from ..leaks.locales import region_of
from ..model import language_code

_REGION = re.compile(r"(?i)[-_]([a-z]{2}|\d{3})(?![a-z\d])")


class PiiFaker:
    """Each entity and language has its own stream, so asking for one more value changes no other."""

    def __init__(self, seed: int | str = 0) -> None:
        self._seed = seed
        self._streams: dict[tuple[str, str], Random] = {}

    def __call__(self, entity: str, language: str | None = None, *, case: str = "", **tags: str) -> str:
        """Without a language: English if it has the entity, else the language that has it."""
        from ..corpus.generate.packs import shipped_languages, shipped_pack
        from ..corpus.generate.patterns import Slot
        from ..corpus.generate.writer import Writer

        known: list[str] = []
        for code in [language_code(language)] if language else ["en", "pl", *shipped_languages()]:
            known += (pack := shipped_pack(code)).entities
            if entity in pack.entities:
                break
        else:
            raise CorpusError(f"no values of {entity!r}; {suggest(entity, known)}")
        if language:
            _refuse_other_country(entity, language, pack.language, tags)
        if case and case not in pack.cases:
            raise CorpusError(f"{pack.language!r} has no case {case!r}; {suggest(case, pack.cases)}")
        if not (forms := pack.forms_for(Slot(entity, (), tuple(tags.items())))):
            offered = (
                "=".join(pair)
                for form in pack.forms_for(Slot(entity, (), ()))
                for pair in form.table.tags.items()
            )
            wanted = " ".join(map("=".join, tags.items()))
            raise CorpusError(f"no form of {entity} has {wanted}; {suggest(wanted, offered)}")
        stream = self._streams.setdefault((entity, code), Random(f"{self._seed}/{entity}/{code}"))
        writer = Writer(pack, stream)
        return writer.value(writer.pick(forms), case).text


def _refuse_other_country(entity: str, asked: str, language: str, tags: dict[str, str]) -> None:
    """A pack holds one country's addresses and numbers, which "en-GB" must not get as British ones."""
    is_identifier = group_of(entity) == IDENTIFIER and entity != "CREDIT_CARD"
    region = _REGION.search(asked)
    if not (region and (is_identifier or entity in ("ADDRESS", "PHONE"))):
        return
    own = region_of(language)
    if region[1].upper() not in (own, tags.get("country")):
        raise CorpusError(
            f"no values of {entity} for {asked!r}: the pack {language!r} is for {own}; "
            f"pass language={language!r} if a value from there will do"
        )
