"""Defines the entities and their groups, and maps other tools' labels to them.

An *entity* is a kind of personal data, such as PESEL. A *group* holds the entities that a detector need not
tell apart, such as all identifiers. A *label* is what a detector or a corpus calls a value, such as "first
name". `Labels` turns a label into an entity, by the user's table and by our tables in `labels.toml`.
"""

import re
import tomllib
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from .model import Document, composed, plain_name

IDENTIFIER = "IDENTIFIER"
IGNORE = "IGNORE"
REDACTED = "REDACTED"

GROUPS: Mapping[str, tuple[str, ...]] = {
    "PERSON": ("PERSON",),
    "EMAIL": ("EMAIL",),
    "PHONE": ("PHONE",),
    "PLACE": ("ADDRESS",),
    "DATE": ("DATE_OF_BIRTH",),
    "NETWORK": ("URL", "IP_ADDRESS"),
    "SECRET": ("SECRET",),
    IDENTIFIER: (
        "BANK_ACCOUNT", "CREDIT_CARD", "PESEL", "NIP", "REGON", "ID_CARD", "PASSPORT", "US_SSN",
        "DE_STEUER_ID", "FR_NIR", "ES_DNI", "IT_CODICE_FISCALE", "PT_NIF", "NL_BSN", "SE_PERSONNUMMER",
        "DK_CPR", "UA_RNTRC", "IN_AADHAAR", "BD_NID", "CN_RESIDENT_ID", "IR_NATIONAL_ID",
    ),
}  # fmt: skip

GROUP_OF: Mapping[str, str] = {name: group for group, members in GROUPS.items() for name in (*members, group)}
"""This maps every built-in entity to its group, and every group to itself."""

NOT_PERSONAL = "NOT_PERSONAL"
_WITHOUT_VALUES = ("USERNAME", "ATTRIBUTE")
"""Other tools name these kinds of personal data, but no built-in corpus has values of them."""

_TABLES: dict[str, dict[str, str]] = tomllib.loads(Path(__file__).with_name("labels.toml").read_text("utf-8"))
LABEL_SOURCES = {name: table["source"] for name, table in _TABLES.items() if "source" in table}
"""This maps the name of each table in `labels.toml` to where its labels were read."""


def labels_of(source: str) -> dict[str, str]:
    """Maps each label of one source to its entity: `labels_of("aws")["NAME"]` is `"PERSON"`."""
    entity_of: dict[str, str] = {}
    for entity, labels in _TABLES[source].items():
        if entity != "source":
            entity_of.update(dict.fromkeys(labels.split(), entity))
    return entity_of


_GENERAL_WORDS = (
    "redacted masked hidden removed anonymized anonymised pii phi sensitive personal data name full user "
    "username mail tel telephone org organization city token"
)
LABEL_WORDS = frozenset(
    re.findall("[a-z]+", " ".join([*GROUP_OF, *labels_of("common"), _GENERAL_WORDS]).lower())
)
"""Labels and placeholders are commonly made of these words, which say nothing of a value."""


def group_of(entity: str) -> str:
    """Returns the group in which a label counts as right. An entity of the user's own is its own group."""
    return GROUP_OF.get(entity, entity)


def listed_entity(label: str) -> str:
    """Returns the entity that any of our tables lists for a label, or "" if none does.

    A prefix such as "B-" is dropped, so `listed_entity("B-first name")` is `"PERSON"`. Of a label with a
    slash, only the part up to the slash is looked up.
    """
    name = re.sub("^[BIESLU]-", "", label.upper())
    family, slash, _ = name.partition("/")
    return _listed().get(_key(family + slash), "")


@cache
def _listed() -> dict[str, str]:
    """Returns the labels of all our tables, spelt by `_key`, each with its entity."""
    listed = {_key(entity): entity for entity in (*GROUP_OF, *_WITHOUT_VALUES)}
    for source in LABEL_SOURCES:
        for label, entity in labels_of(source).items():
            listed[_key(label)] = entity
    return listed


def _key(label: str) -> str:
    """Returns the spelling under which a label is looked up: in upper case, and without separators."""
    return re.sub("[ _-]", "", label.upper())


def broader(entity: str) -> str:
    """Returns what an entity of `world` counts as elsewhere: `broader("FR_PASSPORT")` is `"PASSPORT"`."""
    if entity in GROUP_OF or entity in _WITHOUT_VALUES:
        return entity
    return next(wider for pattern, wider in labels_of("broader").items() if fnmatchcase(entity, pattern))


def entity_for(label: str) -> str:
    """Returns the entity or group that our tables have for a label.

    For example, `entity_for("FRPassportNumber")` is `"PASSPORT"`. It returns "" for a label that is in no
    table, or that names no personal data.
    """
    listed = listed_entity(label)
    return "" if listed in ("", NOT_PERSONAL) else broader(listed)


class Labels(dict[str, str]):
    """Maps any label to an entity, a group or IGNORE: `Labels()["first name"]` is `"PERSON"`.

    The first of these that has the label decides: the user's table, the user's longest pattern such as
    "NAM_LOC*", our tables, and the user's "*". A label that none has is its own entity. Letter case does not
    matter, nor whether accents are composed.
    """

    def __init__(
        self, table: Mapping[str, str] | None = None, declared: Mapping[str, str] | None = None
    ) -> None:
        self._table = {composed(label.upper()): entity.upper() for label, entity in (table or {}).items()}
        self.declared = declared or {}
        """These are the entities that one corpus brings, with their groups. They mean nothing in another."""
        self.groups = {**self.declared, **GROUP_OF}

    def for_documents(self, documents: Iterable[Document]) -> "Labels":
        """Returns the same mapping, with the entities that these documents declare.

        A value declares its entity by naming a group in the tag `group`, as those of `world` do.
        """
        declared = {}
        for document in documents:
            for span in document.spans:
                if "group" in span.tags and span.tags["group"] in GROUPS:
                    declared[span.entity] = span.tags["group"]
        return self if declared == self.declared else Labels(self._table, declared)

    def group_of(self, entity: str) -> str:
        """Returns the group of a built-in or declared entity. Any other is its own group."""
        return self.groups.get(entity, entity)

    def scored_as(self, entity: str) -> str:
        """Returns the entity that a prediction needs in order to count for a gold value.

        For example, `Labels().scored_as("NAME")` is `"PERSON"`. The two differ only for a gold label that
        keeps its name, because a baseline or the config has it.
        """
        if entity in self.groups or entity in self._table.values():
            return entity
        return entity_for(entity) or composed(entity)

    def __missing__(self, label: str) -> str:
        name = composed(label.upper())
        self[label] = plain_name(self._table.get(name) or self._unmapped(name))
        return self[label]

    def _unmapped(self, name: str) -> str:
        """Returns the entity for a label that the user's table does not have by its exact name."""
        if name in self.groups or name in (IGNORE, REDACTED, *self._table.values()):
            return name
        ours = listed_entity(name) if listed_entity(name) in self.declared else entity_for(name)
        patterns = [key for key in self._table if "*" in key and fnmatchcase(name, key)]
        longest = max(patterns, key=len, default="")
        if longest and not (longest == "*" and ours in self.groups):
            return self._table[longest]
        return ours or name

    def changed(self, entities: Iterable[str]) -> list[str]:
        """Picks the entities that the user's table maps to something else."""
        return sorted({entity for entity in entities if self[entity] != entity})

    def knows(self, label: str) -> bool:
        """Tells whether the label has a meaning, by our tables or the user's."""
        entity = self[label]
        return entity in self.groups or entity in _WITHOUT_VALUES or entity in self._table.values()


def is_renamed(label: str) -> bool:
    """Tells whether a gold label gives its items another name by default: `is_renamed("NAME")` is `True`."""
    return label.isupper() and Labels()[label] != label
