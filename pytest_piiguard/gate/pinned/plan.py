"""Decides in which languages a run has `probes`: where they are named, recorded or due."""

from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from ...config.settings import Config, CorpusTable, ProbeSettings
from ...corpus.base import Corpus
from ...corpus.sources import PROBES, is_probes, name_of
from ...errors import ConfigError
from ...model import PINNED, ItemKey, language_code
from ...text.printing import listed
from ..baseline import Record
from ..plan import Plan
from ..scope import Narrowing

_FALLBACK_LANGUAGE = "en"


class History(NamedTuple):
    """The languages that a detector's folder of baselines has."""

    gated: Collection[str] = ()
    probed: Collection[str] = ()
    """Those in which probes were recorded, even if their file has been deleted since."""


class PinningPlan(Plan):
    def __init__(
        self,
        config: Config,
        narrowing: Narrowing,
        pinned: Callable[[str], str | None],
        history: History,
        records: bool,
        is_readable: bool,
    ) -> None:
        """`is_readable` says that patterns may be found in the detector."""
        self.history = history
        probes = config.settings.probes
        self.probe_settings = probes if isinstance(probes, ProbeSettings) else ProbeSettings()
        may_have_patterns = is_readable or bool(self.probe_settings.patterns)
        is_new_or_has_probes = bool(history.probed) or not history.gated
        self._may_join = records and may_have_patterns and is_new_or_has_probes and not narrowing.corpora
        self._joined = False
        super().__init__(config, narrowing, pinned)
        for name in self.corpora:
            if self.corpus(name).is_pinned and config.settings.baseline is False:
                raise (config.place / "baseline").error(f"is false, and only a baseline can pin {name}")
            if self.corpus(name).is_pinned and self.must_pass(name):
                raise ConfigError(f"{name}: must_pass needs labels, which say what has to be masked")
        if self.has_probes and config.settings.probes is False:
            raise (config.place / "probes").error(f"is false, but {PROBES} is named as a corpus")

    @property
    def has_probes(self) -> bool:
        return PROBES in self._chosen and is_probes(self._chosen[PROBES])

    @property
    def probes_are_named(self) -> bool:
        """By a flag or in `corpora`. Only then may the detector be searched as a black box."""
        return self.has_probes and (self.probes_are_typed or not self._joined)

    @property
    def probes_are_typed(self) -> bool:
        return PROBES in self._narrowing.corpora

    def _unnamed_tables(self, named: Collection[CorpusTable]) -> list[CorpusTable]:
        settings = self.config.settings
        if settings.probes is False or settings.baseline is False or PROBES in map(name_of, named):
            return []
        self._joined = bool(self.history.probed) or self._may_join
        return [CorpusTable(PROBES)] if self._joined else []

    def _open(self, table: CorpusTable) -> Corpus:
        if not is_probes(table):
            return super()._open(table)
        # One for each plain code: "en" stands for "en-GB" too, where a run has both.
        by_code = {language_code(language): language for language in self.history.probed}
        for language in sorted(self._languages_to_probe()):
            by_code.setdefault(language_code(language), language)
        languages = dict.fromkeys(sorted(by_code.values()), ())
        return Corpus(PROBES, languages, lambda language: (), is_pinned=True)

    def _languages_to_probe(self) -> Collection[str]:
        gated, probed = self.history
        if self._joined and not self.probes_are_typed and not self._may_join:
            return ()
        others = set()
        for name, table in self._chosen.items():
            if not is_probes(table):
                others.update(self.corpus(name).languages(self.languages))
        if self._joined and not self.probes_are_typed:
            return _without_codes(others, gated)
        if self.languages:
            named = {*self.languages, *(() if self._joined else self.configured_languages or ())}
            return [*others, *_without_codes(named, others)]
        return others or gated or probed or [_FALLBACK_LANGUAGE]

    @property
    def unread_files(self) -> dict[str, Path]:
        unread = super().unread_files
        return {name: path for name, path in unread.items() if not is_probes(self._configured[name])}

    def _why_vanished(self, key: ItemKey, record: Record) -> str | None:
        if key.corpus == PROBES and key.entity == PINNED and self.config.settings.probes is False:
            return f"{self.config_name} has probes = false"
        return super()._why_vanished(key, record)

    def invitation(self, command: str) -> Iterator[str]:
        """The one line for a project that was recorded without probes. `command` starts this run."""
        if self.config.settings.probes is False or self._narrowing.corpora or self.probes_are_named:
            return
        if PROBES in self._configured and not self.has_probes:  # a file of the user's has that name
            return
        languages = {key.language for key in self.items if not self.must_pass(key.corpus)}
        recorded = languages.intersection(self.history.gated)
        if lacking := _without_codes(recorded, self.history.probed):
            where = f" in {listed(lacking)}" if self.history.probed else ""
            record = f"{command} --piiguard-corpus={PROBES} piiguard --snapshot-update"
            yield f"to also pin what this detector masks{where}: {record} (or set probes = false)"


def _without_codes(languages: Collection[str], others: Collection[str]) -> list[str]:
    """Those of the languages whose plain code none of the others has."""
    codes = set(map(language_code, others))
    return sorted(language for language in languages if language_code(language) not in codes)
