"""Defines a trial, and asks a guard about trials within a budget of calls."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple, Self

from ..carriers.data import DataCarrier
from ..carriers.stream import AT
from ..corpus.generate.stress.material import Pieces, TextPiece, ValueExcerpt, text_of
from ..detectors.base import Detector
from ..detectors.calling import Progress, Stopped, guarded, no_progress, silenced
from ..detectors.carried import CarriedDetector
from ..detectors.timeouts import Alarm, Hang
from ..entities import Labels
from ..errors import DetectorError
from ..gate.checks.valid_results import PROBLEMS
from ..gate.containers import accepted_containers
from ..gate.detection import answers_as_given
from ..model import NO_TAGS, Answer, Document, Doubt, Negative, Payload, Range, Span, Tags
from ..patching import patched
from ..text.characters import character_map
from .scope import Masked, masked_in

_LEAST_AT_ONCE, _MOST_AT_ONCE = 16, 128
_LOST = ("lost_text", "lost_record", "lost_span", "lost_ending", "broken_format")
"""With these problems, the value never came out."""


class Trial(NamedTuple):
    """Holds a text with one value to look at, and says how it is to be sent.

    If the value is a hard negative, the guard should leave it alone.
    """

    excerpt: ValueExcerpt
    layout: Tags = NO_TAGS
    """If this is empty, a carrier uses its plainest layout."""
    cut: int | None = None
    """A stream is cut in two after so many characters of the value."""
    payload: Payload | None = None

    @classmethod
    def of(cls, before: str, value: TextPiece, after: str = "") -> "Trial":
        """Makes the trial of a value between two clean texts."""
        return cls(ValueExcerpt(clean(before), value, clean(after)))

    @classmethod
    def in_document(cls, document: Document, mark: Span | Negative) -> "Trial":
        """Makes the trial of a whole document, for one of its values or hard negatives."""
        text, pieces, at = document.text, list[TextPiece](), 0
        others = [one for one in document.spans if one.end <= mark.start or mark.end <= one.start]
        for one in sorted([*others, mark], key=lambda one: one[:2]):
            if one.start >= at:
                names = (one.entity, "") if isinstance(one, Span) else ("", one.kind)
                tags = {**document.tags, **one.tags}
                pieces += [*clean(text[at : one.start]), TextPiece(text[one.start : one.end], *names, tags)]
                index, at = len(pieces) - 1, one.end
                if one is mark:
                    own = index
        after = (*pieces[own + 1 :], *clean(text[at:]))
        return cls(ValueExcerpt(tuple(pieces[:own]), pieces[own], after), payload=document.payload)

    @property
    def value(self) -> TextPiece:
        return self.excerpt.value

    @property
    def entity(self) -> str:
        """Gives the entity of the value, which is empty for a hard negative."""
        return self.excerpt.value.entity

    @property
    def before(self) -> str:
        return text_of(self.excerpt.before)

    @property
    def after(self) -> str:
        return text_of(self.excerpt.after)

    @property
    def text(self) -> str:
        return text_of(self.excerpt.pieces)

    @property
    def place(self) -> Range:
        """Gives the offsets of the value in the text."""
        return len(self.before), len(self.before) + len(self.value.text)

    @property
    def is_alone(self) -> bool:
        return not (self.excerpt.before or self.excerpt.after)

    @property
    def has_other_values(self) -> bool:
        return any(piece.entity for piece in (*self.excerpt.before, *self.excerpt.after))

    @property
    def route(self) -> Tags:
        """Gives the layout, with the cut as the tag `chunks` has it."""
        if self.cut is None:
            return self.layout
        return {**self.layout, "chunks": f"{AT}{len(self.before) + self.cut}"}

    def between(self, before: Pieces = (), after: Pieces = ()) -> "Trial":
        """Returns the same trial with other surroundings, which by default are none."""
        return self._replace(excerpt=ValueExcerpt(before, self.value, after))

    def within(self, head: str, tail: str = "") -> "Trial":
        """Returns the same trial with clean text before and after all of it."""
        return self.between((*clean(head), *self.excerpt.before), (*self.excerpt.after, *clean(tail)))

    def holding(self, value: TextPiece) -> "Trial":
        """Returns the same trial with another value."""
        return self._replace(excerpt=self.excerpt._replace(value=value))

    def document(self, id: str, language: str, is_single: bool = False) -> Document:
        """Returns the trial as a document. If it `is_single`, spaces stand in the place of other values."""
        text, spans, negatives = "", [], []
        for index, piece in enumerate(self.excerpt.pieces):
            is_own, place = index == len(self.excerpt.before), (len(text), len(text) + len(piece.text))
            is_blanked = is_single and bool(piece.entity) and not is_own
            text += " " * len(piece.text) if is_blanked else piece.text
            if piece.entity and not is_blanked:
                spans.append(Span(*place, piece.entity, piece.tags))
            elif is_own:
                negatives.append(Negative(*place, piece.kind))
        marks = tuple(spans), tuple(negatives)
        return Document(id, language, text, *marks, fingerprint="trial", payload=self.payload)


def clean(text: str) -> Pieces:
    """Returns a clean text as pieces, of which there are none if it is empty."""
    return (TextPiece(text),) if text else ()


class Outcome(NamedTuple):
    """Says what a guard did with the value of a trial."""

    masked: Masked
    is_wrong: bool
    """The value can be read, in whole or in part. Or it is a hard negative, and some of it is masked."""
    problem: str = ""
    """This says why the guard gave no result, or no valid one."""
    has_raised: bool = False

    @property
    def is_right(self) -> bool:
        return not (self.is_wrong or self.problem)


class Asker:
    """Sends trials to a guard in one language, and counts every call that the guard gets.

    Use it as a context manager. A trial that the budget has no room for gets no outcome. Each trial is sent
    only once.
    """

    def __init__(
        self,
        detector: Detector,
        language: str,
        labels: Labels,
        budget: int,
        timeout: float,
        progress: Progress = no_progress,
    ) -> None:
        self.detector, self.language, self.labels = detector, language, labels
        self.budget, self._timeout, self._progress = budget, timeout, progress
        self.calls = 0
        self.untried = 0
        """The budget had no room for so many trials."""
        self._known: dict[object, tuple[Trial, Outcome]] = {}
        self._is_spent = False

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            stack.enter_context(intercepted(self.detector, self._call))
            self._alarm = stack.enter_context(Alarm())
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def _call(self, call: Callable[..., Any], given: Any, *language: str) -> Any:
        """Makes one call for a payload, or one for each of some documents, if the budget has room."""
        calls = 1 if language else len(given)
        if self.calls + calls > self.budget:
            self._is_spent = True
            raise Stopped("the budget of calls is spent")
        self.calls += calls
        return call(given, *language)

    def use_containers(self, candidates: Sequence[str]) -> None:
        """Has the carrier use those of Python's containers that the guard accepts."""
        if isinstance(self.detector, CarriedDetector):
            with silenced():
                accepted = accepted_containers(self.detector, candidates, self.language)
            self.detector.carrier = self.detector.carrier.with_containers(accepted)

    def outcomes(
        self, trials: Sequence[Trial], share: float = 1.0, is_a_sample: bool = False
    ) -> list[tuple[Trial, Outcome]]:
        """Asks about the first trials, as many as a share of the remaining calls has room for.

        If the trials are `is_a_sample`, the later ones are like the first, and do not count as untried.
        """
        limit = self.calls + int(share * (self.budget - self.calls))
        waiting = list({key: one for one in trials if (key := _key(one)) not in self._known}.values())
        at_once = min(max(self.detector.batch_size, _LEAST_AT_ONCE), _MOST_AT_ONCE)
        while waiting and (room := min(limit - self.calls, at_once)) > 0:
            self._is_spent = False
            for _, alike in groupby(waiting[:room], lambda one: (one.route, bool(one.payload))):
                batch = list(alike)
                self._known.update(
                    {_key(one): (one, it) for one, it in zip(batch, self._ask(batch), strict=False)}
                )
            if self._is_spent:
                break
            del waiting[:room]
            self._progress(self.calls, self.budget)
        self.untried += 0 if is_a_sample else len(waiting)
        return [(one, outcome) for one in trials if (outcome := self.known(one))]

    def known(self, trial: Trial) -> Outcome | None:
        """Gives the outcome of a trial that has been sent, and makes no call."""
        _, outcome = self._known.get(_key(trial), (None, None))
        return outcome

    def was_right(self, trial: Trial) -> bool:
        """Tells whether a trial has been sent, and went right."""
        return (outcome := self.known(trial)) is not None and outcome.is_right

    def problems(self) -> list[tuple[Trial, Outcome]]:
        """Lists the trials on which the guard raised."""
        return [(trial, outcome) for trial, outcome in self._known.values() if outcome.has_raised]

    def outcome(self, trial: Trial) -> Outcome | None:
        """Asks about one trial, and gives None if the budget is spent."""
        return next((outcome for _, outcome in self.outcomes([trial])), None)

    def afresh(self, trial: Trial) -> Outcome | None:
        """Asks about a trial even if its outcome is known."""
        self._known.pop(_key(trial), None)
        return self.outcome(trial)

    def is_wrong(self, trial: Trial) -> bool:
        """Tells whether a trial is known to leak, or to be a false alarm."""
        return (outcome := self.outcome(trial)) is not None and outcome.is_wrong

    def is_right(self, trial: Trial) -> bool:
        """Tells whether the guard is known to handle a trial as it should."""
        return (outcome := self.outcome(trial)) is not None and outcome.is_right

    def _ask(self, trials: Sequence[Trial]) -> list[Outcome]:
        """Sends trials that have one layout. A guard that raises has failed on that trial alone."""
        is_single = bool(self.detector.policy.blocks)
        documents = [one.document(str(n), self.language, is_single) for n, one in enumerate(trials)]
        run = partial(answers_as_given, as_sent(self.detector, trials[0]), documents, self.labels)
        try:
            with silenced():
                answers = self._alarm.within(self._timeout, run)
        except Hang:
            raise Stopped(f"the detector gave no answer in {self._timeout:g} seconds") from None
        except DetectorError as error:
            if self._is_spent:
                return []
            if isinstance(error, Stopped):
                raise
            guarded(self.detector.resume, "the detector failed", self.detector.has_seen_private_text)
            if len(trials) == 1:
                return [Outcome(Masked(), False, _complaint_in(error, documents[0].text), has_raised=True)]
            one_by_one = [self._ask([one]) for one in trials]
            return [] if self._is_spent else [outcome for (outcome,) in one_by_one]
        return [] if self._is_spent else list(map(self._outcome, trials, documents, answers))

    def _outcome(self, trial: Trial, document: Document, answer: Answer) -> Outcome:
        masked = masked_in(document.text, trial.place, answer, self.labels.for_documents([document]))
        problem = PROBLEMS.get(answer.problem, answer.problem)
        if answer.doubt is Doubt.UNRELATED or answer.problem in _LOST:
            return Outcome(Masked(), False, problem or "the text came back as something else")
        # The gate takes a lone placeholder for a failure, but nobody can read the value in it.
        if answer.doubt and answer.doubt is not Doubt.CUT_OFF and not answer.predictions:
            masked = Masked(1.0)
        if not trial.entity:
            return Outcome(masked, masked.share > 0, problem)
        has_characters = 1 in character_map(trial.value.text)
        return Outcome(masked, has_characters and masked.share < 1, problem)


def intercepted(detector: Detector, around: Callable[..., Any]) -> AbstractContextManager[None]:
    """Has `around` make each call to a guard for a while.

    It is given the function that makes the call, and then either documents, or a payload and its language.
    """
    name = "send" if isinstance(detector, CarriedDetector) else "answer"
    return patched(detector, {name: partial(around, getattr(detector, name))})


def as_sent(detector: Detector, trial: Trial) -> Detector:
    """Gives the guard with a trial's layout. A field needs none, since it says where it stands."""
    if not isinstance(detector, CarriedDetector) or (
        trial.payload and isinstance(detector.carrier, DataCarrier)
    ):
        return detector
    return detector.in_layout(trial.route or detector.carrier.plainest)


def _key(trial: Trial) -> object:
    return trial.text, trial.place, trial.entity, tuple(trial.route.items()), repr(trial.payload)


def _complaint_in(error: DetectorError, text: str) -> str:
    """Returns what went wrong on a text, without the name of its document, with which the error starts."""
    first = str(error).replace(f", which is {text}", "", 1).splitlines()[0]
    return first.partition(": ")[2] or first
