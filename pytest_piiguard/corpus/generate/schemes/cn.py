"""Makes mainland China's resident identity numbers, UnionPay cards, company codes and barcodes."""

from collections.abc import Sequence
from random import Random

from . import Scheme, birth_date, digits, draw_until, ends_in, luhn_digit, luhn_number, weighted
from .ean import ean13

# GB/T 2260 codes, by whether the code tables list them before 1983.
_OLD_COUNTIES = (
    "110101", "110102", "110105", "110106", "110108", "120101", "120103", "140121", "310101", "310104",
    "310110", "340121", "360121", "430121", "510121", "620121",
)  # fmt: skip
_NEWER_COUNTIES = (
    "130102", "150102", "210102", "210203", "220104", "230103", "320102", "320106", "330106", "330203",
    "350102", "350203", "360102", "370102", "370202", "410105", "420102", "420106", "430104", "440103",
    "440104", "440303", "450103", "520102", "530102", "540102", "610113", "620102", "630102", "650102",
)  # fmt: skip
_COMPANY_ALPHABET = "0123456789ABCDEFGHJKLMNPQRTUWXY"


def _check_character(body: str) -> str:
    """Returns the check character of ISO 7064 MOD 11-2, as GB 11643 applies it."""
    return "10X98765432"[weighted(body, [2**power for power in range(17, 0, -1)]) % 11]


def _id_passes(value: str) -> bool:
    return len(value) == 18 and value[:17].isdigit() and _check_character(value[:17]) == value[17]


def _resident_id(counties: Sequence[str], first_year: int, last_year: int) -> Scheme:
    """Returns a scheme for identity numbers.

    Each is a county, a birth date, a serial and a check character.
    """

    def make(rng: Random) -> str:
        born = birth_date(rng, first_year, last_year)
        body = f"{rng.choice(counties)}{born:%Y%m%d}{rng.randint(1, 999):03}"
        return body + _check_character(body)

    return Scheme(make, _id_passes)


def _id_with_x(rng: Random) -> str:
    return draw_until(lambda value: value.endswith("X"), lambda: RESIDENT_ID.make(rng))


def _first_generation_id(rng: Random) -> str:
    """Draws an identity number of fifteen digits, with no century and no check character."""
    value = RESIDENT_ID_OLDER.make(rng)
    return value[:6] + value[8:17]


def _card(length: int, *issuers: str) -> Scheme:
    return Scheme(lambda rng: luhn_number(rng, rng.choice(issuers), length), ends_in(luhn_digit, length))


def _company_code(rng: Random) -> str:
    """Draws a company's code (GB 32100).

    It holds an organisation code (GB 11714), which has a check character of its own.
    """
    organisation = digits(rng, 8)
    organisation += "0123456789X"[-weighted(organisation, (3, 7, 9, 10, 5, 8, 4, 2)) % 11]
    body = f"91{rng.choice(_OLD_COUNTIES + _NEWER_COUNTIES)}{organisation}"
    total = sum(_COMPANY_ALPHABET.index(character) * 3**place for place, character in enumerate(body))
    return body + _COMPANY_ALPHABET[-total % 31]


RESIDENT_ID = _resident_id(_OLD_COUNTIES + _NEWER_COUNTIES, 1983, 2007)
RESIDENT_ID_OLDER = _resident_id(_OLD_COUNTIES, 1940, 1982)
RESIDENT_ID_1890S = _resident_id(_OLD_COUNTIES, 1890, 1899)
RESIDENT_ID_1900S = _resident_id(_OLD_COUNTIES, 1900, 1919)
RESIDENT_ID_CHILD = _resident_id(_OLD_COUNTIES, 2010, 2024)
# The code is that of the county which issued the number, so it can be younger than its holder.
RESIDENT_ID_LATER_COUNTY = _resident_id(_NEWER_COUNTIES, 1940, 1982)
RESIDENT_ID_X = Scheme(_id_with_x, _id_passes)
RESIDENT_ID_15 = Scheme(_first_generation_id)
# Residents of Hong Kong, Macao and Taiwan who live on the mainland.
RESIDENCE_PERMIT = _resident_id(("810000", "820000", "830000"), 1950, 2005)

# A personal account is known by its debit card's number. China has no IBAN.
ACCOUNT = _card(19, "622202", "621226", "622848", "621700", "621661", "622262", "621799")
ACCOUNT_16 = _card(16, "622588", "621483", "622622")
UNIONPAY_CREDIT = _card(16, "622575", "622576", "622230", "622252", "625965", "622836")

COMPANY_CODE = Scheme(_company_code)
BARCODE = ean13("690", "691", "692", "693", "694", "695", "697")
