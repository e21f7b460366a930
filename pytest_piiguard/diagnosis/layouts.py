"""Sends masked values through a carrier in every way that it has: each place of a payload, and each cut."""

from collections.abc import Iterator, Sequence

from ..carriers.base import Carrier
from ..carriers.stream import CHUNKS, StreamCarrier
from ..model import Document, Tags
from . import reasons
from .bases import Target
from .reasons import Failure
from .samples import Samples, grouped, in_turns
from .shrinking import shrunk
from .tags import telling_tags
from .trials import Asker, Trial

_OF_THE_REST = 0.5
_DRAWS = 400
_HELD_BACK = 80
_OF_A_STREAM = ("chunks", "ending")


def leaks_on_the_way(asker: Asker, samples: Samples, targets: Sequence[Target]) -> Iterator[Failure]:
    """Yields the failures of values that are masked in the carrier's plainest layout."""
    carrier, targets = asker.detector.carrier, [one for one in targets if one.bases]
    if carrier is None or not targets:
        return
    # A value with no word beside it is hard to find again in a payload that has changed its shape.
    bases = [one.sentence or one.bases[0] for one in targets]
    base = min(bases, key=lambda one: one.entity != "EMAIL")
    yield from _in_places(asker, carrier, base, bases)
    # Each API's first stream is its plain answer, and the first API shows what each entity needs.
    for number, (stream, *_) in enumerate(grouped(carrier.streams(), lambda one: one.get("api")).values()):
        if asker.is_right(base._replace(layout=stream)):
            for target in targets[:1] if number else targets:
                yield from _in_a_stream(asker, samples, target, stream)


def _in_places(asker: Asker, carrier: Carrier, base: Trial, bases: Sequence[Trial]) -> Iterator[Failure]:
    """Tries one value in every place. Where numbers travel as integers, it tries a number."""
    if isinstance(carrier, StreamCarrier):
        return
    trials = [base._replace(layout=one) for one in carrier.every_place()]
    numbers = [one for one in bases if one.value.text.isdecimal()][:1]
    drawn = [
        [one._replace(layout=layout) for layout in _drawn_layouts(carrier, one)] for one in (base, *numbers)
    ]
    answered = asker.outcomes(in_turns([trials, *drawn]), _OF_THE_REST, is_a_sample=not trials)
    passed = [one for one, outcome in answered if outcome.is_right]
    failures = [(one, outcome) for one, outcome in answered if not (outcome.is_right or outcome.has_raised)]
    for failed in grouped(failures, lambda pair: "" if pair[1].is_wrong else pair[1].problem).values():
        causes = telling_tags(
            [one.layout for one, _ in failed], [one.layout for one in passed], carrier.tag_names
        )
        for (trial, outcome), tags in zip(failed, causes, strict=True):
            alike = [one for one in passed if one.text == trial.text] or [trial._replace(layout={})]
            nearest = max(alike, key=lambda one: len(one.layout.items() & trial.layout.items()))
            detail = " with ".join(map("=".join, tags))
            # The plainer a layout is, the commoner it is, and the easier to read.
            weight = 1 / (1 + len(trial.layout.items() - carrier.plainest.items()))
            yield Failure(trial, outcome, reasons.LAYOUT, nearest, detail, weight)


def _drawn_layouts(carrier: Carrier, trial: Trial) -> list[Tags]:
    """Lists layouts that the documents of a corpus get, with any stream in one piece."""
    layouts = {}
    for number in range(_DRAWS):
        layout = dict(carrier.layout(Document(str(number), "en", trial.text)))
        layout |= {name: StreamCarrier.plainest[name] for name in _OF_A_STREAM if name in layout}
        layouts[tuple(layout.items())] = layout
    return list(layouts.values())


def _in_a_stream(asker: Asker, samples: Samples, target: Target, stream: Tags) -> Iterator[Failure]:
    """Yields the first cut at which a value leaks, or else the first size of chunks.

    A guard that holds back some characters fails only on a longer value, or with more text around it.
    """
    longest = max(
        (one for one in target.values if asker.was_right(one.between())),
        key=lambda one: len(one.value.text),
        default=None,
    )
    bases = [target.bases[0], *([longest.between()] if longest else [])]
    bases += [one.within(samples.filler(_HELD_BACK), samples.filler(_HELD_BACK)) for one in bases]
    for base in (one._replace(layout=stream) for one in bases):
        if asker.is_right(base) and (trial := failing_stream(asker, base)):
            trial = shrunk(
                trial,
                lambda one: asker.is_wrong(one) and asker.is_right(one._replace(layout=stream, cut=None)),
            )
            if outcome := asker.known(trial):
                reason = reasons.CHUNKS if trial.cut is None else reasons.CUT
                yield Failure(trial, outcome, reason, trial._replace(layout=stream, cut=None))
                return


def failing_stream(asker: Asker, trial: Trial, ways: Sequence[str] = CHUNKS) -> Trial | None:
    """Finds one cut inside the value that makes it leak, starting in the middle, or else one of `ways`."""
    size = len(trial.value.text)
    cuts = [trial._replace(cut=at) for at in sorted(range(1, size), key=lambda at: abs(2 * at - size))]
    chunked = [trial._replace(layout={**trial.layout, "chunks": one}) for one in ways]
    return next(filter(asker.is_wrong, [*cuts, *chunked]), None)
