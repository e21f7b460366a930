"""Makes and fills holes, the signs that take the place of loaded characters in a stored text.

A hole tells only whether its character was a capital, another letter, a digit or something else. So `Ann-42`
is stored as `Ⓐⓐⓐ-⑨⑨`.
"""

CAPITAL, LETTER, DIGIT, OTHER = HOLES = "Ⓐ", "ⓐ", "⑨", "⊛"

SEPARATORS = "-_.,:;/@#=+()'\""
"""These and white space only divide a value, and stay as they are."""

_AS_SHAPE = str.maketrans("".join(HOLES), "Aa9*")


def needs_hole(character: str) -> bool:
    """Tells whether a character that the detector loaded must be kept out of a stored text."""
    return not (character.isspace() or character in SEPARATORS)


def hole_for(character: str) -> str:
    """Returns the hole that stands for a character: `hole_for("Ż")` is `"Ⓐ"`."""
    if character.isalpha():
        return CAPITAL if character.isupper() else LETTER
    return DIGIT if character.isdecimal() else OTHER


def with_holes(text: str) -> str:
    """Makes a hole of every character that needs one: `with_holes("Ann-42")` is `"Ⓐⓐⓐ-⑨⑨"`."""
    return "".join([hole_for(one) if needs_hole(one) else one for one in text])


def has_holes(text: str) -> bool:
    """Tells whether a text has any hole."""
    return any(hole in text for hole in HOLES)


def as_shape(text: str) -> str:
    """Writes the holes as other private text is shown: `as_shape("Ⓐⓐⓐ-⑨⑨")` is `"Aaa-99"`."""
    return text.translate(_AS_SHAPE)


def filled(text: str, characters: str) -> str:
    """Puts characters into the holes, each in its hole's case: `filled("Ⓐⓐⓐ-⑨⑨", "ann42")` is `"Ann-42"`."""
    result, waiting = list(text), iter(characters)
    for at, hole in enumerate(text):
        if hole in HOLES:
            character = next(waiting)
            cased = character.upper() if hole == CAPITAL else character.lower()
            result[at] = cased if len(cased) == 1 else character
    return "".join(result)
