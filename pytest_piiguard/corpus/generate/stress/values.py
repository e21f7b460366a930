"""Defines the steps that change how a value is written, and finds sentences for rare values.

- `SPELLINGS` writes the same value in other ways. A number may be regrouped, and then any value may take one
  unusual spelling. That leaves two tags: `unusual=invisible`, say, and `invisible=soft_hyphen`.
- `rare_forms` and `RareFormSentences` give rare but valid values. They are a pack's `stress` forms, each in
  sentences that its grammar fits.
- `CONTAINERS` puts a value inside structured text, escaped as each format requires. That leaves the tag
  `container`.
"""

import html
import json
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from random import Random
from urllib.parse import quote

from ....entities import GROUP_OF, IDENTIFIER
from ....text.characters import is_mark, is_unspaced, name_of
from ....text.folding import unaccented, words_in
from ..packs import Entry, Form, Pack
from ..patterns import Slot, parts_of
from ..writer import Writer
from .material import (
    Draw,
    HashRing,
    Step,
    TextPiece,
    ValueExcerpt,
    digest,
    excerpts_of,
    has_suffix,
    sentences_of,
)
from .surroundings import drawn_from, key_of

_NUMBER = re.compile(r"\+?[^\W_]+(?:[ ./-][^\W_]+)*")
_NUMERIC_DATE = re.compile(r"\d+([./-])\d+\1\d+")
_DIGIT_SCRIPTS = ("ARABIC-INDIC", "EXTENDED ARABIC-INDIC", "DEVANAGARI", "BENGALI", "THAI")
_FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}

_TRIES = 8


def is_number(value: TextPiece) -> bool:
    """Tells whether a value is a number whose separators carry no meaning, such as an id or a phone number.

    A user's own entity counts if it is mostly digits.
    """
    if group := GROUP_OF.get(value.entity):
        return group in (IDENTIFIER, "PHONE")
    if value.tags.get("group") == IDENTIFIER:
        return True
    return sum(map(str.isdecimal, value.text)) > max(len(value.text) / 2, 4)


def regrouped(separator: str, size: int = 0) -> Step:
    """Returns a step that writes a number, or a numeric date of birth, with another separator.

    With a size, a number is cut into groups of that many characters. Without one, it keeps its groups, or
    gets the usual ones if it has none.
    """

    def step(excerpt: ValueExcerpt, draw: Draw) -> ValueExcerpt | None:
        value = excerpt.value
        if "unusual" in value.tags:
            return None
        if value.entity == "DATE_OF_BIRTH" and _NUMERIC_DATE.fullmatch(value.text) and separator and not size:
            groups = re.split(r"[./-]", value.text)
            spelling = {" ": "grouped", "-": "dashed", ".": "dotted", "/": "slash"}[separator]
            return excerpt._replace(value=value.respelt(separator.join(groups), spelling=spelling))
        if not (is_number(value) and _NUMBER.fullmatch(value.text)):
            return None
        groups = re.split(r"[ ./-]", value.text)
        if separator and (size or len(groups) == 1):
            if value.text.startswith("+"):  # where the country code ends is not known
                return None
            groups = _in_groups("".join(groups), size)
        text = separator.join(groups)
        if text == value.text and not size:
            return excerpt
        return excerpt._replace(value=value.respelt(text, groups=str(size or "")))

    return step


def _in_groups(number: str, size: int) -> list[str]:
    size = size or (4 if len(number) == 8 or len(number) >= 12 else 3)
    return re.findall(rf".{{{size + 1}}}$|.{{1,{size}}}", number)  # no group of one at the end


def _unusual(kind: str, detail: str, respell: Callable[[TextPiece], str]) -> Step:
    """Returns a step that respells a value, and tags it with `unusual=KIND` and `KIND=DETAIL`.

    The step does not apply to a value that is already unusual, or that would stay the same.
    """

    def step(excerpt: ValueExcerpt, draw: Draw) -> ValueExcerpt | None:
        value = excerpt.value
        if "unusual" in value.tags or (text := respell(value)) == value.text:
            return None
        return excerpt._replace(value=value.respelt(text, unusual=kind, **{kind: detail}))

    return step


def _separator(usual: str, other: str) -> Step:
    """Returns a step that groups a value with the `usual` separator, and then swaps in the `other`."""
    detail = name_of(other) if len(other) == 1 else "two_spaces"
    swap = _unusual("separator", detail, lambda value: value.text.replace(usual, other))

    def step(excerpt: ValueExcerpt, draw: Draw) -> ValueExcerpt | None:
        if GROUP_OF.get(excerpt.value.entity) in ("EMAIL", "NETWORK", "SECRET"):  # it would be another value
            return None
        return swap(regrouped(usual)(excerpt, draw) or excerpt, draw)

    return step


def _with_inside(value: TextPiece, insert: str) -> str:
    """Returns a value's text with `insert` near its middle, before a letter or digit, not after a space."""
    text = value.text
    places = [at for at in range(1, len(text)) if text[at].isalnum() and not text[at - 1].isspace()]
    at = min(places, key=lambda at: abs(2 * at - len(text)), default=0)
    return text[:at] + insert + text[at:] if at else text


def _wrapped(value: TextPiece, line_break: str) -> str:
    """Returns a value's text broken over two lines near its middle, at a space if it has one."""
    text = value.text
    if spaces := [match.start() for match in re.finditer(" ", text)]:
        at = min(spaces, key=lambda at: abs(2 * at - len(text)))
        return text[:at] + line_break + text[at + 1 :]
    return _with_inside(value, line_break) if len(text) >= 8 else text


def _numerals(script: str) -> Step:
    """Returns a step that writes a value's digits in a script, named as in Unicode. "" stands for ASCII."""
    zero = ord(unicodedata.lookup(f"{script} DIGIT ZERO".strip()))

    def respell(value: TextPiece) -> str:
        if not is_number(value) and GROUP_OF.get(value.entity) not in ("DATE", "PLACE"):
            return value.text
        return re.sub(r"\d", lambda digit: chr(zero + int(digit[0])), value.text)

    return _unusual("numerals", numerals_of(chr(zero)), respell)


def numerals_of(digit: str) -> str:
    """Returns the name of a digit's script: `numerals_of("७")` is `"devanagari"`."""
    return name_of(digit).rpartition("digit")[0].rstrip("_") or "ascii"


def _invisible(character: str) -> Step:
    return _unusual("invisible", name_of(character), lambda value: _with_inside(value, character))


def _decomposed(value: TextPiece) -> str:
    text = unicodedata.normalize("NFD", value.text)
    return text if any(map(is_mark, text)) else value.text


def _middle_initial(excerpt: ValueExcerpt, draw: Draw) -> ValueExcerpt | None:
    """Puts an initial into a name of two words."""
    value = excerpt.value
    words = value.text.split(" ")
    if value.entity != "PERSON" or "unusual" in value.tags or value.tags.get("form") == "last":
        return None
    if len(words) != 2 or words_in(value.text) != words or is_unspaced(value.text[0]):
        return None
    text = f"{words[0]} {words[draw.number(2)][0]}. {words[1]}"
    return excerpt._replace(value=value.respelt(text, form="middle_initial"))


SPELLINGS: Mapping[str, Step] = {
    "plain": regrouped(""),
    "grouped": regrouped(" "),
    "dashed": regrouped("-"),
    "dotted": regrouped("."),
    "slash": regrouped("/"),
    **{f"groups_of_{size}": regrouped(" ", size) for size in (2, 3, 4)},
    **{name_of(space): _separator(" ", space) for space in "\u00a0\u202f"},
    "two_spaces": _separator(" ", "  "),
    **{name_of(dash): _separator("-", dash) for dash in "\u2011\u2013"},
    "lower_case": _unusual("letter_case", "lower", lambda value: value.text.lower()),
    "upper_case": _unusual("letter_case", "upper", lambda value: value.text.upper()),
    **{name_of(character): _invisible(character) for character in "\u200b\u00ad\u200e"},
    **{
        f"{name.lower().replace(' ', '_').replace('-', '_')}_digits": _numerals(name)
        for name in _DIGIT_SCRIPTS
    },
    "ascii_digits": _numerals(""),
    "full_width": _unusual("width", "full", lambda value: value.text.translate(_FULL_WIDTH)),
    "middle_initial": _middle_initial,
    "folded": _unusual("diacritics", "folded", lambda value: unaccented(value.text)),
    "decomposed": _unusual("diacritics", "decomposed", _decomposed),
    "line_break": _unusual("line_break", "lf", lambda value: _wrapped(value, "\n")),
}
"""These are the steps that write the same value in another way, by the name of their case."""


def rare_forms(pack: Pack, entity: str) -> dict[str, Form]:
    """Returns an entity's `stress` forms, each by a name that does not depend on its place in its file."""
    return {_form_name(form): form for form in pack.forms.get(entity, ()) if form.table.stress}


class RareFormSentences:
    """Finds the sentences of a pack that can hold a rare form, and writes them with it."""

    def __init__(self, pack: Pack) -> None:
        self._pack = pack
        self._entries: list[Entry] = []
        for entries in pack.lists.values():
            self._entries += entries
        for topic in pack.topics.values():
            self._entries += topic.sentences
        self._rings = {entity: self._ring_of(entity) for entity in pack.entities}

    def _ring_of(self, entity: str) -> HashRing[Entry]:
        return HashRing({repr(entry.pattern): entry for entry in self._entries if _slots(entry, entity)})

    def holding(self, entity: str, form: Form, draw: Draw) -> list[ValueExcerpt]:
        """Returns a few excerpts, each with a new value of the form.

        If no sentence fits the form, the only excerpt is the value after its entity's name.
        """
        rare_pack = _RareFormPack(**vars(self._pack), entity=entity, form=form)
        key = draw.key
        excerpts: list[ValueExcerpt] = []
        for entry in self._rings[entity].walk(key):
            if any(map(rare_pack.fits, _slots(entry, entity))):
                written = _rare_excerpts(rare_pack, entry, Random(f"{key}/{entry.pattern}"))
                excerpts += (excerpt for excerpt in written if draw.material.may_use(excerpt.pieces))
            if len(excerpts) >= _TRIES:
                break
        if excerpts:
            return excerpts
        title, text, tags = Writer(self._pack, Random(key)).value(form)
        value = TextPiece(text, entity, tags=tags).tagged(range="rare", context="key")
        return [ValueExcerpt((TextPiece(f"{entity.lower()}: {title}"),), value, ())]


@dataclass(kw_only=True)
class _RareFormPack(Pack):
    """Acts as a pack that fills every slot that it can with one rare form."""

    entity: str
    form: Form

    def fits(self, slot: Slot) -> bool:
        """Tells whether the rare form has the entity, tags and grammatical case that a slot asks for."""
        if slot.name != self.entity:
            return False
        # No sentence asks for a rare value of a tag, such as form=middle_initial, so any will do.
        usual = set(self.usual_tags(slot.name))
        rare = {tag for tag, value in self.form.table.tags.items() if (tag, value) not in usual}
        wanted = tuple((tag, values) for tag, values in slot.wanted if tag not in rare)
        if self.form not in super().forms_for(slot._replace(wanted=wanted), stress=True):
            return False
        return slot.case in ("", *self.cases[:1]) or self._inflects(slot.case)

    def forms_for(self, slot: Slot, *, stress: bool = False) -> list[Form]:
        """Returns the rare form, tagged `range=rare`, for a slot that it fits, and else the usual forms."""
        if not self.fits(slot):
            return super().forms_for(slot, stress=stress)
        table = replace(self.form.table, tags={**self.form.table.tags, "range": "rare"})
        return [self.form._replace(table=table)]

    def _inflects(self, case: str) -> bool:
        """Tells whether the rare form is written differently in this grammatical case."""
        return len({Writer(self, Random(0)).value(self.form, one).text for one in ("", case)}) > 1


def _rare_excerpts(pack: Pack, entry: Entry, rng: Random) -> Iterator[ValueExcerpt]:
    """Writes an entry, and yields the excerpts of its rare values that have no ending attached."""
    writer = Writer(pack, rng)
    writer.write(entry)
    for sentence in sentences_of(writer.document()):
        yield from (one for one in excerpts_of(sentence) if "range" in one.value.tags and not has_suffix(one))


def _slots(entry: Entry, entity: str) -> list[Slot]:
    return [part for part in parts_of(entry.pattern) if isinstance(part, Slot) and part.name == entity]


def _form_name(form: Form) -> str:
    table = form.table
    return "rare_" + digest(f"{table.pattern}/{table.layout}/{table.digits}/{table.title}").hex()[:6]


def _escape_json(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]


def _escape_json_ascii(text: str) -> str:
    return json.dumps(text)[1:-1]


def _escape_url(text: str) -> str:
    return quote(text, safe="", errors="backslashreplace")


def _doubling(mark: str) -> Callable[[str], str]:
    """Returns a function that escapes a quotation mark by doubling it, as CSV and SQL do."""
    return lambda text: text.replace(mark, 2 * mark)


def _escaped(excerpt: ValueExcerpt, escape: Callable[[str], str]) -> ValueExcerpt | None:
    """Escapes an excerpt, or returns None if that would hide what an unusual spelling's tags describe."""
    if any("unusual" in one.tags and escape(one.text) != one.text for one in excerpt.pieces):
        return None
    return excerpt.rewritten(escape, unusual="escaped")


def _field(name: str, template: str, escape: Callable[[str], str] = str, entity: str = "") -> Step:
    """Returns a step that puts the value alone into a template, at VALUE, under a KEY that names its entity.

    With `entity`, the step applies only to that entity's values.
    """

    def step(excerpt: ValueExcerpt, draw: Draw) -> ValueExcerpt | None:
        if entity not in ("", excerpt.value.entity) or "\n" in escape(excerpt.value.text):
            return None
        head, tail = (part.replace("KEY", key_of(excerpt.value)) for part in template.split("VALUE"))
        field = _escaped(excerpt.alone("key" if "KEY" in template else "bare"), escape)
        return field and field.within(head, tail).tagged(container=name)

    return step


def _around(name: str, template: str, escape: Callable[[str], str] = str) -> Step:
    """Returns a step that puts the whole sentence into a template, at TEXT."""

    def step(excerpt: ValueExcerpt, draw: Draw) -> ValueExcerpt | None:
        escaped = _escaped(excerpt, escape)
        return escaped and escaped.within(*template.split("TEXT")).tagged(container=name)

    return step


def _mixed_languages(excerpt: ValueExcerpt, draw: Draw) -> ValueExcerpt:
    """Puts text in another language before the sentence."""
    return excerpt.within(drawn_from("foreign", draw) + " ").tagged(container="mixed_languages")


CONTAINERS: Mapping[str, Step] = {
    "json": _field("json", '{"id":7,"KEY":"VALUE"}', _escape_json),
    # The n of an escaped line break touches the value.
    "json_lines": _field("json", '{"text": "KEY:\\nVALUE\\nok"}', _escape_json),
    "json_ascii": _around("json", '{"content": "TEXT"}', _escape_json_ascii),
    "log": _field("log", "09:14:07 WARN [api] retry KEY=VALUE code=429"),
    "key_value": _field("key_value", "debug=0\nKEY=VALUE\nttl=60"),
    "yaml": _field("yaml", "user:\n  KEY: 'VALUE'\n  active: true", _doubling("'")),
    "code": _field("code", 'save(KEY="VALUE")  # TODO', _escape_json),
    "csv": _field("csv", 'id,KEY,n\n17,"VALUE",3', _doubling('"')),
    "csv_bare": _field("csv", "id;KEY;n\n17;VALUE;3"),
    "markdown": _field("markdown", "| KEY |\n|---|\n| VALUE |", lambda text: text.replace("|", "\\|")),
    "html": _field("html", "<dt>KEY</dt><dd>VALUE</dd>", html.escape),
    "html_attribute": _field("html", '<input name="KEY" value="VALUE">', html.escape),
    "sql": _field("sql", "UPDATE t SET KEY='VALUE';", _doubling("'")),
    "url": _field("url", "http://localhost/?KEY=VALUE&p=2", _escape_url),
    "mailto": _field("url", '<a href="mailto:VALUE?subject=Re">', entity="EMAIL"),
    "tel": _field("url", '<a href="tel:VALUE">', entity="PHONE"),
    "connection": _field("connection_string", "Server=db;KEY=VALUE;Pooling=no"),
    "connection_password": _field(
        "connection_string", "postgres://app:VALUE@db:5432/app", _escape_url, "SECRET"
    ),
    "connection_host": _field("connection_string", "Host=VALUE;Port=6379", entity="IP_ADDRESS"),
    "header": _field("header", "Authorization: Bearer VALUE\nAccept: */*", entity="SECRET"),
    "quoted_mail": _around("quoted_mail", ">\n> > TEXT\n>", lambda text: text.replace("\n", "\n> > ")),
    "mixed_languages": _mixed_languages,
}
"""These are the steps that put a value into structured text, by the name of their case."""
