"""Makes Iran's national codes, Sheba IBANs, Shetab cards, company ids and barcodes."""

from collections.abc import Sequence
from random import Random

from . import Scheme, digits, ends_in, iban, luhn_digit, luhn_number, weighted
from .ean import ean13

# The first three digits of a national code name the registry office.
_CENTRAL_TEHRAN = ("001", "002", "003", "004", "005", "006", "007", "008")
_OTHER_OFFICES = (
    "031", "037", "044", "045", "052", "092", "093", "094", "127", "128", "129", "136", "137", "145", "174",
    "175", "208", "211", "228", "229", "258", "274", "298", "324", "338", "361", "372", "386", "431", "442",
)  # fmt: skip
# In both lists: Mellat, Refah, Maskan, Sepah, Keshavarzi, Melli, Tejarat, Saderat, Parsian, Saman, Pasargad.
_BANKS = ("012", "013", "014", "015", "016", "017", "018", "019", "054", "056", "057")
_ISSUERS = (
    "610433", "589463", "628023", "589210", "603770", "603799", "585983", "603769", "622106", "621986",
    "502229",
)  # fmt: skip


def _check_digit(body: str) -> str:
    remainder = weighted(body, range(10, 1, -1)) % 11
    return str(remainder if remainder < 2 else 11 - remainder)


def _national_id(offices: Sequence[str]) -> Scheme:
    def make(rng: Random) -> str:
        body = f"{rng.choice(offices)}{rng.randint(1, 999_999):06}"
        return body + _check_digit(body)

    return Scheme(make, ends_in(_check_digit, 10))


def _sheba(rng: Random) -> str:
    """Draws an IBAN from the bank, 0 for a deposit account, and the account number padded to 18 digits."""
    return iban("IR", f"{rng.choice(_BANKS)}0{digits(rng, rng.randint(10, 14)):0>18}")


def _sheba_passes(value: str) -> bool:
    return len(value) == 26 and value[2:].isdigit() and iban("IR", value[4:]) == value


def _company_id(rng: Random) -> str:
    """Draws eleven digits. Each of the first ten is raised by the tenth plus two before it is weighted."""
    body = rng.choice(("1010", "1032", "1400")) + digits(rng, 6)
    weights = (29, 27, 23, 19, 17) * 2
    total = weighted(body, weights) + (int(body[9]) + 2) * sum(weights)
    return body + str(total % 11 % 10)


NATIONAL_ID = _national_id(_CENTRAL_TEHRAN + _OTHER_OFFICES)
NATIONAL_ID_TEHRAN = _national_id(_CENTRAL_TEHRAN)
SHEBA = Scheme(_sheba, _sheba_passes)
SHETAB = Scheme(lambda rng: luhn_number(rng, rng.choice(_ISSUERS), 16), ends_in(luhn_digit, 16))
COMPANY_ID = Scheme(_company_id)
BARCODE = ean13("626")
