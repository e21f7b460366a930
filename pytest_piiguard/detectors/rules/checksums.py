"""Has the checks that python-stdnum lacks, or makes depend on today's date or on a list of places.

Each check takes a value in upper case, without separators, that already has the right shape.
"""

from collections.abc import Callable, Sequence

from stdnum import luhn
from stdnum.exceptions import ValidationError
from stdnum.iso7064 import mod_97_10


def _weighted(value: str, weights: Sequence[int]) -> int:
    """Returns the weighted sum of a value's characters, with A to Z counting as 10 to 35."""
    return sum(int(character, 36) * weight for character, weight in zip(value, weights, strict=True))


def iban(value: str) -> bool:
    """Tells whether a value has an IBAN's check digits, and the format of its country."""
    if not mod_97_10.is_valid(value[4:] + value[:4]):
        return False
    from stdnum import iban as registry

    # Iran has IBANs but is not in the registry.
    return len(value) == 26 if value.startswith("IR") else registry.is_valid(value, check_country=False)


def iban_without(prefix: str) -> Callable[[str], bool]:
    """Returns the check for a domestic account number that is an IBAN less its first characters."""
    return lambda value: iban(prefix + value)


def has_birth_date(read: Callable[[str], object]) -> Callable[[str], bool]:
    """Returns a check that passes if `read` can get a date of birth out of the value."""

    def check(value: str) -> bool:
        try:
            return bool(read(value))
        except ValidationError:
            return False

    return check


def polish_id_card(value: str) -> bool:
    """Tells whether the number of a Polish identity card has the right check digit."""
    return _weighted(value, (7, 3, 1, 9, 7, 3, 1, 7, 3)) % 10 == 0


def polish_passport(value: str) -> bool:
    """Tells whether the number of a Polish passport has the right check digit."""
    return _weighted(value, (7, 3, 9, 1, 7, 3, 1, 7, 3)) % 10 == 0


def swedish_personnummer(value: str) -> bool:
    """Tells whether a Swedish personnummer has the right check digit.

    It also holds for a samordningsnummer, whose day of birth has 60 added.
    """
    return luhn.is_valid(value[-10:])


def iranian_national_id(value: str) -> bool:
    """Tells whether an Iranian national id has the right check digit, and is not one digit repeated."""
    rest = _weighted(value[:9], range(10, 1, -1)) % 11
    return len(set(value)) > 1 and int(value[9]) == (rest if rest < 2 else 11 - rest)
