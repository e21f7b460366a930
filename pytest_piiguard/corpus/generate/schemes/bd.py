"""Makes the number on the national identity card (NID) of Bangladesh.

It has no published checksum, so these schemes follow its published structure and have no `passes`:

- 13 digits: district (2), kind of area (1), upazila or thana (2), union or ward (2) and serial number (6).
- 17 digits: the year of birth, then those 13.
- 10 digits, on the smart card: no leading zero, and no digit four times or three times in a row. The last is
  said to be a check digit, but its rule is not published, so it is random here.

Districts have their real codes, from the Bangladesh Bureau of Statistics; the codes below them are random.
Bank accounts have no common check digit and no IBAN, so the pack writes them as patterns.
"""

from random import Random

from . import Scheme, digits, draw_until

_DISTRICTS = (
    1, 3, 4, 6, 9, 10, 12, 13, 15, 18, 19, 22, 26, 27, 29, 30, 32, 33, 35, 36, 38, 39, 41, 42, 44, 46, 47, 48,
    49, 50, 51, 52, 54, 55, 56, 57, 58, 59, 61, 64, 65, 67, 68, 69, 70, 72, 73, 75, 76, 77, 78, 79, 81, 82,
    84, 85, 86, 87, 88, 89, 90, 91, 93, 94,
)  # fmt: skip
_CITY_DISTRICTS = (6, 15, 26, 47, 81, 91)  # Barishal, Chattogram, Dhaka, Khulna, Rajshahi, Sylhet
_CITY_AREAS = "5999"  # cantonment, city corporation; repeated to weight the draw
_OTHER_AREAS = "111112234"  # rural, municipality, other urban, other


def _may_be_issued(smart: str) -> bool:
    """Tells whether ten digits follow the rules for the number on a smart card."""
    return smart[0] != "0" and all(smart.count(digit) < 4 and digit * 3 not in smart for digit in smart)


def _nid_13(rng: Random) -> str:
    districts, areas = (_CITY_DISTRICTS, _CITY_AREAS) if rng.random() < 0.3 else (_DISTRICTS, _OTHER_AREAS)
    place = f"{rng.choice(districts):02}{rng.choice(areas)}{rng.randint(1, 99):02}{rng.randint(1, 99):02}"
    return place + digits(rng, 6)


def _nid_17(first_year: int, last_year: int) -> Scheme:
    return Scheme(lambda rng: f"{rng.randint(first_year, last_year)}{_nid_13(rng)}")


NID_10 = Scheme(lambda rng: draw_until(_may_be_issued, lambda: digits(rng, 10)))
NID_13 = Scheme(_nid_13)
NID_17 = _nid_17(1940, 1999)
NID_17_OLDEST = _nid_17(1898, 1939)
NID_17_YOUNGEST = _nid_17(2000, 2007)
