"""Runs the units of a plan, and judges their items."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from hashlib import sha256
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from ..baseline.changes import Changes, PinnedTexts, losses_in, version_changes
from ..baseline.folder import Baseline
from ..baseline.probes import Probes
from ..baseline.record import Fault, Record, Recorded
from ..config.floors import Floor
from ..corpus.sources import PROBES
from ..detectors.base import Detector, Setup, Spec
from ..detectors.calling import Progress, guarded, no_progress
from ..detectors.registry import WITH_OUR_PATTERNS
from ..entities import listed_entity
from ..errors import BaselineError, ConfigError, DetectorError, PiiguardError
from ..model import PINNED, Document, ItemKey, Unit
from ..scoring.exact import exact_match
from ..scoring.scorer import Cell
from ..scoring.statistics import paired_p_value
from ..text.printing import listed
from .asking import Asking, settle
from .checks import check_of
from .checks.base import Context, Measurement, Scored
from .corpora import Probing
from .detection import Run, run_detector
from .evidence import evidence_of, group_rates
from .floors import failed_floors
from .items import Comparison, FaultEntry, RateEntry, RunEntry, Status
from .limits import run_limits
from .pinned.replay import Masking, Replay, replay_unlabelled, spans_of
from .plan import Plan
from .quick import record_within_quick_part
from .sharing import DOCUMENTS_IN_A_PART, Helpers, Job
from .verdict import Consent, Decision, Verdict, decide, decide_must_pass

if TYPE_CHECKING:
    from ..roundtrip.running import RoundTripRun, Spans
    from ..roundtrip.subject import Subject
    from .cache import Cache
    from .pinned.search import Search
    from .routes.results import RouteResult

UnitRun: TypeAlias = "Run | Replay | RoundTripRun"
"""This is what the thing under test made of one corpus and language."""


class ChosenDetector(NamedTuple):
    """Is the run's one detector, which is loaded when it is first needed."""

    name: str
    spec: Spec
    load: Callable[[Sequence[str]], Detector]
    """This takes the languages that will be asked for."""
    cache: "Cache | None" = None


class Judged(NamedTuple):
    """Is an item's result, with what is to become of its record."""

    item: Scored
    record: Record | None
    """This is to replace the baseline's record, if it is not None."""
    has_nothing_to_record: bool = False
    """The item was planned in case the detector has patterns, and it has none."""
    protects: bool | None = None
    """The detector masks some of the item's values. This is None if it has no values."""


class Runner:
    """Takes each unit of a plan through the detector or the pseudonymiser, and judges its items."""

    def __init__(
        self,
        plan: Plan,
        baseline: Baseline,
        detector: ChosenDetector | None,
        consent_for: Callable[[ItemKey], Consent],
        *,
        pseudonymiser: str = "",
        detailed: bool = False,
    ) -> None:
        """Sets the run up, and loads nothing yet.

        `pseudonymiser` is what --piiguard-roundtrip names. `detailed` says that a report will be written.
        """
        self.plan, self.baseline, self.detailed = plan, baseline, detailed
        self._detector, self._consent_for, self._pseudonymiser = detector, consent_for, pseudonymiser
        self.helpers: Helpers | None = None
        """The plugin sets this if other workers can take parts of a corpus."""
        self._helping: tuple[Job, Callable[[Any], object]] | None = None
        self._first_language = "en"
        self._former_runs: dict[tuple[Unit, str], UnitRun | None] = {}
        self._routes: dict[Unit, Sequence[RouteResult]] = {}
        if detector and detector.cache:
            detector.cache.gates_private_text = plan.corpora.has_private_text
        if (
            detector
            and plan.corpora.probing.is_named
            and PROBES in plan.corpora.chosen
            and detector.spec.kind == "replay"
        ):
            raise ConfigError(f"{PROBES} need a detector that can be asked, and replay: only reads a file")
        if PROBES in plan.corpora.chosen and plan.config.settings.probe_settings.patterns:
            self._search  # noqa: B018  (a bad file is a usage error)

    # Running

    def load(self, languages: Sequence[str]) -> None:
        """Gets the thing under test ready. An error here stops all of its items."""
        needs_detector = not self._pseudonymiser or self._subject.takes_spans
        if self._detector and needs_detector:
            self._detector.load(languages)
            self._first_language = languages[0] if languages else self._first_language
            if self.plan.carrier:
                connect = partial(self._detector.load(()).connect, self.plan.recorded_apis)
                guarded(connect, "the detector could not be loaded", private=False)

    def run(self, unit: Unit, progress: Progress) -> UnitRun:
        """Runs all that the plan has of one corpus and language."""
        run = self._run(unit, progress)
        if self._detector and not self._pseudonymiser:
            settle(self.loaded)
        return run

    def _run(self, unit: Unit, progress: Progress) -> UnitRun:
        corpus = self.plan.corpora.open(unit.corpus)
        if corpus.is_pinned:
            return self._replay(unit, progress)
        documents = self.plan.corpora.documents(*unit)
        if corpus.is_limits:
            return run_limits(self.loaded, documents, self.plan.labels, self.plan.corpora.limits, progress)
        return (
            self._round_trip(documents, progress)
            if self._pseudonymiser
            else self._detect(documents, progress)
        )

    @cached_property
    def loaded(self) -> Detector:
        """Gives the detector, with a carrier that uses the containers of its baseline."""
        assert self._detector
        detector, containers = self._detector.load(()), self.plan.containers
        if containers and self.plan.tries_containers:
            from .containers import accepted_containers

            containers = accepted_containers(detector, containers, self._first_language)
        return detector.with_containers(containers) if containers else detector

    @property
    def may_know_private_text(self) -> bool:
        """Tells whether the detector may have kept a private text.

        Another worker may have given a service the user's text, so the corpora count as well as the calls.
        """
        has_seen = self._detector and not self._pseudonymiser and self.loaded.has_seen_private_text
        return bool(has_seen) or self.plan.corpora.has_private_text

    def _detect(self, documents: Sequence[Document], progress: Progress = no_progress) -> Run:
        assert self._detector
        cache = self._detector.cache
        return run_detector(self.loaded, documents, self.plan.labels, progress, cache, self.helpers)

    def _masking(self, language: str, progress: Progress = no_progress) -> Masking:
        assert self._detector
        labels, entities = self.plan.labels, self.plan.config.settings.entities
        return Masking(self.loaded, language, labels, entities, progress, self._detector.cache, self.helpers)

    @cached_property
    def _subject(self) -> "Subject":
        from ..roundtrip.subject import load_subject

        load = partial(
            load_subject, self._pseudonymiser, self.plan.flags.folder, self.plan.config.settings.allow_hashes
        )
        return guarded(load, "the pseudonymiser could not be loaded", private=False)

    def _round_trip(self, documents: Sequence[Document], progress: Progress = no_progress) -> "RoundTripRun":
        """Runs the pseudonymiser.

        If it needs spans, it gets the detector's, or with no detector the gold ones.
        """
        from ..roundtrip.running import Spans, gold_spans, names_among, run_round_trip
        from ..roundtrip.subject import subject_name

        def find(documents: Sequence[Document]) -> "Spans":
            if self._detector is None:
                return gold_spans(documents)
            run = self._detect(documents, progress)
            return Spans(self._detector.name, names_among(run.predictions, self.plan.labels), run.setup)

        run = run_round_trip(self._subject, documents, find, progress)
        return replace(run, pseudonymiser=subject_name(self._pseudonymiser))

    def _replay(self, unit: Unit, progress: Progress) -> Replay:
        """Runs pinned text, which needs its record first."""
        plan, key = self.plan, ItemKey(*unit, PINNED)
        old, masking = self.baseline.record(key), self._masking(unit.language, progress)
        corpus, updating = plan.corpora.open(unit.corpus), self._consent_for(key).update
        if corpus.records is not None:
            from .records import replay_records

            return replay_records(unit, corpus, old, masking, updating, plan.flags.show_values)
        if unit.corpus != PROBES:
            return replay_unlabelled(unit, plan.corpora.documents(*unit), old, masking, updating)
        from .pinned.probes import replay_probes

        try:
            replay = replay_probes(old.probes if old else None, masking, self._search, self._may_search(key))
        except DetectorError as error:
            if not self._is_tentative(unit):
                raise
            note = f"no {PROBES} were made, because {str(error).splitlines()[0]}"
            return Replay(PinnedTexts.of([]), lambda record, _: record, Setup({}, (note,)))
        if replay.texts or not (old or updating):
            return replay
        if self._is_tentative(unit):
            return replay.noting(
                "no patterns were found that give probes; "
                f"--piiguard-corpus={PROBES} --snapshot-update searches the detector as a black box"
            )
        return replay.noting(f"{unit}: no text was found that the detector masks, so nothing is pinned")

    def routes(self, unit: Unit, run: UnitRun) -> Sequence["RouteResult"]:
        """Tries the carrier's routes with values of a unit. A quick run offers the same as a full one."""
        from ..detectors.carried import CarriedDetector
        from .pinned.search import quietly
        from .routes import try_routes
        from .routes.values import Values, masked_strings

        if unit not in self._routes:
            plan, detector = self.plan, self.loaded
            assert isinstance(detector, CarriedDetector)
            corpus = plan.corpora.open(unit.corpus)
            language = corpus.for_detectors(unit.language)
            masking = Masking(
                detector, language, plan.labels, plan.config.settings.entities, no_progress, None
            )
            if corpus.records is not None:
                documents = masked_strings(corpus.records, masking, plan.flags.show_values)
            elif isinstance(run, Replay):
                documents = [one.document._replace(spans=spans_of(one.now)) for one in run.texts]
            else:
                assert isinstance(run, Run)
                is_cut_down = plan.corpora.is_sampled(unit.corpus)
                documents = list(corpus.documents(unit.language) if is_cut_down else run.documents)
            patterns = partial(quietly, partial(self._search.patterns, masking), detector)
            values = Values(detector, language, plan.labels, documents, masking.is_protected, patterns)
            results = try_routes(values)
            settle(detector)
            self._routes[unit] = results
        return self._routes[unit]

    @cached_property
    def _search(self) -> "Search":
        from .pinned.search import Search

        assert self._detector
        plan = self.plan
        afresh = (
            plan.corpora.probing is Probing.ON_COMMAND_LINE
            and not self._consent_for(ItemKey(PROBES, "", PINNED)).accept
        )
        return Search.of(
            self._detector.spec,
            plan.config.settings.probe_settings,
            plan.config.folder,
            plan.corpora.probing.is_named,
            afresh,
        )

    def _may_search(self, key: ItemKey) -> bool:
        """Tells whether a recording can follow a search for probes.

        Else it would only cost time, or money.
        """
        consent = self._consent_for(key)
        return consent.accept if isinstance(self.baseline.read(key), BaselineError) else consent.update

    def _is_tentative(self, unit: Unit) -> bool:
        """Tells whether a unit is there only because this recording may find patterns."""
        key = ItemKey(*unit, PINNED)
        is_new = unit.corpus == PROBES and self._consent_for(key).update and not self.baseline.has(key)
        return is_new and not self.plan.corpora.probing.is_named

    def announcements(self, keys: Sequence[ItemKey]) -> Iterator[str]:
        """Says before any item runs how many calls a search for probes may cost."""
        if not self._detector or self._detector.spec.kind in WITH_OUR_PATTERNS:
            return
        languages = []
        for key in keys:
            if key == ItemKey(PROBES, key.language, PINNED) and key not in self.plan.vanished:
                if not (self.plan.flags.records and self._may_search(key)):
                    continue
                old = self.baseline.record(key)
                if self._search.may_spend_budget((old and old.probes) or Probes()):
                    languages.append(key.language)
        if languages:
            search = self._search
            unless = " unless it finds patterns" if search.is_readable and not search.settings.calls else ""
            each = f" ({search.budget:,} in each of {listed(languages)})" if len(languages) > 1 else ""
            yield (
                f"piiguard: the search for {PROBES} calls the detector at most "
                f"{search.budget * len(languages):,} times{each}{unless}; each probe that it keeps then "
                "costs one call in every run. `calls` in [tool.piiguard.probes] sets the budget"
            )

    # Sharing a unit with other workers

    def has_parts(self, unit: Unit) -> bool:
        """Tells, before the detector is loaded, whether a unit is likely to have parts for helpers."""
        corpus, key = self.plan.corpora.open(unit.corpus), ItemKey(*unit, PINNED)
        if corpus.is_limits or corpus.records is not None:
            return False
        if unit.corpus == PROBES:
            old = self.baseline.record(key)
            return self._may_search(key) or bool(old and old.counts["texts"] > DOCUMENTS_IN_A_PART)
        return bool(corpus.version) or len(corpus.documents(unit.language)) > DOCUMENTS_IN_A_PART

    def do(self, job: Job, part: object) -> object:
        """Does a part of another worker's job."""
        assert self._detector
        self.loaded.whole().has_seen_private_text |= job.private
        if not self._helping or self._helping[0] != job:
            if job.kind == "search":
                self._helping = job, self._search.for_another(self._masking(job.language))
            else:
                asking = Asking(self.loaded, job.language, self.plan.labels, self._detector.cache)
                self._helping = job, asking.for_another
        return self._helping[1](part)

    # Judging

    def judge(self, key: ItemKey, run: UnitRun) -> Judged:
        """Measures one item in its unit's run, and holds that against its floors and its baseline."""
        consent = self._consent_for(key)
        measured = self._measure(key, run, recording=consent.update)
        if isinstance(run, Replay) and not run.texts and self._is_tentative(key.unit):
            return Judged(self._item(key, measured, None, Decision(Verdict.OFF), floors=()), None, True)
        old = self._recorded(key, measured.record)
        decision = self._decide(key, measured, old, consent)
        record = measured.record if decision.write else None
        return Judged(self._item(key, measured, old, decision), record, protects=measured.protects)

    def accept_some(self, key: ItemKey, run: UnitRun, chosen: Sequence[FaultEntry]) -> Judged:
        """Judges an item, and accepts only the chosen ones of its losses."""
        measured = self._measure(key, run)
        old = self._recorded(key, measured.record)
        decision = self._decide(key, measured, old, Consent())
        item = self._item(key, measured, old, decision)
        if not chosen:
            return Judged(item, None)
        assert isinstance(old, Record)
        places = {(fault.where, fault.alarm) for fault in chosen}
        record, changes = measured.record, decision.changes
        if others := [fault for fault in changes.worse if (fault.where, fault.alarm) not in places]:
            # It keeps the old versions, so that the failure of the other losses still says what changed.
            record = replace(measured.without(others, changes), versions=old.versions)
            record = replace(record, counts={**record.counts, **check_of(key).implied_counts(record)})
            left = decision._replace(changes=Changes(others, before=changes.before))
            item = self._item(
                key,
                measured,
                record,
                left if record.is_pinned else self._decide(key, measured, record, Consent()),
            )
        else:
            item = self._item(key, measured, old, decision._replace(write=True))
        return Judged(replace(item, baseline=replace(item.baseline, accepted=tuple(chosen))), record)

    def _measure(self, key: ItemKey, run: UnitRun, version: str = "", recording: bool = False) -> Measurement:
        plan = self.plan

        def run_plainest(documents: Sequence[Document]) -> Run:
            return run_detector(self.loaded.plainest(), documents, plan.labels)

        version = version or plan.corpora.open(key.corpus).version
        carrier = plan.carrier and (self.loaded.carrier or plan.carrier)
        context = Context(
            plan.config,
            version,
            self.detailed,
            carrier,
            run_plainest if recording else None,
            self.routes,
            self.may_know_private_text,
        )
        check = check_of(key)
        measured = check.measure(key, run if check.takes_a_replay else labelled_part(run) or run, context)
        configured_in = plan.config.file_name if plan.corpora.is_configured(key.unit) else ""
        return replace(measured, record=replace(measured.record, configured_in=configured_in))

    def _recorded(self, key: ItemKey, new: Record) -> Recorded:
        """Reads as much of an item's record as speaks of the documents that were run."""
        old = self.baseline.read(key)
        if not isinstance(old, Record):
            return old
        if not check_of(key).implied_counts(old).items() <= old.counts.items():
            return self.baseline.damaged(key)
        return record_within_quick_part(key, old, new) if self.plan.is_cut_down(key) else old

    def _decide(self, key: ItemKey, measured: Measurement, old: Recorded, consent: Consent) -> Decision:
        is_off = self.plan.config.settings.baseline is False
        obstacle = partial(self._why_moving_needs_accept, key)
        if self.plan.corpora.must_pass(key.corpus):
            return decide_must_pass(key, measured, old, Consent() if is_off else consent, obstacle)
        if is_off:
            return Decision(Verdict.OFF)
        alpha = self.plan.alpha(key.corpus) if check_of(key).is_a_sample else None
        return decide(key, measured, old, consent, alpha, obstacle)

    def _why_moving_needs_accept(self, key: ItemKey, old: Record) -> str:
        """Says why moving a record to another version of its corpus needs --piiguard-accept, if it does.

        It runs the recorded version again, so that the move hides no loss.
        """
        if self.plan.corpora.open(key.corpus).is_limits:
            return "another top size tests other texts"
        which, role = (key.unit, old.corpus), self.plan.tested.role
        if which not in self._former_runs:
            documents = self.plan.corpora.former_documents(key.unit, old.corpus)
            run_again = self._round_trip if self._pseudonymiser else self._detect
            self._former_runs = {which: run_again(documents) if documents else None}
        run = self._former_runs[which]
        if run is None:
            return f"{old.corpus} cannot be had, so nothing shows that the {role} still holds on it"
        decision = decide(
            key, self._measure(key, run, old.corpus), old, Consent(), self.plan.alpha(key.corpus)
        )
        if decision.verdict is Verdict.REGRESSED or len(decision.changes.worse) > len(
            decision.changes.better
        ):
            return f"the {role} got worse on {old.corpus}: run that version to see how"
        return ""

    def _item(
        self,
        key: ItemKey,
        measured: Measurement,
        old: Recorded,
        decision: Decision,
        floors: Sequence[Floor] | None = None,
    ) -> Scored:
        """Puts an item's result together, from its figures, its floors and the decision on its baseline."""
        changes, losses = decision.changes, losses_in(decision.changes)

        def entries(faults: Iterable[Fault]) -> list[FaultEntry]:
            return [FaultEntry(*fault, None, measured.remarks.get(fault.where, "")) for fault in faults]

        comparison = Comparison(
            standing=decision.verdict,
            recorded=decision.write,
            counts=old.counts if isinstance(old, Record) else None,
            versions_changed=version_changes(old.setup, measured.record.setup)
            if isinstance(old, Record)
            else [],
            worse=[
                FaultEntry(*one, losses.get(one), measured.remarks.get(one.where, ""))
                for one in changes.worse
            ],
            better=[FaultEntry(*fault) for fault in changes.better],
            unrecorded=entries(changes.unrecorded),
            gone=changes.gone.size,
            cause=decision.cause,
            obstacle=decision.obstacle,
            p_value=decision.p_value,
        )
        floors = self.plan.floors_for(key) if floors is None else floors
        bound = self.plan.config.settings.bound if check_of(key).is_a_sample else "point"
        failed = list(failed_floors(floors, measured.rate_for, bound))
        status: Status = "failed"
        if not failed and (comparison.passed or decision.verdict is Verdict.MISSING):
            status = "passed" if comparison.passed else "no baseline"
        return check_of(key)(
            **key._asdict(),
            **measured.figures,
            status=status,
            baseline=comparison,
            floors_failed=failed,
            faults=entries(measured.record.faults) if self.detailed or status == "failed" else None,
        )

    # Describing a unit

    def entry(self, unit: Unit, run: Run, with_dev_split: bool) -> RunEntry:
        """Gives what a report says of a whole run on labelled documents, without its evidence."""
        corpus, scores, labels = self.plan.corpora.open(unit.corpus), run.scores, run.scores.mapping
        notes = []
        exact = exact_match(scores.documents, run.predictions, labels) if corpus.is_benchmark else None
        if exact:
            notes.append(str(exact))
        if few := self._too_small_to_fail(unit, run):
            notes.append(
                f"too few values for any loss to be significant, so only a floor can fail {listed(few)}"
            )
        try:
            documents = self.plan.corpora.dev_documents(unit) if with_dev_split else ()
            dev = evidence_of(self._detect(documents), self.may_know_private_text) if documents else None
        except PiiguardError as error:  # the dev split takes no part in a verdict
            dev = None
            notes.append(f"no dev split: {str(error).splitlines()[0]}")
        unknown = [label for label in scores.labels if not (labels.knows(label) or listed_entity(label))]
        unmapped = {label: scores.labels[label] for label in unknown}
        return RunEntry(
            corpus=unit.corpus,
            language=unit.language,
            corpus_version=corpus.version or None,
            corpus_digest=_digest(scores.documents) if self.detailed else "",
            documents=len(scores.documents),
            characters=sum(len(document.text) for document in scores.documents),
            seconds=run.seconds,
            cached=run.cached,
            labelled=run.labelled,
            versions=run.setup.summary,
            notes=[*run.setup.notes, *(f"{unit}: {note}" for note in notes)],
            unmapped_predictions=unmapped if run.labelled else {},
            group_precision={group: RateEntry.of(rate) for group, rate in group_rates(run).items()},
            unmapped_gold=[entity for entity in self._gated(unit, run) if not labels.knows(entity)],
            groups=labels.declared,
            exact_match=exact,
            dev=dev,
        )

    def _gated(self, unit: Unit, run: Run) -> dict[str, Cell]:
        """Gives the cells that `entities` leaves in."""
        keys = set(self.plan.items)
        return {name: cell for name, cell in run.scores.cells.items() if ItemKey(*unit, name) in keys}

    def _too_small_to_fail(self, unit: Unit, run: Run) -> list[str]:
        """Names the cells in which even the loss of every value would not be significant."""
        alpha = self.plan.alpha(unit.corpus)
        if alpha is None or self.plan.config.settings.baseline is False:
            return []
        return [
            name
            for name, cell in self._gated(unit, run).items()
            if paired_p_value(len(cell.outcomes), 0) > alpha
        ]


def labelled_part(run: UnitRun) -> Run | None:
    """Gives the detector's answers for the labelled documents of a unit, if it has any."""
    if isinstance(run, Replay):
        return run.labelled
    return run if isinstance(run, Run) else None


def _digest(documents: Sequence[Document]) -> str:
    """Gives a digest of the documents. The user's own count by their fingerprints, which hold no value."""
    rows = sorted(ascii((one.id, one.fingerprint or one.text)) for one in documents)
    return sha256("\n".join(rows).encode()).hexdigest()[:12]
