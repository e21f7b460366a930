"""Makes France's social security numbers (NIR), bank accounts, company numbers and barcodes."""

import re
from collections.abc import Callable
from random import Random
from string import ascii_uppercase

from . import Scheme, digits, iban, luhn_digit
from .ean import ean13

_MAINLAND = [number for number in range(1, 96) if number != 20]
_BANKS = ("10107", "10278", "11315", "13335", "17515", "18206", "30003", "30004", "30066", "40618")
# LCL and La Banque Postale put a letter in the account number.
_BANKS_WITH_LETTER = ("30002", "20041")
_RIB_LETTERS = str.maketrans(ascii_uppercase, "12345678912345678923456789")


def _nir_key(body: str) -> str:
    """Returns the two check digits of a NIR. Corsica's departments 2A and 2B count as 19 and 18."""
    return f"{97 - int(body.replace('2A', '19').replace('2B', '18')) % 97:02}"


def _nir_passes(value: str) -> bool:
    shaped = re.fullmatch(r"[0-9]{5}([0-9]{2}|2[AB])[0-9]{8}", value)
    return bool(shaped) and _nir_key(value[:13]) == value[13:]


def _mainland(rng: Random) -> str:
    """Draws a place of birth on the mainland, as a department and a commune."""
    return f"{rng.choice(_MAINLAND):02}{rng.randint(1, 99):03}"


def _nir(
    place: Callable[[Random], str] = _mainland,
    sexes: str = "12",
    years: tuple[int, int] = (1940, 2006),
    months: tuple[int, int] = (1, 12),
) -> Scheme:
    """Returns a scheme for NIRs. Each is the sex, the year, month and place of birth, a serial and a key."""

    def make(rng: Random) -> str:
        birth = f"{rng.randint(*years) % 100:02}{rng.randint(*months):02}"
        body = f"{rng.choice(sexes)}{birth}{place(rng)}{rng.randint(1, 999):03}"
        return body + _nir_key(body)

    return Scheme(make, _nir_passes)


def _abroad(rng: Random) -> str:
    """Draws a place of birth abroad, which is 99 and the code of a country."""
    return "99" + rng.choice(("109", "127", "134", "139", "341", "350", "351", "352"))


def _rib_key(body: str) -> str:
    return f"{97 - int(body.translate(_RIB_LETTERS)) * 100 % 97:02}"


def _rib(rng: Random) -> str:
    """Draws a national account number (RIB), which is the bank, the branch, the account and a key."""
    body = f"{rng.choice(_BANKS)}0{digits(rng, 15)}"
    return body + _rib_key(body)


def _rib_with_letter(rng: Random) -> str:
    bank, letter = rng.choice(_BANKS_WITH_LETTER), rng.choice("ABCDEFGHJKLMNPRSTUVWXYZ")
    account = digits(rng, 10) + letter if bank == "30002" else digits(rng, 7) + letter + digits(rng, 3)
    body = f"{bank}0{digits(rng, 4)}{account}"
    return body + _rib_key(body)


def _rib_passes(value: str) -> bool:
    return len(value) == 23 and value[:10].isdigit() and _rib_key(value[:21]) == value[21:]


def _iban_passes(value: str) -> bool:
    return _rib_passes(value[4:]) and iban("FR", value[4:]) == value


def _siren(rng: Random) -> str:
    body = rng.choice("34589") + digits(rng, 7)
    return body + luhn_digit(body)


def _siret(rng: Random) -> str:
    body = f"{_siren(rng)}{rng.randint(1, 12):04}"
    return body + luhn_digit(body)


NIR = _nir()
NIR_CORSICA = _nir(lambda rng: f"2{rng.choice('AB')}{rng.randint(1, 360):03}", years=(1976, 2006))
NIR_OVERSEAS = _nir(lambda rng: f"97{rng.randint(1, 4)}{rng.randint(1, 22):02}")
NIR_ABROAD = _nir(_abroad)
NIR_CHILD = _nir(years=(2010, 2025))
NIR_UNKNOWN_MONTH = _nir(_abroad, months=(20, 42))
NIR_PROVISIONAL = _nir(_abroad, sexes="3478")
RIB = Scheme(_rib, _rib_passes)
IBAN = Scheme(lambda rng: iban("FR", _rib(rng)), _iban_passes)
IBAN_WITH_LETTER = Scheme(lambda rng: iban("FR", _rib_with_letter(rng)), _iban_passes)
SIREN = Scheme(_siren)
SIRET = Scheme(_siret)
EAN = ean13("30", "31", "32", "33", "34", "35", "36", "37")
