"""Makes valid identifiers whose structure a pattern cannot express, such as those with a check digit.

A detector may validate what it finds, so a test value must be one that could have been issued. A *scheme*
makes such values for one kind of identifier, and can often test a string for the same checksum.

There is one module for each country, and `card`, `crypto`, `ean` and `token` serve all countries.
`all_schemes` finds every `Scheme` in them, and a pack names one as `{@pl.pesel}`: the `Scheme` called PESEL
in the module `pl`. So the name of such a constant is part of the pack language. The rest of this file is the
arithmetic that the schemes have in common. In it, the *body* of an identifier is the part without the check
digit.

The rules are written from the standards and use no validation library, so that a corpus shares no mistake
with a detector. The one exception is the Bech32 checksum in `crypto`.
"""

from collections.abc import Callable, Sequence
from datetime import date
from importlib import import_module
from pkgutil import iter_modules
from random import Random
from string import digits as DIGITS
from typing import NamedTuple


class Scheme(NamedTuple):
    """Makes and tests one kind of identifier."""

    make: Callable[[Random], str]
    """This draws a valid value, in its compact spelling."""
    passes: Callable[[str], bool] | None = None
    """This tells whether a string of ASCII digits and capitals has the right length and checksum.

    It is None if the scheme has no such test.
    """


def all_schemes() -> dict[str, Scheme]:
    """Returns the schemes of all modules here, by the names that packs use, such as "pl.pesel"."""
    schemes = {}
    for module in iter_modules(__path__):
        for name, value in vars(import_module(f"{__name__}.{module.name}")).items():
            if isinstance(value, Scheme):
                schemes[f"{module.name}.{name.lower()}"] = value
    return schemes


def digits(rng: Random, count: int) -> str:
    """Draws a string of `count` digits."""
    return "".join(rng.choices(DIGITS, k=count))


def birth_date(rng: Random, first_year: int = 1940, last_year: int = 2007) -> date:
    """Draws a day from the start of the first year to the end of the last."""
    return date.fromordinal(
        rng.randint(date(first_year, 1, 1).toordinal(), date(last_year, 12, 31).toordinal())
    )


def weighted(characters: str, weights: Sequence[int]) -> int:
    """Returns the sum of each character times its weight, where A counts as 10 and Z as 35."""
    return sum(int(character, 36) * weight for character, weight in zip(characters, weights, strict=True))


def draw_until(passes: Callable[[str], bool], draw: Callable[[], str]) -> str:
    """Draws until a value passes, and returns it.

    With a checksum, that skips bodies that have no check digit.
    """
    while not passes(value := draw()):
        pass
    return value


def luhn_digit(body: str) -> str:
    """Returns the Luhn check digit for a body: `luhn_digit("7992739871")` is `"3"`."""
    total = 0
    for index, digit in enumerate(reversed(body)):
        total += sum(divmod(int(digit) * 2, 10)) if index % 2 == 0 else int(digit)
    return str(-total % 10)


def luhn_number(rng: Random, prefix: str, length: int) -> str:
    """Draws a number of this length that starts with the prefix and ends in a Luhn check digit."""
    body = prefix + digits(rng, length - len(prefix) - 1)
    return body + luhn_digit(body)


def ends_in(check_digit: Callable[[str], str], length: int) -> Callable[[str], bool]:
    """Returns a test for strings of that many digits, of which the last checks the others."""
    return lambda value: value.isdigit() and len(value) == length and check_digit(value[:-1]) == value[-1]


def is_iban(value: str, country: str, length: int) -> bool:
    """Tells whether a value is an IBAN of this country and length, with the right check digits."""
    return len(value) == length and value == iban(country, value[4:])


def iban(country: str, account: str) -> str:
    """Returns the IBAN of a national account number.

    By ISO 13616, it is the country, two check digits and that number.
    """
    number = int("".join(str(int(character, 36)) for character in f"{account}{country}00"))
    return f"{country}{98 - number % 97:02}{account}"
