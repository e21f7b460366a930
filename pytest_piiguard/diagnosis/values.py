"""Tries every form of each entity's values, and finds out why those that leak do.

A value that is masked in other words leaks because of its sentence. For any other, what is unusual in it is
undone, one thing at a time, until it is masked. If nothing helps, the guard does not know that form.
"""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from operator import eq

from ..corpus.generate.stress.material import TextPiece
from ..corpus.generate.stress.values import is_number
from ..text.characters import is_punctuation, shape_of
from ..text.folding import unaccented, words_in
from . import reasons
from .bases import Target, separators_of
from .changing import failure_around
from .reasons import Failure, Reason
from .samples import Samples, form_of, grouped, in_turns
from .shrinking import shrunk
from .tags import telling_tags
from .trials import Asker, Outcome, Trial, clean

_TO_FIND, _TO_EXPLAIN = 0.3, 0.3
_MOST_SENTENCES = 6
_ALIKE_LENGTH = 40
_FEWEST_ALIKE = 2
_FORMS = {
    "e164": "+ and digits only",
    "first": "a first name alone",
    "last": "a surname alone",
    "full": "a full name",
    "word": "a name that is also a word",
    "lower": "in lower case",
    "upper": "in capitals",
    "v4": "IPv4",
    "v6": "IPv6",
    "mastercard_2": "Mastercard's 2-series",
}


def leaking_values(asker: Asker, samples: Samples, targets: Sequence[Target]) -> Iterator[Failure]:
    """Yields the failures that the values of the corpora show, in their sentences or alone."""
    ordered = [[way for one in _rare_ones_early(it.values) for way in it.ways_to_try(one)] for it in targets]
    asker.outcomes(in_turns(ordered), _TO_FIND, is_a_sample=True)
    searches = [_Leaks(asker, samples, target) for target in targets]
    # In rounds, since a model answers many texts together much faster than one after another.
    asker.outcomes(in_turns([one.in_other_words() for one in searches]), _TO_EXPLAIN)
    asker.outcomes(in_turns([one.undone() for one in searches]), _TO_EXPLAIN)
    for target, search in zip(targets, searches, strict=True):
        for failure in search.failures():
            yield failure._replace(weight=failure.weight * target.weight)


def _rare_ones_early(values: Sequence[Trial]) -> list[Trial]:
    """Puts one value of each form first, whether usual or rare."""
    return in_turns(grouped(values, lambda one: tuple(form_of(one.value.tags).items())).values())


class _Leaks:
    """Explains the leaks of one entity."""

    def __init__(self, asker: Asker, samples: Samples, target: Target) -> None:
        self._asker, self._samples, self._target = asker, samples, target
        self._was_masked = partial(target.was_masked, asker)
        self._tried = [one for one in target.values if asker.known(one)]
        leaks = [one for one in self._tried if any(map(self._leaked, target.ways_to_try(one)))]
        self._alike = list(grouped(leaks, self._likeness).values())
        """Only the first of each of these groups is looked into."""

    def _leaked(self, trial: Trial) -> Outcome | None:
        """Gives the outcome of a trial that has been sent, if its value leaked."""
        outcome = self._asker.known(trial)
        return outcome if outcome and outcome.is_wrong else None

    def _likeness(self, trial: Trial) -> object:
        """Gives a key that leaks share if they most likely have one reason."""
        if self._was_masked(trial.between()):
            return trial.before[-2:], trial.after[:2]
        value = trial.value
        marks = frozenset(shape_of(value.text)) - set("a9")
        return tuple(form_of(value.tags).items()), marks, value.text.isascii(), self._was_masked(trial)

    def _other_words(self, trial: Trial) -> list[Trial]:
        """Gives the same value in other surroundings, the most similar first."""
        target, (before, _, after) = self._target, trial.excerpt
        sentence = [target.sentence.holding(trial.value)] if target.sentence else []
        if target.can_stand_alone:
            return [trial.between(), trial, *sentence]
        sides = sorted([trial.between(before), trial.between((), after)], key=lambda one: -len(one.text))
        return [trial, *sides, *sentence]

    def _is_masked_somewhere(self, trial: Trial) -> bool:
        return any(map(self._was_masked, self._other_words(trial)))

    def in_other_words(self) -> list[Trial]:
        """Lists the trials that show whether a leak is the sentence's doing."""
        unknown = [first for first, *_ in self._alike if not self._is_masked_somewhere(first)]
        return [one for first in unknown for one in self._other_words(first)]

    def undone(self) -> list[Trial]:
        """Lists the trials that show what in a value makes it leak."""
        own = [self._in_a_base(first) for first, *_ in self._alike if not self._is_masked_somewhere(first)]
        return [one for trial in own for one in (trial, *(undone for undone, *_ in self._undoings(trial)))]

    def _in_a_base(self, trial: Trial) -> Trial:
        target = self._target
        return target.bases[0].holding(trial.value) if target.bases and not target.keeps_sentence else trial

    def _undoings(self, trial: Trial) -> Iterator[tuple[Trial, Reason, str]]:
        """Yields the trial with one thing about its value changed, and the reason that this would show."""
        value, text = trial.value, trial.value.text

        def respelt(other: str, reason: Reason, detail: str = "") -> Iterator[tuple[Trial, Reason, str]]:
            if other != text and other.strip():
                yield trial.holding(value._replace(text=other)), reason, detail

        if value.entity == "PERSON":
            yield from respelt(text.title() if text.islower() else text, reasons.LOWER_CASE)
            yield from respelt(text.title() if text.isupper() else text, reasons.UPPER_CASE)
            if value.tags.get("title") != "yes" and self._samples.title:
                before, _, after = trial.excerpt
                yield trial.between((*before, *clean(self._samples.title)), after), reasons.NO_TITLE, ""
        elif value.entity in ("EMAIL", "URL", "IP_ADDRESS"):
            yield from respelt(text.lower(), reasons.UPPER_CASE)
        yield from respelt(unaccented(text), reasons.ACCENTS)
        if is_number(value):
            yield from respelt(text.upper(), reasons.LOWER_CASE)
            separators = separators_of(text)
            if separators in self._target.masked_separators(self._asker) and not text.isalnum():
                separators += " in other places"
            for other in _regroupings(text, self._target.bases):
                yield from respelt(other, reasons.SEPARATORS, separators)
        elif value.entity in ("EMAIL", "PERSON", "URL", "SECRET"):
            usual = {mark for one in self._tried if self._was_masked(one) for mark in one.value.text}
            marks = [one for one in dict.fromkeys(text) if is_punctuation(one) and one not in usual]
            for mark in marks if len(marks) == 1 else ():
                yield from respelt(text.replace(mark, ""), reasons.MARK_INSIDE, f"`{mark}`")

    def failures(self) -> Iterator[Failure]:
        """Yields a failure for each group of alike leaks, weighted by the share of values that it has."""
        usual = len([one for one in self._tried if "range" not in one.value.tags]) or 1
        unexplained, sentences = [], 0
        for alike in self._alike:
            first = alike[0]
            if not self._is_masked_somewhere(first):
                ways = (self._in_a_base(first), *reversed(self._target.ways_to_try(first)))
                failure = next(filter(None, map(self._for_its_value, ways)), None)
            else:
                sentences += self._was_masked(first.between())
                failure = self._for_its_sentence(first, may_shrink=sentences <= _MOST_SENTENCES)
            if failure is None:
                continue
            if failure.reason in reasons.MEASURED:
                weight = sum(_share_of(one.value, usual) for one in alike)
                failure = failure._replace(weight=weight)
            if failure.reason is reasons.FORM:
                unexplained.append(failure)
            else:
                yield failure
        yield from self._unknown_forms(unexplained)

    def _for_its_value(self, trial: Trial) -> Failure | None:
        if not (outcome := self._leaked(trial)):
            return None
        for undone, reason, detail in self._undoings(trial):
            if self._was_masked(undone):
                return Failure(trial, outcome, reason, undone, detail)
        return Failure(trial, outcome, reasons.FORM)

    def _for_its_sentence(self, trial: Trial, may_shrink: bool) -> Failure | None:
        """Explains the leak of a value that is masked in other words."""
        asker, alone, is_masked = self._asker, trial.between(), partial(self._target.is_masked, self._asker)
        nearest = next(filter(self._was_masked, self._other_words(trial)))
        if not self._target.can_stand_alone:
            outcome = self._leaked(trial)
            return outcome and Failure(trial, outcome, reasons.WORDING, nearest)
        if self._was_masked(alone):
            if not (may_shrink and (outcome := self._leaked(trial))):
                return None
            return failure_around(asker, Failure(trial, outcome, reasons.SURROUNDINGS, alone))
        if not (outcome := self._leaked(alone)):
            return None
        word = self._samples.words[0]
        for end, padded in {
            "end": Trial.of("", trial.value, f" {word}"),
            "start": Trial.of(f"{word} ", trial.value),
        }.items():
            if is_masked(padded):
                return Failure(alone, outcome, reasons.AT_AN_END, padded, end)
        return Failure(alone, outcome, reasons.NO_CUE, shrunk(nearest, is_masked))

    def _unknown_forms(self, failures: Sequence[Failure]) -> Iterator[Failure]:
        """Names each failure by the tags that no masked value has, and gives it the most similar of those."""
        masked = [
            way for one in self._tried for way in self._target.ways_to_try(one) if self._was_masked(way)
        ]
        leaking = [form_of(one.trial.value.tags) for one in failures]
        forms = telling_tags(leaking, [form_of(one.value.tags) for one in masked])
        shared = _shared_by(
            [one.trial.value.text for one in failures], [one.value.text for one in masked], all(forms)
        )
        for failure, tags in zip(failures, forms, strict=True):
            if masked:
                detail = shared or " ".join(_in_words(value) for _, value in tags)
                nearest = _most_alike(failure.trial, masked)
                in_its_place = failure.trial.holding(nearest.value)
                if not self._target.keeps_sentence and self._target.is_masked(self._asker, in_its_place):
                    nearest = in_its_place
                yield failure._replace(detail=detail, nearest=nearest)
            else:
                yield failure._replace(reason=reasons.NEVER_WHOLE, detail=failure.outcome.masked.disguise)


def _shared_by(leaking: Sequence[str], masked: Sequence[str], has_tags: bool) -> str:
    """Says what sets all leaking values apart, if that is their length, or else a word that no tag names."""
    if len(leaking) < _FEWEST_ALIKE or not masked:
        return ""
    if min(map(len, leaking)) > (longest := max(map(len, masked))):
        return f"those of more than {longest} characters"
    words = set.intersection(*(set(words_in(one)) for one in leaking)).difference(*map(words_in, masked))
    return f"those with `{min(sorted(words), key=len)}`" if words and not has_tags else ""


def _share_of(value: TextPiece, usual: int) -> float:
    """Estimates the share of real values that one value stands for, if so many usual ones were tried."""
    if "range" not in value.tags:
        return 1 / usual
    return reasons.RARE * (4 if value.tags.get("network") == "mastercard_2" else 1)  # issued since 2017


def _most_alike(trial: Trial, masked: Sequence[Trial]) -> Trial:
    """Returns the masked trial whose value looks most like a leaking one, in the most similar words."""
    text, shape = trial.value.text, shape_of(trial.value.text)

    def likeness(other: Trial) -> tuple[int, int, int]:
        same_shape = sum(map(eq, shape, shape_of(other.value.text))) - abs(len(text) - len(other.value.text))
        return (
            -abs(len(trial.before) - len(other.before)) // _ALIKE_LENGTH,
            same_shape,
            sum(map(eq, text, other.value.text)),
        )

    return max(masked, key=likeness)


def _regroupings(text: str, bases: Sequence[Trial]) -> Iterator[str]:
    """Yields a number with other separators, and laid out as each base with as many digits is."""
    characters = re.sub(r"[ ./()-]", "", text)
    for base in bases:
        if len(re.sub(r"[ ./()-]", "", base.value.text)) == len(characters):
            own = iter(characters)
            yield "".join(one if one in " ./()-" else next(own) for one in base.value.text)
    for separator in ("", "-", " "):
        yield separator.join(re.findall(r"[^ ./()-]+", text))


def _in_words(value: str) -> str:
    return _FORMS.get(value) or re.sub(r"^v([46])_", r"IPv\1_", value).replace("_", " ")
