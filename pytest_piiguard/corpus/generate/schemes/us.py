"""Makes the Social Security numbers of the United States, which have no check digit."""

from random import Random

from . import Scheme


def _ssn(*areas: tuple[int, int]) -> Scheme:
    """Returns a scheme for numbers whose area lies in one of the inclusive ranges.

    A number is an area, a group and a serial. None of them is all zeros, and the areas 666 and 900-999 are
    unused.
    """

    def make(rng: Random) -> str:
        area = rng.choice([one for low, high in areas for one in range(low, high + 1)])
        return f"{area:03}{rng.randint(1, 99):02}{rng.randint(1, 9999):04}"

    return Scheme(make)


SSN = _ssn((1, 665), (667, 699))
SSN_LEADING_ZEROS = _ssn((1, 9))
SSN_RAILROAD = _ssn((700, 728))
SSN_SINCE_2011 = _ssn((773, 899))
