"""Makes Poland's PESEL, NIP, REGON, identity cards, passports, bank accounts (NRB) and barcodes."""

import re
from calendar import isleap
from collections.abc import Callable
from datetime import date
from random import Random

from . import Scheme, birth_date, digits, draw_until, ends_in, iban, weighted
from .ean import ean13

_MONTH_OFFSETS = {18: 80, 19: 0, 20: 20, 21: 40, 22: 60}  # by the first two digits of the year
_TAX_OFFICES = (113, 521, 525, 526, 527, 542, 554, 583, 586, 634, 676, 712, 725, 779, 813, 851, 896, 954)
_REGON_WEIGHTS = {9: (8, 9, 2, 3, 4, 5, 6, 7), 14: (2, 4, 8, 5, 0, 9, 7, 3, 6, 1, 2, 4, 8)}
_SERIES_LETTERS = "ABCDEFGHIJKLMNPRSTUVWXYZ"
# PKO BP, ING, Santander, mBank, Millennium, Pekao, BNP Paribas, Credit Agricole and Alior.
_BANKS = ("1020", "1050", "1090", "1140", "1160", "1240", "1600", "1940", "2490")


def _pesel_digit(body: str) -> str:
    return str(-weighted(body, (1, 3, 7, 9, 1, 3, 7, 9, 1, 3)) % 10)


def _pesel(born: Callable[[Random], date]) -> Scheme:
    """Returns a scheme for PESELs with the birth dates that `born` draws.

    The month also tells the century.
    """

    def make(rng: Random) -> str:
        day = born(rng)
        month = day.month + _MONTH_OFFSETS[day.year // 100]
        body = f"{day.year % 100:02}{month:02}{day.day:02}{digits(rng, 4)}"
        return body + _pesel_digit(body)

    return Scheme(make, ends_in(_pesel_digit, 11))


def _leap_day(rng: Random) -> date:
    return date(rng.choice([year for year in range(1940, 2025) if isleap(year)]), 2, 29)


def _nip_passes(value: str) -> bool:
    """Tells whether a value is a valid NIP.

    A body whose remainder is 10 has no check digit, and is never issued.
    """
    if not (value.isdigit() and len(value) == 10):
        return False
    return weighted(value[:-1], (6, 5, 7, 2, 3, 4, 5, 6, 7)) % 11 == int(value[-1])


def _nip(rng: Random) -> str:
    return draw_until(_nip_passes, lambda: f"{rng.choice(_TAX_OFFICES)}{digits(rng, 7)}")


def _with_regon_digit(body: str) -> str:
    return body + str(weighted(body, _REGON_WEIGHTS[len(body) + 1]) % 11 % 10)


def _regon_passes(value: str) -> bool:
    if not (value.isdigit() and len(value) in _REGON_WEIGHTS):
        return False
    return _with_regon_digit(value[:8]) == value[:9] and _with_regon_digit(value[:-1]) == value


def _regon(rng: Random) -> str:
    return _with_regon_digit(f"{rng.randint(1, 97):02}{digits(rng, 6)}")


def _regon_14(rng: Random) -> str:
    """Draws a local unit's REGON, which is that of its parent, the unit's number and a second check digit."""
    return _with_regon_digit(f"{_regon(rng)}{rng.randint(1, 250):04}")


def _document(first_letters: str, letters: int) -> Scheme:
    """Returns a scheme for the number of an identity card or a passport.

    It has nine characters: the series, a check digit over all the others, and the number.
    """

    def check_digit(series: str, number: str) -> str:
        return str(weighted(series + number, (7, 3, 1, 7, 3, 1, 7, 3)) % 10)

    def make(rng: Random) -> str:
        series = rng.choice(first_letters) + "".join(rng.choices(_SERIES_LETTERS, k=letters - 1))
        number = digits(rng, 8 - letters)
        return series + check_digit(series, number) + number

    def passes(value: str) -> bool:
        if not re.fullmatch(f"[A-Z]{{{letters}}}[0-9]{{{9 - letters}}}", value):
            return False
        return check_digit(value[:letters], value[letters + 1 :]) == value[letters]

    return Scheme(make, passes)


def _iban(rng: Random) -> str:
    branch = rng.choice(_BANKS) + digits(rng, 3)
    check_digit = -weighted(branch, (3, 9, 7, 1, 3, 9, 7)) % 10
    account = digits(rng, rng.choice((10, 12, 16))).zfill(16)
    return iban("PL", f"{branch}{check_digit}{account}")


def _account_passes(value: str) -> bool:
    """Tells whether a value is a Polish IBAN, or an NRB, which is the IBAN without its country code."""
    nrb = value.removeprefix("PL")
    return nrb.isdigit() and len(nrb) == 26 and iban("PL", nrb[2:]) == f"PL{nrb}"


PESEL = _pesel(birth_date)
PESEL_1800 = _pesel(lambda rng: birth_date(rng, 1880, 1899))
PESEL_1900 = _pesel(lambda rng: birth_date(rng, 1900, 1939))
PESEL_2000 = _pesel(lambda rng: birth_date(rng, 2000, 2025))
PESEL_2100 = _pesel(lambda rng: birth_date(rng, 2100, 2199))
PESEL_2200 = _pesel(lambda rng: birth_date(rng, 2200, 2299))
PESEL_LEAP_DAY = _pesel(_leap_day)
NIP = Scheme(_nip, _nip_passes)
REGON = Scheme(_regon, _regon_passes)
REGON_14 = Scheme(_regon_14, _regon_passes)
ID_CARD = _document("ACD", letters=3)
PASSPORT = _document("AEF", letters=2)
IBAN = Scheme(_iban, _account_passes)
EAN13 = ean13("590")
