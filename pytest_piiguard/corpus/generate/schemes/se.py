"""Makes Sweden's personal identity numbers, bank accounts, and numbers that look like them."""

from collections.abc import Callable
from datetime import date
from random import Random

from . import Scheme, birth_date, digits, draw_until, iban, is_iban, luhn_digit, weighted
from .ean import ean13

_COORDINATION = 60  # added to the day, for people who are not in the population register
# The bank's code in an IBAN, and its clearing numbers: Danske Bank, Nordea, SEB and Swedbank.
_BANKS = {"120": (1200, 1399), "300": (3000, 3299), "500": (5000, 5999), "800": (7000, 7999)}


def _with_luhn(body: str) -> str:
    return body + luhn_digit(body)


def _personnummer_passes(value: str) -> bool:
    if len(value) == 10:
        value = "20" + value  # 2000 is a leap year, so this century admits every date
    if not (value.isdigit() and len(value) == 12 and value[:2] in ("18", "19", "20")):
        return False
    day = int(value[6:8])
    try:
        date(int(value[:4]), int(value[4:6]), day - _COORDINATION if day > _COORDINATION else day)
    except ValueError:
        return False
    return _with_luhn(value[2:-1]) == value[2:]


def _personnummer(born: Callable[[Random], date], added_to_day: int = 0) -> Scheme:
    """Returns a scheme for personal identity numbers of twelve digits.

    The check digit leaves out the century, as the short spelling does.
    """

    def make(rng: Random) -> str:
        day = born(rng)
        body = f"{day:%Y%m}{day.day + added_to_day:02}{rng.randint(1, 999):03}"
        return body[:2] + _with_luhn(body[2:])

    return Scheme(make, _personnummer_passes)


def _modulus_11(number: str) -> bool:
    return weighted(number, range(len(number), 0, -1)) % 11 == 0


def _account(rng: Random, bank: str) -> str:
    """Draws a clearing number and seven digits. The check leaves out the first digit."""
    clearing = str(rng.randint(*_BANKS[bank]))
    return draw_until(lambda number: _modulus_11(number[1:]), lambda: clearing + digits(rng, 7))


def _handelsbanken(rng: Random) -> str:
    """Draws a clearing number, and nine digits with a check of their own."""
    return str(rng.randint(6100, 6999)) + draw_until(_modulus_11, lambda: digits(rng, 9))


def _swedbank(rng: Random) -> str:
    """Draws a clearing number of five digits and an account of ten, each with its check digit."""
    return _with_luhn(str(rng.randint(8000, 8999))) + _with_luhn(digits(rng, 9))


def _iban(rng: Random) -> str:
    bank = rng.choice([*_BANKS, "600"])
    account = _handelsbanken(rng)[4:] if bank == "600" else _account(rng, bank)
    return iban("SE", bank + account.zfill(17))


def _ocr(rng: Random) -> str:
    """Draws an invoice's payment reference, which ends with its own length and a check digit."""
    length = rng.choice((10, 12, 13, 16))
    return _with_luhn(f"{rng.randint(1, 9)}{digits(rng, length - 3)}{length % 10}")


PERSONNUMMER = _personnummer(birth_date)
PERSONNUMMER_1800S = _personnummer(lambda rng: birth_date(rng, 1880, 1899))
PERSONNUMMER_CENTENARIAN = _personnummer(lambda rng: birth_date(rng, 1915, 1924))
PERSONNUMMER_CHILD = _personnummer(lambda rng: birth_date(rng, 2010, 2024))
PERSONNUMMER_LEAP_DAY = _personnummer(lambda rng: date(rng.randrange(1944, 2008, 4), 2, 29))
SAMORDNINGSNUMMER = _personnummer(birth_date, _COORDINATION)
ACCOUNT = Scheme(lambda rng: _account(rng, rng.choice(list(_BANKS))))
HANDELSBANKEN = Scheme(_handelsbanken)
SWEDBANK = Scheme(_swedbank)
IBAN = Scheme(_iban, lambda value: is_iban(value, "SE", 24))
ORGANISATIONSNUMMER = Scheme(lambda rng: _with_luhn(rng.choice(("556", "559")) + digits(rng, 6)))
OCR = Scheme(_ocr)
EAN = ean13("730", "731", "733", "735", "739")
