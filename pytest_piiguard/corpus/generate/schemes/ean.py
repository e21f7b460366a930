"""Makes EAN-13 barcodes, which serve as hard negatives."""

from random import Random

from . import Scheme, digits, weighted


def ean13(*prefixes: str) -> Scheme:
    """Returns a scheme for barcodes under the given GS1 prefixes."""

    def make(rng: Random) -> str:
        prefix = rng.choice(prefixes)
        body = prefix + digits(rng, 12 - len(prefix))
        return body + str(-weighted(body, (1, 3) * 6) % 10)

    return Scheme(make)


ANY = ean13("400", "500", "590", "690", "800", "840", "871", "890")
ISBN = ean13("978")
