"""EAN-13 barcodes, for hard negatives."""

from random import Random

from ..checksums import digits, weighted
from . import Scheme


def ean13(*prefixes: str) -> Scheme:
    """Barcodes under the given GS1 prefixes."""

    def make(rng: Random) -> str:
        prefix = rng.choice(prefixes)
        body = prefix + digits(rng, 12 - len(prefix))
        return body + str(-weighted(body, (1, 3) * 6) % 10)

    return Scheme(make)


ANY = ean13("400", "500", "590", "690", "800", "840", "871", "890")
ISBN = ean13("978")
