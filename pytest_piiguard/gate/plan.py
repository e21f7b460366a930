"""Lists the items that the corpora of a run give, and refuses what would check nothing."""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import cached_property

from ..config.floors import Floor, ruling
from ..config.settings import Config
from ..corpus.sources import is_built_in
from ..entities import GROUP_OF, Labels, broader, group_of, listed_entity
from ..errors import ConfigError, suggest
from ..model import ItemKey, Unit, language_code
from ..text.printing import listed
from . import quick
from .baseline import Record
from .kinds import DETECTOR_KINDS
from .kinds.base import Kind, kind_among
from .scope import Narrowing, Scope
from .verdict import alpha_for


class Plan(Scope):
    """The items of one run, with the floors that decide each and notes on what was left out."""

    kinds: Sequence[Kind] = DETECTOR_KINDS

    def __init__(
        self, config: Config, narrowing: Narrowing, pinned: Callable[[str], str | None] = lambda name: None
    ) -> None:
        super().__init__(config, narrowing, pinned)
        self._labels = Labels(config.settings.labels_with_own_entities)
        self._untested: list[str] = []
        self.items: list[ItemKey] = []
        for name in self._chosen:
            self.items += self.items_of(name, self.languages)
        self._check_languages()
        self._check_entities()
        self.vanished: dict[ItemKey, str] = {}
        """Items that have a baseline and nothing left to check, each with the reason."""
        self._vanished_elsewhere: list[ItemKey] = []
        """Those that the config has dropped, and that the flags of a shard leave out."""

    def items_of(self, name: str, languages: Sequence[str] | None = None) -> list[ItemKey]:
        """Those of one corpus: every kind says which it has in each language."""
        corpus, keys = self.corpus(name), []
        for language in self.languages_to_run(name, languages):
            for kind in self.kinds:
                keys += [ItemKey(corpus.name, language, one) for one in kind.names(corpus, language)]
        return [key for key in keys if self._is_wanted(key)]

    def _is_wanted(self, key: ItemKey) -> bool:
        """Whether `entities` leaves the item in. It takes nothing out of a corpus that must pass."""
        wanted = self.config.settings.entities
        if wanted is None or not self.kind_of(key).is_for_an_entity or self.must_pass(key.corpus):
            return True
        return any(self._takes_in(name, key.corpus, key.entity) for name in wanted)

    def _takes_in(self, name: str, corpus: str, entity: str) -> bool:
        """Tells whether a name in `entities` is that of a corpus's entity, or of something wider.

        "SECRET" takes in the `AWS_SECRET_KEY` of `world`, and "PERSON" a corpus's own `NAME`.
        """
        if self._labels[name] in (entity, group_of(entity)) or name.upper() == entity:
            return True
        is_ours = is_built_in(self._chosen.get(corpus) or self._configured[corpus])
        wider = broader(entity) if is_ours else self._labels.meaning(entity)
        return (listed_entity(name) or self._labels[name]) in (entity, wider, group_of(wider))

    def _check_entities(self) -> None:
        """A misspelt entity would be protected by nothing, and nobody would be told."""
        if self.config.settings.entities is None or not any(kind.is_for_an_entity for kind in self.kinds):
            return
        present: set[tuple[str, str]] = set()
        for corpus in self._chosen:
            for language in self.languages_to_run(corpus, self.languages):
                present.update((corpus, entity) for entity in self.corpus(corpus).entities[language])
        for name in self.config.settings.entities:
            if any(self._takes_in(name, corpus, entity) for corpus, entity in present):
                continue
            if self._labels[name] not in GROUP_OF and not (self.unread_files or self._narrowing.languages):
                known = {*GROUP_OF, *(entity for _, entity in present)}
                problem = f"there is no entity {name!r}; {suggest(name, known)}"
                raise (self.config.place / "entities").error(problem)
            self._untested.append(name)

    def kind_of(self, key: ItemKey) -> Kind:
        return kind_among(self.kinds, key)

    def is_configured(self, key: ItemKey) -> bool:
        """Whether the config asks for the item's corpus and language, whatever the command line says."""
        is_in_language = self.must_pass(key.corpus) or _is_among(key.language, self.configured_languages)
        return key.corpus in self._configured and is_in_language

    def add_vanished(self, recorded: Iterable[ItemKey], read: Callable[[ItemKey], Record | None]) -> None:
        """Makes an item of each baseline whose evidence this run would otherwise drop in silence."""
        narrowing = self._narrowing
        for key in sorted(set(recorded).difference(self.items)):
            is_other_corpus = narrowing.corpora and key.corpus not in self._chosen
            is_other_language = narrowing.languages and not _is_among(key.language, self.languages)
            if is_other_corpus or is_other_language:
                if not self.is_configured(key) and (record := read(key)) and self._why_vanished(key, record):
                    self._vanished_elsewhere.append(key)
            elif (record := read(key)) and (reason := self._why_vanished(key, record)):
                self.vanished[key] = reason
        self.items = _in_order([*self.items, *self.vanished])

    def baseline_for(self, key: ItemKey, old: Record, new: Record) -> Record:
        """As much of an item's baseline as speaks of the documents that were run."""
        if not self.is_sampled(key.corpus):
            return old
        return quick.baseline_within(self.corpus(key.corpus), key, self.kind_of(key), old, new)

    def _why_vanished(self, key: ItemKey, record: Record) -> str | None:
        if key.corpus in self._chosen and not self._is_wanted(key):
            return "`entities` no longer names its entity"
        if key.corpus in self._chosen:
            if key.language not in self.corpus(key.corpus).entities:
                return f"{key.corpus} has no {key.language!r} documents left"
            if key.language in self.languages_to_run(key.corpus, self.languages):
                return f"{key.corpus} has no {key.entity} value left in {key.language!r}"
        # What was recorded by flags alone, or under another config, may be another CI job's.
        if record.configured_in and record.configured_in == self.config_name:
            return f"{self.config_name} has stopped asking for {key.corpus} in {key.language!r}"
        return None

    @property
    def floors(self) -> Sequence[Floor]:
        """Those that limit a metric of this plan's kinds."""
        return [one for one in self.config.floors if any(one.metric in kind.metrics for kind in self.kinds)]

    def applies(self, floor: Floor, key: ItemKey) -> bool:
        return floor.matches(key) and floor.metric in self.kind_of(key).metrics

    def floors_for(self, key: ItemKey) -> list[Floor]:
        """Those that decide the item. The rate of a part says nothing certain of a floor under the whole."""
        return [] if self.is_sampled(key.corpus) else self._ruling_floors(key)

    def _ruling_floors(self, key: ItemKey) -> list[Floor]:
        return ruling(floor for floor in self.config.floors if self.applies(floor, key))

    def alpha(self, corpus: str) -> float | None:
        """The level of the paired test. It counts the configured items, so no selection changes a verdict."""
        if self.config.settings.regression == "any" or self.corpus(corpus).checks:  # `limits` has no noise
            return None
        own = [] if corpus in self._configured else self.items_of(corpus)
        return alpha_for([*self._configured_items, *own] or self.items_of(corpus))

    def notes(self) -> Iterator[str]:
        """What was left out, and what is worth knowing about how a corpus was read."""
        if self._narrowing.quick:
            yield from self._quick_notes()
        if corpora := [name for name in self._configured if name not in self._chosen]:
            yield f"left out by --piiguard-corpus: {', '.join(corpora)}"
        if dropped := listed(str(key.unit) for key in self._vanished_elsewhere):
            yield f"recorded, but gone from the config, which makes the whole gate red: {dropped}"
        if self._untested:
            yield f"in `entities`, but with no value in this run, so not tested: {', '.join(self._untested)}"
        present = self._languages_in(self._chosen)
        wanted = present.intersection(self.configured_languages or present)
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
            if unrun and not is_built_in(table) and not table.must_pass:
                yield f"left out by `languages`: the {', '.join(unrun)} documents of {name}"

    def _quick_notes(self) -> Iterator[str]:
        sampled = [name for name in self._chosen if self.is_sampled(name)]
        floors = []
        for key in self.items:
            if key.corpus in sampled:
                floors += self._ruling_floors(key)
        return quick.notes(sampled, floors)

    def left_out(self, selected: Container[ItemKey]) -> Iterator[str]:
        """The ids of what is configured and not selected. A file that was left out is not read for this."""
        yield from (str(key) for key in (*self.vanished, *self._vanished_elsewhere) if key not in selected)
        unread = self.unread_files
        for name in self._configured:
            if name in unread:
                yield f"piiguard::{name}"
                continue
            languages = self.configured_languages
            if self.corpus(name).is_benchmark and self.languages:  # nor is a language downloaded for it
                unrun = set(self.corpus(name).languages(languages)).difference(self.languages)
                yield from (f"piiguard::{name}::{language}" for language in sorted(unrun))
                languages = self.languages
            yield from (str(key) for key in self.items_of(name, languages) if key not in selected)

    @cached_property
    def _configured_items(self) -> list[ItemKey]:
        keys = []
        for name in self._configured:
            keys += self.items_of(name, self.configured_languages)
        return keys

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


def _is_among(language: str, codes: Sequence[str] | None) -> bool:
    return codes is None or language_code(language) in codes


def _in_order(keys: Sequence[ItemKey]) -> list[ItemKey]:
    """With the items of each corpus together, and within it those of each language."""
    first: dict[str | Unit, int] = {}
    for number, key in enumerate(keys):
        first.setdefault(key.corpus, number)
        first.setdefault(key.unit, number)
    return sorted(keys, key=lambda key: (first[key.corpus], first[key.unit]))
