"""Decides whether a recording searches for probes, and adds what it finds to those that are stored."""

import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import starmap
from pathlib import Path
from typing import TypeVar

from ...baseline.git import ignored
from ...baseline.pins import Pin
from ...baseline.probes import SEARCH, Finding, Origin, Probes, Searched, StoredProbe
from ...config.settings import ProbeSettings
from ...corpus.readers.files import lines_of, read_text
from ...detectors.base import Detector, Spec
from ...detectors.calling import guarded, silenced
from ...detectors.registry import USER_CODE, WITH_OUR_PATTERNS, is_readable
from ...detectors.timeouts import Alarm
from ...errors import ConfigError
from ...model import Prediction
from ...probes.asking import PATIENCE, GuardedDetector
from ...probes.discovery import find_patterns
from ...probes.exploring import SEED
from ...probes.loaded.entries import StandIns
from ...probes.making import DEFAULT_BUDGET, Part, SearchedPart, make_probes, search_part
from ...probes.names import search_names
from ...probes.parsing import flags_of
from ...probes.patterns import Pattern, Patterns, Regex
from ...probes.results import SearchResult
from ..sharing import Job
from .replay import Masking

T = TypeVar("T")

_UNNAMED_LABEL = "a loaded label"
_DEMO_DETECTORS = ("rules", "regex")
_CALLS_FOR_A_DEMO = 1_000
"""People try the gate on these two, in all languages. A whole search would take minutes in each."""
_LINE = re.compile(r"(?:(?P<name>[\w.-]+) += +)?(?:/(?P<literal>.+)/(?P<flags>[adgimsuvxy]*)|(?P<bare>.+))")
_FAILED = "the detector failed on a made-up text"


@dataclass(frozen=True)
class Search:
    """Searches for probes, as far as the flags, the config and the kind of detector allow."""

    settings: ProbeSettings
    folder: Path
    given: Sequence[Regex]
    """These are the patterns of the `patterns` file."""
    is_readable: bool
    """The detector is Python code in this process, so it may have patterns to find."""
    module: str
    """This is the module that the user named, if the detector is their own code."""
    loads_nothing: bool
    """The detector is built in, and has been given no file of the user's."""
    is_named: bool
    """`corpora` or --piiguard-corpus names `probes`."""
    afresh: bool
    """Everything is searched again, though it has been before."""
    tries_names: bool
    """The detector is the user's own code, and so may hide a value for its key."""
    limit: int | None
    """The search from patterns may make so many calls. None leaves that to the patterns."""
    _made: dict[Hashable, SearchResult] = field(default_factory=dict, init=False)
    _ignored: dict[frozenset[Path], set[Path]] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, spec: Spec, settings: ProbeSettings, folder: Path, is_named: bool, afresh: bool) -> "Search":
        """Sets the search up for a detector. A `patterns` file that cannot be read is refused here."""
        limit = None if is_readable(spec) else DEFAULT_BUDGET
        if spec.kind in _DEMO_DETECTORS and not is_named:
            limit = _CALLS_FOR_A_DEMO
        return cls(
            settings,
            folder,
            given=read_pattern_file(folder / settings.patterns) if settings.patterns else [],
            is_readable=is_readable(spec),
            module=spec.argument.partition(":")[0] if spec.kind == USER_CODE else "",
            loads_nothing=spec.kind in WITH_OUR_PATTERNS and "config" not in spec.options,
            is_named=is_named,
            afresh=afresh,
            tries_names=is_readable(spec) and spec.kind not in WITH_OUR_PATTERNS,
            limit=settings.calls or limit,
        )

    @property
    def budget(self) -> int:
        return self.settings.calls or DEFAULT_BUDGET

    def patterns(self, masking: Masking) -> Patterns:
        """Finds the detector's patterns, and adds those of the `patterns` file."""
        detector, detect = (masking.plain, masking.detect) if self.is_readable else (None, None)
        find = partial(
            find_patterns,
            module=self.module,
            given=self.given,
            all_public=self.settings.word_lists or self.loads_nothing,
            uncommitted=self._ignored_among,
        )
        return guarded(lambda: find(detector, detect), _FAILED, masking.detector.has_seen_private_text)

    def for_another(self, masking: Masking) -> Callable[[Part], SearchedPart | None]:
        """Finds the patterns, and gives the function that searches a part of them for another worker."""
        search = partial(search_part, masking.detect, self.patterns(masking))
        return lambda part: quietly(partial(search, part), masking.detector)

    def _ignored_among(self, files: Sequence[Path]) -> set[Path]:
        """Picks out the files that git ignores. It is asked once, and not again for each language."""
        key = frozenset(files)
        if key not in self._ignored:
            self._ignored[key] = ignored(self.folder, files)
        return self._ignored[key]

    def is_black_box_search_due(self, old: Probes) -> bool:
        """Tells whether the search from seeds is due, as far as that can be told without the detector."""
        asked_for = self.settings.black_box or (self.is_named and not old.has_probes_from_patterns)
        return asked_for and (self.afresh or self.budget > old.calls)

    def may_spend_budget(self, old: Probes) -> bool:
        """Tells whether a recording may search a service or a model, or any detector as a black box."""
        if self.given and not self.is_readable:
            patterns = find_patterns(None, given=self.given)
            if self.afresh or old.is_outdated or unsearched(patterns, old):
                return True
        return self.is_black_box_search_due(old)

    def extend(self, old: Probes, masking: Masking, patterns: Patterns) -> tuple[Probes, list[str]]:
        """Adds new probes to the old ones. It also says why a search ended early, if one did."""
        stored, stops, calls = old, [], 0
        is_whole = self.afresh or not old.searched or old.is_outdated
        wanted = patterns.readable if is_whole else _with_siblings(unsearched(patterns, old), patterns)
        if wanted:
            part = replace(patterns, readable=wanted, others=patterns.others if is_whole else [])
            result = self._make(masking, part, self.limit, black_box=False)
            stored = _with_result(stored, result, patterns, {one.regex.name for one in wanted})
            stops, calls = [result.stopped], result.calls
        if patterns.readable or old.is_outdated:
            # Nothing stays of a pattern that has gone, or that had another name: it may have been private.
            names = {one.regex.name for one in patterns.readable} | {one.name for one in patterns.others}
            names.update(probe.origin.name for probe in stored.probes if probe.origin.is_label)
            shown = [one for one in stored.findings if one.origin in names or one.origin == SEED]
            searched = frozenset(Searched(one.regex.name, one.digest) for one in patterns.readable)
            stored = replace(stored, findings=shown, searched=searched, search=SEARCH)
        left = self.budget if self.limit is None else self.budget - calls
        if self.is_black_box_search_due(stored) and left > 0:
            result = self._make(masking, replace(patterns, readable=[], others=[]), left, black_box=True)
            stored = _with_result(stored, result, Patterns(), {one.origin for one in result.probes})
            stored = replace(stored, calls=max(stored.calls, self.budget))
            stops += [result.stopped] if result.calls < left else []
            calls += result.calls
        if self.tries_names and (left := self.budget - calls if self.settings.calls else self.budget) > 0:
            stored = _with_names(stored, self._make_names(masking, patterns, left))
        return stored, [stop for stop in stops if stop]

    def _make_names(self, masking: Masking, patterns: Patterns, budget: int) -> SearchResult:
        def make() -> SearchResult:
            with Alarm() as alarm:
                detect = partial(masking.detect, as_fields=True)
                detector = GuardedDetector(detect, alarm, budget, PATIENCE, StandIns())
                return search_names(detector, patterns)

        key = ("names", masking.language if masking.plain.takes_language else "", budget)
        if key not in self._made:
            self._made[key] = quietly(make, masking.detector)
        return self._made[key]

    def _make(
        self, masking: Masking, patterns: Patterns, budget: int | None, black_box: bool
    ) -> SearchResult:
        def public(prediction: Prediction) -> Prediction:
            """Hides a label that is a loaded word. A black box's probes are stored under their labels."""
            label = prediction.label
            is_private = not masking.labels.knows(label) and patterns.shows_loaded(label)
            return prediction._replace(label=_UNNAMED_LABEL) if is_private else prediction

        def detect(texts: list[str]) -> list[list[Prediction]]:
            return [list(map(public, found)) for found in masking.detect(texts)]

        def make() -> SearchResult:
            job = Job("search", masking.language, masking.detector.has_seen_private_text)
            return make_probes(
                detect if black_box else masking.detect,
                patterns,
                black_box=black_box,
                budget=budget,
                progress=lambda step: masking.progress(step.done, step.total),
                share=partial(masking.helpers.map, job) if masking.helpers else map,
            )

        language = masking.language if masking.plain.takes_language else ""
        key = (language, *(one.digest for one in patterns.readable), len(patterns.others), budget, black_box)
        if key not in self._made:
            self._made[key] = quietly(make, masking.detector)
        return self._made[key]


def unsearched(patterns: Patterns, stored: Probes) -> list[Pattern]:
    """Picks the patterns that are new or have changed since the recording."""
    digests = {one.digest for one in stored.searched}
    return [one for one in patterns.readable if one.digest not in digests]


def quietly(work: Callable[[], T], detector: Detector) -> T:
    """Does work that may give the detector loaded text, and drops what the detector prints.

    An exception gets out only if the detector raises it on a harmless text too, so its message may be shown,
    unless the detector has been given the user's own text before.
    """
    with silenced():
        return guarded(work, _FAILED, detector.has_seen_private_text)


def _with_siblings(wanted: Sequence[Pattern], patterns: Patterns) -> list[Pattern]:
    """Adds the other patterns of each one's recognizer, since its probes are chosen against those."""
    recognizers = {one.regex.recognizer for one in wanted}
    names = {one.regex.name for one in wanted}  # a search replaces all findings under these
    return [
        one for one in patterns.readable if one.regex.recognizer in recognizers or one.regex.name in names
    ]


def _with_result(old: Probes, result: SearchResult, patterns: Patterns, origins: set[str]) -> Probes:
    """Adds what a search found. It drops no probe, but replaces earlier findings of the same `origins`."""
    sources = patterns.sources
    names = {one.regex.name for one in patterns.readable} | {one.name for one in patterns.others}
    probes = {probe.text: probe for probe in old.probes}
    for text, _, name, _, start in result.probes:
        origin = Origin.of(name, sources.get(name, "")) if name in names else Origin(name, is_label=True)
        probes.setdefault(text, StoredProbe(text, origin, start=start))
    references = {one.text: one for one in (*result.references, *old.references)}
    shown = [one for one in old.findings if one.origin not in origins]
    shown += [Finding("trouble", one.origin, str(one)) for one in result.troubles]
    shown += [Finding("blind", one.origin, str(one)) for one in result.blind_spots]
    shown += [Finding("unmasked", name, title) for name, title in result.unprobed]
    return replace(
        old,
        probes=list(probes.values()),
        references=list(references.values()),
        exclusions=list(dict.fromkeys([*old.exclusions, *result.exclusions])),
        findings=list(dict.fromkeys(shown)),
    )


def _with_names(old: Probes, result: SearchResult) -> Probes:
    """Adds the probes of names. One that is stored stays as it is, unless its loss has been accepted."""
    probes = {probe.text: probe for probe in old.probes}
    for text, masked, name, _, _ in result.probes:
        if text not in probes or not probes[text].pins:
            probes[text] = StoredProbe(text, Origin(name, has_names=True), tuple(starmap(Pin, masked)))
    references = {one.text: one for one in (*result.references, *old.references)}
    return replace(old, probes=list(probes.values()), references=list(references.values()))


def read_pattern_file(path: Path) -> list[Regex]:
    r"""Reads one pattern from each line, as `\d{6}` or `BADGE = /[a-z]{2}\d{6}/i`. `# ` starts a remark."""
    patterns = []
    for number, line in lines_of(read_text(path), path):
        parts = _LINE.fullmatch(line.strip())
        if parts and parts[0].split()[0] != "#":
            name = parts["name"] or f"{path.name}:{number}"
            patterns.append(Regex(name, parts["literal"] or parts["bare"], flags_of(parts["flags"] or "")))
    if not patterns:
        raise ConfigError(f"{path}: holds no patterns; write one regular expression on each line")
    return patterns
