"""Makes the Dutch BSN, and IBANs whose account number passes the eleven test (elfproef)."""

from random import Random

from . import Scheme, digits, draw_until, iban, is_iban, weighted

# Each bank with digits that its account numbers start with.
_BANKS = (
    ("ABNA", "04"),
    ("ABNA", "05"),
    ("RABO", "01"),
    ("RABO", "03"),
    ("INGB", "06"),
    ("SNSB", "09"),
    ("ASNB", "07"),
    ("TRIO", "019"),
    ("KNAB", "025"),
    ("BUNQ", "20"),
)


def _is_bsn(value: str) -> bool:
    return len(value) == 9 and value.isdigit() and weighted(value, (9, 8, 7, 6, 5, 4, 3, 2, -1)) % 11 == 0


def _bsn(low: int, high: int) -> Scheme:
    return Scheme(lambda rng: draw_until(_is_bsn, lambda: f"{rng.randint(low, high):09}"), _is_bsn)


def _make_iban(rng: Random) -> str:
    bank, start = rng.choice(_BANKS)
    account = draw_until(
        lambda one: weighted(one, range(10, 0, -1)) % 11 == 0, lambda: start + digits(rng, 10 - len(start))
    )
    return iban("NL", bank + account)


def _make_giro_iban(rng: Random) -> str:
    """Draws the IBAN of a former giro number of ING, which has seven digits at most and no check digit."""
    return iban("NL", f"INGB{rng.randint(100_000, 9_999_999):010}")


BSN = _bsn(100_000_000, 699_999_999)
BSN_LEADING_ZERO = _bsn(10_000_000, 99_999_999)
IBAN = Scheme(_make_iban, lambda value: is_iban(value, "NL", 18))
GIRO_IBAN = Scheme(_make_giro_iban, lambda value: is_iban(value, "NL", 18))
