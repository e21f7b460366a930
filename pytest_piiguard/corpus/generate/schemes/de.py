"""Makes Germany's Steuer-ID, its VAT number, and its IBAN with each bank's own check digit."""

from collections.abc import Callable
from random import Random
from string import digits as DIGITS

from . import Scheme, digits, draw_until, ends_in, iban, is_iban, luhn_digit, weighted


def _mod_11_10(body: str) -> str:
    """Returns the check digit of ISO 7064, MOD 11,10."""
    product = 10
    for digit in body:
        product = ((product + int(digit)) % 10 or 10) * 2 % 11
    return str((11 - product) % 10)


def _steuer_id(repeats: int) -> Scheme:
    """Returns a scheme for Steuer-IDs in which one of the first ten digits stands `repeats` times.

    It may stand twice, or three times but not in a row. The first digit is not 0.
    """

    def draw(rng: Random) -> str:
        distinct = rng.sample(DIGITS, 11 - repeats)
        return "".join(rng.sample(distinct + distinct[:1] * (repeats - 1), 10))

    def allowed(body: str) -> bool:
        return body[0] != "0" and not any(digit * 3 in body for digit in DIGITS)

    def make(rng: Random) -> str:
        body = draw_until(allowed, lambda: draw(rng))
        return body + _mod_11_10(body)

    return Scheme(make, ends_in(_mod_11_10, 11))


def _make_vat_number(rng: Random) -> str:
    body = str(rng.randint(11_000_000, 36_999_999))
    return f"DE{body}{_mod_11_10(body)}"


def _method_00(rng: Random) -> str:
    """Draws an account number for the Bundesbank's check method 00, which is Luhn's."""
    body = str(rng.randint(1_000_000, 199_999_999))
    return body + luhn_digit(body)


def _method_06(rng: Random) -> str:
    """Draws an account number for check method 06, a weighted sum modulo 11."""
    body = str(rng.randint(100_000_000, 799_999_999))
    remainder = weighted(body, (4, 3, 2, 7, 6, 5, 4, 3, 2)) % 11
    return body + str(11 - remainder if remainder > 1 else 0)


def _method_13(rng: Random) -> str:
    """Draws six digits, their check digit and a sub-account. Such numbers satisfy method 63 too."""
    body = str(rng.randint(1, 9)) + digits(rng, 5)
    return body + luhn_digit(body) + rng.choice(("00", "00", "01"))


# Bank codes, by the Bundesbank's number for the check method that they use.
_BANKS: dict[Callable[[Random], str], tuple[str, ...]] = {
    _method_00: ("12030000", "20050550", "29050101", "30050110", "37050198", "70150000"),
    _method_06: ("10090000", "44050199", "50190000"),
    _method_13: ("10040000", "20040000", "37040044", "10070000", "50070010", "70070010"),
}


def _make_iban(rng: Random) -> str:
    method = rng.choice(list(_BANKS))
    return iban("DE", rng.choice(_BANKS[method]) + method(rng).zfill(10))


STEUER_ID = _steuer_id(2)
STEUER_ID_TRIPLE = _steuer_id(3)
VAT_NUMBER = Scheme(_make_vat_number)
IBAN = Scheme(_make_iban, lambda value: is_iban(value, "DE", 22))
