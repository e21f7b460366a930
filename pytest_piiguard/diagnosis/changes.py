"""Makes one change at a time to a masked value or to what stands around it, and sees whether it then leaks.

The changes come in the order of how common they are in real text, so a small budget is spent on those.
"""

import re
import string
from collections.abc import Generator, Iterator, Sequence
from typing import NamedTuple, cast

from ..corpus.generate.stress.material import Draw, Pieces
from ..corpus.generate.stress.values import CONTAINERS, SPELLINGS, is_number
from ..text.characters import is_letter, is_unspaced
from . import reasons
from .bases import Target, separators_of
from .reasons import Failure, Reason
from .samples import Samples
from .shrinking import shrunk
from .trials import Asker, Trial, clean

_OF_THE_REST = 0.8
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
_IN_LONG_TEXTS = 4
_MANY = 30
_WEAK = 0.3
"""A model that masks fewer of an entity's values than this loses one at any change."""
_EXPLAINED_BY = {
    reasons.REPEATED: reasons.SECOND,
    reasons.MANY: reasons.SECOND,
    reasons.ADJACENT: reasons.SECOND,
    reasons.OTHER_ENTITY: reasons.SECOND,
    reasons.CONTAINER: reasons.LINES,
    reasons.LONG: reasons.LONG,
}
"""A failure for the first reason says nothing new of an entity that has one for the second."""


class _Change(NamedTuple):
    """Is a changed base, with the reason that it would show if it leaked."""

    trial: Trial
    reason: Reason
    detail: str = ""
    weight: float = 1.0
    start: Trial | None = None
    """The change is made to this, if not to the base. It counts only if this is masked."""


def leaks_after_a_change(
    asker: Asker, samples: Samples, targets: Sequence[Target], longest: int
) -> Iterator[Failure]:
    """Yields a failure for each change that makes a base leak. No text is longer than `longest`."""
    targets = [one for one in targets if one.bases and (one.recall >= _WEAK or not one.keeps_sentence)]
    targets.sort(key=lambda one: -_importance(one))
    planned: list[tuple[float, Target, Trial, _Change]] = []
    for target in targets:
        others = [
            one.bases[0].excerpt.pieces for one in targets if one is not target and not one.keeps_sentence
        ]
        for rank, base in enumerate(target.bases):
            stuck = yield from _leaks_beside_any_text(asker, base, samples.words[:2])
            changes = [*_respellings(asker, base, target), *_neighbours(base, target, samples)]
            changes += _company(asker, base, target, others, samples) if rank == 0 else ()
            if rank == 0 and target in targets[: 1 if target.keeps_sentence else _IN_LONG_TEXTS]:
                changes += _long_texts(base, samples, longest)
            for change in changes:
                if not any(getattr(change.trial, side) != getattr(base, side) for side in stuck):
                    # A model is asked about more values, and patterns about more changes.
                    repeats = (2 if target.keeps_sentence else 1_000) ** rank
                    planned.append(
                        (
                            change.reason.share * change.weight * _importance(target) / repeats,
                            target,
                            base,
                            change,
                        )
                    )
    planned.sort(key=lambda one: -one[0])
    asker.outcomes([one for *_, it in planned for one in (it.start, it.trial) if one], _OF_THE_REST)
    found: set[tuple[str, Reason | None]] = set()
    for _, target, base, (trial, reason, detail, weight, start) in planned:
        outcome, explained_by = asker.known(trial), _EXPLAINED_BY.get(reason)
        if (
            outcome
            and outcome.is_wrong
            and asker.was_right(start or base)
            and (trial.entity, explained_by) not in found
        ):
            found.add((trial.entity, reason))
            failure = _looked_into(
                asker,
                Failure(trial, outcome, reason, start or base, detail, weight),
                base.text == base.value.text,
            )
            yield failure._replace(weight=failure.weight * _weight_of(target))


def _importance(target: Target) -> float:
    return reasons.ENTITY_SHARES.get(target.entity, reasons.OTHER_SHARE) * (
        1 if target.is_usual else reasons.UNUSUAL
    )


def _weight_of(target: Target) -> float:
    """Gives the share of an entity's values that a change which fails on one base makes leak."""
    return (
        target.recall
        * (1 if target.is_usual else reasons.UNUSUAL)
        * (reasons.BY_CHANCE if target.keeps_sentence else 1)
    )


def _leaks_beside_any_text(
    asker: Asker, base: Trial, words: Sequence[str]
) -> Generator[Failure, None, list[str]]:
    """Yields a failure if any word on one side makes a bare value leak, and returns those sides."""
    stuck = []
    for side, reason in (("before", reasons.TEXT_BEFORE), ("after", reasons.TEXT_AFTER)):
        texts = [*words, "and then", "7 of"] if base.text == base.value.text else []
        trials = [
            _around(base, f"{one} ") if side == "before" else _around(base, "", f" {one}") for one in texts
        ]
        if trials and all(map(asker.is_wrong, trials)) and (outcome := asker.known(trials[0])):
            stuck.append(side)
            yield Failure(trials[0], outcome, reason, base)
    return stuck


def _looked_into(asker: Asker, failure: Failure, is_bare: bool) -> Failure:
    """Shrinks a failure whose change added much text, which may show a simpler reason."""
    trial = failure.trial
    if not (is_bare and failure.outcome.is_wrong):
        return failure
    if failure.reason is reasons.LONG:
        trial = shrunk(trial, asker.is_wrong)
        return failure._replace(trial=trial, detail=f", as at {len(trial.text):,} characters")
    if failure.reason is not reasons.CONTAINER:
        return failure
    if failure.nearest and trial.value.text != failure.nearest.value.text and asker.is_wrong(trial.between()):
        return failure._replace(reason=reasons.ESCAPED, trial=trial.between())
    return failure_around(asker, failure)


def failure_around(asker: Asker, failure: Failure) -> Failure:
    """Shrinks a leak whose value is masked alone. If one character is left beside it, that is the reason."""
    trial = shrunk(failure.trial, asker.is_wrong)
    failure = failure._replace(trial=trial, outcome=asker.known(trial) or failure.outcome)
    side, text = ("before", trial.before) if trial.before else ("after", trial.after)
    if trial.before and trial.after:
        return failure
    if len(text) == 1 or text.isalpha():
        _, reason, detail, weight, _ = _beside(trial, side, text[-1] if side == "before" else text[0])
        return failure._replace(reason=reason, detail=detail, weight=weight)
    if side == "after" and re.fullmatch(r" [^\W\d_]{1,6}", text):
        return failure._replace(reason=reasons.WORD_AFTER, detail="")
    return failure


def _beside(base: Trial, side: str, character: str) -> _Change:
    """Makes a character touch the value on one side."""
    trial = base._replace(
        excerpt=base.excerpt.touched_by(*((character, "") if side == "before" else ("", character)))
    )
    if character in "\r\n":
        return _Change(trial, reasons.LINES)
    if character == "_":
        return _Change(trial, reasons.TOUCHED, "`_`")
    if is_letter(character):
        is_cjk = is_unspaced(character)
        return _Change(
            trial,
            reasons.TOUCHED,
            "a Japanese or Chinese letter" if is_cjk else "a letter",
            0.8 if is_cjk else 0.5,
        )
    rank = _COMMON_MARKS[side].find(character)
    name = "a tab" if character == "\t" else f"`{character}`"
    return _Change(trial, reasons.PUNCTUATION, f"{name} {side}", 1 / (rank + 1) ** 2 if rank >= 0 else 0.004)


def _around(base: Trial, head: str, tail: str = "") -> Trial:
    return base.between((*clean(head), *base.excerpt.before), (*base.excerpt.after, *clean(tail)))


def _respellings(asker: Asker, base: Trial, target: Target) -> Iterator[_Change]:
    """Yields the value written in other ways. What a guard's own pattern may look like is not known."""
    if not target.values:
        return

    def respelt(name: str) -> Trial | None:
        excerpt = SPELLINGS[name](base.excerpt, _NO_DRAW)
        return base._replace(excerpt=excerpt) if excerpt and excerpt.value.text != base.value.text else None

    is_divided = any(not one.value.text.isalnum() for one in target.values)
    for name, weight in _SEPARATORS.items() if target.is_usual and is_divided else ():
        trial = respelt(name) if is_number(base.value) else None
        if trial and separators_of(trial.value.text) not in target.masked_separators(asker):
            yield _Change(trial, reasons.SEPARATORS, separators_of(trial.value.text), weight)
    is_secret = base.entity == "SECRET" or base.value.tags.get("group") == "SECRET"
    for name, (reason, detail) in _SPELLINGS.items():
        if (trial := respelt(name)) and not (
            is_secret and reason in (reasons.LOWER_CASE, reasons.UPPER_CASE, reasons.SCRIPT)
        ):
            start = (
                respelt("dashed" if name == "en_dash" else "grouped") if reason is reasons.SPACES else None
            )
            yield _Change(trial, reason, detail, start=start)


def _neighbours(base: Trial, target: Target, samples: Samples) -> Iterator[_Change]:
    """Yields the value with each mark, letter, word and container right beside it."""
    value, (before, _, after) = base.value, base.excerpt
    takes_letters = value.entity in ("SECRET", "URL", "EMAIL") or not is_number(value)
    for side, edge in (("before", value.text[0]), ("after", value.text[-1])):
        marks = _COMMON_MARKS[side] if target.keeps_sentence else f"{string.punctuation}\t“”—"
        letters = "_す" if takes_letters or is_letter(edge) else "_すn"
        marks = marks.replace("%", "") if side == "before" else marks  # it would start an escape
        for character in dict.fromkeys(marks + letters):
            # Inside its sentence, a value already has a mark after it, or a word that belongs to it before.
            if not (after and side == "after" and character in ".,;:?!") and not (
                before and side == "before" and not base.before.endswith(" ")
            ):
                yield _beside(base, side, character)
    yield _Change(_around(base, f"{samples.words[0]}\n"), reasons.LINES)
    yield _Change(_around(base, "", f"\n{samples.words[0]}"), reasons.LINES)
    yield _Change(_around(base, f"{samples.words[0]}\r\n", "\r\n"), reasons.LINES, weight=0.3)
    if value.entity == "PERSON" and samples.title and value.tags.get("title") != "yes":
        yield _Change(base.between((*before, *clean(samples.title)), after), reasons.TITLE)
    if not after:
        for word in samples.words:
            yield _Change(_around(base, "", f" {word}"), reasons.WORD_AFTER)
        yield _Change(_around(base, "", f" {samples.words[0].upper()}"), reasons.WORD_AFTER, weight=0.1)
        yield _Change(_around(base, "", " 12"), reasons.NUMBER_BESIDE, "after")
    if not before:
        yield _Change(_around(base, "12 "), reasons.NUMBER_BESIDE, "before")
    if target.can_stand_alone and not (before or after):
        yield _Change(_around(base, "```\n", "\n```"), reasons.CONTAINER, "a block of code")
        for name, words in _CONTAINERS.items():
            if excerpt := CONTAINERS[name](base.excerpt, _NO_DRAW):
                yield _Change(base._replace(excerpt=excerpt), reasons.CONTAINER, words)


def _company(
    asker: Asker, base: Trial, target: Target, others: Sequence[Pieces], samples: Samples
) -> Iterator[_Change]:
    """Yields the value in texts that hold more values, or characters that move its offsets."""
    before, _, after = base.excerpt
    gap = clean(samples.joiner)

    def both_ways(other: Pieces, between: Pieces, reason: Reason) -> Iterator[_Change]:
        yield _Change(base.between((*other, *between, *before), after), reason)
        yield _Change(base.between(before, (*after, *between, *other)), reason)

    second = target.bases[1].excerpt.pieces if target.bases[1:] else base.excerpt.pieces
    yield from both_ways(second, gap, reasons.SECOND)
    yield from both_ways(base.excerpt.pieces, gap, reasons.REPEATED)
    if not (before or after):
        yield from both_ways(second, clean(" "), reasons.ADJACENT)
    if not target.keeps_sentence:
        yield _Change(base.between(((*second, *gap) * _MANY) + before, after), reasons.MANY)
    for other in others[:2]:
        yield from both_ways(other, gap, reasons.OTHER_ENTITY)
    for name, text in _SHIFTS.items():
        yield _Change(
            _around(base, f"{text} {samples.words[0]} ", f" {samples.words[0]}"), reasons.SHIFTED, name
        )
    if (outcome := asker.known(base)) and outcome.masked.placeholder:
        yield from both_ways(clean(outcome.masked.placeholder), gap, reasons.PLACEHOLDER)


def _long_texts(base: Trial, samples: Samples, longest: int) -> Iterator[_Change]:
    """Yields the value deep in a long text, at its start, and across the offsets where guards tend to cut."""
    middle = len(base.before) + len(base.value.text) // 2
    for size in (one for one in _DEPTHS if one <= longest):
        yield _Change(_around(base, samples.filler(size).lstrip()), reasons.LONG)
        yield _Change(_around(base, "", samples.filler(size).rstrip()), reasons.LONG)
    for edge in (one for one in _EDGES if middle + 10 < one <= longest):
        yield _Change(
            _around(base, samples.filler(edge - middle + 1)[1:], samples.filler(20)), reasons.LONG, weight=0.5
        )
