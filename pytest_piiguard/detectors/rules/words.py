"""Finds the values that are not just numbers: names, addresses of all kinds, and credentials.

- `Names` finds a name only beside a title or after a label. There is no list of names.
- `Addresses` finds street addresses by each country's layout.
- Email addresses, URLs and IP addresses look the same in every language, and each has a function.
- `Secrets` finds credentials by their own form, or after a word such as "password".
"""

import ipaddress
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from ...model import Prediction
from ...text.characters import CAPITALS, HAN, LETTERS, shape_of
from ...text.folding import fold
from .table import Language, any_word

_PARTICLE = r"(?:(?:van|von|de[nrl]?|d[aio]s?|du|della|l[ae]|te[nr]?|zu|af) ){0,2}(?:d')?"
_CAPITALISED = rf"{_PARTICLE}[{CAPITALS}](?:\.|'?[{LETTERS}]{{1,30}}(?:['-][{LETTERS}]{{1,30}}){{0,2}})"
_CASELESS = r"[\u0621-\u065f\u066e-\u06d3\u0900-\u0963\u0971-\u09e3]{2,20}"

_WORD = rf"[{CAPITALS}][{LETTERS}'-]{{0,30}}"
_LINK = r"(?:(?:d[aeiou]s?|de[lnr]|dell[aeo]|degli|dei|l[aeo]s?|van|aan|am|an|im|sur|nad|i) |(?:[dl]|dell)')"
ADDRESS_PARTS = {
    "<start>": rf"(?<![{LETTERS}0-9])",
    "<word>": _WORD,
    "<stem>": rf"[{CAPITALS}][{LETTERS}-]{{1,30}}?",
    "<name>": rf"{_LINK}{{0,2}}(?:\d\d? |[{LETTERS}]{{1,4}}\. ?)?{_WORD}(?: {_LINK}{{0,2}}{_WORD}){{0,4}}",
    "<town>": rf"{_WORD}(?: {_LINK}{{0,2}}{_WORD}){{0,2}}",
    "<house>": rf"\d{{1,5}}(?: ?[A-ZА-Д]|-?[a-zа-дА-Д])?(?:[/-]\d{{1,4}}[A-Za-z]?)?(?![{LETTERS}0-9])",
    "<,>": r"(?:,\s?|\s(?:- )?)",
    "<any>": rf"[{LETTERS}0-9/#.-]{{1,24}}",
    "<han>": f"[{HAN}]",
}
"""A table's address layouts can use these placeholders, each of which stands for a pattern."""

_ALNUM = f"{LETTERS}0-9"
_HOST = rf"(?:[{_ALNUM}][{_ALNUM}-]{{0,62}}\.){{1,8}}(?:xn--[a-z0-9-]{{2,59}}|[{LETTERS}]{{2,24}})"
_LOCAL = rf"{_ALNUM}._%+'-"
EMAIL = re.compile(
    rf"(?:(?<![{_ALNUM}_])[{_ALNUM}_][{_LOCAL}]{{0,63}}|\"[^\"\n@]{{1,62}}\")"
    rf"(?:@|%40| ?[\[(]at[\])] ?)(?:{_HOST}|\[[0-9A-Fa-fIPv:.]{{7,50}}\])"
)
_BRACKETS = {"(": ")", "[": "]", "{": "}"}
_AT = re.compile(r"@|%40|[\[(]at[\])]")
_URL_CHARACTER = rf"[^\s<>\"`|\\^{HAN}\u3001-\u303f।؛؟«»“”„]"
URL = re.compile(
    rf"(?i:(?:https?|ftps?|wss?)://|(?<![{_ALNUM}@.])www\.){_URL_CHARACTER}+"
    rf"|(?<![{_ALNUM}@./_-])(?:[a-z0-9-]{{1,63}}\.){{1,8}}[a-z]{{2,12}}/{_URL_CHARACTER}+"
)
IPV4 = re.compile(r"(?<!\d)(?<!\d\.)\d{1,3}(?:\.\d{1,3}){3}(?!\.?\d)")
IPV6 = re.compile(
    r"(?<![0-9A-Za-z])(?:[0-9A-Fa-f]{0,4}:){2,7}(?:\d{1,3}(?:\.\d{1,3}){3}|[0-9A-Fa-f]{1,4}|(?<=::))"
)
_VERSION = re.compile(r"(?i:\bv|\b(?:ver|wer|вер|build|release|firmware)\w{0,6}[.:]? |版本:? ?|==)\Z")

_SECRET_FORMS = re.compile(
    r"(-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?:[^-]|-(?!----))*+(?:-----END [A-Z ]{0,20}PRIVATE KEY-----)?)"
    r"|(?<![A-Za-z0-9_-])(eyJ[A-Za-z0-9_-]{8,}+\.[A-Za-z0-9_-]{8,}+\.[A-Za-z0-9_-]*)"
    r"|(?:Bearer|Authorization: Basic) ([A-Za-z0-9._~+/-]{12,}=*)"
    r"|://[^\s:/@]{0,64}:([^\s/]{1,128})@"
)
LONG_TOKEN = re.compile(r"[A-Za-z0-9_+-]{20,}={0,2}")
_PREFIXED = re.compile(r"[a-z]{2,10}(?:[_-][a-z]{2,10})?_(?=[A-Za-z]*\d)[A-Za-z0-9]{20,}")
_SECRET_CHARACTER = rf"[^\s\"'`<>{HAN}\u3001-\u303f।«»“”„]"
_ASSIGNED = re.compile(
    rf"[\"']? ?[:=]>? ?(?:\"([^\"\n]{{4,200}})\"|'([^'\n]{{4,200}})'|({_SECRET_CHARACTER}{{4,2000}}))"
)
_SECRET_WORD = re.compile(f"{_SECRET_CHARACTER}{{1,2000}}")
_NOT_A_SECRET = re.compile(
    rf"[(-]?[{LETTERS}]+(?:[-/.][{LETTERS}]+)*|[\d./:-]+|[*x•]+|.*://.*|.+@.+\.[a-z]+|[$%]?\{{.*"
)
_SECRET_REACH = 48


class Names:
    """Finds names by the titles and labels of some languages' tables."""

    def __init__(self, tables: Sequence[Language]) -> None:
        titles = any_word(*(table.titles for table in tables))
        labels = any_word(*(table.labels for table in tables))
        after = any_word(*(table.titles_after for table in tables))
        stops = any_word(*(table.stops + "," + table.titles_after for table in tables))
        caseless, han = f"(?!{stops}){_CASELESS}", f"(?!{stops})[{HAN}]"
        name = rf"{_CAPITALISED}(?: {_CAPITALISED}){{0,3}}|{caseless}(?: {caseless}){{0,2}}|(?:{han}){{2,3}}"
        self._introduced = re.compile(
            rf"(?:{titles} ?|{labels}[\"']? ?[:=] ?[\"']?)(?:{titles} ?){{0,3}}+({name})"
        )
        self._title_after = re.compile(after)
        self._before_title = re.compile(
            rf"((?:{han}){{1,3}}|(?<![{LETTERS}]){caseless}(?: {caseless})?) ?(?={after}\Z)"
        )

    def find(self, text: str) -> Iterator[Prediction]:
        """Yields the names that follow a title or a label, and those that a title follows."""
        for match in self._introduced.finditer(text):
            yield Prediction(*match.span(1), "PERSON")
        for title in self._title_after.finditer(text):
            if name := self._before_title.search(text, max(title.start() - 42, 0), title.end()):
                yield Prediction(*name.span(1), "PERSON")


class Addresses:
    """Finds street addresses by the layouts of some languages' tables."""

    def __init__(self, tables: Sequence[Language]) -> None:
        self._layouts = []
        for table in tables:
            for layout in map(fold, table.addresses):
                self._layouts.append(
                    re.compile(re.sub("|".join(ADDRESS_PARTS), lambda part: ADDRESS_PARTS[part[0]], layout))
                )

    def find(self, text: str) -> Iterator[Prediction]:
        """Yields each match of a layout, or only its group if the layout captures one."""
        for layout in self._layouts:
            for match in layout.finditer(text):
                yield Prediction(*match.span(match.lastindex or 0), "ADDRESS")


def find_emails(text: str) -> Iterator[Prediction]:
    """Yields the email addresses in a text, also those with %40 or [at] for the @."""
    if _AT.search(text):
        yield from (Prediction(*match.span(), "EMAIL") for match in EMAIL.finditer(text))


def find_urls(text: str) -> Iterator[Prediction]:
    """Yields the URLs in a text, without the punctuation of the sentence around them."""
    if "/" not in text and "www." not in text.lower():
        return
    for match in URL.finditer(text):
        closers = "".join(closer for opener, closer in _BRACKETS.items() if opener not in match[0])
        yield Prediction(match.start(), match.start() + len(match[0].rstrip(".,;:!?'*" + closers)), "URL")


def find_ip_addresses(text: str) -> Iterator[Prediction]:
    """Yields the IPv6 and IPv4 addresses in a text, but not what a word before calls a version."""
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


class Secrets:
    """Finds passwords, keys and tokens, with the cues of some languages' tables."""

    def __init__(self, tables: Sequence[Language]) -> None:
        self._cues = re.compile(any_word(*(table.cues.get("SECRET", "") for table in tables)))

    def find(self, text: str) -> Iterator[Prediction]:
        """Yields the credentials that have a known form, follow a cue, or look like a random token."""
        yield from find_secrets_by_form(text)
        for cue in self._cues.finditer(text):
            if span := _assigned_secret(text, cue.end()) or _nearby_secret(text, cue.end()):
                yield Prediction(*span, "SECRET")
        for token in LONG_TOKEN.finditer(text):
            if _PREFIXED.fullmatch(token[0]) or _looks_random(token[0]):
                yield Prediction(*token.span(), "SECRET")


def find_secrets_by_form(text: str) -> Iterator[Prediction]:
    """Yields the private keys, JSON web tokens, authorization headers and passwords in URLs."""
    for match in _SECRET_FORMS.finditer(text):
        yield Prediction(*match.span(match.lastindex or 0), "SECRET")


def _assigned_secret(text: str, position: int) -> tuple[int, int] | None:
    """Returns the range of a value that a colon or an equals sign assigns at this position, if any."""
    if not (match := _ASSIGNED.match(text, position)):
        return None
    if not match[3]:
        return match.span(match.lastindex or 0)
    value = match[3].rstrip(".,;:)]}")
    # After a colon in prose, an ordinary word is the start of a sentence.
    if value and (match[0][0] == "=" or value.isdigit() or not _NOT_A_SECRET.fullmatch(value)):
        return match.start(3), match.start(3) + len(value)
    return None


def _nearby_secret(text: str, position: int) -> tuple[int, int] | None:
    """Returns the range of the first word shortly after this position that could be a secret, if any."""
    end = position
    while first := _SECRET_WORD.search(text, end, position + _SECRET_REACH):
        word = _SECRET_WORD.match(text, first.start()) or first
        value, end = word[0].lstrip(":=(,").rstrip(".,;:)]}"), word.end()
        if len(value) >= 6 and not _NOT_A_SECRET.fullmatch(value.rstrip("!?")):
            start = word.start() + word[0].index(value)
            return start, start + len(value)
    return None


def _looks_random(token: str) -> bool:
    """Tells whether a token looks like a random key.

    Random text changes between lower case, upper case and digits far more often than a name in code.
    """
    kinds = [shape for shape in shape_of(token) if shape in "Aa9"]
    changes = sum(one != other for one, other in pairwise(kinds))
    return len(set(kinds)) == 3 and changes >= 0.4 * len(token) and kinds.count("a") < 0.65 * len(token)
