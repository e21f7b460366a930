"""Runs `piiguard check` on one guard: it searches each language, and turns the failures into findings."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from functools import partial
from typing import NamedTuple

from ..carriers.containers import CONTAINERS
from ..config.settings import Config
from ..detectors.base import Detector, Spec
from ..detectors.calling import Stopped, no_progress
from ..detectors.registry import ENTRY_POINT, EXEC, GATEWAY, URL, USER_CODE, uses_device
from ..entities import Labels
from ..errors import ConfigError, DetectorError
from ..gate.asking import prepare, settle
from ..gate.pinned.replay import Masking
from ..gate.pinned.search import Search, quietly
from ..probes.patterns import Patterns
from ..report.calls import Checked, Finding, Instance
from ..text.printing import listed
from . import reasons
from .alarms import false_alarms
from .bases import find_targets
from .changing import leaks_after_a_change
from .fields import leaking_fields, works_by_name
from .grouping import Group, InLanguage, groups_of
from .layouts import leaks_on_the_way
from .reasons import Failure
from .samples import Samples
from .showing import Guard, nearest_input, route_of, shown_call
from .trials import Asker, Trial
from .values import leaking_values

LEAST_CALLS = 400

_FOR_CODE, _FOR_SERVICES, _FOR_MODELS = 8_000, 2_500, 1_300
_LONGEST_FOR_A_MODEL = 1_100
_FOR_SHOWING, _LEAST_FOR_SHOWING = 0.04, 70
_TRIES = 3
_MOST_OTHERS = 20
_BY_NAME = "fields, by their names"


class Result(NamedTuple):
    """Holds what a check found, and the trial of each finding."""

    checked: Checked
    trials: Sequence[Trial]


def is_model(spec: Spec) -> bool:
    """Tells whether a detector is a neural model, whose answers depend on the whole sentence."""
    return uses_device(spec) or spec.kind == "llm"


def budget_for(spec: Spec) -> int:
    """Returns the calls that a check makes at most in one language, unless the user gives a number."""
    return _FOR_MODELS if is_model(spec) else _FOR_SERVICES if spec.kind in (URL, GATEWAY) else _FOR_CODE


def check(
    guard: Guard,
    load: Callable[[Sequence[str]], Detector],
    config: Config,
    languages: Sequence[str],
    budget: int | None = None,
    progress: Callable[[str, int, int], None] = lambda language, done, total: None,
) -> Result:
    """Finds what a guard leaks today. `budget` is the most calls that it gets in each language."""
    if guard.spec.kind == "replay":
        raise ConfigError("check needs a detector that can be asked, and replay: only reads a file")
    budget = budget or budget_for(guard.spec)
    if budget < LEAST_CALLS:
        raise ConfigError(f"--calls must be at least {LEAST_CALLS}")
    samples = list(map(Samples, languages))
    detector = load(languages)
    searches = [
        _Search(guard, detector, config, one, budget, partial(progress, one.language)) for one in samples
    ]
    failures = [InLanguage(one.language, failure) for one in searches for failure in one.failures()]
    attempted = list(dict.fromkeys(entity for one in searches for entity in one.attempted))
    left_out = list(dict.fromkeys(entity for one in searches for entity in one.left_out))
    if not attempted:
        raise _nothing_to_check(guard.spec, languages, left_out)
    by_language = {one.language: one for one in searches}
    groups = groups_of(failures)
    found = [one for group in groups if (one := _finding(group, by_language))]
    settle(detector)
    checked = Checked(
        detector=guard.name,
        versions=dict(prepare(detector, languages[0]).summary),
        languages=list(languages),
        attempted=attempted,
        never_attempted=sorted(
            {name for one in searches for name in one.never}
            - {*attempted, *(one.failure.trial.entity for one in failures)}
        ),
        left_out=left_out,
        calls=sum(one.asker.calls for one in searches),
        untried=sum(one.asker.untried for one in searches),
        unconfirmed=len(groups) - len(found),
        findings=[finding for finding, _ in found],
    )
    return Result(checked, [trial for _, trial in found])


def _nothing_to_check(spec: Spec, languages: Sequence[str], left_out: Sequence[str]) -> DetectorError:
    """Returns the error for a guard that masks none of the values, so that there is nothing to start from."""
    if left_out:
        return DetectorError(
            f"the detector masks only {listed(left_out)}, which the config's `entities` leaves out"
        )
    advice = "--lang names other languages, and --takes another shape of input"
    if spec.kind == GATEWAY:
        advice = 'a gateway that guards only replies needs sides = ["reply"]'
    return DetectorError(
        f"the detector masks none of the values in {', '.join(languages)}, as {spec.takes}; {advice}"
    )


class _Search:
    """Searches a guard in one language."""

    def __init__(
        self,
        guard: Guard,
        detector: Detector,
        config: Config,
        samples: Samples,
        budget: int,
        progress: Callable[[int, int], None],
    ) -> None:
        self.guard, self.language, self._config, self._budget = guard, samples.language, config, budget
        self._samples = samples
        labels = Labels(config.settings.labels_with_own_entities)
        self.asker = Asker(
            detector,
            self.language,
            labels,
            budget - max(int(budget * _FOR_SHOWING), _LEAST_FOR_SHOWING),
            guard.spec.limits.timeout,
            progress,
        )
        self.attempted: list[str] = []
        self.never: list[str] = []
        self.left_out: list[str] = []
        """The guard attempts these, and the config's `entities` does not name them."""

    def failures(self) -> list[Failure]:
        """Takes all steps of the search, and then frees the calls that were kept for showing its results."""
        prepare(self.asker.detector, self.language)
        with self.asker:
            failures = list(self._failures())
        self.asker.budget = self._budget
        return failures

    def _failures(self) -> Iterator[Failure]:
        asker, samples, spec = self.asker, self._samples, self.guard.spec
        masking = Masking(
            asker.detector, self.language, asker.labels, self._config.settings.entities, no_progress, None
        )
        plain = Trial.of("", samples.harmless[0].value._replace(text=samples.words[0]))
        if (outcome := asker.outcome(plain)) and outcome.has_raised:
            raise DetectorError(f"the detector failed on the text {plain.text!r}: {outcome.problem}")
        targets, never = find_targets(asker, samples, is_model(spec), self._patterns(masking))
        self.never = list(filter(masking.is_protected, never))
        named = self._config.settings.entities or ()
        # A guard's own pattern is no entity that a config could name.
        self.left_out = [
            one.entity
            for one in targets
            if one.values and not (one.entity in named or masking.is_protected(one.entity))
        ]
        targets = [one for one in targets if one.entity not in self.left_out]
        self.attempted = [one.entity for one in targets]
        by_name = not is_model(spec) and works_by_name(asker, samples)
        if not (targets or by_name):
            return
        if by_name or asker.detector.carrier:
            asker.use_containers(CONTAINERS if spec.kind != EXEC else ())
        yield from leaks_on_the_way(asker, samples, targets)
        yield from leaking_values(asker, samples, targets)
        if by_name:
            self.attempted.append(_BY_NAME)
            yield from leaking_fields(asker, samples)
        yield from false_alarms(asker, samples, is_model(spec))
        longest = _LONGEST_FOR_A_MODEL if is_model(spec) else spec.limits.top_size
        yield from leaks_after_a_change(asker, samples, targets, longest)
        for trial, outcome in asker.problems():
            yield Failure(trial, outcome, reasons.PROBLEM)

    def _patterns(self, masking: Masking) -> Patterns | None:
        """Finds the patterns of the user's own code. A library's have values in the corpora."""
        spec, settings = self.guard.spec, self._config.settings.probe_settings
        if spec.kind not in (USER_CODE, ENTRY_POINT) and not settings.patterns:
            return None
        search = Search.of(spec, settings, self._config.folder, is_named=False, afresh=False)
        try:
            return quietly(partial(search.patterns, masking), masking.detector)
        except Stopped:
            raise
        except DetectorError:  # it raises on some text, which the trials will show
            return None


def _finding(group: Group, searches: dict[str, _Search]) -> tuple[Finding, Trial] | None:
    """Shows a group by the first of its failures that happens again. One that does not is no finding."""
    for at, (language, failure) in enumerate(group.members[:_TRIES]):
        search = searches[language]
        with search.asker:
            call = shown_call(search.asker, search.guard, failure.trial)
            if call is None:
                continue
            nearest = nearest_input(search.asker, failure.nearest, failure.trial) if failure.nearest else None
        others = {
            (one.trial.entity, one.detail): (own, one.trial) for own, one in reversed(group.members[at + 1 :])
        }
        others.pop((failure.trial.entity, failure.detail), None)
        finding = Finding(
            **asdict(call),
            kind=group.kind,
            summary=Group(group.members[at:]).summary,
            entities=group.entities,
            nearest=nearest,
            others=[
                Instance(one.entity or call.entity, own, one.text, one.value.text, route_of(one))
                for own, one in reversed(others.values())
            ][:_MOST_OTHERS],
        )
        return finding, failure.trial
    return None
