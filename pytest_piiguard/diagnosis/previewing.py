"""Asks a guard a little before its first recording: what it is for, and how fast it is."""

from collections.abc import Sequence
from functools import partial
from time import perf_counter

from ..config.settings import Config, ProbeSettings
from ..corpus.store import frozen_versions, open_frozen
from ..detectors.base import Detector, Spec
from ..detectors.calling import no_progress
from ..detectors.registry import is_readable
from ..entities import Labels
from ..gate.detection import run_detector
from ..gate.pinned.replay import Masking
from ..gate.pinned.search import Search, quietly
from ..gate.replies import sample_in
from ..model import Document
from .bases import targets_of_the_world
from .checking import budget_for, is_model
from .samples import Samples
from .scope import Scope, attempts_in
from .trials import Asker

_TIMED = 12
_CALLS_FOR_A_PATTERN, _SECONDS_FOR_A_PATTERN = 600, 0.15
"""The search for probes takes about so many calls for each pattern, and so much time of its own."""
_SHORT_TEXT = 70
"""A call with a probe or a trial costs as much as so many characters of a corpus."""
_SECONDS_FOR_A_LANGUAGE = 2
"""The gate's own work takes about this long."""


def national_languages(detector: Detector, config: Config) -> list[str]:
    """Lists the languages whose own identifier, such as a PESEL, a guard masks under that name.

    A guard that is told the language is not asked, since it may fail on any but its own.
    """
    if detector.takes_language:
        return []
    core, labels = (
        open_frozen(frozen_versions()["core"][-1]),
        Labels(config.settings.labels_with_own_entities),
    )
    found = []
    for language in [one for one in core.entities if "-" not in one and one != "en"]:
        own = set(core.entities[language]) - set(core.entities["en"])
        documents = [one for one in sample_in(language) if any(span.entity in own for span in one.spans)]
        if documents and own.intersection(
            Scope(attempts_in(run_detector(detector.plainest(), documents, labels))).named
        ):
            found.append(language)
    return found


def needs_the_world(detector: Detector, spec: Spec, config: Config) -> bool:
    """Tells whether a guard masks vendors' keys or identifiers that only the corpus `world` has."""
    if is_model(spec):
        return False
    labels, samples = Labels(config.settings.labels_with_own_entities), Samples("en")
    with Asker(detector, "en", labels, budget_for(spec), spec.limits.timeout) as asker:
        return any(targets_of_the_world(asker, samples, ()))


def seconds_to_record(
    detector: Detector, spec: Spec, config: Config, corpora: Sequence[str], languages: Sequence[str]
) -> float:
    """Estimates how long a first recording of some built-in corpora takes, from the time for a few texts."""
    labels, sample = Labels(config.settings.labels_with_own_entities), sample_in(languages[0])

    def seconds_for_a_character(documents: Sequence[Document]) -> float:
        started = perf_counter()
        run_detector(detector, documents, labels)
        return (perf_counter() - started) / sum(len(one.text) for one in documents)

    # The first calls are slow, since they may load a model.
    per_character = min(map(seconds_for_a_character, (sample[-_TIMED:], sample[:-_TIMED])))
    characters = budget_for(spec) * _SHORT_TEXT  # for the check that follows
    for corpus in (open_frozen(frozen_versions()[name][-1]) for name in corpora):
        characters += sum(
            len(one.text) for own in corpus.languages(languages) for one in corpus.documents(own)
        )
    seconds = per_character * characters + _SECONDS_FOR_A_LANGUAGE * len(languages)
    if is_readable(spec) and config.settings.probes is not False:
        search = Search.of(spec, ProbeSettings(), config.folder, is_named=False, afresh=False)
        masking = Masking(detector, languages[0], labels, None, no_progress, None)
        patterns = len(quietly(partial(search.patterns, masking), detector).readable)
        calls = min(patterns * _CALLS_FOR_A_PATTERN, search.limit or patterns * _CALLS_FOR_A_PATTERN)
        one_search = calls * (_SHORT_TEXT * per_character + _SECONDS_FOR_A_PATTERN / _CALLS_FOR_A_PATTERN)
        seconds += one_search * (len(languages) if detector.takes_language else 1)
    return seconds
