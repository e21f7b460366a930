"""Makes Italy's codice fiscale, bank accounts, the VAT numbers of companies, and barcodes."""

import re
from random import Random
from string import ascii_uppercase

from . import Scheme, birth_date, digits, iban, luhn_digit
from .ean import ean13

# What A to Z, and 0 to 9 like A to J, count for in an odd position.
_ODD = (1, 0, 5, 7, 9, 13, 15, 17, 19, 21, 2, 4, 18, 20, 11, 3, 6, 8, 12, 14, 16, 10, 22, 25, 24, 23)
_MONTHS = "ABCDEHLMPRST"
_OMOCODIA = str.maketrans("0123456789", "LMNPQRSTUV")
_DIGIT_PLACES = (14, 13, 12, 10, 9, 7, 6)
_SHAPE = re.compile(r"[A-Z]{6}[0-9L-NP-V]{2}[A-EHLMPRST][0-9L-NP-V]{2}[A-Z][0-9L-NP-V]{3}[A-Z]")

_SURNAMES = ("RSS", "FRR", "SPS", "BNC", "RMN", "CLM", "RCC", "MRN", "GRC", "BRN", "GLL", "CNT", "DLC", "CST")
_MEN = ("MRC", "GPP", "LCU", "NDR", "FNC", "LSN", "PLA", "GNN", "SFN", "DVD")
_WOMEN = ("MRA", "GLI", "CHR", "FNC", "LRA", "LNE", "SLV", "NNA", "VNT", "SRA")
_TOWNS = ("H501", "F205", "F839", "L219", "G273", "D969", "A944", "D612", "A662", "C351", "L736", "B354")
_COUNTRIES = ("Z100", "Z110", "Z112", "Z129", "Z133", "Z210", "Z330", "Z404")
_BANKS = ("01005", "01030", "02008", "03015", "03032", "03069", "05034", "05387", "06230", "07601")


def _check_letter(body: str) -> str:
    """Returns the last letter of a codice fiscale, or the CIN of an account, which has the same rule."""
    ranks = [int(one) if one.isdigit() else ascii_uppercase.index(one) for one in body]
    return ascii_uppercase[(sum(_ODD[rank] for rank in ranks[::2]) + sum(ranks[1::2])) % 26]


def _code_passes(value: str) -> bool:
    return bool(_SHAPE.fullmatch(value)) and _check_letter(value[:15]) == value[15]


def _code(
    surnames: tuple[str, ...] = _SURNAMES,
    places: tuple[str, ...] = _TOWNS,
    years: tuple[int, int] = (1940, 2006),
    replaced: tuple[int, int] = (0, 0),
) -> Scheme:
    """Returns a scheme for the codice fiscale.

    Where two people would share a code (omocodia), letters replace digits from the right. `replaced` gives
    the fewest and the most digits that are replaced.
    """

    def make(rng: Random) -> str:
        born, woman = birth_date(rng, *years), rng.random() < 0.5
        names = rng.choice(surnames) + rng.choice(_WOMEN if woman else _MEN)
        body = list(
            f"{names}{born:%y}{_MONTHS[born.month - 1]}{born.day + 40 * woman:02}{rng.choice(places)}"
        )
        for index in _DIGIT_PLACES[: rng.randint(*replaced)]:
            body[index] = body[index].translate(_OMOCODIA)
        return "".join(body) + _check_letter("".join(body))

    return Scheme(make, _code_passes)


def _iban_passes(value: str) -> bool:
    return len(value) == 27 and _check_letter(value[5:]) == value[4] and iban("IT", value[4:]) == value


def _iban(account_prefix: str) -> Scheme:
    def make(rng: Random) -> str:
        branch = f"{rng.randint(1000, 89999):05}"
        body = rng.choice(_BANKS) + branch + account_prefix + digits(rng, 12 - len(account_prefix))
        return iban("IT", _check_letter(body) + body)

    return Scheme(make, _iban_passes)


def _vat_number(rng: Random) -> str:
    body = f"0{digits(rng, 6)}{rng.randint(1, 100):03}"
    return body + luhn_digit(body)


CODICE_FISCALE = _code()
CODICE_FISCALE_ABROAD = _code(places=_COUNTRIES)
CODICE_FISCALE_CHILD = _code(years=(2010, 2025))
CODICE_FISCALE_EARLY = _code(years=(1920, 1939))
CODICE_FISCALE_SHORT_NAME = _code(surnames=("REX", "BOX", "HUX", "LIX"))
CODICE_FISCALE_OMOCODIA = _code(replaced=(1, 3))
CODICE_FISCALE_FULL_OMOCODIA = _code(replaced=(4, 7))
IBAN = _iban("0000")
IBAN_WITH_LETTERS = _iban("CC0")
PARTITA_IVA = Scheme(_vat_number)
EAN = ean13("80", "81", "82", "83")
