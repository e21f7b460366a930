"""Decides which corpora a run takes, on which versions and in which languages, and opens them.

Three sources say what is gated, and the first that speaks decides:

1. The config names corpora, languages and probes.
2. The baseline's manifest has whatever the config leaves out, and the version of each built-in corpus.
3. With no manifest, this release's defaults hold: the newest `core`, `stress` and `fields` in all
   languages, and probes.

That gives the *configured* corpora and languages. The flags may put others in their place for one run, and
those are the *chosen* ones. A run that chooses a part of the configured gate is a *shard*.

Probes count as a corpus, which has no documents until the runner reads them from the baseline.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ..baseline.manifest import GatedCorpus, Manifest
from ..config.floors import ROUND_TRIP
from ..config.settings import FOR_CODE, Config, CorpusTable, Limits
from ..corpus.base import Corpus
from ..corpus.limits import open_limits
from ..corpus.sources import (
    PROBES,
    is_built_in,
    is_limits,
    is_ours,
    is_probes,
    name_of,
    open_corpus,
    path_of,
    resolved,
    source_of,
    tables_for_version,
)
from ..corpus.store import is_frozen, open_frozen
from ..entities import is_renamed
from ..errors import ConfigError, CorpusError, suggest
from ..model import FIELDS, LIMITS, UNKNOWN_LANGUAGE, Document, Unit, language_code, language_tag
from .checks.base import Role
from .quick import quick_part

if TYPE_CHECKING:
    from ..carriers.base import Carrier

DEFAULT_CORPORA = ("core", "stress")
_FALLBACK_LANGUAGE = "en"


@dataclass(frozen=True)
class Flags:
    """Holds what the command line says about one run."""

    folder: Path
    corpora: Sequence[str] = ()
    languages: Sequence[str] = ()
    show_values: bool = False
    quick: bool = False
    records: bool = False
    """The run may write baselines."""
    accepts_a_cause: bool = False
    """It has --piiguard-cause, so it records nothing else."""
    accepts_all: bool = False
    """It has --piiguard-accept for the whole gate, so it may drop what only the baseline still asks for."""


@dataclass(frozen=True)
class UnderTest:
    """Holds what a plan must know of the thing under test, before that is loaded."""

    role: Role = "detector"
    limits: Limits = FOR_CODE
    carrier: "Carrier | None" = None
    is_readable: bool = False
    """It is Python code in this process, so patterns may be found in it."""
    takes_objects: bool = True
    """It can be given Python's own objects, such as a set, and not only JSON."""


class Probing(Enum):
    """Says why a run has probes. Each state allows more than the one before it."""

    OFF = auto()
    RECORDED = auto()
    """The manifest has them, in some languages."""
    JOINING = auto()
    """This recording also makes them from the detector's patterns, in the languages of the other corpora."""
    CONFIGURED = auto()
    """`corpora` names them, so a detector that shows no patterns is searched as a black box."""
    ON_COMMAND_LINE = auto()
    """--piiguard-corpus names them, so a recording without --piiguard-accept searches everything again."""

    @property
    def is_named(self) -> bool:
        return self in (Probing.CONFIGURED, Probing.ON_COMMAND_LINE)


class Corpora:
    """Holds the configured and the chosen corpora of one detector or pseudonymiser."""

    def __init__(self, config: Config, flags: Flags, manifest: Manifest | None, tested: UnderTest) -> None:
        """Chooses the corpora, and refuses a choice that cannot be run.

        `manifest` is None if nothing has been recorded.
        """
        self._config, self._settings, self._flags, self._tested = config, config.settings, flags, tested
        self.manifest, self._is_first = manifest or Manifest(), manifest is None
        self._own_names = {name for name, gated in self.manifest.corpora.items() if gated.source != name}
        """A user's file that was recorded under such a name keeps it, though a built-in corpus has it."""
        self._opened: dict[str, Corpus] = {}

        self.configured = _by_name(self._configured_tables())
        typed = [self._table_for(text) for text in flags.corpora]
        self.probing = self._probing(typed)
        if self._has_unnamed_probes:
            self.configured[PROBES] = CorpusTable(PROBES)
        self.chosen = _by_name(typed) or self.configured
        self._check_languages()
        self._check_pinned()

    def _configured_tables(self) -> list[CorpusTable]:
        """Gives the corpora that the config names, or else those of the manifest, or else the defaults."""
        if (named := self._settings.corpora) is not None:
            return [self._resolved(CorpusTable(one) if isinstance(one, str) else one) for one in named]
        recorded = self.manifest.corpora
        sources = [recorded[name].source for name in recorded if name not in (PROBES, ROUND_TRIP)]
        if not any(sources) and not self.manifest.of(PROBES).source:
            # Floors that were set without a baseline are not meant for values that only a name gives away.
            sources = [*DEFAULT_CORPORA, *[FIELDS] * (self._settings.baseline is not False)]
        floored = [floor.pattern.corpus for floor in self._config.floors]
        sources += [name for name in floored if name in (*DEFAULT_CORPORA, FIELDS)]
        tables = [self._resolved(CorpusTable(source)) for source in dict.fromkeys(sources) if source]
        # The items of a file that is gone vanish, where a file that the config names would be an error.
        return [table for table in tables if (path := path_of(table)) is None or path.exists()]

    def _resolved(self, table: CorpusTable, folder: Path | None = None) -> CorpusTable:
        return resolved(table, folder or self._config.folder, self._own_names)

    def _table_for(self, text: str) -> CorpusTable:
        """Reads a --piiguard-corpus. A configured corpus keeps its options, whether named by name or path."""
        if text in self.configured:
            return self.configured[text]
        table = self._resolved(CorpusTable(text), self._flags.folder)
        return next((one for one in self.configured.values() if one.path == table.path), table)

    def table(self, name: str) -> CorpusTable:
        """Gives the path and the options of a chosen or configured corpus."""
        return self.chosen.get(name) or self.configured[name]

    @property
    def unread_files(self) -> dict[str, Path]:
        """Gives the paths of the configured corpora that this run leaves out and that may not be at hand."""
        return {
            name: path_of(table) or Path(table.path)
            for name, table in self.configured.items()
            if not (name in self.chosen or is_built_in(table) or is_probes(table))
        }

    @cached_property
    def has_private_text(self) -> bool:
        """Tells whether the project gates any text that may not be shown, in this run or in another."""
        tables = [*self.chosen.values(), *self.configured.values()]
        return not self._flags.show_values and not all(map(is_ours, tables))

    def must_pass(self, name: str) -> bool:
        """Tells whether no baseline may excuse a fault in a corpus."""
        table = self.chosen.get(name) or self.configured.get(name)
        return table is not None and table.must_pass

    def open(self, name: str) -> Corpus:
        """Opens a chosen or configured corpus, once."""
        if name not in self._opened:
            self._opened[name] = self._open(self.table(name))
        return self._opened[name]

    def _open(self, table: CorpusTable) -> Corpus:
        if is_probes(table):
            no_entities = dict.fromkeys(self._languages_to_probe(), ())
            return Corpus(PROBES, no_entities, lambda language: (), is_pinned=True)
        if is_limits(table):
            if table != CorpusTable(table.path, must_pass=table.must_pass):
                raise CorpusError(f"{table.path} is built in; its options go in the detector's table")
            return open_limits(self.limits)
        gated = self.manifest.of(name_of(table))
        codes = codes_of(self._asked_languages or gated.languages)
        kept = {label: label for label in self._kept_labels(name_of(table))}
        return open_corpus(
            table,
            self._config.folder,
            labels=kept | dict(self._settings.labels),
            language=codes[0] if len(codes) == 1 and codes != [UNKNOWN_LANGUAGE] else "",
            recorded=gated.version,
        )

    def _kept_labels(self, name: str) -> list[str]:
        """Gives the gold labels that keep their own name as items, and are not mapped to a built-in entity.

        Those are the ones that were recorded so, or before any recording those that a floor names.
        """
        floored = {
            floor.pattern.entity for floor in self._config.floors if floor.pattern.corpus in (name, "*")
        }
        labels = self.manifest.of(name).labels if name in self.manifest.corpora else sorted(floored)
        mapped = {label.upper() for label in self._settings.labels}
        return [label for label in labels if is_renamed(label) and label not in mapped]

    @property
    def limits(self) -> Limits:
        """Sizes the corpus `limits`.

        --piiguard-lang counts only if that corpus runs alone, so that all shards have the same texts.
        """
        is_alone = all(map(is_limits, self.chosen.values()))
        languages = self._asked_languages if is_alone else self._settings.languages
        return self._tested.limits.speaking(codes_of(languages or self.manifest.of(LIMITS).languages))

    def as_gated(self, name: str, languages: tuple[str, ...]) -> GatedCorpus:
        """Describes a chosen corpus for the manifest, with all of these languages pending."""
        table = self.chosen[name]
        # A table of the config may have options, so only the config can ask for that corpus again.
        is_in_config = self._settings.corpora is not None and name in self.configured
        source = "" if is_in_config and path_of(table) else source_of(table, self._config.folder)
        labels = () if is_built_in(table) else tuple(self._kept_labels(name))
        return GatedCorpus(source, self.open(name).version, languages, languages, labels)

    # Languages

    @property
    def _asked_languages(self) -> Sequence[str]:
        return self._flags.languages or self._settings.languages or ()

    def configured_languages_of(self, name: str) -> list[str]:
        """Gives the languages in which a corpus is gated, whatever the flags say."""
        corpus, gated = self.open(name), self.manifest.of(name)
        if named := self._settings.languages:
            # A recorded region stays while its language is named: only an acceptance drops a record.
            codes = [] if self._flags.accepts_all else codes_of(named)
            regions = [one for one in gated.languages if language_code(one) in codes]
            wanted = [*corpus.languages(named), *regions]
        elif gated.languages and corpus.version and not corpus.is_limits:
            is_moving = corpus.version != gated.version  # a newer version may bring regions
            wanted = list(corpus.languages(codes_of(gated.languages)) if is_moving else gated.languages)
            wanted += [
                one.pattern.language for one in self._config.floors if one.pattern.corpus in (name, "*")
            ]
        else:  # the user's own documents never drop out for being in a new language
            wanted = list(corpus.entities)
        return [one for one in corpus.entities if one in wanted]

    def languages_of(self, name: str) -> list[str]:
        """Gives the languages in which this run takes a corpus."""
        corpus = self.open(name)
        configured = chosen = self.configured_languages_of(name)
        if typed := self._flags.languages:
            # "en" is a shard of the configured gate, so it adds no region that the gate leaves out.
            codes, tags = codes_of(configured), set(map(language_tag, typed))
            new = [one for one in corpus.entities if language_code(one) not in codes]
            regions = corpus.languages([tag for tag in tags if tag != language_code(tag)])
            chosen = [one for one in corpus.languages(typed) if one in (*configured, *new, *regions)]
        if self._keeps_all_languages(name):  # every shard runs those that `languages` leaves out
            return [one for one in corpus.entities if one in chosen or one not in configured]
        return chosen

    def languages_without_flags(self, name: str) -> list[str]:
        """Gives the languages in which a run of the whole gate would take a corpus."""
        if self._keeps_all_languages(name):
            return list(self.open(name).entities)
        return self.configured_languages_of(name)

    def _keeps_all_languages(self, name: str) -> bool:
        """Tells whether a corpus holds the user's incidents.

        `languages` takes none of those out of the gate.
        """
        corpus = self.open(name)
        return self.must_pass(name) and not (corpus.is_limits or corpus.is_benchmark)

    def is_configured(self, unit: Unit) -> bool:
        """Tells whether a run without flags takes a corpus and language, or will once that is recorded."""
        codes = codes_of(self._settings.languages or ())
        if codes and language_code(unit.language) not in codes and not self.must_pass(unit.corpus):
            return False
        if unit.corpus in self.configured:
            return True
        joins_the_manifest = self._settings.corpora is None and unit.corpus in self.chosen
        return joins_the_manifest and bool(source_of(self.chosen[unit.corpus], self._config.folder))

    def _languages_in(self, names: Iterable[str]) -> set[str]:
        return {language_code(language) for name in names for language in self.open(name).entities}

    def _check_languages(self) -> None:
        """Refuses a language in which no chosen corpus has a document."""
        present = self._languages_in(self.chosen)
        missing = [code for code in codes_of(self._asked_languages) if code not in present]
        # Choosing one corpus may rightly leave some of the configured languages without documents.
        is_narrowed = self._flags.corpora and not self._flags.languages
        if not missing or (is_narrowed and any(map(self.languages_of, self.chosen))):
            return
        message = f"no {missing[0]!r} documents in {', '.join(self.chosen)}; {suggest(missing[0], present)}"
        if self._flags.languages:
            raise ConfigError(f"--piiguard-lang: {message}")
        raise (self._config.place / "languages").error(message)

    # Probes

    @cached_property
    def makes_probes(self) -> bool:
        """Tells whether a recording makes probes without being told to on the command line."""
        is_wanted = self._is_first or self.manifest.probes
        if self._settings.probes is not None:
            is_wanted = bool(self._settings.probes)
        may_have_patterns = self._tested.is_readable or bool(self._settings.probe_settings.patterns)
        return is_wanted and may_have_patterns and self._settings.baseline is not False

    @property
    def _adds_probes(self) -> bool:
        """Tells whether this run records the whole gate, and makes probes along with it."""
        flags = self._flags
        return self.makes_probes and flags.records and not (flags.corpora or flags.accepts_a_cause)

    @property
    def _has_unnamed_probes(self) -> bool:
        """Tells whether probes count as configured, though `corpora` does not name them."""
        is_off = self._settings.probes is False or self._settings.baseline is False
        if is_off or PROBES in {*self.configured, *self._own_names}:
            return False
        return self._adds_probes or bool(self.manifest.of(PROBES).languages)

    def _probing(self, typed: Sequence[CorpusTable]) -> Probing:
        if PROBES in self._flags.corpora and any(map(is_probes, typed)):
            return Probing.ON_COMMAND_LINE
        if any(map(is_probes, self.configured.values())):
            return Probing.CONFIGURED
        if not self._has_unnamed_probes:
            return Probing.OFF
        return Probing.JOINING if self._adds_probes else Probing.RECORDED

    def _languages_to_probe(self) -> list[str]:
        """Gives the languages that have probes, and those in which this run is to make them.

        There is one for each plain code: "en" stands for "en-GB" too, where a run has both.
        """
        recorded, added = self.manifest.of(PROBES).languages, []
        if self.probing is not Probing.RECORDED:
            for name, table in self.chosen.items():
                if not is_probes(table):
                    asked = self.open(name).languages(self._asked_languages or None)
                    added += sorted(set(self.languages_of(name)).intersection(asked))
        if self.probing.is_named:
            added += codes_of(self._asked_languages)
            if self.probing is Probing.CONFIGURED or not recorded:
                added += codes_of(self._settings.languages or ())
            others = [gated for name, gated in self.manifest.corpora.items() if name != ROUND_TRIP]
            added = (
                added or sorted(one for gated in others for one in gated.languages) or [_FALLBACK_LANGUAGE]
            )
        by_code: dict[str, str] = {}
        for language in (*recorded, *added):
            by_code.setdefault(language_code(language), language)
        return sorted(by_code.values())

    def _check_pinned(self) -> None:
        """Refuses pinned text under settings with which it would check nothing."""
        place = self._config.place
        for name in self.chosen:
            if self.open(name).has_labels:
                continue
            if self._settings.baseline is False:
                raise (place / "baseline").error(f"is false, and only a baseline can pin {name}")
            if self.must_pass(name):
                raise ConfigError(f"{name}: must_pass needs labels, which say what has to be masked")
        if any(map(is_probes, self.chosen.values())) and self._settings.probes is False:
            raise (place / "probes").error(f"is false, but {PROBES} is named as a corpus")

    # Documents

    def is_sampled(self, name: str) -> bool:
        """Tells whether this run takes only the quick part of a corpus. Whatever is not frozen runs whole."""
        return self._flags.quick and is_frozen(self.open(name).version)

    def documents(self, name: str, language: str) -> Sequence[Document]:
        """Gives the documents that this run takes of a corpus in one language."""
        corpus = self.open(name)
        documents = quick_part(corpus, language) if self.is_sampled(name) else corpus.documents(language)
        return [one._replace(private=False) for one in documents] if self._flags.show_values else documents

    def dev_documents(self, unit: Unit) -> Sequence[Document]:
        """Gives the split that the gate does not run. Only a frozen corpus keeps one."""
        version = self.open(unit.corpus).version
        return open_frozen(version, "dev").documents(unit.language) if is_frozen(version) else ()

    def former_documents(self, unit: Unit, version: str) -> Sequence[Document] | None:
        """Gives the documents of the version that a baseline was recorded on, if it can still be had."""
        for table in tables_for_version(self.chosen[unit.corpus], version):
            with suppress(CorpusError):
                former = self._open(table)
                if former.version == version and unit.language in former.entities:
                    return former.documents(unit.language)
        return None

    # Notes for the summary

    def notes(self) -> Iterator[str]:
        """Says which corpora and languages were left out, and what is worth knowing of how one was read."""
        is_set_up = self._settings.corpora or self._settings.languages or not self._is_first
        if is_set_up and (corpora := [name for name in self.configured if name not in self.chosen]):
            yield f"left out by --piiguard-corpus: {', '.join(corpora)}"
        wanted = {code for name in self.chosen for code in codes_of(self.configured_languages_of(name))}
        asked = set(codes_of(self._asked_languages))
        if is_set_up and self._flags.languages and (languages := sorted(wanted - asked)):
            yield f"left out by --piiguard-lang: {', '.join(languages)}"
        for name, table in self.chosen.items():
            yield from self.open(name).notes
            unrun = sorted(self._languages_in([name]) - wanted - asked)
            if unrun and self._settings.languages and not is_built_in(table) and not table.must_pass:
                yield f"left out by `languages`: the {', '.join(unrun)} documents of {name}"


def codes_of(languages: Iterable[str]) -> list[str]:
    """Drops the regions: `codes_of(["en", "en-GB", "pl"])` is `["en", "pl"]`."""
    return list(dict.fromkeys(map(language_code, languages)))


def _by_name(tables: Sequence[CorpusTable]) -> dict[str, CorpusTable]:
    by_name: dict[str, CorpusTable] = {}
    for table in tables:
        if (first := by_name.setdefault(name_of(table), table)) != table:
            raise ConfigError(f"{first.path} and {table.path} are both called {name_of(table)!r}; rename one")
    return by_name
