"""Other ways to spell one value."""

import re
import unicodedata
from collections.abc import Callable, Mapping

# Latin letters that Unicode does not decompose.
_STROKED = str.maketrans(
    dict(zip("łŁøØđĐßæÆœŒı", [*"lLoOdD", "ss", "ae", "Ae", "oe", "Oe", "i"], strict=True))
)


def fold(text: str) -> str:
    """Latin letters without their diacritics. Other scripts stay as they are."""
    decomposed = unicodedata.normalize("NFD", text.translate(_STROKED))
    return unicodedata.normalize("NFC", re.sub(r"(?<=[A-Za-z])[\u0300-\u036f]+", "", decomposed))


def compact(value: str) -> str:
    """Only the letters and digits, as capitals and ASCII digits."""
    return "".join(str(unicodedata.digit(one, one)) for one in value.upper() if one.isalnum())


def with_digits(text: str, digits: str) -> str:
    return text.translate(str.maketrans("0123456789", digits))


def lay_out(value: str, layout: str) -> str:
    """Each # takes the next character of the value, and each _ drops it."""
    if (places := layout.count("#") + layout.count("_")) != len(value):
        raise ValueError(f"the layout has {places} places, for a value of {len(value)} characters")
    characters = iter(value)
    taken = (next(characters) if mark in "#_" else mark for mark in layout)
    return "".join(character for mark, character in zip(layout, taken, strict=True) if mark != "_")


FILTERS: Mapping[str, Callable[[str], str]] = {
    "lower": str.lower,
    "upper": str.upper,
    "capital": lambda text: text[:1].upper() + text[1:],
    "initial": lambda text: text[:1],
    "ascii": fold,
    "slug": lambda text: re.sub(r"[^a-z0-9]", "", fold(text).lower()),
}
