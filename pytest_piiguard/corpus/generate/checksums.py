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
    total = 0
    for index, digit in enumerate(reversed(body)):
        total += sum(divmod(int(digit) * 2, 10)) if index % 2 == 0 else int(digit)
    return str(-total % 10)


def luhn_number(rng: Random, prefix: str, length: int) -> str:
    body = prefix + digits(rng, length - len(prefix) - 1)
    return body + luhn_digit(body)


def ends_in(check_digit: Callable[[str], str], length: int) -> Callable[[str], bool]:
    """A test for that many digits, of which the last checks the others."""
    return lambda value: value.isdigit() and len(value) == length and check_digit(value[:-1]) == value[-1]


def is_iban(value: str, country: str, length: int) -> bool:
    return len(value) == length and value == iban(country, value[4:])


def iban(country: str, account: str) -> str:
    """ISO 13616: the country, two check digits and the national account number."""
    number = int("".join(str(int(character, 36)) for character in f"{account}{country}00"))
    return f"{country}{98 - number % 97:02}{account}"
