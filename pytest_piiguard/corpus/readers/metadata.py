"""A document's id and language, wherever a tool keeps them."""

import re

from ...model import language_code
from .records import Fields, whole
from .values import BadRow

# "France" is how Gretel's benchmark spells French.
_CODES = {
    "bangla": "bn", "bengali": "bn", "chinese": "zh", "danish": "da", "dutch": "nl", "english": "en",
    "farsi": "fa", "france": "fr", "french": "fr", "german": "de", "hindi": "hi", "italian": "it",
    "persian": "fa", "polish": "pl", "portuguese": "pt", "spanish": "es", "swedish": "sv", "ukrainian": "uk",
}  # fmt: skip
_CODE = re.compile("[a-z]{2,3}|")


def id_of(fields: Fields, *names: str) -> str:
    id = fields.get("id", *names)
    if isinstance(id, str | None):
        return (id or "").strip()
    if (number := whole(id)) is None:
        raise BadRow('"id" must be a string or a whole number')
    return str(number)


def language_of(fields: Fields) -> str:
    language = fields.get("language", "lang")
    if language is None:
        language = fields.inner("meta", "metadata", "info", "data").get("language", "lang") or ""
    if isinstance(language, str) and _CODE.fullmatch(code := code_for(language)):
        return code
    raise BadRow('"language" must be a code such as "pl" or "pl-PL"')


def code_for(language: str) -> str:
    """The plain code of a language as a file gives it: `code_for("Polish")` is `"pl"`."""
    code = language_code(language)
    return _CODES.get(code, code)
