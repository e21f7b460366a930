"""Finds the values that are sent along the routes: short texts of which the guard masks the one value.

They come from the fixed sample, from the item's corpus and from the guard's own patterns, in that order. So
an edit to the user's corpus seldom changes them, and the user's text is sent only if no other will do.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice

from ...corpus.records import Records
from ...corpus.store import open_frozen
from ...detectors.carried import CarriedDetector
from ...detectors.gateway.routes import LINGERS
from ...entities import REDACTED, Labels
from ...model import Answer, Document, Span, Tags
from ...probes.drawing import drawn_matches
from ...probes.patterns import Patterns
from ...scoring.scorer import Outcome
from ..detection import Run, run_detector
from ..pinned.replay import Masking, spans_of
from ..replies import sample_in
from .results import RouteOutcome, attempt

OWN_PATTERNS = "own_patterns"
"""This stands for the entity of a value that is drawn from one of the guard's patterns."""

_OF_AN_ENTITY = 3
_MOST_TO_CHOOSE_FROM = 50
_CONTEXT = 40
_LONGEST_VALUE = 120
_MOST_STRINGS = 100
_MOST_ENTITIES = 40
_WITH_KEYS = "world@1"
_TOKEN = re.compile(r"[A-Za-z0-9_+/-]{8,64}")
_FIRST = ("ilse.marwood@example.org", "t.okafor@example.net", "ruy_costa@example.info")
"""Nearly every guard masks an address, and none needs a word beside it to do so."""


class Values:
    """Offers texts with one value each, and sends them to a guard in any layout."""

    def __init__(
        self,
        detector: CarriedDetector,
        language: str,
        labels: Labels,
        documents: Sequence[Document],
        is_protected: Callable[[str], bool],
        patterns: Callable[[], Patterns],
    ) -> None:
        """`documents` are the corpus's, and `is_protected` tells which entities the config gates."""
        self.detector, self.language, self._labels = detector, language, labels
        self._documents, self._is_protected, self._patterns = documents, is_protected, patterns
        self._masked: dict[str, list[Document]] = {}

    def _run(self, document: Document, layout: Tags) -> Run:
        """Sends a text in a layout, and reads the result as that of any corpus."""
        return run_detector(self.detector.in_layout(layout), [document], self._labels)

    def send(self, document: Document, layout: Tags) -> tuple[bool, Answer]:
        """Sends a text in a layout, and tells whether its value is masked."""
        run = self._run(document, layout)
        outcomes = _outcomes_of(run)
        return bool(outcomes) and all(one.masked for one in outcomes), run.answers[0]

    def for_side(self, side: str) -> list[Document]:
        """Gives a few texts with different values that the guard masks on one side of a gateway.

        If it masks none there, it gets those of the other side, or any: all of that side's routes then leak.
        """
        for one in (side, *self._plainest):
            if one not in self._masked and one in self._plainest:
                masked = (text for text in self._candidates() if self._is_masked(text, self._plainest[one]))
                self._masked[one] = list(islice(masked, _OF_AN_ENTITY))
            if self._masked.get(one):
                return self._masked[one]
        return list(islice(self._candidates(), _OF_AN_ENTITY))

    def _is_masked(self, text: Document, layout: Tags) -> bool:
        """Tells whether a value is masked. If the guard fails on this text, another may still do."""

        def trial() -> RouteOutcome:
            return RouteOutcome("" if self.send(text, layout)[0] else "visible")

        return attempt(self.detector, trial, text.private) == RouteOutcome()

    def by_entity(self) -> dict[str, list[Document]]:
        """Gives a few texts for each entity. The longest values come first, as the hardest to hold back."""
        labelled = [one for one in self._documents if any(span.entity != REDACTED for span in one.spans)]
        found = _by_entity(labelled or sample_in(self.language), _MOST_TO_CHOOSE_FROM)
        chosen = {}
        for entity in sorted(filter(self._is_protected, found))[:_MOST_ENTITIES]:
            longest = sorted(found[entity], key=lambda one: -len(value_of(one)))[:_OF_AN_ENTITY]
            chosen[entity] = [*longest, *(one for one in found[entity][:_OF_AN_ENTITY] if one not in longest)]
        return {**chosen, OWN_PATTERNS: self._drawn}

    @cached_property
    def masked_tokens(self) -> list[str]:
        """Gives public values that the guard masks, and that could stand in Base64 or in an id."""
        known = _by_entity([*sample_in("en"), *open_frozen(_WITH_KEYS).documents("en")], most=1)
        values = [value_of(one) for one in (*self._drawn, *(texts[0] for texts in known.values()))]
        values += [re.sub(r"[ ().+-]", "", one) for one in values if not re.search("[A-Za-z]", one)]
        tokens = list(dict.fromkeys(filter(_TOKEN.fullmatch, values)))
        text, spans = "please see", []
        for token in tokens:
            spans.append(Span(len(text) + 1, len(text) + 1 + len(token), OWN_PATTERNS))
            text += f" {token} and"
        document = Document("tokens", self.language, f"{text} so on", tuple(spans))
        for layout in self._plainest.values():
            outcomes = _outcomes_of(self._run(document, layout))
            if masked := [text[one.span.start : one.span.end] for one in outcomes if one.masked]:
                return masked
        return []

    @cached_property
    def _plainest(self) -> dict[str, Tags]:
        """Gives the plainest layout of each side. Only a gateway has two."""
        carrier, layouts = self.detector.carrier, dict[str, Tags]()
        for layout in carrier.every_place() or carrier.streams():
            if LINGERS not in layout:
                layouts.setdefault(layout.get("side", ""), layout)
        return layouts

    def _candidates(self) -> Iterator[Document]:
        """Yields the texts to try. The guard's patterns are looked for only if no other text will do."""
        yield from self._excerpts
        yield from self._drawn

    @cached_property
    def _excerpts(self) -> list[Document]:
        """Gives a few texts for each entity of the sample and the corpus. Gated entities come first."""
        first = [self._in_a_sentence(address, "EMAIL") for address in _FIRST]
        found = [_by_entity(own, _OF_AN_ENTITY) for own in (sample_in(self.language), self._documents)]
        texts = [
            *first,
            *(one for own in found for alike in list(own.values())[:_MOST_ENTITIES] for one in alike),
        ]
        texts = list({value_of(one): one for one in reversed(texts)}.values())[::-1]
        return sorted(texts, key=lambda one: not self._is_protected(one.spans[0].entity))

    @cached_property
    def _drawn(self) -> list[Document]:
        """Gives a match of each of the guard's written patterns."""
        values = dict.fromkeys(value for _, value in drawn_matches(self._patterns()))
        return [self._in_a_sentence(value, OWN_PATTERNS) for value in values]

    def _in_a_sentence(self, value: str, entity: str) -> Document:
        before = "please write to " if entity == "EMAIL" else "please look at "
        span = Span(len(before), len(before) + len(value), entity)
        return Document(entity, self.language, f"{before}{value} when you can", (span,), fingerprint="sample")


def masked_strings(records: Records, masking: Masking, show_values: bool) -> list[Document]:
    """Makes documents of the strings in the first records, whose values are what the guard masks there."""
    texts = dict.fromkeys(one.text for record in records.head for one in records.values_in(record))
    documents = [
        Document(f"string-{number}", masking.language, text, private=not show_values, fingerprint="record")
        for number, text in enumerate(islice(filter(str.strip, texts), _MOST_STRINGS))
    ]
    pins, _ = replace(masking, detector=masking.plain).mask(documents, [()] * len(documents))
    return [one._replace(spans=spans_of(own)) for one, own in zip(documents, pins, strict=True)]


def value_of(document: Document) -> str:
    """Returns the one value of a text from `Values`."""
    return document.text[document.spans[0].start : document.spans[0].end]


def _outcomes_of(run: Run) -> list[Outcome]:
    return [one for cell in run.scores.cells.values() for one in cell.outcomes]


def _by_entity(documents: Iterable[Document], most: int) -> dict[str, list[Document]]:
    """Cuts each value out of its document, with the words around it up to the next value."""
    found: dict[str, list[Document]] = {}
    for document in documents:
        for span in document.spans if not document.payload else ():
            alike = found.setdefault(span.entity, []) if span.end - span.start <= _LONGEST_VALUE else None
            if alike is not None and len(alike) < most:
                alike.append(_excerpt(document, span))
    return found


def _excerpt(document: Document, span: Span) -> Document:
    text = document.text
    start = max(0, span.start - _CONTEXT, *(one.end for one in document.spans if one.end <= span.start))
    end = min(len(text), span.end + _CONTEXT, *(one.start for one in document.spans if one.start >= span.end))
    if start and " " in text[start : span.start]:
        start = text.index(" ", start) + 1
    if end < len(text) and " " in text[span.end : end]:
        end = text.rindex(" ", span.end, end)
    value = Span(span.start - start, span.end - start, span.entity)
    return Document(
        document.id,
        document.language,
        text[start:end],
        (value,),
        private=document.private,
        fingerprint=document.fingerprint,
    )
