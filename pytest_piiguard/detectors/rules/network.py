"""Finds email addresses, URLs and IP addresses, which look the same in every language."""

import ipaddress
import re
from collections.abc import Iterator

from ...model import Prediction
from ...text.characters import HAN, LETTERS

_ALNUM = f"{LETTERS}0-9"
_HOST = rf"(?:[{_ALNUM}][{_ALNUM}-]{{0,62}}\.){{1,8}}(?:xn--[a-z0-9-]{{2,59}}|[{LETTERS}]{{2,24}})"
_LOCAL = rf"{_ALNUM}._%+'-"
EMAIL = re.compile(
    rf"(?:(?<![{_ALNUM}_])[{_ALNUM}_][{_LOCAL}]{{0,63}}|\"[^\"\n@]{{1,62}}\")"
    rf"(?:@|%40| ?[\[(]at[\])] ?)(?:{_HOST}|\[[0-9A-Fa-fIPv:.]{{7,50}}\])"
)
_BRACKETS = {"(": ")", "[": "]", "{": "}"}
_AT = re.compile(r"@|%40|[\[(]at[\])]")
_TAIL = rf"[^\s<>\"`|\\^{HAN}\u3001-\u303f।؛؟«»“”„]"
URL = re.compile(
    rf"(?i:(?:https?|ftps?|wss?)://|(?<![{_ALNUM}@.])www\.){_TAIL}+"
    rf"|(?<![{_ALNUM}@./_-])(?:[a-z0-9-]{{1,63}}\.){{1,8}}[a-z]{{2,12}}/{_TAIL}+"
)
IPV4 = re.compile(r"(?<!\d)(?<!\d\.)\d{1,3}(?:\.\d{1,3}){3}(?!\.?\d)")
IPV6 = re.compile(
    r"(?<![0-9A-Za-z])(?:[0-9A-Fa-f]{0,4}:){2,7}(?:\d{1,3}(?:\.\d{1,3}){3}|[0-9A-Fa-f]{1,4}|(?<=::))"
)
_VERSION = re.compile(r"(?i:\bv|\b(?:ver|wer|вер|build|release|firmware)\w{0,6}[.:]? |版本:? ?|==)\Z")


def emails(text: str) -> Iterator[Prediction]:
    if _AT.search(text):
        yield from (Prediction(*match.span(), "EMAIL") for match in EMAIL.finditer(text))


def urls(text: str) -> Iterator[Prediction]:
    if "/" not in text and "www." not in text.lower():
        return
    for match in URL.finditer(text):
        closers = "".join(closer for opener, closer in _BRACKETS.items() if opener not in match[0])
        yield Prediction(match.start(), match.start() + len(match[0].rstrip(".,;:!?'*" + closers)), "URL")


def ip_addresses(text: str) -> Iterator[Prediction]:
    for match in IPV6.finditer(text) if ":" in text else ():
        if re.search(r"\d", match[0]) and _is_ipv6(match[0]):
            yield Prediction(*match.span(), "IP_ADDRESS")
    for match in IPV4.finditer(text):
        is_version = _VERSION.search(text, max(match.start() - 16, 0), match.start())
        if not is_version and all(int(part) < 256 for part in match[0].split(".")):
            yield Prediction(*match.span(), "IP_ADDRESS")


def _is_ipv6(value: str) -> bool:
    try:
        ipaddress.IPv6Address(value)
    except ValueError:
        return False
    return True
