"""Entities, their groups, and the labels that other tools use for them."""

import re
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase

from .model import Document, plain_name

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

# Labels of Presidio, OpenAI Privacy Filter, spaCy, CoNLL, KPWr, MultiCoNER, presidio-research and
# pl-pii-bench, in upper case. Each public benchmark has a table of its own.
_ALIASES = {
    "PERSON": "PER PERSNAME PRIVATE_PERSON NAM_LIV_PERSON FIRST_NAME GIVEN_NAME LAST_NAME SURNAME "
    "ARTIST ATHLETE CLERIC POLITICIAN SCIENTIST SPORTSMANAGER OTHERPER",
    "EMAIL": "EMAIL_ADDRESS PRIVATE_EMAIL",
    "PHONE": "PHONE_NUMBER PRIVATE_PHONE",
    "ADDRESS": "STREET_ADDRESS PRIVATE_ADDRESS",
    "PLACE": "LOC LOCATION GPE PLACENAME GEOGNAME ZIP_CODE",
    "DATE": "DATE_TIME PRIVATE_DATE",
    "DATE_OF_BIRTH": "DOB",
    "URL": "PRIVATE_URL DOMAIN_NAME",
    "SECRET": "PASSWORD API_KEY",
    "BANK_ACCOUNT": "IBAN IBAN_CODE US_BANK_NUMBER",
    "CREDIT_CARD": "CREDIT_CARD_NUMBER PAYMENT_CARD",
    "PESEL": "PL_PESEL",
    "NIP": "PL_NIP",
    "REGON": "PL_REGON",
    "ID_CARD": "PL_ID_CARD DE_ID_CARD IT_IDENTITY_CARD DOWOD",
    "PASSPORT": "PL_PASSPORT US_PASSPORT UK_PASSPORT DE_PASSPORT ES_PASSPORT IT_PASSPORT IN_PASSPORT",
    "US_SSN": "SSN",
    "DE_STEUER_ID": "DE_TAX_ID",
    "ES_DNI": "ES_NIF",
    "IT_CODICE_FISCALE": "IT_FISCAL_CODE",
    IDENTIFIER: "ACCOUNT_NUMBER ID US_DRIVER_LICENSE US_ITIN UK_NHS UK_NINO MEDICAL_LICENSE CRYPTO ES_NIE "
    "IT_DRIVER_LICENSE IT_VAT_CODE IN_PAN IN_VOTER SG_NRIC_FIN AU_ABN AU_ACN AU_TFN AU_MEDICARE "
    "DRIVING_LICENSE VIN VEHICLE_PLATE",
}
_ENTITY_OF = {alias: entity for entity, aliases in _ALIASES.items() for alias in aliases.split()}

_GENERAL_WORDS = (
    "redacted masked hidden removed anonymized anonymised pii phi sensitive personal data name full user "
    "username mail tel telephone org organization city token"
)
LABEL_WORDS = frozenset(re.findall("[a-z]+", " ".join([*GROUP_OF, *_ENTITY_OF, _GENERAL_WORDS]).lower()))
"""Words that labels and placeholders are commonly made of, and that say nothing of a value."""


def group_of(entity: str) -> str:
    """The group in which a label counts as right. An entity of the user's own is its own group."""
    return GROUP_OF.get(entity, entity)


class Labels(dict[str, str]):
    """Maps any label to an entity, a group or IGNORE: by the user's table first, then by ours.

    Letter case does not matter. A label in neither table takes the user's longest pattern that fits, such
    as "NAM_LOC*", so no pattern can swallow a label that has a meaning. Else it is its own entity.
    """

    def __init__(
        self, table: Mapping[str, str] | None = None, declared: Mapping[str, str] | None = None
    ) -> None:
        self._table = {label.upper(): entity.upper() for label, entity in (table or {}).items()}
        self.declared = declared or {}
        """The entities that one corpus brings, each with its group. They mean nothing in another."""
        self.groups = {**self.declared, **GROUP_OF}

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

    def __missing__(self, label: str) -> str:
        name = label.upper()
        name = self._table.get(name) or self._by_pattern(name) or name
        self[label] = name if name in self.declared else _ENTITY_OF.get(name) or plain_name(name)
        return self[label]

    def _by_pattern(self, name: str) -> str | None:
        if name in self.groups or name in _ENTITY_OF or name in (IGNORE, REDACTED, *self._table.values()):
            return None
        fitting = [key for key in self._table if "*" in key and fnmatchcase(name, key)]
        return self._table[max(fitting, key=len)] if fitting else None

    def changed(self, entities: Iterable[str]) -> list[str]:
        """Those of the entities that the user's table maps to something else."""
        return sorted({entity for entity in entities if self[entity] != entity})

    def knows(self, label: str) -> bool:
        """Whether the label has a meaning, by our table or the user's."""
        return (
            self[label] in self.groups or label.upper() in self._table or self[label] in self._table.values()
        )
