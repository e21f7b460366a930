"""Makes canaries from a language pack: valid values that an application's own output will not hold.

A pack has only so many names and streets, and an application may print some of them for reasons of its own.
So such a value gets something unique, like an invented surname or a random token.
"""

import ipaddress
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from random import Random

from ..corpus.generate.packs import Form, Pack
from ..corpus.generate.writer import Writer
from ..entities import IDENTIFIER, group_of
from ..text.folding import bare, searchable, unaccented
from ..visibility.search import SHORTEST_VALUE, weight
from .canary import Canary, CanaryError, Spelling
from .code_pages import UNICODE

_DRAWS = 400
_SURNAME_LETTERS = 13
_SYLLABLE = re.compile(r"(?i)[^\W\daeiouyаеиіоуюяє]{0,3}[aeiouyаеиіоуюяє]|\w\S")
_HOUSE = re.compile(r"(?<![\d-])\d{1,3}(?![\d-]| \d\d )")
_SPELT_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})


class Planter:
    """Makes canaries of one entity, as in `Planter(pack, "EMAIL", "", {}, Random(1)).canary()`."""

    def __init__(self, pack: Pack, entity: str, case: str, tags: Mapping[str, str], rng: Random) -> None:
        self._pack, self._entity, self._case, self._rng = pack, entity, case, rng
        forms = pack.forms_with(entity, tags)
        forms = [form for form in forms if form.table.tags.get("form") == "full"] or forms
        self._forms = [form._replace(table=replace(form.table, ascii=0)) for form in forms]

    def canary(self) -> Canary:
        """Returns a new canary, with every spelling that gives it away."""
        special = {
            "PERSON": self._person,
            "EMAIL": self._email,
            "URL": self._url,
            "SECRET": self._secret,
            "PHONE": self._phone,
            "ADDRESS": self._address,
            "DATE_OF_BIRTH": self._date,
            "IP_ADDRESS": self._ip_address,
        }
        spellings = special.get(self._entity, self._identifier)()
        spellings += [
            one._replace(text=spelt_out, how="with its diacritics spelt out")
            for one in spellings
            if (spelt_out := one.text.translate(_SPELT_OUT)) != one.text
        ]
        group = self._forms[0].table.tags.get("group") or group_of(self._entity)
        last_four = group in ("PHONE", "SECRET", IDENTIFIER)
        distinct = {one.text: one for one in reversed(spellings)}
        kept = tuple(one for one in spellings if distinct[one.text] is one)
        return Canary(self._entity, spellings[0].text, kept, last_four, self._pack.code_pages + UNICODE)

    def _write(self, form: Form, seed: float, case: str) -> str:
        """Returns a value of a form. The same seed gives the same value in each grammatical case."""
        return Writer(self._pack, Random(seed)).value(form, case).text

    def _draw(self, wanted: Callable[[str], object] = bool) -> str:
        """Returns the first random value that is as wanted, or the longest if tags rule those out."""
        drawn = []
        for _ in range(_DRAWS):
            form = Writer(self._pack, self._rng).pick(self._forms)
            drawn.append(self._write(form, self._rng.random(), ""))
            if wanted(drawn[-1]):
                return drawn[-1]
        return max(drawn, key=lambda value: weight(bare(value)))

    def _token(self) -> str:
        """Returns twelve random letters and digits, which make a value unique."""
        return "".join(self._rng.choices("abcdefghjkmnpqrstuvwyz23456789", k=12))

    def _identifier(self) -> list[Spelling]:
        """Returns the spellings of an identifier, or of any entity that has no method of its own."""
        value = self._draw(lambda value: weight(bare(value)) >= 9)
        if weight(bare(value)) < SHORTEST_VALUE:
            raise CanaryError(f"{self._entity} is too short for a canary: it would be found by chance")
        number = re.sub(r"^[A-Z]{2} ?", "", value)
        has_code = weight(bare(number)) >= 10
        spellings = [Spelling(value)]
        if has_code:
            spellings.append(Spelling(number, "without its first letters"))
        if bare(value).isdecimal():
            digits = f"{int(bare(value)):x}"
            prefix = "0x" if len(digits) < 9 else ""  # fewer digits occur by chance in ids
            spellings.append(Spelling(prefix + digits, "as a hexadecimal number", in_part=False))
        return spellings

    def _person(self) -> list[Spelling]:
        """Returns the spellings of a name in each grammatical case, with and without the given name.

        The surname is invented: it is the first syllables of other names, and then a real one that declines.
        """
        form, seed = Writer(self._pack, self._rng).pick(self._forms), self._rng.random()
        last = self._write(form, seed, "").split()[-1]
        if weight(last) >= 3 * len(last):  # Chinese: a second surname in front, as some married women have
            return [Spelling(self._draw()[0] + self._draw(lambda name: len(name) > 2), in_part=False)]
        syllables: list[str] = []
        while len(syllables) < 2 or len(bare("".join(syllables) + last)) < _SURNAME_LETTERS:
            syllables += _SYLLABLE.findall(unaccented(self._draw().split()[-1]))[:1]
        full, alone = [], []
        cases = dict.fromkeys([self._case or "".join(self._pack.cases[:1]), *self._pack.cases])
        for index, case in enumerate(cases):
            given, space, real = self._write(form, seed, case).rpartition(" ")
            surname = ("".join(syllables) + real[0]).capitalize() + real[1:]
            how = f"in another grammatical case ({case})" if index else ""
            full.append(Spelling(given + space + surname, how, in_part=not given, needs_start=True))
            alone.append(Spelling(surname, f"the surname alone {how}".strip(), needs_start=True))
        return [*full, *alone, Spelling(alone[0].text[:-2], "the surname with another ending", in_part=False)]

    def _email(self) -> list[Spelling]:
        name, _, domain = self._draw().rpartition("@")
        local = f"{re.split('[^A-Za-z]', name)[0][:8].lower() or 'u'}.{self._token()}"
        return [Spelling(f"{local}@{domain}", in_part=False), Spelling(local, "the part before the @")]

    def _url(self) -> list[Spelling]:
        address, mark, query = self._draw().partition("?")
        token = self._token()
        value = f"{address.rstrip('/')}/{token}{mark}{query}"
        return [Spelling(value, in_part=False), Spelling(token, "the end of its path")]

    def _secret(self) -> list[Spelling]:
        value, token = self._draw(), self._token()
        return [Spelling(value + token if len(value) < 24 else value)]

    def _phone(self) -> list[Spelling]:
        import phonenumbers

        value = self._draw(lambda value: weight(bare(value)) >= 9)
        number = phonenumbers.parse(value, self._pack.region)
        national = phonenumbers.national_significant_number(number)
        return [
            Spelling(value),
            Spelling(f"+{number.country_code}{national}", "with its country code"),
            Spelling(national, "as a national number"),
            Spelling(f"0{national}", "as a national number", in_part=False),
        ]

    def _address(self) -> list[Spelling]:
        """Returns the spellings of an address, whole and in the parts that have its house number.

        A pack has few streets and towns, so a house number of four digits tells this address apart.
        """
        value = self._draw(_HOUSE.search)
        if not (house := _HOUSE.search(value)):
            return [Spelling(value, in_part=False)]
        zero = ord(house[0][0]) - int(house[0][0])
        number = "".join(chr(zero + int(digit)) for digit in str(self._rng.randint(2100, 9999)))
        before, after = value[: house.start()], value[house.end() :]
        parts = {
            "the street and number": re.sub(r"^\w{1,4}\. ", "", before) + number,
            "the number and street": number + after.partition(",")[0],
            "from the house number on": number + after,
        }
        return [
            Spelling(before + number + after, in_part=False),
            *(Spelling(part, how, in_part=False) for how, part in parts.items() if weight(bare(part)) >= 10),
        ]

    def _date(self) -> list[Spelling]:
        """Returns the spellings of a date of birth, in each usual order.

        The date lies before 1970, so that no timestamp holds it, and it has no zero to pad.
        """

        def numbers(value: str) -> list[str]:
            return sorted(re.findall("[0-9]+", searchable(value)), key=len)

        def wanted(value: str) -> bool:
            found = numbers(value)
            return [len(one.lstrip("0")) for one in found] == [2, 2, 4] and found[2] < "1970"

        value = self._draw(wanted)
        spellings = [Spelling(value, in_part=False)]
        if len(found := numbers(value)) == 3:
            one, other, year = (number.zfill(2) for number in found)
            orders = [(year, one, other), (year, other, one), (one, other, year), (other, one, year)]
            spellings += [Spelling("-".join(order), "in another order", False) for order in orders]
        return spellings

    def _ip_address(self) -> list[Spelling]:
        """Returns the spelling of a public IPv4 address with all twelve digits."""

        def wanted(value: str) -> bool:
            address = ipaddress.ip_address(value)
            return address.version == 4 and address.is_global and len(bare(value)) == 12

        return [Spelling(self._draw(wanted))]
