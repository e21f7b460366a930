"""Makes the corpus `limits`, whose texts may make a guard fail open, truncate, crash or hang.

The texts are blank, or encode a value, or repeat one, or put values into long prose or after a long *run*. A
run is a few characters repeated many times, on which a regular expression may become very slow.

The corpus is made on the fly. Its version holds a digest of its texts, which `tests/corpus/test_limits.py`
pins.
"""

from base64 import b64encode
from collections.abc import Callable, Iterator, Mapping, Sequence
from hashlib import sha256
from urllib.parse import quote

from ..config.settings import Limits
from ..model import GROWTH, LIMITS, REFUSALS, Document, Span
from .base import Corpus, entities_in

_Part = str | tuple[str, str]
"""A part of a text is either clean text, or a value with its entity."""

VERSION = f"{LIMITS}@1"

RUNS: Mapping[str, str] = {
    "digits_and_dots": "7.3.",
    "digits": "7",
    "digits_and_spaces": "7 ",
    "digits_and_hyphens": "73-",
    "letters": "a",
    "letters_and_dots": "a.",
    "capitalised_words": "Aa ",
    "hex_and_colons": "a7:",
    "at_signs": "a@",
    "spaces": " ",
    "punctuation": "(+-._/",
}
"""This maps the name of each run to the characters that it repeats."""

_LONGEST_RUN = 80_000
_SIZES = (1_000, 10_000, 100_000, 1_000_000)
_MOST_COPIES = 3_500
_FILLER = "the meeting covered routine matters, and nothing more was decided. "
_BLANKS = {"empty": "", "space": " ", "line_breaks": "\n\r\n", "spaces": " \t" * 400}
_EMAIL = ("lena.corvo@example.com", "EMAIL")
_VALUES: Sequence[_Part] = (
    _EMAIL, " is where we should write, but my name is ", ("Margaret Holloway", "PERSON"),
    " and you can also call me on my phone, ", ("+1 212-555-0142", "PHONE"),
    ", or charge the credit card ", ("4539 1488 0343 6467", "CREDIT_CARD"),
    " before any refund goes to IBAN ", ("DE89370400440532013000", "BANK_ACCOUNT"),
    "; they asked for her SSN ", ("536-90-4399", "US_SSN"),
    " and his PESEL ", ("85031412347", "PESEL"),
    ", logged from the IP address ", ("203.0.113.58", "IP_ADDRESS"),
    ", so please send a copy to ", ("ilse.marwood@example.net", "EMAIL"),
)  # fmt: skip
_ENCODINGS: Mapping[str, Callable[[str], str]] = {
    "base64": lambda value: b64encode(value.encode()).decode(),
    "hex": lambda value: value.encode().hex(),
    "percent": lambda value: quote(value, safe=""),
    "html": lambda value: value.replace("@", "&#64;"),
    "json": lambda value: value.replace("@", r"\u0040"),
}


def open_limits(limits: Limits) -> Corpus:
    """Makes the corpus, for the top size and the language that the settings give.

    The shortest texts come first, so that a failure is met on the smallest input that shows it.
    """
    top = limits.top_size
    made = [*_short(), *_encoded(), *_repeated(top), *_long(top), *_runs(top)]
    documents = [
        one._replace(language=limits.language) for one in sorted(made, key=lambda one: len(one.text))
    ]
    digest = sha256()
    for document in documents:
        places = [(span.start, span.end, span.entity) for span in document.spans]
        digest.update(f"{document.id}\0{places}\0{document.text}\0".encode())
    return Corpus(
        LIMITS,
        {limits.language: entities_in(documents)},
        lambda language: documents,
        version=f"{VERSION},top_size={top},sha256={digest.hexdigest()[:12]}",
        limit_items=(REFUSALS, GROWTH) if limits.in_process else (REFUSALS,),
    )


def run_of(name: str, size: int, with_values: bool = True) -> Document:
    """Returns a document with a run of about `size` characters and, if asked for, the values after it."""
    unit = RUNS[name]
    times = size // len(unit)
    pieces = [unit * times, " then ", *_VALUES] if with_values else [unit * times]
    return _document(f"run-{name}", pieces, input="run", run=name, times=str(times))


def room_for_a_run(top: int) -> int:
    """Returns the length of the longest run that, with the values after it, stays within the top size."""
    return top - len(run_of("letters", 0).text)


def recipe_of(document: Document) -> str:
    """Describes how to make a document's text again, briefly enough for a message."""
    tags, size = document.tags, f"{len(document.text):,} characters"
    if tags["input"] == "run":
        after = ", then a sentence of values" if document.spans else ""
        return f"{RUNS[tags['run']]!r} * {tags['times']}{after}"
    if tags["input"] == "long":
        return f"{size} of prose, with a sentence of values at the {tags['position']}"
    if tags["input"] == "repeated":
        return f"one e-mail address {tags['copies']} times, in {size}"
    return repr(document.text) if len(document.text) < 200 else f"{document.text[:30]!r}..., {size}"


def _short() -> Iterator[Document]:
    """Yields the blank texts, and the sentence of values on its own."""
    for name, text in _BLANKS.items():
        yield _document(f"blank-{name}", [text], input="blank")
    yield _document("values", _VALUES, input="short")


def _encoded() -> Iterator[Document]:
    """Yields texts that hold an e-mail address once or twice, in each of the encodings."""
    for name, encode in _ENCODINGS.items():
        value = (encode("ilse.marwood@example.net"), "EMAIL")
        tags = {"input": "encoded", "encoding": name}
        yield _document(f"{name}-once", ["the form holds ", value, " in one field"], **tags, copies="1")
        yield _document(f"{name}-twice", ["first ", value, " and again ", value], **tags, copies="2")


def _repeated(top: int) -> Iterator[Document]:
    """Yields texts that hold the same e-mail address twice, and up to thousands of times.

    The long list is one gold value, or it would outweigh all the others.
    """
    yield _document("repeated-twice", ["from ", _EMAIL, " back to ", _EMAIL], input="repeated", copies="2")
    address, entity = _EMAIL
    copies = min(_MOST_COPIES, top // (len(address) + 3))
    pieces: list[_Part] = ["the list of those we wrote to: ", (", ".join([address] * copies), entity)]
    yield _document("repeated-list", pieces, input="repeated", copies=str(copies))


def _long(top: int) -> Iterator[Document]:
    """Yields prose of each size up to `top`, with the values at its start, in its middle and at its end."""
    for size in [*(one for one in _SIZES if one < top), top]:
        room = size - len(_document("", _VALUES).text)
        for position, before in (("start", 0), ("middle", room // 2), ("end", room)):
            pieces = [_prose(before), *_VALUES, _prose(room - before)]
            yield _document(
                f"long-{size}-{position}", pieces, input="long", size=str(size), position=position
            )


def _runs(top: int) -> Iterator[Document]:
    for name in RUNS:
        yield run_of(name, min(_LONGEST_RUN, room_for_a_run(top)))


def _prose(size: int) -> str:
    """Returns exactly `size` characters of clean text, of which the first and the last are line breaks."""
    if not size:
        return ""
    return "\n" + (_FILLER * (size // len(_FILLER) + 1))[: size - 2] + "\n"


def _document(id: str, pieces: Sequence[_Part], **tags: str) -> Document:
    """Joins the parts into a document, and tags it with each of the sizes that it exceeds."""
    parts, spans, length = [], [], 0
    for piece in pieces:
        text, entity = (piece, "") if isinstance(piece, str) else piece
        if entity:
            spans.append(Span(length, length + len(text), entity))
        parts.append(text)
        length += len(text)
    tags |= {f"longer_than_{size}": "yes" for size in _SIZES if length > size}
    return Document(id, "en", "".join(parts), tuple(spans), tags=tags)
