"""Makes Ukraine's taxpayer numbers (РНОКПП), IBANs, Prostir cards, company codes (ЄДРПОУ) and barcodes."""

from datetime import date
from random import Random

from . import Scheme, birth_date, digits, ends_in, iban, luhn_number, weighted
from .ean import ean13

_DAY_ZERO = date(1899, 12, 31)
# Bank codes (МФО): PrivatBank, Universal Bank, Oschadbank, Raiffeisen, PUMB, Ukrsibbank, Ukreximbank and OTP.
_BANKS = ("305299", "322001", "300465", "300335", "334851", "351005", "322313", "300528")


def _rntrc_digit(body: str) -> str:
    return str(weighted(body, (-1, 5, 7, 9, 4, 6, 10, 5, 7)) % 11 % 10)


def _rntrc(first_year: int, last_year: int) -> Scheme:
    """Returns a scheme for taxpayer numbers, whose first five digits count the days to the holder's birth."""

    def make(rng: Random) -> str:
        body = f"{(birth_date(rng, first_year, last_year) - _DAY_ZERO).days:05}{digits(rng, 4)}"
        return body + _rntrc_digit(body)

    return Scheme(make, ends_in(_rntrc_digit, 10))


def with_account_key(bank: str, account: str) -> str:
    """Sets an account's fifth digit, which is a key over the bank code, the other digits and their count."""
    blank = f"{account[:4]}0{account[5:]}"
    total = weighted(bank[:5], (1, 3, 7, 1, 3)) + weighted(blank, ((3, 7, 1) * 5)[: len(blank)]) + len(blank)
    return f"{account[:4]}{total * 7 % 10}{account[5:]}"


def _iban_passes(value: str) -> bool:
    return len(value) == 29 and value[2:].isdigit() and iban("UA", value[4:]) == value


def _iban(*lengths: int) -> Scheme:
    """Returns a scheme for the IBANs of persons (2620) and businesses (2600), with accounts of these lengths.

    An account is padded with zeros.
    """

    def make(rng: Random) -> str:
        bank = rng.choice(_BANKS)
        account = rng.choice(("2620", "2620", "2600")) + digits(rng, rng.choice(lengths) - 4)
        return iban("UA", bank + with_account_key(bank, account).zfill(19))

    return Scheme(make, _iban_passes)


def _edrpou(rng: Random) -> str:
    """Draws a company code that starts with 3 or 4.

    A remainder of 10 is tried again with weights higher by two.
    """
    body = str(rng.randint(3_000_000, 4_599_999))
    remainder = weighted(body, (7, 1, 2, 3, 4, 5, 6)) % 11
    if remainder == 10:
        remainder = weighted(body, (9, 3, 4, 5, 6, 7, 8)) % 11 % 10
    return f"{body}{remainder}"


RNTRC = _rntrc(1940, 2007)
RNTRC_LEADING_ZERO = _rntrc(1900, 1926)
RNTRC_CHILD = _rntrc(2010, 2025)
IBAN = _iban(14)
IBAN_SHORT_ACCOUNT = _iban(8, 10, 11)
PROSTIR = Scheme(lambda rng: luhn_number(rng, "9804", 16))
EDRPOU = Scheme(_edrpou)
EAN13 = ean13("482")
