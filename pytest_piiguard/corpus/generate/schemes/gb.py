"""Makes the United Kingdom's NHS numbers, and accounts that pass Vocalink's check for their sort code."""

from random import Random

from . import Scheme, digits, draw_until, iban, is_iban, weighted

# Bank, sort code, modulus, and the weights of the sort code and account number together.
_BRANCHES = (
    ("NWBK", "011001", 11, (0, 0, 0, 0, 0, 0, 8, 7, 6, 5, 4, 3, 2, 1)),
    ("RBOS", "160038", 11, (0, 0, 6, 5, 4, 3, 2, 7, 6, 5, 4, 3, 2, 1)),
    ("CPBK", "089299", 10, (0, 0, 0, 0, 0, 0, 7, 1, 3, 7, 1, 3, 7, 1)),
    ("ABBY", "090128", 10, (0, 0, 3, 7, 1, 3, 7, 1, 3, 7, 1, 3, 7, 1)),
)


def _make_iban(rng: Random) -> str:
    bank, sort_code, modulus, weights = rng.choice(_BRANCHES)
    number = draw_until(lambda one: weighted(one, weights) % modulus == 0, lambda: sort_code + digits(rng, 8))
    return iban("GB", bank + number)


IBAN = Scheme(_make_iban, lambda value: is_iban(value, "GB", 22))
ACCOUNT = Scheme(lambda rng: _make_iban(rng)[8:])
"""An account is the sort code, then the account number."""


def _is_nhs(value: str) -> bool:
    return len(value) == 10 and value.isdigit() and weighted(value, range(10, 0, -1)) % 11 == 0


NHS = Scheme(lambda rng: draw_until(_is_nhs, lambda: "999" + digits(rng, 7)), _is_nhs)
"""These numbers come from the range that the NHS keeps for tests."""
