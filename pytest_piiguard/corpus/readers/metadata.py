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
# Such as "pl", "yue", "zh-Hant" or "en_US.UTF-8", but not "Ann" or "jo-anne@example.org".
_TAG = re.compile(
    r"(?:[A-Za-z]{2}|[a-z]{3}|[A-Z]{3})(?:[-_][A-Za-z]{4})?(?:[-_](?:[A-Za-z]{2}|\d{3})(?:[-_.,;][^@]*)?)?|"
)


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
    return checked_code(language)


def checked_code(language: object) -> str:
    """Gives the plain code of a language as a file names it: `checked_code("Polish")` is `"pl"`.

    The code names items and folders. So anything else is refused unquoted: it may be a piece of a text.
    """
    if isinstance(language, str):
        code = language_code(language)
        if code in _CODES or _TAG.fullmatch(language.strip()):
            return _CODES.get(code, code)
    raise BadRow(
        '"language" must be a code such as "pl" or "pl-PL"; in a table, quote a text that has a comma'
    )
