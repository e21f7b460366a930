"""Lists the gold values and the hard negatives of a corpus one by one, so that a test can run over them."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from operator import attrgetter
from pathlib import Path

from ..config.settings import Config, load_config
from ..corpus.base import closest_languages
from ..errors import CorpusError, suggest
from ..gate.corpora import Flags
from ..gate.plan import plan_for_reading
from ..model import Document, Negative, Span, Tags
from ..text.characters import shape_of

CorpusName = str | os.PathLike[str]
_Marks = Callable[[Document], Sequence[Span | Negative]]


@dataclass(frozen=True, repr=False)
class Case:
    """Holds one gold value or hard negative in its document.

    >>> case = pii_corpus("pl", "PESEL")[0]
    >>> case
    Case(pl-00aee1cfbf:143-155 PESEL '930201 93254')
    >>> case.text[case.start : case.end] == case.value
    True
    """

    document: Document
    start: int
    end: int
    entity: str
    """For a hard negative, this is its kind."""
    tags: Tags

    @property
    def text(self) -> str:
        return self.document.text

    @property
    def value(self) -> str:
        return self.document.text[self.start : self.end]

    @property
    def language(self) -> str:
        return self.document.language

    @property
    def id(self) -> str:
        return f"{self.document.id}:{self.start}-{self.end}"

    @property
    def __name__(self) -> str:
        """Returns the id, since pytest names a parametrized test after this attribute."""
        return self.id

    def __repr__(self) -> str:
        shown = shape_of(self.value) if self.document.private else self.value
        return f"Case({self.id} {self.entity} {shown!r})"


def case_of(document: Document, mark: Span | Negative) -> Case:
    """Makes the case of a gold value or a hard negative, with the document's tags and its own."""
    name = mark.entity if isinstance(mark, Span) else mark.kind
    return Case(document, mark.start, mark.end, name, {**document.tags, **mark.tags})


def pii_corpus(
    language: str | None = None, entity: str | None = None, *, corpus: CorpusName = "core", **tags: str
) -> list[Case]:
    """Returns the gold values that have this language, this entity and these tags.

    >>> pii_corpus("pl", "NIP", spelling="dashed")[0].value
    '583-085-19-94'
    """
    return Cases(load_config(Path.cwd())).values(language, entity, corpus=corpus, **tags)


def pii_negatives(
    language: str | None = None, kind: str | None = None, *, corpus: CorpusName = "core", **tags: str
) -> list[Case]:
    """Returns the hard negatives that have this language, this kind and these tags.

    >>> pii_negatives("pl", "amount")[0].value
    '20 066,84 zł'
    """
    return Cases(load_config(Path.cwd())).negatives(language, kind, corpus=corpus, **tags)


@dataclass(frozen=True, repr=False)
class Cases:
    """Reads cases from the corpora of one config.

    The fixtures use the config of the run, even if a test has changed the working directory.
    """

    config: Config
    detector: str = ""
    """This detector's baseline is asked first which version of a corpus to read."""

    def values(
        self,
        language: str | None = None,
        entity: str | None = None,
        *,
        corpus: CorpusName = "core",
        **tags: str,
    ) -> list[Case]:
        return _selected(self._cases(corpus, language, attrgetter("spans")), "entity", entity, tags)

    def negatives(
        self,
        language: str | None = None,
        kind: str | None = None,
        *,
        corpus: CorpusName = "core",
        **tags: str,
    ) -> list[Case]:
        return _selected(self._cases(corpus, language, attrgetter("negatives")), "kind", kind, tags)

    def _cases(self, corpus: CorpusName, language: str | None, marks_of: _Marks) -> list[Case]:
        cases = []
        for document in chain.from_iterable(
            documents_by_language(self.config, corpus, language, detector=self.detector)
        ):
            cases += [case_of(document, mark) for mark in marks_of(document)]
        return cases


def documents_by_language(
    config: Config, corpus: CorpusName, language: str | None, show_values: bool = False, detector: str = ""
) -> list[Sequence[Document]]:
    """Returns the documents that the gate would run for this corpus and language, grouped by language."""
    languages = [language] if language else []
    plan = plan_for_reading(config, Flags(Path.cwd(), [os.fspath(corpus)], languages, show_values), detector)
    units = list(dict.fromkeys(key.unit for key in plan.items))
    if language:
        closest = closest_languages([unit.language for unit in units], [language])
        units = [unit for unit in units if unit.language in closest]
    return [plan.corpora.documents(name, code) for name, code in units]


def _selected(cases: list[Case], what: str, name: str | None, tags: Tags) -> list[Case]:
    """Returns the cases that have this name and these tags.

    An empty selection is an error, since a test over no cases would pass, or be skipped.
    """
    if name is not None:
        if name not in (known := [case.entity for case in cases]):
            raise CorpusError(f"no case has the {what} {name!r}; {suggest(name, known)}")
        cases = [case for case in cases if case.entity == name]
    for tag, value in tags.items():
        if not (tagged := [case for case in cases if case.tags.get(tag) == value]):
            wanted = f"{tag}={value}"
            raise CorpusError(f"no case has the tag {wanted!r}; {suggest(wanted, _shown_tags(cases))}")
        cases = tagged
    if not cases:
        raise CorpusError("the corpus has no such cases")
    return cases


def _shown_tags(cases: list[Case]) -> Iterator[str]:
    """Yields the tags that an error message may show."""
    for case in cases:
        for tag, value in case.document.shown_tags(case.tags).items():
            yield f"{tag}={value}"
