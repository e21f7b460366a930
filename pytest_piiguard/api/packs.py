"""Finds the pack that can write a value: a language's own, one of the user's, or that of `world`."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from ..config.settings import Config, CorpusTable, load_config
from ..corpus.generate.packs import Pack, load_pack, regional_languages, shipped_languages, shipped_pack
from ..corpus.generate.world import world_entities, world_pack
from ..corpus.sources import is_built_in
from ..entities import IDENTIFIER, group_of
from ..errors import CorpusError, suggest
from ..model import Tags, language_code

_REGION = re.compile(r"(?i)[-_]([a-z]{2}|\d{3})(?![a-z\d])")


class Packs:
    """Finds packs for one project. Its config is read only for a value that no built-in language has."""

    def __init__(self, config: Config | None = None) -> None:
        self._config, self._folder = config, Path.cwd()

    @cached_property
    def own(self) -> list[Pack]:
        """Returns the packs among the config's `corpora`."""
        config = self._config or load_config(self._folder)
        packs = []
        for corpus in config.settings.corpora or ():
            table = CorpusTable(corpus) if isinstance(corpus, str) else corpus
            if not is_built_in(table) and (config.folder / table.path / "pack.toml").is_file():
                packs.append(load_pack(config.folder / table.path))
        return packs

    def choose(self, name: str, language: str | None, case: str, tags: Tags) -> Pack:
        """Returns the first pack that has such a form, or raises an error that says what is on offer.

        `name` is an entity, or "!" and a kind of hard negative.
        """
        known: list[str] = []
        objections = []
        for pack in self._candidates(name, language):
            if name not in pack.forms:
                known += pack.forms if name.startswith("!") else pack.entities
            elif objection := _why_unsuitable(pack, name, language, case, tags):
                objections.append(objection)
            else:
                return pack
        if name in world_entities() and not objections:
            if objection := _why_unsuitable(world_pack("en"), name, language, case, tags):
                raise CorpusError(objection)
            return world_pack("en")
        raise CorpusError(objections[0] if objections else _unknown(name, language, known))

    def _candidates(self, name: str, language: str | None) -> Iterator[Pack]:
        """Yields the packs to try, in order.

        A language's built-in pack comes before the user's, so that adding a pack changes no value that a test
        gets from it. The pack of a region comes last.
        """
        if not language:
            yield from map(shipped_pack, dict.fromkeys(["en", "pl", *shipped_languages()]))
            yield from self.own
            return
        if (code := language_code(language)) in shipped_languages():
            yield shipped_pack(code)
        yield from (pack for pack in self.own if language_code(pack.language) == code)
        if (region := _REGION.search(language)) and name not in world_entities():
            regional = f"{code}-{region[1].upper()}"
            if regional in regional_languages():
                yield shipped_pack(regional)


def _unknown(name: str, language: str | None, known: list[str]) -> str:
    """Says that there is no such language or entity, and suggests others."""
    if language and not known:
        return f"there is no language pack {language!r}; {suggest(language, shipped_languages())}"
    hint = suggest(name, [*known, *world_entities()])
    if hint.startswith("known"):
        hint = f"{suggest(name, known)}, and the entities of `world`, which `piiguard list` names"
    return f"no values of {name!r}; {hint}"


def _why_unsuitable(pack: Pack, name: str, language: str | None, case: str, tags: Tags) -> str | None:
    """Says why a pack cannot write the value that is asked for, or returns None if it can."""
    if language and (objection := _other_country(pack, name, language, tags)):
        return objection
    if case and case not in pack.cases:
        return f"{pack.language!r} has no case {case!r}; {suggest(case, pack.cases)}"
    if not pack.forms_with(name, tags):
        offered = [f"{tag}={value}" for tag, value in pack.usual_tags(name)]
        wanted = " ".join(f"{tag}={value}" for tag, value in tags.items())
        return f"no form of {name} has {wanted}; {suggest(wanted, offered)}"
    return None


def _other_country(pack: Pack, entity: str, asked: str, tags: Tags) -> str | None:
    """Says that the pack is for another country than the one asked for, if that matters for the entity.

    A pack holds one country's addresses and numbers, which "en-GB" must not get as British ones.
    """
    is_identifier = group_of(entity) == IDENTIFIER and entity != "CREDIT_CARD"
    region = _REGION.search(asked)
    if entity in world_entities() or not (region and (is_identifier or entity in ("ADDRESS", "PHONE"))):
        return None  # an entity of `world` has its country in its name
    named = _REGION.search(pack.language)
    own = named[1].upper() if named else pack.region
    if not own or region[1].upper() in (own, tags.get("country")):
        return None
    return (
        f"no values of {entity} for {asked!r}: the pack {pack.language!r} is for {own}; "
        f"pass language={pack.language!r} if a value from there will do"
    )
