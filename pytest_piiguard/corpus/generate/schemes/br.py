"""Makes Brazil's CPF of a person and CNPJ of a business, each with two check digits, and its IBAN."""

from random import Random

from . import Scheme, digits, iban, weighted

_BANKS = ("00000000", "00360305", "60701190", "60746948", "90400888")  # by their ISPB


def _with_check_digits(body: str, highest_weight: int) -> str:
    """Appends two check digits.

    The weights rise from 2 at the right end, and start again after the highest.
    """
    for _ in range(2):
        weights = [2 + place % (highest_weight - 1) for place in range(len(body))]
        remainder = weighted(body[::-1], weights) % 11
        body += "0" if remainder < 2 else str(11 - remainder)
    return body


def _is_cpf(value: str) -> bool:
    return len(value) == 11 and value.isdigit() and value == _with_check_digits(value[:9], 11)


def _is_cnpj(value: str) -> bool:
    return len(value) == 14 and value.isdigit() and value == _with_check_digits(value[:12], 9)


def _make_iban(rng: Random) -> str:
    """Draws an IBAN from the bank, the branch, the account, its type and its first holder."""
    return iban("BR", f"{rng.choice(_BANKS)}0{digits(rng, 4)}000{digits(rng, 7)}{rng.choice('CP')}1")


CPF = Scheme(lambda rng: _with_check_digits(digits(rng, 9), 11), _is_cpf)
CPF_LEADING_ZEROS = Scheme(lambda rng: _with_check_digits("00" + digits(rng, 7), 11), _is_cpf)
CNPJ = Scheme(lambda rng: _with_check_digits(digits(rng, 8) + "0001", 9), _is_cnpj)
CNPJ_BRANCH = Scheme(lambda rng: _with_check_digits(f"{digits(rng, 8)}{rng.randint(2, 99):04}", 9), _is_cnpj)
IBAN = Scheme(_make_iban)
