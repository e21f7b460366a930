"""Other ways to spell one value."""

import re
from collections.abc import Callable, Mapping

from ...text.folding import unaccented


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
    "ascii": unaccented,
    "slug": lambda text: re.sub(r"[^a-z0-9]", "", unaccented(text).lower()),
}
