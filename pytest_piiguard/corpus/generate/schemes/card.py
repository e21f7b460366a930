"""Makes the numbers of payment cards (ISO/IEC 7812), by network and length."""

from . import Scheme, luhn_digit, luhn_number


def _passes(value: str) -> bool:
    return value.isdigit() and 13 <= len(value) <= 19 and luhn_digit(value[:-1]) == value[-1]


def _card(length: int, *prefixes: tuple[int, int]) -> Scheme:
    """Returns a scheme for cards of this length, whose prefix lies in one of the inclusive ranges."""
    return Scheme(lambda rng: luhn_number(rng, str(rng.randint(*rng.choice(prefixes))), length), _passes)


VISA = _card(16, (4, 4))
VISA_13 = _card(13, (4, 4))
VISA_19 = _card(19, (4, 4))
MASTERCARD = _card(16, (51, 55))
MASTERCARD_2 = _card(16, (2221, 2720))
AMEX = _card(15, (34, 34), (37, 37))
DINERS = _card(14, (300, 305), (36, 36))
DISCOVER = _card(16, (6011, 6011), (644, 649), (65, 65))
JCB = _card(16, (3528, 3589))
MAESTRO = _card(16, (5018, 5018), (6304, 6304), (6759, 6759), (6761, 6763))
MAESTRO_18 = _card(18, (5018, 5018), (6759, 6759))
UNIONPAY = _card(16, (622126, 622925))
UNIONPAY_19 = _card(19, (622126, 622925))
MIR = _card(16, (2200, 2204))
RUPAY = _card(16, (508500, 508999), (606985, 607984), (652150, 653149))
