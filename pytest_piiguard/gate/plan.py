"""Lists the items of a run, with the floors that apply to each.

`corpora` has decided which corpora and languages run. The plan asks each check which items it has in those,
and keeps the ones that the `entities` setting leaves in.

An item that has a record and is no longer planned has *vanished*. It stays in the run and is red until its
loss is accepted, since dropping a corpus or a language from the config weakens the gate.
"""

import re
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from ..baseline.folder import recorded_corpora
from ..baseline.manifest import Manifest
from ..baseline.record import Record
from ..config.floors import MASKED, RATE, RESTORED, ROUND_TRIP, VALID, Floor, ruling
from ..config.settings import Config
from ..corpus.sources import PROBES, is_built_in
from ..corpus.store import frozen_versions, open_frozen
from ..detectors.base import TEXT
from ..detectors.registry import GATEWAY
from ..entities import GROUP_OF, Labels, broader, entity_for, group_of, listed_entity
from ..errors import ConfigError, suggest
from ..model import ROUTES, VALID_RESULTS, ItemKey, Unit, language_code
from ..text.printing import listed
from .checks import CHECKS, check_of
from .corpora import Corpora, Flags, UnderTest, codes_of
from .quick import quick_notes
from .verdict import ALPHA

_ACCEPT = "--snapshot-update --piiguard-accept"


class Plan:
    """Lists the items of one detector or pseudonymiser, with the corpora and the floors that go with each."""

    def __init__(
        self,
        config: Config,
        flags: Flags,
        manifest: Manifest | None,
        tested: UnderTest,
        recorded: Collection[ItemKey] = (),
    ) -> None:
        """Plans a run, and refuses one that would check nothing.

        `manifest` is None if nothing has been recorded, and `recorded` has the items that have a record.
        """
        self.config, self.flags, self.tested, self.carrier = config, flags, tested, tested.carrier
        self.containers: Sequence[str] = ()
        """The carrier may use these of Python's containers."""
        self.tries_containers = False
        """If this is true, it uses only those of them that the guard turns out to accept."""
        self.recorded_apis: Sequence[str] | None = None
        """A gateway must still answer in these. If this is None, it is asked which it serves."""
        starts_afresh = True
        if self.carrier and config.settings.baseline is not False:
            from ..carriers.api_files import CHAT
            from ..carriers.containers import CONTAINERS

            takes = manifest.takes if manifest and recorded else ""
            is_recorded = self.carrier.name in (takes, takes.partition(" (")[0])  # a gateway's says more
            starts_afresh = self.tries_containers = not is_recorded or flags.accepts_all
            if tested.takes_objects:
                self.containers = manifest.containers if manifest and is_recorded else CONTAINERS
                self.carrier = self.carrier.with_containers(self.containers)
            if manifest and not starts_afresh:
                self.recorded_apis = manifest.apis or [CHAT]
        self.corpora = corpora = Corpora(config, flags, manifest, tested)
        self.labels = Labels(config.settings.labels_with_own_entities)
        self._recorded = set(recorded)
        self._checks = [
            check
            for check in CHECKS
            if check.role == tested.role and (self.carrier or not check.needs_carrier)
        ]
        self._with_routes = self._units_with_routes(starts_afresh)
        self.items = [
            key for name in corpora.chosen for key in self.items_of(name, corpora.languages_of(name))
        ]
        self.vanished: dict[ItemKey, str] = {}
        """These items have a record and nothing left to check. Each comes with the reason."""
        self._vanished_elsewhere: list[ItemKey] = []
        """The config has dropped these too, but the flags of a shard leave them out."""
        self._untested = list(self._entities_without_values())

    def items_of(self, name: str, languages: Iterable[str]) -> list[ItemKey]:
        """Lists the items of one corpus in some of its languages. Each check says which it has."""
        corpus, keys = self.corpora.open(name), []
        for language in languages:
            for check in self._checks:
                keys += [ItemKey(corpus.name, language, one) for one in check.names(corpus, language)]
        keys = [key for key in keys if key.entity != ROUTES or key.unit in self._with_routes]
        return [key for key in keys if self._is_wanted(key)]

    def _units_with_routes(self, starts_afresh: bool) -> list[Unit]:
        """Says where the item `routes` is: where it was recorded, or else in the first corpus, in English.

        A baseline without it gains it only with an acceptance of the whole gate, or with `restores`.
        """
        corpora, flags = self.corpora, self.flags
        if not (self.carrier and self.carrier.has_routes):
            return []
        units = [key.unit for key in sorted(self._recorded) if key.entity == ROUTES]
        units += [Unit(*corpora.manifest.routes)] if len(corpora.manifest.routes) == 2 else []
        fit = [
            Unit(name, language)
            for name in corpora.chosen
            if not (name == PROBES or corpora.open(name).is_limits or corpora.must_pass(name))
            for language in sorted(corpora.languages_of(name), key=lambda one: one != "en")
        ]
        is_lost = flags.accepts_all and not (flags.corpora or flags.languages) and set(units).isdisjoint(fit)
        if is_lost or (not units and (starts_afresh or self.carrier.restores)):
            return fit[:1]
        return units

    def _is_wanted(self, key: ItemKey) -> bool:
        """Tells whether `entities` leaves the item in. It takes nothing out of a corpus that must pass."""
        wanted = self.config.settings.entities
        if wanted is None or not check_of(key).is_for_an_entity or self.corpora.must_pass(key.corpus):
            return True
        # As with a region, a recorded item stays while its group is named: only an acceptance drops it.
        is_kept = key in self._recorded and not self.flags.accepts_all
        if is_kept and group_of(key.entity) in {self.labels[name] for name in wanted}:
            return True
        return any(self._takes_in(name, key.corpus, key.entity) for name in wanted)

    def _takes_in(self, name: str, corpus: str, entity: str) -> bool:
        """Tells whether a name in `entities` is that of a corpus's entity, or of something wider.

        "SECRET" takes in the `AWS_SECRET_KEY` of `world`, and "PERSON" a corpus's own `NAME`.
        """
        if entity in (name.upper(), self.labels[name]):
            return True
        wider = broader(entity) if is_built_in(self.corpora.table(corpus)) else self.labels.scored_as(entity)
        is_mapped = self.labels[name] != (entity_for(name) or name.upper())
        meant = self.labels[name] if is_mapped else listed_entity(name) or name.upper()
        return meant in (entity, wider, group_of(wider))

    def _entities_without_values(self) -> Iterator[str]:
        """Names the `entities` that this run cannot test.

        A misspelt one would protect nothing, so it is refused.
        """
        if self.config.settings.entities is None or not any(one.is_for_an_entity for one in self._checks):
            return
        present: set[tuple[str, str]] = set()
        for corpus in self.corpora.chosen:
            for language in self.corpora.languages_of(corpus):
                present.update((corpus, entity) for entity in self.corpora.open(corpus).entities[language])
        for name in self.config.settings.entities:
            if any(self._takes_in(name, corpus, entity) for corpus, entity in present):
                continue
            if self.labels[name] not in GROUP_OF and not (self.corpora.unread_files or self.flags.languages):
                hint = suggest(name, {*GROUP_OF, *(entity for _, entity in present)})
                raise (self.config.place / "entities").error(f"there is no entity {name!r}; {hint}")
            yield name

    def as_manifest(self) -> Manifest:
        """Says what this run gates, with everything pending. A recording adds that to the manifest first."""
        corpora, units = {}, {key.unit for key in self.items if key not in self.vanished}
        for name in self.corpora.chosen:
            if languages := sorted(unit.language for unit in units if unit.corpus == name):
                corpora[name] = self.corpora.as_gated(name, tuple(languages))
        takes = self.carrier.name if self.carrier else TEXT
        probes = self.corpora.makes_probes or self.corpora.probing.is_named
        routes = next((tuple(one) for one in self._with_routes if one in units), ())
        return Manifest(
            config=self.config.file_name, takes=takes, routes=routes, probes=probes, corpora=corpora
        )

    # What has vanished

    def add_vanished(self, read: Callable[[ItemKey], Record | None]) -> None:
        """Adds an item, which will fail, for each record that this run no longer plans."""
        codes = codes_of(self.flags.languages)
        for key in sorted(self._recorded.difference(self.items)):
            is_other_corpus = self.flags.corpora and key.corpus not in self.corpora.chosen
            is_other_shards = is_other_corpus or (codes and language_code(key.language) not in codes)
            if check_of(key) not in self._checks or (
                is_other_shards and self.corpora.is_configured(key.unit)
            ):
                continue
            if (record := read(key)) and (reason := self._why_vanished(key, record)):
                if is_other_shards:
                    self._vanished_elsewhere.append(key)
                else:
                    self.vanished[key] = reason
        self.items = _in_order([*self.items, *self.vanished])

    def _why_vanished(self, key: ItemKey, record: Record) -> str | None:
        """Says why a recorded item is not planned. It gives None if the item may be another run's."""
        corpora, settings = self.corpora, self.config.settings
        if record.probes is not None and settings.probes is False:
            return f"{self.config.file_name} has probes = false"
        if key.corpus in corpora.chosen:
            if not self._is_wanted(key):
                return "`entities` no longer names its entity"
            if key.language not in corpora.open(key.corpus).entities:
                return f"{key.corpus} has no {key.language!r} documents left"
            if key.language in corpora.languages_of(key.corpus):
                return f"{key.corpus} has no {key.entity} value left in {key.language!r}"
            if key.language in corpora.configured_languages_of(key.corpus):  # the flags name another region
                return None
        is_unplanned = key.corpus not in (*corpora.configured, *corpora.chosen, ROUND_TRIP, PROBES)
        if is_unplanned and settings.corpora is None and (source := corpora.manifest.of(key.corpus).source):
            return f"the manifest has {source}, which is no longer there"
        may_outlive_probes = key.corpus == PROBES and record.probes is None
        if key.language not in corpora.manifest.of(key.corpus).languages and not may_outlive_probes:
            return f"the manifest no longer has {key.unit}"
        # What was recorded by flags alone, or under another config, may be another CI job's.
        if record.configured_in == self.config.file_name:
            return f"{self.config.file_name} has stopped asking for {key.corpus} in {key.language!r}"
        return None

    # Floors and the paired test

    @property
    def floors(self) -> Sequence[Floor]:
        """Gives the floors that limit a metric of this plan's checks."""
        metrics = {metric for check in self._checks for metric in check.metrics}
        return [floor for floor in self.config.floors if floor.metric in metrics]

    def applies(self, floor: Floor, key: ItemKey) -> bool:
        """Tells whether a floor names an item, and limits a metric that the item has."""
        return floor.matches(key) and floor.metric in check_of(key).metrics

    def floors_for(self, key: ItemKey) -> list[Floor]:
        """Gives the floors that apply to an item. A quick part is too small to be held against any."""
        floors = [] if self.is_cut_down(key) else self._ruling_floors(key)
        if key.entity == ROUTES:
            implied = self._implied_floors_of_routes(key)
            return [*floors, *(one for one in implied if one.metric not in [own.metric for own in floors])]
        if not floors and key.entity == VALID_RESULTS and self.config.settings.baseline is False:
            # With no baseline to excuse it, and no floor that allows it, every invalid result fails.
            return [Floor(key, None, VALID, 1.0, self.config.place / "baseline")]
        return floors

    def _implied_floors_of_routes(self, key: ItemKey) -> Iterator[Floor]:
        """Yields the floors that other settings promise for the routes.

        With no baseline, those are valid results, and no leak at all if a floor on recall allows none.
        """
        if self.carrier and self.carrier.restores:
            yield Floor(key, None, RESTORED, 1.0, self.config.place)
        if self.config.settings.baseline is False:
            yield Floor(key, None, VALID, 1.0, self.config.place / "baseline")
            if any(one.metric == "recall" and one.limit == 1 and not one.tag for one in self.config.floors):
                yield Floor(key, None, MASKED, 1.0, self.config.place / "baseline")

    def is_cut_down(self, key: ItemKey) -> bool:
        """Tells whether this is a quick run that takes only a part of what an item counts."""
        return self.corpora.is_sampled(key.corpus) and check_of(key).is_a_sample

    def _ruling_floors(self, key: ItemKey) -> list[Floor]:
        return ruling(floor for floor in self.config.floors if self.applies(floor, key))

    def alpha(self, name: str) -> float | None:
        """Gives the level of the paired test in a corpus, or None if any loss fails.

        That is Bonferroni's correction over the configured items, so that no selection changes a verdict.
        """
        if self.config.settings.regression == "any":
            return None
        corpus, size = self.corpora.open(name), self._configured_size
        if corpus.is_limits:  # its texts have no noise
            return None
        if name not in self.corpora.configured or not size:
            size += len(self.items_of(name, corpus.entities))
        return ALPHA / size

    @cached_property
    def _configured_size(self) -> int:
        corpora = self.corpora
        return sum(
            len(self.items_of(name, corpora.languages_without_flags(name))) for name in corpora.configured
        )

    # What is left out

    def left_out(self, selected: Container[ItemKey]) -> Iterator[str]:
        """Gives the ids of what is configured and not selected. No file is read just for this."""
        yield from (str(key) for key in (*self.vanished, *self._vanished_elsewhere) if key not in selected)
        corpora, unread = self.corpora, self.corpora.unread_files
        for name in corpora.configured:
            if name in unread:
                yield f"piiguard::{name}"
                continue
            languages = corpora.languages_without_flags(name)
            if corpora.open(name).is_benchmark:  # nor is a language downloaded for it
                unrun = set(languages).difference(corpora.languages_of(name))
                yield from (f"piiguard::{name}::{language}" for language in sorted(unrun))
                languages = corpora.languages_of(name)
            yield from (str(key) for key in self.items_of(name, languages) if key not in selected)

    def notes(self) -> Iterator[str]:
        """Says for the summary what this run has left out or could not test."""
        if self.flags.quick:
            sampled = [name for name in self.corpora.chosen if self.corpora.is_sampled(name)]
            keys = [key for key in self.items if key.corpus in sampled]
            yield from quick_notes(sampled, [floor for key in keys for floor in self._ruling_floors(key)])
        if dropped := listed(str(key.unit) for key in self._vanished_elsewhere):
            yield f"recorded, but gone from the config, which makes the whole gate red: {dropped}"
        if self.carrier and self.carrier.has_routes and self._recorded and not self._with_routes:
            more = ", and any API of a gateway but chats" if self.carrier.name == GATEWAY else ""
            yield f"the baseline lacks `{ROUTES}`{more}; to add that, run the whole gate with {_ACCEPT}"
        if self._untested:
            yield f"in `entities`, but with no value in this run, so not tested: {', '.join(self._untested)}"
        yield from self.corpora.notes()
        for name, table in self.corpora.chosen.items():
            gated = [key.entity for key in self.items if key.corpus == name and key.entity in GROUP_OF]
            if is_built_in(table) and (kept := ", ".join(Labels(self.config.settings.labels).changed(gated))):
                yield f"`labels` maps the detector's {kept}, but {name} is built in and still gates it"


def plan_for_reading(config: Config, flags: Flags, detector: str = "") -> Plan:
    """Plans corpora for the fixtures and the commands, on the versions that the project has recorded."""
    name = detector or config.settings.detector.replace(":", ".")
    return Plan(config, flags, recorded_corpora(config.baseline_folder, name), UnderTest())


def round_trip_plan(
    config: Config, flags: Flags, manifest: Manifest | None, recorded: Collection[ItemKey]
) -> Plan:
    """Plans the items of a pseudonymiser, whose one corpus is `roundtrip`.

    Languages that the corpus lacks are left to the detector. Only if none remains is that an error.
    """
    configured = [one if isinstance(one, str) else one.path for one in config.settings.corpora or ()]
    corpus = ROUND_TRIP
    for names in (configured, flags.corpora):  # the flag comes last, and so decides
        versions = sorted({name for name in names if is_round_trip(name)} - {ROUND_TRIP})
        if len(versions) > 1:
            raise ConfigError(f"{' and '.join(versions)} are versions of one corpus; name one of them")
        corpus = versions[0] if versions else corpus
    if not any(map(is_round_trip, [*configured, *flags.corpora])):
        # No detector runs on that corpus, so a floor of any other metric under it would check nothing.
        for floor in config.floors:
            if floor.pattern.corpus == ROUND_TRIP and floor.metric != RATE:
                raise floor.place.error(
                    f"this floor matches no cell: the checks of the round trip take {RATE}"
                )
    named = config.settings.languages
    settings = replace(
        config.settings, corpora=(corpus,), languages=round_trip_languages(named or ()) or named, probes=False
    )
    flags = replace(flags, corpora=(), languages=round_trip_languages(flags.languages) or flags.languages)
    return Plan(replace(config, settings=settings), flags, manifest, UnderTest("pseudonymiser"), recorded)


def round_trip_languages(wanted: Sequence[str]) -> tuple[str, ...]:
    """Picks the languages that the round trip has documents in."""
    known = open_frozen(frozen_versions()[ROUND_TRIP][-1]).entities
    return tuple(one for one in wanted if language_code(one) in known)


def is_round_trip(name: str) -> bool:
    """Tells whether a corpus is `roundtrip`, with or without a version."""
    return re.fullmatch(rf"{ROUND_TRIP}(@\d+)?", name) is not None


def _in_order(keys: Sequence[ItemKey]) -> list[ItemKey]:
    """Puts the items of each corpus together, and within it those of each language."""
    first: dict[str | Unit, int] = {}
    for number, key in enumerate(keys):
        first.setdefault(key.corpus, number)
        first.setdefault(key.unit, number)
    return sorted(keys, key=lambda key: (first[key.corpus], first[key.unit]))
