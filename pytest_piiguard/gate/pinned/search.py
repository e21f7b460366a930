"""Decides whether a recording searches for probes, and adds what it finds to those that are stored."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from ...config.settings import ProbeSettings
from ...probes.discovery import find_patterns
from ...probes.making import DEFAULT_BUDGET, count_words, make_probes
from ...probes.patterns import Pattern, Patterns, Regex
from ...probes.results import Findings, WordCount
from ...text.printing import clipped
from ..kinds.pinned import Finding
from ..runner import guarded
from ..silence import silenced
from .masking import Masking
from .stored import Origin, Stored, StoredProbe

_FAILED = "the detector failed on a made-up text"
_LONGEST_PATTERN = 300


@dataclass(frozen=True)
class Search:
    """What the flags, the config and the kind of detector allow."""

    settings: ProbeSettings
    folder: Path
    given: Sequence[Regex]
    """The patterns of the `patterns` file."""
    is_readable: bool
    """The detector is Python code in this process, so it may have patterns to find."""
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
            find_patterns, folder=self.folder, given=self.given, private_words=self.settings.word_lists
        )
        return guarded(lambda: find(detector, detect), _FAILED, private=False)

    def word_counts(self, masking: Masking, patterns: Patterns) -> list[WordCount]:
        if not patterns.word_lists:
            return []
        with silenced():
            counts = guarded(lambda: count_words(masking.detect, patterns), _FAILED, private=True)
        return sorted(counts)

    def may_open_black_box(self, old: Stored) -> bool:
        """Whether the search from seeds is due, as far as that can be told without the detector."""
        asked_for = self.settings.black_box or (self.is_named and not old.has_probes_from_patterns)
        return asked_for and (self.afresh or self.budget > old.calls)

    def may_spend_budget(self, old: Stored) -> bool:
        """Whether a recording may search a service or a model, or any detector as a black box."""
        if self.given and not self.is_readable:
            patterns = find_patterns(None, given=self.given, private_words=self.settings.word_lists)
            if self.afresh or unsearched(patterns, old):
                return True
        return self.may_open_black_box(old)

    def extend(self, old: Stored, masking: Masking, patterns: Patterns) -> tuple[Stored, list[str]]:
        """The old probes and the new, and why a search ended early."""
        stored, stops, calls = old, [], 0
        is_whole = self.afresh or not old.searched
        wanted = patterns.readable if is_whole else _with_siblings(unsearched(patterns, old), patterns)
        if wanted:
            part = Patterns(wanted, patterns.word_lists, others=patterns.others if is_whole else [])
            findings = self._make(masking, part, self.limit, black_box=False)
            stored = _with(stored, findings, patterns, {one.regex.name for one in wanted})
            stored = replace(stored, searched=stored.searched.union(map(_digest, wanted)))
            stops, calls = [findings.stopped], findings.calls
        left = self.budget if self.limit is None else self.budget - calls
        if self.may_open_black_box(stored) and left > 0:
            findings = self._make(masking, Patterns(word_lists=patterns.word_lists), left, black_box=True)
            stored = _with(stored, findings, Patterns(), {one.origin for one in findings.probes})
            stored = replace(stored, calls=max(stored.calls, self.budget))
            stops += [findings.stopped] if findings.calls < left else []
        return stored, [stop for stop in stops if stop]

    def _make(self, masking: Masking, patterns: Patterns, budget: int | None, black_box: bool) -> Findings:
        def make() -> Findings:
            return make_probes(
                masking.detect,
                patterns,
                black_box=black_box,
                budget=budget,
                progress=lambda step: masking.progress(step.done, step.total),
            )

        language = masking.language if masking.plain.takes_language else ""
        key = (language, patterns.digest, len(patterns.others), budget, black_box)
        if key not in self._made:
            self._made[key] = guarded(make, _FAILED, private=False)
        return self._made[key]


def unsearched(patterns: Patterns, stored: Stored) -> list[Pattern]:
    """Those that are new or have changed since the recording."""
    return [one for one in patterns.readable if _digest(one) not in stored.searched]


def _digest(pattern: Pattern) -> str:
    return Patterns([pattern]).digest


def _with_siblings(wanted: Sequence[Pattern], patterns: Patterns) -> list[Pattern]:
    """A pattern's probes are chosen against the other patterns of its recognizer."""
    recognizers = {one.regex.recognizer for one in wanted}
    return [one for one in patterns.readable if one.regex.recognizer in recognizers]


def _with(old: Stored, findings: Findings, patterns: Patterns, origins: set[str]) -> Stored:
    """No probe is ever dropped. What an earlier search showed of the same `origins` is."""
    sources = patterns.sources
    names = {one.regex.name for one in patterns.readable} | {one.name for one in patterns.others}
    probes = {probe.text: probe for probe in old.probes}
    for text, _, name in findings.probes:
        origin = Origin(name, clipped(sources.get(name, ""), _LONGEST_PATTERN), is_label=name not in names)
        probes.setdefault(text, StoredProbe(text, origin))
    shown = [one for one in old.findings if one.origin not in origins]
    shown += [Finding("trouble", one.origin, str(one)) for one in findings.troubles]
    shown += [Finding("blind", one.origin, str(one)) for one in findings.blind_spots]
    shown += [Finding("unmasked", name, name) for name in findings.unmasked]
    return replace(old, probes=list(probes.values()), findings=list(dict.fromkeys(shown)))
