"""Tries look-alikes and ordinary text, which a guard should leave as they are."""

from collections.abc import Iterator

from ..corpus.generate.stress.material import TextPiece
from . import reasons
from .reasons import Failure
from .samples import Samples, grouped
from .shrinking import shrunk
from .trials import Asker, Trial

_OF_THE_REST = 0.12
_WORDS_BEFORE = 2
"""These say what a look-alike is. Without them, nobody could tell an order number from a passport's."""


def false_alarms(asker: Asker, samples: Samples, is_model: bool) -> Iterator[Failure]:
    """Yields a failure for each kind of harmless text that the guard masks under each of its labels."""
    answered = asker.outcomes(samples.harmless, _OF_THE_REST, is_a_sample=True)
    masked = [(trial, outcome) for trial, outcome in answered if outcome.is_wrong]
    for alike in grouped(masked, lambda pair: (pair[1].masked.called, pair[0].value.kind)).values():
        trial, outcome = min(alike, key=lambda pair: len(pair[0].text))
        kind = trial.value.kind
        if trial.text == trial.value.text:  # of a whole sentence, only what is masked is of interest
            start, end = outcome.masked.hidden if outcome.masked.hidden[1] else trial.place
            trial = Trial.of(
                trial.text[:start], TextPiece(trial.text[start:end], kind=kind), trial.text[end:]
            )
        if not is_model:
            trial = shrunk(trial, asker.is_wrong, _WORDS_BEFORE)
        yield Failure(
            trial, outcome, reasons.FALSE_ALARM, None, kind.replace("_", " "), 20 * len(alike) / len(answered)
        )
