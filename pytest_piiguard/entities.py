"""Entities, their groups, and the labels that other tools use for them."""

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
# What a redactor hid, where its reply has no word of the text. The runner turns both into REDACTED or a leak.
ONLY_A_PLACEHOLDER = "REDACTED: only a placeholder"
ONLY_UNKNOWN_TAGS = "REDACTED: only unknown tags"
# A guard gave its configured refusal for the whole text. `gate/policies.py` turns both into REDACTED.
BLOCKED = "REDACTED: blocked"
TOO_LONG = "REDACTED: too long"
INVALID = "INVALID: "
"""Starts the label of an empty span that says what is wrong with a guard's result. The runner removes it."""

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
"""Every built-in entity and group name, to its group."""

NOT_PERSONAL = "NOT_PERSONAL"
_WITHOUT_VALUES = ("USERNAME", "ATTRIBUTE")
"""Personal data that other tools name, and of which no built-in corpus has values."""

_TABLES: dict[str, dict[str, str]] = tomllib.loads(Path(__file__).with_name("labels.toml").read_text("utf-8"))
LABEL_SOURCES = {name: table["source"] for name, table in _TABLES.items() if "source" in table}
"""The tables of `labels.toml`, each with where its labels were read."""


def labels_of(source: str) -> dict[str, str]:
    """From each label of one source to its entity: `labels_of("aws")["NAME"]` is `"PERSON"`."""
    entity_of: dict[str, str] = {}
    for entity, labels in _TABLES[source].items():
        if entity != "source":
            entity_of.update(dict.fromkeys(labels.split(), entity))
    return entity_of


_ENTITY_OF = labels_of("renamed")

_GENERAL_WORDS = (
    "redacted masked hidden removed anonymized anonymised pii phi sensitive personal data name full user "
    "username mail tel telephone org organization city token"
)
LABEL_WORDS = frozenset(re.findall("[a-z]+", " ".join([*GROUP_OF, *_ENTITY_OF, _GENERAL_WORDS]).lower()))
"""Words that labels and placeholders are commonly made of, and that say nothing of a value."""


def group_of(entity: str) -> str:
    """The group in which a label counts as right. An entity of the user's own is its own group."""
    return GROUP_OF.get(entity, entity)


def listed_entity(label: str) -> str:
    """What any table says of a label, or "": `listed_entity("B-first name")` is `"PERSON"`."""
    name = re.sub("^[BIESLU]-", "", label.upper())
    family, slash, _ = name.partition("/")
    return _listed().get(_key(family + slash), "")


@cache
def _listed() -> dict[str, str]:
    listed = {_key(entity): entity for entity in (*GROUP_OF, *_WITHOUT_VALUES)}
    for source in LABEL_SOURCES:
        for label, entity in labels_of(source).items():
            listed[_key(label)] = entity
    return listed


def _key(label: str) -> str:
    return re.sub("[ _-]", "", label.upper())


def broader(entity: str) -> str:
    """What an entity of `world` counts as in another corpus: `broader("FR_PASSPORT")` is `"PASSPORT"`."""
    if entity in GROUP_OF or entity in _WITHOUT_VALUES:
        return entity
    return next(wider for pattern, wider in labels_of("broader").items() if fnmatchcase(entity, pattern))


class Labels(dict[str, str]):
    """Maps any label to an entity, a group or IGNORE: by the user's table first, then by ours.

    Letter case does not matter, nor whether accents are composed. A label in neither table takes the user's
    longest pattern that fits, such as "NAM_LOC*", so no pattern can swallow a label that has a meaning.
    Else it is its own entity.

    Such an entity may still have a `meaning` in another tool's table. It keeps its name, and with it the
    id of a recorded item: `Labels()["NAME"]` is `"NAME"`, and `Labels().meaning("NAME")` is `"PERSON"`.
    """

    def __init__(
        self, table: Mapping[str, str] | None = None, declared: Mapping[str, str] | None = None
    ) -> None:
        self._table = {composed(label.upper()): entity.upper() for label, entity in (table or {}).items()}
        self.declared = declared or {}
        """The entities that one corpus brings, each with its group. They mean nothing in another."""
        self.groups = {**self.declared, **GROUP_OF}
        self._meanings: dict[str, str] = {}

    def for_documents(self, documents: Iterable[Document]) -> "Labels":
        """With the entities whose values name their group in the tag `group`, as those of `world` do."""
        declared = {}
        for document in documents:
            for span in document.spans:
                if "group" in span.tags and span.tags["group"] in GROUPS:
                    declared[span.entity] = span.tags["group"]
        return self if declared == self.declared else Labels(self._table, declared)

    def group_of(self, entity: str) -> str:
        return self.groups.get(entity, entity)

    def meaning(self, entity: str) -> str:
        """Our name for an entity that is named by another tool's label. The user's own entities stay."""
        if entity not in self._meanings:
            listed = listed_entity(entity)
            stays = listed in ("", NOT_PERSONAL) or entity in self.groups or entity in self._table.values()
            self._meanings[entity] = composed(entity) if stays else broader(listed)
        return self._meanings[entity]

    def group_meant(self, entity: str) -> str:
        """The group of its meaning: `Labels().group_meant("DRIVER_ID")` is `"IDENTIFIER"`."""
        return self.group_of(self.meaning(entity))

    def __missing__(self, label: str) -> str:
        name = label.upper()
        name = self._table.get(composed(name)) or self._by_pattern(name) or name
        if self.declared and name not in self.groups and listed_entity(name) in self.declared:
            name = listed_entity(name)
        self[label] = name if name in self.declared else _ENTITY_OF.get(name) or plain_name(name)
        return self[label]

    def _by_pattern(self, name: str) -> str | None:
        if name in self.groups or name in _ENTITY_OF or name in (IGNORE, REDACTED, *self._table.values()):
            return None
        fitting = [key for key in self._table if "*" in key and fnmatchcase(composed(name), key)]
        return self._table[max(fitting, key=len)] if fitting else None

    def changed(self, entities: Iterable[str]) -> list[str]:
        """Those of the entities that the user's table maps to something else."""
        return sorted({entity for entity in entities if self[entity] != entity})

    def knows(self, label: str) -> bool:
        """Whether the label has a meaning, by our table or the user's."""
        entity = self[label]
        is_users = composed(label.upper()) in self._table or entity in self._table.values()
        return is_users or self.meaning(entity) in self.groups or self.meaning(entity) in _WITHOUT_VALUES
