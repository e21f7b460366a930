"""Runs a detector under its policy, and turns what the policy allows into ordinary predictions.

So the scorer, the items and the baselines know nothing of refusals or of last digits.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ..detectors.base import Detector, Setup
from ..detectors.policy import NO_POLICY, GuardPolicy
from ..entities import BLOCKED, IGNORE, REDACTED, TOO_LONG, Labels
from ..model import Document, Prediction, Span
from ..scoring.scorer import score
from ..text.characters import is_telling
from . import runner
from .blocking import Single, joined, singles_of
from .runner import Progress, Run, no_progress

if TYPE_CHECKING:
    from .cache import Cache

_CHARACTERS_AT_ONCE = 20_000_000
"""A long document with many values makes as many long texts."""
_LAST_DIGITS = re.compile(r"(?:\d[\W_]*){1,4}$")


def run(
    detector: Detector,
    documents: Sequence[Document],
    labels: Labels,
    progress: Progress = no_progress,
    cache: "Cache | None" = None,
) -> Run:
    """As `runner.run`, under `detector.policy`."""
    policy = detector.policy
    if policy == NO_POLICY:
        return runner.run(detector, documents, labels, progress, cache)
    if policy.blocks:
        plain = _run_singly(detector, documents, labels, progress, cache)
    else:
        plain = runner.run(detector, documents, labels, progress, cache)
    documents, predictions, refused = plain.scores.documents, [], set()
    labels = labels.for_documents(documents)
    for document, given in zip(documents, plain.predictions, strict=True):
        if any(one.label == TOO_LONG for one in given):
            refused.add(document.id)
        given = [one._replace(label=REDACTED) if one.label in (BLOCKED, TOO_LONG) else one for one in given]
        predictions.append(_over_last_digits(document, given, policy, labels))
    scores = score(documents, predictions, labels)
    labelled = plain.setup.labelled and not policy.blocks and REDACTED not in scores.labels
    setup = Setup({**plain.setup.versions, **_recorded(policy, labels)}, plain.setup.notes, labelled)
    return replace(plain, scores=scores, predictions=predictions, setup=setup, refused=frozenset(refused))


def _recorded(policy: GuardPolicy, labels: Labels) -> Mapping[str, str]:
    """The policy as a baseline keeps it. `loosening.py` reads the names that begin with "policy"."""
    lines = {f"policy last_four of {labels[entity]}": "on" for entity in policy.last_four}
    if policy.blocks:
        lines["policy blocks"] = str(policy.blocks)
    if policy.too_long:  # each such refusal is a fault, so the setting alone excuses nothing
        lines["too_long"] = str(policy.too_long)
    return lines


def _run_singly(
    detector: Detector,
    documents: Sequence[Document],
    labels: Labels,
    progress: Progress,
    cache: "Cache | None",
) -> Run:
    """Gives a blocker one value in each text, and joins its answers for each document."""
    total = sum(len(one.spans) + len(one.negatives) + 1 for one in documents)
    found: dict[str, list[Prediction]] = {document.id: [] for document in documents}
    notes: list[str] = []
    invalid: dict[str, str] = {}
    as_sent: dict[str, list[Span]] = {document.id: [] for document in documents}
    done, seconds, cached = 0, 0.0, 0

    def count(more: int, _: int) -> None:
        progress(done + more, total)

    for singles in _portions(documents):
        part = runner.run(detector, [single.document for single in singles], labels, count, cache)
        for single, sent, given in zip(singles, part.scores.documents, part.predictions, strict=True):
            found[single.original] += joined(single, given)
            for span in sent.spans:  # a carrier may send each of a document's values in another way
                as_sent[single.original].append(span._replace(tags={**sent.tags, **span.tags}))
        notes += part.setup.notes
        invalid.update(part.invalid)
        done, seconds, cached = done + len(singles), seconds + part.seconds, cached + part.cached
    predictions = [
        sorted(set(own), key=lambda one: (one.start, one.end, one.label)) for own in found.values()
    ]
    setup = part.setup._replace(notes=tuple(dict.fromkeys(notes)))
    if detector.carrier:
        documents = [replace(one, spans=tuple(as_sent[one.id])) for one in documents]
    scores = replace(part.scores, documents=documents)
    return Run(scores, setup, seconds, predictions, len(documents) * cached // done, invalid=invalid)


def _portions(documents: Sequence[Document]) -> Iterator[list[Single]]:
    portion: list[Single] = []
    size = 0
    for document in documents:
        for single in singles_of(document):
            if size > _CHARACTERS_AT_ONCE:
                yield portion
                portion, size = [], 0
            portion.append(single)
            size += len(document.text)
    yield portion


def _over_last_digits(
    document: Document, predictions: list[Prediction], policy: GuardPolicy, labels: Labels
) -> list[Prediction]:
    """Stretches a prediction that stops only before a value's last four digits to the value's end."""
    entities = {labels[entity] for entity in policy.last_four}
    for span in document.spans:
        if span.entity in entities and (last := _last_to_mask(document.text, span)) is not None:
            for index, one in enumerate(predictions):
                if one.start <= last < one.end < span.end and labels[one.label] != IGNORE:
                    predictions[index] = one._replace(end=span.end)
    return predictions


def _last_to_mask(text: str, span: Span) -> int | None:
    """The offset of the letter or digit before the last four digits. None if the value has none."""
    if digits := _LAST_DIGITS.search(text, span.start, span.end):
        for offset in reversed(range(span.start, digits.start())):
            if is_telling(text[offset]):
                return offset
    return None
