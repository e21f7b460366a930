"""Reads `fixtures/world/entities.toml`, in which each entity is one line."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from ....config.tables import Place, load_toml, read_table
from ....entities import IDENTIFIER
from ....errors import CorpusError
from ...shipped import PACKS
from ..checksums import weighted
from .checks import named_check

FOLDER = PACKS / "world"
ANYWHERE = "anywhere"
_GROUPS = {"key": "SECRET", "secret": "SECRET", "place": "PLACE", "network": "NETWORK"}


@dataclass(frozen=True)
class Format:
    """How an entity is written, and what people call it. `docs/reference/world.md` describes the keys."""

    category: str
    english: str
    pattern: str
    native: str = ""
    layouts: tuple[str, ...] = ()
    plain: bool = True
    shape: str = ""
    check: str = ""
    weights: tuple[int, ...] = ()
    modulus: int = 0
    remainder: int = 0
    check_at: int = -1

    @property
    def group(self) -> str:
        return _GROUPS.get(self.category, IDENTIFIER)

    @property
    def has_check_digit(self) -> bool:
        return bool(self.check or self.weights)

    def accepts(self, value: str) -> bool:
        """Whether a value that the pattern made could have been issued."""
        if self.weights:
            return weighted(value, self.weights) % self.modulus == self.remainder
        name = self.check or self.shape
        return not name or named_check(name)(value)


class WorldEntity(NamedTuple):
    name: str
    country: str
    """An ISO 3166 code, or ANYWHERE."""
    language: str
    format: Format
    place: Place


@cache
def world_entities() -> dict[str, WorldEntity]:
    countries, file = load_toml(FOLDER / "entities.toml", CorpusError)
    entities = {}
    for country, entries in countries.items():
        language = entries.pop("language")
        for name, entry in entries.items():
            place = file / country / name
            entities[name] = WorldEntity(name, country, language, read_table(Format, entry, place), place)
    return entities
