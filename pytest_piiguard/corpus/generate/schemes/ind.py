"""Makes India's Aadhaar numbers, the tax numbers of companies (GSTIN), and barcodes.

Bank accounts have no common check digit and no IBAN, so the pack writes them as patterns.
"""

from random import Random
from string import ascii_uppercase
from string import digits as DIGITS

from . import Scheme, digits, draw_until
from .ean import ean13

_VERHOEFF_PERMUTATION = (1, 5, 7, 6, 2, 8, 3, 0, 9, 4)
_BASE_36 = DIGITS + ascii_uppercase
_GST_STATES = ("02", "05", "06", "07", "08", "09", "10", "20", "22", "23", "27")


def _dihedral_product(left: int, right: int) -> int:
    """Multiplies two symmetries of a pentagon, where 0 to 4 are rotations and 5 to 9 reflections."""
    turn = left + right if left < 5 else left - right
    return turn % 5 + 5 * ((left < 5) != (right < 5))


def _passes_verhoeff(value: str) -> bool:
    product = 0
    for place, digit in enumerate(map(int, reversed(value))):
        for _ in range(place):
            digit = _VERHOEFF_PERMUTATION[digit]
        product = _dihedral_product(product, digit)
    return product == 0


def _is_aadhaar(value: str) -> bool:
    """Tells whether a value is twelve digits that start with 2 to 9, are no palindrome, and pass Verhoeff."""
    if len(value) != 12 or not value.isdigit():
        return False
    return value[0] not in "01" and value != value[::-1] and _passes_verhoeff(value)


def _aadhaar(prefix: str) -> Scheme:
    def make(rng: Random) -> str:
        return draw_until(_is_aadhaar, lambda: prefix + digits(rng, 12 - len(prefix)))

    return Scheme(make, _is_aadhaar)


def _company_gstin(rng: Random) -> str:
    """Draws a company's GSTIN.

    It is the state, a PAN whose fourth letter C marks a company, 1Z, and a Luhn check character in base 36.
    """
    letters = "".join(rng.choices(ascii_uppercase, k=5))
    pan = f"{letters[:3]}C{letters[3]}{rng.randint(1, 9999):04}{letters[4]}"
    body = f"{rng.choice(_GST_STATES)}{pan}1Z"
    doubled = (int(character, 36) * (1 + index % 2) for index, character in enumerate(body))
    return body + _BASE_36[-sum(value // 36 + value % 36 for value in doubled) % 36]


AADHAAR = _aadhaar("")
AADHAAR_LIKE_MOBILE = _aadhaar("919")  # also reads as the country code 91 and a mobile number
GSTIN = Scheme(_company_gstin)
EAN = ean13("890")
