"""The check digits that python-stdnum lacks, and that are no plain weighted sum.

Each function takes a value in the shape of its entry's pattern, and says whether the check holds.
"""

from collections.abc import Callable, Mapping
from importlib import import_module
from string import ascii_uppercase

from stdnum import luhn, verhoeff
from stdnum.mx import rfc

from ..checksums import weighted
from ..schemes.crypto import passes_base58_check

Check = Callable[[str], bool]


def named_check(name: str) -> Check:
    """One of ours, or a module of python-stdnum, such as "br.cpf"."""
    check: Check = _OWN.get(name) or import_module(f"stdnum.{name}").is_valid
    return check


def _american_provider(value: str) -> bool:
    return luhn.is_valid("80840" + value)  # the prefix of American health cards


def _sum_of_product_digits(characters: str, weights: tuple[int, ...]) -> int:
    """A letter stands for its place in the alphabet, in two digits."""
    digits = "".join(one if one.isdigit() else f"{ascii_uppercase.index(one) + 1:02}" for one in characters)
    return sum(sum(divmod(int(digit) * weight, 10)) for digit, weight in zip(digits, weights, strict=True))


def _german_pension(value: str) -> bool:
    return _sum_of_product_digits(value[:-1], (2, 1, 2, 5, 7, 1, 2, 1, 2, 1, 2, 1)) % 10 == int(value[-1])


def _german_health(value: str) -> bool:
    return _sum_of_product_digits(value[:-1], (1, 2) * 5) % 10 == int(value[-1])


def _korean_business(value: str) -> bool:
    return (weighted(value, (1, 3, 7, 1, 3, 7, 1, 3, 5, 1)) + int(value[8]) * 5 // 10) % 10 == 0


def _luxembourg(value: str) -> bool:
    body, first, second = value[:11], value[11], value[12]
    return luhn.is_valid(body + first) and verhoeff.is_valid(body + second)


def _new_zealand_health(value: str) -> bool:
    """The letters leave out I and O. A remainder of 0 is never issued."""
    numbers = ["ABCDEFGHJKLMNPQRSTUVWXYZ".index(letter) + 1 for letter in value[:3]]
    numbers += map(int, value[3:6])
    remainder = sum(number * weight for number, weight in zip(numbers, range(7, 1, -1), strict=True)) % 11
    return remainder != 0 and (11 - remainder) % 10 == int(value[6])


def _russian_insurance(value: str) -> bool:
    return weighted(value[:9], range(9, 0, -1)) % 101 % 100 == int(value[9:])


def _singapore(value: str) -> bool:
    """S and T are for citizens, F and G for foreigners; T and G are those issued since 2000."""
    total = weighted(value[1:8], (2, 7, 6, 5, 4, 3, 2)) + (4 if value[0] in "TG" else 0)
    letters = "JZIHGFEDCBA" if value[0] in "ST" else "XWUTRQPNMLK"
    return letters[total % 11] == value[8]


def _taiwan(value: str) -> bool:
    county = "ABCDEFGHJKLMNPQRSTUVXYWZIO".index(value[0]) + 10
    return weighted(f"{county}{value[1:]}", (1, 9, 8, 7, 6, 5, 4, 3, 2, 1, 1)) % 10 == 0


def _vehicle(value: str) -> bool:
    """The ninth character, as North America requires it (49 CFR 565)."""
    digits = value.translate(str.maketrans("ABCDEFGHJKLMNPRSTUVWXYZ", "12345678123457923456789"))
    total = weighted(digits, (8, 7, 6, 5, 4, 3, 2, 10, 0, 9, 8, 7, 6, 5, 4, 3, 2))
    return "0123456789X"[total % 11] == value[8]


_OWN: Mapping[str, Check] = {
    "american_provider": _american_provider,
    "base58": passes_base58_check,
    "german_health": _german_health,
    "german_pension": _german_pension,
    "korean_business": _korean_business,
    "luxembourg": _luxembourg,
    "mexican_tax": lambda value: rfc.is_valid(value, validate_check_digits=True),
    "new_zealand_health": _new_zealand_health,
    "russian_insurance": _russian_insurance,
    "singapore": _singapore,
    "spanish_social_security": lambda value: int(value[:10]) % 97 == int(value[10:]),
    "taiwan": _taiwan,
    "vehicle": _vehicle,
}
