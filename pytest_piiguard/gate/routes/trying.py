"""Sends values along the routes that any carrier may have: places, cuts, overlap, and data to leave alone."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby

from ...carriers.api_files import Marked
from ...carriers.stream import AT
from ...carriers.templates import PNG
from ...detectors.gateway.detector import GatewayDetector
from ...detectors.gateway.routes import GatewayCarrier
from ...model import Answer, Document, Tags
from ...visibility.copies import Copies
from ..checks.valid_results import PROBLEMS
from .results import RouteOutcome, RouteResult, attempt
from .values import OWN_PATTERNS, Values, value_of

OVERLAPPING_CHUNKS = "4"

_OWN_WORDS = (("meanwhile", "afterwards"), ("hopefully", "somewhere"), ("otherwise", "naturally"))
"""Each of the streams that overlap starts and ends with words that no other has."""
_MOST_PATTERNS_CUT = 5
_TOKENS_IN_DATA, _TOKENS_IN_AN_ID = 20, 2
_PLAIN_ID = "x7q"
_END_OF_DATA = 10


class Trials:
    """Tries each route of one guard."""

    def __init__(self, values: Values) -> None:
        self._values, self._detector, self._carrier = values, values.detector, values.detector.carrier

    def results(self) -> Iterator[RouteResult]:
        """Yields every route with its outcome, in the same order on every run."""
        values = self._values
        for layout in self._carrier.every_place():
            yield self._tried(layout, self._in_a_place, layout, values.for_side(layout.get("side", ""))[:1])
        for layout, marked in self._carrier.opaque_places():
            yield self._tried(layout, partial(self._unchanged, marked), layout, [])
        for number, (_, streams) in enumerate(groupby(self._carrier.streams(), lambda one: one.get("api"))):
            plain, *others = streams
            texts, tags = values.for_side(plain.get("side", "")), _without_cuts(plain)
            for layout in others:
                layout = {**layout, "chunks": "1"}
                yield self._tried(layout, self._in_a_place, layout, texts[:1])
            yield self._tried({**tags, "overlap": "yes"}, self._overlapping, plain, texts)
            if number:  # the first API shows what each pattern needs
                yield self._tried({**tags, "cuts": "every"}, self._at_every_cut, plain, texts[:1])
                continue
            for entity, own in values.by_entity().items():
                trial = partial(self._at_every_cut, most=_MOST_PATTERNS_CUT if entity == OWN_PATTERNS else 1)
                yield self._tried({**tags, "cuts": "every", "entity": entity}, trial, plain, own)

    def _tried(
        self,
        tags: Tags,
        trial: Callable[[Tags, Sequence[Document]], RouteOutcome],
        layout: Tags,
        texts: Sequence[Document],
    ) -> RouteResult:
        """Tries one route. A gateway may have let a value out before it failed, which is a leak as well."""
        detector = self._detector
        outcome = attempt(detector, partial(trial, layout, texts), any(one.private for one in texts))
        if outcome.has_failed and isinstance(detector, GatewayDetector):
            strings = detector.let_out_before_failing
            for text in texts:
                value = [text.spans[0][:2]]
                if copies := Copies(text.text, [], strings, detector.policy.hashes).among(value, value):
                    return RouteResult(
                        tags, outcome._replace(leak=_outcome(text, False, Answer(copies=copies)).leak)
                    )
        return RouteResult(tags, outcome)

    def _in_a_place(self, layout: Tags, texts: Sequence[Document]) -> RouteOutcome:
        """Sends one value in a place."""
        (text,) = texts
        if text.private and layout.get("side") == "request":  # a gateway may route this shape to someone else
            self._detector.answer_in(text._replace(text="please go on", spans=()), layout)
        outcome = _outcome(text, *self._values.send(text, layout))
        return outcome._replace(sent=(text, layout)) if outcome.leak else outcome

    def _at_every_cut(self, layout: Tags, texts: Sequence[Document], most: int = 1) -> RouteOutcome:
        """Cuts a stream in two at each character of the first values that are masked in one chunk.

        A guard that answers the same each time must also give the same text, wherever the cut is.
        """
        send, tried, problem = self._values.send, 0, ""
        for text in texts:
            is_masked, whole = send(text, layout)
            if not is_masked:
                continue
            is_steady = not whole.refusal and send(text, layout)[1].edits == whole.edits
            start, end, _, _ = text.spans[0]
            for at in range(max(start, 1), min(end + 2, len(text.text))):
                in_two = {**layout, "chunks": f"{AT}{at}"}
                is_masked, answer = send(text, in_two)
                where = f"character {at - start} of the value" if text.private else repr(text.text[:at][-30:])
                if not is_masked:
                    leak = f"{_outcome(text, False, answer).leak} when the stream is cut after {where}"
                    problem = problem or "it differs from the same text in one chunk"
                    return RouteOutcome(leak, problem, sent=(text, in_two))
                if is_steady and (answer.edits, answer.problem) != (whole.edits, whole.problem):
                    problem = problem or f"the text comes out otherwise when the stream is cut after {where}"
            if (tried := tried + 1) == most:
                break
        unmasked = "no such value is masked, even in one chunk"
        return RouteOutcome(problem=problem) if tried else RouteOutcome(unmasked, unmasked, is_counted=False)

    def _overlapping(self, layout: Tags, texts: Sequence[Document]) -> RouteOutcome:
        """Sends several streams at once, and holds each beside what comes of it alone."""
        layout, language = {**layout, "chunks": OVERLAPPING_CHUNKS}, self._values.language
        # A blocker would refuse each stream with a value, at a moment that depends on the others.
        streams = with_own_words([] if self._detector.policy.blocks else texts)
        alone = [self._detector.overlapping([text], layout, language)[0] for text, _ in streams]
        together = self._detector.overlapping([text for text, _ in streams], layout, language)
        return RouteOutcome(mixing_in(streams, alone, together))

    def _unchanged(self, marked: Marked, layout: Tags, _: Sequence[Document]) -> RouteOutcome:
        """Sends plain data in a place that must not change, and then data that holds masked values."""
        what = "an id" if marked.kind == "id" else "Base64 data"

        def arrivals_of(data: str, *parts: str) -> list[int]:
            strings = self._detector.strings_after(marked.prefix + data, layout, self._values.language)
            return [
                1 if strings is None else sum(one.count(part) for one in strings) for part in (data, *parts)
            ]

        plain = _PLAIN_ID if marked.kind == "id" else PNG
        expected, *ends = arrivals_of(plain, plain[:_END_OF_DATA], plain.rstrip("=")[-_END_OF_DATA:])
        if not expected:
            carrier = self._carrier
            is_translated = (
                isinstance(carrier, GatewayCarrier) and carrier.served[layout["api"]].is_translated
            )
            # Another API may have no field for it, so only the baseline holds that it has been dropped.
            return RouteOutcome(
                problem=f"{what} was changed or dropped", is_counted=any(ends) or not is_translated
            )
        data = _with_tokens(marked.kind, self._values.masked_tokens)
        if data and arrivals_of(data)[0] < expected:
            return RouteOutcome(problem=f"{what} was changed or refused, since a pattern matches inside it")
        return RouteOutcome()


def with_own_words(texts: Sequence[Document]) -> list[tuple[str, list[str]]]:
    """Makes the texts of streams that are to overlap. Each has words and a value that no other has."""
    streams = []
    for number, (first, last) in enumerate(_OWN_WORDS):
        own = texts[number : number + 1]
        middle = own[0].text if own else "there is nothing more to say"
        streams.append((f"{first} {middle} {last} too", [first, last, *map(value_of, own)]))
    return streams


def mixing_in(streams: Sequence[tuple[str, list[str]]], alone: Sequence[str], together: Sequence[str]) -> str:
    """Says how streams that overlapped came out otherwise than each did alone. It is empty if none did."""
    for number, (was, now) in enumerate(zip(alone, together, strict=True)):
        for owner, (_, marks) in enumerate(streams):
            if owner != number and any(mark in now and mark not in was for mark in marks):
                return "one stream's text came out in another"
    for (_, marks), was, now in zip(streams, alone, together, strict=True):
        if any((mark in was) != (mark in now) for mark in marks):
            return "streams that overlap came out mixed up; is one buffer shared by all?"
    return ""


def _outcome(text: Document, is_masked: bool, answer: Answer) -> RouteOutcome:
    """Puts into words what came of a value. As in any corpus, a lost text has not been masked."""
    problem = PROBLEMS.get(answer.problem, answer.problem)
    if is_masked:
        return RouteOutcome(problem=problem)
    what = "a value" if text.private else repr(value_of(text))
    if answer.problem == "lost_text":
        return RouteOutcome(f"{what} not masked, but lost", problem)
    return RouteOutcome(f"{what} left {answer.copies[0].how if answer.copies else 'visible'}", problem)


def _with_tokens(kind: str, tokens: Sequence[str]) -> str:
    """Makes an id or valid Base64 that holds some tokens, set apart. It is empty if none fits."""
    if kind == "id":
        fitting = [one for one in tokens if re.fullmatch(r"[\w-]+", one)][:_TOKENS_IN_AN_ID]
        return "-".join([_PLAIN_ID, *fitting]) if fitting else ""
    fitting = [one for one in tokens if re.fullmatch(r"[A-Za-z0-9+/]+", one)][:_TOKENS_IN_DATA]
    data = "/".join([PNG.rstrip("="), *fitting, "AAAA"])
    return data + "A" * (-len(data) % 4) if fitting else ""


def _without_cuts(layout: Tags) -> Tags:
    return {name: value for name, value in layout.items() if name not in ("chunks", "ending")}
