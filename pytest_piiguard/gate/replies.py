"""Turns what a guard returned, a text or a payload, into the stretches that it hid.

`visibility` does the reading. This module gives it what it needs from the gate: the guard's replies to a
fixed sample, from which its placeholders are learned, and a way to ask the guard again. The sample is the
same whatever is selected, so a verdict does not depend on which other documents were run, or on which worker.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from enum import Enum, auto
from functools import cache, partial
from weakref import WeakKeyDictionary

from ..corpus.store import open_frozen
from ..detectors.base import Detector
from ..detectors.calling import Stopped, ask, guarded
from ..entities import REDACTED
from ..errors import DetectorError
from ..model import Answer, Document, Doubt, Edit, Negative, Prediction, Range, Returned, Span, language_code
from ..text.offsets import in_both, united
from ..visibility.chance import Ask, may_equal_a_fake, past_a_repeat, without_chance
from ..visibility.changes import left_of, without
from ..visibility.follow_ups import across_the_cut, on_a_second_pass
from ..visibility.learning import Exchange, learn
from ..visibility.placeholders import Style
from ..visibility.reading import Reading, Sent
from ..visibility.relation import LONG, size_of
from ..visibility.words import keys_of

_SAMPLED = "core@2"
_VALUES_OF_AN_ENTITY = 6
_MOST_ALIKE = 3
_LONGEST_SAMPLE = 400
_OWN_SAMPLE = (
    "there is nothing to see in this line",
    "please write to ilse.marwood@example.org, or see http://example.net/ilse today",
    "the reply went to t.okafor@example.net, and a copy is at www.example.org/files now",
    "ask ruy_costa@example.info about http://docs.example.info/plan when you can",
)
"""One has no value. The others have addresses that start and end unlike those of any language."""
_MOST_FAILURES = 5
_ASKED_AGAIN = 4
_SKIPPED_VALUES = 3
_WORDS_OF_A_VALUE = 4
"""A field of up to this many words may rightly come back as something else, such as a fake value."""

_READERS: "WeakKeyDictionary[Detector, dict[str, _Reader]]" = WeakKeyDictionary()


class _SecondPass(Enum):
    """Says when a value that shows beside the guard's own earlier reply is a leak."""

    NONE = auto()
    """The guard has passed that test on the sample, so no text is sent again."""
    ON_BOTH_SIDES = auto()
    """It has failed on a few values, as a model may for their new neighbours alone."""
    ON_EITHER_SIDE = auto()
    """It has failed on most texts, or it masks nothing in the sample."""


def read_answer(detector: Detector, document: Document, answer: Answer, follow_up: bool = True) -> Answer:
    """Reads the result in an answer, if it has one, and gives the answer with its predictions.

    Without `follow_up`, no value is put across a cut and no second pass is made. It raises if a long text
    came back as something else.
    """
    if answer.returned is None:
        return answer
    readers = _READERS.setdefault(detector.whole(), {})
    language = document.language_for_detectors
    if language not in readers:
        readers[language] = _Reader(language)
    return readers[language].read(
        detector, document, answer._replace(returned=None), answer.returned, follow_up
    )


class _Reader:
    """Reads the results of one guard in one language, and learns its style when that is first needed."""

    def __init__(self, language: str) -> None:
        self._language = language
        self._style: Style | None = None
        self._second_pass = _SecondPass.NONE

    def read(
        self, detector: Detector, document: Document, answer: Answer, returned: Returned, follow_up: bool
    ) -> Answer:
        text, is_field = document.text, detector.whole().carrier is not None
        style = self._style = self._style or self._learn(detector.whole())
        if returned.part:
            return _read_part(detector, document, style, returned, returned.part)
        again = partial(_returned_for, detector, document)
        # Pinned text has what was masked before as its spans, and must be read as it was before it had any.
        values = united(span[:2] for span in document.spans if span.entity != REDACTED)
        sent = Sent(text, style, values, is_field)
        reading = sent.read(returned)
        if reading.doubt is Doubt.UNRELATED:
            return _unrelated(text, returned, answer._replace(edits=reading.edits), is_field)
        marks = united(mark[:2] for mark in (*document.spans, *document.negatives))
        reading = sent.with_escapes(without_chance(sent, returned, reading, marks, again))
        if follow_up and reading.hidden:
            copies = list(across_the_cut(text, reading, values or reading.hidden, again))
            if self._second_pass is not _SecondPass.NONE:
                on_both_sides = self._second_pass is _SecondPass.ON_BOTH_SIDES
                copies += on_a_second_pass(text, reading.reply, reading, again, on_both_sides)
            reading = reading._replace(
                hidden=without(text, reading.hidden, copies), copies=[*reading.copies, *copies]
            )
        is_lost = is_field and reading.doubt is Doubt.CUT_OFF
        return answer._replace(
            predictions=[Prediction(start, end, REDACTED) for start, end in reading.hidden],
            problem=returned.problem or ("lost_text" if is_lost else ""),
            doubt=None if is_lost else reading.doubt,
            edits=reading.edits,
            copies=reading.copies,
        )

    def _learn(self, detector: Detector) -> Style:
        """Sends the sample, and learns from the replies. It also finds out whether second passes are due."""
        policy = detector.policy
        style = Style(policy.placeholders, bool(policy.last_four), policy.hashes)
        if (saved := detector.saved_replies()) is not None:
            return learn([Exchange(text, Returned([reply])) for text, reply in saved], style)
        asked = _exchanges(detector, sample_in(self._language))
        # A guard may look at few of a carrier's places, and then shows how it writes only in the plainest.
        plain = _exchanges(detector.plainest(), sample_in(self._language)) if detector.carrier else []
        style = learn([Exchange(one.text, returned) for one, returned in asked + plain], style)
        changed = [
            (one, returned) for one, returned in asked if returned.texts and one.text not in returned.texts
        ]
        self._second_pass = _second_pass_for(detector, changed, style)
        return replace(style, varies=any(_differs(detector, *pair) for pair in changed[:_ASKED_AGAIN]))


def _read_part(
    detector: Detector, document: Document, style: Style, returned: Returned, part: Range
) -> Answer:
    """Reads the result for a document of which one stretch was sent, as a field of its own payload."""
    start, end = part
    before, text, after = document.text[:start], document.text[start:end], document.text[end:]
    if returned.problem and not returned.texts:
        return Answer(problem=returned.problem)

    def send(other: str) -> Returned | None:
        from ..carriers.literals import payload_of

        own = payload_of(document)
        payload = own and own._replace(end=start + len(other))
        answers = answers_for(detector, [document._replace(text=before + other + after, payload=payload)])
        return answers[0].returned if answers else None

    def within(marks: Iterable[Span | Negative]) -> list[Range]:
        return united(
            (low - start, high - start) for low, high in in_both(united(one[:2] for one in marks), [part])
        )

    sent = Sent(text, style, within(one for one in document.spans if one.entity != REDACTED), is_field=True)
    reading = sent.read_field(returned)
    if returned.texts:
        marks, again = within([*document.spans, *document.negatives]), past_a_repeat(text, returned, send)
        if _is_drawn_at_random(sent, returned, reading, again):
            sent = sent._replace(style=replace(style, varies=True, writes_fakes=True))
            reading = reading._replace(unexplained=reading.edits or [Edit(0, len(text), text)])
            marks = marks if sent.values else [(0, len(text))]
        reading = sent.with_escapes(without_chance(sent, returned, reading, marks, again))
    return Answer(
        [Prediction(start + low, start + high, REDACTED) for low, high in reading.hidden],
        problem=returned.problem,
        edits=[one._replace(start=start + one.start, end=start + one.end) for one in reading.edits],
        copies=[one._replace(start=start + one.start, end=start + one.end) for one in reading.copies],
    )


def _is_drawn_at_random(sent: Sent, returned: Returned, reading: Reading, again: Ask) -> bool:
    """Tells whether a short field that seems to show got a random fake, which may be like it by chance.

    The sample cannot teach that of a guard that fakes a field because of its name.
    """
    text = sent.text
    if size_of(text) > _WORDS_OF_A_VALUE or not (reading.edits or may_equal_a_fake(text)):
        return False
    if not left_of(text, [(0, len(text))], reading.hidden) or sent.style.placeholders_in(text, reading.reply):
        return False
    second = again(text)
    if not (second and second.texts) or keys_of(" ".join(second.texts)) == keys_of(" ".join(returned.texts)):
        return False  # a mask of a random length is no fake
    if text not in returned.texts:
        return True
    # A guard that fails now and again writes one placeholder when it works, or tokens with digits.
    third = again(text)
    others = "".join([*second.texts, *(third.texts if third else ())])
    return third is not None and third.texts != second.texts and not any(map(str.isdigit, others))


def _second_pass_for(
    detector: Detector, changed: Sequence[tuple[Document, Returned]], style: Style
) -> _SecondPass:
    """Finds out whether a guard passes over sample texts that have its placeholders.

    Only if it does, or the sample cannot show it, is each text sent again, which multiplies the calls.
    """
    read = [(one, Sent(one.text, style).read(returned)) for one, returned in changed]
    masked = [(one, reading) for one, reading in read if reading.hidden]
    placeholders = " ".join(dict.fromkeys(edit.text for _, one in masked for edit in one.edits))

    def skipped(number: int, on_both_sides: bool) -> bool:
        document, reading = masked[number]
        earlier = (
            reading.reply
            if number % 2 or on_both_sides
            else f"{reading.reply} {placeholders[:_LONGEST_SAMPLE]}"
        )
        again = partial(_returned_for, detector, document)
        return any(on_a_second_pass(document.text, earlier, reading, again, on_both_sides))

    first = range(min(_ASKED_AGAIN, len(masked)))
    if 2 * sum(skipped(number, False) for number in first) >= len(first):
        return _SecondPass.ON_EITHER_SIDE
    is_skipped = sum(skipped(number, True) for number in range(len(masked))) >= _SKIPPED_VALUES
    return _SecondPass.ON_BOTH_SIDES if is_skipped else _SecondPass.NONE


def _unrelated(text: str, returned: Returned, answer: Answer, is_field: bool) -> Answer:
    """Gives the answer for a result that is some other message. For a long plain text, it raises."""
    if is_field:
        may_be_one_value = bool(returned.texts or returned.elsewhere) and size_of(text) <= _WORDS_OF_A_VALUE
        return answer._replace(problem=returned.problem or ("" if may_be_one_value else "lost_text"))
    if size_of(text) < LONG:
        return answer._replace(doubt=Doubt.UNRELATED)
    found = "has next to nothing in common with the text" if returned.texts[0].strip() else "is empty"
    raise DetectorError(
        f"the redacted text {found}, so it is taken for a failure and not for masking; "
        "if it is a placeholder for the whole text, name it in `placeholders`"
    )


@cache
def sample_in(language: str) -> Sequence[Document]:
    """Returns the first short documents of `core` with several values of each entity, after a few more.

    Few of the values start or end alike, or a shared .com would seem to be no part of a fixed fake. The
    documents are English if `core` lacks the language.
    """
    corpus, code = open_frozen(_SAMPLED), language_code(language)
    taken: Counter[tuple[str, ...]] = Counter()
    sample = [
        Document(f"sample-{n}", language, text, fingerprint="sample") for n, text in enumerate(_OWN_SAMPLE)
    ]
    for one in corpus.documents(code if code in corpus.entities else "en"):
        wanted = []
        for start, end, entity, _ in one.spans if len(one.text) <= _LONGEST_SAMPLE else ():
            head, tail = (entity, one.text[start : start + 5], ""), (entity, "", one.text[end - 2 : end])
            if taken[entity,] < _VALUES_OF_AN_ENTITY and max(taken[head], taken[tail]) < _MOST_ALIKE:
                wanted += [(entity,), head, tail]
        if wanted:
            taken.update(wanted)
            sample.append(one._replace(language=language, fingerprint="sample"))
    return sample


def _exchanges(detector: Detector, sample: Sequence[Document]) -> list[tuple[Document, Returned]]:
    """Sends the sample.

    A text on which the guard fails teaches nothing, and after a few in a row it is spared the rest.
    """
    sent, failures = [], 0
    for first in range(0, len(sample), detector.batch_size):
        batch = sample[first : first + detector.batch_size]
        answers = answers_for(detector, batch)
        if answers is None and len(batch) > 1:
            answers = [(answers_for(detector, [one]) or [Answer()])[0] for one in batch]
        if answers is None or not any(one.returned or one.refusal for one in answers):
            if (failures := failures + 1) >= _MOST_FAILURES and not detector.policy.blocks:
                break
        else:
            failures = 0
            sent += [
                (one, answer.returned) for one, answer in zip(batch, answers, strict=True) if answer.returned
            ]
    return sent


def _differs(detector: Detector, document: Document, first: Returned) -> bool:
    second = _returned_for(detector, document, document.text)
    return second is not None and second.texts != first.texts


def _returned_for(detector: Detector, document: Document, text: str) -> Returned | None:
    """Sends another text as a document went. Its values stay marked only if they are still in place."""
    if len(text) != len(document.text) or text[:1] != document.text[:1]:
        document = document._replace(spans=(), negatives=())
    answers = answers_for(detector, [document._replace(text=text)])
    return answers[0].returned if answers else None


def answers_for(detector: Detector, batch: Sequence[Document]) -> Sequence[Answer] | None:
    """Asks about texts that are in no corpus, and gives None if the guard fails on them.

    That is no error, since without their answers more counts as visible and never less.
    """
    try:
        answers = guarded(partial(ask, detector, batch), "it was asked about a further text", private=True)
    except Stopped:
        raise
    except DetectorError:
        if not any(one.private for one in batch):
            guarded(detector.whole().resume, "it failed on a further text", private=False)
        return None
    return answers if len(answers) == len(batch) else None
