"""The arithmetic that identifier schemes have in common."""

from collections.abc import Callable, Sequence
from datetime import date
from random import Random
from string import digits as DIGITS


def digits(rng: Random, count: int) -> str:
    return "".join(rng.choices(DIGITS, k=count))


def birth_date(rng: Random, first_year: int = 1940, last_year: int = 2007) -> date:
    return date.fromordinal(
        rng.randint(date(first_year, 1, 1).toordinal(), date(last_year, 12, 31).toordinal())
    )


def weighted(characters: str, weights: Sequence[int]) -> int:
    """The weighted sum, where A counts as 10 and Z as 35."""
    return sum(int(character, 36) * weight for character, weight in zip(characters, weights, strict=True))


def draw_until(passes: Callable[[str], bool], draw: Callable[[], str]) -> str:
    """Draws again until the checksum holds, which also skips bodies that have no check digit."""
    while not passes(value := draw()):
        pass
    return value


def luhn_digit(body: str) -> str:
    doubled = (int(digit) * (2 - index % 2) for index, digit in enumerate(reversed(body)))
    return str(-sum(value // 10 + value % 10 for value in doubled) % 10)


def iban(country: str, account: str) -> str:
    """ISO 13616: the country, two check digits and the national account number."""
    number = int("".join(str(int(character, 36)) for character in f"{account}{country}00"))
    return f"{country}{98 - number % 97:02}{account}"
