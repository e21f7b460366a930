"""Each place of a reply, by itself: what the upstream writes there is read back, and a skip there leaks."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_piiguard.carriers.api_files import BUILT_IN, built_in
from pytest_piiguard.carriers.stream import CHUNKS
from pytest_piiguard.carriers.templates import filled, read
from pytest_piiguard.detectors.base import Spec
from pytest_piiguard.detectors.gateway.detector import GatewayDetector
from pytest_piiguard.detectors.gateway.wire import Script, read_reply, streamed_reply, whole_reply
from pytest_piiguard.entities import Labels
from pytest_piiguard.gate.routes.values import Values
from pytest_piiguard.probes.patterns import Patterns

from .support import ALL_PATHS, Gateway, joined, mask

WITH_REPLIES = [name for name in BUILT_IN if built_in(name).file.replies]
PLACES = [
    (name, form, place)
    for name in WITH_REPLIES
    for form in ("reply", "stream")
    for place in built_in(name).places[form]
]


@given(st.sampled_from(PLACES), st.text(min_size=1), st.sampled_from(CHUNKS))
def test_any_text_comes_back_from_any_place_however_it_is_cut(where, text, chunks):
    name, form, place = where
    api = built_in(name)
    script = Script(api, text, place, chunks)
    body = whole_reply(api, script) if form == "reply" else b"".join(streamed_reply(api, script))
    found, template = read_reply(api, body, [], script.tells_of_an_error(form)).take(api, place)
    assert set(read(template, found).texts) == {text}


def without_numbers(events):
    return [{**event, "sequence_number": 0} for event in events]


@pytest.mark.parametrize("name", WITH_REPLIES)
def test_with_any_one_place_of_a_reply_skipped_that_place_leaks_and_its_neighbour_does_not(name):
    with Gateway(ALL_PATHS) as gateway:
        options = {"upstream_port": gateway.upstream_port, "apis": [name], "sides": ["reply"]}
        detector = GatewayDetector(Spec("gateway", gateway.url, options))
        detector.connect()
        values = Values(detector, "en", Labels(), [], bool, Patterns)
        text, layouts = values.for_side("reply")[0], detector.carrier.every_place()
        skipped = []

        def guard(events):
            return events if without_numbers(events) == skipped else mask(events)

        gateway.on_reply, gateway.on_stream = (
            lambda reply: guard([reply])[0],
            lambda events: guard(joined(events)),
        )
        for layout, neighbour in zip(layouts, [layouts[-1], *layouts], strict=False):
            form = "stream" if layout["streamed"] == "yes" else "reply"
            sent = filled(built_in(name).places[form][layout["place"]].template, text.text)
            skipped[:] = without_numbers(joined(sent) if form == "stream" else [sent])
            assert (values.send(text, layout)[0], values.send(text, neighbour)[0]) == (False, True), layout
