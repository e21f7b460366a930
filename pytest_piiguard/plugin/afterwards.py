"""Asks the detector about a few more texts once every verdict is in, to explain the run.

A red run gets the shortest input for its first examples. A first recording that writes a report gets the
findings of `piiguard check`. Nothing that the detector does here changes a verdict or a baseline.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from ..errors import PiiguardError
from ..gate.checks.base import Scored
from ..gate.checks.routes import RoutesItem
from ..gate.corpora import codes_of
from ..gate.evidence import Evidence
from ..gate.items import FaultEntry
from ..gate.pinned.replay import Replay
from ..gate.runner import Runner, UnitRun, labelled_part
from ..model import NO_TAGS, Document, ItemKey, Tags
from ..report.calls import Checked, Reproduction
from ..report.causes import Cause, causes_of
from ..report.explain import Explanation, explain
from .exits import no_silent_success
from .options import Options

if TYPE_CHECKING:
    from ..diagnosis.showing import Guard

_CAUSES, _ITEMS, _EXAMPLES = 4, 3, 2


class Explained(NamedTuple):
    """Holds what the further calls have shown. A worker sends it to the controlling process."""

    reproductions: tuple[Reproduction, ...] = ()
    checked: Checked | None = None
    note: str = ""


class Afterwards:
    """Keeps the public documents that a detector's red items failed on, and goes back to a few at the end."""

    def __init__(self, runner: Runner, options: Options) -> None:
        self._runner, self._options = runner, options
        self._sent: dict[ItemKey, dict[str, tuple[Document, Tags | None]]] = {}
        self._explanations: list[Explanation] = []
        self._is_first = not runner.baseline.keys
        self._has_recorded = False

    def note(self, item: Scored, run: UnitRun, evidence: Evidence | None) -> None:
        """Takes the result of an item. A red one comes with the documents of its corpus and language."""
        self._has_recorded |= item.baseline.recorded
        if (
            evidence is None
            or item.role != "detector"
            or self._runner.plan.corpora.open(item.corpus).is_limits
        ):
            return
        if isinstance(item, RoutesItem):
            routes = self._runner.routes(item.unit, run)
            self._sent[item.key] = {one.id: one.outcome.sent for one in routes if one.outcome.sent}
        else:
            faulty = {one.document for one in (*item.baseline.worse, *(item.faults or ()))}
            labelled = labelled_part(run)
            documents = chain(
                run.documents if isinstance(run, Replay) else (), labelled.documents if labelled else ()
            )
            self._sent[item.key] = {
                one.id: (one, None) for one in documents if one.id in faulty and not one.private
            }
        if self._options.from_controller:  # the controller has explained all items already
            self._explanations.append(explain(item, evidence, self._options.rules))

    def explain(
        self, explanations: Sequence[Explanation] = (), causes: Sequence[Cause] = (), may_check: bool = True
    ) -> Explained:
        """Makes the further calls. A worker gives no explanations, and uses those of its own items."""
        if self._options.detector.spec.kind == "replay":
            return Explained()
        if self._explanations:
            explanations, causes = self._explanations, causes_of(self._explanations)
        reproductions: list[Reproduction] = []
        checked = None
        try:
            with no_silent_success(), suppress(PiiguardError):  # the guard may fail on a further text
                reproductions.extend(self._reproductions(explanations, causes) if self._sent else ())
                checked = self._check() if may_check else None
        except Exception as error:  # the verdict stands, explained or not
            return Explained(
                tuple(reproductions),
                note=f"the further calls to the detector ended in {type(error).__name__}",
            )
        return Explained(tuple(reproductions), checked)

    @property
    def _guard(self) -> "Guard":
        from ..diagnosis.showing import Guard

        options = self._options
        return Guard(options.typed_detector, options.detector.spec, self._runner.may_know_private_text)

    def _reproductions(
        self, explanations: Sequence[Explanation], causes: Sequence[Cause]
    ) -> Iterator[Reproduction]:
        """Yields the shortest inputs for the first examples of the first causes and red items."""
        from ..diagnosis.reproducing import Suspect, reproduction_of

        shown: list[tuple[Explanation, FaultEntry]] = []
        for cause in causes[:_CAUSES]:
            shown += [(loss.explanation, loss.fault) for loss in cause.first_losses[:_EXAMPLES]]
        for one in [one for one in explanations if one.item.status == "failed"][:_ITEMS]:
            shown += [(one, fault) for fault in one.failing_faults.faults[:_EXAMPLES]]
        detector = self._runner.loaded
        for explanation, fault in {
            (one.item.key, fault.where): (one, fault) for one, fault in shown
        }.values():
            key = explanation.item.key
            if sent := self._sent.get(key, {}).get(fault.document):
                document, layout = sent
                if layout is None:
                    layout = detector.carrier.layout(document) if detector.carrier else NO_TAGS
                contexts = {
                    explanation.tags_of(one).get("context") for one in explanation.item.baseline.worse
                }
                suspect = Suspect(key, fault, document, layout, "bare" in contexts)
                if found := reproduction_of(suspect, self._guard, detector, self._runner.plan.labels):
                    yield found

    def _check(self) -> Checked | None:
        """Checks the detector in one language of a first recording of `core`, if a report will show that."""
        plan = self._runner.plan
        if not (self._is_first and self._has_recorded and self._options.reports):
            return None
        cores = [name for name in plan.corpora.chosen if plan.corpora.open(name).version.startswith("core@")]
        languages = codes_of(language for name in cores for language in plan.corpora.languages_of(name))
        if not languages:
            return None
        from ..diagnosis.checking import check

        first = min(languages, key=lambda one: one != "en")
        return check(self._guard, self._options.detector.load, plan.config, [first]).checked
