"""Makes Portugal's tax numbers (NIF), bank accounts (NIB and IBAN) and barcodes."""

from random import Random

from . import Scheme, digits, iban, weighted
from .ean import ean13

# Novo Banco, BPI, Santander, ActivoBank, Millennium, CGD, Montepio, Crédito Agrícola and Banco CTT.
_BANKS = ("0007", "0010", "0018", "0023", "0033", "0035", "0036", "0045", "0193")


def _nif_digit(body: str) -> str:
    remainder = weighted(body, range(9, 1, -1)) % 11
    return "0" if remainder < 2 else str(11 - remainder)


def _nif_passes(value: str) -> bool:
    return value.isdigit() and len(value) == 9 and value[0] != "0" and _nif_digit(value[:8]) == value[8]


def _nif(*prefixes: str) -> Scheme:
    """Returns a scheme for NIFs with these first digits, which say what kind of taxpayer holds the number."""

    def make(rng: Random) -> str:
        prefix = rng.choice(prefixes)
        body = prefix + digits(rng, 8 - len(prefix))
        return body + _nif_digit(body)

    return Scheme(make, _nif_passes)


def _nib(rng: Random) -> str:
    """Draws a bank, a branch, an account and two check digits (ISO 7064, MOD 97-10)."""
    body = f"{rng.choice(_BANKS)}0{digits(rng, 14)}"
    return f"{body}{98 - int(body) * 100 % 97:02}"


def _nib_passes(value: str) -> bool:
    return value.isdigit() and len(value) == 21 and int(value) % 97 == 1


NIF = _nif("1", "2")
NIF_RECENT = _nif("30", "31", "32")
NIF_NON_RESIDENT = _nif("45")
NIF_SOLE_TRADER = _nif("8")
NIPC = _nif("50", "51")
NIB = Scheme(_nib, _nib_passes)
# The NIB's own check digits make those of every Portuguese IBAN 50.
IBAN = Scheme(lambda rng: iban("PT", _nib(rng)), lambda value: value[:4] == "PT50" and _nib_passes(value[4:]))
EAN = ean13("560")
