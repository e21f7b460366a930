"""Decides whether a recording searches for probes, and adds what it finds to those that are stored."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from ...config.settings import ProbeSettings
from ...model import Prediction
from ...probes.discovery import find_patterns
from ...probes.exploring import SEED
from ...probes.making import DEFAULT_BUDGET, make_probes
from ...probes.patterns import Pattern, Patterns, Regex
from ...probes.results import Findings
from ..git import ignored
from ..kinds.pinned import Finding
from ..runner import guarded
from ..silence import silenced
from .masking import Masking
from .stored import SEARCH, Origin, Stored, StoredProbe

T = TypeVar("T")

_UNNAMED_LABEL = "a loaded label"
_FAILED = "the detector failed on a made-up text"


@dataclass(frozen=True)
class Search:
    """What the flags, the config and the kind of detector allow."""

    settings: ProbeSettings
    folder: Path
    given: Sequence[Regex]
    """The patterns of the `patterns` file."""
    is_readable: bool
    """The detector is Python code in this process, so it may have patterns to find."""
    module: str
    """The one that the user named, if the detector is their own code."""
    loads_nothing: bool
    """The detector is built in, and has been given no file of the user's."""
    is_named: bool
    afresh: bool
    """Everything is searched again, though it has been before."""
    limit: int | None
    """The most calls that the search from patterns may make. None leaves that to the patterns."""
    _made: dict[Hashable, Findings] = field(default_factory=dict, init=False)

    @property
    def budget(self) -> int:
        return self.settings.calls or DEFAULT_BUDGET

    def patterns(self, masking: Masking) -> Patterns:
        detector, detect = (masking.plain, masking.detect) if self.is_readable else (None, None)
        find = partial(
            find_patterns,
            module=self.module,
            given=self.given,
            all_public=self.settings.word_lists or self.loads_nothing,
            uncommitted=partial(ignored, self.folder),
        )
        return guarded(lambda: find(detector, detect), _FAILED, private=False)

    def may_open_black_box(self, old: Stored) -> bool:
        """Whether the search from seeds is due, as far as that can be told without the detector."""
        asked_for = self.settings.black_box or (self.is_named and not old.has_probes_from_patterns)
        return asked_for and (self.afresh or self.budget > old.calls)

    def may_spend_budget(self, old: Stored) -> bool:
        """Whether a recording may search a service or a model, or any detector as a black box."""
        if self.given and not self.is_readable:
            patterns = find_patterns(None, given=self.given)
            if self.afresh or old.is_outdated or unsearched(patterns, old):
                return True
        return self.may_open_black_box(old)

    def extend(self, old: Stored, masking: Masking, patterns: Patterns) -> tuple[Stored, list[str]]:
        """The old probes and the new, and why a search ended early."""
        stored, stops, calls = old, [], 0
        is_whole = self.afresh or not old.searched or old.is_outdated
        wanted = patterns.readable if is_whole else _with_siblings(unsearched(patterns, old), patterns)
        if wanted:
            part = replace(patterns, readable=wanted, others=patterns.others if is_whole else [])
            findings = self._make(masking, part, self.limit, black_box=False)
            stored = _with(stored, findings, patterns, {one.regex.name for one in wanted})
            stops, calls = [findings.stopped], findings.calls
        if patterns.readable or old.is_outdated:
            # Nothing stays of a pattern that has gone, or that had another name: it may have been private.
            names = {one.regex.name for one in patterns.readable} | {one.name for one in patterns.others}
            names.update(probe.origin.name for probe in stored.probes if probe.origin.is_label)
            shown = [one for one in stored.findings if one.origin in names or one.origin == SEED]
            searched = frozenset(one.digest for one in patterns.readable)
            stored = replace(stored, findings=shown, searched=searched, search=SEARCH)
        left = self.budget if self.limit is None else self.budget - calls
        if self.may_open_black_box(stored) and left > 0:
            findings = self._make(masking, replace(patterns, readable=[], others=[]), left, black_box=True)
            stored = _with(stored, findings, Patterns(), {one.origin for one in findings.probes})
            stored = replace(stored, calls=max(stored.calls, self.budget))
            stops += [findings.stopped] if findings.calls < left else []
        return stored, [stop for stop in stops if stop]

    def _make(self, masking: Masking, patterns: Patterns, budget: int | None, black_box: bool) -> Findings:
        def public(prediction: Prediction) -> Prediction:
            """A black box's probes are stored under their labels, and a label may be a loaded word too."""
            label = prediction.label
            is_private = not masking.labels.knows(label) and patterns.shows_loaded(label)
            return prediction._replace(label=_UNNAMED_LABEL) if is_private else prediction

        def detect(texts: list[str]) -> list[list[Prediction]]:
            return [list(map(public, found)) for found in masking.detect(texts)]

        def make() -> Findings:
            return make_probes(
                detect if black_box else masking.detect,
                patterns,
                black_box=black_box,
                budget=budget,
                progress=lambda step: masking.progress(step.done, step.total),
            )

        language = masking.language if masking.plain.takes_language else ""
        key = (language, *(one.digest for one in patterns.readable), len(patterns.others), budget, black_box)
        if key not in self._made:
            self._made[key] = quietly(make)
        return self._made[key]


def unsearched(patterns: Patterns, stored: Stored) -> list[Pattern]:
    """Those that are new or have changed since the recording."""
    return [one for one in patterns.readable if one.digest not in stored.searched]


def quietly(work: Callable[[], T]) -> T:
    """Does work in which an `Asker` may give the detector loaded text, and drops what the detector prints.

    An exception gets out only if the detector raises it on a harmless text too, so its message may be shown.
    """
    with silenced():
        return guarded(work, _FAILED, private=False)


def _with_siblings(wanted: Sequence[Pattern], patterns: Patterns) -> list[Pattern]:
    """A pattern's probes are chosen against the other patterns of its recognizer."""
    recognizers = {one.regex.recognizer for one in wanted}
    names = {one.regex.name for one in wanted}  # a search replaces all findings under these
    return [
        one for one in patterns.readable if one.regex.recognizer in recognizers or one.regex.name in names
    ]


def _with(old: Stored, findings: Findings, patterns: Patterns, origins: set[str]) -> Stored:
    """No probe is ever dropped. What an earlier search showed of the same `origins` is."""
    sources = patterns.sources
    names = {one.regex.name for one in patterns.readable} | {one.name for one in patterns.others}
    probes = {probe.text: probe for probe in old.probes}
    for text, _, name, _, start in findings.probes:
        origin = Origin.of(name, sources.get(name, "")) if name in names else Origin(name, is_label=True)
        probes.setdefault(text, StoredProbe(text, origin, start=start))
    references = {one.text: one for one in (*findings.references, *old.references)}
    shown = [one for one in old.findings if one.origin not in origins]
    shown += [Finding("trouble", one.origin, str(one)) for one in findings.troubles]
    shown += [Finding("blind", one.origin, str(one)) for one in findings.blind_spots]
    shown += [Finding("unmasked", name, title) for name, title in findings.unprobed]
    return replace(
        old,
        probes=list(probes.values()),
        references=list(references.values()),
        exclusions=list(dict.fromkeys([*old.exclusions, *findings.exclusions])),
        findings=list(dict.fromkeys(shown)),
    )
