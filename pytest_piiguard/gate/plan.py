"""Joins the flags and the config into what is to be run, and refuses what would check nothing."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path

from ..config.floors import Floor, Tag
from ..config.settings import Config, CorpusTable
from ..corpus.base import Corpus
from ..corpus.sources import is_built_in, name_of, open_corpus, resolved, tables_for_version
from ..corpus.store import open_frozen
from ..entities import GROUP_OF, Labels
from ..errors import ConfigError, CorpusError, suggest
from ..model import Document, ItemKey, language_code
from .baseline import Record
from .verdict import alpha_for


@dataclass(frozen=True)
class Narrowing:
    """What the command line puts in place of the config."""

    folder: Path
    corpora: Sequence[str] = ()
    languages: Sequence[str] = ()
    show_values: bool = False


class Plan:
    def __init__(
        self, config: Config, narrowing: Narrowing, pinned: Callable[[str], str | None] = lambda name: None
    ) -> None:
        self.config, self._narrowing, self._pinned = config, narrowing, pinned
        settings = config.settings
        self._configured_languages = _codes(settings.languages or ())
        self.languages = _codes(narrowing.languages) or self._configured_languages
        tables = [CorpusTable(one) if isinstance(one, str) else one for one in settings.corpora]
        self._configured = _by_name([resolved(table, config.folder) for table in tables])
        self._chosen = _by_name([self._table_for(text) for text in narrowing.corpora]) or self._configured
        self._opened: dict[str, Corpus] = {}
        self.items = [key for name in self._chosen for key in self.corpus(name).items(self.languages)]
        self._check_languages()
        self.vanished: dict[ItemKey, str] = {}
        """Items that have a baseline and nothing left to check, each with the reason."""

    @property
    def corpora(self) -> list[str]:
        return list(self._chosen)

    @property
    def config_name(self) -> str:
        path = self.config.place.path
        return path.name if path else ""

    def is_configured(self, key: ItemKey) -> bool:
        """Whether the config asks for the item's corpus and language, whatever the command line says."""
        return key.corpus in self._configured and _is_among(key.language, self._configured_languages)

    def add_vanished(self, recorded: Iterable[ItemKey], read: Callable[[ItemKey], Record | None]) -> None:
        """Makes an item of each baseline whose evidence this run would otherwise drop in silence."""
        narrowing = self._narrowing
        for key in sorted(set(recorded).difference(self.items)):
            if narrowing.corpora and key.corpus not in self._chosen:
                continue
            if narrowing.languages and not _is_among(key.language, self.languages):
                continue
            if (record := read(key)) and (reason := self._why_vanished(key, record)):
                self.vanished[key] = reason
        self.items = _in_order([*self.items, *self.vanished])

    def _why_vanished(self, key: ItemKey, record: Record) -> str | None:
        if key.corpus in self._chosen:
            if key.language not in self.corpus(key.corpus).entities:
                return f"{key.corpus} has no {key.language!r} documents left"
            if _is_among(key.language, self.languages):
                return f"{key.corpus} has no {key.entity} value left in {key.language!r}"
        # What was recorded by flags alone, or under another config, may be another CI job's.
        if record.configured_in and record.configured_in == self.config_name:
            return f"{self.config_name} has stopped asking for {key.corpus} in {key.language!r}"
        return None

    def former_documents(self, corpus: str, language: str, version: str) -> Sequence[Document] | None:
        """Those of the version that a baseline was recorded on, if it can still be had."""
        for table in tables_for_version(self._chosen[corpus], version):
            with suppress(CorpusError):
                former = self._open(table)
                if former.version == version and language in former.entities:
                    return former.documents(language)
        return None

    @property
    def floors(self) -> Sequence[Floor]:
        return [floor for floor in self.config.floors if not floor.is_round_trip]

    def corpus(self, name: str) -> Corpus:
        if name not in self._opened:
            self._opened[name] = self._open(self._chosen.get(name) or self._configured[name])
        return self._opened[name]

    def _open(self, table: CorpusTable) -> Corpus:
        return open_corpus(
            table,
            self.config.folder,
            labels=self.config.settings.labels,
            language=self.languages[0] if self.languages and len(self.languages) == 1 else "",
            pinned=self._pinned,
        )

    def _languages_in(self, corpora: Iterable[str]) -> set[str]:
        return {language_code(language) for name in corpora for language in self.corpus(name).entities}

    def path(self, corpus: str) -> Path:
        return Path(self._chosen[corpus].path)

    def documents(self, corpus: str, language: str) -> Sequence[Document]:
        documents = self.corpus(corpus).documents(language)
        return (
            [replace(one, private=False) for one in documents] if self._narrowing.show_values else documents
        )

    def dev_documents(self, corpus: str, language: str) -> Sequence[Document]:
        """Only a built-in corpus keeps a split that the gate does not run."""
        if not is_built_in(self._chosen[corpus]):
            return ()
        return open_frozen(self.corpus(corpus).version, "dev").documents(language)

    def alpha(self, corpus: str) -> float | None:
        """Counts the configured items, so that neither selection nor workers change a verdict."""
        if self.config.settings.regression == "any":
            return None
        own = [] if corpus in self._configured else self.corpus(corpus).items()
        return alpha_for([*self._configured_items, *own] or self.corpus(corpus).items())

    def notes(self) -> Iterator[str]:
        """What was left out, and what is worth knowing about how a corpus was read."""
        if corpora := [name for name in self._configured if name not in self._chosen]:
            yield f"left out by --piiguard-corpus: {', '.join(corpora)}"
        present = self._languages_in(self._chosen)
        wanted = present.intersection(self._configured_languages or present)
        if languages := sorted(wanted.difference(self.languages or wanted)):
            yield f"left out by --piiguard-lang: {', '.join(languages)}"
        for name, table in self._chosen.items():
            corpus = self.corpus(name)
            yield from corpus.notes
            if is_built_in(table):
                gated = [key.entity for key in self.items if key.corpus == name and key.entity in GROUP_OF]
                if kept := ", ".join(Labels(self.config.settings.labels).changed(gated)):
                    yield f"`labels` maps the detector's {kept}, but {name} is built in and still gates it"
            unrun = sorted(self._languages_in([name]) - wanted - set(self.languages or ()))
            if unrun and not is_built_in(table):
                yield f"left out by `languages`: the {', '.join(unrun)} documents of {name}"

    def left_out(self, selected: Container[ItemKey]) -> Iterator[str]:
        """The ids of what is configured and not selected. A file that was left out is not read for this."""
        for name, table in self._configured.items():
            if name in self._chosen or is_built_in(table):
                corpus, languages = self.corpus(name), self._configured_languages
                if corpus.is_benchmark and self.languages:  # nor is a language downloaded for it
                    unrun = set(corpus.entities).intersection(languages or corpus.entities) - {
                        *self.languages
                    }
                    yield from (f"piiguard::{name}::{language}" for language in sorted(unrun))
                    languages = self.languages
                keys = corpus.items(languages)
                yield from (str(key) for key in keys if key not in selected)
            else:
                yield f"piiguard::{name}"

    def check_floors(self) -> None:
        """A floor that applies to nothing is most likely misspelt, and would pass for ever."""
        unread = [name for name, table in self._configured.items() if not is_built_in(table)]
        unread = [name for name in unread if name not in self._chosen]  # left out, and perhaps not at hand
        keys = list(self.items)
        for name in {**self._configured, **self._chosen}.keys() - set(unread):
            languages = self._configured_languages
            if self.corpus(name).is_benchmark:  # each further language is a download
                named = {one.pattern.language for one in self.floors if one.pattern.corpus in ("*", name)}
                languages = tuple(named.intersection(languages or named))
            keys += self.corpus(name).items(languages)
        keys = sorted(set(keys))
        for floor in self.floors:
            if floor.pattern.corpus in unread:
                continue
            try:
                self._check_floor(floor, keys)
            except ConfigError:
                if floor.pattern.corpus != "*" or not unread:
                    raise
                # It may be meant for a file that was left out. If that excused it, no shard would check it.
                if all(Path(self._configured[name].path).exists() for name in unread):
                    rest = [self.corpus(name).items(self._configured_languages) for name in unread]
                    self._check_floor(floor, list(chain(keys, *rest)))

    def _check_floor(self, floor: Floor, keys: Sequence[ItemKey]) -> None:
        matching = [key for key in keys if floor.matches(key)]
        if not matching:
            raise floor.place.error(f"this floor matches no cell: {_why_not(floor, keys)}")
        if floor.tag:
            self._check_tag(floor, matching)

    def _check_tag(self, floor: Floor, keys: Sequence[ItemKey]) -> None:
        assert floor.tag
        if any(floor.tag in self._tags(floor, key) for key in keys):
            return
        known = {tag for key in keys for tag in self._tags(floor, key, shown=True)}
        raise floor.place.error(
            f"no value has this tag; {suggest('='.join(floor.tag), map('='.join, known))}"
        )

    def _tags(self, floor: Floor, key: ItemKey, shown: bool = False) -> Iterator[Tag]:
        for document in self.corpus(key.corpus).documents(key.language):
            if floor.is_ceiling:
                tags = [{**one.tags, "kind": one.kind} for one in document.negatives]
            else:
                tags = [dict(span.tags) for span in document.spans if span.entity == key.entity]
            for own in tags:
                both = {**document.tags, **own}
                yield from (document.shown_tags(both) if shown else both).items()

    @cached_property
    def _configured_items(self) -> list[ItemKey]:
        return [
            key for name in self._configured for key in self.corpus(name).items(self._configured_languages)
        ]

    def _table_for(self, text: str) -> CorpusTable:
        """A configured corpus keeps its options when the command line names it, by name or by path."""
        table = resolved(CorpusTable(text), self._narrowing.folder)
        by_path = {one.path: one for one in self._configured.values()}
        return self._configured.get(text) or by_path.get(table.path) or table

    def _check_languages(self) -> None:
        present = self._languages_in(self._chosen)
        missing = [language for language in self.languages or () if language not in present]
        # Choosing one corpus may rightly leave some of the configured languages without documents.
        if missing and not (self.items and self._narrowing.corpora and not self._narrowing.languages):
            message = (
                f"no {missing[0]!r} documents in {', '.join(self._chosen)}; {suggest(missing[0], present)}"
            )
            if self._narrowing.languages:
                raise ConfigError(f"--piiguard-lang: {message}")
            raise (self.config.place / "languages").error(message)


def _codes(languages: Sequence[str]) -> tuple[str, ...] | None:
    return tuple(dict.fromkeys(map(language_code, languages))) or None


def _is_among(language: str, codes: Sequence[str] | None) -> bool:
    return codes is None or language_code(language) in codes


def _in_order(keys: Iterable[ItemKey]) -> list[ItemKey]:
    """With the items of each corpus together, and within it those of each language."""
    corpora: dict[str, dict[str, list[ItemKey]]] = {}
    for key in keys:
        corpora.setdefault(key.corpus, {}).setdefault(key.language, []).append(key)
    return [key for languages in corpora.values() for own in languages.values() for key in own]


def _by_name(tables: Sequence[CorpusTable]) -> Mapping[str, CorpusTable]:
    by_name: dict[str, CorpusTable] = {}
    for table in tables:
        if (first := by_name.setdefault(name_of(table), table)) != table:
            raise ConfigError(f"{first.path} and {table.path} are both called {name_of(table)!r}; rename one")
    return by_name


def _why_not(floor: Floor, keys: Sequence[ItemKey]) -> str:
    for level, (what, wanted) in enumerate(zip(ItemKey._fields, floor.pattern, strict=True)):
        known = {key[level] for key in keys}
        if wanted != "*" and wanted not in known:
            return f"there is no {what} {wanted!r}; {suggest(wanted, known)}"
        keys = [key for key in keys if wanted in ("*", key[level])]
    return "the corpus has no gold values there"
