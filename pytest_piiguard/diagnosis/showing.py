"""Makes the call of a trial once more, and writes down what the guard was given and what it returned."""

import inspect
import json
import logging
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import deepcopy
from functools import partial
from traceback import format_exception
from typing import Any, NamedTuple

from ..carriers.base import Carrier
from ..carriers.containers import CONTAINERS, Account
from ..carriers.data import DataCarrier
from ..carriers.log_guards import STANDARD_FIELDS
from ..carriers.stream import Chunks, cut
from ..carriers.table import TableCarrier
from ..corpus.generate.stress.material import TextPiece
from ..detectors.base import TEXT, Detector, Spec
from ..detectors.calling import ask, guarded
from ..detectors.carried import CarriedDetector
from ..detectors.gateway.link import Call, CallResult
from ..detectors.registry import GATEWAY, USER_CODE
from ..detectors.user import import_attribute, language_parameter
from ..gate.asking import prepare
from ..gate.evidence import only_words_of
from ..model import AS_A_FIELD, SPELT_OUT, Answer, Document, Tags
from ..report.calls import ShownCall
from .trials import Asker, Outcome, Trial, as_sent, intercepted

_LONGEST_LINE = 500
_LONGEST_LITERAL = 100
_REPEATS = re.compile(r"(.{2,60}?)\1{3,}")
_ROWS = 3
_OUR_WORDS = "nothing found, let through, refused"
_NO_RESULT = object()


class Guard(NamedTuple):
    """Names the guard as the user did, so that a line of Python can call it."""

    name: str
    spec: Spec
    may_know_private_text: bool = False
    """It may have kept some text of the user's, and quote that in any output."""


class Exchange:
    """Listens to the first call that a guard gets, and keeps copies of both ends."""

    def __init__(self, carrier: Carrier | None) -> None:
        self._carrier, self._has_heard = carrier, False
        self.input: Any = None
        self.output: Any = _NO_RESULT
        self.is_stream = self.is_in_place = self.has_spans = False

    def __call__(self, call: Callable[..., Any], given: Any, *language: str) -> Any:
        if self._has_heard:
            return call(given, *language)
        self._has_heard = True
        if not language:
            return self._of_a_text(call, given)
        if isinstance(given, Chunks):
            self.input, self.is_stream = list(given), True
            result = call(Chunks(self.input), *language)
            self.output = (
                result
                if isinstance(result, str | bytes) or not isinstance(result, Iterable)
                else list(result)
            )
            return self.output
        self.input = self._sent(given)
        result = call(given, *language)
        self.is_in_place = result is None
        self.output = self._returned(given, given if result is None else result)
        return result

    def _of_a_text(self, call: Callable[..., Sequence[Answer]], documents: Sequence[Document]) -> Any:
        self.input = documents[0].text
        answers = call(documents)
        if returned := answers[0].returned:
            self.output = returned.texts[0]
        else:
            self.output, self.has_spans = sorted(list(one[:3]) for one in answers[0].predictions), True
        return answers

    def _sent(self, payload: Any) -> Any:
        if isinstance(payload, Call):
            if not payload.script:
                return deepcopy({key: one for key, one in (payload.body or {}).items() if one != ""})
            self.is_stream = payload.streamed
            return (
                cut(payload.script.text, payload.script.chunks) if payload.streamed else payload.script.text
            )
        if isinstance(payload, logging.LogRecord):
            extras = {name: one for name, one in vars(payload).items() if name not in STANDARD_FIELDS}
            fields = {
                "msg": payload.msg,
                "args": payload.args,
                "exception": payload.exc_info and "".join(format_exception(payload.exc_info[1])).strip(),
            }
            return _copied({name: one for name, one in (fields | extras).items() if one})
        return self._plain(payload)

    def _returned(self, payload: Any, result: Any) -> Any:
        """Gives what left the guard. A gateway's headers are left out, since they hold its own keys."""
        if not isinstance(result, CallResult):
            return self._plain(result)
        if not payload.script:
            return result.arrivals[0].body if result.arrivals else _NO_RESULT
        api, place = payload.api, payload.script.place
        found = result.received.at(api, place) if place else None
        return found[0] if found else result.received.error or _NO_RESULT

    def _plain(self, value: Any) -> Any:
        """Copies a payload. A table becomes the different cells of each column."""
        if isinstance(self._carrier, TableCarrier) and not isinstance(value, str | bool):
            columns = self._carrier.columns_of(value).items()
            return {name: list({repr(one): one for one in cells}.values())[:_ROWS] for name, cells in columns}
        return _copied(value)


class _OpenAccount(Account):
    """Prints its attributes, which the object that the guard gets does not."""

    def __repr__(self) -> str:
        return f"Account({', '.join(f'{name}={one!r}' for name, one in vars(self).items())})"


def _copied(value: Any) -> Any:
    """Returns a deep copy in which every object of ours shows what it holds."""
    copies: dict[int, Any] = {}
    try:
        value = deepcopy(value, copies)
    except Exception:  # a guard may return what cannot be copied
        return value
    for one in copies.values():
        if type(one) is Account:
            one.__class__ = _OpenAccount
    return value


def output_for(detector: Detector, text: str, language: str, layout: Tags | str) -> Any:
    """Sends a text in a layout, or as a field, and returns what came out. A refusal gives None."""
    trial = Trial.of("", TextPiece(text))
    trial = trial._replace(payload=SPELT_OUT) if isinstance(layout, str) else trial._replace(layout=layout)
    if isinstance(detector, CarriedDetector):
        detector = (
            detector.with_containers(CONTAINERS) if isinstance(detector.carrier, DataCarrier) else detector
        )
    prepare(detector, language)
    exchange = Exchange(detector.carrier)
    with intercepted(detector, exchange):
        send = partial(ask, as_sent(detector, trial), [Document("", language, text, payload=trial.payload)])
        guarded(send, "the detector failed", private=False)
    return None if exchange.output is _NO_RESULT else exchange.output


def _exchange_for(asker: Asker, trial: Trial) -> tuple[Exchange, Outcome] | None:
    """Sends a trial once more, and listens. It gives None if the budget is spent."""
    exchange = Exchange(asker.detector.carrier)
    if not asker.outcome(trial):  # the first reply of a redactor is followed by calls that learn its style
        return None
    with intercepted(asker.detector, exchange):
        outcome = asker.afresh(trial)
    return (exchange, outcome) if outcome else None


def shown_call(asker: Asker, guard: Guard, trial: Trial) -> ShownCall | None:
    """Shows the call of a trial that goes wrong. It gives None if the trial goes right this time."""
    heard = _exchange_for(asker, trial)
    if heard is None or heard[1].is_right:
        return None
    exchange, outcome = heard
    text = trial.document("", asker.language, bool(asker.detector.policy.blocks)).text
    output, returned = _output_of(exchange, outcome, text)
    if asker.detector.policy.blocks and output == []:
        returned = "let through"
    if (
        guard.may_know_private_text
        and (harmless := only_words_of(f"{_spelt(exchange.input)} {_OUR_WORDS}", returned)) != returned
    ):
        output, returned = None, harmless
    return ShownCall(
        entity=trial.entity or outcome.masked.called,
        language=asker.language,
        text=text,
        value=trial.value.text,
        input=_as_json(exchange.input),
        output=output,
        sent=_spelt(exchange.input),
        returned=returned,
        route=route_of(trial),
        is_stream=exchange.is_stream,
        python=_line_to_paste(asker, guard, trial, text, exchange),
    )


def route_of(trial: Trial) -> str:
    """Names the way that a trial travels. How a stream is cut shows in its chunks."""
    return " ".join(
        f"{name}={value}" for name, value in trial.layout.items() if name not in ("chunks", "ending")
    )


def nearest_input(asker: Asker, trial: Trial, failing: Trial) -> str | None:
    """Makes the call of a trial that goes right, and writes its input. It is None if that goes wrong now.

    If only its route sets it apart from the failing one, that difference stands for the input.
    """
    heard = _exchange_for(asker, trial)
    if heard is None or not heard[1].is_right:
        return None
    exchange, _ = heard
    if exchange.is_stream or route_of(trial) == route_of(failing):
        return _spelt(exchange.input)
    differences = [
        f"{name}={value}" for name, value in trial.layout.items() if failing.layout.get(name) != value
    ]
    return f"the same at {' '.join(differences) or 'the plainest place'}"


def _output_of(exchange: Exchange, outcome: Outcome, text: str) -> tuple[Any, str]:
    """Returns what came back as JSON, and as it is printed."""
    output = exchange.output
    if output is _NO_RESULT:
        return None, outcome.problem or "refused"
    if not exchange.has_spans:
        return _as_json(output), _spelt(output)
    return output, ", ".join(
        f"{label} {text[start:end]!r}" for start, end, label in output
    ) or "nothing found"


def _spelt(value: Any) -> str:
    """Writes a value as Python would. In a long text, what is repeated stands once, as in `'ab ' * 90`."""
    if isinstance(value, str) and len(value) > _LONGEST_LITERAL and (run := _REPEATS.search(value)):
        before, after = value[: run.start()], value[run.end() :]
        parts = [
            before and repr(before),
            f"{run[1]!r} * {len(run[0]) // len(run[1])}",
            after and _spelt(after),
        ]
        return " + ".join(filter(None, parts))
    return repr(dict(value) if isinstance(value, Mapping) else value)


def _as_json(value: Any) -> Any:
    """Returns a value as it is if JSON can hold it, and else as Python writes it."""
    try:
        return value if json.loads(json.dumps(value, allow_nan=False)) == value else _spelt(value)
    except (TypeError, ValueError):
        return _spelt(value)


def _line_to_paste(asker: Asker, guard: Guard, trial: Trial, text: str, exchange: Exchange) -> str:
    """Writes a line of Python that makes the same call, or "" if that would be too long to read."""
    line = _direct_call(asker, guard.spec, exchange)
    if not line:
        takes = f", takes={guard.spec.takes!r}" if guard.spec.takes not in (TEXT, GATEWAY) else ""
        is_field = bool(trial.payload) and isinstance(asker.detector.carrier, DataCarrier)
        how: Tags | str = AS_A_FIELD if is_field else dict(trial.route)
        arguments = ", ".join(map(_spelt, [text, asker.language, *([how] if how else [])]))
        call = f"PiiDetector({guard.name!r}{takes}).send({arguments})"
        line = f"from pytest_piiguard import PiiDetector; print({call})"
    return line if len(line) <= _LONGEST_LINE else ""


def _direct_call(asker: Asker, spec: Spec, exchange: Exchange) -> str:
    """Writes a call of the user's own function, if that is a plain one and its input can be typed."""
    carrier, given = asker.detector.carrier, exchange.input
    if spec.kind != USER_CODE or (carrier and not carrier.is_json) or exchange.is_in_place:
        return ""
    function = import_attribute(spec.argument, spec.folder)
    is_async = inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function)
    if not inspect.isroutine(function) or is_async or _as_json(given) != given:
        return ""
    if {"hint", "prompt"} & inspect.signature(function).parameters.keys() or (
        carrier and len(repr(given)) > 2 * _LONGEST_LITERAL
    ):
        return ""
    arguments = f"iter({given!r})" if exchange.is_stream else _spelt(given)
    if parameter := language_parameter(function):
        keyword = "" if parameter.kind is parameter.POSITIONAL_ONLY else f"{parameter.name}="
        arguments += f", {keyword}{asker.language!r}"
    module, _, attribute = spec.argument.partition(":")
    call = f"{module}.{attribute}({arguments})"
    is_lazy = exchange.is_stream or inspect.isgeneratorfunction(function)
    return f"import {module}; print({f'list({call})' if is_lazy else call})"
