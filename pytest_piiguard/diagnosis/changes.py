"""Lists the changes that can be made to a masked value, or to what stands around it."""

import string
from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

from ..corpus.generate.stress.material import Draw, Pieces
from ..corpus.generate.stress.values import CONTAINERS, SPELLINGS, is_number
from ..text.characters import is_letter, is_unspaced
from . import reasons
from .bases import Target, separators_of
from .reasons import Reason
from .samples import Samples
from .trials import Asker, Trial, clean

_NO_DRAW = cast(Draw, None)
"""The steps of `stress` that are used here leave nothing to chance."""
_SPELLINGS: dict[str, tuple[Reason, str]] = {
    "lower_case": (reasons.LOWER_CASE, ""),
    "upper_case": (reasons.UPPER_CASE, ""),
    "folded": (reasons.NO_ACCENTS, ""),
    "decomposed": (reasons.NO_ACCENTS, ""),
    "no_break_space": (reasons.SPACES, "no-break spaces"),
    "en_dash": (reasons.SPACES, "en dashes"),
    "two_spaces": (reasons.SPACES, "double spaces"),
    "line_break": (reasons.LINE_BREAK, ""),
    "full_width": (reasons.SCRIPT, "full-width characters"),
    "arabic_indic_digits": (reasons.SCRIPT, "Arabic-Indic digits"),
    "devanagari_digits": (reasons.SCRIPT, "Devanagari digits"),
    "zero_width_space": (reasons.INVISIBLE, ""),
    "soft_hyphen": (reasons.INVISIBLE, ""),
}
_SEPARATORS = {"plain": 0.1, "grouped": 0.05, "dashed": 0.05, "dotted": 0.003}
_CONTAINERS = {
    "json": "JSON",
    "json_lines": "JSON",
    "log": "a log line",
    "url": "a URL",
    "csv": "CSV",
    "html": "HTML",
    "markdown": "a Markdown table",
    "code": "code",
    "mailto": "a link",
    "connection_host": "a connection string",
}
_COMMON_MARKS = {"before": "(\"':=<[", "after": ".,)\"':;?!>]"}
_SHIFTS = {
    "emoji": "\U0001f600\U0001f44d\U0001f600",
    "accented letters": "żółć é",
    "combining accents": "e\u0301 a\u0308 o\u0302",
    "letters that grow when normalised": "\ufb01 \u0130\u0130 \u00df\u2026",
    "runs of white space": "ok  \r\n\r\n    ok",
}
_DEPTHS = (300, 1_100, 4_200, 17_000)
_EDGES = (100, 200, 256, 500, 512, 1_000, 1_024, 2_000, 2_048, 4_000, 4_096, 5_000, 8_192, 10_000)
"""A guard that works in pieces tends to cut at these offsets."""
_MANY = 30


class Change(NamedTuple):
    """Is a changed base, with the reason that it would show if it leaked."""

    trial: Trial
    reason: Reason
    detail: str = ""
    weight: float = 1.0
    start: Trial | None = None
    """The change is made to this, if not to the base. It counts only if this is masked."""


def beside(base: Trial, side: str, character: str) -> Change:
    """Makes a character touch the value on one side, "before" or "after"."""
    left, right = (character, "") if side == "before" else ("", character)
    trial = base._replace(excerpt=base.excerpt.touched_by(left, right))
    if character in "\r\n":
        return Change(trial, reasons.LINES)
    if character == "_":
        return Change(trial, reasons.TOUCHED, "`_`")
    if is_unspaced(character):
        return Change(trial, reasons.TOUCHED, "a Japanese or Chinese letter", 0.8)
    if is_letter(character):
        return Change(trial, reasons.TOUCHED, "a letter", 0.5)
    rank = _COMMON_MARKS[side].find(character)
    name = "a tab" if character == "\t" else f"`{character}`"
    return Change(trial, reasons.PUNCTUATION, f"{name} {side}", 1 / (rank + 1) ** 2 if rank >= 0 else 0.004)


def respellings(asker: Asker, base: Trial, target: Target) -> Iterator[Change]:
    """Yields the value written in other ways. What a guard's own pattern may look like is not known."""
    if not target.values:
        return

    def respelt(name: str) -> Trial | None:
        excerpt = SPELLINGS[name](base.excerpt, _NO_DRAW)
        return base._replace(excerpt=excerpt) if excerpt and excerpt.value.text != base.value.text else None

    is_divided = any(not one.value.text.isalnum() for one in target.values)
    if target.is_usual and is_divided and is_number(base.value):
        for name, weight in _SEPARATORS.items():
            if (trial := respelt(name)) and separators_of(trial.value.text) not in target.masked_separators(
                asker
            ):
                yield Change(trial, reasons.SEPARATORS, separators_of(trial.value.text), weight)
    is_secret = "SECRET" in (base.entity, base.value.tags.get("group"))
    for name, (reason, detail) in _SPELLINGS.items():
        is_another_value = is_secret and reason in (reasons.LOWER_CASE, reasons.UPPER_CASE, reasons.SCRIPT)
        if not is_another_value and (trial := respelt(name)):
            with_usual_marks = respelt("dashed" if name == "en_dash" else "grouped")
            yield Change(trial, reason, detail, start=with_usual_marks if reason is reasons.SPACES else None)


def _characters_beside(base: Trial, side: str, only_common: bool) -> str:
    """Gives the characters that can touch a value on one side, and leave it the same value."""
    if side == "before" and base.before and not base.before.endswith(" "):
        return ""  # what stands there belongs to it
    marks = _COMMON_MARKS[side] if only_common else f"{string.punctuation}\t“”—"
    # A `%` would start an escape, and in a sentence the value has its stop already.
    unfit = "%" if side == "before" else ".,;:?!" if base.after else ""
    edge = base.value.text[0 if side == "before" else -1]
    letters = "_すn" if is_number(base.value) and not is_letter(edge) else "_す"
    return "".join(one for one in dict.fromkeys(marks + letters) if one not in unfit)


def neighbours(base: Trial, target: Target, samples: Samples) -> Iterator[Change]:
    """Yields the value with each mark, letter, word and container right beside it."""
    value, (before, _, after) = base.value, base.excerpt
    for side in ("before", "after"):
        for character in _characters_beside(base, side, only_common=target.keeps_sentence):
            yield beside(base, side, character)
    yield Change(base.within(f"{samples.words[0]}\n"), reasons.LINES)
    yield Change(base.within("", f"\n{samples.words[0]}"), reasons.LINES)
    yield Change(base.within(f"{samples.words[0]}\r\n", "\r\n"), reasons.LINES, weight=0.3)
    if not target.keeps_sentence:
        yield Change(base.within(f"{samples.words[0]}\n" * _MANY), reasons.LINES, weight=0.1)
    if value.entity == "PERSON" and samples.title and value.tags.get("title") != "yes":
        yield Change(base.between((*before, *clean(samples.title)), after), reasons.TITLE)
    if not after:
        for word in samples.words:
            yield Change(base.within("", f" {word}"), reasons.WORD_AFTER)
        yield Change(base.within("", f" {samples.words[0].upper()}"), reasons.WORD_AFTER, weight=0.1)
        yield Change(base.within("", " 12"), reasons.NUMBER_BESIDE, "after")
    if not before:
        yield Change(base.within("12 "), reasons.NUMBER_BESIDE, "before")
    if target.can_stand_alone and base.is_alone:
        yield Change(base.within("```\n", "\n```"), reasons.CONTAINER, "a block of code")
        for name, words in _CONTAINERS.items():
            if excerpt := CONTAINERS[name](base.excerpt, _NO_DRAW):
                yield Change(base._replace(excerpt=excerpt), reasons.CONTAINER, words)


def company(
    asker: Asker, base: Trial, target: Target, targets: Sequence[Target], samples: Samples
) -> Iterator[Change]:
    """Yields the value in texts that hold more values, or characters that move its offsets."""
    before, _, after = base.excerpt
    gap = clean(samples.joiner)

    def both_ways(other: Pieces, between: Pieces, reason: Reason) -> Iterator[Change]:
        yield Change(base.between((*other, *between, *before), after), reason)
        yield Change(base.between(before, (*after, *between, *other)), reason)

    second = target.bases[1].excerpt.pieces if target.bases[1:] else base.excerpt.pieces
    yield from both_ways(second, gap, reasons.SECOND)
    yield from both_ways(base.excerpt.pieces, gap, reasons.REPEATED)
    if base.is_alone:
        yield from both_ways(second, clean(" "), reasons.ADJACENT)
    if not target.keeps_sentence:
        yield Change(base.between(((*second, *gap) * _MANY) + before, after), reasons.MANY)
    for other in [one for one in targets if one is not target and not one.keeps_sentence][:2]:
        yield from both_ways(other.bases[0].excerpt.pieces, gap, reasons.OTHER_ENTITY)
    for name, text in _SHIFTS.items():
        yield Change(
            base.within(f"{text} {samples.words[0]} ", f" {samples.words[0]}"), reasons.SHIFTED, name
        )
    if (outcome := asker.known(base)) and outcome.masked.placeholder:
        yield from both_ways(clean(outcome.masked.placeholder), gap, reasons.PLACEHOLDER)


def long_texts(base: Trial, samples: Samples, longest: int) -> Iterator[Change]:
    """Yields the value deep in a long text, at its start, and across the offsets where guards tend to cut."""
    middle = len(base.before) + len(base.value.text) // 2
    for size in (one for one in _DEPTHS if one <= longest):
        yield Change(base.within(samples.filler(size).lstrip()), reasons.LONG)
        yield Change(base.within("", samples.filler(size).rstrip()), reasons.LONG)
    for edge in (one for one in _EDGES if middle + 10 < one <= longest):
        yield Change(
            base.within(samples.filler(edge - middle + 1)[1:], samples.filler(20)), reasons.LONG, weight=0.5
        )
