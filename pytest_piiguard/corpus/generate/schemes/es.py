"""Makes Spain's DNI and its relatives, bank accounts, the tax numbers of companies, and barcodes."""

import re
from random import Random

from . import Scheme, digits, iban, luhn_digit, weighted
from .ean import ean13

_LETTERS = "TRWAGMYFPDXBNJZSQVHLCKE"
# The digit that the first letter of a NIE, or of a tax number without a DNI, stands for.
_INITIALS = str.maketrans("XYZKLM", "012000")
_BANKS = ("0049", "0073", "0081", "0128", "0182", "1465", "2080", "2085", "2095", "2100", "2103", "3058")


def _letter(body: str) -> str:
    return _LETTERS[int(body.translate(_INITIALS)) % 23]


def _id_passes(value: str) -> bool:
    return bool(re.fullmatch(r"[0-9XYZKLM][0-9]{7}[A-Z]", value)) and _letter(value[:8]) == value[8]


def _id(initials: str) -> Scheme:
    """Returns a scheme for numbers that are one of the `initials`, seven digits and a check letter."""

    def make(rng: Random) -> str:
        body = rng.choice(initials) + str(rng.randint(1_000_000, 9_999_999))
        return body + _letter(body)

    return Scheme(make, _id_passes)


def _control(bank_and_branch: str, account: str) -> str:
    """Returns the two control digits of the código cuenta cliente. A result of 10 is written as 1."""
    weights = (1, 2, 4, 8, 5, 10, 9, 7, 3, 6)
    results = (-weighted(part.zfill(10), weights) % 11 for part in (bank_and_branch, account))
    return "".join("1" if result == 10 else str(result) for result in results)


def _ccc(rng: Random) -> str:
    bank_and_branch, account = rng.choice(_BANKS) + digits(rng, 4), digits(rng, 10)
    return bank_and_branch + _control(bank_and_branch, account) + account


def _ccc_passes(value: str) -> bool:
    return len(value) == 20 and value.isdigit() and _control(value[:8], value[10:]) == value[8:10]


def _cif(rng: Random) -> str:
    body = f"{rng.randint(1, 50):02}{digits(rng, 5)}"
    return rng.choice("ABBB") + body + luhn_digit(body)


DNI = _id("01234457")
DNI_LEADING_ZERO = _id("0")
NIE = _id("XYZ")
NIF_WITHOUT_DNI = _id("KLM")
CCC = Scheme(_ccc, _ccc_passes)
IBAN = Scheme(
    lambda rng: iban("ES", _ccc(rng)), lambda value: _ccc_passes(value[4:]) and iban("ES", value[4:]) == value
)
CIF = Scheme(_cif)
EAN = ean13("84")
