"""Takes the texts that `piiguard check` starts from out of the built-in corpora."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import cycle, zip_longest
from typing import TypeVar

from ..corpus.generate.stress.material import (
    Pieces,
    TextPiece,
    ValueExcerpt,
    excerpts_of,
    has_suffix,
    sentences_of,
    text_of,
)
from ..corpus.store import frozen_versions, open_frozen
from ..errors import ConfigError, suggest
from ..model import FIELDS, Document, Tags
from ..text.folding import words_in
from .trials import Trial

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)

_OF_THE_SENTENCE = (
    "after", "after_case", "after_length", "after_mark", "before", "before_mark", "context", "gender",
    "group", "mention", "position", "range", "title", "category", "split",
)  # fmt: skip
_LONGEST_VALUE = 120
_SHORT_SENTENCE = 35
_CLEAN_SENTENCES = 150


class Samples:
    """Offers the values, look-alikes and words of one language, each read when it is first needed."""

    def __init__(self, language: str) -> None:
        known = [one for one in open_frozen(frozen_versions()["core"][-1]).entities if "-" not in one]
        if language not in known:
            raise ConfigError(f"--lang: there are no texts in {language!r}; {suggest(language, known)}")
        self.language = language

    def _documents(self, corpus: str) -> Sequence[Document]:
        opened = open_frozen(frozen_versions()[corpus][-1])
        return opened.documents(self.language) if self.language in opened.entities else ()

    @cached_property
    def _sentences(self) -> list[Pieces]:
        return [sentence for document in self._documents("core") for sentence in sentences_of(document)]

    @cached_property
    def _stress(self) -> list[Pieces]:
        documents = [one for one in self._documents("stress") if one.tags["family"] in ("range", "lookalike")]
        return [sentence for document in documents for sentence in sentences_of(document)]

    @cached_property
    def usual(self) -> dict[str, list[Trial]]:
        """Gives each entity's everyday values in their sentences. Every form comes before any is repeated."""
        return _by_entity(self._sentences)

    @cached_property
    def rare(self) -> dict[str, list[Trial]]:
        """Gives each entity's rare but valid values in their sentences."""
        return _by_entity(self._stress, lambda tags: "range" in tags and "unusual" not in tags)

    @cached_property
    def of_the_world(self) -> dict[str, list[Trial]]:
        """Gives the values of `world`, which has the identifiers of other countries, and vendors' keys."""
        found: dict[str, list[Trial]] = {}
        for document in self._documents("world"):
            for span in document.spans:
                if span.entity not in self.usual:
                    found.setdefault(span.entity, []).append(Trial.in_document(document, span))
        return {entity: _by_form(own) for entity, own in sorted(found.items())}

    @cached_property
    def fields(self) -> list[Trial]:
        """Gives the values and the harmless names of `fields`."""
        documents = self._documents(FIELDS)
        values = [Trial.in_document(one, span) for one in documents for span in one.spans]
        return values + [Trial.in_document(one, negative) for one in documents for negative in one.negatives]

    @cached_property
    def harmless(self) -> list[Trial]:
        """Gives hard negatives in sentences that hold no value, and whole clean sentences, by turns."""
        trials = []
        for pieces in (*self._sentences, *self._stress):
            for at, piece in enumerate(pieces):
                if piece.kind and not any(one.entity for one in pieces):
                    trials.append(Trial(ValueExcerpt(pieces[:at], piece, pieces[at + 1 :])))
        trials += [Trial.of("", TextPiece(text, kind="ordinary text")) for text in self._clean]
        return in_turns(grouped(trials, lambda one: one.value.kind).values())

    @cached_property
    def _clean(self) -> list[str]:
        texts = (text_of(one) for one in self._sentences if all(piece.is_clean for piece in one))
        return list(dict.fromkeys(texts))[:_CLEAN_SENTENCES]

    @cached_property
    def words(self) -> list[str]:
        """Gives the commonest short word of each length, the commonest first."""
        counts = Counter(word for text in self._clean for word in words_in(text) if word == word.lower())
        by_length = grouped((word for word, _ in counts.most_common() if word.isalpha()), len)
        return [own[0] for length, own in by_length.items() if 2 <= length <= 6]

    @cached_property
    def joiner(self) -> str:
        """Gives the commonest word between two values, such as " or "."""
        triples = (
            one for pieces in self._sentences for one in zip(pieces, pieces[1:], pieces[2:], strict=False)
        )
        gaps = Counter(gap.text for first, gap, last in triples if first.entity and last.entity)
        return next(
            (gap for gap, _ in gaps.most_common() if re.fullmatch(r" \w+ ", gap)), f" {self.words[0]} "
        )

    def filler(self, size: int) -> str:
        """Returns so many characters of plain words, with a space at each end."""
        words = cycle(self.words)
        text = " ".join(next(words) for _ in range(size // 3 + 1))
        return f" {text[: size - 2]} "

    @cached_property
    def title(self) -> str:
        """Gives the commonest title before a name, such as "Mr. ", or "" if the language has none there."""
        named = [one for one in self.usual.get("PERSON", ()) if one.value.tags.get("title") == "yes"]
        titles = Counter(
            one.before.split()[-1] for one in named if one.before.endswith(" ") and one.before.strip()
        )
        return f"{titles.most_common(1)[0][0]} " if titles else ""


def form_of(tags: Tags) -> Tags:
    """Returns the tags that tell of a value itself, and not of its sentence."""
    return {name: value for name, value in tags.items() if name not in _OF_THE_SENTENCE}


def grouped(things: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    """Groups things by a key, in the order in which the keys first occur."""
    groups: dict[K, list[T]] = {}
    for one in things:
        groups.setdefault(key(one), []).append(one)
    return groups


def in_turns(groups: Iterable[Sequence[T]]) -> list[T]:
    """Takes one from each group in turn: `in_turns(["ab", "c"])` is `['a', 'c', 'b']`."""
    return [one for turn in zip_longest(*groups) for one in turn if one is not None]


def _by_entity(
    sentences: Iterable[Pieces], is_wanted: Callable[[Tags], bool] = lambda tags: True
) -> dict[str, list[Trial]]:
    def trials() -> Iterator[Trial]:
        for sentence in sentences:
            for one in excerpts_of(sentence):
                if (
                    is_wanted(one.value.tags)
                    and len(one.value.text) <= _LONGEST_VALUE
                    and not has_suffix(one)
                ):
                    yield Trial(one)

    found = grouped(trials(), lambda one: one.entity)
    return {entity: _by_form(found[entity]) for entity in sorted(found)}


def _by_form(trials: Sequence[Trial]) -> list[Trial]:
    """Orders values by turns of their forms, the commonest first. Short, telling sentences lead."""

    def simplicity(one: Trial) -> tuple[bool, bool, bool]:
        is_long = len(one.text) - len(one.value.text) > _SHORT_SENTENCE
        return one.has_other_values, one.value.tags.get("context") != "cue", is_long or not one.before

    ranked = sorted(trials, key=simplicity)
    forms = grouped(ranked, lambda one: tuple(sorted(form_of(one.value.tags).items())))
    return in_turns(sorted(forms.values(), key=len, reverse=True))
