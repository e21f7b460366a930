"""Defines the manifest, the small file that says what a detector's baseline gates.

A run gates what the config names, takes the rest from the manifest, and with no manifest takes this release's
defaults. That is all the version logic there is. A recording writes the manifest before its first item, so
one that is interrupted or narrowed by `-k` leaves the rest marked as *pending*, and later runs ask for it.
"""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import reduce

import msgspec

from ..corpus.store import is_frozen
from ..detectors.base import TEXT
from ..entities import is_renamed
from ..errors import BaselineError
from ..model import ItemKey, Unit
from .merging import sides_of
from .record import OWN, Record

MANIFEST = "manifest.json"
FORMAT = 3


@dataclass(frozen=True)
class GatedCorpus:
    """Says how one corpus is gated."""

    source: str = ""
    """This is what `corpora` would name to get it. It is empty if only a table of the config can say that."""
    version: str = ""
    languages: tuple[str, ...] = ()
    pending: tuple[str, ...] = ()
    """Nothing is recorded yet in these of its languages."""
    labels: tuple[str, ...] = ()
    """These gold labels have items of their own, though our tables have an entity for them."""


@dataclass(frozen=True)
class Manifest:
    """Says what is gated for one detector or pseudonymiser."""

    format: int = FORMAT
    config: str = ""
    """This names the config file under which it was first recorded."""
    takes: str = TEXT
    containers: tuple[str, ...] = ()
    """The guard accepted these of Python's containers when it was first recorded, so texts travel in them."""
    apis: tuple[str, ...] = ()
    """A gateway answered in these when it was recorded. If there are none, that was only chat."""
    routes: tuple[str, ...] = ()
    """This is the corpus and the language that have the item `routes`, if any has."""
    probes: bool = False
    """A recording makes probes, in the languages of the other corpora."""
    corpora: Mapping[str, GatedCorpus] = field(default_factory=dict)

    @property
    def text(self) -> str:
        ordered = replace(self, corpora=dict(sorted(self.corpora.items())))
        written = {name: value for name, value in asdict(ordered).items() if value != ()}
        return json.dumps(written, ensure_ascii=False, indent=1) + "\n"

    def of(self, corpus: str) -> GatedCorpus:
        """Says how a corpus is gated. One that is not has no languages."""
        return self.corpora.get(corpus, GatedCorpus())

    def has_recorded(self, unit: Unit) -> bool:
        gated = self.of(unit.corpus)
        return unit.language in gated.languages and unit.language not in gated.pending

    def joined(self, other: "Manifest") -> "Manifest":
        """Adds what another manifest gates. The versions and the carrier stay: only a record moves those."""
        corpora = dict(self.corpora)
        for name, added in other.corpora.items():
            own = self.of(name)
            languages = tuple(sorted({*own.languages, *added.languages}))
            units = [Unit(name, language) for language in languages]
            pending = [
                one.language for one in units if not (self.has_recorded(one) or other.has_recorded(one))
            ]
            corpora[name] = GatedCorpus(
                added.source or own.source,
                own.version or added.version,
                languages,
                tuple(pending),
                tuple(sorted({*own.labels, *added.labels})),
            )
        return replace(
            self, probes=self.probes or other.probes, routes=other.routes or self.routes, corpora=corpora
        )

    def with_record(self, key: ItemKey, record: Record) -> "Manifest":
        """Notes that an item has been recorded, and on which version and carrier."""
        gated, unit = self.of(key.corpus), key.unit
        is_a_label = not is_frozen(record.corpus) and is_renamed(key.entity)
        gated = GatedCorpus(
            gated.source,
            "" if record.corpus == OWN else record.corpus,
            tuple(sorted({*gated.languages, unit.language})),
            tuple(one for one in gated.pending if one != unit.language),
            tuple(sorted({*gated.labels, key.entity})) if is_a_label else gated.labels,
        )
        corpora = {**self.corpora, unit.corpus: gated}
        return replace(
            self, takes=record.takes, containers=record.containers, apis=record.apis, corpora=corpora
        )

    def without(self, unit: Unit) -> "Manifest":
        """Stops gating a corpus in one language, and altogether if that was its last."""
        gated = self.of(unit.corpus)
        languages, pending = (
            tuple(one for one in own if one != unit.language) for own in (gated.languages, gated.pending)
        )
        corpora = {**self.corpora, unit.corpus: replace(gated, languages=languages, pending=pending)}
        routes = () if self.routes == unit else self.routes
        return replace(
            self, routes=routes, corpora={name: one for name, one in corpora.items() if one.languages}
        )


def read_manifest(text: str, path: str) -> Manifest:
    """Reads a manifest. One with conflict markers gates what either side does."""
    try:
        sides = [json.loads("\n".join(lines)) for lines in sides_of(text)[:2]]
        if any(side["format"] > FORMAT for side in sides):
            raise BaselineError(f"{path}:1: the file was written by a newer pytest-piiguard")
        return reduce(Manifest.joined, msgspec.convert(sides, list[Manifest]))
    except (ValueError, TypeError, KeyError, msgspec.ValidationError) as error:
        line = getattr(error, "lineno", 1)
        raise BaselineError(
            f"{path}:{line}: the manifest is damaged; restore it from version control"
        ) from None
