"""Makes Denmark's CPR numbers, bank accounts, Dankort cards, company numbers (CVR) and barcodes."""

from collections.abc import Callable
from datetime import date
from random import Random

from . import Scheme, birth_date, card, digits, draw_until, iban, is_iban, luhn_number, weighted
from .ean import ean13

# Registration numbers of Nordea, Danske Bank, Jyske Bank, Arbejdernes Landsbank, Sydbank and Spar Nord.
_BRANCHES = ("0040", "2191", "2252", "3001", "3409", "4183", "5032", "5078", "5301", "7110", "7910", "9280")


def _century(year: int, digit: int) -> int:
    """Returns the century of birth, which follows from a CPR number's two-digit year and seventh digit."""
    if digit <= 3:
        return 1900
    if digit in (4, 9):
        return 2000 if year <= 36 else 1900
    return 2000 if year <= 57 else 1800


def _cpr_passes(value: str) -> bool:
    if not (value.isdigit() and len(value) == 10):
        return False
    year = int(value[4:6])
    try:
        date(_century(year, int(value[6])) + year, int(value[2:4]), int(value[:2]))
    except ValueError:
        return False
    return weighted(value, (4, 3, 2, 7, 6, 5, 4, 3, 2, 1)) % 11 == 0


def _cpr(born: Callable[[Random], date], *, checked: bool = True) -> Scheme:
    """Returns a scheme for CPR numbers that pass the modulus 11 check or, if not `checked`, that fail it.

    Since 2007, a birth date that has run out of numbers gets some that fail.
    """

    def make(rng: Random) -> str:
        day = born(rng)
        year = day.year % 100
        sevenths = [digit for digit in range(10) if _century(year, digit) + year == day.year]
        return draw_until(
            lambda value: _cpr_passes(value) == checked and value[6:] != "0000",
            lambda: f"{day:%d%m%y}{rng.choice(sevenths)}{digits(rng, 3)}",
        )

    return Scheme(make, _cpr_passes)


def _account(rng: Random) -> str:
    """Draws a registration number, and an account number that zeros pad to ten digits."""
    return rng.choice(_BRANCHES) + digits(rng, rng.choice((7, 10))).zfill(10)


def _cvr(rng: Random) -> str:
    return draw_until(
        lambda value: weighted(value, (2, 7, 6, 5, 4, 3, 2, 1)) % 11 == 0,
        lambda: str(rng.randint(10_000_000, 44_999_999)),
    )


CPR = _cpr(birth_date)
CPR_1800S = _cpr(lambda rng: birth_date(rng, 1880, 1899))
CPR_EARLY_1900S = _cpr(lambda rng: birth_date(rng, 1900, 1936))
CPR_CHILD = _cpr(lambda rng: birth_date(rng, 2010, 2024))
CPR_LEAP_DAY = _cpr(lambda rng: date(rng.randrange(1944, 2008, 4), 2, 29))
CPR_UNCHECKED = _cpr(lambda rng: date(rng.randint(1960, 1992), 1, 1), checked=False)
ACCOUNT = Scheme(_account)
IBAN = Scheme(lambda rng: iban("DK", _account(rng)), lambda value: is_iban(value, "DK", 18))
DANKORT = Scheme(lambda rng: luhn_number(rng, "5019", 16), card.VISA.passes)
VISA_DANKORT = Scheme(lambda rng: luhn_number(rng, "4571", 16), card.VISA.passes)
CVR = Scheme(_cvr)
EAN = ean13("570", "571", "574", "576")
