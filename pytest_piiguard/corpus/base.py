"""What the gate needs to know of a corpus, wherever it comes from."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ..entities import IGNORE
from ..model import Document, language_code


@dataclass(frozen=True)
class Corpus:
    name: str
    entities: Mapping[str, Sequence[str]]
    """For each language, the entities that have gold values. Known without reading a frozen corpus."""
    documents: Callable[[str], Sequence[Document]] = field(repr=False)
    """The documents that are gated, in one language."""
    version: str = ""
    """Such as "core@1". Only a frozen corpus or a benchmark has one."""
    notes: Sequence[str] = ()
    """What the summary should say about how it was read. A benchmark adds to them as it reads a language."""
    is_benchmark: bool = False
    """Asking for a language's entities or documents may then start a download."""
    is_pinned: bool = False
    """It has no labels. What the detector masks in it at recording, it must go on masking."""
    checks: Sequence[str] = ()
    """The items that only this corpus has. `limits` alone has any."""

    def for_detectors(self, language: str) -> str:
        """As `Document.language_for_detectors`, without reading a document."""
        return language_code(language) if self.version else language

    def languages(self, among: Sequence[str] | None = None) -> list[str]:
        """Those that it has. `among` holds plain codes, and "pt" takes in a pack's "pt-BR"."""
        return [one for one in self.entities if among is None or language_code(one) in among]


def closest_languages(present: Collection[str], asked: Sequence[str]) -> list[str]:
    """Those that are asked for. "en" takes in "en-GB", and "en-GB" falls back on "en" where it is absent.

    >>> closest_languages(["en", "en-GB", "pt"], ["en_gb", "pt-BR"])
    ['en-GB', 'pt']
    """
    by_tag = {language.lower(): language for language in present}
    chosen = []
    for text in asked:
        tag = text.strip().lower().replace("_", "-")
        if "-" in tag and tag in by_tag:
            chosen.append(by_tag[tag])
        else:
            chosen += [language for language in present if language_code(language) == language_code(text)]
    return list(dict.fromkeys(chosen))


def without_ignored(document: Document) -> Document:
    """With the values whose entity is IGNORE moved from `spans` to `ignored`."""
    ignored = tuple((span.start, span.end) for span in document.spans if span.entity == IGNORE)
    if not ignored:
        return document
    spans = tuple(span for span in document.spans if span.entity != IGNORE)
    return replace(document, spans=spans, ignored=ignored)


def corpus_of(name: str, documents: Iterable[Document], notes: tuple[str, ...] = ()) -> Corpus:
    by_language: dict[str, list[Document]] = {}
    for document in documents:
        by_language.setdefault(document.language, []).append(document)
    entities = {language: entities_in(by_language[language]) for language in sorted(by_language)}
    return Corpus(name, entities, by_language.__getitem__, notes=notes)


def entities_in(documents: Iterable[Document]) -> list[str]:
    return sorted({span.entity for document in documents for span in document.spans})


def corpus_title(name: str, version: str | None) -> str:
    """With the name that its items have, which the user may have chosen."""
    if not version:
        return name
    return version if version.partition("@")[0] == name else f"{name} ({version})"
