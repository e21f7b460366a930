"""Gold values and hard negatives, one by one."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..config.settings import Config, load_config
from ..errors import CorpusError, suggest
from ..gate.plan import Narrowing, Plan
from ..model import Document, Negative, Span, Tags
from ..text.characters import shape_of

CorpusName = str | os.PathLike[str]


@dataclass(frozen=True, repr=False)
class Case:
    """One value in its document."""

    document: Document
    start: int
    end: int
    entity: str
    """For a hard negative, its kind."""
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
        """pytest names a parametrized test after this."""
        return self.id

    def __repr__(self) -> str:
        return (
            f"Case({self.id} {self.entity} {shape_of(self.value) if self.document.private else self.value!r})"
        )


def case_of(document: Document, mark: Span | Negative) -> Case:
    return Case(document, mark.start, mark.end, mark[2], {**document.tags, **mark.tags})


def pii_corpus(
    language: str | None = None, entity: str | None = None, *, corpus: CorpusName = "core", **tags: str
) -> list[Case]:
    """The gold values that have this language, this entity and these tags."""
    return Cases(load_config(Path.cwd())).values(language, entity, corpus=corpus, **tags)


def pii_negatives(
    language: str | None = None, kind: str | None = None, *, corpus: CorpusName = "core", **tags: str
) -> list[Case]:
    """The hard negatives that have this language, this kind and these tags."""
    return Cases(load_config(Path.cwd())).negatives(language, kind, corpus=corpus, **tags)


@dataclass(frozen=True, repr=False)
class Cases:
    """The corpora of one config. The fixtures use that of the run, wherever a test has moved to."""

    config: Config

    def values(
        self,
        language: str | None = None,
        entity: str | None = None,
        *,
        corpus: CorpusName = "core",
        **tags: str,
    ) -> list[Case]:
        cases = [case_of(one, span) for one in self._documents(corpus, language) for span in one.spans]
        return _selected(cases, "entity", entity, tags)

    def negatives(
        self,
        language: str | None = None,
        kind: str | None = None,
        *,
        corpus: CorpusName = "core",
        **tags: str,
    ) -> list[Case]:
        cases = [case_of(one, mark) for one in self._documents(corpus, language) for mark in one.negatives]
        return _selected(cases, "kind", kind, tags)

    def _documents(self, corpus: CorpusName, language: str | None) -> Iterator[Document]:
        for documents in documents_by_language(self.config, corpus, language):
            yield from documents


def documents_by_language(
    config: Config, corpus: CorpusName, language: str | None, show_values: bool = False
) -> list[Sequence[Document]]:
    plan = Plan(
        config, Narrowing(Path.cwd(), [os.fspath(corpus)], [language] if language else (), show_values)
    )
    return [plan.documents(*unit) for unit in dict.fromkeys(key[:2] for key in plan.items)]


def _selected(cases: list[Case], what: str, name: str | None, tags: Tags) -> list[Case]:
    """An empty selection is an error: a test over no cases would pass, or be skipped."""
    if name is not None:
        cases = [case for case in cases if case.entity == name] or _none(
            what, name, (one.entity for one in cases)
        )
    for tag, wanted in tags.items():
        known = ("=".join(pair) for case in cases for pair in case.document.shown_tags(case.tags).items())
        cases = [case for case in cases if case.tags.get(tag) == wanted] or _none(
            "tag", f"{tag}={wanted}", known
        )
    if not cases:
        raise CorpusError("the corpus has no such cases")
    return cases


def _none(what: str, wanted: str, known: Iterable[str]) -> list[Case]:
    raise CorpusError(f"no case has the {what} {wanted!r}; {suggest(wanted, known)}")
