"""Joins the flags and the config into the corpora and languages of a run, and opens those corpora."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ..config.limits import FOR_CODE, Limits
from ..config.settings import Config, CorpusTable
from ..corpus.base import Corpus
from ..corpus.limits import open_limits
from ..corpus.sources import (
    is_built_in,
    is_limits,
    name_of,
    open_corpus,
    resolved,
    tables_for_version,
    unlabelled_path,
)
from ..corpus.store import open_frozen
from ..errors import ConfigError, CorpusError
from ..model import Document, Unit, language_code
from . import quick


@dataclass(frozen=True)
class Narrowing:
    """What the command line puts in place of the config."""

    folder: Path
    corpora: Sequence[str] = ()
    languages: Sequence[str] = ()
    show_values: bool = False
    quick: bool = False
    limits: Limits = FOR_CODE
    """As the chosen detector's table has them."""


class Scope:
    """The corpora and languages that the config asks for, and those of them that this run has chosen."""

    def __init__(self, config: Config, narrowing: Narrowing, pinned: Callable[[str], str | None]) -> None:
        """`pinned` gives the version of a built-in corpus that the baseline was recorded on."""
        self.config, self._narrowing, self._pinned = config, narrowing, pinned
        settings = config.settings
        self.configured_languages = _codes(settings.languages or ())
        self.languages = _codes(narrowing.languages) or self.configured_languages
        tables = [CorpusTable(one) if isinstance(one, str) else one for one in settings.corpora]
        tables = [resolved(table, config.folder) for table in tables]
        self._configured = _by_name([*tables, *self._unnamed_tables(tables)])
        self._chosen = _by_name([self._table_for(text) for text in narrowing.corpora]) or self._configured
        self._opened: dict[str, Corpus] = {}

    def _unnamed_tables(self, named: Collection[CorpusTable]) -> list[CorpusTable]:
        """Corpora that count as configured, though `corpora` does not name them."""
        return []

    def _table_for(self, text: str) -> CorpusTable:
        """A configured corpus keeps its options when the command line names it, by name or by path."""
        table = resolved(CorpusTable(text), self._narrowing.folder)
        by_path = {one.path: one for one in self._configured.values()}
        return self._configured.get(text) or by_path.get(table.path) or table

    @property
    def corpora(self) -> list[str]:
        return list(self._chosen)

    @property
    def configured_corpora(self) -> list[str]:
        return list(self._configured)

    @property
    def unread_files(self) -> dict[str, Path]:
        """The configured corpora of the user's own that this run leaves out. They may not be at hand."""
        unchosen = {name: table for name, table in self._configured.items() if name not in self._chosen}
        own = {name: table for name, table in unchosen.items() if not is_built_in(table)}
        return {name: Path(unlabelled_path(table) or table.path) for name, table in own.items()}

    @property
    def config_name(self) -> str:
        path = self.config.place.path
        return path.name if path else ""

    def must_pass(self, corpus: str) -> bool:
        table = self._chosen.get(corpus) or self._configured.get(corpus)
        return table is not None and table.must_pass

    def languages_to_run(self, corpus: str, among: Sequence[str] | None) -> list[str]:
        """Gives a corpus's languages that are among some. `languages` takes no incident out of the gate.

        So one that must pass also keeps those that the config does not name, in every shard.
        """
        opened = self.corpus(corpus)
        wanted = opened.languages(among)
        if not self.must_pass(corpus) or opened.checks or opened.is_benchmark:
            return wanted
        configured = opened.languages(self.configured_languages)
        return [one for one in opened.languages() if one in wanted or one not in configured]

    def path(self, corpus: str) -> Path:
        return Path(self._chosen[corpus].path)

    def corpus(self, name: str) -> Corpus:
        if name not in self._opened:
            self._opened[name] = self._open(self._chosen.get(name) or self._configured[name])
        return self._opened[name]

    @property
    def limits(self) -> Limits:
        """--piiguard-lang counts only if `limits` runs alone: no shard is to get items of its own."""
        is_alone = all(map(is_limits, self._chosen.values()))
        return self._narrowing.limits.speaking(self.languages if is_alone else self.configured_languages)

    def _open(self, table: CorpusTable) -> Corpus:
        if is_limits(table):
            if table != CorpusTable(table.path, must_pass=table.must_pass):
                raise CorpusError(f"{table.path} is built in; its options go in the detector's table")
            return open_limits(self.limits)
        return open_corpus(
            table,
            self.config.folder,
            labels=self.config.settings.labels,
            language=self.languages[0] if self.languages and len(self.languages) == 1 else "",
            pinned=self._pinned,
        )

    def _languages_in(self, corpora: Iterable[str]) -> set[str]:
        return {language_code(language) for name in corpora for language in self.corpus(name).entities}

    def is_sampled(self, corpus: str) -> bool:
        """Whether this run takes only the quick part of the corpus."""
        return self._narrowing.quick and quick.is_sampled(self.corpus(corpus))

    def documents(self, corpus: str, language: str) -> Sequence[Document]:
        documents = self.corpus(corpus).documents(language)
        if self.is_sampled(corpus):
            documents = quick.part_of(self.corpus(corpus), language, documents)
        if self._narrowing.show_values:
            return [replace(one, private=False) for one in documents]
        return documents

    def tagged(self, document: Document) -> Document:
        """With every tag that it will have in a run. A carrier adds some."""
        return document

    def dev_documents(self, unit: Unit) -> Sequence[Document]:
        """The split that the gate does not run. Only a built-in corpus keeps one."""
        if not is_built_in(self._chosen[unit.corpus]):
            return ()
        return open_frozen(self.corpus(unit.corpus).version, "dev").documents(unit.language)

    def former_documents(self, unit: Unit, version: str) -> Sequence[Document] | None:
        """Those of the version that a baseline was recorded on, if it can still be had."""
        for table in tables_for_version(self._chosen[unit.corpus], version):
            with suppress(CorpusError):
                former = self._open(table)
                if former.version == version and unit.language in former.entities:
                    return former.documents(unit.language)
        return None


def _codes(languages: Sequence[str]) -> tuple[str, ...] | None:
    return tuple(dict.fromkeys(map(language_code, languages))) or None


def _by_name(tables: Sequence[CorpusTable]) -> Mapping[str, CorpusTable]:
    by_name: dict[str, CorpusTable] = {}
    for table in tables:
        if (first := by_name.setdefault(name_of(table), table)) != table:
            raise ConfigError(f"{first.path} and {table.path} are both called {name_of(table)!r}; rename one")
    return by_name
